"""The tree as an indented table of its statistics."""

import re
from collections.abc import Sequence
from itertools import chain

from msgspec.structs import replace

from treeviz.exporters.text.columns import aligned
from treeviz.exporters.text.quoting import is_misleading, quoted
from treeviz.exporters.text.shown_nodes import ShownNode, remarks, shown_nodes
from treeviz.model.splits import Categories
from treeviz.model.tree import Feature, Node
from treeviz.outcomes.statistics import STATISTICS
from treeviz.wording.conditions import Conditions
from treeviz.wording.counts import MOST_CLASSES, class_counts
from treeviz.wording.footnotes import with_footnotes
from treeviz.wording.names import DisplayNames
from treeviz.wording.nodes import MOST_CATEGORIES, Wording

# Deeper lines start again from the margin, under their depth, so that a long chain stays readable and small.
MOST_LEVELS = 30
# Names that would read as if a note, an answer or the mark of a tie were part of them.
LIKE_MORE_THAN_A_FEATURE = re.compile(r'^["→]|[?？] \[')
LIKE_MORE_THAN_A_CLASS = re.compile(r'^"| \[| \(tie\)$|（票数相同）$')
# The phrases that the tree's lines use besides those of conditions.
PHRASES_OF_LINES = ("question", "tie", "hidden", "one hidden", "left out", "score")


def indented(wording: Wording) -> str:
    """A line for each node, with a column for each statistic and class, and then the footnotes."""
    shown = list(shown_nodes(wording))
    nodes = [one.node for one in shown]
    facts = [{fact.key: fact.text for fact in wording.facts(node)} for node in nodes]
    keys = {key for own in facts for key in own}
    has_counts = "counts" in wording.shown and any(node.counts for node in nodes)
    few = len(wording.classes) <= MOST_CLASSES
    lines = [_heading(wording), *_lines(wording, shown)]
    columns = [
        [wording.phrases("text")["node"], *(str(node.id) for node in nodes)],
        lines,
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
    table = aligned(list(zip(*columns, strict=True)), left)
    text = with_footnotes(wording, table, chain.from_iterable(map(wording.facts, nodes)))
    reworded = _key(wording, shown, lines)
    return "\n".join([text, "", *reworded]) if reworded else text


def _heading(wording: Wording) -> str:
    is_named = wording.tree.target or not wording.outcome.is_of_target
    return f"→ {wording.answer_name}" if is_named and wording.outcome.has_answers else ""


def _lines(wording: Wording, shown: Sequence[ShownNode]) -> list[str]:
    lines = []
    rails: list[str] = []
    conditions: dict[int, str] = {}
    for node, depth, is_last, hidden in shown:
        title = _title(wording, node) + "".join(f" [{remark}]" for remark in remarks(wording, node))
        if hidden:
            title += f" [{wording.folded(hidden)}]"
        elif isinstance(node.split, Categories):
            conditions.update(zip(node.children, _quoted_conditions(wording, node.split), strict=False))
        if not depth:
            lines.append(title)
            continue
        del rails[depth - 1 :]
        restart = (depth - 1) // MOST_LEVELS * MOST_LEVELS
        margin = (f"[{restart}] " if restart else "") + "".join(rails[restart:])
        condition = conditions.get(node.id) or wording.branch(node.id)
        lines.append(f"{margin}{'└─' if is_last else '├─'} {condition}{':' if node.split else ''} {title}".rstrip())
        rails.append("   " if is_last else "│  ")
    return lines


def _title(wording: Wording, node: Node) -> str:
    title = wording.title(node)
    if node.split:
        return wording.words["question"].format(quoted(title) if LIKE_MORE_THAN_A_FEATURE.search(title) else title)
    if node.label is not None and LIKE_MORE_THAN_A_CLASS.search(name := wording.classes[node.label]):
        title = title.replace(name, quoted(name), 1)
    return f"→ {title}" if wording.outcome.has_answers else ""


def _quoted_conditions(wording: Wording, split: Categories) -> list[str]:
    """Each branch's condition with its categories in quotes; none if they are clear without."""
    groups = [[wording.names.category(split.feature, name) for name in group] for group in split.groups]
    if not is_misleading(split, [name for group in groups for name in group]):
        return []
    split = replace(split, groups=tuple(tuple(map(quoted, group)) for group in groups))
    # The names are already those that are shown, so none is renamed again.
    conditions = Conditions(wording.phrases("conditions"), DisplayNames({}))
    feature = Feature(split.feature, "categorical", tuple(map(quoted, wording.features[split.feature].categories)))
    return [branch.text for branch in conditions.branches(split, feature, MOST_CATEGORIES)]


def _key(wording: Wording, shown: Sequence[ShownNode], lines: Sequence[str]) -> list[str]:
    """A line for each phrase that the captions reword, if that changes the tree's own lines."""
    if not wording.style.captions:
        return []
    usual = Wording(wording.tree, replace(wording.style, captions={}))
    if [_heading(usual), *_lines(usual, shown)] == lines:
        return []
    own = wording.phrases("figure", "conditions")
    phrases = {**usual.phrases("conditions"), **{key: usual.words[key] for key in PHRASES_OF_LINES}}
    changed = [key for key in phrases if own[key] != phrases[key] and key not in STATISTICS]
    return [f"{quoted(own[key])} = {quoted(phrases[key])}" for key in changed]
