"""The Kaplan–Meier curves of a survival tree's groups, together, with the numbers at risk."""

from collections.abc import Mapping
from contextlib import suppress

from treeviz.charts.canvas import Canvas, Evidence, TooSmall, chart_words
from treeviz.charts.survival_groups import SurvivalGroups, rule_parts
from treeviz.charts.survival_plots import SurvivalPlots
from treeviz.errors import ModelError, OptionError
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Drawing
from treeviz.model.tree import Tree
from treeviz.options.commands import Charting
from treeviz.options.declarations import warn_unused
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.outcomes.kinds import outcome_of
from treeviz.wording import numbers

# Unless `top` asks for another number, a tree with more leaves has some of them joined.
USUAL_GROUPS = 8
# In ems, for two plots side by side where no width is given.
PAIR_WIDTH = 58.0


def survival_chart(tree: Tree, options: Options, asked: Charting) -> tuple[Tree, "SurvivalChart"]:
    if "survival" not in outcome_of(tree).measures:
        mend = f"fit one with {option('time', 'COL')}"
        raise ModelError(f"the survival chart is for a survival tree, and this is not one; {mend}")
    counted = {}
    if options.tables.data is None:
        counted["given" if tree.recounted else "training"] = tree
    if options.tables.data is not None or options.tables.test is not None:
        from treeviz.charts.samples import samples

        for role, dataset in samples(tree, options):
            counted[role] = dataset.recounted(tree) if role == "test" else dataset.counted(tree)
    chart = SurvivalChart(counted, asked.top if "top" in options.given else USUAL_GROUPS, options.style.at)
    if not chart.groups.nodes:
        raise OptionError(f"this tree's source gives no curves, so they need the table: add {option('data', 'TABLE')}")
    if unseen := options.style.own.leaf_name.keys() - set(chart.groups.nodes):
        warn_unused(["leaf_name"], f"on node {min(unseen)}, which is none of the chart's groups")
    return chart.groups.panels[0].tree, chart


class SurvivalChart(Evidence):
    """`numbers[role][node]` is a `SurvivalGroup`."""

    lacks = ("class_names", "digits")

    def __init__(self, counted: Mapping[str, Tree], most: int, at: float | None) -> None:
        self._counted = counted
        self.groups = SurvivalGroups(counted, most, at)
        self.numbers = {panel.role: panel.groups for panel in self.groups.panels}

    def description(self, styled: StyledTree) -> str:
        return chart_words(styled)["survival curves"]

    def table(self, styled: StyledTree) -> list[list[str]]:
        words = chart_words(styled)
        rows = [[words["node heading"], words["group"], words["sample"], *self.groups.headings(styled)]]
        for node in self.groups.nodes:
            for panel in self.groups.panels:
                name = "".join(rule_parts(styled, node)) if panel is self.groups.panels[0] else ""
                rows.append([str(node), name, words[f"{panel.role} rows"], *self.groups.cells(styled, panel, node)])
        for panel in (own for own in self.groups.panels if own.is_counted):
            corner = words["aside"].format(words["at risk"], words[f"{panel.role} rows"])
            rows += [[], [corner, *map(numbers.exact, panel.ticks)]]
            rows += [[str(node), *panel.at_risk(node, panel.ticks)] for node in self.groups.nodes]
        return rows

    def notes(self, styled: StyledTree) -> list[str]:
        return self.groups.notes(styled)

    def draw(self, canvas: Canvas) -> Drawing:
        """Where room is short, the key loses its figures, and then leaves are joined in fewer groups."""
        if self.groups.panels[1:]:
            canvas.width = min(canvas.widest, max(canvas.width, PAIR_WIDTH * canvas.pen.em))
        groups, most = self.groups, len(self.groups.nodes)
        while True:
            for has_figures in (True, False):
                with suppress(TooSmall):
                    drawn = SurvivalPlots(canvas, groups, has_figures).drawing()
                    canvas.abridged = not has_figures or groups is not self.groups
                    return drawn
            most = min(most, len(groups.nodes)) - 1
            if most < 2 or not canvas.is_last:
                raise TooSmall
            groups = SurvivalGroups(self._counted, most, groups.at)
