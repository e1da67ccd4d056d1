"""The formats that treeviz writes, which of them a file's name asks for, and writing several files or none."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Literal, NamedTuple

from treeviz.errors import OptionError
from treeviz.files import PathLike, refuse_overwrite, write_file
from treeviz.options.declarations import Output, warn_unused
from treeviz.options.spelling import option
from treeviz.options.values import MM

if TYPE_CHECKING:
    from treeviz.figure.scene import Figure
    from treeviz.options.style import Style

Outputs = PathLike | Sequence[PathLike]
STANDARD_OUTPUT = "-"


class Format(NamedTuple):
    output: Output
    # Of a picture: its bytes. Only a format with pages or steps gets a figure of several pages.
    paint: "Callable[[Figure, Style], bytes] | None" = None
    # The page that a figure fills when it is given no size.
    page: str | None = None
    # Or the most width and height that it then takes, in points.
    room: tuple[float, float] | None = None
    # Whether it shows a figure's description, which for a tree then says how the tree was made.
    has_caption: bool = False


def _pdf(figure: "Figure", style: "Style") -> bytes:
    from treeviz.exporters.pdf_document import pdf

    return pdf(figure)


def _png(figure: "Figure", style: "Style") -> bytes:
    from treeviz.exporters.pdf import png

    return png(figure, style.dpi)


def _svg(figure: "Figure", style: "Style") -> bytes:
    from treeviz.exporters.svg import svg

    return svg(figure).encode()


def _pptx(figure: "Figure", style: "Style") -> bytes:
    from treeviz.exporters.slides import pptx

    return pptx(figure, style)


def _tiff(figure: "Figure", style: "Style") -> bytes:
    from treeviz.exporters.pdf import tiff

    return tiff(figure, style.dpi)


def _eps(figure: "Figure", style: "Style") -> bytes:
    from treeviz.exporters.eps import eps

    return eps(figure)


def _docx(figure: "Figure", style: "Style") -> bytes:
    from treeviz.exporters.word.figure import docx

    return docx(figure, style)


def _tex(figure: "Figure", style: "Style") -> bytes:
    from treeviz.exporters.tikz import tikz

    return tikz(figure, style.page == "slide").encode()


# The text of LaTeX's article class, which is the narrowest of the usual ones.
ARTICLE_AREA = (121 * MM, 170 * MM)
# The text of an A4 or letter page, less a caption, so that a document has no need to shrink a figure.
TEXT_AREA = (158 * MM, 200 * MM)

TreeFormat = Literal[
    "pdf", "png", "svg", "pptx", "docx", "tex", "tiff", "tif", "eps", "html", "dot", "gv", "json", "txt"
]
TREES = {
    "pdf": Format("pages", _pdf),
    "png": Format("pixels", _png),
    "svg": Format("vector", _svg),
    "pptx": Format("slides", _pptx, "slide"),
    "docx": Format("pixels", _docx, room=TEXT_AREA, has_caption=True),
    "tex": Format("tikz", _tex, room=ARTICLE_AREA, has_caption=True),
    "tiff": Format("pixels", _tiff),
    "tif": Format("pixels", _tiff),
    "eps": Format("vector", _eps),
    "html": Format("explorer"),
    "dot": Format("dot"),
    "gv": Format("dot"),
    "json": Format("model"),
    "txt": Format("text"),
}
PICTURES = {name: own for name, own in TREES.items() if own.paint}
DOCUMENTS = {
    "pdf": Format("typeset"),
    "docx": Format("typeset"),
    "md": Format("prose"),
    "tex": Format("paper"),
    "html": Format("webpage"),
    "txt": Format("prose"),
}
# In these reports, LaTeX and Markdown hold the tree too.
_ILLUSTRATED = {"tex": Format("latex"), "md": Format("markdown")}
WORKINGS = DOCUMENTS | _ILLUSTRATED | {"txt": Format("working")}
# A comparison's PDF is its figure, and its Word and LaTeX files are its whole report.
COMPARISONS = PICTURES | DOCUMENTS | _ILLUSTRATED | {"pdf": TREES["pdf"]}
LEAF_TABLES = {
    "csv": Format("text"),
    "xlsx": Format("text"),
    "docx": Format("typeset"),
    "pptx": Format("slides"),
    "md": Format("markdown"),
    "tex": Format("text"),
    "html": Format("webpage"),
    "txt": Format("text"),
}

TextForm = Literal["tree", "rules", "list", "dict", "python", "sql", "mermaid"]
FORMS: dict[str, Output] = {
    "tree": "text", "rules": "rules", "list": "list", "dict": "code", "python": "code", "sql": "code",
    "mermaid": "mermaid",
}  # fmt: skip
TABLES = ("csv", "tsv", "tab", "xlsx", "xlsm", "xls", "ods", "parquet", "arff", "sav", "zsav", "dta", "sas7bdat", "xpt")
# Other programs open a file by these extensions, and would find text or JSON damaged.
NOT_TEXT = {
    *PICTURES, *TABLES, "html", "htm", "dot", "gv", "doc", "odt", "rtf", "ppt", "odp", "jpg",
    "jpeg", "gif", "bmp", "webp", "ps", "zip", "gz", "xml", "ipynb", "pkl", "joblib",
}  # fmt: skip


def extension(path: PathLike) -> str:
    return Path(path).suffix.lower().lstrip(".")


def extensions(formats: Iterable[str]) -> str:
    return " ".join(f".{name}" for name in formats)


def formats_of(outputs: Outputs, given: str | None, known: Collection[str]) -> list[tuple[PathLike, str]]:
    """Each output with the format that its extension names. `given` serves one that has none."""
    paths = [outputs] if isinstance(outputs, str | os.PathLike) else list(outputs)
    found = [(path, _format_of(path, given, known)) for path in paths]
    if given and found and _format_of(STANDARD_OUTPUT, given, known) not in dict(found).values():
        warn_unused(["format"], "where a file's extension names another")
    return found


def _format_of(path: PathLike, given: str | None, known: Collection[str]) -> str:
    own = extension(path)
    name = own if own in known or own in NOT_TEXT or not given else given.lower().lstrip(".")
    if name in known:
        return name
    if path == STANDARD_OUTPUT and not given:
        raise OptionError(f"say which format to write, with {option('format', ...)}: one of {' '.join(known)}")
    what = f"{name!r} is not a format that can be written here" if name else f"{path} has no extension"
    raise OptionError(f"{what}; use one of {extensions(known)}")


def refuse_misleading(path: PathLike, content: str, usual: str, also: Collection[str] = ()) -> None:
    """Text may be saved under any name but one that promises another format."""
    if (own := extension(path)) != usual and (own in NOT_TEXT or own in also):
        raise OptionError(f"{content}, so the name {path} would mislead; name a .{usual} file")


def picture(figure: "Figure", name: str, style: "Style") -> bytes:
    paint = PICTURES[name].paint
    assert paint is not None
    return paint(figure, style)


def write_all(files: Mapping[PathLike, Callable[[], bytes]], inputs: Iterable[object]) -> None:
    """Nothing is written unless every file can be made, and no input is overwritten."""
    refuse_overwrite([path for path in files if path != STANDARD_OUTPUT], inputs)
    made = {path: make() for path, make in files.items()}
    # Standard output comes last, so that a reader that stops early costs no file.
    printed = made.pop(STANDARD_OUTPUT, None)
    for path, data in made.items():
        write_file(path, data)
    if printed is not None:
        _print(printed)


def _print(data: bytes) -> None:
    if sys.stdout.isatty() or not hasattr(sys.stdout, "buffer"):  # a console or a notebook takes text
        sys.stdout.write(data.decode(errors="replace"))
        return
    sys.stdout.flush()
    # Under `python -u` the buffer is a raw file, which may take only a part and raise nothing.
    rest = memoryview(data)
    while rest:
        rest = rest[sys.stdout.buffer.write(rest) :]
    sys.stdout.flush()
