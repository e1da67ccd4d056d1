"""Two trees in one figure, in one size of text, with the nodes where they part numbered."""

from collections.abc import Sequence
from functools import cached_property, partial
from typing import NamedTuple

from msgspec.structs import replace

from treeviz.analysis.alignment import Pair
from treeviz.analysis.comparison import Agreement, size
from treeviz.charts import partings
from treeviz.charts.canvas import chart_words, counted, on_page, too_small
from treeviz.charts.estimates import deviance_text
from treeviz.figure.content import StyledTree
from treeviz.figure.frame import Frame, drawing, paragraph, stack, standing_notes, view_notes
from treeviz.figure.page_fit import Sheet, tightest
from treeviz.figure.pen import Pen
from treeviz.figure.scene import Drawing, Figure, Line
from treeviz.figure.shapes import Choice, choices
from treeviz.figure.space import COLUMN_MARGIN, NATURAL_MARGIN, Space, given_space
from treeviz.figure.view import View
from treeviz.model.tree import Label
from treeviz.options.values import MM
from treeviz.wording import numbers
from treeviz.wording.numbers import fine_percent

NATURAL = Space(300 * MM, 260 * MM, NATURAL_MARGIN)
# In ems: between the trees, the least width of one, the room for a number beside an outline, and an outline's width.
GUTTER, LEAST_PANEL, BADGE, OUTLINE = 2.6, 13.0, 1.7, 36.0
# Between two trees, one above the other.
GAP = 1.6
# Narrower than this, two outlines go one above the other.
LEAST_FOR_TWO = 130 * MM
# The room beside an outline for a run of numbers, such as 12–20.
WIDE_BADGE = 3.5
# The sizes of text on a slide. Two whole trees in the smaller ones say more than two folded ones in the larger.
SLIDE_TIERS = ((18.0, 16.0, 14.0, 12.5, 11.0), (10.0, 9.0))
# A larger tree is not even measured whole.
MOST_WHOLE = 400


class Arrangement(NamedTuple):
    choice: Choice
    beside: bool


class TreePanel(NamedTuple):
    sheet: Sheet
    view: View
    width: float


class TreePair:
    def __init__(
        self,
        styled_trees: Sequence[StyledTree],
        labels: Sequence[str],
        partings: Sequence[Pair],
        outcome: Agreement | None,
    ) -> None:
        self.styled_trees, self.labels, self.partings, self.outcome = styled_trees, labels, partings, outcome
        first = styled_trees[0]
        self.words, self.theme = chart_words(first), first.theme
        if ranges := [styled.value_range for styled in styled_trees if styled.value_range]:
            for styled in styled_trees:
                styled.value_range = min(low for low, _ in ranges), max(high for _, high in ranges)
        # One legend serves both, so it has the classes of both.
        labelled: dict[str, Label] = {}
        for styled in styled_trees:
            for name, label in zip(styled.tree.shown_classes(), styled.tree.classes, strict=True):
                labelled.setdefault(name, name if label in labelled.values() else label)
        both = replace(
            first.tree, classes=tuple(labelled.values()), class_names=tuple(labelled), origin=None, mimics=None
        )
        self._legend = StyledTree(both, first.style, fonts=first.fonts)
        colours = dict(zip(labelled, self._legend.colours, strict=True))
        for styled in styled_trees:
            styled.colours = [colours[name] for name in styled.tree.shown_classes()]
        self._legend.value_range = first.value_range
        self._facts = [self._fact_line(at) for at in range(2)]
        self._notes = [[*_mimicry(styled), *standing_notes(styled)] for styled in styled_trees]

    def figure(self, space: Space | None = None) -> tuple[Figure, bool]:
        """The figure, and whether it had to fold nodes."""
        first = self.styled_trees[0]
        space = space or given_space(first.style) or NATURAL
        plans = self._plans(space)
        for folds, tried in ((False, plans), (True, self._folding(plans))):
            for plan in tried:
                panels = self._folded(plan, space) if folds else self._whole(plan, space)
                if panels and (whole := self._drawn(plan, panels, space)).height <= space.inner[1] + 1e-6:
                    description = self.words["both"].format(*self.labels)
                    return Figure([on_page(first, whole, space)], first.fonts, description), folds
        raise too_small(space)

    def in_report(self, width: float, height: float) -> Figure:
        """What a report's `Picture` draws. Two trees may take half as much height again as one."""
        return self.figure(Space(width, 1.5 * height, COLUMN_MARGIN))[0]

    def _plans(self, space: Space) -> list[Arrangement]:
        """Side by side in one shape is the point, and an outline is the last resort."""
        style, allowed = self.styled_trees[0].style, choices(self.styled_trees[0])
        cards = [choice for choice in allowed if choice.layout != "outline"]
        outlines = [choice for choice in allowed if choice not in cards]
        tiers = [cards]
        if style.page == "slide" and not style.font_size:
            shapes = dict.fromkeys(choice.shape for choice in cards)
            tiers = [[Choice(shape, em) for shape in shapes for em in sizes] for sizes in SLIDE_TIERS]
            tiers = [sorted(tier, key=lambda choice: -choice.shape.merit * choice.em) for tier in tiers]
        order = [(tier, beside) for tier in tiers for beside in (True, False)]
        order += [(outlines if space.width >= LEAST_FOR_TWO else [], True), (outlines, False)]
        return [Arrangement(choice, beside) for some, beside in order for choice in some]

    def _folding(self, plans: Sequence[Arrangement]) -> list[Arrangement]:
        """An outline shows most of a large tree."""
        best = tightest(choices(self.styled_trees[0]))
        plans = [plan for plan in plans if plan.choice in best]
        return sorted(plans, key=lambda plan: (plan.choice.layout != "outline", not plan.beside))

    def _sheets(self, plan: Arrangement, space: Space) -> tuple[list[Sheet], float]:
        em = plan.choice.em
        width = (space.inner[0] - GUTTER * em) / 2 if plan.beside else space.inner[0]
        if plan.choice.layout == "outline" and not space.fixed_width:
            width = min(width, OUTLINE * em)
        own = Space(width - self._gutter(plan.choice), space.height, 0.0, True)
        return [Sheet(styled, plan.choice, own, ()) for styled in self.styled_trees], width

    def _gutter(self, choice: Choice) -> float:
        return (WIDE_BADGE if choice.layout == "outline" and len(self.partings) > 2 else BADGE) * choice.em

    @cached_property
    def _views(self) -> list[View]:
        return [styled.whole_view for styled in self.styled_trees]

    def _whole(self, plan: Arrangement, space: Space) -> list[TreePanel] | None:
        if any(styled.views.exceeds(styled.scope, MOST_WHOLE) for styled in self.styled_trees):
            return None
        sheets = self._sheets(plan, space)[0]
        if not all(sheet.layout.may_fit(view, *space.inner) for sheet, view in zip(sheets, self._views, strict=True)):
            return None
        panels = list(map(self._panel, sheets, self._views))
        widths = [panel.width for panel in panels]
        needed = sum(widths) + GUTTER * plan.choice.em if plan.beside else max(widths)
        tall = max(panel.sheet.layout.size(panel.view)[1] for panel in panels) > space.inner[1]
        return panels if needed <= space.inner[0] + 1e-6 and not tall else None

    def _folded(self, plan: Arrangement, space: Space) -> list[TreePanel] | None:
        (sheets, width), em, panels = self._sheets(plan, space), plan.choice.em, []
        total = 2 * width + GUTTER * em if plan.beside else width
        keys = [key for sheet in sheets for key in sheet.key(sheet.styled.views.view(sheet.styled.scope, {}))]
        room = space.inner[1] - sum(part.height for part in self._frame(em, total, 0, bool(self.partings), keys))
        room = room if plan.beside else (room - GAP * em) / 2

        def fits(at: int, view: View) -> bool:
            panel = self._panel(sheets[at], view)
            head, foot = self._around(at, panel._replace(width=width))
            return panel.width <= width + 1e-6 and head.height + panel.sheet.layout.size(view)[1] + foot.height <= room

        for at, styled in enumerate(self.styled_trees):
            if not (view := styled.views.fullest(styled.scope, partial(fits, at))):
                return None
            panels.append(self._panel(sheets[at], view)._replace(width=width))
        return panels

    def _panel(self, sheet: Sheet, view: View) -> TreePanel:
        em = sheet.choice.em
        return TreePanel(sheet, view, max(sheet.layout.size(view)[0] + self._gutter(sheet.choice), LEAST_PANEL * em))

    def _drawn(self, plan: Arrangement, panels: Sequence[TreePanel], space: Space) -> Drawing:
        em = plan.choice.em
        width = (
            sum(panel.width for panel in panels) + GUTTER * em if plan.beside else max(panel.width for panel in panels)
        )
        total = space.inner[0] if space.fixed_width else width
        panels = [one._replace(width=one.width + (total - width) / 2 if plan.beside else total) for one in panels]
        around = [self._around(at, panel) for at, panel in enumerate(panels)]
        level = max(head.height for head, _ in around) if plan.beside else 0.0
        gutter = self._gutter(plan.choice)
        parts: list[Drawing] = []
        seen: list[partings.Badge] = []
        for at, (panel, (head, foot)) in enumerate(zip(panels, around, strict=True)):
            room = panel.width - gutter, panel.sheet.layout.size(panel.view)[1]
            body = panel.sheet.layout.finished(panel.view, *room, (False, False)).draw(panel.view, {})
            is_outline = panel.sheet.choice.layout == "outline"
            top = max(head.height, level)
            groups = body.at(gutter if is_outline else (panel.width - body.width) / 2, top)
            styled, pen = self.styled_trees[at], panel.sheet.layout.pen
            found = partings.badges(styled, panel.view, [pair[at] for pair in self.partings])
            badges = list(partings.drawn(styled, pen, found, groups, gutter if is_outline else None))
            seen += found.values()
            groups = [*head.groups, *groups, *badges, *foot.at(0, top + body.height)]
            parts.append(Drawing(panel.width, top + body.height + foot.height, groups))
        one, other = parts
        both = stack(parts, GAP * em)
        if plan.beside:
            both = Drawing(total, max(one.height, other.height), [*one.groups, *other.at(one.width + GUTTER * em, 0)])
        numbered = len({number for badge in seen for number in badge.numbers})
        head, foot = self._frame(
            em,
            total,
            numbered,
            any(badge.hidden for badge in seen),
            [key for panel in panels for key in panel.sheet.key(panel.view)],
        )
        return stack([head, both, foot], 0)

    def _around(self, at: int, panel: TreePanel) -> tuple[Drawing, Drawing]:
        """One tree's name, figures and rule above it, and its own notes below."""
        styled, em, width, theme = self.styled_trees[at], panel.sheet.choice.em, panel.width, self.theme
        pen = Pen(styled.fonts, em)
        rule = drawing(width, 1.1 * em, [Line([(0, 0.25 * em), (width, 0.25 * em)], theme.edge, 0.6)], "note")
        name = paragraph(Pen(styled.fonts, 1.2 * em), self.labels[at], width, theme.ink, True)
        notes = [note for note in self._notes[at] if note not in self._notes[1 - at]]
        foot = Frame(styled, em, notes).foot(width, view_notes(styled, panel.view))
        facts, left = paragraph(pen, self._facts[at], width, theme.muted), name.width + em
        if left + facts.width > width or len(name.groups[0].marks) > 1 or len(facts.groups[0].marks) > 1:
            return stack([name, facts, rule], 0), foot
        # On one baseline.
        line = Drawing(width, name.height, [*name.groups, *facts.at(left, 0.19 * em)])
        return stack([line, rule], 0), foot

    def _frame(
        self, em: float, width: float, numbered: int, hides: bool, keys: Sequence[str]
    ) -> tuple[Drawing, Drawing]:
        words, outcome, count = self.words, self.outcome, len(self.partings)
        said = [words[{0: "no parting", 1: "one parting"}.get(count, "parting")]]
        if hides:
            said.append(words["hidden partings"])
        if numbered < count:
            said.append(words["unseen partings"].format(count))
        if outcome:
            share = fine_percent(outcome.agreed / outcome.rows)
            phrase = words["test agreement" if outcome.is_of_test_rows else "agreement"]
            said.append(phrase.format(outcome.agreed, outcome.rows, share))
        shared = [note for note in self._notes[0] if note in self._notes[1]]
        # The two trees' keys have most of their entries in common.
        entries = dict.fromkeys(entry for key in keys for entry in key.split(" · "))
        frame = Frame(self._legend, em, [*filter(None, [" · ".join(entries)]), words["space"].join(said), *shared])
        return frame.head(width), frame.foot(width)

    def _fact_line(self, at: int) -> str:
        words, own = self.words, size(self.styled_trees[at].tree)
        facts = [counted(words, own.nodes, "node"), counted(words, own.leaves, "leaf")]
        facts.append(words["tree depth"].format(own.depth))
        scores = self.outcome.scores[at] if self.outcome and self.outcome.scores else None
        if scores and scores.accuracy is not None:
            facts.append(words["tree accuracy"].format(fine_percent(scores.accuracy)))
        elif scores and scores.concordance is not None:
            facts.append(f"{words['C-index']} {numbers.rate(scores.concordance)}")
        elif scores and scores.deviance is not None:
            facts.append(f"{words['mean deviance']} {deviance_text(scores.deviance)}")
        elif scores and scores.rmse is not None:
            facts.append(words["tree rmse"].format(numbers.measure(scores.rmse)))
        return words["comma"].join(facts)


def _mimicry(styled: StyledTree) -> list[str]:
    """Whose predictions a tree imitates, and how well. Each of the two has its own."""
    return [styled.wording.member() or ""] if styled.tree.mimics else []
