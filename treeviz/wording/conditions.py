"""Conditions in words: on each branch of a split, and on one feature in a rule."""

from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from treeviz.model.splits import Categories, Presence, Split, Threshold
from treeviz.model.tree import Feature
from treeviz.wording import catalogue, numbers
from treeviz.wording.catalogue import Words

if TYPE_CHECKING:
    from treeviz.analysis.rules import Condition

# Two 32-bit floats and their midpoint lie this close, relatively, to the decimal that was meant.
FLOAT32_NOISE = 2.0**-23


class Bound(NamedTuple):
    """A threshold as it is printed."""

    number: float
    # Whether the number itself takes the first branch: `≤` and `>`, rather than `<` and `≥`.
    inclusive: bool

    def text(self, feature: Feature) -> str:
        return numbers.feature_value(self.number, feature.kind)

    def admits(self, value: float) -> bool:
        return value <= self.number if self.inclusive else value < self.number


def printed_bound(split: Threshold, value: float | None = None) -> Bound:
    """The shortest honest form of a threshold. A row's `value`, if given, is on the side that the model puts it.

    The operator follows the printed number: scikit-learn sends 0.15 right of its threshold 0.1500000022,
    so that test prints as `< 0.15`.
    """
    number = split.threshold if split.shown is None else split.shown
    if split.shown is None and split.precision == "float32":
        shorter = (float(f"{number:.{digits}g}") for digits in range(1, 10))
        number = next(short for short in shorter if abs(short - number) <= FLOAT32_NOISE * abs(number))
    for candidate in (number, split.threshold):
        bound = Bound(candidate, split.takes_first(candidate))
        if value is None or bound.admits(value) == split.takes_first(value):
            return bound
    return Bound(value, split.takes_first(value)) if value is not None else bound


def branch_texts(
    split: Split, feature: Feature, lang: str = "en", most: int | None = None, value: float | None = None
) -> list[str]:
    """The text on each of a split's edges, naming at most `most` categories on any one."""
    words = catalogue.words(lang, "terms", "conditions")
    if isinstance(split, Presence):
        return [words["present"], words["missing"]]
    if isinstance(split, Threshold):
        bound = printed_bound(split, value)
        texts = [f"{sign} {bound.text(feature)}" for sign in ("≤>" if bound.inclusive else "<≥")]
    else:
        texts = [_group_text(split, branch, words, most) for branch in range(len(split.groups))]
    no_zero = isinstance(split, Threshold) and split.zero_is_missing
    if split.missing is not None and (split.saw_missing or no_zero):
        text = texts[split.missing]
        texts[split.missing] = words["or zero" if no_zero else "or missing"].format(text) if text else words["missing"]
    return texts


def _group_text(split: Categories, branch: int, words: Words, most: int | None) -> str:
    names = list(split.groups[branch])
    if split.other == branch and not names:
        rest = [name for group in split.groups for name in group]
        if not rest:
            return words["present"]
        return words["not"].format(rest[0]) if len(rest) == 1 else words["other"]
    if most is not None and len(names) > most + 1:
        names[most:] = [words["more"].format(len(names) - most)]
    return words["list comma"].join(names)


def condition_text(condition: "Condition", feature: Feature, lang: str, shown: Callable[[str], str]) -> str:
    """All that a rule asks of one feature. `shown` gives a feature's or a category's name as it is displayed."""
    words, name = catalogue.words(lang, "terms", "conditions"), shown(feature.name)
    above, below = condition.above, condition.below
    if not condition.present and condition.missing:
        return words["is missing"].format(name)
    if above or below:
        text = _range_text(above, below, feature, name)
    elif condition.among is not None or condition.excluded:
        text = _categories_text(condition, feature, words, shown)
    else:
        return words["is present"].format(name)
    if condition.missing and condition.learned_missing:
        return words["clause or zero" if condition.zero_is_missing else "clause or missing"].format(text)
    holds_zero = (not above or not above.takes_first(0)) and (not below or below.takes_first(0))
    return words["not zero"].format(text) if condition.zero_is_missing and holds_zero else text


def _range_text(above: Threshold | None, below: Threshold | None, feature: Feature, name: str) -> str:
    low, high = (printed_bound(split) if split else None for split in (above, below))
    if high is None:
        assert low is not None
        return f"{name} {'>' if low.inclusive else '≥'} {low.text(feature)}"
    text = f"{name} {'≤' if high.inclusive else '<'} {high.text(feature)}"
    return f"{low.text(feature)} {'<' if low.inclusive else '≤'} {text}" if low else text


def _categories_text(condition: "Condition", feature: Feature, words: Words, shown: Callable[[str], str]) -> str:
    name, among, excluded = shown(feature.name), condition.among, condition.excluded
    if among is None:
        barred = set(excluded)
        others = tuple(own for own in feature.categories if own not in barred)
        among = others if 0 < len(others) <= len(excluded) else None
    names = [shown(own) for own in (excluded if among is None else among)]
    if len(names) == 1:
        return f"{name} {'≠' if among is None else '='} {names[0]}"
    return words["not in" if among is None else "in"].format(name, words["comma"].join(names))
