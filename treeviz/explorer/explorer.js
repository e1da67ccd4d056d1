// Showing one part of the tree at a time, and moving among parts and nodes. Python has drawn every part.

const CARDS = ".treeviz-split, .treeviz-leaf, .treeviz-fold, .treeviz-rest";
const MOST_CRUMBS = 6;
const ZOOM_STEP = 1.35;
const ARROWS = {
  down: { ArrowUp: "parent", ArrowDown: "child", ArrowLeft: "before", ArrowRight: "after" },
  right: { ArrowLeft: "parent", ArrowRight: "child", ArrowUp: "before", ArrowDown: "after" },
};

const byId = (id) => document.getElementById(id);

class Explorer {
  constructor(tree) {
    const isEmbedded = document.documentElement.classList.toggle("embedded", window.top !== window);
    this.tree = tree;
    this.scene = byId("scene");
    this.camera = new Camera(byId("canvas"), this.scene, tree.em, isEmbedded);
    this.search = new Search(tree);
    tree.parts[0].svg = this.scene.innerHTML;
    this.show(0);
    this.listen();
    this.address = new Address(this);
  }

  get cards() {
    return this.part.cards;
  }

  /** Shows a part with no card picked. */
  show(index) {
    const { nodes, parts, words } = this.tree;
    Object.assign(this, { index, part: parts[index], picked: -1, depths: [] });
    // The markup is the SVG painter's, which has escaped every name.
    this.scene.innerHTML = this.part.svg;
    this.elements = [...this.scene.querySelectorAll(CARDS)];
    this.cards.forEach((card, position) => {
      const { step, title } = nodes[card.node];
      const label = card.kind === "rest" ? [words.more_branches, this.tree.rests[card.rest].title] : [step, title];
      this.depths.push(position ? this.depths[card.parent] + 1 : 1);
      setAttributes(this.elements[position], {
        role: "treeitem",
        "aria-level": this.depths[position],
        "aria-label": [...label, card.opens >= 0 && words.opens].filter(Boolean).join(", "),
        ...(card.kind === "leaf" ? {} : { "aria-expanded": card.kind === "split" }),
      });
    });
    this.showTrail();
    this.camera.frame(this.part, this.cards[0].box);
    this.mark();
  }

  showTrail() {
    const { nodes, parts, words } = this.tree;
    const trail = [];
    for (let index = this.index; index >= 0; index = parts[index].above) trail.push(index);
    const crumb = (index) => {
      const fold = parts[parts[index].above]?.cards[parts[index].fold];
      const text = fold?.kind === "rest" ? words.more_branches : nodes[parts[index].cards[0].node].step ?? words.top;
      const ariaCurrent = index === this.index ? "location" : null;
      return element("button", { ariaCurrent, onclick: () => this.address.record(() => this.backTo(index)) }, text);
    };
    byId("trail").hidden = !this.index;
    byId("crumbs").replaceChildren(...linkItems(trail.reverse(), MOST_CRUMBS, words, crumb));
    byId("crumbs").scrollLeft = byId("crumbs").scrollWidth;
  }

  /** Picks the card at a position in this part; -1 picks none. */
  pick(position, takeFocus = true) {
    const card = this.cards[position];
    this.picked = position;
    // With none picked, a part of further branches tells of those branches.
    const opener = this.tree.parts[this.part.above]?.cards[this.part.fold];
    const told = card ?? (opener?.kind === "rest" ? opener : null);
    byId("overview").hidden = Boolean(told);
    byId("detail").hidden = !told;
    byId("close").hidden = !card;
    if (told) {
      byId("detail").replaceChildren(...describe(this.tree, told, (id) => this.address.record(() => this.goTo(id))));
      byId("detail").parentElement.scrollTop = 0;
    }
    if (card) this.camera.reveal(card.box);
    this.mark();
    if (takeFocus) this.elements[Math.max(position, 0)].focus({ preventScroll: true });
  }

  /** Picks a card, or opens it if it is a fold. */
  choose(position) {
    const { opens, kind } = this.cards[position];
    if (opens < 0) return this.pick(position);
    this.show(opens);
    this.pick(kind === "rest" ? -1 : 0);
    // What was opened matters more than the card that held it.
    this.camera.frame(this.part, this.cards[0].box);
  }

  goTo(id, takeFocus = true) {
    const { home } = this.tree.nodes[id];
    if (home !== this.index) this.show(home);
    this.pick(this.cards.findIndex((card) => card.node === id), takeFocus);
  }

  /** Returns to an earlier part, at the fold that led away from it. */
  backTo(index) {
    if (index < 0 || index === this.index) return;
    let { part } = this;
    while (part.above !== index) part = this.tree.parts[part.above];
    this.show(index);
    this.pick(part.fold);
  }

  move(where) {
    const { picked, cards, depths } = this;
    if (picked < 0) return this.pick(0);
    if (where === "parent") return picked ? this.pick(cards[picked].parent) : this.backTo(this.part.above);
    if (where === "child") return cards[picked + 1]?.parent === picked ? this.pick(picked + 1) : this.choose(picked);
    const level = [...cards.keys()].filter((position) => depths[position] === depths[picked]);
    this.pick(level[level.indexOf(picked) + (where === "after" ? 1 : -1)] ?? picked);
  }

  /** Draws the rings around the picked card and the matches, and colours the edges that lead to the former. */
  mark() {
    const onPath = new Set();
    for (let position = this.picked; position > 0; position = this.cards[position].parent) {
      onPath.add(String(this.cards[position].node));
    }
    for (const edge of this.scene.querySelectorAll(".treeviz-edge")) {
      edge.classList.toggle("on-path", onPath.has(edge.dataset.node));
    }
    for (const old of this.scene.querySelectorAll(".halo")) old.remove();
    this.cards.forEach((card, position) => {
      const own = this.elements[position];
      setAttributes(own, { tabindex: position === Math.max(this.picked, 0) ? 0 : -1 });
      setAttributes(own, { "aria-selected": position === this.picked });
      if (card.kind !== "rest" && this.search.nodes.has(card.node)) this.scene.prepend(halo(card, own, "match", 3.5));
      else if (this.search.parts.has(card.opens)) this.scene.prepend(halo(card, own, "holds-match", 2));
      if (position === this.picked) this.scene.append(halo(card, own, "picked", 0.5));
    });
  }

  find(step) {
    const { search } = this;
    const { words } = this.tree;
    if (!step) search.run(byId("query").value);
    else if (search.order.length) this.goTo(search.step(step), false);
    const count = search.order.length.toLocaleString("en");
    const text = search.at < 0 ? fill(words.found, count) : fill(words.match, search.at + 1, count);
    byId("found").value = search.query ? text : "";
    byId("previous").hidden = byId("next").hidden = !search.order.length;
    this.mark();
  }

  listen() {
    const { camera } = this;
    const clicks = {
      "zoom-in": () => camera.zoom(ZOOM_STEP),
      "zoom-out": () => camera.zoom(1 / ZOOM_STEP),
      fit: () => camera.fit(),
      back: () => this.backTo(this.part.above),
      close: () => this.pick(-1),
      next: () => this.find(1),
      previous: () => this.find(-1),
      canvas: (event) => this.click(event),
    };
    for (const [id, action] of Object.entries(clicks)) {
      byId(id).addEventListener("click", (event) => this.address.record(() => action(event), id === "next" || id === "previous"));
    }
    byId("query").addEventListener("input", () => this.find(0));
    byId("search").addEventListener("submit", (event) => {
      event.preventDefault();
      this.address.record(() => this.find(1), true);
    });
    addEventListener("keydown", (event) => this.key(event));
    new ResizeObserver(() => this.resize()).observe(byId("canvas").parentElement);
  }

  click(event) {
    // The second click of a double click on a fold would land on whatever the first one opened.
    if (this.camera.dragged || (event.detail > 1 && this.justOpened)) return;
    const [position, before] = [this.elements.indexOf(event.target.closest(CARDS)), this.index];
    if (position < 0) this.pick(-1, false);
    else this.choose(position);
    this.justOpened = this.index !== before;
  }

  resize() {
    const { box } = this.cards[Math.max(this.picked, 0)];
    if (!this.camera.moved) this.camera.frame(this.part, box);
    else if (this.picked >= 0) this.camera.reveal(box);
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const action = event.target === byId("query") ? this.searchKey(event) : this.treeKey(event);
    if (!action) return;
    event.preventDefault();
    this.address.record(action, true);
  }

  searchKey({ key, shiftKey }) {
    if (key === "Enter" && shiftKey) return () => this.find(-1);
    if (key !== "Escape") return null;
    return () => {
      byId("query").value = "";
      this.find(0);
      this.pick(this.picked);
    };
  }

  treeKey({ key, target }) {
    const where = ARROWS[this.tree.direction][key];
    if (where) return target.closest("aside") ? null : () => this.move(where);
    if ((key === "Enter" || key === " ") && target.matches(CARDS)) return () => this.choose(this.elements.indexOf(target));
    return {
      "+": () => this.camera.zoom(ZOOM_STEP),
      "=": () => this.camera.zoom(ZOOM_STEP),
      "-": () => this.camera.zoom(1 / ZOOM_STEP),
      0: () => this.camera.fit(),
      "/": () => byId("query").focus(),
      Backspace: () => this.backTo(this.part.above),
      Escape: () => this.pick(-1),
    }[key];
  }
}

function setAttributes(target, attributes) {
  for (const [name, value] of Object.entries(attributes)) target.setAttribute(name, value);
}

function halo({ box: [x, y, width, height] }, card, kind, gap) {
  const ring = document.createElementNS(card.namespaceURI, "rect");
  const outline = card.firstElementChild;
  const [rx, ry] = ["rx", outline.hasAttribute("ry") ? "ry" : "rx"].map((name) => Number(outline.getAttribute(name)) + gap);
  setAttributes(ring, { class: `halo ${kind}`, x: x - gap, y: y - gap, width: width + 2 * gap, height: height + 2 * gap, rx, ry });
  return ring;
}

function followScheme() {
  const { classList, dataset } = document.documentElement;
  if (dataset.scheme !== "auto") return classList.toggle("dark", dataset.scheme === "dark");
  const system = matchMedia("(prefers-color-scheme: dark)");
  const follow = () => classList.toggle("dark", system.matches);
  follow();
  system.addEventListener("change", follow);
  Object.assign(byId("theme"), { hidden: false, onclick: () => classList.toggle("dark") });
}

/** The tree's data is JSON, deflated, in base64. */
function unpack(text) {
  const bytes = Uint8Array.from(atob(text), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

followScheme();
new Explorer(await unpack(byId("data").textContent));
document.body.classList.add("ready");
