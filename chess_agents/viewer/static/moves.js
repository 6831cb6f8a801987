// The move list: the main line in two columns, with comments and variations between its rows.

import { html } from "./dom.js";
import { SIGNS, counted } from "./format.js";

export function signsOf(position) {
  const own = position.glyphs ?? [];
  const isJudged = own.some((glyph) => /^[!?]+$/.test(glyph));
  return [!isJudged && SIGNS[position.judgement], ...own].filter(Boolean).join(" ");
}

export function moveList(game, linkTo) {
  const { positions } = game;

  function link(place, ...content) {
    const { number, san, judgement } = positions[place];
    const label = [`${number} ${san}`, judgement].filter(Boolean).join(", ");
    return html(`a.move.${judgement ?? ""}`, { href: linkTo(place), "data-place": place, "aria-label": label, tabindex: -1 }, content);
  }

  function variation(first) {
    const parts = [];
    let needsNumber = true;
    for (let place = first; place != null; place = positions[place].next[0]) {
      const one = positions[place];
      const others = place === first ? [] : positions[one.parent].next.slice(1);
      const number = needsNumber || one.color === "white" ? `${one.number}\u2009` : "";
      parts.push(
        one.lead && html("span.note", one.lead),
        link(place, number, one.san, signsOf(one)),
        one.comment && html("span.note", one.comment),
        others.map((other) => html("span.branch", "(", variation(other), ")")),
      );
      needsNumber = Boolean(one.comment || others.length);
    }
    return parts;
  }

  const rows = positions[0].comment ? [html("p.comment", positions[0].comment)] : [];
  let row = null;
  for (let ply = 1; ply <= game.plies; ply++) {
    const one = positions[ply];
    if (!row || one.color === "white") {
      const gap = one.color === "black" && html("span.gap", "...");
      rows.push((row = html("div.row", html("span.number", `${parseInt(one.number)}${gap ? "" : "."}`), gap)));
    }
    const rejected = (game.turns[ply] ?? []).filter((step) => step.type === "mistake").length;
    const flag = rejected > 0 && html("span.rejections", { title: counted(rejected, "rejected attempt") }, `✕${rejected}`);
    row.append(link(ply, html("span.san", one.san, signsOf(one)), flag, one.score && html("span.score", one.score)));
    const others = positions[one.parent].next.slice(1);
    if (one.comment) rows.push(html("p.comment", one.comment));
    rows.push(others.map((other) => html("p.variation", variation(other))));
    if (one.comment || others.length) row = null;
  }
  return rows;
}
