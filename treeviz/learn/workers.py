"""The threads of a fit or a prediction. Work is cut up whatever their number, so results never depend on it."""

import os
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Self, TypeVar

import numpy as np

Job = TypeVar("Job")
Result = TypeVar("Result")

# More threads than this mostly wait for the interpreter lock.
MOST_THREADS = 8
# With fewer table cells than this, handing work over costs more than it saves.
WORTH_SHARING = 100_000
# Just under the largest block by which glibc adjusts how much freed memory it keeps.
SCRATCH_BYTES = 30 << 20


def core_count() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Workers:
    def __init__(self, threads: int | None = None) -> None:
        threads = threads or min(core_count(), MOST_THREADS)
        self._pool = ThreadPoolExecutor(threads, "treeviz") if threads > 1 else None

    def map(self, work: Callable[[Job], Result], jobs: Sequence[Job], cells: int) -> list[Result]:
        """The results in order. `cells` is the size of all the jobs together."""
        shared = self._pool if len(jobs) > 1 and cells >= WORTH_SHARING else None
        return list(shared.map(work, jobs) if shared else map(work, jobs))

    def __enter__(self) -> Self:
        # Until a large block has been freed, glibc hands every tile's arrays back to the system and faults them in
        # again, which takes a third of the time. This block is never touched, so it costs nothing.
        np.empty(SCRATCH_BYTES, dtype=np.uint8)
        return self

    def __exit__(self, *_: object) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)


ALONE = Workers(1)
