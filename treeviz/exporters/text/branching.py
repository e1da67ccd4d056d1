"""The control flow that generated Python and SQL share. Each language only spells it."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cached_property
from typing import Literal, NamedTuple

from treeviz.model.routing import ZERO, exact_bounds
from treeviz.model.splits import Categories, Split, Threshold
from treeviz.model.tree import Label, Node, Tree
from treeviz.wording.numbers import EPOCH

# Parsers limit nesting. In a deeper tree each split's largest branch carries on at the same level, after the
# others have answered, so that nesting grows with the logarithm of the size and not with the depth.
NESTED_DEPTH = 8
TRUTHS = {"true": "1", "false": "0"}


class Statement(NamedTuple):
    # "when" opens a block and "end" closes it. A block ends in an answer, which may be None.
    kind: Literal["when", "answer", "end"]
    level: int
    condition: str = ""
    answer: Label | None = None


class Language(ABC):
    """No comparison holds of a missing value, in either language."""

    AND: str
    OR: str

    def __init__(self, tree: Tree, root: int = 0) -> None:
        self.tree, self.root = tree, root
        self.features = tree.features_by_name()
        self.known = {feature.name: frozenset(feature.categories) for feature in tree.features}
        self.sizes = tree.sizes()
        self.splits = [node.split for node in tree.nodes[root : root + self.sizes[root]] if node.split]

    @abstractmethod
    def compare(self, feature: str, operator: str, bound: float) -> str: ...

    @abstractmethod
    def among(self, feature: str, names: Sequence[str], negated: bool = False) -> str: ...

    @abstractmethod
    def missing(self, feature: str, negated: bool = False) -> str: ...

    def none_of(self, feature: str, names: Sequence[str]) -> str:
        """Any other category, or a missing value."""
        return self.among(feature, names, negated=True) + self.OR + self.missing(feature)

    @cached_property
    def _bounds(self) -> dict[Threshold, float]:
        splits = [split for split in self.splits if isinstance(split, Threshold)]
        return dict(zip(splits, exact_bounds(splits).tolist(), strict=True))

    def remarks(self, nothing: str) -> list[str]:
        """What the code's reader must know. No name of the user's goes into a comment."""
        remarks = []
        if (origin := self.tree.origin) and origin.member:
            remarks.append(f"This is tree {origin.member.index} alone, of an ensemble of {origin.member.count}.")
        if self.tree.mimics:
            remarks.append("This tree was learned from another model's predictions, which it only approximates.")
        if self.tree.task == "score":
            remarks.append("The result is this tree's part of a sum of scores, not a prediction of the target.")
        if any(split.missing is None for split in self.splits):
            remarks.append(f"The result is {nothing} (no answer) for a missing value or unseen category at a test that")
            remarks.append("has no branch for it, where treeviz would share the row among the branches.")
        if any(split.precision == "float32" for split in self._bounds):
            remarks.append("The model rounds values to 32 bits; each threshold here gives the same result in 64.")
        if any(node.truncated for node in self.tree.nodes):
            remarks.append(f"Where the source left a subtree out, the result is its root's answer, or else {nothing}.")
        return remarks

    def is_truth(self, feature: str) -> bool:
        """Whether a feature's categories are true and false, which each program spells in its own way."""
        names = [name.lower() for name in self.features[feature].categories[:3]]
        return bool(names) and len(set(names)) == len(names) and set(names) <= TRUTHS.keys()

    def statements(self) -> Iterator[Statement]:
        """The tests and answers in order. The first condition that holds decides."""
        depths = self.tree.depths()[self.root : self.root + self.sizes[self.root]]
        flat = max(depths) - depths[0] > NESTED_DEPTH
        pending: list[Statement | tuple[int, int]] = [(self.root, 0)]
        while pending:
            item = pending.pop()
            if isinstance(item, Statement):
                yield item
            else:
                pending.extend(reversed(self._block(self.tree.nodes[item[0]], item[1], flat)))

    def _block(self, node: Node, level: int, flat: bool) -> list[Statement | tuple[int, int]]:
        if node.split is None:
            answer = node.value if node.label is None else self.tree.labels()[node.label]
            return [Statement("answer", level, answer=answer)]
        conditions, unrouted = self._conditions(node.split)
        branches = [(child, text) for child, text in zip(node.children, conditions, strict=True) if text]
        if not branches:
            return [Statement("answer", level)]
        last = max(reversed(branches), key=lambda branch: self.sizes[branch[0]]) if flat else branches[-1]
        carries_on = flat and self.sizes[last[0]] > 1
        if carries_on or not unrouted:
            branches.remove(last)
        block: list[Statement | tuple[int, int]] = []
        for child, condition in branches:
            block += [Statement("when", level, condition), (child, level + 1), Statement("end", level)]
        if carries_on and unrouted:
            block += [Statement("when", level, unrouted), Statement("answer", level + 1), Statement("end", level)]
        if unrouted and not carries_on:
            return [*block, Statement("answer", level)]
        return [*block, (last[0], level)]

    def _conditions(self, split: Split) -> tuple[list[str], str]:
        """Each branch's condition, and that under which no branch is taken; "" for one that never holds."""
        name = split.feature
        absent = self.missing(name)
        if isinstance(split, Threshold):
            conditions = [self.compare(name, sign, self._bounds[split]) for sign in ("<=", ">")]
            if split.zero_is_missing:
                absent += f"{self.OR}({self.compare(name, '>=', -ZERO)}{self.AND}{self.compare(name, '<=', ZERO)})"
                nonzero = f"({self.compare(name, '<', -ZERO)}{self.OR}{self.compare(name, '>', ZERO)})"
                conditions = [f"({text}{self.AND}{nonzero})" for text in conditions]
        elif isinstance(split, Categories):
            conditions = [self.among(name, group) if group else "" for group in split.groups]
            if (other := split.missing if split.other is None else split.other) is None:
                absent += self.OR + self._outside(split, None)
            elif other == split.missing and (names := _elsewhere(split, other)):
                conditions[other] = self.none_of(name, names)
                return conditions, ""
            else:
                conditions[other] = self._outside(split, other)
        else:
            conditions = [self.missing(name, negated=True), ""]
        if split.missing is None:
            return conditions, absent
        conditions[split.missing] = self.OR.join(filter(None, [conditions[split.missing], absent]))
        return conditions, ""

    def _outside(self, split: Categories, branch: int | None) -> str:
        """A value that is present, and in no group but this branch's."""
        names = _elsewhere(split, branch)
        return self.among(split.feature, names, negated=True) if names else self.missing(split.feature, negated=True)


def _elsewhere(split: Categories, branch: int | None) -> list[str]:
    return [name for index, group in enumerate(split.groups) if index != branch for name in group]


def last_moment(days: float, later: int = 0) -> str:
    """The last microsecond that is within a date's threshold, or one that many `later`, as ISO text."""
    day, tick = timedelta(days=1), timedelta(microseconds=1)
    since = min(max(days, -719_162), 2_932_896) * day  # the years 1 to 9999
    return (EPOCH + (since - tick if since / day > days >= -719_161 else since) + later * tick).isoformat(" ")
