"""What another library's model makes of some values of a feature, before any split sees them."""

from typing import Literal

from treeviz.model.splits import Record

Blank = Literal["None", "NaN"]
# The category that stands for each of Python's blanks, in a model that does not take it as missing.
BLANK_CATEGORIES: dict[Blank, str] = {"None": "<None>", "NaN": "<NaN>"}


class Treatment(Record, frozen=True):
    """Some values of a feature, and what they become. No value has two treatments, except that a fraction's wins."""

    # The numbers from `low` to `high`, numbers that are not whole, one `category`, any category that the feature
    # and its treatments do not name, or a missing value.
    of: Literal["range", "fraction", "category", "unseen", "missing"]
    # An invalid value leaves its row without an answer.
    becomes: Literal["missing", "invalid", "value"]
    # Both ends are in the range. None leaves that end open.
    low: float | None = None
    high: float | None = None
    category: str | None = None
    value: float | str | None = None
