"""What `describe`, `explain`, `compare` and `chart` return: something to print, save or show in a notebook."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, NamedTuple

from treeviz.api.loading import NAME_KEYWORDS
from treeviz.api.outputs import format_of
from treeviz.files import PathLike, refuse_overwrite, write_file
from treeviz.notes import note
from treeviz.options.reading import KEYWORDS
from treeviz.options.style import Style, make_style
from treeviz.reports.document import Document
from treeviz.reports.writers.terminal import terminal

TEXTS = ("md", "tex", "html", "txt")
# A longer document scrolls within its notebook cell.
CELL_HEIGHT = "44em"

Outputs = PathLike | Sequence[PathLike]


class Sorted(NamedTuple):
    """A caller's keywords: names for an imported model, how to read the table, and the style."""

    names: dict[str, Any]
    reading: dict[str, Any]
    style: Style
    # The files that the style came from.
    inputs: tuple[object, ...]


def sort_options(options: Mapping[str, Any]) -> Sorted:
    names, reading = ({key: options[key] for key in keys if key in options} for keys in (NAME_KEYWORDS, KEYWORDS))
    look = {key: value for key, value in options.items() if key not in names and key not in reading}
    return Sorted(names, reading, make_style(**look), (look.get("style"), look.get("font")))


class Report:
    formats: ClassVar[tuple[str, ...]]

    def __init__(self, inputs: Sequence[object]) -> None:
        # Only paths are kept, so that a report does not hold on to a table.
        self._inputs = [source for source in inputs if isinstance(source, str | os.PathLike)]

    def export(self, format: str) -> bytes:
        """The bytes of a file in one of `formats`."""
        return self._export(format_of(None, format, self.formats))

    def save(self, output: Outputs, format: str | None = None) -> None:
        """Write one file or several, each in the format of its extension. None is written unless all can be made."""
        paths = [Path(output)] if isinstance(output, str | os.PathLike) else list(map(Path, output))
        refuse_overwrite(paths, self._inputs)
        made = [self._export(format_of(path, format, self.formats)) for path in paths]
        for path, data in zip(paths, made, strict=True):
            write_file(path, data)
            note(f"wrote {path}")

    def _export(self, kind: str) -> bytes:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self)


class Written(Report):
    """A report that is a document."""

    formats: ClassVar[tuple[str, ...]] = ("pdf", *TEXTS)

    def __init__(self, document: Document, inputs: Sequence[object]) -> None:
        super().__init__(inputs)
        self._document = document

    def to_markdown(self) -> str:
        return self._export("md").decode()

    def to_latex(self) -> str:
        return self._export("tex").decode()

    def _export(self, kind: str) -> bytes:
        if kind == "pdf":
            from treeviz.reports.writers.typeset import typeset

            return typeset(self._document)
        from treeviz.reports.writers import html, latex, markdown

        writers = {"md": markdown.markdown, "tex": latex.latex, "html": html.page}
        return (writers[kind](self._document) if kind in writers else f"{self}\n").encode()

    def __str__(self) -> str:
        return terminal(self._document)

    def _repr_html_(self) -> str:
        from treeviz.reports.writers.html import fragment

        return fragment(self._document, CELL_HEIGHT)
