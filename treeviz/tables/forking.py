"""Polars' threads do not survive a fork, so a forked process that inherited them would wait on them for ever."""

import os
import pickle
import subprocess
import sys
from collections.abc import Callable
from typing import Any, TypeVar

from treeviz.errors import TableError

Result = TypeVar("Result")

_CALL = """
import pickle, sys
sys.path[:] = pickle.load(sys.stdin.buffer)
function, arguments = pickle.load(sys.stdin.buffer)
try:
    result = function(*arguments)
except Exception as error:
    result = error
pickle.dump(result, sys.stdout.buffer)
"""


def _is_forked_worker() -> bool:
    """For a process that was forked before this module was loaded."""
    workers = sys.modules.get("multiprocessing")
    return bool(workers and workers.parent_process() and workers.get_start_method(allow_none=True) != "spawn")


_inherited = "polars" in sys.modules and _is_forked_worker()


def _after_fork() -> None:
    global _inherited
    _inherited = "polars" in sys.modules


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_after_fork)


def polars_is_safe() -> bool:
    return not _inherited


def with_polars(function: Callable[..., Result], *arguments: Any) -> Result:
    """Call a function that needs polars: here if that is safe, and otherwise in a fresh interpreter."""
    if polars_is_safe():
        return function(*arguments)
    call = pickle.dumps(sys.path) + pickle.dumps((function, arguments))
    done = subprocess.run([sys.executable, "-P", "-c", _CALL], input=call, capture_output=True, check=False)
    if done.returncode:
        raise TableError("polars cannot run in this forked process; start workers with the 'spawn' method")
    result: Result = pickle.loads(done.stdout)
    if isinstance(result, Exception):
        raise result
    return result
