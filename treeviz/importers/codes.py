"""Categories whose names a model did not keep. A table's 2 need not be code 2, so no row is routed by a guess."""

import dataclasses
from collections.abc import Collection, Iterable, Mapping
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError, OptionError, listing
from treeviz.importers.common.source import DUMPED_FLAG, OpenedModel
from treeviz.importers.levels import abridges_levels
from treeviz.importers.naming import GivenNames, named
from treeviz.model.tree import Tree
from treeviz.notes import warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option


def with_words(
    source: OpenedModel, keywords: dict[str, Any], table: Any, reading: Reading
) -> tuple[OpenedModel, dict[str, Any]]:
    """For a model that keeps only hashes of its categories: the model with their names, and the other keywords.

    The names are sought among the words of `categories` and of the table, in whatever order they come.
    """
    given: Any = keywords.get("categories") or {}
    if not source.knowing or not isinstance(given, Mapping):
        return source, keywords
    words = [word for name, own in given.items() if name in source.coded for word in _listed(name, own)]
    if table is not None:
        words += _words_in(table, source.coded, reading)
    rest = {name: own for name, own in given.items() if name not in source.coded}
    if words:
        source = source.knowing(sorted(set(map(str, words))))
    return source, keywords | {"categories": rest or None}


def _words_in(table: Any, features: Collection[str], reading: Reading) -> list[str]:
    """Each distinct cell of these features' columns; of every column of text, if the table names them otherwise."""
    from treeviz.tables.raw import text_of
    from treeviz.tables.sources import open_table

    columns = open_table(table, dataclasses.replace(reading, categorical=tuple(features))).columns
    own = [column.as_cells() for column in columns if column.name in features]
    if len(own) < len(features):
        own += (column for column in columns if column.cells)
    return [text_of(cell) for column in own for cell in column.cells or ()]


def _listed(feature: str, names: Any) -> Iterable[Any]:
    listed = getattr(names, "classes_", names)
    if not isinstance(listed, Iterable):
        raise OptionError(f"give the categories of {feature!r} as a list; not {names!r}")
    return listed


class LostNames:
    """Finds names for the `coded` features in the user's categories or in a table, and reports those still without."""

    def __init__(self, coded: Collection[str], given: Any, table: Any) -> None:
        self.coded, self.given, self.table = coded, given or {}, table
        # The codes of each tested feature that is still without names.
        self.unnamed: dict[str, tuple[str, ...]] = {}
        self.is_printed = False

    def settled(self, read: Tree, tree: Tree) -> Tree:
        """`tree` with the category names that a pandas table has, and with the unnamed features in its origin.

        `read` is the same tree before the user's names were applied.
        """
        if not self.coded or not tree.origin:
            return tree
        self.is_printed = abridges_levels(tree)
        coded = [new for old, new in zip(read.features, tree.features, strict=False) if old.name in self.coded]
        coded.sort(key=lambda feature: feature.kind != "categorical")
        # A number is only suspected of being an ordered category, until the user says which one was.
        is_told = any(feature.name in self.given for feature in coded)
        tested = {feature.name for feature in tree.tested_features()}
        left, found = [], {}
        for feature in (f for f in coded if f.name in tested and f.name not in self.given):
            dtype = self._dtype(feature.name)
            # R's order of levels need not be that of an unordered column.
            has_order = getattr(dtype, "ordered", False) if self.is_printed else hasattr(dtype, "ordered")
            if has_order and feature.categories != DUMPED_FLAG:
                found[feature.name] = list(dtype.categories)
            elif feature.kind == "categorical" or (dtype is None and not is_told):
                left.append(feature.name)
        self.unnamed.update((feature.name, feature.categories) for feature in coded if feature.name in left)
        origin = replace(tree.origin, coded=tuple(left))
        return replace(named(tree, GivenNames(categories=found)) if found else tree, origin=origin)

    def _dtype(self, name: str) -> Any:
        dtypes = getattr(self.table, "dtypes", None)
        columns = dtypes.items() if dtypes is not None and hasattr(dtypes, "items") else ()
        return next((dtype for own, dtype in columns if name in (str(own), str(own).replace(" ", "_"))), None)

    def report(self) -> None:
        if not self.unnamed:
            return
        first = next(iter(self.unnamed))
        if self.unnamed[first] == DUMPED_FLAG:
            lost = f"a dump does not say whether yes is 0 or 1 for the flag {first!r}"
            unmatched, shown = "a table's rows cannot be sent down it", "yes and no are shown"
            dense = _categories_option(first, "[0, 1]", "0,1")
            mend = f"pass the file that save_model writes or, if it was trained on a dense table, give {dense}"
        elif self.is_printed:
            lost = f"the printout does not name each level of {listing(self.unnamed)}"
            unmatched, shown = "a table's values cannot be matched to its branches", "they are shown as printed"
            mend = f"list them as levels() does in R, with {_categories_option(first, '[...]', 'A,B,...')}"
        else:
            lost = f"the model lost the category names of {listing(self.unnamed)}"
            unmatched, shown = "a table's values cannot be matched to its codes", "codes are shown"
            mend = f"give them with {_categories_option(first, '[...]', 'A,B,...')}"
        if self.table is not None:
            raise ModelError(f"{lost}, so {unmatched}; {mend}")
        warn(f"{lost}, so {shown}; {mend}")


def _categories_option(feature: str, as_list: str, as_flag: str) -> str:
    spelled = option("categories", ...)
    if spelled.endswith("..."):
        return spelled.replace("...", f"{{{feature!r}: {as_list}}}")
    return f"{spelled} {feature}={as_flag}"
