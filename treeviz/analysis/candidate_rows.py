"""A split's candidates, worded for a figure, which may not read the table that they were scored on."""

from collections.abc import Sequence
from typing import NamedTuple


class CandidateRows(NamedTuple):
    """A name and its scores in each row, the best first."""

    head: Sequence[str]
    rows: Sequence[Sequence[str]]
    # The row of the test that the tree makes.
    chosen: int
    notes: Sequence[str]
