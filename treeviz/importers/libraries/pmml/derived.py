"""PMML's derived fields, as steps from one field's value that a test of the result can be followed back through."""

import math
from collections.abc import Callable, Iterable, Mapping, Sequence
from math import inf, isnan, nextafter
from struct import Struct
from sys import float_info
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from treeviz.importers.common.checked import damaged
from treeviz.importers.common.source import text_of
from treeviz.importers.libraries.pmml.document import DERIVED, attribute, check, real
from treeviz.importers.libraries.pmml.domains import NUMBERS, interval_of
from treeviz.model.splits import to_float32

# A place among the numbers: just below a number, or just above it.
Cut = tuple[float, bool]
# A number or a word. None is a missing value.
Value = float | str | None
Function = Callable[[float], float]

DOUBLE = Struct("<d")
BITS = Struct("<Q")
SIGN = 1 << 63
# Each function that rises, with its inverse and the least number that it takes.
RISING: dict[str, tuple[Function, Function, float]] = {
    "ln": (math.log, math.exp, 5e-324),
    "log10": (math.log10, lambda value: 10.0**value, 5e-324),
    "ln1p": (math.log1p, math.expm1, nextafter(-1, 0)),
    "sqrt": (math.sqrt, lambda value: value * value, 0.0),
    "exp": (math.exp, math.log, -inf),
    "expm1": (math.expm1, math.log1p, -inf),
}
MAX_STEPS = 100
# Stands for any category that a step does not know, since XML cannot hold it.
OTHER = "\0"


class CannotUndo(Exception):
    """An expression of several fields, or one that does not keep or reverse the order of numbers."""


class Step(NamedTuple):
    # What a present value becomes.
    apply: Callable[[Any], Value]
    # Given cuts of the result, the cuts of the input between which the result stays on one side of each.
    edges: Callable[[Sequence[Cut]], Iterable[Cut]]
    # What a missing value becomes.
    missing: Value = None
    # Of a step that looks its input up: the values that it knows.
    words: tuple[str, ...] | None = None
    # The least number that it takes.
    least: float = -inf
    # Whether it gives numbers far apart the same result.
    is_flat: bool = False


def last_below(cut: Cut) -> float:
    return cut[0] if cut[1] else nextafter(cut[0], -inf)


def through(steps: Iterable[Step], value: Value) -> Value:
    for step in steps:
        value = step.missing if value is None else step.apply(value)
    return value


def edges_of(steps: Sequence[Step], cuts: Sequence[Cut]) -> list[Cut]:
    """The cuts of a field that stand for these cuts of what the steps make of it."""
    for step in reversed(steps):
        cuts = sorted({cut for cut in step.edges(cuts) if abs(cut[0]) < float_info.max})
    return list(cuts)


def _rank(value: float) -> int:
    """A whole number that rises by one from each float to the next."""
    bits: int = BITS.unpack(DOUBLE.pack(value))[0]
    return SIGN - bits if bits >= SIGN else bits


def _unranked(rank: int) -> float:
    value: float = DOUBLE.unpack(BITS.pack(SIGN - rank if rank < 0 else rank))[0]
    return value


LARGEST_RANK = _rank(float_info.max)


def _last_where(holds: Callable[[float], bool], guess: float) -> float:
    """The largest float that passes a test which low numbers pass. It is sought outwards from a guess."""
    low = high = 0 if isnan(guess) else max(-LARGEST_RANK, min(_rank(guess), LARGEST_RANK))
    stride = 1
    while high < LARGEST_RANK and holds(_unranked(high)):
        low, high, stride = high, min(high + stride, LARGEST_RANK), 4 * stride
    while low > -LARGEST_RANK and not holds(_unranked(low)):
        low, high, stride = max(low - stride, -LARGEST_RANK), low, 4 * stride
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (middle, high) if holds(_unranked(middle)) else (low, middle)
    return _unranked(high if holds(_unranked(high)) else low)


def _in_order(function: Function, inverse: Function, rises: bool = True, least: float = -inf) -> Step:
    """A step that keeps or reverses the order of numbers. `inverse` need only be near the true one."""

    def apply(value: float) -> float:
        try:
            return function(value) if value >= least else -inf
        except OverflowError:
            return inf

    def edge(limit: float) -> Cut:
        try:
            guess = inverse(limit)
        except (ValueError, OverflowError):
            guess = 0.0
        return _last_where(lambda value: (apply(value) <= limit) == rises, guess), True

    return Step(apply, lambda cuts: [edge(last_below(cut)) for cut in cuts], least=least)


def _below_rounding(limit: float) -> float:
    """Near the last number that rounds to no more than `limit` in 32 bits."""
    single = to_float32(limit)
    half = math.ulp(single) * 2.0**28
    return single - half if single > limit else single + half


TO_SINGLE = _in_order(to_float32, _below_rounding)


def steps_of(derived: Element, type_of: Callable[[str], str]) -> tuple[str, list[Step]]:
    """The one field that a DerivedField is made of, and the steps from it, without the last rounding to 32 bits."""
    expressions = [own for own in derived if own.tag not in ("Value", "Interval")]
    if len(expressions) != 1:
        raise damaged(f"the DerivedField {derived.get('name')!r} has {len(expressions)} expressions")
    calls: list[Element] = []
    inner = expressions[0]
    while inner.tag == "Apply" and len(calls) < MAX_STEPS:
        calls.append(inner)
        variables = [own for own in inner if own.tag != "Constant"]
        if len(variables) != 1:
            raise CannotUndo
        inner = variables[0]
    if inner.tag not in SOURCES:
        raise CannotUndo
    for element in (derived, *calls, inner):
        check(element, DERIVED[element.tag])
    pairs = inner.findall("FieldColumnPair")
    if len(pairs) > 1:
        raise CannotUndo
    name = attribute(pairs[0] if pairs else inner, "field")
    kind = type_of(name)
    made = {"FieldRef": kind, "NormDiscrete": "double"}.get(inner.tag) or inner.get("dataType")
    made = made or ("double" if calls else derived.get("dataType", "string"))
    steps = SOURCES[inner.tag](inner, kind in NUMBERS, made in NUMBERS)
    if (stand_in := inner.get("mapMissingTo")) is not None:
        steps.append(Step(lambda value: value, lambda cuts: cuts, _typed(stand_in, made in NUMBERS)))
    for call in reversed(calls):
        made = _add_call(steps, call, made)
    wanted = derived.get("dataType", made)
    is_whole = made == "integer" or any(step.is_flat for step in steps[-1:])
    if (wanted in NUMBERS) != (made in NUMBERS) or (wanted == "integer" and not is_whole):
        raise CannotUndo
    return name, steps


def _typed(text: str, is_number: bool) -> float | str:
    return real(text) if is_number else text


def _add_call(steps: list[Step], call: Element, kind: str) -> str:
    """Add the steps of a function of one value and of constants, and give the type of its result."""
    name = attribute(call, "function").removeprefix("x-")
    constants = call.findall("Constant")
    kinds = {kind, *(own.get("dataType") or _type_of_constant(own) for own in constants)}
    has_rules = call.get("invalidValueTreatment", "returnInvalid") != "returnInvalid" or "defaultValue" in call.attrib
    if not kinds.issubset(NUMBERS) or has_rules or any(own.get("missing") == "true" for own in constants):
        raise CannotUndo
    made = next(own for own in ("double", "float", "integer") if own in kinds)
    if name in RISING and not constants:
        function, inverse, least = RISING[name]
        step = _in_order(function, inverse, least=least)
        made = "double"
    elif len(constants) == 1 and (name != "/" or made != "integer"):
        constant = real(constants[0].text or "")
        if constants[0].get("dataType") == "float":
            constant = to_float32(constant)
        step = _arithmetic(name, constant, call[0].tag == "Constant")
    else:
        raise CannotUndo
    stand_in = call.get("mapMissingTo")
    steps.append(step._replace(missing=None if stand_in is None else real(stand_in)))
    if made == "float":
        steps.append(TO_SINGLE)
    return made


def _type_of_constant(constant: Element) -> str:
    text = (constant.text or "").strip()
    try:
        float(text)
    except ValueError:
        return "string"
    return "integer" if text.lstrip("+-").isdecimal() else "double"


def _arithmetic(name: str, constant: float, is_first: bool) -> Step:
    """`is_first` says that the constant is the function's first argument."""
    if not math.isfinite(constant):
        raise CannotUndo
    if name == "+":
        return _in_order(lambda value: value + constant, lambda value: value - constant)
    if name == "-" and is_first:
        return _in_order(lambda value: constant - value, lambda value: constant - value, rises=False)
    if name == "-":
        return _in_order(lambda value: value - constant, lambda value: value + constant)
    if name == "*" and constant:
        return _in_order(lambda value: value * constant, lambda value: value / constant, constant > 0)
    if name == "/" and constant and not is_first:
        return _in_order(lambda value: value / constant, lambda value: value * constant, constant > 0)
    if name == "threshold" and not is_first:
        return Step(lambda value: float(value > constant), lambda cuts: [(constant, True)], is_flat=True)
    raise CannotUndo


def _looked_up(table: Mapping[str, Value], default: Value, takes_numbers: bool) -> list[Step]:
    if takes_numbers:
        table = {text_of(real(word)): value for word, value in table.items()}
    cuts = [(float(word), above) for word in table for above in (False, True)] if takes_numbers else []
    return [Step(lambda value: table.get(text_of(value), default), lambda _: cuts, words=tuple(table), is_flat=True)]


def _flag(element: Element, takes_numbers: bool, gives_numbers: bool) -> list[Step]:
    return _looked_up({attribute(element, "value"): 1.0}, 0.0, takes_numbers)


def _default(element: Element, gives_numbers: bool) -> Value:
    text = element.get("defaultValue")
    return None if text is None else _typed(text, gives_numbers)


def _mapped(element: Element, takes_numbers: bool, gives_numbers: bool) -> list[Step]:
    pair = element.find("FieldColumnPair")
    rows = element.findall("InlineTable/row")
    if pair is None or not rows:
        raise CannotUndo
    # The document has lost its namespaces, and these names have not.
    columns = [name.rpartition(":")[2] for name in (attribute(pair, "column"), attribute(element, "outputColumn"))]
    table: dict[str, Value] = {}
    for row in rows:
        cells = {cell.tag: cell.text or "" for cell in row}
        if not cells.keys() >= set(columns):
            raise CannotUndo
        table.setdefault(cells[columns[0]], _typed(cells[columns[1]], gives_numbers))
    return _looked_up(table, _default(element, gives_numbers), takes_numbers)


def _binned(element: Element, takes_numbers: bool, gives_numbers: bool) -> list[Step]:
    bins = [
        (interval_of(interval), _typed(attribute(own, "binValue"), gives_numbers))
        for own in element.iterfind("DiscretizeBin")
        for interval in own.iterfind("Interval")
    ]
    default = _default(element, gives_numbers)

    def apply(value: float) -> Value:
        return next((result for interval, result in bins if interval.holds(value)), default)

    cuts = [(own.low, own.closure.startswith("open")) for own, _ in bins]
    cuts += ((own.high, own.closure.endswith("Closed")) for own, _ in bins)
    lasts = [last for last in map(last_below, cuts) if math.isfinite(last)]
    # A number in no bin would be missing, which only some tests of it would see.
    if not takes_numbers or not 0 < len(bins) <= MAX_STEPS or None in map(apply, [*lasts, float_info.max]):
        raise CannotUndo
    return [Step(apply, lambda _: cuts, is_flat=True)]


SOURCES: dict[str, Callable[[Element, bool, bool], list[Step]]] = {
    "FieldRef": lambda element, takes_numbers, gives_numbers: [],
    "NormDiscrete": _flag,
    "MapValues": _mapped,
    "Discretize": _binned,
}
