"""A card as a row of a table: its condition, and then its cells. Lengths are in ems unless they come with a pen."""

from treeviz.figure.card import Card
from treeviz.figure.content import StyledTree
from treeviz.figure.group_cards import BORDER, MARKED_BORDER, Form, heading_runs
from treeviz.figure.layout import reference_run
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box
from treeviz.figure.text_flow import LONGEST_WORD, Flow, Run, flow
from treeviz.figure.view import Item

# Before the condition, between it and the table, and above and below the text together.
INSET, BEFORE_TABLE, PADDING = 0.35, 0.6, 0.3
WIDEST, NARROWEST = 26.0, 4.0
# The shares of its whole width at which a text is tried on more lines.
WRAPS = (0.68, 0.45, 0.0)
RADIUS, ROW_GAP = 0.22, 0.2


class Rows:
    """The text of each row. `linked` keeps room on folds for the page where they continue."""

    def __init__(self, styled: StyledTree, linked: bool) -> None:
        self._styled = styled
        self._linked = linked
        self._runs: dict[Item, tuple[Run, ...]] = {}
        self._forms: dict[str, list[Form]] = {}

    def runs(self, item: Item) -> tuple[Run, ...]:
        if (runs := self._runs.get(item)) is None:
            card = self._styled.card(item)
            runs = heading_runs(self._styled, card, with_answer=False)
            if card.notes:
                runs += tuple(Run(note, follows=not at) for at, note in enumerate(card.notes))
            if card.value is not None:
                runs += (Run(self._styled.words["row value"].format(card.feature, card.value), "accent", True),)
            if card.foot:
                runs += (Run(card.foot, "muted", True), *reference_run(self._styled, self._linked))
            self._runs[item] = runs
        return runs

    def forms(self, item: Item) -> list[Form]:
        """The room that a row's text can take before the table, from the lowest to the narrowest."""
        runs = self.runs(item)
        pattern = self._styled.fonts.pattern("\t".join([run.text for run in runs]))
        if pattern not in self._forms:
            self._forms[pattern] = self._measure(runs)
        return self._forms[pattern]

    def _measure(self, runs: tuple[Run, ...]) -> list[Form]:
        ruler = self._styled.ruler
        flows = [flow(ruler, runs, WIDEST)]
        whole = flows[0].width
        for room in sorted({max(share * whole, NARROWEST) for share in WRAPS}, reverse=True):
            if room < flows[-1].width and (own := flow(ruler, runs, room)).width < flows[-1].width:
                flows = [*(one for one in flows if one.lines < own.lines), own]
        return [Form(INSET + own.width + BEFORE_TABLE, self.height(own.lines)) for own in flows]

    def text(self, item: Item, room: float, longest_word: float = LONGEST_WORD) -> Flow:
        """The row's text, where the table starts `room` from the row's own start."""
        return flow(self._styled.ruler, self.runs(item), room - INSET - BEFORE_TABLE, longest_word)

    def height(self, lines: float) -> float:
        return lines * self._styled.ruler.line + PADDING


def row_frame(styled: StyledTree, pen: Pen, card: Card, x: float, width: float, height: float) -> Box:
    """Rows lie too close for outlines, but one that is marked, dashed or without a fill needs its own."""
    look = card.look
    is_outlined = look.bold or look.dashed or look.fill == styled.theme.card
    border = (MARKED_BORDER if look.bold else 0.8 * BORDER) * pen.em
    return Box(
        x, 0, width, height, look.fill, look.stroke if is_outlined else None, border, RADIUS * pen.em, look.dashed
    )
