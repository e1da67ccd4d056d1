// The panel of one node. Its texts come ready-made, and go into the page only as text.

const MOST_STEPS = 24;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children);
  return made;
}

function fill(template, ...values) {
  return template.replace(/\{\}/g, () => values.shift());
}

/** The nodes from the root down to this one. */
function lineage(nodes, id) {
  const line = [];
  for (; id >= 0; id = nodes[id].parent) line.push(id);
  return line.reverse();
}

/** List items for a row of links. The middle of a long row is counted instead. */
function linkItems(entries, most, words, link) {
  const item = (entry) => element("li", {}, link(entry));
  if (entries.length <= most + 1) return entries.map(item);
  const kept = Math.ceil(most / 4);
  const gap = element("li", {}, fill(words.skipped, (entries.length - most).toLocaleString("en")));
  return [...entries.slice(0, kept).map(item), gap, ...entries.slice(kept - most).map(item)];
}

/** A card for further branches has figures of its own, and lists them in place of a rule. */
function describe({ nodes, rests, words }, card, goTo) {
  const isRest = card.kind === "rest";
  const node = isRest ? rests[card.rest] : nodes[card.node];
  const line = lineage(nodes, card.node);
  const section = (title, ...body) => [element("h3", {}, title), ...body];
  const step = (own) => {
    const text = nodes[own].step ?? words.top;
    return element("button", { disabled: nodes[own].home < 0, onclick: () => goTo(own) }, text);
  };
  const links = (className, ids) => element("ol", { className }, ...linkItems(ids, MOST_STEPS, words, step));
  const isShut = card.opens < 0 && (isRest || card.kind === "fold");
  const branches = (node.branches ?? []).filter((id) => id in nodes);
  return [
    element("p", { className: "kind" }, fill(isRest ? words.branches_of : node.is_leaf ? words.leaf : words.split, card.node)),
    element("h2", {}, node.title),
    ...(node.notes ?? []).map((note) => element("p", { className: "remark" }, note)),
    element("dl", { className: "facts" }, ...node.facts.map(fact)),
    ...(isShut ? [element("p", { className: "note" }, words.shut)] : []),
    ...(node.outcome ? section(words.outcome, ...outcomeTable(node.outcome)) : []),
    ...(node.classes.length ? section(words.classes, classTable(node.classes)) : []),
    ...(branches.length ? section(words.branches, links("branches", branches)) : []),
    ...(isRest ? [] : section(words.rule, element("p", { className: "rule" }, rule(nodes, line, words)))),
    ...(node.candidates ? section(words.candidates, ...candidateTable(node.candidates, words)) : []),
    ...(line.length > 1 ? section(words.path, links("path", line)) : []),
  ];
}

function fact([caption, text]) {
  return element("div", {}, element("dt", {}, caption), element("dd", {}, text));
}

/** A later condition on a feature already includes the earlier ones, and takes their place. */
function rule(nodes, line, words) {
  const conditions = new Map(line.slice(1).map((id) => [nodes[id].feature, nodes[id].condition]));
  return nodes[line.at(-1)].rule.join([...conditions.values()].join(`\n${words.and.trimStart()}`));
}

function row(tag, cells, className = "") {
  return element("tr", { className }, ...cells.map((cell) => element(tag, {}, cell)));
}

function classTable(classes) {
  const rows = classes.map(([index, name, count, percent, share]) => {
    const style = `width: ${100 * share}%; background: var(--class-${index}, var(--edge))`;
    return row("td", [name, element("i", { className: "share", style }), count, percent]);
  });
  return element("table", { className: "classes" }, ...rows);
}

function footnotes(notes) {
  return notes.map((note) => element("p", { className: "note" }, note));
}

function outcomeTable({ head, rows, notes }) {
  const lines = [...(head.length ? [row("th", head)] : []), ...rows.map((cells) => row("td", cells))];
  return [element("table", { className: "outcome" }, ...lines), ...footnotes(notes)];
}

function candidateTable({ head, rows, chosen, best, notes }, words) {
  const body = rows.map((cells, index) => row("td", cells, index === chosen ? "chosen" : ""));
  body[best]?.firstChild.append(" ", element("span", { className: "best" }, words.best));
  const table = element("table", { className: "candidates" }, row("th", head), ...body);
  return [table, ...footnotes(notes)];
}
