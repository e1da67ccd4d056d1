// The panel of one node. Its texts come ready-made.

const MOST_STEPS = 24;
const MOST_CLASSES = 12;
// A branch's own condition names this many categories.
const NAMED_CATEGORIES = 9;

/** A card for further branches has figures of its own, and lists them in place of a rule. */
function describe({ nodes, rests, words, categories, form }, card, goTo) {
  const isRest = card.kind === "rest";
  const node = isRest ? rests[card.rest] : nodes[card.node];
  const line = lineage(nodes, card.node);
  const links = (className, ids) => {
    const items = listItems(ids, MOST_STEPS, words, (id) => stepButton(nodes, id, words, goTo));
    return element("ol", { className }, items);
  };
  const isShut = card.opens < 0 && (isRest || card.kind === "fold");
  const branches = (node.branches ?? []).filter((id) => id in nodes);
  const caption = node.is_leaf ? fill(words.colon, form.name, "") : words.splits_on;
  const among = (node.among ?? []).map((position) => categories[node.feature][position][0]);
  return [
    element("p", { className: "kind" }, fill(isRest ? words.branches_of : node.is_leaf ? words.leaf : words.split, card.node)),
    ...(isRest ? [] : [element("p", { className: "condition" }, node.step ?? words["all rows"])]),
    element("div", { className: "title" }, isRest ? [] : element("span", {}, caption), element("h2", {}, node.title)),
    ...(node.notes ?? []).map((note) => element("p", { className: "remark" }, note)),
    factList(node.facts),
    ...(isShut ? footnotes([words.shut]) : []),
    ...(node.outcome ? section(words.outcome, ...outcomeTable(node.outcome)) : []),
    ...(node.classes.length ? section(words.classes, classTable(node.classes, words)) : []),
    ...(branches.length ? section(words.branches, links("branches", branches)) : []),
    ...(isRest ? [] : section(words.rule, element("p", { className: "rule" }, rule(nodes, card.node, words)))),
    ...(among.length > NAMED_CATEGORIES ? section(words.categories, categoryList(among, words)) : []),
    ...(node.candidates ? section(words.candidates, ...candidateTable(node.candidates, words)) : []),
    ...(line.length > 1 ? section(words.path, links("path", line)) : []),
  ];
}

function section(title, ...body) {
  return [element("h3", {}, title), ...body];
}

/** A link to a node, named by the condition that leads to it. */
function stepButton(nodes, id, words, goTo) {
  return element("button", { disabled: nodes[id].home < 0, onclick: () => goTo(id) }, nodes[id].step ?? words.top);
}

function factList(facts) {
  const fact = ([caption, text]) => element("div", {}, element("dt", {}, caption), element("dd", {}, text));
  return element("dl", { className: "facts" }, facts.map(fact));
}

function rule(nodes, id, words) {
  return nodes[id].rule.join(conditionsOf(nodes, id).join(`\n${words.and.trimStart()}`));
}

function categoryList(names, words) {
  return element("ul", { className: "among" }, listItems(names, MOST_STEPS, words, (name) => name, MOST_STEPS));
}

function row(tag, cells, className = "") {
  return element("tr", { className }, cells.map((cell) => element(tag, {}, cell)));
}

function classTable(classes, words) {
  const line = ([index, name, count, percentage, share]) => {
    const style = `width: ${100 * share}%; background: var(--class-${index})`;
    return row("td", [name, element("i", { className: "share", style }), count, percentage]);
  };
  const others = classes.length > MOST_CLASSES + 1 ? classes.slice(MOST_CLASSES) : [];
  const rows = classes.slice(0, classes.length - others.length).map(line);
  if (others.length) {
    const button = gapButton(others.length, words, () => others.map(line));
    rows.push(element("tr", { className: "gap" }, element("td", { colSpan: 4 }, button)));
  }
  return element("table", { className: "classes" }, rows);
}

function footnotes(notes) {
  return notes.map((note) => element("p", { className: "note" }, note));
}

function outcomeTable({ head, rows, notes }) {
  const lines = [...(head.length ? [row("th", head)] : []), ...rows.map((cells) => row("td", cells))];
  return [element("table", { className: "outcome" }, lines), ...footnotes(notes)];
}

function candidateTable({ head, rows, chosen, best, notes }, words) {
  const body = rows.map((cells, index) => row("td", cells, index === chosen ? "chosen" : ""));
  body[best]?.firstChild.append(" ", element("span", { className: "best" }, words.best));
  const table = element("table", { className: "candidates" }, row("th", head), body);
  return [table, ...footnotes(notes)];
}
