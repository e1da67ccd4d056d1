"""A folder with just the fonts of one figure, for programs that look fonts up by name."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from treeviz.errors import OutputError
from treeviz.figure.fonts import Fonts


@contextmanager
def font_folder(fonts: Fonts, texts: Iterable[tuple[str, bool]]) -> Iterator[tuple[Path, list[str]]]:
    """The folder and the family names, first choice first. `texts` says of each text whether it is bold."""
    with scratch_folder() as folder:
        families: dict[str, None] = {}
        for index, (face, _, subset) in enumerate(fonts.used(texts)):
            (folder / f"{index}.otf").write_bytes(subset)
            families[face.family] = None
        yield folder, list(families)


@contextmanager
def scratch_folder() -> Iterator[Path]:
    try:
        with TemporaryDirectory(prefix="treeviz-") as name:
            yield Path(name)
    except OSError as error:
        raise OutputError(f"cannot write temporary files: {error.strerror or error}") from error
