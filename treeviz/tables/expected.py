"""What the caller knows of a table before it is read."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass

from treeviz.tables.text import name_key, tidy, value_key


@dataclass(frozen=True)
class Expected:
    # Likely names of columns.
    names: Collection[str] = ()
    # For a table that is matched to a tree, the categories of each categorical feature; otherwise None.
    categories: Mapping[str, Collection[str]] | None = None
    # Whether the last column holds classes, which stay as they are typed even if they look like numbers.
    ends_in_classes: bool = False
    # What to call the last column where the user names all the others. None if the target is not in the table.
    last_name: str | None = "class"

    def completed(self, names: Sequence[str], columns: int) -> Sequence[str]:
        """The user's names for a table without a header. Tutorials on ID3 name only the features."""
        if self.last_name and len(names) == columns - 1 and self.last_name not in names:
            return (*names, self.last_name)
        return names

    @property
    def records(self) -> bool:
        """Whether each row is owed an answer, so that one is passed over only if it cannot be a record."""
        return self.categories is not None

    def is_category(self, text: str, column: str | None = None) -> bool:
        """Whether the tree has this category, in a given column or in any."""
        features = (self.categories or {}).items()
        lists = (own for name, own in features if column is None or name_key(name) == name_key(column))
        return value_key(tidy(text)) in {value_key(tidy(category)) for own in lists for category in own}

    def is_categorical(self, column: str) -> bool:
        return name_key(column) in map(name_key, self.categories or ())


NOTHING = Expected()
