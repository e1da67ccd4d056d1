"""One figure and its caption as a Word file."""

from treeviz.errors import OutputError
from treeviz.exporters.office_fonts import Typeface
from treeviz.exporters.word.package import Page, WordFile
from treeviz.figure.scene import Figure
from treeviz.figure.space import PAPERS
from treeviz.options.style import Style
from treeviz.options.values import MM
from treeviz.wording import catalogue

# In points. Word's largest page is 22 inches on a side.
MARGIN, MOST_SIDE = 25 * MM, 1584
TEXT_SIZE, CAPTION_HEIGHT = 10.5, 60


def docx(figure: Figure, style: Style) -> bytes:
    """The caption is the figure's description. Word keeps its number up to date in a longer document."""
    file = WordFile(figure.description, _page(figure), Typeface(figure.fonts))
    words = catalogue.words(style.lang or catalogue.language_for(figure.fonts.script), "caption")
    image = file.image(figure, style.dpi)
    return file.written("exporters/word/figure.xml", image=image, label=words["figure"].split("{}"))


def _page(figure: Figure) -> Page:
    """A4, either way up, or as much larger as the figure needs."""
    (scene,) = figure.pages
    width = scene.width + 2 * MARGIN
    height = scene.height + 2 * MARGIN + CAPTION_HEIGHT
    if max(width, height) > MOST_SIDE:
        most = (MOST_SIDE - 2 * MARGIN - CAPTION_HEIGHT) / MM
        raise OutputError(f"Word's pages hold no figure with a side over {int(most)} mm; give a smaller size")
    short, long = PAPERS["a4"]
    if short < width and height <= short:
        return Page(max(width, long), short, MARGIN, TEXT_SIZE)
    return Page(max(width, short), max(height, long), MARGIN, TEXT_SIZE)
