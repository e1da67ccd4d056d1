"""The training rows and the test rows of a chart, each under the name that is true of it."""

from typing import Literal, NamedTuple

from treeviz.dataset.dataset import Dataset, in_table, other_table, stand_in
from treeviz.dataset.parts import divided, refuse_shares
from treeviz.errors import OptionError
from treeviz.model.ensemble import Ensemble
from treeviz.model.tree import Tree
from treeviz.notes import warn
from treeviz.options.given import Options
from treeviz.options.spelling import option

# Rows are "given" if nothing says that the model learned from them, or that they were kept from it.
Role = Literal["training", "test", "given"]


class Sample(NamedTuple):
    role: Role
    dataset: Dataset


def samples(model: Tree | Ensemble, options: Options) -> list[Sample]:
    """Those of the options `data` and `test`, in that order; or the two parts of a table that `fit` divided."""
    tables, tree = options.tables, stand_in(model)
    if tables.data is None and tables.test is None:
        raise OptionError(f"this chart needs rows: add {option('data', 'TABLE')}, {option('test', 'TABLE')} or both")
    found = []
    if tables.data is None:
        refuse_shares(options)
    else:
        dataset, options, _ = divided([model], options)
        dataset.rows(tree)
        found.append(Sample(_role(model, dataset, options.tables.test is not None), dataset))
    if options.tables.test is not None:
        with in_table("test"):
            dataset = other_table(model, options, options.tables.test, is_weighted=True)
            dataset.rows(tree)
        if _role(model, dataset, False) == "training":
            warn(f"{option('test')} is the very table that the tree was learned from, so it is no test of it")
        found.append(Sample("test", dataset))
    return found


def _role(model: Tree | Ensemble, dataset: Dataset, has_test: bool) -> Role:
    """Beside test rows, a table is taken for the training table unless the model knows better."""
    relation = dataset.relation(model) if isinstance(model, Tree) else "imported"
    if relation == "imported":
        return "training" if has_test else "given"
    return "given" if relation == "other" else "training"
