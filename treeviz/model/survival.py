"""What a node of a survival tree keeps of its rows: the life table behind its Kaplan–Meier curve."""

from collections.abc import Sequence
from math import floor, log10

from treeviz.model.counts import Amount
from treeviz.model.splits import Record

# An axis of time has at most this many steps.
MOST_TICKS = 6


class Survival(Record, frozen=True):
    """The weight of the rows whose event came at each time, and of those last seen from then until the next."""

    # A curve is made of the times of events, so those are kept. A time of censoring is not: it is moved back to the
    # latest event in the whole tree, or to a tick of `time_ticks`, which changes no curve, interval or test.
    times: tuple[Amount, ...] = ()
    events: tuple[Amount, ...] = ()
    censored: tuple[Amount, ...] = ()
    # The longest follow-up, where the curve ends. None if the source gives no curve.
    end: Amount | None = None
    # False if the source gives a curve and no counts. `events` are then its drops, as shares of 1.
    counted: bool = True
    # Only from a source that gives this and no curve. None then says that the median is not reached.
    median: Amount | None = None


def pooled_survival(parts: Sequence[Survival | None]) -> Survival | None:
    """The life table of several groups of one tree together. None unless each has its counts."""
    events: dict[float, float] = {}
    censored: dict[float, float] = {}
    end = 0.0
    for part in parts:
        if part is None or part.end is None or not part.counted:
            return None
        end = max(end, part.end)
        for time, died, left in zip(part.times, part.events, part.censored, strict=True):
            events[time] = events.get(time, 0.0) + died
            censored[time] = censored.get(time, 0.0) + left
    times = tuple(sorted(events))
    return Survival(times, tuple(map(events.__getitem__, times)), tuple(map(censored.__getitem__, times)), end)


def time_ticks(end: float) -> list[float]:
    """Round times from 0 up to the longest follow-up. A life table knows the numbers at risk at these exactly."""
    if not end:
        return [0.0]
    power = floor(log10(end / MOST_TICKS))
    step = next(own for own in (1, 2, 5, 10) if end / (own * 10.0**power) < MOST_TICKS)
    ticks = (float(f"{at * step}e{power}") for at in range(MOST_TICKS))
    return [tick for tick in ticks if tick <= end]
