"""Which feature each of LightGBM's saved lists of pandas categories belongs to.

The lists are in column order but do not name their columns, and an ordered or constant column has a list
without being categorical to LightGBM.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

Lists = Sequence[Sequence[Any]]


class SeenValues(NamedTuple):
    """What the model saw of one feature: the codes of a categorical one, or the range of a numeric one."""

    codes: Sequence[int] = ()
    low: float = 0
    high: float = 0


def match_categories(lists: Lists, values: Sequence[SeenValues]) -> tuple[dict[int, Sequence[Any]], set[int]]:
    """The names of each feature for which only one list can be meant, and the features that remain in doubt."""
    if not lists:
        return {}, set()
    matched, open_to = _matched(lists, values, spanning=False)
    if len(matched) < len(lists):
        # A 0/1 column fits within any list. A column whose codes run through the whole list is the one meant.
        closer, closer_open_to = _matched(lists, values, spanning=True)
        if closer_open_to:
            matched, open_to = closer, closer_open_to
    if len(matched) == len(lists):
        return matched, set()
    return matched, (open_to | {index for index, own in enumerate(values) if own.codes}) - matched.keys()


def _matched(lists: Lists, values: Sequence[SeenValues], spanning: bool) -> tuple[dict[int, Sequence[Any]], set[int]]:
    """The features that must take one set of names, and all that can take any."""
    every_categorical = sum(bool(own.codes) for own in values) <= len(lists)

    def fits(own: SeenValues, names: Sequence[Any]) -> bool:
        if own.codes:
            return max(own.codes) < len(names)
        if spanning and own.low < own.high:
            return (own.low, own.high) == (0, len(names) - 1)
        return 0 <= own.low <= own.high < len(names) and own.low % 1 == own.high % 1 == 0

    def placed(values: Sequence[SeenValues], lists: Lists) -> list[set[int]]:
        """How many lists can have been given out before each feature."""
        counts = [{0}]
        for own in values:
            taking = {n + 1 for n in counts[-1] if n < len(lists) and fits(own, lists[n])}
            counts.append(taking if own.codes and every_categorical else taking | counts[-1])
        return counts

    before = placed(values, lists)
    after = placed(values[::-1], lists[::-1])[::-1]
    matched, open_to = {}, set()
    for index, own in enumerate(values):
        taken = [n for n in before[index] if len(lists) - n - 1 in after[index + 1] and fits(own, lists[n])]
        can_pass = not (own.codes and every_categorical) and any(
            len(lists) - n in after[index + 1] for n in before[index]
        )
        if taken:
            open_to.add(index)
        if taken and not can_pass and all(lists[n] == lists[taken[0]] for n in taken):
            matched[index] = lists[taken[0]]
    return matched, open_to
