"""From what is written on a node and on its branches to a split.

Text is read as a condition only where the branches make sense together. Otherwise each is a category, as typed.
"""

import re
from collections import Counter
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import lru_cache
from itertools import pairwise
from math import isfinite
from typing import Any, NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError, listing
from treeviz.importers.common.finishing import without_noise
from treeviz.importers.common.source import text_of
from treeviz.model.notation import PLAIN, Notation
from treeviz.model.splits import Categories, Presence, Ranges, Split, Threshold
from treeviz.model.tree import Feature

# A branch's text; or a tuple of categories, taken literally, in which `...` is any other and None is a missing
# value. `(None,)` within it sends missing values there although training met none.
Key = str | tuple[Any, ...]
# For each of a split's branches, its position as written.
Order = tuple[int, ...]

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
# What nearly every branch of a threshold is, and is quick to read.
BARE_COMPARISON = re.compile(r"(<=?|>=?|[≤≥]) ?(-?[0-9]{1,20}(?:\.[0-9]+)?)")
NO_SUBJECT = Feature("", "numeric")
# What makes a question more than one test, as in "age > 30 and smoker" and "18 < age <= 30".
CONJUNCTION = re.compile(r"(?i)\b(?:and|or)\b|&|\|\||[且或]")
ANOTHER_COMPARISON = re.compile(rf"(?i)[<>≤≥=].*(?:\b(?:and|or)\b|&|\|\||[且或])|^{NUMBER} ?[<>≤≥]|[<>=!]$")
EQUALITY = re.compile(r"(?s)(==?|!=|≠|<>|不等于|等于) ?(.*)")
NODE_EQUALITY = re.compile(r"([^=!<>≠]+?) ?(?:(==?|!=|≠) ?([^=?][^=]*?)|(?: (?:not )?in|[∈∉]) ?[{\[(](.+)[})\]]) ?\??")
OR_MISSING = re.compile(r"(?P<zero>(?:, |、)0)? (?:or missing|或缺失|(?P<unmet>\(or missing\)))$")
MISSING_ALONE = ("missing", "is missing", "缺失")
BETWEEN = re.compile(r"[,，] ?(?=[<≤])")
CURRENCY = r"[A-Za-z]{0,3}[^\w\s.+-] ?|(?:[A-Z]{3}|Rs\.?|kr\.?|zł) ?|"
QUANTITY = re.compile(rf"(-?)({CURRENCY})({NUMBER})(\D*|(?: ?[^\d\s.,:/-]).*)")
GROUPING = re.compile(r"(?<=\d)[,\u202f\u2009](?=\d{3}(?!\d))")
MOMENT = re.compile(r"(\d{4}-\d\d(?:-\d\d)?)?[ T]?(\d\d:\d\d(?::\d\d(?:\.\d+)?)?)?(?: \(day (\S+)\))?")
EPOCH = datetime(1970, 1, 1)
# Longer text holds no condition, which keeps the patterns quick.
LONGEST = 400


class Test(NamedTuple):
    split: Split
    order: Order
    # What the test shows of its feature's kind and notation.
    feature: Feature


class Comparison(NamedTuple):
    # The name is the comparison's subject, which a branch may leave out.
    feature: Feature
    sign: str
    number: float
    float32: bool


class Quantity(NamedTuple):
    number: float
    notation: Notation


def numeric_test(name: str, keys: Sequence[Key], whole_steps: bool = False) -> Test | None:
    """The thresholds that the branches state, or the one that the node states above a yes and a no; otherwise None.

    With `whole_steps`, `≤ 3` and `≥ 4` state one too.
    """
    written = [key for key in keys if isinstance(key, str)]
    if len(written) != len(keys) or len(keys) < 2:
        return None
    if len(keys) > 2:
        return _ranges(name, written, whole_steps)
    texts = [OR_MISSING.sub("", text) for text in written]
    answers = yes_and_no(texts)
    found = _in_node(name, answers) if answers else _on_branches(name, texts, whole_steps)
    if found is None:
        return None
    low, order = found
    split = Threshold(
        low.feature.name,
        low.number,
        op="<" if low.sign == "<" else "<=",
        precision="float32" if low.float32 else "float64",
        shown=None if low.float32 or low.feature.kind == "date" else without_noise(low.number),
    )
    for branch, place in enumerate(order):
        if mark := OR_MISSING.search(written[place]):
            split = replace(split, missing=branch, saw_missing=not mark["unmet"], zero_is_missing=bool(mark["zero"]))
    return Test(split, order, low.feature)


def _ranges(name: str, written: Sequence[str], whole_steps: bool) -> Test | None:
    """The split whose branches are ranges in rising order, as `≤ 3`, `> 3, ≤ 5` and `> 5` are, and then `missing`."""
    has_own_branch = written[-1] in MISSING_ALONE
    ends = [BETWEEN.split(OR_MISSING.sub("", text)) for text in written[: -1 if has_own_branch else None]]
    if len(ends[0]) > 1 or len(ends[-1]) > 1 or any(len(own) > 2 for own in ends):
        return None
    cuts = []
    for lower, upper in pairwise(ends):
        sides = [lower[-1], upper[0]]
        if whole_steps:
            sides = [re.sub("^= ", f"{sign} ", text) for sign, text in zip("≤≥", sides, strict=True)]
        found = _on_branches(name, sides, whole_steps)
        if not found or found[1] != (0, 1) or found[0].sign != "<=" or found[0].float32:
            return None
        cuts.append(found[0])
    if any(low.number >= high.number or low.feature != high.feature for low, high in pairwise(cuts)):
        return None
    split = Ranges(cuts[0].feature.name, tuple(cut.number for cut in cuts))
    if has_own_branch:
        split = replace(split, missing=len(ends), saw_missing=True)
    for branch, text in enumerate(written):
        if mark := OR_MISSING.search(text):
            split = replace(split, missing=branch, saw_missing=not mark["unmet"])
    return Test(split, tuple(range(len(written))), cuts[0].feature)


def _in_node(name: str, order: Order) -> tuple[Comparison, Order] | None:
    """The condition of the lower branch, and the positions of the lower and the upper, given those of yes and no."""
    asked = comparison(name)
    if not asked or not asked.feature.name:
        return None
    if asked.sign.startswith(">"):
        return asked._replace(sign=OPPOSITE[asked.sign]), order[::-1]
    return asked, order


def _on_branches(name: str, texts: Sequence[str], whole_steps: bool) -> tuple[Comparison, Order] | None:
    """The condition of the lower branch, and the positions of the lower and the upper."""
    low = comparison(texts[0], ON_BRANCH)
    high = comparison(texts[1], ON_BRANCH)
    if not low or not high or low.feature != high.feature or low.sign[0] == high.sign[0]:
        return None
    order = (0, 1)
    if low.sign.startswith(">"):
        low, high, order = high, low, (1, 0)
    asked = comparison(name)
    name = _unasked(name)
    if asked and asked.number == low.number and asked.feature.name:
        name = asked.feature.name
    if low.feature.name not in ("", name):
        return None
    feature = replace(low.feature, name=name)
    signs = low.sign, high.sign
    if low.number == high.number:
        return low._replace(feature=feature, sign="<" if signs == ("<", ">=") else "<="), order
    if not whole_steps or signs != ("<=", ">=") or low.number > high.number:
        return None
    if feature.kind == "numeric":
        low = low._replace(number=(low.number + high.number) / 2)
    return low._replace(feature=replace(feature, notation=replace(feature.notation, whole=True))), order


def category_test(name: str, keys: Sequence[Key]) -> Test:
    """The split whose branches are these categories, or are yes and no under a name such as `colour == red`."""
    order = tuple(range(len(keys)))
    if list(keys) == ["is present", "is missing"]:
        return Test(Presence(name), order, Feature(name, "numeric"))
    texts = [key for key in keys if isinstance(key, str)]
    if len(texts) == len(keys):
        if (answers := yes_and_no(texts)) and (asked := _membership(name)):
            name, names, holds = asked
            keys = [names, (...,)]
            order = answers if holds else answers[::-1]
        elif len(texts) == 2 and all(text.strip() in SIGNS for text in texts):
            raise ModelError(f"the branches of {name!r} are {listing(texts)}, with no number; write each as in '<= 30'")
        else:
            name = _unasked(name)
            keys = _equalities(name, texts) or keys
    groups = [(key,) if isinstance(key, str) else key for key in keys]
    split = Categories(name, tuple(tuple(text_of(one) for one in group if _is_name(one)) for group in groups))
    for branch, group in enumerate(groups):
        if ... in group:
            if split.other is not None:
                raise ModelError(f"{name!r} has two branches for any other category")
            split = replace(split, other=branch)
        if None in group or (None,) in group:
            if split.missing is not None:
                raise ModelError(f"{name!r} has two branches for a missing value")
            split = replace(split, missing=branch, saw_missing=None in group)
    for category, times in Counter(one for group in split.groups for one in group).most_common(1):
        if times > 1:
            raise ModelError(f"{name!r} has two branches for {category!r}")
    return Test(split, order, Feature(name, "categorical"))


@lru_cache(maxsize=256)
def asks_yes_or_no(name: str) -> bool:
    """Whether a node's text is a whole test, such as `age <= 30` or `colour == red`."""
    return bool(_in_node(name, (0, 1)) or _membership(name))


def quantity(text: str) -> Quantity | None:
    """The number in a text such as `$1,200` or `3.5 kg`, with what stands before and after it."""
    if len(text) > LONGEST or not (found := QUANTITY.fullmatch(GROUPING.sub("", text).replace("−", "-"))):
        return None
    minus, prefix, number, unit = found.groups()
    if (minus and number[0] in "+-") or CONJUNCTION.search(unit) or not isfinite(float(number)):
        return None
    return Quantity(float(minus + number), Notation(prefix=prefix, unit=unit) if prefix or unit else PLAIN)


def _is_name(member: Any) -> bool:
    return member is not None and member is not ... and not isinstance(member, tuple)


def _unasked(name: str) -> str:
    """纹理=? is how the textbook writes the feature 纹理."""
    return re.sub(r"(?<=\S) ?[=＝] ?[?？]$", "", name)


def yes_and_no(texts: Sequence[str]) -> Order | None:
    """The positions of yes and of no, if these two are all that the texts say."""
    answers = [ANSWERS.get(text.strip().lower()) for text in texts]
    if answers == [True, False]:
        return 0, 1
    if answers == [False, True]:
        return 1, 0
    return None


@lru_cache(maxsize=256)
def comparison(text: str, pattern: re.Pattern[str] = IN_NODE) -> Comparison | None:
    """The one comparison with a number or a date that a text makes, as `age <= 30` and `<= 30` do."""
    text = text.strip()
    if bare := BARE_COMPARISON.fullmatch(text):
        return Comparison(NO_SUBJECT, SYMBOLS[bare[1]], float(bare[2]), float32=False)
    if not (found := pattern.search(text[-LONGEST:].translate(NARROW))):
        return None
    subject = text[: -len(found[0])].strip()
    if pattern is IN_NODE and ANOTHER_COMPARISON.search(subject[-LONGEST:]):
        return None
    sign = SIGNS[found[1]]
    value = found[2].strip().removesuffix(" as float32")
    float32 = found[2].endswith(" as float32")
    if moment := _moment(subject, value):
        return Comparison(moment[0], sign, moment[1], float32)
    amount = quantity(value)
    # Without a space after its sign, <=50K is the name of a band, and not 50 in some unit.
    if not amount or (amount.notation != PLAIN and not found[2].startswith(" ")):
        return None
    return Comparison(Feature(subject, "numeric", notation=amount.notation), sign, amount.number, float32)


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
    notation = PLAIN
    if is_month:
        notation = Notation(moment="month")
    elif not day:
        notation = Notation(moment="time")
    return Feature(subject, "date", notation=notation), days


def _membership(name: str) -> tuple[str, tuple[str, ...], bool] | None:
    """`colour == red` or `colour in {red, blue}`: the feature, the categories, and whether yes means one of them."""
    text = name.strip()
    if len(text) > LONGEST or not (found := NODE_EQUALITY.fullmatch(text.translate(NARROW))):
        return None
    feature = text[: found.end(1)]
    if found[2]:
        if found[3].startswith((">", "<")) and not text[found.start(3) - 1].isspace():
            return None  # => and =< are no equalities
        if CONJUNCTION.search(found[3]) and re.search("[<>≤≥]", found[3]):
            return None
        return feature, (_bare(text[slice(*found.span(3))]),), found[2].startswith("=")
    names = tuple(map(_bare, re.split("[,，、]", text[slice(*found.span(4))])))
    return feature, names, not re.match(r" ?(?: not |∉)", text[found.end(1) :])


def _bare(text: str) -> str:
    text = text.strip()
    return text[1:-1] if len(text) > 1 and text[0] == text[-1] and text[0] in "'\"" else text


def _equalities(name: str, texts: Sequence[str]) -> list[Key] | None:
    """Branches that all read `= x`, or two that read `x` and `!= x`. Either may repeat the feature's name."""
    signed: list[tuple[bool | None, str]] = []
    for text in texts:
        rest = text.removeprefix(name).lstrip()
        found = EQUALITY.fullmatch(rest[:2].translate(NARROW) + rest[2:])
        if found and found[2]:
            signed.append((found[1] in ("=", "==", "等于"), found[2]))
        else:
            signed.append((None, text))
    if all(equal for equal, _ in signed):
        return [(value,) for _, value in signed]
    if len(signed) == 2 and signed[0][1] == signed[1][1] and [equal for equal, _ in signed].count(False) == 1:
        return [(...,) if equal is False else (value,) for equal, value in signed]
    return None
