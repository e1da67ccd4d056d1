// Keeping the address and the browser's history in step with the view, so that Back, Forward and links work.

class Address {
  constructor(explorer) {
    this.explorer = explorer;
    // This also fires when the address is edited, or a link to another node is followed.
    addEventListener("popstate", (event) => this.follow(event.state));
    this.follow(null);
  }

  get view() {
    const { index, picked, cards, camera } = this.explorer;
    return { index, picked, node: cards[picked]?.node, place: camera.moved ? [camera.x, camera.y, camera.scale] : null };
  }

  /** Runs an action, and records where it leads. A `small` step within one part adds nothing for Back to undo. */
  record(action, small = false) {
    const before = this.view;
    action();
    const after = this.view;
    if (after.index === before.index && after.picked === before.picked) return;
    byId("notice").hidden = true;
    const fragment = after.picked < 0 ? "#" : `#node-${after.node}`;
    try {
      if (small && after.index === before.index && before.picked >= 0) return history.replaceState(after, "", fragment);
      history.replaceState(before, "");
      history.pushState(after, "", fragment);
    } catch {
      // A frame with no address of its own has no history, and some browsers refuse entries that come too fast.
    }
  }

  follow(view) {
    const { explorer } = this;
    const { nodes, parts, words, count } = explorer.tree;
    const id = /^#node-(.+)$/.exec(location.hash)?.[1].replace(/^0+(?=\d)/, "");
    const isHeld = nodes[id]?.home >= 0;
    const notice = Number(id) >= 0 && Number(id) < count ? words.not_held : words.no_node;
    byId("notice").textContent = notice.replace("{last}", count - 1).replace("{id}", () => id);
    byId("notice").hidden = id === undefined || isHeld;
    // The file may have been written anew since the view was recorded.
    const cards = parts[view?.index]?.cards;
    if (cards && cards[view.picked]?.node === view.node) {
      explorer.show(view.index);
      explorer.pick(view.picked, false);
      if (view.place) explorer.camera.place(...view.place);
    } else if (isHeld) {
      explorer.goTo(Number(id), false);
    } else {
      explorer.show(0);
      explorer.pick(-1, false);
    }
  }
}
