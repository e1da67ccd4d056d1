// Finding nodes by a feature, condition, class, category, note or number, whether or not a card has room to show it.

// How well a node matches. Better matches are visited first.
const [NONE, PARTLY, WHOLLY, BY_NUMBER] = [0, 1, 2, 3];
const SIGNS = { "<=": "≤", "=<": "≤", "≦": "≤", ">=": "≥", "=>": "≥", "≧": "≥", "!=": "≠", "<>": "≠", "==": "=", "−": "-" };
const COMPARISON = /^(.+?)([≤≥<>=≠])(.*)$/;

class Search {
  constructor(tree) {
    this.tree = tree;
    this.run("");
  }

  /** Each node's texts as they are compared, which are made at the first search. */
  get texts() {
    this.index ??= Object.entries(this.tree.nodes).map(([id, node]) => ({
      id: Number(id),
      node,
      own: [node.title, ...(node.names ?? []), ...(node.notes ?? [])].map(plain),
      branch: plain(node.branch ?? ""),
      step: plain(node.step ?? ""),
    }));
    return this.index;
  }

  run(typed) {
    const query = plain(typed);
    const order = query ? this.matches(query) : [];
    Object.assign(this, { query, order, at: -1, nodes: new Set(order), parts: partsAbove(this.tree, order) });
  }

  matches(query) {
    const byBranch = this.branchGrader(query);
    const [, prefix, digits] = /^(\D*?)[\s-]*(\d+)$/.exec(query) ?? [];
    const isNumber = ["", "#", "node", "#node", plain(fill(this.tree.words.node_number, ""))].includes(prefix);
    const held = this.texts.filter(({ node }) => node.home >= 0);
    const graded = held.map((texts) => {
      const number = isNumber && texts.id === Number(digits) ? BY_NUMBER : NONE;
      return [texts.id, Math.max(number, grade(texts.own, query), byBranch(texts))];
    });
    return graded.filter(([, own]) => own).sort((one, other) => other[1] - one[1]).map(([id]) => id);
  }

  /** Grades the branch into a node: by its condition as it is written, and by the values that take it. */
  branchGrader(query) {
    const [, name, sign, value] = COMPARISON.exec(query) ?? [];
    const byCategory = this.categoryGrader((names) => grade(names, query));
    const byValue = this.categoryGrader((names) => (names.includes(value) ? WHOLLY : NONE));
    return ({ id, node, branch, step }) => {
      const written = Math.max(step === query ? WHOLLY : grade([branch], query), byCategory(node));
      if (!sign || node.parent < 0) return written;
      const parent = this.tree.nodes[node.parent];
      if (![parent.title, ...(parent.names ?? [])].some((own) => plain(own) === name)) return written;
      const isSameCut = this.wholeConditions(node.parent, id).includes(sign + value);
      const rest = step.slice(plain(parent.title).length);
      return Math.max(written, isSameCut ? WHOLLY : grade([rest], sign + value), sign === "=" ? byValue(node) : NONE);
    };
  }

  /** Among whole numbers, `≥ 128` is also `> 127`. */
  wholeConditions(parent, child) {
    const { split, children, printed = [] } = this.tree.form.forks[parent];
    const field = this.tree.form.fields.find((own) => own.feature === split.feature);
    if (!field.is_whole || field.kind !== "numeric") return [];
    const [above, last] = printedEnds(field, printed, children.indexOf(child));
    if (child === children[0]) return [`≤${last}`, `<${last + 1}`];
    return child === children[printed.length] ? [`>${above}`, `≥${above + 1}`] : [];
  }

  /** Grades the categories that take the branch into a node. One for "all others" lists those that do not. */
  categoryGrader(gradeNames) {
    this.categories ??= Object.entries(this.tree.categories).map(([feature, all]) => [feature, all.map((own) => own.map(plain))]);
    const hits = {};
    for (const [feature, all] of this.categories) {
      const graded = all.map((names, position) => [position, gradeNames(names)]);
      hits[feature] = graded.filter(([, own]) => own).sort((one, other) => other[1] - one[1]);
    }
    return ({ feature, among, excluded }) => {
      if (!among && !excluded) return NONE;
      const listed = new Set(among ?? excluded);
      return hits[feature].find(([position]) => listed.has(position) === Boolean(among))?.[1] ?? NONE;
    };
  }

  step(by) {
    const count = this.order.length;
    this.at = (Math.max(this.at, by < 0 ? 0 : -1) + by + count) % count;
    return this.order[this.at];
  }
}

function grade(texts, query) {
  if (texts.includes(query)) return WHOLLY;
  return texts.some((text) => holds(text, query)) ? PARTLY : NONE;
}

/** Whether a text holds a query. After a sign the number must be whole, so that `≤ 1` does not find `≤ 10`. */
function holds(text, query) {
  const at = text.indexOf(query);
  return at >= 0 && !(/[≤≥<>=≠]\D?[\d.,]*\d$/.test(query) && /^[.,]?\d/.test(text.slice(at + query.length)));
}

/** Text without the differences that come from typing: case, width, spaces, and the keyboard's ways to write a sign. */
function plain(text) {
  const folded = text.normalize("NFKC").toLowerCase().replaceAll("\u200e", "");
  const signed = folded.replace(/<=|=<|>=|=>|!=|<>|==|[≦≧−]/g, (typed) => SIGNS[typed]);
  return signed.replace(/\s+/g, " ").replace(/ ?([≤≥<>=≠]) ?/g, "$1").trim();
}

/** The parts that show these nodes, and all those that lead to them. */
function partsAbove({ nodes, parts }, ids) {
  const found = new Set();
  for (const id of ids) {
    for (let index = nodes[id].home; index >= 0 && !found.has(index); index = parts[index].above) found.add(index);
  }
  return found;
}
