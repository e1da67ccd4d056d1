"""Which format an output names, and a figure's bytes in that format."""

from collections.abc import Collection
from pathlib import Path

from treeviz.errors import OptionError
from treeviz.figure.scene import Figure
from treeviz.files import PathLike

PICTURES = ("pdf", "png", "svg")
FORMATS = ("json", "dot", "gv", *PICTURES, "html", "txt")


def format_of(output: PathLike | None, given: str | None = None, known: Collection[str] = FORMATS) -> str:
    """The format that the extension names. `given` serves an output that has none, such as standard output."""
    suffix = Path(output or "").suffix.lower().lstrip(".")
    kind = suffix if suffix in known or not given else given.lower().lstrip(".")
    if kind not in known:
        choices = " ".join(f".{name}" for name in known)
        if output in (None, "-") and not given:
            raise OptionError(f"say which format to write, with --format: one of {' '.join(known)}")
        what = f"{kind!r} is not a format that can be written here" if kind else f"{output} has no extension"
        raise OptionError(f"{what}; use one of {choices}")
    return kind


def picture(figure: Figure, kind: str, dpi: float) -> bytes:
    """`kind` is one of PICTURES. Only a PDF takes several pages."""
    if kind == "svg":
        from treeviz.exporters.svg import svg

        return svg(figure).encode()
    from treeviz.exporters.pdf import pdf, png

    return pdf(figure) if kind == "pdf" else png(figure, dpi)
