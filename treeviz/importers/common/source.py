"""`OpenedModel`, which every reader returns, and the small helpers that readers share."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from math import isclose, isfinite
from typing import Any, NamedTuple

from treeviz.errors import ModelError
from treeviz.model.ensemble import Combination
from treeviz.model.origin import Member
from treeviz.model.tree import Feature, Label, Tree

# A count in a file says how much to allocate, so it is checked first.
MAX_FEATURES = 5_000_000
MAX_CLASSES = 100_000
MAX_CATEGORIES = 1_000_000

# The categories of a flag whose dump does not say which of its branches takes the 1s.
DUMPED_FLAG = ("yes", "no")

LONG_WORD = r"([^\s/\\']{80})[^\s/\\']+"


class OpenedModel(NamedTuple):
    """A parsed model, whose trees are converted only when they are asked for."""

    # Takes the positions of a member and of an output.
    read: Callable[[int, int], Tree]
    members: int = 1
    outputs: int = 1
    # Features whose categories had names that the model does not keep.
    coded: frozenset[str] = frozenset()
    # False where the source mentions only the features that it tests.
    all_features: bool = True
    # How the members answer together, for the output at a position. None for a lone tree.
    combine: Callable[[int], Combination] | None = None
    # Each member's output, where a member serves one alone.
    output_of: Sequence[int] = ()
    # For a model that keeps hashes of its categories: the same model, with the names of those among these words.
    knowing: Callable[[Sequence[str]], "OpenedModel"] | None = None


def single(tree: Tree) -> OpenedModel:
    return OpenedModel(lambda member, output: tree, coded=frozenset(tree.origin.coded if tree.origin else ()))


def member_of(index: int, count: int, classes: Sequence[Label] = (), group: int | None = None) -> Member:
    """A booster tree's place. It adds to the score of the class at `group`, or by default of the second of two."""
    if group is None and len(classes) == 2:
        group = 1
    return Member(index, count, str(classes[group]) if classes and group is not None else None)


def within(count: Any, limit: int, what: str) -> int:
    if not 0 <= int(count) <= limit:
        raise ModelError(f"it has {int(count):,} {what}, and the limit is {limit:,}")
    return int(count)


def numbered(count: Any, prefix: str = "x") -> list[str]:
    """Names for columns that have none."""
    return [f"{prefix}{index}" for index in range(within(count, MAX_FEATURES, "features"))]


def class_numbers(count: Any) -> tuple[Label, ...]:
    return tuple(range(within(count, MAX_CLASSES, "classes")))


def numeric(names: Sequence[str]) -> tuple[Feature, ...]:
    return tuple(Feature(name, "numeric") for name in names)


def at(items: Sequence[Any], index: int) -> Any:
    """Indexing that does not count from the end, for positions read from a file."""
    if index < 0:
        raise IndexError(f"position {index}")
    return items[index]


def set_bits(words: Sequence[int]) -> list[int]:
    """The members of a bitset kept in 32-bit words."""
    return [32 * index + bit for index, word in enumerate(words) if word for bit in range(32) if word >> bit & 1]


def is_a(model: Any, *names: str) -> bool:
    """`isinstance` by class name, which needs no import of the model's library."""
    return any(base.__name__ in names for base in type(model).__mro__)


def label_of(value: Any) -> Label:
    """A class label as a plain Python value."""
    if isinstance(value, bytes):
        return value.decode(errors="replace")
    if hasattr(value, "dtype") and value.dtype.kind in "biuf":
        # A 32-bit 0.2 is the 0.2 that was typed, and not 0.20000000298.
        value = float(str(value)) if value.dtype.kind == "f" else value.item()
    if hasattr(value, "dtype") and value.dtype.kind == "m" and value == value:
        # In ticks, which is how a table's durations reach scikit-learn's trees.
        return int(value.astype("int64"))
    return value if type(value) in (bool, int, float) else str(value)


def text_of(value: Any) -> str:
    """A category as a table spells it: 1.0 and 1 are the same code."""
    label = label_of(value)
    return str(int(label)) if isinstance(label, float) and label.is_integer() else str(label)


def whole(amount: float) -> float:
    """The nearest whole number, if only rounding error sets the amount apart from it; otherwise the amount."""
    if not isfinite(amount):
        return amount
    nearest = round(amount)
    return float(nearest) if isclose(amount, nearest, rel_tol=1e-12) else amount


@contextmanager
def reading(name: str) -> Iterator[None]:
    """Adds the file's name to a reader's refusal. Any other exception is a bug of ours, and passes unchanged."""
    try:
        yield
    except ModelError as cause:
        # The message may quote a label of any length.
        message = re.sub(LONG_WORD, r"\1…", str(cause))
        raise type(cause)(f"cannot read {name}: {message}") from None
