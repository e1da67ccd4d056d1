"""A document of one table as PowerPoint slides, with a real table on each."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treeviz.exporters.office import emu
from treeviz.exporters.slide_deck import Deck, add_shapes, first_free_id
from treeviz.figure.colours import THEMES, mix
from treeviz.figure.fonts import Fonts
from treeviz.figure.pen import Pen
from treeviz.figure.space import paper
from treeviz.options.declarations import warn_unused
from treeviz.options.spelling import option
from treeviz.reports.document import Document, Inline, Paragraph, Table
from treeviz.reports.writers.table_fit import PADDING, SPARE, Columns
from treeviz.reports.writers.terminal import text_of
from treeviz.templates import fill
from treeviz.wording import catalogue

# In points on PowerPoint's usual slide. Text shrinks to the last of these to keep a table on one slide.
SIZES = (20.0, 18.0, 16.0, 14.0, 12.0, 11.0)
SIZE_ON_SEVERAL = 14.0
# It shrinks as far as this to keep the columns on the slide.
LEAST_SIZE = 8.0
# In ems: the height of a line, which is more in Office's Chinese fonts, and the space above and below a cell's text.
LINE, HAN_LINE, INSET = 1.22, 1.34, 0.25
# The notes' size as a share of the table's.
NOTE_SHARE = 0.8
# More lines than any slide has.
MOST_LINES = 200


class Setting(NamedTuple):
    """A table at one size of text. Lengths are in points."""

    size: float
    widths: Sequence[float]
    head_heights: Sequence[float]
    heights: Sequence[float]
    notes_height: float

    def slides(self, room: float) -> list[range]:
        """The rows of each slide, shared out evenly. Each has the head and the notes."""
        room -= sum(self.head_heights) + self.notes_height
        full = list(self._filling(room))
        even = list(self._filling(min(room, sum(self.heights) / len(full) + max(self.heights))))
        return even if len(even) == len(full) else full

    def _filling(self, room: float) -> Iterator[range]:
        start = 0
        used = 0.0
        for at, height in enumerate(self.heights):
            if used and used + height > room:
                yield range(start, at)
                start = at
                used = 0.0
            used += height
        yield range(start, len(self.heights))


def table_slides(document: Document) -> bytes:
    style = document.style
    table, *paragraphs = document.blocks
    assert isinstance(table, Table)
    notes = ["".join(map(text_of, one.parts)) for one in paragraphs if isinstance(one, Paragraph)]
    theme = THEMES[style.theme]
    if style.template:
        warn_unused({"theme"}.intersection(style.explicit), f"on a table beside {option('template')}")
        deck = Deck.for_style(style)
        theme = theme._replace(background=deck.design.background, ink=deck.design.ink)
    else:
        sheet = paper(style.page or "slide", style.orientation)
        deck = Deck.blank(sheet.width, sheet.height, document.title)
    typeface = deck.typeface(style, document.script)
    room = deck.design.room
    columns = Columns(table, typeface.fonts.width)

    def set_at(size: float) -> Setting:
        widths, size = columns.fitted(room.width, size, style.font_size or deck.zoom * LEAST_SIZE)
        return _setting(table, notes, typeface.fonts, size, widths, room.width)

    sizes = [] if style.font_size else [deck.zoom * size for size in SIZES]
    settings = (set_at(size) for size in sizes if size * len(table.rows) < room.height)
    whole = (setting for setting in settings if len(setting.slides(room.height)) == 1)
    setting = next(whole, None) or set_at(style.font_size or deck.zoom * SIZE_ON_SEVERAL)
    parts = setting.slides(room.height)
    numbered = catalogue.words(document.lang, "caption")["slide of"]
    titles = [numbered.format(title=document.title, number=at + 1, count=len(parts)) for at in range(len(parts))]
    slides = deck.add_slides(titles if parts[1:] else [document.title], theme.background, theme.ink)
    for slide, rows in zip(slides, parts, strict=True):
        markup = fill(
            "reports/writers/slide_table.xml",
            table=table,
            rows=rows,
            notes=notes,
            title=document.title,
            setting=setting,
            room=room,
            first_id=first_free_id(slide),
            typeface=typeface,
            ink=None if style.template and deck.design.has_ink else theme.ink,
            faint=mix(theme.background, theme.ink, 0.2),
            insets=(PADDING * setting.size, INSET * setting.size),
            note_size=NOTE_SHARE * setting.size,
            emu=emu,
        )
        add_shapes(slide, markup)
    return deck.saved()


def _setting(
    table: Table, notes: Sequence[str], fonts: Fonts, size: float, widths: Sequence[float], room: float
) -> Setting:
    """PowerPoint makes a row taller as its text needs, so the rows of a slide are found by wrapping the text here."""
    pen = Pen(fonts, size, LINE if fonts.script == "en" else HAN_LINE)
    # The table takes the whole width, as the text of a slide does.
    widths = [width * room / sum(widths) for width in widths]
    inner = [max(width - (2 * PADDING + SPARE / 2) * size, size) for width in widths]

    def height(cells: Sequence[Inline], bold: bool = False) -> float:
        wrapped = (pen.wrap(text_of(cell), width, bold, MOST_LINES) for cell, width in zip(cells, inner, strict=True))
        return max(map(len, wrapped)) * pen.line + 2 * INSET * size

    head = [pen.line + 2 * INSET * size] if table.groups else []
    note_lines = sum(len(pen.wrap(note, room / NOTE_SHARE - 2 * size, most=MOST_LINES)) for note in notes)
    notes_height = NOTE_SHARE * pen.line * (note_lines + 0.5) if notes else 0.0
    return Setting(size, widths, [*head, height(table.lower_head(), True)], list(map(height, table.rows)), notes_height)
