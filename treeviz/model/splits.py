"""The tests a node can make. Each knows its own operator and where a missing value goes."""

import math
import struct
from typing import Literal

from msgspec import Struct


class Record(Struct, frozen=True, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    """Base of everything that model.json stores."""


class Threshold(Record, frozen=True, tag="threshold"):
    """Branch 0 when `value <op> threshold`, otherwise branch 1."""

    feature: str
    threshold: float
    # The branch that a missing value takes. None shares it among the branches.
    missing: int | None = None
    # Whether that branch was learned from missing values, and so is worth marking in a figure.
    saw_missing: bool = False
    # A shorter number that parts the node's rows as `threshold` does.
    shown: float | None = None
    op: Literal["<=", "<"] = "<="
    # The type a value is rounded to before it is compared.
    precision: Literal["float64", "float32"] = "float64"
    zero_is_missing: bool = False

    def takes_first(self, value: float) -> bool:
        """Whether a number satisfies the test."""
        if self.precision == "float32":
            value = to_float32(value)
        return value <= self.threshold if self.op == "<=" else value < self.threshold


class Categories(Record, frozen=True, tag="categories"):
    """Branch `i` for the categories in `groups[i]`."""

    feature: str
    groups: tuple[tuple[str, ...], ...]
    missing: int | None = None
    saw_missing: bool = False
    # The branch of any category in no group. None routes such a category as missing.
    other: int | None = None


class Presence(Record, frozen=True, tag="presence"):
    """Branch 0 when the value is present, branch 1 when it is missing."""

    feature: str

    @property
    def missing(self) -> int:
        return 1


Split = Threshold | Categories | Presence


def branch_count(split: Split) -> int:
    return len(split.groups) if isinstance(split, Categories) else 2


def to_float32(value: float) -> float:
    """The nearest 32-bit float; infinite past its range."""
    try:
        return float(struct.unpack("<f", struct.pack("<f", value))[0])
    except OverflowError:
        return value * math.inf
