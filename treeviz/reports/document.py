"""A document, apart from any format. Every string in it is text, never markup."""

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import Literal, NamedTuple

from msgspec import Struct

from treeviz.exporters.text.columns import width
from treeviz.figure.scene import Figure
from treeviz.options.style import Style
from treeviz.reports.formulas import Math, Row
from treeviz.wording.nodes import Wording


class Element(Struct, frozen=True, array_like=True, tag=str.lower):
    """Encodes as a JSON array of its name and fields, which is how the Typst template reads it."""


class Strong(Element, frozen=True):
    text: str


class Blank(Strong, frozen=True):
    """Room to write in. Its `text` is a row of underscores, for formats that have nothing better."""

    # The height of a frame to draw in; 0 for a line.
    lines: int = 0

    @classmethod
    def of(cls, cells: int) -> "Blank":
        return cls("_" * cells)


class Formula(Element, frozen=True):
    math: Math


Inline = str | Strong | Formula


class Heading(Element, frozen=True):
    level: Literal[1, 2]
    text: str


class Paragraph(Element, frozen=True):
    parts: Sequence[Inline]
    # A note is an aside; a verdict is what the section comes to.
    tone: Literal["plain", "note", "verdict"] = "plain"


class Equations(Element, frozen=True):
    rows: Sequence[Row]


class Span(NamedTuple):
    """A heading over a run of a table's columns."""

    heading: str
    first: int
    columns: int


class Table(Element, frozen=True):
    head: Sequence[Inline]
    rows: Sequence[Sequence[Inline]]
    # For each column "l" or "r".
    align: str
    # Where the head has two rows, each column's upper heading and its lower one. `head` then says both in one.
    groups: Sequence[tuple[str, str]] = ()
    # The column that says what a row is about.
    subject: int = 0

    def spans(self) -> list[Span]:
        """The upper row of the head, if it has two."""
        spans: list[Span] = []
        for heading, run in groupby(range(len(self.groups)), lambda at: self.groups[at][0]):
            columns = list(run)
            spans.append(Span(heading, columns[0], len(columns)))
        return spans

    def lower_head(self) -> Sequence[Inline]:
        return [lower for _, lower in self.groups] or self.head


class Picture(NamedTuple):
    """Only formats that can show a figure ask for it, giving the width and the most height in points."""

    draw: Callable[[float, float], Figure]
    # The most of a page's text that it takes. By default a tree shares the first page with the title and a paragraph.
    share: float = 0.74
    # The trees that it shows, each after its label, for a format that cannot hold the figure itself.
    trees: Sequence[tuple[str, Wording]] = ()


Block = Heading | Paragraph | Equations | Table | Picture


class Document(NamedTuple):
    title: str
    blocks: Sequence[Block]
    lang: str
    # Whose forms of Han characters to use, as `Wording.script`.
    script: str
    style: Style

    @property
    def is_one_table(self) -> bool:
        """Whether it is a table with at most some notes below, so that its title is the table's caption."""
        first, *rest = self.blocks
        return isinstance(first, Table) and all(isinstance(one, Paragraph) and one.tone == "note" for one in rest)

    def texts(self) -> Iterator[str]:
        """All that is set in the text's font."""
        yield self.title
        for block in self.blocks:
            match block:
                case Heading():
                    yield block.text
                case Paragraph():
                    yield from _texts(block.parts)
                case Table():
                    yield from _texts([cell for row in (block.head, *block.rows) for cell in row])


def _texts(parts: Sequence[Inline]) -> Iterator[str]:
    return (part if isinstance(part, str) else part.text for part in parts if not isinstance(part, Formula))


def clipped(text: str, cells: int) -> str:
    """The text within so many terminal cells. Its middle goes first, since names often differ only at the end."""
    if width(text) <= cells:
        return text
    head, tail = text[:cells], text[-(cells // 3) :]
    while width(tail) > cells // 3:
        tail = tail[1:]
    while width(head) + width(tail) >= cells:
        head = head[:-1]
    return f"{head.rstrip()}…{tail.lstrip()}"
