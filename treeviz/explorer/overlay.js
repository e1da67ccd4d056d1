// What the script draws on a picture: a path, rings round cards, and a flag on each fold that hides a mark.

const CARDS = ".treeviz-split, .treeviz-leaf, .treeviz-fold, .treeviz-rest";
const EDGES = ".treeviz-edge, .treeviz-rest-edge";

/** The position of the card that an edge leads to, or that a label stands on; -1 for any other group. */
function cardAt(group, cards) {
  const isRest = group.matches(".treeviz-rest-edge, .treeviz-rest");
  return cards.findIndex((card) => String(card.node) === group.dataset.node && (card.kind === "rest") === isRest);
}

/** Colours the edges into these cards. Edges share stretches, so those are drawn last. */
function drawPath(scene, cards, positions) {
  const edges = [...scene.querySelectorAll(EDGES)];
  const after = edges.at(-1)?.nextSibling;
  for (const edge of edges) {
    if (edge.classList.toggle("on-path", positions.has(cardAt(edge, cards)))) after.before(edge);
  }
}

function halo({ box: [x, y, width, height] }, drawn, kind, gap) {
  const outline = drawn.firstElementChild;
  const [rx, ry] = ["rx", outline.hasAttribute("ry") ? "ry" : "rx"].map((name) => Number(outline.getAttribute(name)) + gap);
  const place = { x: x - gap, y: y - gap, width: width + 2 * gap, height: height + 2 * gap };
  return shape("rect", { class: `halo ${kind}`, ...place, rx, ry });
}

function flag({ box: [x, y, , height] }) {
  return shape("circle", { class: "halo flag", cx: x - 1.5, cy: y + height / 2, r: 3.6 });
}
