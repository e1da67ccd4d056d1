"""Getting trees from a file or from another library's model."""

import operator
import os
import re
from dataclasses import fields
from typing import Any

from treeviz.api.tree import Tree
from treeviz.errors import OptionError, listing
from treeviz.files import PathLike
from treeviz.importers.naming import Names, named
from treeviz.importers.recognise import open_object, open_path
from treeviz.importers.source import Source, single
from treeviz.notes import note

NAME_KEYWORDS = frozenset(field.name for field in fields(Names))
SPAN = re.compile(r"\s*(\d{1,9})\s*(?:(?:-|–|\.\.)\s*(\d{1,9})\s*)?")

Members = int | range | str | None


def load(path: PathLike, tree: Members = None, **names: Any) -> Tree:
    """The tree in a model.json, or in any file or folder that an importer reads. See `from_model` for the rest."""
    return as_tree(path, tree, **names)


def from_model(estimator: Any, tree: Members = None, **names: Any) -> Tree:
    """The tree of a fitted scikit-learn, XGBoost or LightGBM model, a nested dict or a DOT graph.

    `tree` picks a member of an ensemble, and `output_index` one output of several, both counted from 0.
    `feature_names` and `class_names` are lists in the model's order, or dicts from old name to new.
    `categories` gives a coded feature its names: a list in code order, a dict by code, or a `LabelEncoder`.
    `target` names what is predicted.
    """
    return as_tree(estimator, tree, **names)


def as_tree(source: Any, tree: Members = None, **names: Any) -> Tree:
    """One tree from a Tree, a path or a model."""
    return _trees(source, tree, names, only_one=True)[0]


def as_trees(source: Any, tree: Members = None, **names: Any) -> list[Tree]:
    """The members that `tree` names, such as 3, `range(5)`, "0-4", "0,7" or "all". The source is parsed once."""
    return _trees(source, tree, names, only_one=False)


def _trees(source: Any, tree: Members, keywords: dict[str, Any], only_one: bool) -> list[Tree]:
    if unknown := keywords.keys() - NAME_KEYWORDS:
        raise OptionError(f"unknown option {listing(sorted(unknown))}; the names are {listing(sorted(NAME_KEYWORDS))}")
    names = Names(**keywords)
    if isinstance(source, Tree):
        if tree is None and all(value is None for value in keywords.values()):
            return [source]
        opened = single(source.model)
    else:
        opened = open_path(source) if isinstance(source, str | os.PathLike) else open_object(source)
    members = _members(tree, opened.members)
    if only_one and len(members) > 1:
        raise OptionError(f"one tree is needed here, and {len(members):,} were picked; try --tree {members[0]}")
    output = _output(names.output_index, opened)
    return [Tree(named(opened.read(member, output), names)) for member in members]


def _members(wanted: Any, count: int) -> list[int]:
    if wanted is None:
        if count > 1:
            note(f"the model has {count:,} trees; this is tree 0 alone (--tree picks from 0 to {count - 1})")
        return [0]
    spans = _spans(wanted, count)
    if not spans or not all(spans):
        raise OptionError(f"--tree takes a number such as 3, a range such as 0-4, or all; not {wanted!r}")
    for end in (end for span in spans for end in (span[0], span[-1])):
        if not 0 <= end < count:
            has = f"{count:,} trees, numbered from 0 to {count - 1}" if count > 1 else "one tree, numbered 0"
            raise OptionError(f"there is no tree {end}: the model has {has}")
    return list(dict.fromkeys(member for span in spans for member in span))


def _spans(wanted: Any, count: int) -> list[range]:
    """The ranges that `wanted` names; none if it is not understood."""
    if isinstance(wanted, range):
        return [wanted]
    if isinstance(wanted, str) and wanted.strip().lower() == "all":
        return [range(count)]
    if isinstance(wanted, str):
        matches = [SPAN.fullmatch(part) for part in wanted.split(",")]
        return [range(int(found[1]), int(found[2] or found[1]) + 1) if found else range(0) for found in matches]
    try:
        numbers = map(operator.index, wanted if isinstance(wanted, list | tuple) else [wanted])
        return [range(number, number + 1) for number in numbers]
    except TypeError:
        return []


def _output(wanted: Any, source: Source) -> int:
    last = source.outputs - 1
    if wanted is None:
        if last:
            note(f"the model has {source.outputs} outputs; this is output 0 (--output-index picks from 0 to {last})")
        return 0
    if wanted not in range(source.outputs):
        raise OptionError(f"there is no output {wanted!r}: the model's outputs are numbered from 0 to {last}")
    return int(wanted)
