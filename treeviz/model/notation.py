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
    # Whether they are whole and none is negative, so that `≤ 0` is `= 0`.
    tally: bool = False
    # Of a tested feature: whether no value has more than two decimals, so that money can be cut at a whole cent.
    cents: bool = False
    # Whether the categories are listed in an order that means something.
    ordered: bool = False
    # A hash of each of them, in that order, for a feature that no split tests and that therefore lists none.
    order: tuple[str, ...] = ()
    # Of a date feature that holds less than whole dates. A time of day is a fraction of the day 1970-01-01.
    moment: Literal["month", "time"] | None = None
    # Whether the numbers lie between -1 and 1 and are not all whole, so that a later 45% stands for 0.45.
    fraction: bool = False

    # What settles a later 1,125 or 01/02/2024, where its own table does not. A decimal point goes without saying.
    decimal: Literal[".", ","] | None = None
    thousands: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    # The markers of a missing value that the user chose, in place of the usual ones.
    missing: tuple[str, ...] | None = None
    # Whether words among the numbers were read as missing.
    lenient: bool = False
    # Whether categories were kept as they were typed, with no spellings merged.
    exact: bool = False
    # For generated code: whether spaces around cells were dropped, and each other spelling with its category.
    padded: bool = False
    spellings: tuple[tuple[str, str], ...] = ()

    @property
    def symbol(self) -> str:
        """The unit or currency, on whichever side it stands."""
        return (self.prefix + self.unit).strip()


PLAIN = Notation()
# What a notation says of every value, and so holds of more rows only if it holds of them too.
OF_ALL_VALUES = ("whole", "flag", "tally", "cents")
