"""What `describe`, `explain`, `compare`, `chart` and `leaves` return, to print, save or show in a notebook."""

from codecs import BOM_UTF8
from collections.abc import Mapping, Sequence
from functools import partial
from typing import ClassVar

from treeviz.exporters.formats import DOCUMENTS, STANDARD_OUTPUT, Format, Outputs, extensions, formats_of, write_all
from treeviz.files import PathLike
from treeviz.notes import note
from treeviz.options.style import Style, warn_inapplicable
from treeviz.reports.document import Document
from treeviz.reports.writers.terminal import terminal

# A longer document scrolls within its notebook cell.
CELL_HEIGHT = "44em"


class Report:
    formats: ClassVar[Mapping[str, Format]]

    def __init__(self, style: Style, inputs: Sequence[str]) -> None:
        self._style, self._inputs = style, inputs

    def export(self, format: str) -> bytes:
        """The bytes of a file in one of `formats`."""
        ((_, name),) = formats_of(STANDARD_OUTPUT, format, self.formats)
        return self._export(name)

    def save(self, output: Outputs, format: str | None = None) -> None:
        """Write one file or several, each in the format of its extension. None is written unless all can be made.

        Args:
            output: The file or files; "-" is standard output.
            format: The format of an output that has no extension.
        """
        wanted = dict(formats_of(output, format, self.formats))
        names = dict.fromkeys(wanted.values())
        warn_inapplicable(self._style, [self.formats[name].output for name in names], f"on {extensions(names)}")
        write_all(
            {path: partial(self._written, path, name) for path, name in wanted.items()},
            [*self._inputs, self._style.template],
        )
        for path in wanted:
            if path != STANDARD_OUTPUT:
                note(f"wrote {path}")

    def _written(self, path: PathLike, name: str) -> bytes:
        """A byte-order mark is for a spreadsheet's sake, and would trouble a pipe."""
        return self._export(name).removeprefix(BOM_UTF8 if path == STANDARD_OUTPUT else b"")

    def _export(self, name: str) -> bytes:
        raise NotImplementedError

    def __repr__(self) -> str:
        return str(self)


class DocumentReport(Report):
    formats: ClassVar[Mapping[str, Format]] = DOCUMENTS

    def __init__(self, document: Document, inputs: Sequence[str]) -> None:
        super().__init__(document.style, inputs)
        self._document = document

    def to_markdown(self) -> str:
        return self._export("md").decode()

    def to_latex(self) -> str:
        return self._export("tex").decode()

    def _export(self, name: str) -> bytes:
        if name == "pdf":
            from treeviz.reports.writers.typeset import typeset

            return typeset(self._document)
        if name == "docx":
            from treeviz.reports.writers.word import word

            return word(self._document)
        if name == "txt":
            return f"{self}\n".encode()
        from treeviz.reports.writers import html, latex, markdown

        return {"md": markdown.markdown, "tex": latex.latex, "html": html.page}[name](self._document).encode()

    def __str__(self) -> str:
        return terminal(self._document)

    def _repr_html_(self) -> str:
        from treeviz.reports.writers.html import fragment

        return fragment(self._document, CELL_HEIGHT)
