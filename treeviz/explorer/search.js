// Finding nodes by a feature, class, category, note or number, whether or not a card has room to show it.

// How well a node matches. Better matches are visited first.
const [NONE, PARTLY, WHOLLY, BY_NUMBER] = [0, 1, 2, 3];

class Search {
  constructor(tree) {
    this.tree = tree;
    this.held = Object.entries(tree.nodes)
      .filter(([, node]) => node.home >= 0)
      .map(([id, node]) => {
        const texts = [node.title, node.branch ?? "", ...(node.names ?? []), ...(node.notes ?? [])];
        return { id: Number(id), node, texts: texts.map(plain), step: plain(node.step ?? "") };
      });
    this.categories = Object.entries(tree.categories).map(([feature, all]) => [feature, all.map((own) => own.map(plain))]);
    this.run("");
  }

  run(typed) {
    const query = plain(typed);
    const order = query ? this.matches(query) : [];
    Object.assign(this, { query, order, at: -1, nodes: new Set(order), parts: new Set() });
    for (const id of order) {
      let index = this.tree.nodes[id].home;
      for (; index >= 0 && !this.parts.has(index); index = this.tree.parts[index].above) this.parts.add(index);
    }
  }

  matches(query) {
    const grade = (texts) => (texts.includes(query) ? WHOLLY : texts.some((text) => text.includes(query)) ? PARTLY : NONE);
    const byCategory = this.categoryGrader(grade);
    const [, prefix, digits] = /^(\D*?)[\s-]*(\d+)$/.exec(query) ?? [];
    const isNumber = ["", "#", "node", "#node", plain(fill(this.tree.words.node_number, ""))].includes(prefix);
    const graded = this.held.map(({ id, node, texts, step }) => {
      const number = isNumber && id === Number(digits) ? BY_NUMBER : NONE;
      return [id, Math.max(number, grade(texts), byCategory(node), step === query ? WHOLLY : NONE)];
    });
    return graded.filter(([, own]) => own).sort((one, other) => other[1] - one[1]).map(([id]) => id);
  }

  /** Grades the categories that take the branch into a node. One for "all others" lists those that do not. */
  categoryGrader(grade) {
    const hits = {};
    for (const [feature, all] of this.categories) {
      const graded = all.map((names, position) => [position, grade(names)]);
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

function plain(text) {
  return text.normalize("NFKC").toLowerCase().replaceAll("\u200e", "").replace(/\s+/g, " ").trim();
}
