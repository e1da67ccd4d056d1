"""Finding the column that a name means."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from difflib import get_close_matches
from itertools import count

from treeviz.errors import TableError, listing
from treeviz.notes import warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.expected import Expected
from treeviz.tables.raw import RawTable, brief
from treeviz.tables.text import name_key, tidy


class Names:
    """Exact names match first; then those that differ in spacing; then those that differ in case too."""

    def __init__(self, names: Sequence[str], source: str) -> None:
        self.names, self.source = names, source
        self._indexes: dict[object, dict[str, list[int]]] = {}

    def find(self, name: str) -> int | None:
        """The position of the one column of this name."""
        for key in (str, tidy, name_key):
            if key not in self._indexes:
                self._indexes[key] = defaultdict(list)
                for position, own in enumerate(self.names):
                    self._indexes[key][key(own)].append(position)
            found = self._indexes[key].get(key(name), [])
            if len(found) > 1:
                raise TableError(
                    f"{name!r} could be column {found[0] + 1} or {found[1] + 1} of {self.source} "
                    f"({listing(self.names[position] for position in found)}); "
                    f"type it exactly, or give the columns distinct names with {option('names', ...)}"
                )
            if found:
                return found[0]
        return None

    def twins(self, name: str) -> list[int]:
        """The positions of the columns that have just this name."""
        return [position for position, own in enumerate(self.names) if tidy(own) == tidy(name)]

    def require(self, name: str, purpose: str = "") -> int:
        if (position := self.find(name)) is None:
            close = get_close_matches(name, self.names, 1, 0.8)
            hint = f"did you mean {close[0]!r}? Its" if close else "its"
            raise TableError(f"{self.source} has no column {name!r}{purpose}; {hint} columns are {listing(self.names)}")
        return position


def with_distinct_names(table: RawTable, reading: Reading, expected: Expected) -> RawTable:
    """A second column called `why` becomes `why.1`, as in pandas.

    A name that is ignored stays, so that all its columns are. So does one that a tree expects only once.
    """
    taken = set(map(tidy, table.names))
    if len(taken) == len(table.columns):
        return table
    ignored = set(map(tidy, reading.ignore))
    seen: set[str] = set()
    columns = list(table.columns)
    for position, column in enumerate(table.columns):
        name = tidy(column.name)
        if name in seen and name and name not in ignored:
            free = next(numbered for number in count(1) if (numbered := f"{name}.{number}") not in taken)
            if not expected.records or free in expected.names:
                warn(f"column {position + 1} of {table.source} is called {brief(name)} too; it is now {brief(free)}")
                columns[position] = replace(column, name=free)
                taken.add(free)
        seen.add(name)
    return replace(table, columns=tuple(columns))
