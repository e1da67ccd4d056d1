// Showing one part of the tree at a time, and moving among parts, nodes and views. Python has drawn every part.

// A picture's room is a phone's if it is narrower than this, in pixels.
const NARROW_ROOM = 560;

class Explorer {
  constructor(tree) {
    const isEmbedded = document.documentElement.classList.toggle("embedded", window.top !== window);
    this.tree = tree;
    this.tab = "tree";
    this.scene = byId("scene");
    this.camera = new Camera(byId("canvas"), this.scene, tree.em, isEmbedded);
    this.search = new Search(tree);
    this.address = new Address(this);
    this.goToRecorded = (id) => this.address.record(() => this.goTo(id));
    this.markedParts = partsAbove(tree, tree.marks.map(([, shownAt]) => shownAt));
    this.hidingMarks = new Set(tree.marks.filter(([node, shownAt]) => node !== shownAt).map(([, shownAt]) => shownAt));
    tree.parts[0].svg = this.scene.innerHTML;
    this.show(0);
    this.address.follow(null);
  }

  get cards() {
    return this.part.cards;
  }

  /** The position of the card whose branch a saved picture holds. */
  get branchTop() {
    return this.tab === "tree" ? Math.max(this.picked, 0) : 0;
  }

  /** The table and the form are made when they are first opened. */
  openTab(tab) {
    if (tab === this.tab) return;
    this.tab = document.body.dataset.tab = tab;
    for (const button of byId("tabs").children) button.setAttribute("aria-pressed", button.id === `tab-${tab}`);
    if (tab === "groups") {
      this.groupTable ??= new GroupTable(this);
    } else if (tab === "case") {
      this.caseForm ??= new CaseForm(this, () => this.followCase());
      this.pick(-1, false);
      this.followCase();
    } else {
      this.mark();
    }
  }

  /** Shows the last node that all of the case reaches. */
  followCase() {
    const { nodes } = this.tree;
    const last = this.caseForm.stem.findLast((id) => nodes[id].home >= 0);
    if (last !== undefined && nodes[last].home !== this.index) this.show(nodes[last].home);
    const card = this.cards.find(({ node }) => node === last);
    if (card) this.camera.reveal(card.box);
    this.mark();
  }

  pictureOf(index) {
    const part = this.tree.parts[index];
    return (this.camera.room.width < NARROW_ROOM && part.narrow) || part;
  }

  /** Shows a part with no card picked. */
  show(index) {
    const { nodes, rests, words } = this.tree;
    Object.assign(this, { index, part: this.pictureOf(index), picked: -1, depths: [] });
    // The markup is the SVG painter's, which has escaped every name.
    this.scene.innerHTML = this.part.svg;
    this.elements = [...this.scene.querySelectorAll(CARDS)];
    this.cards.forEach((card, position) => {
      const { step, title } = nodes[card.node];
      const label = card.kind === "rest" ? [words.more_branches, rests[card.rest].title] : [step, title];
      const states = [card.opens >= 0 && words.opens, this.hidesMark(card) && words.holds_mark];
      this.depths.push(position ? this.depths[card.parent] + 1 : 1);
      setAttributes(this.elements[position], {
        role: "treeitem",
        "aria-level": this.depths[position],
        "aria-label": [...label, ...states].filter(Boolean).join(", "),
        ...(card.kind === "leaf" ? {} : { "aria-expanded": card.kind === "split" }),
      });
    });
    byId("key").replaceChildren(...this.part.key.map((line) => element("p", {}, line)));
    showTrail(this);
    showMarks(this);
    this.frame();
    this.mark();
  }

  /** Starts on the whole part, or else on its first card and that card's children. */
  frame() {
    const family = this.cards.filter((card) => card.parent <= 0);
    this.camera.frame(this.part, family.map((card) => card.box));
  }

  hidesMark({ kind, node, opens }) {
    return this.markedParts.has(opens) || (kind === "fold" && this.hidingMarks.has(node));
  }

  /** Picks the card at a position in this part; -1 picks none. */
  pick(position, takeFocus = true) {
    const card = this.cards[position];
    this.picked = position;
    // With none picked, a part of further branches tells of those branches.
    const opener = openerOf(this.tree.parts, this.index);
    const told = card ?? (opener?.kind === "rest" ? opener : null);
    byId("overview").hidden = Boolean(told);
    byId("detail").hidden = !told;
    byId("close").hidden = !card;
    if (told) {
      byId("detail").replaceChildren(...describe(this.tree, told, this.goToRecorded));
      byId("panel").scrollTop = 0;
    }
    if (card) this.camera.reveal(card.box);
    this.mark();
    if (takeFocus) this.elements[Math.max(position, 0)].focus({ preventScroll: true });
  }

  /** Picks a card, or opens it if it is a fold. A case's path goes on in the fold, with the form still beside it. */
  choose(position) {
    const { opens, kind } = this.cards[position];
    if (opens < 0) {
      this.openTab("tree");
      return this.pick(position);
    }
    this.show(opens);
    this.pick(kind === "rest" || this.tab === "case" ? -1 : 0);
    // What was opened matters more than the card that held it.
    this.frame();
  }

  goTo(id, takeFocus = true) {
    const { home } = this.tree.nodes[id];
    this.openTab("tree");
    if (home !== this.index || this.part !== this.pictureOf(home)) this.show(home);
    this.pick(this.cards.findIndex((card) => card.node === id), takeFocus);
  }

  /** Returns to the part above, at the fold that led away from it. */
  back() {
    const { above, fold } = this.part;
    if (above < 0) return;
    this.show(above);
    this.pick(fold);
  }

  move(where) {
    const { picked, cards, depths } = this;
    if (picked < 0) return this.pick(0);
    if (where === "parent") return picked ? this.pick(cards[picked].parent) : this.back();
    if (where === "child") return cards[picked + 1]?.parent === picked ? this.pick(picked + 1) : this.choose(picked);
    const level = [...cards.keys()].filter((position) => depths[position] === depths[picked]);
    this.pick(level[level.indexOf(picked) + (where === "after" ? 1 : -1)] ?? picked);
  }

  /** The positions of the cards that the case passes through, or else of those that lead to the picked card. */
  get path() {
    const { cards } = this;
    if (this.tab === "case") {
      const { fractions } = this.caseForm.route;
      const nodesOf = (card) => (card.kind === "rest" ? this.tree.rests[card.rest].branches : [card.node]);
      return new Set([...cards.keys()].filter((position) => nodesOf(cards[position]).some((id) => fractions.has(id))));
    }
    const found = new Set();
    for (let position = this.picked; position >= 0; position = cards[position].parent) found.add(position);
    return found;
  }

  /** Draws the path, and the rings round its ends and round the matches. */
  mark() {
    const { scene, cards, search, path } = this;
    const passed = new Set([...path].map((position) => cards[position].parent));
    for (const old of scene.querySelectorAll(".halo")) old.remove();
    drawPath(scene, cards, path);
    cards.forEach((card, position) => {
      const own = this.elements[position];
      setAttributes(own, { tabindex: position === Math.max(this.picked, 0) ? 0 : -1 });
      setAttributes(own, { "aria-selected": position === this.picked });
      own.classList.toggle("off-path", this.tab === "case" && path.size > 0 && !path.has(position));
      if (card.kind !== "rest" && search.nodes.has(card.node)) scene.prepend(halo(card, own, "match", 3));
      else if (search.parts.has(card.opens)) scene.prepend(halo(card, own, "holds-match", 2));
      if (path.has(position) && !passed.has(position)) scene.append(halo(card, own, "picked", 0.5));
      if (this.hidesMark(card)) scene.append(flag(card));
    });
  }

  find(step) {
    const { search } = this;
    const { words } = this.tree;
    if (!step) search.run(byId("query").value);
    else if (search.order.length) this.goTo(search.step(step), false);
    const count = counted(search.order.length);
    const text = search.at < 0 ? fill(words.found, count) : fill(words.match, search.at + 1, count);
    byId("found").value = search.query ? text : "";
    byId("previous").hidden = byId("next").hidden = !search.order.length;
    this.mark();
  }

  resize() {
    if (this.tab === "groups") return;
    const { picked } = this;
    if (this.part !== this.pictureOf(this.index)) {
      this.show(this.index);
      this.pick(picked, false);
    }
    if (!this.camera.moved) this.frame();
    if (picked >= 0) this.camera.reveal(this.cards[picked].box);
  }
}
