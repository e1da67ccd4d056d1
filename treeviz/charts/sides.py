"""What a side of a plot measures, so that matplotlib Axes can be given the same coordinates."""

from typing import NamedTuple


class Side(NamedTuple):
    # The places of the side's two ends, from the left or from the bottom. On a linear side a place is a value.
    start: float
    end: float
    # Whether the place of a value is its log10.
    is_log: bool = False
    # Of a logarithmic side that holds zero, the value below which it turns linear. A place is log1p(value / knee).
    knee: float | None = None
    # Of a side with categories, the names at 0, 1 and so on.
    names: tuple[str, ...] = ()
