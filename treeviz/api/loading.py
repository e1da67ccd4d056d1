"""Getting trees from a file or from another library's model."""

from collections.abc import Sequence
from typing import Any

from treeviz.api.tree import Tree
from treeviz.errors import OptionError, listing
from treeviz.files import PathLike
from treeviz.importers.importing import import_trees

NAME_KEYWORDS = frozenset({"feature_names", "class_names", "categories", "target", "output_index"})

Members = int | str | Sequence[int] | None


def load(path: PathLike, tree: Members = None, **names: Any) -> Tree:
    """The tree in a model.json, or in any file or folder that an importer reads. See `from_model` for the rest."""
    return as_tree(path, tree, **names)


def from_model(estimator: Any, tree: Members = None, **names: Any) -> Tree:
    """The tree of a fitted scikit-learn, XGBoost or LightGBM model, a nested dict or a DOT graph.

    `tree` picks a member of an ensemble, and `output_index` one output of several, both counted from 0.
    `feature_names` and `class_names` are lists in the model's order, or dicts from old name to new.
    `categories` maps a coded feature to its names: a list in code order, a dict, or a `LabelEncoder`.
    `target` names what is predicted.
    """
    return as_tree(estimator, tree, **names)


def as_tree(source: Any, tree: Members = None, **names: Any) -> Tree:
    """One tree from a Tree, a path or a model."""
    return _trees(source, tree, names, only_one=True)[0]


def as_trees(source: Any, tree: Members = None, **names: Any) -> list[Tree]:
    """The members that `tree` names, such as 3, `range(5)`, "0-4", "0,7" or "all". The source is parsed once."""
    return _trees(source, tree, names, only_one=False)


def _trees(source: Any, tree: Members, names: dict[str, Any], only_one: bool) -> list[Tree]:
    if unknown := names.keys() - NAME_KEYWORDS:
        raise OptionError(f"unknown option {listing(sorted(unknown))}; the names are {listing(sorted(NAME_KEYWORDS))}")
    given = {key: value for key, value in names.items() if value is not None}
    held = source.model if isinstance(source, Tree) else source
    return [
        source if isinstance(source, Tree) and own is held else Tree(own)
        for own in import_trees(held, tree, given, only_one)
    ]
