// A reader's own case: the form, the tree's answer, and the reasons for it. Nothing typed is stored or sent.

const MOST_LISTED = 5;
const MOST_ENDS = 6;

class CaseForm {
  constructor({ tree, goToRecorded }, onChange) {
    Object.assign(this, { tree, goToRecorded, form: tree.form, words: tree.words });
    this.fields = new Map(tree.form.fields.map((own, at) => [own.feature, new Field(own, at, tree.words)]));
    const change = () => {
      this.update();
      onChange();
    };
    byId("fields").replaceChildren(...[...this.fields.values()].map((field) => field.element));
    byId("case-form").addEventListener("input", change);
    byId("case-form").addEventListener("submit", (event) => event.preventDefault());
    byId("clear").onclick = () => {
      byId("case-form").reset();
      change();
    };
    this.update();
  }

  update() {
    const { fields, form } = this;
    this.values = new Map([...fields].map(([name, field]) => [name, treated(field.declared, field.value)]));
    const refusal = this.refusal();
    this.route = refusal ? { fractions: new Map(), turns: new Map(), ends: [] } : route(form, this.values);
    const result = refusal ? { answer: null } : predict(form, this.route);
    const asked = this.asked();
    for (const [name, field] of fields) field.show(asked.has(name));
    const [headline, ...lines] = result.answer === null ? [this.words.no_answer, refusal ?? this.silence()] : this.answer(result);
    const lacking = [...asked].filter((name) => !fields.get(name).text).map((name) => this.label(name));
    const warning = element("p", { className: "lacking" }, fill(this.words.lacking, brief(lacking, this.words["list comma"])));
    const paragraphs = lines.map((line) => element("p", {}, line));
    this.headline = headline;
    byId("answer").replaceChildren(element("h2", {}, headline), ...paragraphs, ...(lacking.length ? [warning] : []));
    // The exact answer, for a program that reads the page.
    byId("answer").dataset.answer = JSON.stringify(result);
    byId("reasons").replaceChildren(...(refusal ? [] : [...this.groups(), ...this.path()]));
  }

  label(feature) {
    return this.fields.get(feature).declared.label;
  }

  /** The features that the path tests, and those that stood in for them. */
  asked() {
    const turns = [...this.route.turns];
    return new Set(turns.flatMap(([node, { by }]) => [this.form.forks[node].split.feature, ...(by ? [by.feature] : [])]));
  }

  /** The nodes that all of the case passes through. */
  get stem() {
    const whole = [...this.route.fractions].filter(([node, fraction]) => fraction === 1 && node in this.tree.nodes);
    return whole.map(([node]) => node);
  }

  /** The values that were given and the answer, in one line. */
  get summary() {
    const given = [...this.fields.values()].filter((field) => field.text);
    const values = given.map((field) => `${field.declared.label} = ${field.text}`).join(this.words.comma);
    return fill(this.words.case_line, values || this.words.not_given, this.headline);
  }

  /** Why the case cannot even start, if it cannot. */
  refusal() {
    for (const [name, value] of this.values) {
      if (Number.isNaN(value)) return fill(this.words.why_unread, this.label(name));
      const why = this.fields.get(name).text ? this.words.why_invalid : this.words.why_required;
      if (value === INVALID) return fill(why, this.label(name));
    }
    return null;
  }

  /** Why a case that has a route has no answer. */
  silence() {
    const { nodes } = this.tree;
    const stopped = this.route.ends.find(({ isAnswered }) => !isAnswered);
    if (stopped) {
      const { feature } = this.form.forks[stopped.node].split;
      return fill(this.fields.get(feature).text ? this.words.why_stopped : this.words.why_required, this.label(feature));
    }
    const isCut = this.route.ends.some(({ node }) => !nodes[node]?.is_leaf && !(node in this.form.ends));
    return isCut ? this.words.why_cut : this.words.why_silent;
  }

  /** A headline, and lines that follow it. A risk tree leads with its group's rate. */
  answer({ answer, probabilities }) {
    const { form, words } = this;
    const { ends } = this.route;
    const only = ends.length === 1 ? ends[0].node : null;
    const text = form.classes[answer] ?? (only === null ? quantity(answer, form.quantity) : form.ends[only][1]);
    const lead = this.tree.nodes[only]?.lead;
    const lines = [`${form.name} = ${text}`];
    const spread = this.factsOf(only, ["interval", "quartiles", "survival"]).map((fact) => fill(words.colon, ...fact));
    const size = this.factsOf(only, ["samples"]).map((fact) => fill(words.colon, ...fact));
    const group = only === null ? [] : [[...spread, ...size, fill(words.node_number, only)].join(" · ")];
    const prediction = text === lead ? [] : [fill(words.colon, words.prediction, lines[0])];
    if (lead) return [fill(words.colon, words.lead, lead), ...group, ...prediction];
    if (form.has_probabilities) {
      const likeliest = [...probabilities.entries()].filter(([, share]) => share > 0).sort((one, other) => other[1] - one[1]);
      const chances = likeliest.map(([index, share]) => fill(words.chance, form.classes[index], percent(share)));
      lines.push(fill(words.colon, words.probabilities, brief(chances, words.comma)));
    }
    return [...lines, ...(only === null ? [fill(words.mixed, counted(ends.length))] : group)];
  }

  /** A group's captions and figures, as the table has them. */
  factsOf(node, keys) {
    const { nodes, columns } = this.tree.groups;
    const at = nodes.indexOf(node);
    const wanted = columns.filter(({ key, cells }) => cells[at] && (!keys || keys.includes(key)));
    return wanted.map(({ heading, cells }) => [heading, cells[at]]);
  }

  /** A link to each of the case's groups, with the figures of an only one. */
  groups() {
    const { nodes, groups, words } = this.tree;
    const ends = this.route.ends.filter(({ node }) => nodes[node]?.home >= 0);
    const link = ({ node, fraction }) => {
      const { lead, title, is_leaf } = nodes[node];
      const name = fill(words.node_number, node);
      const text = is_leaf ? fill(words.colon, name, lead ?? `${this.form.name} = ${title}`) : name;
      const button = element("button", { onclick: () => this.goToRecorded(node) }, text);
      return fraction < 1 ? [element("b", {}, percent(fraction)), button] : button;
    };
    const heaviest = ends.toSorted((one, other) => other.fraction - one.fraction);
    const list = element("ol", { className: "ends" }, listItems(heaviest, MOST_ENDS, words, link, MOST_ENDS));
    const facts = this.route.ends.length === 1 ? this.factsOf(ends[0]?.node) : [];
    const title = ends.length > 1 ? words.case_groups : words.case_group;
    return ends.length ? section(title, list, factList(facts), ...footnotes(groups.notes)) : [];
  }

  path() {
    const { nodes, words } = this.tree;
    const { stem } = this;
    const step = (id) => {
      const remarks = [this.wayInto(id), id === stem.at(-1) && this.wayOut(id)].flat().filter(Boolean);
      return [stepButton(nodes, id, words, this.goToRecorded), ...footnotes(remarks)];
    };
    return section(words.case_path, element("ol", { className: "path" }, listItems(stem, MOST_STEPS, words, step)));
  }

  /** Why the case took the branch into a node, where the branch's condition does not say. */
  wayInto(id) {
    const { words } = this;
    const { parent } = this.tree.nodes[id];
    if (parent < 0) return [];
    const { split, printed } = this.form.forks[parent];
    const { fate, by } = this.route.turns.get(parent);
    const field = this.fields.get(split.feature);
    const [value, name] = [this.values.get(split.feature), this.label(split.feature)];
    const changed = value !== field.value && value !== null && fill(words.by_change, name, String(value));
    if (by && by !== split) return [fill(words.by_surrogate, this.label(by.feature), name)];
    if (!by) return [fill(isAbsent(split, value) ? words.by_missing : words.by_other, name)];
    if (split.type === "categories" && value === UNSEEN) return [fill(words.by_other, name)];
    const isNumber = printed && field.declared.kind === "numeric";
    const exact = isNumber ? hiddenThreshold(field.declared, this.form.forks[parent], fate, value) : null;
    return [changed, exact !== null && fill(words.by_exact, exact)];
  }

  wayOut(id) {
    const { fate } = this.route.turns.get(id) ?? { fate: 0 };
    if (typeof fate === "number") return null;
    const isShared = !this.route.ends.some(({ node }) => node === id);
    return fill(isShared ? this.words.by_sharing : this.words.by_stopping, this.label(this.form.forks[id].split.feature));
  }
}

function brief(texts, comma) {
  const others = texts.length - MOST_LISTED;
  return others > 1 ? [...texts.slice(0, MOST_LISTED), `+${others}`].join(comma) : texts.join(comma);
}

/** The threshold that lets a value take a branch though the short one on its card would turn it away; otherwise null. */
function hiddenThreshold(field, { split, printed }, branch, value) {
  const [above, last] = printedEnds(field, printed, branch);
  const exact = split.thresholds ?? [split.threshold];
  if (value < above + (field.is_whole ? 1 : 0)) return exact[branch - 1];
  return value > last ? exact[branch] : null;
}

/** So many significant digits and every whole digit, as a leaf writes its number. */
function quantity(value, { prefix, unit, digits }) {
  const decimals = value ? clamp(digits - 1 - Math.floor(Math.log10(Math.abs(value))), 0, 20) : 0;
  const useGrouping = Boolean(prefix || (unit && Math.abs(value) >= 1e4));
  const isTiny = value && Math.abs(value) < 1e-6;
  const size = Math.abs(value);
  const text = isTiny ? size.toExponential(digits - 1) : size.toLocaleString("en", { maximumFractionDigits: decimals, useGrouping });
  return `${value < 0 ? "-" : ""}${prefix}${text}${unit}`;
}
