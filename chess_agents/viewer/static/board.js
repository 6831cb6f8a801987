// The board: squares, pieces, the last move, check and arrows.

import { fill, svg } from "./dom.js";

const SIDE = 45;
const FILES = "abcdefgh";
const PIECES = { p: "pawn", n: "knight", b: "bishop", r: "rook", q: "queen", k: "king" };

function piecesOf(fen) {
  const ranks = fen.split(" ")[0].split("/");
  return ranks.flatMap((rank, row) =>
    [...rank.replace(/\d/g, (gap) => " ".repeat(gap))].flatMap((letter, file) => {
      const kind = PIECES[letter.toLowerCase()];
      return kind ? [{ square: FILES[file] + (8 - row), color: letter < "a" ? "white" : "black", kind }] : [];
    }),
  );
}

function inWords(pieces) {
  const side = (color) =>
    pieces.filter((one) => one.color === color).map((one) => `${one.kind} ${one.square}`).join(", ");
  return `Board. White: ${side("white")}. Black: ${side("black")}.`;
}

export function createBoard() {
  const element = svg("svg.board", { viewBox: `0 0 ${8 * SIDE} ${8 * SIDE}`, role: "img" });
  let flipped = false;

  function corner(square) {
    const [file, row] = [FILES.indexOf(square[0]), 8 - square[1]];
    return { x: (flipped ? 7 - file : file) * SIDE, y: (flipped ? 7 - row : row) * SIDE };
  }

  const tile = (kind, square) =>
    svg(`rect.${kind}`, { ...corner(square), width: SIDE, height: SIDE, "data-square": square });

  function ground() {
    return [...FILES].flatMap((file, column) =>
      [1, 2, 3, 4, 5, 6, 7, 8].map((rank) => {
        const [shade, { x, y }] = [(column + rank) % 2 ? "dark" : "light", corner(file + rank)];
        return [
          tile(shade, file + rank),
          x === 0 && svg(`text.on-${shade}`, { x: 1.5, y: y + 8 }, rank),
          y === 7 * SIDE && svg(`text.on-${shade}`, { x: x + SIDE - 6, y: y + SIDE - 2 }, file),
        ];
      }),
    );
  }

  function arrow([kind, from, to = from]) {
    const [tail, head] = [corner(from), corner(to)];
    const [cx, cy] = [tail.x + SIDE / 2, tail.y + SIDE / 2];
    const marks = { "data-squares": from === to ? from : from + to };
    if (from === to) return svg(`circle.arrow.${kind}`, { cx, cy, r: SIDE / 2 - 2.5, ...marks });
    const length = Math.hypot(head.x - tail.x, head.y - tail.y) - 2;
    const angle = (Math.atan2(head.y - tail.y, head.x - tail.x) * 180) / Math.PI;
    const d = `M8 -3.4H${length - 16}V-10L${length} 0L${length - 16} 10V3.4H8Z`;
    return svg(`path.arrow.${kind}`, { d, transform: `translate(${cx} ${cy}) rotate(${angle})`, ...marks });
  }

  function badge(square, { kind, sign }) {
    const { x, y } = corner(square);
    const [cx, cy] = [Math.min(x + SIDE - 4, 8 * SIDE - 9), Math.max(y + 4, 9)];
    return svg(`g.badge.${kind}`, svg("circle", { cx, cy, r: 8.5 }), svg("text", { x: cx, y: cy + 3.7 }, sign));
  }

  function slide([from, to]) {
    if (matchMedia("(prefers-reduced-motion: reduce)").matches) return;
    const [start, end] = [corner(from), corner(to)];
    const away = `translate(${start.x - end.x}px, ${start.y - end.y}px)`;
    element.querySelector(`use[data-square=${to}]`)?.animate({ transform: [away, "none"] }, { duration: 160, easing: "ease-out" });
  }

  function show(position, options) {
    flipped = options.flipped;
    const [pieces, last] = [piecesOf(position.fen), position.squares ?? []];
    element.setAttribute("aria-label", inWords(pieces));
    element.dataset.fen = position.fen;
    fill(
      element,
      ground(),
      last.map((square) => tile("last", square)),
      position.check && tile("check", position.check),
      pieces.map(({ square, color, kind }) =>
        svg("use", { href: `#${color}-${kind}`, ...corner(square), "data-square": square }),
      ),
      (options.arrows ?? []).map(arrow),
      options.badge && last[1] && badge(last[1], options.badge),
    );
    if (options.slides && last.length) slide(last);
  }

  return { element, show };
}
