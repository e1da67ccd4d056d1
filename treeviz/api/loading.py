"""Getting a tree from a file or from another library's model."""

from typing import Annotated, Unpack

from treeviz.api.tree import Tree
from treeviz.files import PathLike
from treeviz.importers.opening import open_tree
from treeviz.options.declarations import Option, public
from treeviz.options.naming import Members, Model, NamingOptions, OpeningOptions
from treeviz.options.reading import Labels, ReadingOptions, Table


class RecountOptions(OpeningOptions, ReadingOptions, total=False):
    renew: Annotated[bool | None, Option("Whether each node is to predict what these rows say, and not as before.")]


@public()
def load(
    path: Annotated[PathLike, Option("A model.json, or any file or folder that an importer reads.")],
    tree: Members = None,
    **options: Unpack[NamingOptions],
) -> Tree:
    """The tree in a file."""
    return Tree(open_tree(path, {**options, "tree": tree}), [path])


@public()
def from_model(estimator: Model, tree: Members = None, **options: Unpack[NamingOptions]) -> Tree:
    """The tree of a fitted scikit-learn, XGBoost or LightGBM model, a nested dict or a DOT graph."""
    return Tree(open_tree(estimator, {**options, "tree": tree}), [estimator])


@public()
def recount(source: Model, table: Table, y: Labels = None, **options: Unpack[RecountOptions]) -> Tree:
    """The same splits, with the counts, entropy, gain and gain ratio of these rows."""
    from treeviz.dataset.dataset import Dataset

    given = {**options, "data": table, "y": y}
    tree = open_tree(source, given)
    return Tree(Dataset([tree], given).filled(tree, bool(options.get("renew"))), [source, table])
