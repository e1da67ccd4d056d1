// The table of all the groups, to sort and to filter. Each row leads to its node.

const ROWS_AT_ONCE = 100;

class GroupTable {
  constructor({ tree, search, goToRecorded }) {
    Object.assign(this, { tree, search, goToRecorded, table: tree.groups, column: tree.groups.sorted_by, descending: true });
    this.largest = this.table.sizes.reduce((most, size) => Math.max(most, size), 0);
    this.hasBars = this.table.nodes.some((id) => tree.nodes[id].classes.length);
    byId("least").parentElement.hidden = !this.largest;
    byId("filters").addEventListener("input", () => this.update());
    byId("filters").addEventListener("submit", (event) => event.preventDefault());
    byId("more-groups").onclick = () => this.extend(ROWS_AT_ONCE)[0].querySelector("a").focus();
    byId("group-notes").replaceChildren(...footnotes(this.table.notes));
    this.buildHead();
    this.update();
  }

  buildHead() {
    const { head, columns } = this.table;
    const sortable = (heading, column, className) => {
      const button = element("button", { onclick: () => this.sortBy(column) }, heading);
      return element("th", { scope: "col", className }, button);
    };
    this.heads = [sortable(head[0], -1, "number"), ...columns.map((own, at) => sortable(own.heading, at, own.is_text ? "text" : ""))];
    const rule = element("th", { scope: "col", className: "text rule-head" }, head[1]);
    const bar = this.hasBars ? [element("td", { className: "bar" })] : [];
    byId("group-head").replaceChildren(this.heads[0], rule, ...this.heads.slice(1), ...bar);
  }

  /** Figures start with the highest, and texts and node numbers with the first. */
  sortBy(column) {
    this.descending = column === this.column ? !this.descending : Boolean(this.table.columns[column]?.ranks);
    this.column = column;
    this.isSortedByReader = true;
    this.update();
  }

  /** Compares two rows. One without a figure comes last either way, and of two that are equal the larger is first. */
  get comparison() {
    const { nodes, sizes, columns } = this.table;
    const { ranks, cells } = columns[this.column] ?? {};
    const way = this.descending ? -1 : 1;
    if (ranks) return (one, other) => !ranks[one] - !ranks[other] || way * (ranks[one] - ranks[other]) || sizes[other] - sizes[one];
    if (!cells) return (one, other) => (this.isSortedByReader ? way * (nodes[one] - nodes[other]) : one - other);
    const { compare } = new Intl.Collator(document.documentElement.lang, { numeric: true });
    return (one, other) => !cells[one] - !cells[other] || way * compare(cells[one], cells[other]);
  }

  /** The nodes that have a word or a condition on their path, or a word of their own. */
  matching(query) {
    const byBranch = this.search.branchGrader(query);
    const [onPath, found] = [new Set(), new Set()];
    // Each node comes after its parent.
    for (const texts of this.search.texts) {
      const { id, node, own, step } = texts;
      const isWritten = [step, plain(node.condition ?? "")].some((text) => holds(text, query));
      if (onPath.has(node.parent) || isWritten || byBranch(texts)) onPath.add(id);
      if (onPath.has(id) || (node.is_leaf && grade(own, query))) found.add(id);
    }
    return found;
  }

  update() {
    const { nodes, sizes } = this.table;
    const { words } = this.tree;
    // A comma between digits belongs to a number.
    const queries = plain(byId("filter").value).split(/,(?!\d{3}\b)|、| and | 且 /).map(plain).filter(Boolean);
    const wanted = queries.map((query) => this.matching(query));
    const least = byId("least").valueAsNumber || 0;
    const kept = [...nodes.keys()].filter((at) => sizes[at] >= least && wanted.every((own) => own.has(nodes[at])));
    this.order = kept.sort(this.comparison);
    const sorted = this.column >= 0 || this.isSortedByReader ? this.heads[this.column + 1] : null;
    for (const head of this.heads) head.removeAttribute("aria-sort");
    sorted?.setAttribute("aria-sort", this.descending ? "descending" : "ascending");
    byId("group-count").value = kept.length ? fill(words.group_count, counted(kept.length), counted(nodes.length)) : words.no_group;
    byId("group-rows").replaceChildren();
    this.extend(ROWS_AT_ONCE);
  }

  /** Adds up to so many further rows, and gives them. */
  extend(count) {
    const body = byId("group-rows");
    const rows = this.order.slice(body.children.length, body.children.length + count).map((at) => this.row(at));
    body.append(...rows);
    const left = Math.min(this.order.length - body.children.length, ROWS_AT_ONCE);
    Object.assign(byId("more-groups"), { hidden: !left, textContent: fill(this.tree.words.more_groups, left) });
    return rows;
  }

  row(at) {
    const { nodes, words } = this.tree;
    const id = this.table.nodes[at];
    const onclick = (event) => {
      // A reader who selects a rule's text, or opens the link in a new tab, stays here.
      if (event.ctrlKey || event.metaKey || (!event.target.closest("a") && !getSelection().isCollapsed)) return;
      event.preventDefault();
      this.goToRecorded(id);
    };
    const link = element("a", { href: `#node-${id}`, ariaLabel: fill(words.node_number, id) }, String(id));
    const conditions = conditionsOf(nodes, id).map((text) => element("span", {}, text));
    const joined = conditions.flatMap((own, place) => (place ? [element("small", {}, words["rule and"]), own] : [own]));
    const cells = this.table.columns.map(({ heading, cells: texts, is_text }, column) => {
      const cell = element("td", { className: is_text ? "text" : "" }, texts[at]);
      cell.classList.toggle("sorted", column === this.column);
      cell.dataset.heading = heading;
      return cell;
    });
    const rule = element("td", { className: "text conditions" }, joined.length ? joined : words["all rows"]);
    const bar = this.hasBars ? [element("td", { className: "bar" }, this.bar(nodes[id], this.table.sizes[at]))] : [];
    return element("tr", { onclick }, element("th", { scope: "row", className: "number" }, link), rule, cells, bar);
  }

  /** As on the cards, its length is the group's size and its parts are the classes. */
  bar({ classes }, size) {
    const ordered = classes.toSorted((one, other) => one[0] - other[0]);
    const parts = ordered.map(([index, name, , percentage, share]) =>
      element("i", { title: `${name} ${percentage}`, style: `flex: ${share}; background: var(--class-${index})` }),
    );
    return element("div", { style: `width: ${this.largest ? (100 * size) / this.largest : 100}%` }, parts);
  }
}
