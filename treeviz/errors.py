"""The errors a user can cause. Each message is one line that names the cause and the mend."""

from collections.abc import Iterable


class TreevizError(Exception):
    """Base of every error that a user can cause."""


class TableError(TreevizError, ValueError):
    """A table cannot be read, is ambiguous, or does not suit the tree."""


class ModelError(TreevizError, ValueError):
    """A model is damaged, too new, or of a kind that treeviz does not read."""


class NotAModel(ModelError):
    """A file or object is no model at all, such as a table, a figure or a program's settings."""


class OptionError(TreevizError, ValueError):
    """An option has a value that cannot be used."""


class OutputError(TreevizError):
    """A figure or file cannot be produced."""


def listing(names: Iterable[object], most: int = 12) -> str:
    """Quoted names for a message, cut short with a count when there are many."""
    quoted = [repr(name) for name in names]
    rest = f" and {len(quoted) - most:,} more" if len(quoted) > most else ""
    return ", ".join(quoted[:most]) + rest
