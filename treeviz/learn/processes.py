"""Many fits on all the cores. Small fits are mostly Python, so threads would only wait for the interpreter lock.

The helpers are fresh interpreters that import only the work. Those of `multiprocessing` would run the user's script
again, or inherit threads that do not survive a fork.
"""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, suppress
from threading import Thread
from time import monotonic
from typing import Any, TypeVar

Result = TypeVar("Result")

# In seconds: about what a helper takes to start. It is started only for a share of the work that takes longer.
START = 0.3

_HELPER = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
work = pickle.load(sys.stdin.buffer)
result = None
while True:
    pickle.dump(result, sys.stdout.buffer)
    sys.stdout.flush()
    result = work(pickle.load(sys.stdin.buffer))
"""


def on_all_cores(
    work: Callable[[int], Result], count: int, cores: int, report: Callable[[float], None]
) -> list[Result]:
    """`work(0)` up to `work(count - 1)`. With more cores than one, the work and its results must be picklable."""
    started = monotonic()
    results = {0: work(0)}
    remaining = (monotonic() - started) * (count - 1)
    helpers = min(cores - 1, count - 2, int(remaining / START) - 1)
    # Each number is taken by whoever is free first.
    numbers = iter(range(1, count))
    with ExitStack() as stack:
        start = pickle.dumps(sys.path) + pickle.dumps(work) if helpers > 0 else b""
        for _ in range(helpers):
            stack.enter_context(_Helper(start, numbers, results))
        for number in numbers:
            results[number] = work(number)
            report(len(results))
    # What a helper failed at is done here, where its error can be raised.
    return [results[number] if number in results else work(number) for number in range(count)]


class _Helper:
    """A process, and the thread that hands it numbers and keeps its results."""

    def __init__(self, start: bytes, numbers: Iterator[int], results: dict[int, Any]) -> None:
        self._process = subprocess.Popen(
            [sys.executable, "-P", "-c", _HELPER],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            env=os.environ | {"OPENBLAS_NUM_THREADS": "1"},
        )
        self._is_ready = False
        self._thread = Thread(target=self._serve, args=(start, numbers, results), daemon=True)

    def _serve(self, start: bytes, numbers: Iterator[int], results: dict[int, Any]) -> None:
        assert self._process.stdin and self._process.stdout
        with suppress(OSError, EOFError, pickle.UnpicklingError), self._process.stdin, self._process.stdout:
            self._ask(start)
            self._is_ready = True
            for number in numbers:
                results[number] = self._ask(pickle.dumps(number))

    def _ask(self, message: bytes) -> Any:
        assert self._process.stdin and self._process.stdout
        self._process.stdin.write(message)
        self._process.stdin.flush()
        return pickle.load(self._process.stdout)

    def __enter__(self) -> None:
        self._thread.start()

    def __exit__(self, error: object, *_: object) -> None:
        try:
            if self._is_ready and error is None:
                self._thread.join()
        finally:
            self._process.kill()
            self._process.wait()
            self._thread.join()
