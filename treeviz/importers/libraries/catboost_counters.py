"""CatBoost's splits on statistics of categories, which it calls counters or CTRs, as splits on the categories."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from msgspec import Struct

from treeviz.errors import ModelError
from treeviz.importers.common.checked import damaged, entry, item, number
from treeviz.model.splits import to_float32

# A table's key for one category is its 32-bit hash times the square of this, in 64 bits.
MULTIPLIER = 0x4906BA494954CB65
UNDOING = pow(MULTIPLIER * MULTIPLIER, -1, 1 << 64)
EMPTY_KEY = (1 << 64) - 1
FREQUENCIES = ("Counter", "FeatureFreq")
MEANS = ("BinarizedTargetMeanValue", "FloatTargetMeanValue")


class Element(Struct):
    """One of the features that a counter joins."""

    combination_element: str
    cat_feature_index: int = -1
    float_feature_index: int = -1
    border: float = 0.0


class Counter(Struct):
    identifier: str
    ctr_type: str
    elements: list[Element]
    borders: list[float]
    prior_numerator: float
    prior_denomerator: float  # as CatBoost spells it
    shift: float
    scale: float
    target_border_idx: int = 0

    @property
    def feature_index(self) -> int | None:
        """The position of its one categorical feature; None if it joins several features."""
        is_single = [own.combination_element for own in self.elements] == ["cat_feature_value"]
        return self.elements[0].cat_feature_index if is_single else None


class Table(Struct):
    # Runs of a key and its counts.
    hash_map: list[str | float]
    hash_stride: int
    counter_denominator: float = 0.0


class Values(NamedTuple):
    """What a counter of one feature gives each category by its hash, and any other category."""

    by_hash: dict[int, float]
    unseen: float


def values_of(counter: Counter, tables: Mapping[str, Table]) -> Values:
    table = entry(tables, counter.identifier, "table of counts for")
    cells, stride = table.hash_map, table.hash_stride
    if stride < 2 or len(cells) % stride:
        raise damaged("a table of counts is cut short")
    by_hash = {}
    for start in range(0, len(cells), stride):
        if (key := number(str(cells[start]), int)) != EMPTY_KEY:
            counts = [number(str(cell), float) for cell in cells[start + 1 : start + stride]]
            by_hash[key * UNDOING % 2**32] = _value(counter, *_part_and_whole(counter, table, counts))
    return Values(by_hash, _value(counter, 0.0, table.counter_denominator if counter.ctr_type in FREQUENCIES else 0.0))


def _part_and_whole(counter: Counter, table: Table, counts: Sequence[float]) -> tuple[float, float]:
    if counter.ctr_type in FREQUENCIES:
        return counts[0], table.counter_denominator
    if counter.ctr_type in MEANS:
        return counts[0], item(counts, 1, "count")
    if counter.ctr_type == "Buckets":
        return item(counts, counter.target_border_idx, "class"), sum(counts)
    if counter.ctr_type == "Borders":
        return sum(counts[counter.target_border_idx + 1 :]), sum(counts)
    raise ModelError(f"CatBoost's counters of the type {counter.ctr_type!r} are not supported")


def _value(counter: Counter, part: float, whole: float) -> float:
    """Each step is rounded to 32 bits, as in CatBoost, since many values lie next to a border."""
    if not (divisor := to_float32(whole + counter.prior_denomerator)):
        raise damaged("a counter divides by zero")
    share = to_float32(to_float32(part + counter.prior_numerator) / divisor)
    return to_float32(to_float32(share + to_float32(counter.shift)) * to_float32(counter.scale))
