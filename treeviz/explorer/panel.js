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

function describe({ nodes, words }, id, isShut, goTo) {
  const node = nodes[id];
  const line = lineage(nodes, id);
  const section = (title, ...body) => [element("h3", {}, title), ...body];
  const step = (own) => {
    const text = nodes[own].step ?? words.top;
    return element("button", { disabled: nodes[own].home < 0, onclick: () => goTo(own) }, text);
  };
  const path = element("ol", { className: "path" }, ...linkItems(line, MOST_STEPS, words, step));
  return [
    element("p", { className: "kind" }, fill(node.is_leaf ? words.leaf : words.split, id)),
    element("h2", {}, node.title),
    element("dl", { className: "facts" }, ...node.facts.map(fact)),
    ...(isShut ? [element("p", { className: "note" }, words.shut)] : []),
    ...(node.classes.length ? section(words.classes, classTable(node.classes)) : []),
    ...section(words.rule, element("p", { className: "rule" }, rule(nodes, line, words))),
    ...(node.candidates ? section(words.candidates, ...candidateTable(node.candidates)) : []),
    ...(line.length > 1 ? section(words.path, path) : []),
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

function candidateTable({ head, rows, chosen, notes }) {
  const body = rows.map((cells, index) => row("td", cells, index === chosen ? "chosen" : ""));
  const table = element("table", { className: "candidates" }, row("th", head), ...body);
  return [table, ...notes.map((note) => element("p", { className: "note" }, note))];
}
