"""From a file and one flat set of options to a tree, as gallery entries and the Sphinx directive give them."""

import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from threading import Lock, get_ident
from typing import Any, NamedTuple

import treeviz
from treeviz.api.publishing import training_rows
from treeviz.notes import LOGGER
from treeviz.options.declarations import Option, Options, declared
from treeviz.options.learning import FitOptions
from treeviz.options.reading import ReadingOptions
from treeviz.options.values import File


def file_options(*functions: Any) -> dict[str, Option]:
    """The options of these functions that a gallery.toml or a directive can give."""
    arguments = ("table", "source", "first", "second", "output", "format")
    found = {name: about for function in functions for name, about in declared(function).items()}
    return {name: about for name, about in found.items() if about.value and name not in arguments}


FITTING, DRAWING = declared(FitOptions), file_options(treeviz.render)
# Those that only a table has a use for.
LEARNING = FITTING.keys() - DRAWING.keys()
# The options that name a file. A font may instead be the name of an installed one.
FILES = [*(name for name, about in (FITTING | DRAWING).items() if isinstance(about.value, File)), "font"]
_FILTERS = Lock()


class Source(NamedTuple):
    """A model to draw, or a table to learn from."""

    path: str
    is_table: bool
    options: Options

    @property
    def fitting(self) -> dict[str, Any]:
        """The keywords of `fit`. As in `treeviz fit`, `max_depth` limits the learning of a table's tree."""
        return {key: value for key, value in self.options.items() if self.is_table and key in FITTING}

    @property
    def drawing(self) -> dict[str, Any]:
        return {key: value for key, value in self.options.items() if key not in self.fitting}

    @property
    def reading(self) -> dict[str, Any]:
        return {key: value for key, value in self.options.items() if key in declared(ReadingOptions)}

    def files(self, folder: Path) -> list[str]:
        return [self.path, *named_files(self.options, folder).values()]

    def opened(self, folder: Path) -> object:
        """The model, or the tree that is learned from the table. Files are looked for from `folder`."""
        return treeviz.fit(folder / self.path, **located(self.fitting, folder)) if self.is_table else folder / self.path

    def rendering(self, folder: Path, formats: Iterable[str]) -> dict[str, Any]:
        """The keywords of `render` for these formats, with files named from `folder`."""
        if not self.is_table:
            return self.drawing
        if "data" in self.drawing:
            return self.drawing | self.reading
        shows_rows = training_rows(self.path, self.fitting, located(self.drawing, folder), formats)
        return self.drawing | {"data": self.path} | self.reading if shows_rows else self.drawing


def named_files(options: Options, folder: Path) -> dict[str, str]:
    named = {key: options[key] for key in FILES if isinstance(options.get(key), str)}
    return {key: name for key, name in named.items() if key != "font" or (folder / name).is_file()}


def located(options: Options, folder: Path) -> dict[str, Any]:
    return {**options, **{key: str(folder / name) for key, name in named_files(options, folder).items()}}


@contextmanager
def gathered_warnings() -> Iterator[list[str]]:
    """Holds back this thread's notes. Its warnings go to the list, for the caller to say where they arose."""
    warnings: list[str] = []
    thread = get_ident()

    def passes(record: logging.LogRecord) -> bool:
        if record.thread != thread:
            return True
        if record.levelno >= logging.WARNING and record.getMessage() not in warnings:
            warnings.append(record.getMessage())
        return False

    # A new list each time, since another thread may be going through the old one.
    with _FILTERS:
        LOGGER.filters = [*LOGGER.filters, passes]
    try:
        yield warnings
    finally:
        with _FILTERS:
            LOGGER.filters = [other for other in LOGGER.filters if other is not passes]
