"""From a file and one flat set of options to a tree, as gallery entries and the Sphinx directive give them."""

import logging
import os
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from threading import Lock, get_ident
from typing import Any, NamedTuple

import treeviz
from treeviz.errors import OptionError
from treeviz.files import read_toml
from treeviz.fitting.figures import training_rows
from treeviz.notes import LOGGER
from treeviz.options.declarations import Given, Option, declared, warn_unused
from treeviz.options.reading import Reading
from treeviz.options.style import MAX_STYLE_BYTES, Style
from treeviz.options.values import File, TableOrShare

# Opening a pickle runs code, so no file that may have come with the pickle can allow it.
TRUST = "trust_pickle"
EDITS = ("cut", "split", "grow")


def file_options(*functions: Any) -> dict[str, Option]:
    """The options of these functions that a gallery.toml or a directive can give."""
    arguments = ("table", "source", "first", "second", "kind", "output", "format", TRUST)
    found = {name: about for function in functions for name, about in declared(function).items()}
    return {name: about for name, about in found.items() if about.value and name not in arguments}


FITTING = file_options(treeviz.fit)
DRAWING = file_options(treeviz.render)
# The functions that show something other than one tree, by their commands.
REPORTS: dict[str, Any] = {
    "explain": treeviz.explain,
    "compare": treeviz.compare,
    "chart": treeviz.chart,
    "leaves": treeviz.leaves,
}
# Those that only a table has a use for.
LEARNING = FITTING.keys() - DRAWING.keys()
# The options that name a file. A font may instead be the name of an installed one.
FILES = [
    *(
        name
        for name, about in file_options(*REPORTS.values(), treeviz.render, treeviz.fit).items()
        if isinstance(about.value, File)
    ),
    "font",
]
# Those that name a table or give a share of the rows, for `fit` to hold out.
SHARES = {name: about.value for name, about in FITTING.items() if isinstance(about.value, TableOrShare)}
_FILTERS = Lock()


class Source(NamedTuple):
    """A model to draw, or a table to learn from."""

    path: str
    is_table: bool
    options: Given
    # The kind of chart that is drawn of it, if any.
    chart: str | None = None
    # The options that it has from [defaults] or from conf.py. They serve many figures, so none is reported as idle.
    defaults: Collection[str] = ()

    @property
    def fitting(self) -> dict[str, Any]:
        """The keywords of `fit`. As in `treeviz fit`, `max_depth` limits the learning of a table's tree."""
        fitting = {key: value for key, value in self.options.items() if self.is_table and key in FITTING}
        if not is_share("test", fitting.get("test")):  # a table of test rows does not change the tree
            fitting.pop("test", None)
        if "seed" in self._shared_with_report and "cv" not in fitting and not _draws_rows(fitting):
            fitting.pop("seed", None)
        return fitting

    @property
    def drawing(self) -> dict[str, Any]:
        """The options that are not the learner's alone."""
        learning = self.fitting.keys() - {"test"}
        return {key: value for key, value in self.options.items() if key not in learning}

    @property
    def reading(self) -> dict[str, Any]:
        return {key: value for key, value in self.options.items() if key in declared(Reading)}

    def files(self, folder: Path) -> list[str]:
        """A table in C4.5's format has its columns in a second file."""
        named = [self.path, *named_files(self.options, folder).values()]
        columns = (str(Path(one).with_suffix(".names")) for one in named if one.endswith((".data", ".test")))
        return [*named, *(one for one in columns if (folder / one).is_file())]

    def opened(self, folder: Path) -> object:
        """The model, or the tree that is learned from the table. Files are looked for from `folder`."""
        if not self.is_table:
            return folder / self.path
        self._warn_idle_folds()
        return treeviz.fit(folder / self.path, **located(self.fitting, folder))

    def rendering(self, folder: Path, formats: Iterable[str]) -> dict[str, Any]:
        """The keywords of `render` for these formats, with files named from `folder`."""
        if not self.is_table:
            return self.drawing
        if "data" in self.drawing:
            return self.drawing | self.reading
        rows = training_rows(self.path, self.fitting, located(self.drawing, folder), formats)
        return self.drawing | ({"data": self.path} if "data" in rows else {}) | (self.reading if rows else {})

    def reporting(self, report: str) -> dict[str, Any]:
        """The keywords of one of `REPORTS`. The rows and folds that tested a table's tree serve the report too."""
        held_out = {key: value for key, value in self.fitting.items() if key in self._shared_with_report}
        if "cv" in self._shared_with_report and any(is_share(*pair) for pair in self.fitting.items()):
            held_out.pop("seed", None)  # it drew the shares, and the tree remembers it for any folds
        given = ({"data": self.path} if self.is_table else {}) | held_out | self.reading | self.drawing
        if report == "leaves" and "mimic" in self.fitting:  # its leaves hold the model's answers, not the table's
            given = self.drawing
        if self._test_replaces_data:
            given["data"] = given.pop("test")
        for_others = _foreign_options(self.chart) & {*self.defaults, "test"} if self.chart else set()
        return {key: value for key, value in given.items() if key in declared(REPORTS[report]).keys() - for_others}

    @property
    def charts_test_rows(self) -> bool:
        """Whether its chart shows the rows of `test` and no others."""
        return self._test_replaces_data or ("test" in self.options and self.chart == "confusion")

    @property
    def _test_replaces_data(self) -> bool:
        """It does in a chart of one table. A chart that takes a validation table learns the tree again from its own."""
        is_table = "test" in self.options and not is_share("test", self.options["test"])
        return bool(is_table and self.chart and {"test", "validation"} <= _foreign_options(self.chart))

    def report_keywords(self, report: str, folder: Path) -> dict[str, Any]:
        """`reporting`, ready for a call: files are named from `folder`, and the defaults are part of the style."""
        keywords = located(self.reporting(report), folder)
        names = [key for key in self.defaults if key in keywords and key in declared(Style) and key != "style"]
        if not names:
            return keywords
        style = keywords.get("style", {})
        if not isinstance(style, Mapping):
            style = read_toml(style, MAX_STYLE_BYTES)
        shared = {key.replace("-", "_"): value for key, value in style.items()} | {key: keywords[key] for key in names}
        return {key: value for key, value in keywords.items() if key not in names} | {"style": shared}

    def unused_by(self, report: str) -> list[str]:
        """The options that were given directly, and that neither the learner nor the report takes."""
        taken = {*self.reporting(report), *self.defaults}
        if self._test_replaces_data:
            taken = taken - {"data"} | {"test"}
        return [key for key in self.drawing if key not in taken and key not in self.fitting]

    def _warn_idle_folds(self) -> None:
        """Report `cv` and its `seed` where they do not shape the tree, since only a pruning chart shows the result."""
        fitting = self.fitting
        if "cv" not in fitting or _is_sized_by_folds(fitting):
            return
        used = {*self.defaults, *self._shared_with_report, *(["seed"] if _draws_rows(fitting) else [])}
        idle = [key for key in ("cv", "seed") if key in fitting and key not in used]
        warn_unused(idle, "here, since only a chart shows cross-validation")

    @property
    def _shared_with_report(self) -> set[str]:
        """The options of `fit` that the report takes too."""
        if not self.chart:
            return {"validation", "pruning", "keep_ties"}
        return {"validation", "cv", "seed", "threads"} - _foreign_options(self.chart)


def _foreign_options(chart: str) -> set[str]:
    from treeviz.reports.chart import foreign_options

    return foreign_options(chart)


def _is_sized_by_folds(fitting: Given) -> bool:
    return "mimic" in fitting or fitting.get("alpha") == "cv" or fitting.get("max_leaves") == "auto"


def _draws_rows(fitting: Given) -> bool:
    """Whether the tree depends on `seed`."""
    return _is_sized_by_folds(fitting) or any(is_share(*pair) for pair in fitting.items())


def is_share(name: str, value: object) -> bool:
    """Whether an option's value is a share of the rows, such as 0.3 or 30%, and not the name of a table."""
    try:
        return name in SHARES and isinstance(SHARES[name].check(name, value), float)
    except OptionError:  # it is a share, and whoever takes it says what is wrong with it
        return True


def refuse_trust(names: Iterable[str]) -> None:
    if TRUST in (name.replace("-", "_") for name in names):
        raise OptionError(
            f"a gallery or a document cannot give {TRUST}, since opening a pickle can run any code; "
            "convert the pickle to a model.json yourself, and name that"
        )


def refuse_edits(names: Iterable[str]) -> None:
    if edits := [name for name in names if name in EDITS]:
        raise OptionError(f"{edits[0]} is an edit; save the edited tree with `treeviz edit`, and name that model")


def files_in(path: Path) -> list[Path]:
    """The path itself or, for a folder such as a Spark model, every file within it."""
    if not path.is_dir():
        return [path]
    return sorted(file for file in path.rglob("*") if not file.is_dir())


def named_files(options: Given, folder: Path) -> dict[str, str]:
    named = {key: str(options[key]) for key in FILES if isinstance(options.get(key), str | os.PathLike)}
    named = {key: name for key, name in named.items() if not is_share(key, name)}
    return {key: name for key, name in named.items() if key != "font" or (folder / name).is_file()}


def located(options: Given, folder: Path) -> dict[str, Any]:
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
