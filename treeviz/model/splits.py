"""The tests a node can make. Each knows its own operator and where a missing value goes."""

import math
import struct
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

FLOAT32 = struct.Struct("<f")


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Base of everything that model.json stores."""


# How a row ends at a split that has no branch for it: with that node's own prediction, or with none.
Stop = Literal["answer", "abstain"]


class Surrogate(Record, frozen=True):
    """A test of another feature, for the rows that lack the value that a split tests."""

    split: "Threshold | Categories"
    # For each branch of the surrogate, the branch of the split that it stands for, or how the row ends.
    leads_to: tuple[int | Stop, ...]


class SingleInput(Record, frozen=True):
    """A threshold and a missing branch for 32-bit input, which a pipeline scales with other rounding."""

    threshold: float
    missing: int | None = None


class Threshold(Record, frozen=True, tag="threshold"):
    """Branch 0 when `value <op> threshold`, otherwise branch 1."""

    feature: str
    threshold: float
    # The branch that a missing value takes. None shares it among the branches, unless there is a `missing_stop`.
    missing: int | None = None
    # Whether that branch was learned from missing values, and so is worth marking in a figure.
    saw_missing: bool = False
    # A shorter number that parts the node's rows as `threshold` does.
    shown: float | None = None
    op: Literal["<=", "<"] = "<="
    # The type a value is rounded to before it is compared.
    precision: Literal["float64", "float32"] = "float64"
    zero_is_missing: bool = False
    # Tried in order, before `missing`.
    surrogates: tuple[Surrogate, ...] = ()
    missing_stop: Stop | None = None
    # Only where it differs from `threshold` and `missing`.
    single_input: SingleInput | None = None

    def takes_first(self, value: float) -> bool:
        """Whether a number satisfies the test."""
        if self.precision == "float32":
            value = to_float32(value)
        return value <= self.threshold if self.op == "<=" else value < self.threshold

    def for_single_input(self) -> "Threshold":
        """The split as it applies to values that come as 32-bit floats."""
        if not (own := self.single_input):
            return self
        return replace(self, threshold=own.threshold, missing=own.missing, single_input=None)


class Ranges(Record, frozen=True, tag="ranges"):
    """A branch for each range of a number: branch `i` when the value is above exactly `i` of the thresholds."""

    feature: str
    # In rising order.
    thresholds: tuple[float, ...]
    # As for `Threshold`, or the branch after the last range, which then takes missing values alone.
    missing: int | None = None
    saw_missing: bool = False

    def bounds(self, branch: int) -> tuple[Threshold | None, Threshold | None]:
        """The test that a branch's values fail and the one that they pass. The branch of missing values has neither."""
        cuts = thresholds_of(self)
        if branch > len(cuts):
            return None, None
        return (cuts[branch - 1] if branch else None), (cuts[branch] if branch < len(cuts) else None)

    @property
    def surrogates(self) -> tuple[Surrogate, ...]:
        return ()

    @property
    def missing_stop(self) -> None:
        return None


class Categories(Record, frozen=True, tag="categories"):
    """Branch `i` for the categories in `groups[i]`."""

    feature: str
    groups: tuple[tuple[str, ...], ...]
    missing: int | None = None
    saw_missing: bool = False
    # The branch of any category in no group. None routes such a category as missing, unless there is an `other_stop`.
    other: int | None = None
    surrogates: tuple[Surrogate, ...] = ()
    missing_stop: Stop | None = None
    other_stop: Stop | None = None


class Presence(Record, frozen=True, tag="presence"):
    """Branch 0 when the value is present, branch 1 when it is missing."""

    feature: str

    @property
    def missing(self) -> int:
        return 1

    @property
    def surrogates(self) -> tuple[Surrogate, ...]:
        return ()

    @property
    def missing_stop(self) -> None:
        return None


Split = Threshold | Ranges | Categories | Presence


def branch_count(split: Split) -> int:
    if isinstance(split, Ranges):
        ranges = len(split.thresholds) + 1
        return ranges + (split.missing == ranges)
    return len(split.groups) if isinstance(split, Categories) else 2


def thresholds_of(split: Split | None) -> list[Threshold]:
    """Each place where a split cuts a number, as a two-way test, in rising order."""
    if isinstance(split, Ranges):
        return [Threshold(split.feature, threshold) for threshold in split.thresholds]
    return [split] if isinstance(split, Threshold) else []


def stops_of(split: Split) -> set[Stop]:
    """The ways in which a row can end at this split."""
    found: set[Stop] = {split.missing_stop} if split.missing_stop else set()
    if isinstance(split, Categories) and split.other_stop:
        found.add(split.other_stop)
    for surrogate in split.surrogates:
        found.update(target for target in surrogate.leads_to if isinstance(target, str))
    return found


def with_surrogates(split: Split) -> list[Split]:
    """The split and then the split of each of its surrogates."""
    return [split, *(surrogate.split for surrogate in split.surrogates)]


def to_float32(value: float) -> float:
    """The nearest 32-bit float; infinite past its range."""
    try:
        return float(FLOAT32.unpack(FLOAT32.pack(value))[0])
    except OverflowError:
        return value * math.inf
