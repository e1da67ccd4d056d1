"""A split as a person types it: `glucose`, `glucose <= 140`, `colour in red,blue` or `age is missing`."""

import re
from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from treeviz.dataset.features import tested_values
from treeviz.errors import OptionError, TableError, listing
from treeviz.importers.handmade.labels.conditions import NARROW, SYMBOLS
from treeviz.model.splits import Categories, Presence, Split, Threshold
from treeviz.model.tree import Feature, Tree
from treeviz.options.reading import Reading
from treeviz.options.values import CommaList
from treeviz.tables.categories import Matcher
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.names import Names
from treeviz.tables.raw import RawTable, brief, from_cells

SIGN = re.compile(rf"{'|'.join(SYMBOLS)}|==?|!=|≠|[∈∉]| (?:not )?in | is (?:missing|present)\s*$", re.IGNORECASE)


class TypedTest(NamedTuple):
    feature: str
    # None where only the column was named. A split of categories lists every category of the table.
    split: Split | None = None


def typed_test(text: str, tree: Tree, other_names: Mapping[str, str], reading: Reading) -> TypedTest:
    """`other_names` has what the table calls the features that the tree knows only by position."""
    features = tree.features_by_name()
    features |= {name: features[own] for own, name in other_names.items()}
    names = Names(list(features), "the tree")
    if (whole := names.find(text.strip())) is not None:
        return TypedTest(features[names.names[whole]].name)
    # A name may itself hold a sign, so the test starts at the first sign that follows a name.
    signs = list(SIGN.finditer(text.translate(NARROW)))
    named = (sign for sign in signs if names.find(text[: sign.start()].strip()) is not None)
    found = next(named, signs[0] if signs else None)
    feature = features[names.names[names.require(text[: found.start() if found else None].strip())]]
    assert found is not None
    sign = found[0].strip().lower()
    value = text[found.end() :].strip()
    if sign.startswith("is "):
        return TypedTest(feature.name, Presence(feature.name))
    if feature.kind == "categorical":
        return TypedTest(feature.name, _of_categories(feature, sign, value, reading))
    if sign not in SYMBOLS:
        raise OptionError(f"{feature.name!r} is {feature.kind}, so compare it with <=, <, >= or >")
    threshold = _number(tree, feature, value, reading)
    return TypedTest(feature.name, Threshold(feature.name, threshold, op="<=" if SYMBOLS[sign] in ("<=", ">") else "<"))


def _number(tree: Tree, feature: Feature, text: str, reading: Reading) -> float:
    """Read as a cell of the column would be, so that it may be a date, a price or a percentage."""
    typer = ColumnTyper(RawTable((), 1, "the test"), reading)
    try:
        (number,) = tested_values(tree, replace(feature, treatments=()), from_cells(feature.name, [text]), typer)
    except TableError:
        number = np.nan
    if not np.isfinite(number):
        raise OptionError(f"{brief(text)} is not a {'date' if feature.kind == 'date' else 'number'}; give one test")
    return float(number)


def _of_categories(feature: Feature, sign: str, value: str, reading: Reading) -> Categories:
    names = feature.categories
    listed = [value] if value in names else CommaList("").parse("split", [value.strip("{}[]()")])
    cells = from_cells(feature.name, [name.strip("'") if name not in names else name for name in listed])
    places = Matcher(names).positions(cells, reading)
    if not places or min(places) < 0:
        unknown = next((cell for cell, at in zip(cells.texts, places, strict=True) if at < 0), "")
        raise OptionError(f"{feature.name!r} has no category {brief(unknown)}; it has {listing(names, 30)}")
    if sign not in SYMBOLS:
        chosen = tuple(names[at] for at in sorted(set(places)))
        return Categories(feature.name, (chosen, tuple(name for name in names if name not in chosen)), other=1)
    if not feature.notation.ordered or places[1:]:
        raise OptionError(f"{feature.name!r} has categories in no order, so list them: {feature.name} in {names[0]}")
    end = places[0] + (SYMBOLS[sign] in ("<=", ">"))
    return Categories(feature.name, (names[:end], names[end:]))
