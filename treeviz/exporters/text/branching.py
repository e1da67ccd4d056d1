"""The control flow that generated Python and SQL share. Each language only spells it."""

from abc import ABC, abstractmethod
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import timedelta
from functools import cached_property
from math import inf, nextafter
from typing import Literal, NamedTuple

from msgspec.structs import replace

from treeviz.model.bounds import exact_bounds
from treeviz.model.columns import ZERO
from treeviz.model.splits import Categories, Ranges, Split, Stop, Threshold, stops_of, with_surrogates
from treeviz.model.treatments import Treatment
from treeviz.model.tree import Label, Node, Tree
from treeviz.outcomes.kinds import outcome_of
from treeviz.wording.numbers import EPOCH

# Parsers limit nesting. In a deeper tree each split's largest branch carries on at the same level, after the
# others have answered, so that nesting grows with the logarithm of the size and not with the depth.
NESTED_DEPTH = 8
TRUTHS = {"true": "1", "false": "0"}
# For each branch or stop of a split, the conditions of which any one leads to it.
Ways = defaultdict[int | Stop, list[str]]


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
        self._own_splits = [node.split for node in tree.nodes[root : root + self.sizes[root]] if node.split]
        self.splits = [own for split in self._own_splits for own in with_surrogates(split)]

    @abstractmethod
    def compare(self, feature: str, operator: str, bound: float) -> str: ...

    @abstractmethod
    def among(self, feature: str, names: Sequence[str], negated: bool = False) -> str: ...

    @abstractmethod
    def missing(self, feature: str, negated: bool = False) -> str: ...

    @abstractmethod
    def fraction(self, feature: str, negated: bool = False) -> str:
        """That a number is not whole."""

    def by_precision(self, feature: str, single: str, double: str) -> str:
        """One condition for input of 32 bits and one for other input. A language that cannot tell takes the second."""
        return double

    def none_of(self, feature: str, names: Sequence[str]) -> str:
        """Any other category, or a missing value."""
        return self.among(feature, names, negated=True) + self.OR + self.missing(feature)

    @cached_property
    def _bounds(self) -> dict[Threshold, float]:
        splits = [split for split in self.splits if isinstance(split, Threshold)]
        twofold = [split for split in splits if split.single_input]
        splits += [own for split in twofold for own in (split.for_single_input(), replace(split, single_input=None))]
        return dict(zip(splits, exact_bounds(splits).tolist(), strict=True))

    def remarks(self, nothing: str) -> list[str]:
        """What the code's reader must know. No name of the user's goes into a comment."""
        remarks = []
        if (origin := self.tree.origin) and origin.member:
            remarks.append(f"This is tree {origin.member.index} alone, of an ensemble of {origin.member.count}.")
        if self.tree.mimics:
            remarks.append("This tree was learned from another model's predictions, which it only approximates.")
        if not outcome_of(self.tree).is_prediction:
            remarks.append("The result is this tree's part of a sum of scores, not a prediction of the target.")
        if any(split.missing is None and not split.missing_stop for split in self._own_splits):
            remarks.append(f"The result is {nothing} (no answer) for a missing value or unseen category at a test that")
            remarks.append("has no branch for it, where treeviz would share the row among the branches.")
        if self._invalid or any("abstain" in stops_of(split) for split in self._own_splits):
            remarks.append(f"The result is {nothing} for a row that the model itself gives no answer for.")
        if any(split.precision == "float32" for split in self._bounds):
            remarks.append("The model rounds values to 32 bits; each threshold here gives the same result in 64.")
        if any(node.truncated for node in self.tree.nodes):
            remarks.append(f"Where the source left a subtree out, the result is its root's answer, or else {nothing}.")
        return remarks

    def as_typed(self, feature: str, names: Sequence[str]) -> list[str]:
        """These categories, and the other ways in which the training table spelled them."""
        spellings = self.features[feature].notation.spellings
        return [*names, *(typed for typed, name in spellings if name in names)]

    def is_truth(self, feature: str) -> bool:
        """Whether a feature's categories are true and false, which each program spells in its own way."""
        names = [name.lower() for name in self.features[feature].categories[:3]]
        return bool(names) and len(set(names)) == len(names) and set(names) <= TRUTHS.keys()

    def statements(self) -> Iterator[Statement]:
        """The tests and answers in order. The first condition that holds decides."""
        depths = self.tree.depths()[self.root : self.root + self.sizes[self.root]]
        flat = max(depths) - depths[0] > NESTED_DEPTH
        if self._invalid:
            yield from _answer_when(self._invalid, 0, None)
        pending: list[Statement | tuple[int, int]] = [(self.root, 0)]
        while pending:
            item = pending.pop()
            if isinstance(item, Statement):
                yield item
            else:
                pending.extend(reversed(self._block(self.tree.nodes[item[0]], item[1], flat)))

    def _block(self, node: Node, level: int, flat: bool) -> list[Statement | tuple[int, int]]:
        if node.split is None:
            return [Statement("answer", level, answer=self._answer(node))]
        ways = self._ways(node.split)
        branches = [(child, self.OR.join(ways[branch])) for branch, child in enumerate(node.children) if ways[branch]]
        unrouted = self.OR.join(ways["abstain"])
        block: list[Statement | tuple[int, int]] = []
        if ways["answer"]:
            block += _answer_when(self.OR.join(ways["answer"]), level, self._answer(node))
        if not branches:
            return [*block, Statement("answer", level)]
        last = max(reversed(branches), key=lambda branch: self.sizes[branch[0]]) if flat else branches[-1]
        carries_on = flat and self.sizes[last[0]] > 1
        if carries_on or not unrouted:
            branches.remove(last)
        for child, condition in branches:
            block += [Statement("when", level, condition), (child, level + 1), Statement("end", level)]
        if carries_on and unrouted:
            block += _answer_when(unrouted, level, None)
        if unrouted and not carries_on:
            return [*block, Statement("answer", level)]
        return [*block, (last[0], level)]

    def _answer(self, node: Node) -> Label | None:
        return outcome_of(self.tree).prediction(node)

    def _all(self, *conditions: str) -> str:
        """That all of these hold. Each may be several joined by OR, and an empty one always holds."""
        given = [own for own in conditions if own]
        if len(given) < 2:
            return "".join(given)
        return "(" + self.AND.join(f"({own})" if self.OR in own else own for own in given) + ")"

    def _ways(self, split: Split) -> Ways:
        """The conditions that lead to each branch and stop. A row that treeviz would share gets no answer."""
        if isinstance(split, Threshold) and split.single_input:
            return self._by_precision(split)
        if isinstance(split, Categories) and (plain := self._with_missing_as_other(split)):
            return plain
        ways, absent = self._present(split)
        # Surrogates are asked in turn, each about the rows that all before it have left.
        for surrogate in split.surrogates:
            own, lacking = self._present(surrogate.split)
            if surrogate.split.missing is not None:
                own[surrogate.split.missing].append(lacking)
            for branch, target in enumerate(surrogate.leads_to):
                if own[branch]:
                    ways[target].append(self._all(absent, self.OR.join(own[branch])))
            if surrogate.split.missing is not None:
                return ways
            absent = self._all(absent, lacking)
        ways[(split.missing_stop or "abstain") if split.missing is None else split.missing].append(absent)
        return ways

    def _by_precision(self, split: Threshold) -> Ways:
        single = self._ways(split.for_single_input())
        ways = self._ways(replace(split, single_input=None))
        for target in (0, 1):
            ways[target] = [self.by_precision(split.feature, *(self.OR.join(own[target]) for own in (single, ways)))]
        return ways

    def _with_missing_as_other(self, split: Categories) -> Ways | None:
        """Shorter conditions, for the usual split whose branch for missing values takes all other categories too."""
        if split.missing is None or split.other not in (None, split.missing) or split.other_stop or split.surrogates:
            return None
        if self._changes(split.feature) or not (names := _elsewhere(split, split.missing)):
            return None
        ways: Ways = defaultdict(list)
        ways.update((branch, [self.among(split.feature, group)]) for branch, group in enumerate(split.groups) if group)
        ways[split.missing] = [self.none_of(split.feature, names)]
        return ways

    def _present(self, split: Split) -> tuple[Ways, str]:
        """The ways of the values that a split can test, and the condition for those that it routes as missing."""
        ways, absent = self._as_given(split)
        if not (changes := self._changes(split.feature)):
            return ways, self.OR.join([self.missing(split.feature), *absent])
        unchanged = [self._covers(split.feature, own, negated=True) for own in changes]
        for conditions in (*ways.values(), absent):
            conditions[:] = [self._all(own, *unchanged) for own in conditions]
        fractions = [self.fraction(split.feature, negated=True) for own in changes if own.of == "fraction"]
        for change in changes:
            condition = self._all(self._covers(split.feature, change), *(fractions if change.of == "range" else ()))
            target = None if change.becomes == "missing" else _target_of(split, change.value)
            (absent if target is None else ways[target]).append(condition)
        return ways, self.OR.join([self.missing(split.feature), *absent])

    def _as_given(self, split: Split) -> tuple[Ways, list[str]]:
        """As `_present`, for values that no treatment changes, and without the test for a missing value itself."""
        name = split.feature
        ways: Ways = defaultdict(list)
        if isinstance(split, Threshold):
            sides = [self.compare(name, sign, self._bounds[split]) for sign in ("<=", ">")]
            if not split.zero_is_missing:
                ways.update((branch, [text]) for branch, text in enumerate(sides))
                return ways, []
            nonzero = f"({self.compare(name, '<', -ZERO)}{self.OR}{self.compare(name, '>', ZERO)})"
            ways.update((branch, [f"({text}{self.AND}{nonzero})"]) for branch, text in enumerate(sides))
            return ways, [f"({self.compare(name, '>=', -ZERO)}{self.AND}{self.compare(name, '<=', ZERO)})"]
        if isinstance(split, Ranges):
            for branch in range(len(split.thresholds) + 1):
                ends = zip((">", "<="), split.bounds(branch), strict=True)
                ways[branch].append(self._all(*(self.compare(name, sign, end.threshold) for sign, end in ends if end)))
            return ways, []
        if not isinstance(split, Categories):
            ways[0].append(self.missing(name, negated=True))
            return ways, []
        ways.update((branch, [self.among(name, group)]) for branch, group in enumerate(split.groups) if group)
        if split.other is not None:
            ways[split.other] = [self._outside(split, split.other)]
        elif split.other_stop:
            ways[split.other_stop].append(self._outside(split, None))
        else:
            return ways, [self._outside(split, None)]
        return ways, []

    def _treatments(self, feature: str) -> list[Treatment]:
        """Those that conditions must apply. A word that marks a missing number is a matter of reading the cell."""
        own = self.features[feature]
        return [one for one in own.treatments if one.of != "category" or own.kind == "categorical"]

    def _changes(self, feature: str) -> list[Treatment]:
        return [own for own in self._treatments(feature) if own.becomes != "invalid"]

    @cached_property
    def _invalid(self) -> str:
        """The condition for a row with an invalid value; empty if there can be none."""
        conditions = []
        for name in dict.fromkeys(split.feature for split in self.splits):
            whole = [self.fraction(name, negated=True) for own in self._changes(name) if own.of == "fraction"]
            for own in self._treatments(name):
                if own.becomes == "invalid":
                    conditions.append(self._all(self._covers(name, own), *(whole if own.of == "range" else ())))
        return self.OR.join(conditions)

    def _covers(self, name: str, treatment: Treatment, negated: bool = False) -> str:
        """That a treatment applies to the value. If `negated`, that the value is present and is another."""
        if treatment.of == "missing":
            return self.missing(name, negated)
        if treatment.of == "fraction":
            return self.fraction(name, negated)
        if treatment.category is not None:
            return self.among(name, [treatment.category], negated)
        if treatment.of == "unseen":
            feature = self.features[name]
            known = [*feature.categories, *(own.category for own in feature.treatments if own.category is not None)]
            return self.among(name, list(dict.fromkeys(known)), not negated) if known else self._always(name, negated)
        ends = [(treatment.low, "<" if negated else ">="), (treatment.high, ">" if negated else "<=")]
        tests = [self.compare(name, *_shortest(sign, end)) for end, sign in ends if end is not None]
        if not tests:
            return self._always(name, negated)
        return self.OR.join(tests) if negated else self._all(*tests)

    def _always(self, name: str, negated: bool) -> str:
        """A condition that holds of every present value or, if `negated`, of none."""
        present = self.missing(name, negated=True)
        return self._all(present, self.missing(name)) if negated else present

    def _outside(self, split: Categories, branch: int | None) -> str:
        """A value that is present, and in no group but this branch's."""
        names = _elsewhere(split, branch)
        return self.among(split.feature, names, negated=True) if names else self.missing(split.feature, negated=True)


def _answer_when(condition: str, level: int, answer: Label | None) -> list[Statement]:
    return [Statement("when", level, condition), Statement("answer", level + 1, answer=answer), Statement("end", level)]


def _shortest(sign: str, bound: float) -> tuple[str, float]:
    """The same comparison with the shorter of two neighbouring numbers: `> 10` for `>= 10.000000000000002`."""
    other_sign = {"<": "<=", "<=": "<", ">": ">=", ">=": ">"}[sign]
    neighbour = nextafter(bound, -inf if sign in ("<", ">=") else inf) + 0.0
    return (other_sign, neighbour) if len(repr(neighbour)) < len(repr(bound)) else (sign, bound)


def _target_of(split: Split, value: float | str | None) -> int | Stop | None:
    """Where a split sends a value that is present; None if it routes it as missing."""
    if isinstance(split, Threshold):
        assert isinstance(value, float)
        return None if split.zero_is_missing and abs(value) <= ZERO else int(not split.takes_first(value))
    if isinstance(split, Ranges):
        assert isinstance(value, float)
        return bisect_left(split.thresholds, value)
    if not isinstance(split, Categories):
        return 0
    unlisted = split.other_stop if split.other is None else split.other
    return next((branch for branch, group in enumerate(split.groups) if value in group), unlisted)


def _elsewhere(split: Categories, branch: int | None) -> list[str]:
    return [name for index, group in enumerate(split.groups) if index != branch for name in group]


def last_moment(days: float, later: int = 0) -> str:
    """As ISO text, the last microsecond that passes a date's threshold, moved on by `later` microseconds."""
    day = timedelta(days=1)
    tick = timedelta(microseconds=1)
    since = min(max(days, -719_162), 2_932_896) * day  # the years 1 to 9999
    if since / day > days >= -719_161:
        since -= tick
    return (EPOCH + since + later * tick).isoformat(" ")
