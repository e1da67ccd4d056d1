"""An amount for each class. Where most of many classes have none, only the others are kept."""

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from typing import TYPE_CHECKING, Annotated, Any

from msgspec import Meta

from treeviz.model.splits import Record

Amount = Annotated[float, Meta(ge=0)]

if TYPE_CHECKING:
    # It is read as a tuple is, and stands wherever one does.
    _Amounts = tuple[float, ...]
else:
    # A Struct cannot inherit from an abstract class.
    _Amounts = type("_Amounts", (), {"__slots__": (), "index": Sequence.index, "count": Sequence.count})


class SparseCounts(Record, _Amounts, frozen=True):
    """A sequence of `size` amounts that are 0, except at the rising positions `at`."""

    size: int
    at: tuple[int, ...]
    amounts: tuple[Amount, ...]

    def __len__(self) -> int:
        return self.size

    def __iter__(self) -> Iterator[float]:
        whole = [0.0] * self.size
        for position, amount in zip(self.at, self.amounts, strict=True):
            whole[position] = amount
        return iter(whole)

    def __getitem__(self, index: Any) -> Any:
        if isinstance(index, slice):
            return tuple(self)[index]
        position = range(self.size)[index]
        found = bisect_left(self.at, position)
        return self.amounts[found] if self.at[found : found + 1] == (position,) else 0.0


Counts = tuple[Amount, ...] | SparseCounts


def positions(counts: Sequence[float]) -> Sequence[int]:
    """The classes that `amounts` gives the amounts of."""
    return counts.at if isinstance(counts, SparseCounts) else range(len(counts))


def amounts(counts: Sequence[float]) -> Sequence[float]:
    """The amounts, perhaps without those that are 0."""
    return counts.amounts if isinstance(counts, SparseCounts) else counts


def added(parts: Iterable[Sequence[float] | None]) -> tuple[float, ...] | None:
    """Each class's total over the parts that have counts; None if none has."""
    return tuple(map(sum, zip(*filter(None, parts), strict=True))) or None
