"""From a caller's source and options to its trees, and to the files that must not be overwritten on the way."""

import os
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from treeviz.errors import OptionError
from treeviz.importers.importing import SentTable, import_trees, import_whole
from treeviz.importers.recognise import OWN
from treeviz.model.ensemble import Ensemble
from treeviz.model.tree import Tree
from treeviz.options.given import Options


class HeldTree:
    """A tree in a user's hands, which remembers the files that it came from."""

    def __init__(self, model: Tree, inputs: Iterable[object] = ()) -> None:
        self.model, self._inputs = model, input_files(inputs)


def open_trees(source: object, options: Options, only_one: bool = False) -> list[Tree]:
    """The members that `tree` picks, under the user's names."""
    return import_trees(
        _model(source), options.opening.tree, _names(options), only_one, _table(options), _trusts(options)
    )


def open_whole(source: object, options: Options) -> Tree | Ensemble:
    """What answers for `source`: the member that `tree` picks, or else the whole model."""
    if options.opening.tree is not None:
        return open_tree(source, options)
    return import_whole(_model(source), _names(options), _table(options), _trusts(options))


def _model(source: object) -> object:
    return source.model if isinstance(source, HeldTree) else source


def _table(options: Options) -> SentTable:
    return SentTable(options.tables.data, options.reading)


def _trusts(options: Options) -> bool:
    return options.opening.trust_pickle is True


def _names(options: Options) -> dict[str, Any]:
    """With a table at hand, `target` is a column of that, unless the target's values are given apart."""
    opening = options.opening
    tables = options.tables
    is_apart = tables.y is not None and not isinstance(tables.y, str)
    names = {
        "target": tables.target if tables.data is None or is_apart else None,
        "feature_names": opening.feature_names,
        "class_names": opening.class_names,
        "categories": opening.categories,
        "output_index": opening.output_index,
    }
    return {name: value for name, value in names.items() if value is not None}


def open_tree(source: object, options: Options) -> Tree:
    return open_trees(source, options, only_one=True)[0]


def input_files(arguments: Iterable[object]) -> tuple[str, ...]:
    """The files among a call's arguments, and those that its trees came from. No table is held on to."""
    files: list[str] = []
    for argument in arguments:
        if isinstance(argument, HeldTree):
            files += argument._inputs
        elif isinstance(argument, str) and argument == "-":
            files.append(argument)
        elif isinstance(argument, str | os.PathLike) and os.path.isfile(argument):  # noqa: PTH113 (never raises)
            files.append(str(Path(argument).absolute()))
    return tuple(files)


def inputs_of(options: Options, *sources: object) -> tuple[str, ...]:
    tables, style = options.tables, options.style
    return input_files([*sources, tables.data, tables.validation, tables.test, style.style, style.own.font])


def check_node(tree: Tree, node: int) -> int:
    if node >= len(tree.nodes):
        raise OptionError(f"there is no node {node}; this tree's nodes are 0 to {len(tree.nodes) - 1}")
    return node


def is_own_model(path: str) -> bool:
    if not Path(path).is_file():
        return False
    with Path(path).open("rb") as file:
        return bool(OWN.match(file.read(100).decode("latin-1")))
