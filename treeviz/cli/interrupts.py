"""Ctrl-C ends the command at once, even while a library's own code keeps Python from seeing it."""

import atexit
import os
import signal
from collections.abc import Callable
from threading import Event, Thread

# Seconds that Python gets to raise KeyboardInterrupt, which lets the command tidy up as it unwinds.
PATIENCE = 0.2


def end_when_interrupted(farewell: Callable[[], int]) -> None:
    """If Ctrl-C goes unheeded, call `farewell` and end the process with the code that it returns."""
    if signal.getsignal(signal.SIGINT) is not signal.default_int_handler:
        return
    heeded = Event()
    heard, told = os.pipe()

    def heed(*_: object) -> None:
        heeded.set()
        raise KeyboardInterrupt

    def watch() -> None:
        while os.read(heard, 1)[0] != signal.SIGINT:
            pass
        if not heeded.wait(PATIENCE):
            code = farewell()
            atexit._run_exitfuncs()  # which remove the temporary folders
            os._exit(code)

    if os.name == "posix":  # Windows does not ask for this, and before Python 3.12 cannot do it
        os.set_blocking(told, False)
    signal.set_wakeup_fd(told)
    signal.signal(signal.SIGINT, heed)
    Thread(target=watch, daemon=True).start()
