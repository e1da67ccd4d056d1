"""How a column's values were written in the table that a tree was learned from."""

from typing import Literal

from treeviz.model.splits import Record


class Notation(Record, frozen=True):
    """Later tables are read by it, and conditions are printed in it."""

    # What stands before and after each number, with any space between: "$" in $5, "%" in 5%, " kg" in 5 kg.
    prefix: str = ""
    unit: str = ""
    # Whether every value is known to be a whole number, and whether those are only 0 and 1.
    whole: bool = False
    flag: bool = False
    # Whether the categories are listed in an order that means something.
    ordered: bool = False
    # Of a date feature that holds less than whole dates. A time of day is a fraction of the day 1970-01-01.
    moment: Literal["month", "time"] | None = None


PLAIN = Notation()
