"""Getting a tree from a file or from another library's model."""

from typing import TYPE_CHECKING, Annotated, Unpack

from treeviz.api.tree import Tree
from treeviz.files import PathLike
from treeviz.importers.opening import open_tree
from treeviz.options.commands import NAMING, RECOUNT, Recounting
from treeviz.options.declarations import Option, filled, public
from treeviz.options.given import Options
from treeviz.options.naming import Members, Model
from treeviz.options.reading import Labels, Table

if TYPE_CHECKING:
    from treeviz.api import keywords


@public(NAMING)
def load(
    path: Annotated[PathLike, Option("A model.json, or any file or folder that an importer reads.")],
    tree: Members = None,
    **options: "Unpack[keywords.NamingKeywords]",
) -> Tree:
    """The tree in a file."""
    return Tree(open_tree(path, Options.of(options, tree=tree)), [path])


@public(NAMING)
def from_model(estimator: Model, tree: Members = None, **options: "Unpack[keywords.NamingKeywords]") -> Tree:
    """The tree of a fitted scikit-learn, XGBoost or LightGBM model, a nested dict or a DOT graph."""
    return Tree(open_tree(estimator, Options.of(options, tree=tree)), [estimator])


@public(RECOUNT)
def recount(source: Model, table: Table, y: Labels = None, **options: "Unpack[keywords.RecountKeywords]") -> Tree:
    """The same splits, with the counts, entropy, gain and gain ratio of these rows."""
    from treeviz.dataset.dataset import Dataset

    given = Options.of(options, data=table, y=y)
    tree = open_tree(source, given)
    return Tree(Dataset([tree], given).filled(tree, filled(Recounting, options).renew), [source, table])
