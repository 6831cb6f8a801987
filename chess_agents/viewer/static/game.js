// One game: which position is selected, and the controls that change it.

import { createBoard } from "./board.js";
import { fill, html, named, onChange, svg } from "./dom.js";
import { SIGNS, resultText } from "./format.js";
import { evaluationGraph } from "./graph.js";
import { moveList, signsOf } from "./moves.js";
import { embedded, load } from "./source.js";
import { outcomeOf, whyPanel } from "./why.js";

const AUTOPLAY_MS = 1100;
const ICONS = {
  first: "M5 5h2.5v14H5zM19 5v14L8.5 12z",
  back: "M16 5v14L5.5 12z",
  play: "M12 2a10 10 0 1 0 0 20 10 10 0 0 0 0-20zM9.5 7.5l7.5 4.5-7.5 4.5z",
  pause: "M7 5h3.5v14H7zM13.5 5H17v14h-3.5z",
  forward: "M8 5v14l10.5-7z",
  last: "M16.5 5H19v14h-2.5zM5 5v14l10.5-7z",
  flip: "M8 3l5 5.5H9.2V16H6.8V8.5H3zM16 21l-5-5.5h3.8V8h2.4v7.5H21z",
};

// A forfeit, a stop or a turn in progress leaves a chat with no move. It gets a place of its own.
function withLastTurn(data) {
  const game = { ...data, positions: data.positions.map((one) => ({ ...one })), end: data.plies };
  for (let ply = 1; ply <= game.plies; ply++) game.positions[ply].ply = ply;
  if (game.turns[game.plies + 1]) {
    const { fen, check, chances } = game.positions[game.plies];
    const [, side, , , , count] = fen.split(" ");
    const [color, number] = side === "w" ? ["white", `${count}.`] : ["black", `${count}...`];
    game.end = game.plies + 1;
    game.positions[game.plies].next = [game.end];
    game.positions.push({ fen, check, chances, color, number, ply: game.end, parent: game.plies, next: [] });
  }
  return game;
}

function arrowsFor(game, position) {
  const rejected = (game.turns[position.ply] ?? []).filter((step) => step.squares?.length);
  return [
    ...(position.arrows ?? []),
    ...(position.best && position.best.san !== position.san ? [["best", ...position.best.squares]] : []),
    ...rejected.map((step) => ["rejected", ...step.squares]),
  ];
}

export function gameView(id, setTrail) {
  let [game, graph, timer] = [null, null, null];
  const state = { place: 0, flipped: false };
  const linkTo = (place) => `#/game/${id}/${place}`;
  const board = createBoard();
  const [above, below, gauge] = [html("div.player"), html("div.player"), html("div.white")];
  const [bar, plot] = [html("div.gauge", { "aria-hidden": "true" }, gauge), html("div.plot")];
  const [list, why] = [html("div.moves", { tabindex: 0, role: "group", "aria-label": "Move list" }), html("section.card.why", { "aria-label": "The selected move" })];
  const [title, spoken, told] = [html("h1.unseen"), html("p.unseen", { "aria-live": "polite" }), html("span.quiet", { role: "status" })];
  const here = () => game.positions[state.place];
  const drawWhy = onChange(() => fill(why, whyPanel(game, state.place)));

  function draw(slides = false) {
    const position = here();
    const badge = position.judgement && { kind: position.judgement, sign: SIGNS[position.judgement] };
    board.show(position, { flipped: state.flipped, arrows: arrowsFor(game, position), badge, slides });
    for (const [strip, color] of [[above, state.flipped ? "white" : "black"], [below, state.flipped ? "black" : "white"]]) {
      const { name, mark, accuracy } = game[color];
      fill(strip, html(`span.disc.${color}`, { role: "img", "aria-label": color }), html("span.name", named(name, mark)), accuracy != null && html("span.quiet", `${Math.round(accuracy)}% accuracy`));
    }
    bar.hidden = !graph;
    bar.classList.toggle("flipped", state.flipped);
    gauge.style.height = `${position.chances ?? 50}%`;
    if (state.place <= game.end) graph?.mark(Math.min(state.place, game.plies));
    list.querySelector("[aria-current]")?.removeAttribute("aria-current");
    const link = list.querySelector(`[data-place="${state.place}"]`);
    link?.setAttribute("aria-current", "step");
    const offset = link ? link.offsetTop - list.scrollTop : -1;
    if (offset < 0 || offset > list.clientHeight - 60) list.scrollTop = link ? link.offsetTop - list.clientHeight / 2 : 0;
    drawWhy([state.place, position, game.turns[position.ply], game.detail, state.place || game.totals]);
  }

  function goTo(place) {
    if (place == null || place === state.place) return;
    const slides = game.positions[place].parent === state.place;
    state.place = place;
    history.replaceState(null, "", linkTo(place));
    draw(slides);
    why.scrollTop = 0;
    fill(told);
    fill(spoken, here().san ? `${here().number} ${here().san} ${here().judgement ?? signsOf(here())}` : place ? outcomeOf(game) : "Start");
  }

  function autoplay(on) {
    clearInterval(timer);
    if (on && !here().next.length) goTo(0);
    timer = on ? setInterval(() => (here().next.length ? goTo(here().next[0]) : autoplay(false)), AUTOPLAY_MS) : null;
    playButton.setAttribute("aria-pressed", on);
    playButton.querySelector("path").setAttribute("d", on ? ICONS.pause : ICONS.play);
  }

  function sibling(step) {
    const others = game.positions[here().parent]?.next ?? [];
    return others[others.indexOf(state.place) + step];
  }

  const moving = (target) => () => {
    autoplay(false);
    goTo(target());
  };
  const actions = {
    Home: moving(() => 0),
    ArrowLeft: moving(() => here().parent),
    ArrowRight: moving(() => here().next[0]),
    End: moving(() => game.end),
    ArrowUp: moving(() => sibling(-1)),
    ArrowDown: moving(() => sibling(1)),
    " ": () => autoplay(!timer),
    f: () => {
      state.flipped = !state.flipped;
      draw();
    },
  };

  const control = (label, icon, key) =>
    html("button", { type: "button", "aria-label": label, title: label, onclick: actions[key] }, svg("svg", { viewBox: "0 0 24 24", "aria-hidden": "true" }, svg("path", { d: ICONS[icon] })));
  const playButton = control("Autoplay", "play", " ");

  function copier(what, text) {
    // Where the clipboard is off limits, the text is shown to copy by hand.
    const copy = () => Promise.resolve().then(() => navigator.clipboard.writeText(text())).then(() => fill(told, "Copied."), () => fill(told, text()));
    return html("button", { type: "button", onclick: copy }, `Copy ${what}`);
  }

  function download() {
    const href = URL.createObjectURL(new Blob([game.pgn], { type: "application/x-chess-pgn" }));
    html("a", { href, download: `game-${id}.pgn` }).click();
    setTimeout(() => URL.revokeObjectURL(href), 10000);
  }

  list.addEventListener("click", (event) => {
    const link = event.target.closest("[data-place]");
    if (!link || event.ctrlKey || event.metaKey) return;
    event.preventDefault();
    moving(() => Number(link.dataset.place))();
  });

  const element = html(
    "div.game",
    title,
    html("div.table", above, html("div.felt", board.element, bar), below,
      html("div.controls", control("First move", "first", "Home"), control("Previous move", "back", "ArrowLeft"), playButton, control("Next move", "forward", "ArrowRight"), control("Last move", "last", "End"), control("Flip board", "flip", "f")),
      plot),
    html("section.card.sheet", { "aria-label": "Moves" }, list,
      html("div.share", copier("FEN", () => here().fen), copier("link", () => new URL(linkTo(state.place), location).href), html("button", { type: "button", onclick: download }, "Download PGN"), told)),
    why,
    spoken,
  );

  const adopt = onChange((data) => {
    const follows = game?.result === "*" && state.place === game.end;
    game = withLastTurn(data);
    state.place = follows ? game.end : Math.min(state.place, game.positions.length - 1);
    graph = evaluationGraph(game, (ply) => moving(() => ply)());
    const scrolled = list.scrollTop;
    const ending = html("a.ending", { href: linkTo(game.end), "data-place": game.end, tabindex: -1 }, html("b", resultText(game.result)), outcomeOf(game));
    fill(list, moveList(game, linkTo), ending).scrollTop = scrolled;
    fill(plot, graph?.element);
    const [event, name] = [game.tournament, `${game.white.name} vs ${game.black.name}`];
    const canOpen = event && (!embedded || embedded[`tournaments/${event.id}`]);
    fill(title, name);
    setTrail(event && [event.name, canOpen && `#/tournament/${event.id}`], [name]);
    draw();
  });

  return {
    element,
    refresh: async () => adopt(await load(`games/${id}`)),
    select(wanted) {
      // A game that is being played opens at its latest move.
      const place = wanted == null ? (game.result === "*" && !game.imported ? game.end : 0) : Number(wanted);
      state.place = game.positions[place] ? place : place > 0 ? game.end : 0;
      draw();
    },
    key(event) {
      const action = actions[event.key === "F" ? "f" : event.key];
      const isVertical = ["ArrowUp", "ArrowDown"].includes(event.key);
      if (!action || !game || (event.key === " " && event.target.closest("button, summary"))) return;
      if (isVertical && sibling(event.key === "ArrowUp" ? -1 : 1) == null) return;
      event.preventDefault();
      action();
    },
    close: () => clearInterval(timer),
  };
}
