"""What surrounds a tree: the title and legend above it, and the notes below."""

from collections.abc import Sequence

from treeviz.figure.class_bars import swatch
from treeviz.figure.content import StyledTree
from treeviz.figure.legend import RAMP_STEPS, Legend, legends
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Box, Drawing, Group, Mark
from treeviz.figure.view import View
from treeviz.wording.footnotes import footnotes, mark_note
from treeviz.wording.nodes import printable


class Frame:
    def __init__(self, styled: StyledTree, em: float, notes: Sequence[str] = ()) -> None:
        self.styled = styled
        self.pen = Pen(styled.fonts, em)
        self._notes = notes
        self._heads: dict[float, Drawing] = {}

    def head(self, width: float) -> Drawing:
        """The title, the ensemble member and the legend, with the space below them."""
        if width not in self._heads:
            styled, pen, theme = self.styled, self.pen, self.styled.theme
            parts = [title(styled, pen.em, width)] if styled.style.title else []
            if member := styled.wording.member():
                parts.append(paragraph(pen, member, width, theme.muted))
            if entries := self._entries(width):
                parts.append(legend(pen, entries, width))
            head = stack(parts, 0.35 * pen.em)
            self._heads[width] = Drawing(head.width, head.height + (0.7 * pen.em if parts else 0.0), head.groups)
        return self._heads[width]

    def foot(self, width: float, first: Sequence[str] = ()) -> Drawing:
        """The notes, with the space above them."""
        texts = [*first, *self._notes]
        foot = stack([paragraph(self.pen, text, width, self.styled.theme.muted) for text in texts], 0)
        space = 0.7 * self.pen.em if texts else 0.0
        return Drawing(foot.width, foot.height + space, foot.at(0, space))

    def _entries(self, width: float) -> list[Drawing]:
        styled, pen, theme = self.styled, self.pen, self.styled.theme
        entries = []
        for one in legends(styled):
            entries.append(paragraph(pen, one.heading, width, theme.ink, True))
            entries += [key(pen, name, styled.colours[index], theme.ink, width) for name, index in one.keys]
            entries += [paragraph(pen, one.number, width, theme.muted)] if one.number else []
            entries += [self._ramp(one)] if one.ends else []
        return entries

    def _ramp(self, legend: Legend) -> Drawing:
        pen, theme, (low, high) = self.pen, self.styled.theme, legend.ends
        first = pen.text(0, 0, low, theme.ink)
        start, step = first.width + 0.4 * pen.em, 0.4 * pen.em
        marks: list[Mark] = [first]
        for index, colour in enumerate(legend.ramp):
            # Each step reaches under the next, so that no seam shows.
            length = step * (1.5 if index < RAMP_STEPS - 1 else 1)
            marks.append(Box(start + index * step, 0.2 * pen.line, length, 0.6 * pen.line, colour))
        last = pen.text(start + (RAMP_STEPS + 1) * step, 0, high, theme.ink)
        return drawing(last.x + last.width, pen.line, [*marks, last], "legend")


def view_notes(styled: StyledTree, view: View, linked: bool = False) -> list[str]:
    """The footnotes that depend on which cards are drawn."""
    hidden = styled.views.hidden_in(view)
    total = styled.views.sizes[styled.scope.root]
    all_follow = linked and styled.style.max_depth is None
    form = styled.words["paged" if all_follow else "folded"]
    notes = [form.format(hidden=hidden, total=total)] if hidden else []
    if styled.style.merge and any(item.kind == "leaf" and styled.card(item).look.dashed for item in view.items):
        notes.append(styled.words["merged"])
    facts = (fact for item in view.items for fact in styled.card(item).facts)
    # The overview's notes serve the later pages too.
    marks = styled.cached(any_mark_note) if linked else mark_note(styled.wording, facts)
    return [*filter(None, notes), *marks]


def any_mark_note(styled: StyledTree) -> list[str]:
    """For a tree whose folds open elsewhere, so that any node may come to be shown as a group."""
    wording = styled.wording
    facts = (fact for node in styled.tree.nodes for fact in wording.pooled_facts(node, [node.id], is_folded=True))
    return mark_note(wording, facts)


def caption_key(styled: StyledTree, is_short: bool, has_strips: bool) -> list[str]:
    """What the short captions stand for, and what the strip on a split's card is about."""
    first, last = styled.typical_cards(styled.scope.root)
    facts = (*first.facts, *first.split_facts, *last.facts) if is_short else ()
    if has_strips and styled.risk:
        facts = tuple(first.split_facts) if is_short else ()
    pairs = {styled.writer.caption(fact, True): fact.caption for fact in facts}
    # A Chinese term is shortened to its own key characters, which need no key.
    entries = [
        styled.words["short key"].format(short, whole)
        for short, whole in pairs.items()
        if short.strip("Δχ²").isascii() and not whole.startswith(short.removesuffix(" CI"))
    ]
    if has_strips and first.split_facts:
        entries.append(styled.words["strip"])
    return [" · ".join(filter(None, entries))] if any(entries) else []


def standing_notes(styled: StyledTree) -> list[str]:
    """The footnotes that hold however the tree is folded."""
    row = [_row_note(styled)] if styled.emphasis.values else []
    return footnotes(styled.wording, row, styled.scope.only)


def _row_note(styled: StyledTree) -> str:
    tree, words, name, answer = styled.tree, styled.words, styled.wording.name, styled.emphasis.answer
    values = words["comma"].join(f"{name(feature)} = {styled.row_value(feature)}" for feature in styled.emphasis.values)
    text = "?" if answer is None else styled.wording.answer(answer)
    if tree.target and styled.wording.outcome.is_prediction:
        text = f"{styled.wording.answer_name} = {text}"
    return words["row"].format(values=values, answer=text)


def title(styled: StyledTree, em: float, width: float) -> Drawing:
    if not styled.style.title:
        return Drawing(0, 0, [])
    return paragraph(Pen(styled.fonts, 1.3 * em), printable(styled.style.title), width, styled.theme.ink, True)


def paragraph(pen: Pen, text: str, width: float, colour: str, bold: bool = False) -> Drawing:
    lines = pen.lines(0, 0, pen.wrap(text, width, bold, most=40), colour, bold)
    return drawing(max(line.width for line in lines), len(lines) * pen.line, lines, "note")


def key(pen: Pen, name: str, colour: str, ink: str, width: float) -> Drawing:
    """A swatch and its name."""
    lines = pen.lines(1.05 * pen.em, 0, pen.wrap(name, width - 1.05 * pen.em, most=3), ink)
    right = max(line.x + line.width for line in lines)
    return drawing(right, len(lines) * pen.line, [swatch(pen, 0, 0, colour), *lines], "legend")


def legend(pen: Pen, entries: Sequence[Drawing], width: float) -> Drawing:
    """Entries side by side, in as many rows as the width needs."""
    groups: list[Group] = []
    x = top = right = bottom = 0.0
    for entry in entries:
        if x and x + entry.width > width:
            x, top = 0.0, bottom
        groups += entry.at(x, top)
        right = max(right, x + entry.width)
        bottom = max(bottom, top + entry.height)
        x += entry.width + 1.1 * pen.em
    return Drawing(right, bottom, groups)


def stack(parts: Sequence[Drawing], gap: float) -> Drawing:
    groups: list[Group] = []
    y = 0.0
    for part in parts:
        groups += part.at(0, y)
        y += part.height + gap
    return Drawing(max((part.width for part in parts), default=0.0), max(0.0, y - gap), groups)


def drawing(width: float, height: float, marks: Sequence[Mark], role: str = "chart") -> Drawing:
    return Drawing(width, height, [Group(0, 0, width, height, marks, role)])
