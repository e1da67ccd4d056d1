"""Keeping a tree within a number of leaves, as if it had been grown best split first."""

from heapq import heappop, heappush

import numpy as np

from treeviz.learn.growth import Draft
from treeviz.learn.parts import LEAF
from treeviz.learn.rules import Rules


def spend_leaves(draft: Draft, rules: Rules, leaves: int) -> None:
    """Keep the splits that are worth most, in turn, passing over any with more branches than are left."""
    columns = draft.tests["column"]
    worth = rules.worth(draft.tests, draft.tally.weight)
    first = draft.parents.searchsorted(np.arange(len(columns) + 1))
    kept = np.zeros(len(columns), dtype=bool)
    spare, waiting = leaves - 1, [(0.0, 0)]
    while waiting and spare:
        _, node = heappop(waiting)
        if columns[node] == LEAF:
            continue
        more = int(draft.tests["branches"][node]) - 1
        if more <= spare:
            kept[node], spare = True, spare - more
            for child in range(first[node], first[node + 1]):
                heappush(waiting, (-worth[child], child))
    columns[~kept] = LEAF
