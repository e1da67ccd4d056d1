// Making elements. Every text goes into the page as text, and never as markup.

const SVG = "http://www.w3.org/2000/svg";

const byId = (id) => document.getElementById(id);

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  for (const child of children.flat()) made.append(child);
  return made;
}

function shape(tag, attributes, ...children) {
  const made = document.createElementNS(SVG, tag);
  setAttributes(made, attributes);
  made.append(...children);
  return made;
}

function setAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
}

function fill(template, ...values) {
  return template.replace(/\{\}/g, () => values.shift());
}

function counted(number) {
  return number.toLocaleString("en");
}

/** Only none of a whole is 0%, and only all of it is 100%, as on the cards. */
function percent(share) {
  const gap = Math.min(share, 1 - share);
  const decimals = share <= 0 || 1 - share < 1e-9 ? 0 : -Math.floor(Math.log10(Number((100 * gap).toPrecision(1))));
  return `${(100 * share).toFixed(clamp(decimals, 0, 20))}%`;
}

function clamp(value, least, most) {
  return Math.min(Math.max(value, least), most);
}

/** The nodes from the root down to this one. */
function lineage(nodes, id) {
  const line = [];
  for (; id >= 0; id = nodes[id].parent) line.push(id);
  return line.reverse();
}

/** All that the path to a node asks. A later condition on a feature includes the earlier ones, and takes their place. */
function conditionsOf(nodes, id) {
  const below = lineage(nodes, id).slice(1);
  return [...new Map(below.map((own) => [nodes[own].feature, nodes[own].condition])).values()];
}

/** A list item for each entry. A long list starts with its `first` entries and its last ones, and a button opens the gap. */
function listItems(entries, most, words, content, first = Math.ceil(most / 4)) {
  const item = (entry) => element("li", {}, content(entry));
  if (entries.length <= most + 1) return entries.map(item);
  const end = entries.length - most + first;
  const gap = element("li", { className: "gap" }, gapButton(end - first, words, () => entries.slice(first, end).map(item)));
  return [...entries.slice(0, first).map(item), gap, ...entries.slice(end).map(item)];
}

/** A button that puts what it counts in the place of its own list item or table row. */
function gapButton(count, words, hidden) {
  const onclick = ({ target }) => {
    const [gap, shown] = [target.closest("li, tr"), hidden()];
    gap.parentElement.classList.add("opened");
    gap.replaceWith(...shown);
    const next = shown[0].querySelector("button:enabled") ?? Object.assign(shown[0], { tabIndex: -1 });
    next.focus();
  };
  return element("button", { onclick, type: "button", ariaExpanded: "false" }, fill(words.skipped, counted(count)));
}
