"""The condition on each branch, in words."""

from typing import NamedTuple

from treeviz.model.splits import Categories, Presence, Split, Threshold
from treeviz.model.tree import Feature
from treeviz.wording import numbers

WORDS = {
    "en": {
        "present": "present",
        "missing": "missing",
        "or missing": "{} or missing",
        "or zero": "{}, 0 or missing",
        "not": "not {}",
        "other": "other",
        "more": "+{} more",
        "comma": ", ",
    },
    "zh": {
        "present": "有值",
        "missing": "缺失",
        "or missing": "{} 或缺失",
        "or zero": "{}、0 或缺失",
        "not": "非 {}",
        "other": "其他",
        "more": "另 {} 项",
        "comma": "、",
    },
}
# Two 32-bit floats and their midpoint lie this close, relatively, to the decimal that was meant.
FLOAT32_NOISE = 2.0**-23


class Bound(NamedTuple):
    """A threshold as it is printed."""

    number: float
    # Whether the number itself takes the first branch: `≤` and `>`, rather than `<` and `≥`.
    inclusive: bool

    def text(self, feature: Feature) -> str:
        return numbers.date(self.number) if feature.kind == "date" else numbers.exact(self.number)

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
    words = WORDS[lang]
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


def _group_text(split: Categories, branch: int, words: dict[str, str], most: int | None) -> str:
    names = list(split.groups[branch])
    if split.other == branch and not names:
        rest = [name for group in split.groups for name in group]
        if not rest:
            return words["present"]
        return words["not"].format(rest[0]) if len(rest) == 1 else words["other"]
    if most is not None and len(names) > most + 1:
        names[most:] = [words["more"].format(len(names) - most)]
    return words["comma"].join(names)
