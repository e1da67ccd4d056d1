"""What treeviz tells the user beside its results: notes on the `treeviz` logger, and progress."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from time import monotonic

LOGGER = logging.getLogger("treeviz")
QUIET_SECONDS = 1.0

show_progress: ContextVar[bool] = ContextVar("show_progress", default=False)


def note(message: str) -> None:
    """Say what was chosen. The CLI prints it; a program sees it at logging level INFO."""
    LOGGER.info(message)


def warn(message: str) -> None:
    """Say that something was left out or replaced. Programs see this too, with no logging set up."""
    LOGGER.warning(message)


@contextmanager
def progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function to call with the amount done so far. A bar appears once the work has proved slow."""
    started = monotonic()
    bar = None

    def report(done: float) -> None:
        nonlocal bar
        if bar is None:
            if not show_progress.get() or monotonic() - started < QUIET_SECONDS:
                return
            from rich.console import Console
            from rich.progress import Progress

            bar = Progress(console=Console(stderr=True), transient=True, redirect_stdout=False)
            bar.add_task(description, total=total)
            bar.start()
        bar.update(bar.task_ids[0], completed=done)

    try:
        yield report
    finally:
        if bar is not None:
            bar.stop()
