// What each button and key does, and starting the page.

const ZOOM_STEP = 1.35;
const ARROWS = {
  down: { ArrowUp: "parent", ArrowDown: "child", ArrowLeft: "before", ArrowRight: "after" },
  right: { ArrowLeft: "parent", ArrowRight: "child", ArrowUp: "before", ArrowDown: "after" },
};

class Controls {
  constructor(explorer) {
    const { camera, address } = explorer;
    this.explorer = explorer;
    const clicks = {
      "tab-tree": () => explorer.openTab("tree"),
      "tab-groups": () => explorer.openTab("groups"),
      "tab-case": () => explorer.openTab("case"),
      "zoom-in": () => camera.zoom(ZOOM_STEP),
      "zoom-out": () => camera.zoom(1 / ZOOM_STEP),
      fit: () => camera.fit(),
      back: () => explorer.back(),
      close: () => explorer.pick(-1),
      "more-panel": () => byId("more-panel").setAttribute("aria-expanded", byId("panel").classList.toggle("opened")),
      next: () => explorer.find(1),
      previous: () => explorer.find(-1),
      canvas: (event) => this.click(event),
    };
    for (const [id, action] of Object.entries(clicks)) {
      byId(id).addEventListener("click", (event) => address.record(() => action(event), id === "next" || id === "previous"));
    }
    byId("query").addEventListener("input", () => explorer.find(0));
    byId("search").addEventListener("submit", (event) => {
      event.preventDefault();
      address.record(() => explorer.find(1), true);
    });
    addEventListener("keydown", (event) => this.key(event));
    new ResizeObserver(() => explorer.resize()).observe(byId("canvas").parentElement);
    this.listenForSaving();
  }

  listenForSaving() {
    const { explorer } = this;
    const { words } = explorer.tree;
    const menu = byId("save");
    const actions = {
      "save-png": () => savePicture(explorer, "png"),
      "save-svg": () => savePicture(explorer, "svg"),
      print: () => print(),
    };
    for (const [id, action] of Object.entries(actions)) {
      byId(id).addEventListener("click", () => {
        this.closeMenu();
        action();
      });
    }
    menu.firstElementChild.addEventListener("click", () => {
      const branch = explorer.branchTop ? fill(words.save_branch, explorer.cards[explorer.branchTop].node) : words.save_shown;
      byId("saved").textContent = explorer.tab === "case" ? words.save_case : branch;
    });
    addEventListener("pointerdown", ({ target }) => (menu.open &&= menu.contains(target)));
    addEventListener("beforeprint", () => prepareForPaper(explorer));
    matchMedia("print").addEventListener("change", ({ matches }) => matches && prepareForPaper(explorer));
    addEventListener("afterprint", () => byId("paper").replaceChildren());
  }

  closeMenu() {
    byId("save").open = false;
    byId("save").firstElementChild.focus();
  }

  click(event) {
    const { explorer } = this;
    // The second click of a double click on a fold would land on whatever the first one opened.
    if (explorer.camera.dragged || (event.detail > 1 && this.justOpened)) return;
    const [position, before] = [explorer.elements.indexOf(event.target.closest(CARDS)), explorer.index];
    if (position < 0) explorer.pick(-1, false);
    else explorer.choose(position);
    this.justOpened = explorer.index !== before;
  }

  key(event) {
    if (event.ctrlKey || event.metaKey || event.altKey || event.isComposing) return;
    const action = this.actionFor(event);
    if (!action) return;
    event.preventDefault();
    this.explorer.address.record(action, true);
  }

  actionFor(event) {
    const { key, target } = event;
    if (byId("save").open && key === "Escape") return () => this.closeMenu();
    if (target === byId("query")) return this.searchKey(event);
    if (target.matches("input, select")) return null;
    if (this.explorer.tab === "groups") return key === "/" ? () => byId("filter").focus() : null;
    return this.treeKey(event);
  }

  searchKey({ key, shiftKey }) {
    const { explorer } = this;
    if (key === "Enter" && shiftKey) return () => explorer.find(-1);
    if (key !== "Escape") return null;
    return () => {
      byId("query").value = "";
      explorer.find(0);
      explorer.pick(explorer.picked);
    };
  }

  treeKey({ key, target }) {
    const { explorer } = this;
    const { camera } = explorer;
    const where = ARROWS[explorer.part.direction][key];
    if (where) return target.closest("aside") ? null : () => explorer.move(where);
    if ((key === "Enter" || key === " ") && target.matches(CARDS)) return () => explorer.choose(explorer.elements.indexOf(target));
    return {
      "+": () => camera.zoom(ZOOM_STEP),
      "=": () => camera.zoom(ZOOM_STEP),
      "-": () => camera.zoom(1 / ZOOM_STEP),
      0: () => camera.fit(),
      "/": () => byId("query").focus(),
      Backspace: () => explorer.back(),
      Escape: () => explorer.pick(-1),
    }[key];
  }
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
async function unpack(text) {
  const binary = atob(text);
  const bytes = new Uint8Array(binary.length).map((_, at) => binary.charCodeAt(at));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate"))).json();
}

followScheme();
const tree = await unpack(byId("data").textContent);
document.body.classList.add("ready");
watchLegend(tree.words);
new Controls(new Explorer(tree));
