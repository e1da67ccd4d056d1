"""The explorer: how long a page takes to write and to use, and how large it is. It needs Chromium on PATH."""

import shutil
import tempfile
import time
from pathlib import Path

import numpy as np
from playwright.sync_api import sync_playwright

import treeviz

NODES = (15, 501, 5001, 20_001)
# Each runs in the page, and is timed until the page has been laid out again.
ACTIONS = {
    "search": "type('query', 'x1 <=')",
    "table": "document.getElementById('tab-groups').click()",
    "sort": "document.querySelectorAll('#group-head button')[2].click()",
    "filter": "type('filter', 'x2, up')",
    "form": "document.getElementById('tab-case').click()",
    "case": "type('field-0', '0.3')",
}
TIMED = """() => {{
    const type = (id, value) =>
        Object.assign(document.getElementById(id), {{ value }}).dispatchEvent(new Event("input", {{ bubbles: true }}));
    const start = performance.now();
    {};
    document.body.getBoundingClientRect();
    return performance.now() - start;
}}"""


def grown(nodes: int) -> treeviz.Tree:
    random = np.random.default_rng(0)
    table = {f"x{index}": random.normal(size=max(4 * nodes, 100)).round(3) for index in range(4)}
    table["y"] = np.where(table["x0"] + 2 * random.normal(size=len(table["x0"])) > 0, "up", "down")
    return treeviz.fit(table, algorithm="cart", prune=False, max_leaves=(nodes + 1) // 2)


def main() -> None:
    treeviz.render(grown(3), format="html")
    print(*(f"{name:>9}" for name in ("nodes", "kB", "write ms", "open ms", *ACTIONS)))
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        for nodes in NODES:
            tree = grown(nodes)
            start = time.process_time()
            path = treeviz.render(tree, Path(folder) / f"{nodes}.html")
            written = 1000 * (time.process_time() - start)
            page = browser.new_page()
            page.goto(path.as_uri())
            page.wait_for_selector("body.ready")
            opened = page.evaluate("performance.now()")
            actions = [page.evaluate(TIMED.format(script)) for script in ACTIONS.values()]
            figures = (len(tree.nodes), path.stat().st_size / 1000, written, opened, *actions)
            print(*(f"{figure:9,.0f}" for figure in figures))


if __name__ == "__main__":
    main()
