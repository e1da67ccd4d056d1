// Above the picture: the legend, every condition that leads to this part, and links to marks that lie elsewhere.

const MOST_CRUMBS = 6;
const MOST_MARKS = 4;

function showTrail({ tree, index, cards, goToRecorded }) {
  const { nodes, parts, rests, words } = tree;
  const crumbs = lineage(nodes, cards[0].node).map((id) => ({ id }));
  const opener = openerOf(parts, index);
  if (opener?.kind === "rest") crumbs.push({ text: rests[opener.rest].title });
  const crumb = (own) => {
    const button = own.text ? element("button", {}, own.text) : stepButton(nodes, own.id, words, goToRecorded);
    return Object.assign(button, { title: button.textContent, ariaCurrent: own === crumbs.at(-1) ? "location" : null });
  };
  const list = byId("crumbs");
  byId("trail").hidden = crumbs.length < 2;
  byId("back").hidden = !index;
  list.classList.remove("opened");
  list.replaceChildren(...listItems(crumbs, isPhone() ? 3 : MOST_CRUMBS, words, crumb, 1));
}

function showMarks({ tree, cards, goToRecorded }) {
  const { marks, words } = tree;
  const drawn = new Set(cards.map((card) => card.node));
  const elsewhere = marks.filter(([node]) => !drawn.has(node));
  const link = ([node, shownAt, text]) => {
    const title = fill(words.mark_link, node, text);
    return element("button", { title, onclick: () => goToRecorded(shownAt) }, title);
  };
  const most = isPhone() ? 1 : MOST_MARKS;
  byId("marks").hidden = !elsewhere.length;
  byId("mark-links").classList.remove("opened");
  byId("mark-links").replaceChildren(...listItems(elsewhere, most, words, link, most));
}

/** A legend that its room cuts short gets a button that opens it. */
function watchLegend(words) {
  const [legend, button] = [byId("legend"), byId("whole-legend")];
  const update = () => {
    const isOpen = legend.classList.contains("opened");
    button.hidden = !isOpen && legend.scrollHeight <= legend.clientHeight + 2;
    Object.assign(button, { textContent: isOpen ? words.less_legend : words.whole_legend, ariaExpanded: String(isOpen) });
  };
  button.onclick = () => {
    legend.classList.toggle("opened");
    update();
  };
  update();
  addEventListener("resize", update);
  document.fonts.ready.then(update);
}

function isPhone() {
  return innerWidth <= 720;
}
