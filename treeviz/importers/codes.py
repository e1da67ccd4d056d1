"""Categories whose names a model did not keep. A table's 2 need not be code 2, so no row is routed by a guess."""

from collections.abc import Collection, Mapping
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError, listing
from treeviz.importers.common.source import OpenedModel
from treeviz.importers.naming import GivenNames, named
from treeviz.model.tree import Tree
from treeviz.notes import warn
from treeviz.options.spelling import option


def with_words(source: OpenedModel, keywords: dict[str, Any], table: Any) -> tuple[OpenedModel, dict[str, Any]]:
    """A hash is named by finding it among the words of `categories` or of a frame, in whatever order they come."""
    given: Any = keywords.get("categories") or {}
    if not source.knowing or not isinstance(given, Mapping):
        return source, keywords
    words = [word for name, own in given.items() if name in source.coded for word in _listed(own)]
    for name in source.coded.intersection(getattr(table, "columns", ())):
        words += set(table[name])
    rest = {name: own for name, own in given.items() if name not in source.coded}
    return source.knowing(sorted(set(map(str, words)))) if words else source, keywords | {"categories": rest or None}


def _listed(names: Any) -> Any:
    return getattr(names, "classes_", names)


class LostNames:
    """`coded` are the features concerned, `given` the user's `categories`, and `table` one to be sent down."""

    def __init__(self, coded: Collection[str], given: Any, table: Any) -> None:
        self.coded, self.given, self.table = coded, given or {}, table
        self.unnamed: dict[str, None] = {}

    def settled(self, read: Tree, tree: Tree) -> Tree:
        """`tree`, which is `read` under the user's names, with those that a pandas table has. It lists the rest."""
        if not self.coded or not tree.origin:
            return tree
        coded = [new for old, new in zip(read.features, tree.features, strict=False) if old.name in self.coded]
        coded.sort(key=lambda feature: feature.kind != "categorical")
        # A number is only suspected of being an ordered category, until the user says which one was.
        is_told = any(feature.name in self.given for feature in coded)
        tested = {feature.name for feature in tree.tested_features()}
        left, found = [], {}
        for feature in (f for f in coded if f.name in tested and f.name not in self.given):
            dtype = self._dtype(feature.name)
            if hasattr(dtype, "ordered"):
                found[feature.name] = list(dtype.categories)
            elif feature.kind == "categorical" or (dtype is None and not is_told):
                left.append(feature.name)
        self.unnamed.update(dict.fromkeys(left))
        tree = replace(tree, origin=replace(tree.origin, coded=tuple(left)))
        return named(tree, GivenNames(categories=found)) if found else tree

    def _dtype(self, name: str) -> Any:
        dtypes = getattr(self.table, "dtypes", None)
        columns = dtypes.items() if dtypes is not None and hasattr(dtypes, "items") else ()
        return next((dtype for own, dtype in columns if name in (str(own), str(own).replace(" ", "_"))), None)

    def report(self) -> None:
        if not self.unnamed:
            return
        first, spelled = next(iter(self.unnamed)), option("categories", ...)
        is_keyword = spelled.endswith("...")
        mend = spelled.replace("...", f"{{{first!r}: [...]}}") if is_keyword else f"{spelled} {first}=A,B,..."
        lost = f"the model lost the category names of {listing(self.unnamed)}"
        if self.table is not None:
            raise ModelError(f"{lost}, so a table's values cannot be matched to its codes; give them with {mend}")
        warn(f"{lost}, so codes are shown; give them with {mend}")
