"""The page that a document is set on, and the size of its text."""

from typing import NamedTuple

from treeviz.figure.space import PAPERS, paper
from treeviz.options.style import Style
from treeviz.options.values import MM

# In points.
MARGIN, SLIDE_MARGIN = 20 * MM, 30.0
TEXT_SIZE, SLIDE_TEXT_SIZE = 10.2, 18.0


class DocumentPage(NamedTuple):
    width: float
    height: float
    margin: float
    text_size: float

    @classmethod
    def of(cls, style: Style) -> "DocumentPage":
        sheet = paper(style.page or "a4", style.orientation)
        margin, size = (SLIDE_MARGIN, SLIDE_TEXT_SIZE) if style.page == "slide" else (MARGIN, TEXT_SIZE)
        return cls(sheet.width, sheet.height, margin, style.font_size or size)

    @property
    def zoom(self) -> float:
        return self.text_size / TEXT_SIZE

    def cells(self, usual: int) -> int:
        """How many characters fit here, of a line that has `usual` on A4 at the usual size. Never more than those."""
        room = (self.width - 2 * self.margin) / (PAPERS["a4"][0] - 2 * MARGIN) / self.zoom
        return round(usual * min(1.0, room))
