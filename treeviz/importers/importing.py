"""From a path or a model to finished trees: recognise, pick members, convert, name and check."""

import operator
import os
import re
from collections.abc import Iterator
from typing import Any

from treeviz.errors import OptionError, listing
from treeviz.importers.recognise import describe, open_object, open_path, open_string
from treeviz.importers.source import OpenedModel, reading, single
from treeviz.model.tree import Tree
from treeviz.notes import note, warn
from treeviz.options.spelling import option

SPAN = re.compile(r"\s*(\d{1,9})\s*(?:(?:-|–|\.\.)\s*(\d{1,9})\s*)?")


def import_trees(model: Any, wanted: Any, keywords: dict[str, Any], only_one: bool) -> list[Tree]:
    """The members of `model` that `wanted` picks, under the names in `keywords`."""
    opened, name = _open(model)
    if isinstance(opened, Tree):
        # A member that was saved on its own still answers to its number.
        member = opened.origin.member if opened.origin else None
        wanted = None if member and str(wanted) == str(member.index) else wanted
        if wanted is None and not keywords:
            return [opened]
        opened = single(opened)
    members = _members(wanted, opened.members)
    if only_one and len(members) > 1:
        raise OptionError(
            f"one tree is needed here, and {len(members):,} were picked; try {option('tree', members[0])}"
        )
    return list(_converted(opened, members, keywords, name))


def _open(model: Any) -> tuple[OpenedModel | Tree, str]:
    if isinstance(model, Tree):
        return model, describe(model)
    if isinstance(model, str) and (opened := open_string(model)):
        return opened, describe(model)
    if isinstance(model, str | os.PathLike):
        return open_path(model), str(model)
    return open_object(model), describe(model)


def _converted(source: OpenedModel, members: list[int], keywords: dict[str, Any], name: str) -> Iterator[Tree]:
    from treeviz.importers.finishing import finish
    from treeviz.importers.naming import GivenNames, named

    names = GivenNames(**keywords)
    output = _output(names.output_index, source)
    unnamed: dict[str, None] = {}
    for member in members:
        with reading(name):
            tree = source.read(member, output)
        coded = {index for index, feature in enumerate(tree.features) if feature.name in source.coded}
        tree = named(tree, names, source.all_features)
        with reading(name):
            tree = finish(tree)
        for feature in (f for index, f in enumerate(tree.features) if index in coded and f.categories):
            if feature.name not in (names.categories or {}):
                unnamed[feature.name] = None
        yield tree
    if unnamed:
        first, spelled = next(iter(unnamed)), option("categories", ...)
        is_keyword = spelled.endswith("...")
        mend = spelled.replace("...", f"{{{first!r}: [...]}}") if is_keyword else f"{spelled} {first}=A,B,..."
        warn(f"the model lost the category names of {listing(unnamed)}, so codes are shown; give them with {mend}")


def _members(wanted: Any, count: int) -> list[int]:
    if wanted is None:
        if count > 1:
            others = f"{option('tree', ...)} picks from 0 to {count - 1}"
            note(f"the model has {count:,} trees; this is tree 0 alone ({others})")
        return [0]
    spans = _spans(wanted, count)
    if not spans or not all(spans):
        raise OptionError(
            f"{option('tree', ...)} takes a number such as 3, a range such as 0-4, or all; not {wanted!r}"
        )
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


def _output(wanted: Any, source: OpenedModel) -> int:
    last = source.outputs - 1
    if wanted is None:
        if last:
            others = f"{option('output_index', ...)} picks from 0 to {last}"
            note(f"the model has {source.outputs} outputs; this is output 0 ({others})")
        return 0
    if wanted not in range(source.outputs):
        raise OptionError(f"there is no output {wanted!r}: the model's outputs are numbered from 0 to {last}")
    return int(wanted)
