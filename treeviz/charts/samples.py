"""The training rows and the test rows of a chart, each under the name that is true of it."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal, NamedTuple

from treeviz.dataset.dataset import Dataset, stand_in
from treeviz.dataset.parts import divided, refuse_shares
from treeviz.errors import OptionError, TableError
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
        with in_test_table():
            dataset = _test_table(model, options)
            dataset.rows(tree)
        if _role(model, dataset, False) == "training":
            warn(f"{option('test')} is the very table that the tree was learned from, so it is no test of it")
        found.append(Sample("test", dataset))
    return found


def _test_table(model: Tree | Ensemble, options: Options) -> Dataset:
    """It has the target and the weights that were named, but not those that came as arrays for the other table."""
    tables = options.tables
    if isinstance(tables.test, Dataset):
        return tables.test
    table, y = tables.test if isinstance(tables.test, tuple) and len(tables.test) == 2 else (tables.test, None)
    target = tables.y if isinstance(tables.y, str) else tables.target
    weights = tables.weights if isinstance(tables.weights, str) or tables.data is None else None
    return Dataset([model], options.with_tables(data=table, y=y, target=target if y is None else None, weights=weights))


@contextmanager
def in_test_table() -> Iterator[None]:
    try:
        yield
    except TableError as cause:
        raise TableError(f"in the test table: {cause}") from cause


def _role(model: Tree | Ensemble, dataset: Dataset, has_test: bool) -> Role:
    """Beside test rows, a table is taken for the training table unless the model knows better."""
    relation = dataset.relation(model) if isinstance(model, Tree) else "imported"
    if relation == "imported":
        return "training" if has_test else "given"
    return "given" if relation == "other" else "training"
