"""Matching a table's columns to a tree's features by position, where names cannot do it.

The table must have exactly one column for each feature, apart from the target. A column is known to be the target
if it is read as one, has its name, or comes last and holds words that the last feature cannot.
"""

import re
from collections.abc import Iterable

from treeviz.errors import TableError, listing
from treeviz.model.tree import Tree
from treeviz.notes import note
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.categories import UNKNOWN, Matcher
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.raw import RawColumn, RawTable, auto_name

# What libraries call the columns of a bare array.
_NUMBERED = re.compile(r"(?:x|f|column_|feature[_ ]?|x\[)?(\d{1,9})\]?", re.IGNORECASE)


def are_numbered(names: Iterable[str]) -> bool:
    return all(_NUMBERED.fullmatch(name) for name in names)


def _numbers(names: Iterable[str]) -> list[int]:
    return [int(found[1]) for found in map(_NUMBERED.fullmatch, names) if found]


def knows_only_positions(tree: Tree) -> bool:
    """Whether the features are x0, x1 and so on, as those of a bare array are."""
    return _numbers(feature.name for feature in tree.features) == list(range(len(tree.features)))


def by_position(tree: Tree, raw: RawTable, goal: int | None) -> dict[str, int]:
    """Each feature's column. `goal` is the column that is read as the target, if one is."""
    own = [feature.name for feature in tree.features]
    if _has_training_layout(tree, raw):
        return {name: raw.names.index(name) for name in own}
    is_labelled = goal is not None
    if goal is None:
        goal = _evident_target(tree, raw)
    free = [position for position in range(len(raw.columns)) if position != goal]
    is_array = not raw.named and not raw.is_file
    if len(free) > len(own) and _width_is_unknown(tree) and (is_labelled or is_array):
        free = free[: len(own)]
    if len(free) != len(own):
        raise _wrong_width(own, raw, len(free))
    names = [raw.names[position] for position in free]
    if are_numbered(names) and _numbers(names) != sorted(_numbers(names)):
        raise TableError(
            f"the columns of {raw.source} are matched by position, and their numbers are out of order: "
            f"{listing(names)}; put them in the tree's order, and name them with {option('names', ...)}"
        )
    if raw.named:
        note(f"matched the columns of {raw.source} to the tree's features by position: {listing(names)}")
    return dict(zip(own, free, strict=True))


def _wrong_width(features: list[str], raw: RawTable, count: int) -> TableError:
    mend = "give just those"
    if count > len(features) and raw.named:
        mend = f"leave out the others of {listing(raw.names)} with {option('ignore', ...)}"
    return TableError(
        f"{raw.source} has {count} columns, which are matched by position, and the tree has {len(features)} "
        f"features: {listing(features)}; {mend}, or name the columns with {option('names', ...)}"
    )


def _has_training_layout(tree: Tree, raw: RawTable) -> bool:
    """Whether neither this table nor the one that the tree was learned from has names, and they are laid out alike."""
    used = {tree.target or "", *(feature.name for feature in tree.features)}
    if raw.named or not used.issubset(raw.names):
        return False
    last = max(raw.names.index(name) for name in used)
    # The tree does not record columns that were left out after the last that it uses. IDs and names are words.
    if raw.names[last] != auto_name(last) or not all(holds_words(own, raw) for own in raw.columns[last + 1 :]):
        return False
    target = raw.columns[raw.names.index(tree.target or "")]
    return not tree.labels() or _has_any_of(target, map(str, tree.labels())) or bool(target.empty().all())


def _evident_target(tree: Tree, raw: RawTable) -> int | None:
    has_spare = len(raw.columns) > len(tree.features)
    # A tree that was given its target as a bare array calls it y, which is a likely name for a feature too.
    is_named = tree.target and not are_numbered([tree.target]) and (has_spare or tree.target != "y")
    if raw.named and is_named and tree.target in raw.names:
        return raw.names.index(tree.target)
    if not has_spare or not holds_words(last := raw.columns[-1], raw):
        return None
    if not tree.features or tree.features[-1].kind != "categorical":
        return len(raw.columns) - 1
    classes = (*map(str, tree.labels()), *tree.shown_classes())
    is_target = _has_any_of(last, classes) and not _has_any_of(last, tree.features[-1].categories)
    return len(raw.columns) - 1 if is_target else None


def holds_words(column: RawColumn, raw: RawTable) -> bool:
    """True and false are not words, since they can stand for 1 and 0."""
    is_text = ColumnTyper(raw, Reading()).is_text(column)
    return is_text and not {text.lower() for text in column.texts[:3]} <= {"true", "false"}


def _has_any_of(column: RawColumn, words: Iterable[str]) -> bool:
    found = Matcher(list(dict.fromkeys(words))).positions(column.as_cells(), Reading())
    return max(found, default=UNKNOWN) >= 0


def _width_is_unknown(tree: Tree) -> bool:
    """A drawing or a printout that says `X[1]` does not say how many columns follow the last one tested."""
    sources = {tree.origin.library, tree.origin.model} if tree.origin else set()
    printed = not sources.isdisjoint(("export_graphviz", "export_text", "toDebugString", "DOT", "nested dict"))
    return printed and are_numbered(feature.name for feature in tree.features)
