"""What PMML makes of a field's missing, invalid and outlying values, as the treatments of a feature."""

from collections.abc import Iterable, Sequence
from enum import Enum
from math import inf, isfinite, nextafter
from struct import pack, unpack
from typing import NamedTuple
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from treeviz.importers.common.checked import damaged
from treeviz.importers.common.source import text_of
from treeviz.importers.libraries.pmml.document import amount, attribute, choice, real
from treeviz.model.splits import to_float32
from treeviz.model.treatments import Treatment

NUMBERS = ("integer", "float", "double")
CLOSURES = ("openClosed", "openOpen", "closedOpen", "closedClosed")
# All but the last only say where the replacement came from.
MISSING_TREATMENTS = ("asIs", "asMean", "asMode", "asMedian", "asValue", "returnInvalid")


class Special(Enum):
    MISSING = "missing"
    # A value for which the model returns no answer.
    INVALID = "invalid"
    UNSEEN = "unseen"


Value = float | str | Special


class Schema(NamedTuple):
    """The rules of one MiningField. The defaults are PMML's."""

    invalid: str = "returnInvalid"
    invalid_replacement: str | None = None
    missing_is_invalid: bool = False
    missing_replacement: str | None = None
    outliers: str = "asIs"
    low: float = -inf
    high: float = inf


def schema_of(field: Element) -> Schema:
    invalid = choice(field, "invalidValueTreatment", ("returnInvalid", "asIs", "asMissing", "asValue"), "returnInvalid")
    replacement = field.get("invalidValueReplacement")
    if invalid == "asValue" and replacement is None:
        raise damaged(f"{field.get('name')!r} replaces invalid values, and has no invalidValueReplacement")
    return Schema(
        invalid,
        replacement,
        choice(field, "missingValueTreatment", MISSING_TREATMENTS, "asIs") == "returnInvalid",
        field.get("missingValueReplacement"),
        choice(field, "outliers", ("asIs", "asMissingValues", "asExtremeValues"), "asIs"),
        amount(field, "lowValue", -inf),
        amount(field, "highValue", inf),
    )


class Interval(NamedTuple):
    low: float
    high: float
    closure: str

    def holds(self, value: float) -> bool:
        above = value >= self.low if self.closure.startswith("closed") else value > self.low
        below = value <= self.high if self.closure.endswith("Closed") else value < self.high
        return above and below


def interval_of(element: Element) -> Interval:
    """The margins keep their 64 bits for a float field too, as they do in JPMML."""
    closure = choice(element, "closure", CLOSURES)
    return Interval(amount(element, "leftMargin", -inf), amount(element, "rightMargin", inf), closure)


class Domain:
    """A DataField: its type, and which of its values are valid, invalid or missing."""

    def __init__(self, field: Element, is_derived: bool = False) -> None:
        self.name = attribute(field, "name")
        # Whether it is a DerivedField that cannot be undone, and so stands as a feature.
        self.is_derived = is_derived
        self.type = field.get("dataType", "string")
        self.is_number = self.type in NUMBERS
        self.declared: dict[Value, str] = {}
        # Words that stand for a missing number.
        self.markers: list[str] = []
        # The valid values as a table spells them.
        self.categories: list[str] = []
        self.is_ordinal = field.get("optype") == "ordinal"
        # What SPSS calls the value labels, by the text of each value.
        self.labels = {
            attribute(own, "value"): own.get("displayValue")
            for own in field.iterfind("Value")
            if own.get("property", "valid") == "valid"
        }
        # What the file's derived fields add: the words that they look up, the values that they cannot take, and a
        # short form of some thresholds.
        self.looked_up: dict[str, None] = {}
        self.refused: dict[Treatment, None] = {}
        self.short_forms: dict[float, float] = {}
        for own in field.iterfind("Value"):
            self._declare(attribute(own, "value"), choice(own, "property", ("valid", "invalid", "missing"), "valid"))
        self.intervals = list(map(interval_of, field.iterfind("Interval")))

    def _declare(self, text: str, status: str) -> None:
        if self.is_number and status != "valid" and not _is_finite_number(text):
            if status == "missing" and text.strip():
                self.markers.append(text)
            return
        self.declared.setdefault(self.value(text), status)
        if status == "valid":
            self.categories.append(self.word(text))

    def _rounded(self, number: float) -> float:
        return to_float32(number) if self.type == "float" else number

    def value(self, text: str) -> float | str:
        return self._rounded(real(text)) if self.is_number else text

    def word(self, text: str) -> str:
        """A value as a category. Among numbers, 1.0 and 1 are one."""
        return text_of(real(text)) if self.is_number else text

    def fill(self, schemas: Sequence[Schema]) -> str | None:
        """What stands in for a missing value, as text."""
        value = self._passed(Special.MISSING, schemas)
        return None if isinstance(value, Special) else self._as_word(value)

    def _status(self, value: Value) -> str:
        if value is Special.MISSING:
            return "missing"
        if value in self.declared:
            return self.declared[value]
        if self.intervals and isinstance(value, float):
            return "valid" if any(interval.holds(value) for interval in self.intervals) else "invalid"
        return "invalid" if self.categories else "valid"

    def _passed(self, value: Value, schemas: Sequence[Schema], is_invalid: bool = False) -> Value:
        """What a value becomes on its way through the schemas, from the outermost in."""
        given = value
        for schema in schemas:
            status = "invalid" if is_invalid and value == given else self._status(value)
            value = self._through(schema, value, status)
            if value is Special.INVALID:
                break
        return value

    def _through(self, schema: Schema, value: Value, status: str) -> Value:
        missing = Special.MISSING if schema.missing_replacement is None else self.value(schema.missing_replacement)
        if status == "missing":
            return Special.INVALID if schema.missing_is_invalid else missing
        if status == "invalid":
            if schema.invalid in ("returnInvalid", "asMissing"):
                return missing if schema.invalid == "asMissing" else Special.INVALID
            return value if schema.invalid_replacement is None else self.value(schema.invalid_replacement)
        if schema.outliers == "asIs" or not isinstance(value, float) or schema.low <= value <= schema.high:
            return value
        if schema.outliers == "asMissingValues":
            return missing
        return self._rounded(min(max(value, schema.low), schema.high))

    def _treated(self, value: Value, schemas: Sequence[Schema], is_invalid: bool = False) -> Value | None:
        """What a treatment must make of a value. None if it stays as it is."""
        result = self._passed(value, schemas, is_invalid)
        if result == value:
            return None
        # The splits send a missing value wherever its replacement goes.
        is_fill = not isinstance(result, Special) and result == self._passed(Special.MISSING, schemas)
        return Special.MISSING if is_fill else result

    def _of_missing(self, schemas: Sequence[Schema]) -> list[Treatment]:
        is_invalid = self._treated(Special.MISSING, schemas) is Special.INVALID
        return [Treatment("missing", "invalid")] if is_invalid else []

    def number_treatments(self, schemas: Sequence[Schema]) -> tuple[Treatment, ...]:
        """The treatments of this field as a numeric feature."""
        found = self._of_missing(schemas)
        found += (Treatment("category", "missing", category=marker) for marker in self.markers)
        if self.type == "integer" and (result := self._treated(0.5, schemas, is_invalid=True)) is not None:
            found.append(_becoming(Treatment("fraction", "missing"), result))
        ranges: list[tuple[float, float, Value | None]] = []
        for low, high in self._stretches(schemas):
            result = self._treated(self._rounded(_within(low, high)), schemas)
            if ranges and ranges[-1][2] == result:
                low = ranges.pop()[0]
            ranges.append((low, high, result))
        for low, high, result in ranges:
            if result is not None:
                found.append(_becoming(Treatment("range", "missing", _end(low), _end(high)), result))
        return tuple(found)

    def _stretches(self, schemas: Sequence[Schema]) -> Iterable[tuple[float, float]]:
        """All numbers in rising ranges, ends included, each of which is treated alike throughout."""
        edges = [value for value in self.declared if isinstance(value, float)]
        edges += (self._rounded(end) for interval in self.intervals for end in (interval.low, interval.high))
        edges += (self._rounded(end) for schema in schemas for end in (schema.low, schema.high))
        start = -inf
        for edge in sorted(set(filter(isfinite, edges))):
            low, high = _rounding_to(edge) if self.type == "float" else (edge, edge)
            if start < low:
                yield start, nextafter(low, -inf)
            yield low, high
            start = nextafter(high, inf)
        yield start, inf

    def category_treatments(self, schemas: Sequence[Schema], categories: Iterable[str]) -> tuple[Treatment, ...]:
        """The treatments of this field as a feature with these categories."""
        found = self._of_missing(schemas)
        found += (Treatment("category", "missing", category=marker) for marker in self.markers)
        others = (self._as_word(value) for value, status in self.declared.items() if status != "valid")
        for word in dict.fromkeys([*categories, *others]):
            if word and (result := self._treated(self.value(word), schemas)) is not None:
                found.append(_becoming(Treatment("category", "missing", category=word), self._as_category(result)))
        result = self._treated(Special.UNSEEN, schemas)
        if self.is_number and self._depends_on_size(schemas):
            # A category has no size by which to tell how this one is treated.
            result = Special.INVALID
        if result is not None:
            found.append(_becoming(Treatment("unseen", "missing"), self._as_category(result)))
        return tuple(found)

    def _depends_on_size(self, schemas: Sequence[Schema]) -> bool:
        if any(schema.outliers != "asIs" for schema in schemas):
            return True
        return bool(self.intervals) and self._treated(Special.UNSEEN, schemas, is_invalid=True) is not None

    def _as_category(self, value: Value) -> Value:
        return value if isinstance(value, Special) else self._as_word(value)

    def _as_word(self, value: Value) -> str:
        if self.type == "float" and isinstance(value, float):
            # A 32-bit 0.1 is the category 0.1.
            decimals = (float(f"{value:.{digits}g}") for digits in range(1, 10))
            value = next((own for own in decimals if to_float32(own) == value), value)
        return text_of(value)


def _becoming(treatment: Treatment, result: Value) -> Treatment:
    if isinstance(result, Special):
        return replace(treatment, becomes="invalid" if result is Special.INVALID else "missing")
    return replace(treatment, becomes="value", value=result)


def _is_finite_number(text: str) -> bool:
    try:
        return isfinite(float(text))
    except ValueError:
        return False


def _within(low: float, high: float) -> float:
    """A finite number in a range."""
    return next(filter(isfinite, (low, high)), 0.0)


def _end(number: float) -> float | None:
    return number if isfinite(number) else None


def _rounding_to(single: float) -> tuple[float, float]:
    """The least and the greatest 64-bit float that round to this 32-bit one."""
    bits = unpack("<I", pack("<f", abs(single)))[0]
    larger = min(unpack("<f", pack("<I", bits + 1))[0], 2.0**128)
    smaller = unpack("<f", pack("<I", bits - 1))[0] if bits else -larger
    ends = []
    for neighbour in (smaller, larger):
        middle = (abs(single) + neighbour) / 2
        ends.append(middle if to_float32(middle) == abs(single) else nextafter(middle, abs(single)))
    return (ends[0], ends[1]) if single >= 0 else (-ends[1], -ends[0])
