"""From what is written on a node and on its branches to a split.

Text is read as a condition only where the branches make sense together. Otherwise each is a category, as typed.
"""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from typing import Any, NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.finishing import without_noise
from treeviz.importers.common.source import text_of
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.splits import Categories, Presence, Split, Threshold
from treeviz.model.tree import Feature

# A branch's text; or a tuple of categories, taken literally, in which `...` is any other and None is a missing
# value. `(None,)` within it sends missing values there although training met none.
Key = str | tuple[Any, ...]

NUMBER = r"[-+]?(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?"
SYMBOLS = {"<=": "<=", "≤": "<=", "≦": "<=", "⩽": "<=", ">=": ">=", "≥": ">=", "≧": ">=", "⩾": ">=", "<": "<", ">": ">"}
# Only on branches, since a yes-or-no column may well be called 年龄大于30.
WORDS = dict.fromkeys(("小于等于", "小于或等于", "不大于", "不超过"), "<=") | {"小于": "<"}
WORDS |= dict.fromkeys(("大于等于", "大于或等于", "不小于"), ">=") | {"大于": ">", "超过": ">"}
SIGNS = SYMBOLS | WORDS
OPPOSITE = {"<=": ">", "<": ">=", ">": "<=", ">=": "<"}
NARROW = str.maketrans("＜＞＝！？−", "<>=!?-")
ANSWERS = dict.fromkeys(("yes", "y", "true", "t", "是"), True) | dict.fromkeys(("no", "n", "false", "f", "否"), False)

IN_NODE = re.compile(rf"({'|'.join(SYMBOLS)})([^<>≤≥]+?) ?\??$")
ON_BRANCH = re.compile(rf"({'|'.join(SIGNS)})([^<>≤≥]+)$")
EQUALITY = re.compile(r"(?s)(==?|!=|≠|<>|不等于|等于) ?(.*)")
NODE_EQUALITY = re.compile(r"([^=!<>≠]+?) ?(?:(==?|!=|≠) ?([^=?][^=]*?)|(?: (?:not )?in|[∈∉]) ?[{\[(](.+)[})\]]) ?\??")
OR_MISSING = re.compile(r"(?P<zero>(?:, |、)0)? (?:or missing|或缺失|(?P<unmet>\(or missing\)))$")
CURRENCY = r"[A-Za-z]{0,3}[^\w\s.+-] ?|(?:[A-Z]{3}|Rs\.?|kr\.?|zł) ?|"
QUANTITY = re.compile(rf"(-?)({CURRENCY})({NUMBER})(\D*|(?: ?[^\d\s.,:/-]).*)")
GROUPING = re.compile(r"(?<=\d)[,\u202f\u2009](?=\d{3}(?!\d))")
MOMENT = re.compile(r"(\d{4}-\d\d(?:-\d\d)?)?[ T]?(\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(?: \(day (\S+)\))?")
EPOCH = datetime(1970, 1, 1)
# Longer text holds no condition, which keeps the patterns quick.
LONGEST = 400


class Test(NamedTuple):
    split: Split
    # For each of the split's branches, its position as written.
    order: tuple[int, ...]
    # What the test shows of its feature's kind and notation.
    feature: Feature


class Comparison(NamedTuple):
    # The name is the comparison's subject, which a branch may leave out.
    feature: Feature
    sign: str
    number: float
    float32: bool


def numeric_test(name: str, keys: Sequence[Key], whole_steps: bool = False) -> Test | None:
    """A threshold, on two branches or in the node. With `whole_steps`, `≤ 3` and `≥ 4` are one too."""
    first, second = keys if len(keys) == 2 else ((), ())
    if not isinstance(first, str) or not isinstance(second, str):
        return None
    texts = [OR_MISSING.sub("", text) for text in (first, second)]
    if order := _answers(texts):
        low = _comparison(name, IN_NODE)
        if not low or not low.feature.name:
            return None
        if low.sign.startswith(">"):
            low, order = low._replace(sign=OPPOSITE[low.sign]), order[::-1]
        feature = low.feature
    else:
        one, other = (_comparison(text, ON_BRANCH) for text in texts)
        if not one or not other or one.feature != other.feature or one.sign[0] == other.sign[0]:
            return None
        low, high, order = (one, other, (0, 1)) if one.sign.startswith("<") else (other, one, (1, 0))
        asked = _comparison(name, IN_NODE)
        name = asked.feature.name if asked and asked.number == low.number and asked.feature.name else _unasked(name)
        if low.feature.name not in ("", name):
            return None
        feature = replace(low.feature, name=name)
        if low.number == high.number:
            low = low._replace(sign="<" if (low.sign, high.sign) == ("<", ">=") else "<=")
        elif whole_steps and (low.sign, high.sign) == ("<=", ">=") and low.number < high.number:
            feature = replace(feature, notation=replace(feature.notation, whole=True))
            low = low._replace(number=(low.number + high.number) / 2 if feature.kind == "numeric" else low.number)
        else:
            return None
    split = Threshold(
        feature.name,
        low.number,
        op="<" if low.sign == "<" else "<=",
        precision="float32" if low.float32 else "float64",
        shown=None if low.float32 or feature.kind == "date" else without_noise(low.number),
    )
    for branch, place in enumerate(order):
        if found := OR_MISSING.search((first, second)[place]):
            split = replace(split, missing=branch, saw_missing=not found["unmet"], zero_is_missing=bool(found["zero"]))
    return Test(split, order, feature)


def category_test(name: str, keys: Sequence[Key]) -> Test:
    order = tuple(range(len(keys)))
    if list(keys) == ["is present", "is missing"]:
        return Test(Presence(name), order, Feature(name, "numeric"))
    texts = [key for key in keys if isinstance(key, str)]
    if len(texts) == len(keys):
        if (answers := _answers(texts)) and (asked := _membership(name)):
            name, names, holds = asked
            keys, order = [names, (...,)], answers if holds else answers[::-1]
        else:
            name = _unasked(name)
            keys = _equalities(name, texts) or keys
    groups = [(key,) if isinstance(key, str) else key for key in keys]
    split = Categories(name, tuple(tuple(text_of(one) for one in group if _is_name(one)) for group in groups))
    for branch, group in enumerate(groups):
        if ... in group:
            split = replace(split, other=branch)
        if None in group or (None,) in group:
            split = replace(split, missing=branch, saw_missing=None in group)
    for category, times in Counter(one for group in split.groups for one in group).most_common(1):
        if times > 1:
            raise ModelError(f"{name!r} has two branches for {category!r}")
    return Test(split, order, Feature(name, "categorical"))


def asks_yes_or_no(name: str) -> bool:
    """Whether a node's text is a whole test, such as `age <= 30` or `colour == red`."""
    return bool(numeric_test(name, ["yes", "no"]) or _membership(name))


def _is_name(member: Any) -> bool:
    return member is not None and member is not ... and not isinstance(member, tuple)


def _unasked(name: str) -> str:
    """纹理=? is how the textbook writes the feature 纹理."""
    return re.sub(r"(?<=\S) ?[=＝] ?[?？]$", "", name)


def _answers(texts: Sequence[str]) -> tuple[int, ...] | None:
    """The positions of yes and of no."""
    answers = [ANSWERS.get(text.strip().lower()) for text in texts]
    return (0, 1) if answers == [True, False] else (1, 0) if answers == [False, True] else None


def _comparison(text: str, pattern: re.Pattern[str]) -> Comparison | None:
    text = text.strip()
    if not (found := pattern.search(text[-LONGEST:].translate(NARROW))):
        return None
    subject, sign = text[: -len(found[0])].strip(), SIGNS[found[1]]
    value = found[2].strip().removesuffix(" as float32")
    float32 = found[2].endswith(" as float32")
    if moment := _moment(subject, value):
        return Comparison(moment[0], sign, moment[1], float32)
    if not (quantity := QUANTITY.fullmatch(GROUPING.sub("", value))):
        return None
    minus, prefix, number, unit = quantity.groups()
    # Without a space after its sign, <=50K is the name of a band, and not 50 in some unit.
    if ((prefix or unit) and not found[2].startswith(" ")) or (minus and number[0] in "+-"):
        return None
    notation = Notation(prefix=prefix, unit=unit) if prefix or unit else PLAIN
    return Comparison(Feature(subject, "numeric", notation=notation), sign, float(minus + number), float32)


def _moment(subject: str, text: str) -> tuple[Feature, float] | None:
    """A date, a month or a time of day, in days since 1970."""
    if not (found := MOMENT.fullmatch(text)) or not (found[1] or found[2]):
        return None
    day, time, exact = found.groups()
    is_month = bool(day) and len(day) == len("1970-01")
    try:
        moment = datetime.fromisoformat(f"{day or '1970-01-01'}{'-01' if is_month else ''} {time or '00:00'}")
        days = float(exact) if exact else (moment - EPOCH) / timedelta(days=1)
    except ValueError:
        return None
    notation = Notation(moment="month" if is_month else None if day else "time")
    return Feature(subject, "date", notation=notation), days


def _membership(name: str) -> tuple[str, tuple[str, ...], bool] | None:
    """`colour == red` or `colour in {red, blue}`: the feature, the categories, and whether yes means one of them."""
    text = name.strip()
    if len(text) > LONGEST or not (found := NODE_EQUALITY.fullmatch(text.translate(NARROW))):
        return None
    feature = text[: found.end(1)]
    if found[2]:
        return feature, (_bare(text[slice(*found.span(3))]),), found[2].startswith("=")
    names = tuple(map(_bare, re.split("[,，、]", text[slice(*found.span(4))])))
    return feature, names, not re.match(r" ?(?: not |∉)", text[found.end(1) :])


def _bare(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _equalities(name: str, texts: Sequence[str]) -> list[Key] | None:
    """Branches that all read `= x`, or two that read `x` and `!= x`. Either may repeat the feature's name."""
    signed = []
    for text in texts:
        rest = text.removeprefix(name).lstrip()
        found = EQUALITY.fullmatch(rest[:2].translate(NARROW) + rest[2:])
        signed.append((found[1] in ("=", "==", "等于"), found[2]) if found and found[2] else (None, text))
    if all(equal for equal, _ in signed):
        return [(value,) for _, value in signed]
    if len(signed) == 2 and signed[0][1] == signed[1][1] and [equal for equal, _ in signed].count(False) == 1:
        return [(...,) if equal is False else (value,) for equal, value in signed]
    return None
