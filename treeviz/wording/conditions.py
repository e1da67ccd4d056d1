"""Conditions in words: on each branch of a split, and on one feature in a rule."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from itertools import pairwise
from typing import TYPE_CHECKING

from msgspec import Struct
from msgspec.structs import replace

from treeviz.model.categories import branches_by_name, unlisted_branch
from treeviz.model.notation import PLAIN
from treeviz.model.splits import Categories, Presence, Ranges, Split, Threshold, branch_count
from treeviz.model.tree import Feature
from treeviz.wording import catalogue, numbers
from treeviz.wording.bounds import last_cent, last_whole, printed_bound
from treeviz.wording.catalogue import Words
from treeviz.wording.names import DisplayNames

if TYPE_CHECKING:
    from treeviz.analysis.rules import Condition

# The side of a two-way split that has at least this many categories, and more than the other, is not listed.
LONG_SIDE = 3
YES = frozenset({"yes", "y", "true", "t", "1", "是", "有", "对"})
NO = frozenset({"no", "n", "false", "f", "0", "否", "无", "没有"})
# A number, perhaps with a sign before it, or a range of numbers.
NUMBER = re.compile(r"[\W_]*\d[\d\W_]*")
TURNED = {">": "<", "≥": "≤"}


class Branch(Struct, frozen=True, gc=False):
    # On an edge beside its siblings, on an edge by itself, and with the feature's name.
    text: str
    alone: str
    step: str
    # Whether the text alone does not tell what was tested, as a number or a yes does not.
    is_bare: bool = True


class Side(Struct, frozen=True, gc=False):
    """One side of a threshold."""

    sign: str
    number: str


def branch_texts(split: Split, feature: Feature, lang: str = "en", value: float | None = None) -> list[str]:
    """Each branch's condition in the model's own terms, which a program can read back."""
    conditions = Conditions(catalogue.words(lang, "terms", "conditions"), None)
    # Without these, 7.8万 would read back as 7.8, and a time of day as one on 1 January 1970.
    own = feature.notation
    bare = replace(feature, notation=replace(PLAIN, prefix=own.prefix, unit=own.unit, moment=own.moment))
    return [branch.alone for branch in conditions.branches(split, bare, value=value)]


class Conditions:
    """Conditions as a reader would write them. Without `names`, every name is as the model has it.

    `inclusive` says whether the tree mostly tests with `≤`, and `rounded` has short numbers for its long thresholds.
    """

    def __init__(
        self,
        words: Words,
        names: DisplayNames | None,
        inclusive: bool | None = None,
        rounded: Mapping[Threshold, float] | None = None,
    ) -> None:
        self._words = words
        self._names = names
        self._inclusive = inclusive
        self._rounded = rounded or {}

    def branches(
        self,
        split: Split,
        feature: Feature,
        most: int | None = None,
        value: float | None = None,
        reaching: Callable[[], Collection[str]] | None = None,
    ) -> list[Branch]:
        """No branch names more than `most` categories. `reaching` gives those that can come to this split."""
        words = self._words
        name = self._name(feature)
        if isinstance(split, Presence):
            return [self._present(name), self._absent(name)]
        if isinstance(split, Threshold):
            found = [_signed(name, side) for side in self._sides(split, feature, value)]
        elif isinstance(split, Ranges):
            found = [self._in_range(*split.bounds(at), feature, value) for at in range(branch_count(split))]
        else:
            found = self._groups(split, feature, most, reaching or (lambda: feature.categories))
        no_zero = isinstance(split, Threshold) and split.zero_is_missing
        if split.missing is not None and (split.saw_missing or no_zero):
            own = found[split.missing]
            form = words["or zero" if no_zero else "or missing"]
            text, alone, step = map(form.format, (own.text, own.alone, own.step))
            found[split.missing] = Branch(text, alone, step, own.is_bare) if own.text else self._absent(name)
        return found

    def boundary(self, split: Threshold, feature: Feature) -> str:
        return self._sides(split, feature)[0].number

    def clause(self, condition: "Condition", feature: Feature, alone: bool = False) -> str:
        """All that a rule asks of one feature. A clause that is `alone` in its rule needs no brackets."""
        words = self._words
        name = self._name(feature)
        above, below = condition.above, condition.below
        if not condition.present and condition.missing:
            return words["is missing"].format(name)
        if above or below:
            text = self._range(above, below, feature)
        elif condition.among is not None or condition.excluded:
            text = self._categories(condition, feature)
        else:
            return words["is present"].format(name)
        if condition.missing and condition.learned_missing:
            form = "or zero" if condition.zero_is_missing else "or missing"
            return words[form if alone else f"clause {form}"].format(text)
        holds_zero = (not above or not above.takes_first(0)) and (not below or below.takes_first(0))
        return words["not zero"].format(text) if condition.zero_is_missing and holds_zero else text

    def _name(self, feature: Feature) -> str:
        return self._names.column(feature.name) if self._names else feature.name

    def _shown(self, feature: Feature, categories: Sequence[str]) -> list[str]:
        return [self._names.category(feature.name, own) if self._names else own for own in categories]

    def _absent(self, name: str) -> Branch:
        return Branch(self._words["missing"], self._words["missing"], self._words["is missing"].format(name))

    def _present(self, name: str) -> Branch:
        return Branch(self._words["present"], self._words["present"], self._words["is present"].format(name))

    def _sides(self, split: Threshold, feature: Feature, value: float | None = None) -> tuple[Side, Side]:
        notation = feature.notation

        def text(number: float) -> str:
            return numbers.feature_value(number, feature.kind, notation)

        whole = (notation.whole or notation.flag) and not (value or 0) % 1 and notation.moment != "time"
        if (whole or notation.moment == "month") and (last := last_whole(split)) is not None:
            if notation.moment == "month":
                return Side("≤", text(last)), Side(">", text(last))
            if notation.flag and last == 0 and value in (None, 0, 1):
                return Side("=", text(0)), Side("=", text(1))
            return Side("=" if notation.tally and last == 0 and (value or 0) >= 0 else "≤", text(last)), Side(
                "≥", text(last + 1)
            )
        if notation.cents and numbers.is_money(notation) and round(value or 0, 2) == (value or 0):
            split = replace(split, shown=last_cent(split))
        elif self._rounded and split in self._rounded:
            split = replace(split, shown=self._rounded[split])
        bound = printed_bound(split, value, self._inclusive)
        first, second = "≤>" if bound.inclusive else "<≥"
        return Side(first, number := text(bound.number)), Side(second, number)

    def _range(self, above: Threshold | None, below: Threshold | None, feature: Feature) -> str:
        low = self._sides(above, feature)[1] if above else None
        return _between(self._name(feature), low, self._sides(below, feature)[0] if below else None)

    def _in_range(
        self, above: Threshold | None, below: Threshold | None, feature: Feature, value: float | None
    ) -> Branch:
        name = self._name(feature)
        low = self._sides(above, feature, value)[1] if above else None
        high = self._sides(below, feature, value)[0] if below else None
        return _span(name, low, high)

    def _groups(
        self, split: Categories, feature: Feature, most: int | None, reaching: Callable[[], Collection[str]]
    ) -> list[Branch]:
        name = self._name(feature)
        groups = split.groups
        found = [self._group(split, branch, feature, most) for branch in range(len(groups))]
        if self._names and feature.notation.ordered and len(groups) > 2:
            return [self._ordered(feature, group) or own for group, own in zip(groups, found, strict=True)]
        if len(groups) != 2 or self._names is None:
            return found
        if feature.notation.ordered and (cut := _ordered_cut(split, feature.categories, reaching())):
            (last,) = self._shown(feature, [cut[1]])
            low = "=" if cut[1] == feature.categories[0] else "≤"
            return [_signed(name, Side(low if branch == cut[0] else ">", last)) for branch in (0, 1)]
        long = int(len(groups[1]) > len(groups[0]))
        is_long = groups[1 - long] and len(groups[long]) >= max(LONG_SIDE, len(groups[1 - long]) + 1)
        if is_long and (split.other == long or {*groups[0], *groups[1]}.issuperset(reaching())):
            step = self.membership(name, self._cut(feature, groups[1 - long], most), True)
            found[long] = Branch(self._words["all others"], found[long].alone, step, found[1 - long].is_bare)
        return found

    def _ordered(self, feature: Feature, group: Sequence[str]) -> Branch | None:
        """A long run of ordered categories, by its ends."""
        if len(group) < LONG_SIDE or not (run := _run(feature.categories, group)):
            return None
        first, last = self._shown(feature, [feature.categories[run[0]], feature.categories[run[-1]]])
        low = Side("≥", first) if run.start else None
        return _span(self._name(feature), low, Side("≤", last) if run.stop < len(feature.categories) else None)

    def _group(self, split: Categories, branch: int, feature: Feature, most: int | None) -> Branch:
        words = self._words
        name = self._name(feature)
        if split.other != branch or split.groups[branch]:
            names = self._cut(feature, split.groups[branch], most)
            text = words["list comma"].join(names)
            is_bare = any(is_number(own) or own.casefold() in YES | NO for own in names)
            return Branch(text, text, self.membership(name, names, False), is_bare)
        if not (rest := self._cut(feature, [own for group in split.groups for own in group], most)):
            return self._present(name)
        step = self.membership(name, rest, True)
        negated = words["not"].format(words["list comma"].join(rest))
        if len(rest) == 1:
            return Branch(negated, negated, step)
        return Branch(words["all others"], negated if self._names else words["other"], step)

    def _cut(self, feature: Feature, categories: Sequence[str], most: int | None) -> list[str]:
        if most is None or len(categories) <= most + 1:
            return self._shown(feature, categories)
        return [*self._shown(feature, categories[:most]), self._words["more"].format(len(categories) - most)]

    def membership(self, name: str, names: Sequence[str], negated: bool) -> str:
        if len(names) == 1:
            return f"{name} {'≠' if negated else '='} {names[0]}"
        return self._words["not in" if negated else "in"].format(name, self._words["comma"].join(names))

    def _categories(self, condition: "Condition", feature: Feature) -> str:
        name = self._name(feature)
        among = condition.among
        excluded = condition.excluded
        if among is None:
            barred = set(excluded)
            others = tuple(own for own in feature.categories if own not in barred)
            among = others if others and (feature.notation.ordered or len(others) <= len(excluded)) else None
        if among and feature.notation.ordered and (run := _run(feature.categories, among)):
            order = self._shown(feature, feature.categories)
            high = Side("≤", order[run[-1]]) if run.stop < len(order) else None
            low = Side("≥", order[run.start]) if high else Side(">", order[run.start - 1])
            return _between(name, low if run.start else None, high)
        return self.membership(name, self._shown(feature, excluded if among is None else among), among is None)


def is_number(name: str) -> bool:
    return bool(NUMBER.fullmatch(name))


def _signed(name: str, side: Side) -> Branch:
    text = f"{side.sign} {side.number}"
    return Branch(text, text, f"{name} {text}")


def _between(name: str, low: Side | None, high: Side | None) -> str:
    if low and high and (low.sign, high.sign) == ("≥", "≤") and low.number == high.number:
        return f"{name} = {low.number}"
    if low and high and "=" not in (low.sign, high.sign):
        return f"{low.number} {TURNED[low.sign]} {_signed(name, high).step}"
    return ", ".join(_signed(name, side).step for side in (low, high) if side)


def _span(name: str, low: Side | None, high: Side | None) -> Branch:
    """The branch of the values between two sides. Without either, it has no text."""
    if low and high and (low.sign, high.sign) == ("≥", "≤") and low.number == high.number:
        return _signed(name, Side("=", low.number))
    text = ", ".join(_signed(name, side).text for side in (low, high) if side)
    return Branch(text, text, _between(name, low, high))


def _run(order: Sequence[str], among: Collection[str]) -> range | None:
    """The positions of several categories, if they are next to each other and are not all there are."""
    chosen = set(among)
    places = [place for place, name in enumerate(order) if name in chosen]
    unbroken = len(places) == len(chosen) and places[-1] - places[0] + 1 == len(places)
    return range(places[0], places[-1] + 1) if unbroken and 1 < len(places) < len(order) else None


def _ordered_cut(split: Categories, order: Sequence[str], reaching: Collection[str]) -> tuple[int, str] | None:
    """The branch of the lower run of categories and the last of them, if the split makes a lower and an upper run."""
    taken = branches_by_name(split)
    unlisted = unlisted_branch(split)
    possible = {*reaching, *taken}
    sides = [(taken.get(name, unlisted), name) for name in order if name in possible]
    turns = [side for side, after in pairwise(sides) if side[0] != after[0]]
    if len(turns) != 1 or len(sides) != len(possible) or sides[-1][0] is None or turns[0][0] is None:
        return None
    return turns[0][0], turns[0][1]
