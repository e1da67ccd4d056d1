"""The tree as an indented table of its statistics."""

from collections.abc import Sequence

from treeviz.exporters.text.columns import aligned
from treeviz.exporters.text.shown_nodes import ShownNode, remarks, shown_nodes
from treeviz.outcomes.statistics import STATISTICS
from treeviz.wording.counts import MOST_CLASSES, class_counts
from treeviz.wording.footnotes import with_footnotes
from treeviz.wording.nodes import Wording

# Deeper lines start again from the margin, under their depth, so that a long chain stays readable and small.
MOST_LEVELS = 30


def indented(wording: Wording) -> str:
    shown = list(shown_nodes(wording))
    nodes = [one.node for one in shown]
    facts = [{fact.key: fact.text for fact in wording.facts(node)} for node in nodes]
    keys = {key for own in facts for key in own}
    has_counts = "counts" in wording.shown and any(node.counts for node in nodes)
    few = len(wording.classes) <= MOST_CLASSES
    columns = [
        [wording.phrases("text")["node"], *(str(node.id) for node in nodes)],
        [_heading(wording), *_lines(wording, shown)],
    ]
    for key in STATISTICS:
        if key in keys:
            columns.append([wording.caption(key), *(own.get(key, "") for own in facts)])
        elif key == "counts" and has_counts and few:
            columns.extend(
                [name, *(wording.count(node.counts[index], node.total) if node.counts else "" for node in nodes)]
                for index, name in enumerate(wording.classes)
            )
    left = [1]
    if has_counts and not few:
        left.append(len(columns))
        caption = wording.caption("counts" if nodes[0].weight is None else "class weights")
        columns.append([caption, *(class_counts(wording, node) for node in nodes)])
    return with_footnotes(wording, aligned(list(zip(*columns, strict=True)), left))


def _heading(wording: Wording) -> str:
    tree = wording.tree
    if tree.task == "score":
        return "→ " + wording.words["score"]
    return "→ " + wording.name(tree.target) if tree.target else ""


def _lines(wording: Wording, shown: Sequence[ShownNode]) -> list[str]:
    lines = []
    rails: list[str] = []
    for node, depth, is_last, hidden in shown:
        title = wording.words["question"].format(wording.title(node)) if node.split else "→ " + wording.title(node)
        title += "".join(f" [{remark}]" for remark in remarks(wording, node))
        if hidden:
            title += f" [{wording.folded(hidden)}]"
        if not depth:
            lines.append(title)
            continue
        del rails[depth - 1 :]
        restart = (depth - 1) // MOST_LEVELS * MOST_LEVELS
        margin = (f"[{restart}] " if restart else "") + "".join(rails[restart:])
        lines.append(
            f"{margin}{'└─' if is_last else '├─'} {wording.branch(node.id)}{':' if node.split else ''} {title}"
        )
        rails.append("   " if is_last else "│  ")
    return lines
