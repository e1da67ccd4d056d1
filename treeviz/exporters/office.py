"""What Word's and PowerPoint's files have in common."""

import io
from collections.abc import Mapping
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

MOST_IN_A_TITLE = 255
# The system that a zip entry says it was made on. Python's default differs between Windows and the others.
UNIX = 3


def emu(points: float) -> int:
    return round(points * 12_700)


def name_file(document: Any, title: str) -> None:
    """Give a new file of python-docx or python-pptx its title, in place of what the library says of itself."""
    about = document.core_properties
    about.title = title[:MOST_IN_A_TITLE]
    about.author = about.last_modified_by = about.comments = ""


def saved(document: Any, parts: Mapping[str, bytes] | None = None) -> bytes:
    """The file without the time of writing, so that its bytes repeat. `parts` replace those of the same names."""
    parts = parts or {}
    document.save(file := io.BytesIO())
    with ZipFile(file) as dated, ZipFile(copy := io.BytesIO(), "w") as undated:
        for name in dated.namelist():
            entry = ZipInfo(name)
            entry.create_system = UNIX
            undated.writestr(entry, parts.get(name) or dated.read(name), ZIP_DEFLATED)
    return copy.getvalue()
