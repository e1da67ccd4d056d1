// Keeping the address and the browser's history in step with the view, so that Back, Forward and links work.

class Address {
  constructor(explorer) {
    this.explorer = explorer;
    // This also fires when the address is edited, or a link to another node is followed.
    addEventListener("popstate", (event) => this.follow(event.state));
  }

  get view() {
    const { tab, index, picked, cards, camera } = this.explorer;
    const place = camera.moved ? [camera.x, camera.y, camera.scale] : null;
    return { tab, index, picked, node: cards[picked]?.node, place };
  }

  fragmentOf({ tab, index, picked, node }) {
    if (tab !== "tree") return `#${tab}`;
    return picked >= 0 ? `#node-${node}` : `#${this.nameOf(index)}`;
  }

  /** A part of further branches is named by their node and their number, since it starts at no node of its own. */
  nameOf(index) {
    const { parts, rests } = this.explorer.tree;
    const opener = openerOf(parts, index);
    if (!opener) return "";
    return `node-${opener.node}${opener.kind === "rest" ? `-more-${rests[opener.rest].branches.length}` : ""}`;
  }

  /** Runs an action, and records where it leads. A `small` step within one part adds nothing for Back to undo. */
  record(action, small = false) {
    const before = this.view;
    action();
    const after = this.view;
    const isSamePart = after.tab === before.tab && after.index === before.index;
    if (isSamePart && after.picked === before.picked) return;
    byId("notice").hidden = true;
    const fragment = this.fragmentOf(after);
    try {
      if (small && isSamePart && before.picked >= 0) return history.replaceState(after, "", fragment);
      history.replaceState(before, "");
      history.pushState(after, "", fragment);
    } catch {
      // A frame with no address of its own has no history, and some browsers refuse entries that come too fast.
    }
  }

  follow(view) {
    const { explorer } = this;
    const { nodes, parts, words, count } = explorer.tree;
    const name = location.hash.slice(1);
    const id = /^node-(.+?)(?:-more-\d+)?$/.exec(name)?.[1].replace(/^0+(?=\d)/, "");
    const isHeld = nodes[id]?.home >= 0;
    const notice = Number(id) >= 0 && Number(id) < count ? words.not_held : words.no_node;
    byId("notice").textContent = notice.replace("{last}", count - 1).replace("{id}", () => id);
    byId("notice").hidden = id === undefined || isHeld;
    if (name === "groups" || name === "case") return explorer.openTab(name);
    explorer.openTab("tree");
    // The file may have been written anew since the view was recorded.
    const cards = parts[view?.index]?.cards;
    const further = name.includes("-more-") ? parts.findIndex((_, index) => this.nameOf(index) === name) : -1;
    if (cards && cards[view.picked]?.node === view.node) {
      explorer.show(view.index);
      explorer.pick(view.picked, false);
      if (view.place) explorer.camera.place(...view.place);
    } else if (isHeld && further < 0) {
      explorer.goTo(Number(id), false);
    } else {
      explorer.show(Math.max(further, 0));
      explorer.pick(-1, false);
    }
  }
}

/** The card that opens a part. The first part has none. */
function openerOf(parts, index) {
  return parts[parts[index].above]?.cards[parts[index].fold];
}
