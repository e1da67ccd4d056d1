"""What becomes of a row that a split's own test gives no branch: its surrogates decide, or the row stops."""

from collections.abc import Mapping

import numpy as np

from treeviz.model.bounds import exact_bounds
from treeviz.model.columns import MISSING, ZERO
from treeviz.model.segments import Floats, Ints
from treeviz.model.splits import Categories, Split, Stop, Threshold
from treeviz.model.tree import Feature

# Branches count from 0, so these are negative.
SHARED, ANSWERED, UNANSWERED = -1, -2, -3
FATES: dict[Stop | None, int] = {None: SHARED, "answer": ANSWERED, "abstain": UNANSWERED}


def fates_at(split: Split, tested: Mapping[str, tuple[Feature, Floats]], row: Ints) -> Ints:
    """Each row's branch or fate. `tested` has every feature that the tree tests, with its values."""
    fates = np.full(len(row), FATES[split.missing_stop] if split.missing is None else split.missing)
    pending = np.arange(len(row))
    if isinstance(split, Categories) and split.other_stop:
        _, values = tested[split.feature]
        is_other = values[row] != MISSING
        fates[is_other] = FATES[split.other_stop]
        pending = pending[~is_other]
    for surrogate in split.surrogates:
        feature, values = tested[surrogate.split.feature]
        branch = _branches(surrogate.split, feature, values[row[pending]])
        targets = np.array([FATES[own] if isinstance(own, str) else own for own in surrogate.leads_to])
        decided = branch != SHARED
        fates[pending[decided]] = targets[branch[decided]]
        pending = pending[~decided]
    return fates


def _branches(split: Threshold | Categories, feature: Feature, values: Floats) -> Ints:
    """Each value's branch of a surrogate's split, or SHARED where it has none."""
    missing = SHARED if split.missing is None else split.missing
    if isinstance(split, Threshold):
        absent = np.isnan(values) | (split.zero_is_missing & (np.abs(values) <= ZERO))
        return np.where(absent, missing, values > exact_bounds([split])[0])
    other = missing if split.other is None else split.other
    listed = {name: branch for branch, group in enumerate(split.groups) for name in group}
    # UNSEEN and MISSING count from the end.
    by_code = np.array([*(listed.get(name, other) for name in feature.categories), other, missing])
    return by_code[values.astype(np.intp)]
