"""The encoders of the library category_encoders. Each is asked for the code of every category that it knows."""

from collections.abc import Mapping
from dataclasses import replace
from math import nan
from typing import Any

import numpy as np

from treeviz.importers.common.columns import ModelColumn, is_missing
from treeviz.importers.common.source import text_of
from treeviz.importers.libraries.sklearn.arrays import Columns

UNSEEN = "\0unseen"


def encoded(step: Any, columns: Columns, made: Columns) -> Columns:
    """`made`, the step's output as new features, with each that comes of a single input put in terms of that."""
    inputs = dict(zip(step.feature_names_in_, columns, strict=True))
    outputs = list(step.get_feature_names_out())
    kept = {name: replace(column, array=None) for name, column in inputs.items() if name not in step.cols}
    found = [kept.get(name, own) for name, own in zip(outputs, made, strict=True)]
    known = {name: _categories(step, name) for name in step.cols}
    # HashingEncoder keeps no categories, and mixes its columns.
    if not all(known.values()) or not all(inputs[name].plain for name in known):
        return found
    usual = {name: known[name][0] if name in known else 0.0 for name in inputs}
    for name, categories in known.items():
        column = inputs[name]
        codes = _codes(step, usual, name, categories)
        (unseen,) = _codes(step, usual, name, [UNSEEN])
        (missing,) = _codes(step, usual, name, [nan if is_missing(column.missing) else column.missing])
        names = tuple(map(text_of, categories))
        for place, own in enumerate(codes.T):
            ends = np.array([unseen[place], missing[place]])
            if outputs[place] not in kept and (np.ptp(own) or (ends[~np.isnan(ends)] != own[0]).any()):
                by_name = dict(zip(names, own.tolist(), strict=True))
                found[place] = ModelColumn(
                    column.feature, names, by_name, nan, float(ends[0]), float(ends[1]), array=None
                )
    return found


def _categories(step: Any, name: Any) -> list[Any]:
    """The values that a column had in training, from whichever table this kind of encoder keeps."""
    tables = getattr(getattr(step, "ordinal_encoder", None) or step, "mapping", None) or []
    if not isinstance(tables, Mapping):
        tables = {own["col"]: own["mapping"] for own in tables}
    return [value for value in tables[name].index if not is_missing(value)] if name in tables else []


def _codes(step: Any, usual: Mapping[Any, Any], name: Any, values: list[Any]) -> Any:
    """The step's output for rows that differ only in these values of one column. NaN where it refuses them."""
    import pandas as pd

    rows = pd.DataFrame([{**usual, name: value} for value in values])
    try:
        output = pd.DataFrame(step.transform(rows.astype({name: object})))
    except ValueError:
        return np.full((len(values), len(step.get_feature_names_out())), nan)
    return output.to_numpy(float)
