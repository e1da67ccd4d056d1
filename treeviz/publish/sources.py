"""From a file and one flat set of options to a tree, as gallery entries and the Sphinx directive give them."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock, get_ident
from typing import Any, NamedTuple

from treeviz.api.loading import NAME_KEYWORDS
from treeviz.api.subjects import Data, Request, request
from treeviz.api.tree import Tree
from treeviz.learn import plan as learning
from treeviz.notes import LOGGER
from treeviz.options import reading as tables
from treeviz.options.style import Style

READING = frozenset(tables.KEYWORDS)
LEARNING = frozenset({*learning.KEYWORDS, "target", "task", "weights", "validation"})
NAMING = NAME_KEYWORDS | {"tree"}
DRAWING = frozenset({*Style.__struct_fields__, "style", "row", "data"})
# The options that name a file. A font may instead be the name of an installed one.
FILES = ("data", "validation", "style", "font")

Options = Mapping[str, Any]

_FILTERS = Lock()


class Source(NamedTuple):
    """A model to draw, or a table to learn from."""

    path: str
    is_table: bool
    options: Options

    @property
    def fitting(self) -> dict[str, Any]:
        """The keywords of `fit`. As in `treeviz fit`, `max_depth` limits the learning of a table's tree."""
        return {key: value for key, value in self.options.items() if self.is_table and key in LEARNING | READING}

    @property
    def drawing(self) -> dict[str, Any]:
        return {key: value for key, value in self.options.items() if key not in self.fitting}

    @property
    def reading(self) -> dict[str, Any]:
        return {key: value for key, value in self.options.items() if key in READING}

    def files(self, folder: Path) -> list[str]:
        return [self.path, *named_files(self.options, folder).values()]

    def fit(self, folder: Path) -> Tree:
        from treeviz.api.fitting import fit

        return fit(folder / self.path, **located(self.fitting, folder))

    def request(self, folder: Path, **defaults: Any) -> Request:
        """What to draw. Files are looked for from `folder`."""
        options = defaults | located(self.drawing, folder)
        if not self.is_table:
            return request(folder / self.path, **options)
        own = Data(folder / self.path, reading=self.reading, is_training=True)
        return request(self.fit(folder), **(options | self.reading if "data" in options else options | {"data": own}))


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
