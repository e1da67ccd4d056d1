"""From a path or a model to finished trees: recognise, pick members, convert, name and check."""

import operator
import os
import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from msgspec.structs import replace

from treeviz.errors import OptionError
from treeviz.importers.common.source import OpenedModel, reading, single
from treeviz.importers.recognise import describe, open_object, open_path, open_string
from treeviz.model.ensemble import Combination, Ensemble, ensemble_of
from treeviz.model.tree import Tree
from treeviz.notes import note, warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option

SPAN = re.compile(r"\s*(\d{1,9})\s*(?:(?:-|–|\.\.)\s*(\d{1,9})\s*)?")


class SentTable(NamedTuple):
    """The table that is to be sent down a tree, or None, and how to read it."""

    data: Any
    reading: Reading


def import_trees(
    model: Any, wanted: Any, keywords: dict[str, Any], only_one: bool, table: SentTable, trust_pickle: bool
) -> list[Tree]:
    """The members of `model` that `wanted` picks, under the names in `keywords`."""
    return _picked(*_open(model, trust_pickle), wanted, keywords, only_one, table)


def import_whole(model: Any, keywords: dict[str, Any], table: SentTable, trust_pickle: bool) -> Tree | Ensemble:
    """All of `model`: an ensemble if it is one, even of one tree."""
    opened, name = _open(model, trust_pickle)
    if isinstance(opened, Tree) or not opened.combine:
        return _picked(opened, name, None, keywords, True, table)[0]
    wanted = keywords.get("output_index")
    with reading(name):
        combination = opened.combine(0)
    if combination.rank is not None or len({term.output for term in combination.terms}) == 1:
        if output := _output(wanted, opened):
            with reading(name):
                combination = opened.combine(output)
    elif wanted is not None:
        raise OptionError(f"{option('output_index', ...)} picks one class's part of a tree; give {option('tree', ...)}")
    # A library's own object holds sound trees, and checking them all would take longer than reading them.
    checked = isinstance(model, str | os.PathLike | Mapping | list)
    parts = [(term.member, term.output) for term in combination.terms]
    trees = list(_converted(opened, parts, keywords, name, table, checked))
    with reading(name):
        return ensemble_of(trees, combination)


def _picked(
    opened: OpenedModel | Tree, name: str, wanted: Any, keywords: dict[str, Any], only_one: bool, table: SentTable
) -> list[Tree]:
    if isinstance(opened, Tree):
        # A member that was saved on its own still answers to its number.
        member = opened.origin.member if opened.origin else None
        wanted = None if member and str(wanted) == str(member.index) else wanted
        if wanted is None and not keywords and (table.data is None or not (opened.origin and opened.origin.coded)):
            return [opened]
        opened = single(opened)
    parts = _parts(opened, wanted, keywords.get("output_index"))
    if only_one and len(parts) > 1:
        raise OptionError(f"one tree is needed here, and {len(parts):,} were picked; try {option('tree', parts[0][0])}")
    return list(_converted(opened, parts, keywords, name, table))


def _open(model: Any, trust_pickle: bool) -> tuple[OpenedModel | Tree, str]:
    if isinstance(model, Tree):
        return model, describe(model)
    if isinstance(model, str) and (opened := open_string(model)):
        return opened, describe(model)
    if isinstance(model, str | os.PathLike):
        return open_path(model, trust_pickle), str(model)
    return open_object(model), describe(model)


def _converted(
    source: OpenedModel,
    parts: Iterable[tuple[int, int]],
    keywords: dict[str, Any],
    name: str,
    table: SentTable,
    checked: bool = True,
) -> Iterator[Tree]:
    """The tree of each pair of a member and an output."""
    from treeviz.importers.codes import LostNames, with_words
    from treeviz.importers.common.finishing import finish
    from treeviz.importers.naming import GivenNames, named

    with reading(name):
        source, keywords = with_words(source, keywords, *table)
    names = GivenNames(**keywords)
    lost = LostNames(source.coded, keywords.get("categories"), table.data)
    combinations: dict[int, tuple[Combination, dict[tuple[int, int], int]]] = {}
    for member, output in parts:
        with reading(name):
            tree = source.read(member, output)
            if source.combine and tree.origin and tree.origin.member:
                if output not in combinations:
                    how = source.combine(output)
                    combinations[output] = how, {(term.member, term.output): term.score for term in how.terms}
                how, scores = combinations[output]
                tree = _as_member(tree, how, scores.get((member, output), 0), output if source.outputs > 1 else None)
        tree = lost.settled(tree, named(tree, names, source.all_features))
        with reading(name):
            tree = finish(tree) if checked else tree
        yield tree
    lost.report()


def _as_member(tree: Tree, how: Combination, score: int, output: int | None) -> Tree:
    """The tree with its ensemble's rule, link and base score, so that it can be understood alone."""
    assert tree.origin and tree.origin.member
    # Scores that are scaled before the link are not on its scale: they are not log-odds, say.
    member = replace(tree.origin.member, rule=how.rule, link=None if how.obstacle or how.scale != 1 else how.link)
    if how.base and how.base[score] and not how.obstacle:
        member = replace(member, base=how.base[score])
    if output is not None and len(how.base) < 2 and member.output is None:
        member = replace(member, output=str(output))
    return replace(tree, origin=replace(tree.origin, member=member))


def _parts(source: OpenedModel, wanted: Any, wanted_output: Any) -> list[tuple[int, int]]:
    """Each member that is picked, with its output."""
    if not source.output_of:
        members = _members(wanted, source.members)
        output = _output(wanted_output, source)
        return [(member, output) for member in members]
    if wanted_output is None:
        return [(member, source.output_of[member]) for member in _members(wanted, source.members)]
    output = _output(wanted_output, source)
    own = [member for member, serves in enumerate(source.output_of) if serves == output]
    members = _members(wanted, source.members, own[0] if own else 0)
    if not (kept := [(member, output) for member in members if source.output_of[member] == output]):
        raise OptionError(f"tree {members[0]} predicts output {source.output_of[members[0]]}, not output {output}")
    return kept


def _members(wanted: Any, count: int, first: int = 0) -> list[int]:
    if wanted is None:
        if count > 1:
            others = f"{option('tree', ...)} picks from 0 to {count - 1}"
            warn(f"the model has {count:,} trees; this is tree {first} alone ({others})")
        return [first]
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
