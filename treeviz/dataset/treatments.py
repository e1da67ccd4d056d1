"""A feature's values once its treatments have been applied, as routing takes them."""

from typing import Any

import numpy as np
from msgspec.structs import replace
from numpy.typing import NDArray

from treeviz.model.columns import INVALID, INVALID_NUMBER, MISSING, UNSEEN
from treeviz.model.notation import Notation
from treeviz.model.segments import Floats
from treeviz.model.treatments import Treatment
from treeviz.model.tree import Feature


def treated_words(feature: Feature) -> list[str]:
    """The words that the feature's treatments name, and that are not among its categories."""
    known = set(feature.categories) if feature.treatments else ()
    return [own.category for own in feature.treatments if own.category is not None and own.category not in known]


def with_markers(feature: Feature) -> Notation:
    """A numeric feature's notation, with the words that its model takes for a missing number."""
    if not (markers := treated_words(feature)):
        return feature.notation
    return replace(feature.notation, missing=(*(feature.notation.missing or ()), *markers))


def treated_numbers(feature: Feature, values: NDArray[Any]) -> NDArray[Any]:
    if not feature.treatments:
        return values
    # An infinity of the table's own must not pass for INVALID_NUMBER.
    given = np.maximum(values.astype(np.float64), np.finfo(np.float64).min)
    treated = given.copy()
    for treatment in sorted(feature.treatments, key=lambda own: own.of == "fraction"):
        results = {"missing": np.nan, "invalid": INVALID_NUMBER, "value": treatment.value}
        treated[_covered(treatment, given)] = results[treatment.becomes]
    return treated


def _covered(treatment: Treatment, values: Floats) -> NDArray[np.bool_]:
    if treatment.of == "missing":
        return np.isnan(values)
    if treatment.of == "fraction":
        return np.floor(values) < values
    if treatment.of == "range":
        low = -np.inf if treatment.low is None else treatment.low
        high = np.inf if treatment.high is None else treatment.high
        return (low <= values) & (values <= high)
    # Words were read as missing already.
    return np.zeros(len(values), dtype=bool)


def treated_codes(feature: Feature, codes: NDArray[Any]) -> NDArray[Any]:
    """`codes` are positions among the feature's categories and then its `treated_words`, or MISSING or UNSEEN."""
    if not feature.treatments:
        return codes
    code_of = {name: code for code, name in enumerate([*feature.categories, *treated_words(feature)])}
    # UNSEEN and MISSING count from the end.
    results = np.array([*code_of.values(), UNSEEN, MISSING], dtype=codes.dtype)
    for treatment in feature.treatments:
        if treatment.category is not None:
            given = code_of[treatment.category]
        else:
            given = UNSEEN if treatment.of == "unseen" else MISSING
        if treatment.becomes == "value":
            results[given] = code_of[str(treatment.value)]
        else:
            results[given] = INVALID if treatment.becomes == "invalid" else MISSING
    return np.asarray(results[codes])


def invalid_rows(feature: Feature, values: NDArray[Any]) -> NDArray[np.bool_]:
    """Which of these treated values leave their row without an answer."""
    if not feature.can_be_invalid():
        return np.zeros(len(values), dtype=bool)
    return np.asarray(values == (INVALID if feature.kind == "categorical" else INVALID_NUMBER))
