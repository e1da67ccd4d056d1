"""The `treeviz` command: finds the subcommand, and turns a user's mistake into one line and an exit code."""

import errno
import gc
import io
import logging
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

import click

import treeviz
from treeviz import notes
from treeviz.cli.commands import COMMANDS
from treeviz.cli.interrupts import end_when_interrupted
from treeviz.errors import OutputError, TreevizError
from treeviz.files import IS_WINDOWS
from treeviz.options.spelling import speaking

INTERRUPTED, BROKEN_PIPE = 130, 141


class Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        """In the order of a first use, not of the alphabet."""
        return list(self.commands)

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """With no arguments, the help is an answer and not an error."""
        with _exiting_on_broken_pipe():
            return super().parse_args(ctx, args or ["--help"])

    def invoke(self, ctx: click.Context) -> Any:
        with _exiting_on_broken_pipe():
            code = super().invoke(ctx)
            sys.stdout.flush()
        return code


@contextmanager
def _exiting_on_broken_pipe() -> Iterator[None]:
    """End the command in silence with `BROKEN_PIPE` if its reader has gone. click would end it with 1."""
    try:
        yield
    except (OSError, OutputError) as error:
        # An output that is named, such as /dev/stdout, may be a pipe too.
        if not _is_broken_pipe(error) and not isinstance(error.__cause__, BrokenPipeError):
            raise
        _discard(sys.stdout)
        raise click.exceptions.Exit(BROKEN_PIPE) from None


def _is_broken_pipe(error: Exception) -> bool:
    """Windows calls a write to a closed pipe an invalid argument, and names no file."""
    if IS_WINDOWS and isinstance(error, OSError) and error.errno == errno.EINVAL:
        return error.filename is None
    return isinstance(error, BrokenPipeError)


def _discard(stream: TextIO) -> None:
    """Send the rest of a stream nowhere. Python flushes it on exit, which must not fail a second time."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


class _Once(logging.Filter):
    """A table that is read twice has its notes printed once."""

    def __init__(self) -> None:
        super().__init__()
        self._said: set[str] = set()

    def filter(self, record: logging.LogRecord) -> bool:
        is_new = record.getMessage() not in self._said
        self._said.add(record.getMessage())
        return is_new


@click.group(
    cls=Commands, commands=COMMANDS, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100}
)
@click.version_option(treeviz.__version__, prog_name="treeviz")
def cli() -> None:
    """Learn or import a decision tree, and draw it with entropy, gain, gain ratio and sample counts.

    \b
    From a table to a figure:  treeviz fit table.csv -o tree.pdf
    """


def run(arguments: list[str] | None = None) -> int:
    """Run one command line and return its exit code."""
    handler = logging.StreamHandler(sys.stderr)
    handler.addFilter(_Once())
    level = notes.LOGGER.level
    notes.LOGGER.addHandler(handler)
    notes.LOGGER.setLevel(logging.INFO)
    notes.show_progress.set(sys.stderr.isatty())
    try:
        with speaking("command"):
            code = cli.main(
                _typed_arguments() if arguments is None else arguments, prog_name="treeviz", standalone_mode=False
            )
        return code if isinstance(code, int) else 0
    except click.ClickException as error:
        return _fail(error.format_message(), error.exit_code)
    except TreevizError as error:
        return _fail(str(error), 1)
    except (click.Abort, KeyboardInterrupt):
        return _fail("interrupted", INTERRUPTED)
    except MemoryError:
        return _fail("out of memory; try fewer rows or a smaller tree", 1)
    except OSError as error:
        _discard(sys.stdout)
        if error.errno == errno.EBADF:
            return _fail("cannot write to standard output, which is closed", 1)
        return _fail(str(error), 1)
    finally:
        notes.LOGGER.removeHandler(handler)
        notes.LOGGER.setLevel(level)


def main() -> None:
    if sys.stdout is None:
        # With standard output closed, a command that writes to it fails as on any file, and the others work.
        sys.stdout = os.fdopen(os.open(os.devnull, os.O_RDONLY), "w")
    if sys.stderr is None:
        sys.stderr = os.fdopen(os.open(os.devnull, os.O_WRONLY), "w")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            _set_encoding(stream)
    end_when_interrupted(lambda: _fail("interrupted", INTERRUPTED))
    # A command makes many small objects and few cycles, so searching them often, and once more at exit, is wasted.
    gc.set_threshold(100_000)
    code = run()
    try:
        sys.stderr.flush()
    except OSError:  # after 2>&1, the notes go to the same reader, which may have gone
        _discard(sys.stderr)
    gc.freeze()
    sys.exit(code)


def _set_encoding(stream: io.TextIOWrapper) -> None:
    """A console shows what it can. A file or a pipe gets the same UTF-8 on every system, so that nothing is lost."""
    if stream.isatty():
        stream.reconfigure(errors="backslashreplace")
    else:
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", newline="\n")


def _typed_arguments() -> list[str]:
    """As they were typed. Given none, click on Windows would expand every * and %NAME%, even within quotes.

    The shells of Windows leave the ~ of a path to the program.
    """
    homes = ("~/", "~\\") if IS_WINDOWS else ()
    return [f"{Path.home()}{word[1:]}" if word.startswith(homes) else word for word in sys.argv[1:]]


def _fail(message: str, code: int) -> int:
    click.echo(f"treeviz: {' '.join(message.splitlines())}", err=True)
    return code
