// White's winning chances over the game.

import { svg } from "./dom.js";

const [GRAPH_WIDTH, GRAPH_HEIGHT] = [600, 90];

export function evaluationGraph(game, goTo) {
  const line = game.positions.slice(0, game.plies + 1);
  const x = (ply) => (ply / Math.max(game.plies, 1)) * GRAPH_WIDTH;
  const y = (one) => (1 - one.chances / 100) * GRAPH_HEIGHT;
  const known = line.map((one, ply) => ({ ...one, ply })).filter((one) => one.chances != null);
  if (known.length < 2) return null;
  const outline = known.map((one) => `L${x(one.ply)} ${y(one)}`).join("");
  const cursor = svg("line.cursor", { y1: 0, y2: GRAPH_HEIGHT });

  function pick(event) {
    if (!event.buttons) return;
    const box = element.getBoundingClientRect();
    goTo(Math.max(0, Math.min(game.plies, Math.round(((event.clientX - box.left) / box.width) * game.plies))));
  }

  const element = svg(
    "svg.graph",
    {
      viewBox: `0 0 ${GRAPH_WIDTH} ${GRAPH_HEIGHT}`,
      role: "img",
      "aria-label": "Evaluation graph. Each move's evaluation is also in the move list.",
      onpointerdown: pick,
      onpointermove: pick,
    },
    svg("path.area", { d: `M0 ${GRAPH_HEIGHT}V${GRAPH_HEIGHT / 2}${outline}H${GRAPH_WIDTH}V${GRAPH_HEIGHT}Z` }),
    svg("line.level", { x1: 0, x2: GRAPH_WIDTH, y1: GRAPH_HEIGHT / 2, y2: GRAPH_HEIGHT / 2 }),
    cursor,
    known.filter((one) => one.judgement).map((one) => svg(`circle.${one.judgement}`, { cx: x(one.ply), cy: y(one), r: 3.2 })),
  );

  function mark(ply) {
    for (const end of ["x1", "x2"]) cursor.setAttribute(end, x(ply));
  }

  return { element, mark };
}
