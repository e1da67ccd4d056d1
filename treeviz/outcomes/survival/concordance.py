"""Harrell's C-index."""

import numpy as np

from treeviz.model.segments import Bools, Floats, Ints

# Risks this close are tied, as in scikit-survival.
TIED = 1e-8


def concordance(times: Floats, happened: Bools, risks: Floats) -> float | None:
    """Of the pairs in which one row is known to outlast the other, the share where it has the lower risk.

    A tie in risk counts a half. A row that is censored at the time of an event outlasts it. None if there is no pair.
    """
    if not happened.any():
        return None
    order = np.lexsort((happened, -times))
    times, happened, risks = times[order], happened[order], risks[order]
    # In this order an event is outlasted by all the rows before the first event at its time.
    events = happened.nonzero()[0]
    outlasting = events[(-times[events]).searchsorted(-times[events])]
    if not (pairs := int(outlasting.sum())):
        return None
    levels, ranks = np.unique(risks, return_inverse=True)
    lower = _below(ranks, outlasting, levels.searchsorted(risks[events] - TIED))
    no_higher = _below(ranks, outlasting, levels.searchsorted(risks[events] + TIED, side="right"))
    return (lower + no_higher) / 2 / pairs


def _below(ranks: Ints, ends: Ints, limits: Ints) -> int:
    """How many of `ranks[:end]` are below `limit`, summed over the pairs of the two. It takes a pass for each bit."""
    starts = np.zeros_like(ends)
    count = 0
    for bit in reversed(range((int(ranks.max()) + 1).bit_length())):
        is_low = (ranks >> bit) & 1 == 0
        lows = np.concatenate([[0], is_low.cumsum()])
        is_above = (limits >> bit) & 1 == 1
        count += int((lows[ends] - lows[starts])[is_above].sum())
        starts, ends = (np.where(is_above, lows[-1] + own - lows[own], lows[own]) for own in (starts, ends))
        ranks = np.concatenate([ranks[is_low], ranks[~is_low]])
    return count
