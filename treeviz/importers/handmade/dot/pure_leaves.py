"""The class counts of leaves that hold one class, for which treeviz's DOT prints only the size."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, product

from treeviz.importers.common.source import text_of
from treeviz.importers.handmade.labels.holding import ROUNDING
from treeviz.importers.handmade.labels.nodes import TextNode
from treeviz.importers.handmade.labels.remarks import remark
from treeviz.importers.handmade.printed.own_words import TIE

# Trials of which leaves were given another answer, at one split.
MOST_TRIALS = 20_000


def with_counts(written: Sequence[TextNode]) -> list[TextNode]:
    """The nodes with counts on such leaves. If a leaf's answer was changed, its parent's counts tell its class."""
    nodes = list(written)
    for parent in written:
        if not parent.branches or (whole := _counts(parent)) is None:
            continue
        remainder = Counter(whole)
        sizes = {}
        for _, child in parent.branches:
            if (counts := _counts(written[child])) is not None:
                remainder.subtract(counts)
            elif written[child].is_leaf and (size := _size(written[child])):
                sizes[child] = size
        answers = {child: TIE.sub("", text_of(written[child].text)) for child in sizes}
        for child, name in (_classes(remainder, sizes, answers) or {}).items():
            counted = remark("counts", {name: sizes[child]}, "")
            nodes[child] = nodes[child]._replace(remarks=[*nodes[child].remarks, counted])
    return nodes


def _counts(node: TextNode) -> dict[str, float] | None:
    counts = next((one.value for one in node.remarks if one.key == "counts"), None)
    return {text_of(label): count for label, count in counts.items()} if isinstance(counts, dict) else None


def _size(node: TextNode) -> float:
    stated = {one.key: one.value for one in node.remarks}
    return float(stated.get("weight") or stated.get("samples") or 0)


def _classes(
    remainder: Mapping[str, float], sizes: Mapping[int, float], answers: dict[int, str]
) -> dict[int, str] | None:
    """The class of each leaf such that they add up to `remainder`, with the fewest changes. None if that is unclear."""
    slack = ROUNDING * (len(sizes) + 2) if any(size % 1 for size in (*sizes.values(), *remainder.values())) else 0.0
    names = [name for name, count in remainder.items() if count > 0]
    for changes in range(3):
        if len(sizes) * (len(sizes) * len(names)) ** changes > MOST_TRIALS and changes:
            break
        found = [one for one in _changed(answers, names, changes) if _adds_up(one, sizes, remainder, slack)]
        if found:
            return found[0] if len(found) == 1 else None
    return None


def _changed(answers: dict[int, str], names: Sequence[str], changes: int) -> Iterator[dict[int, str]]:
    for leaves in combinations(answers, changes):
        for classes in product(names, repeat=changes):
            yield answers | dict(zip(leaves, classes, strict=True))


def _adds_up(
    classes: Mapping[int, str], sizes: Mapping[int, float], remainder: Mapping[str, float], slack: float
) -> bool:
    left = dict(remainder)
    for leaf, name in classes.items():
        left[name] = left.get(name, 0.0) - sizes[leaf]
    return all(abs(count) <= slack for count in left.values())
