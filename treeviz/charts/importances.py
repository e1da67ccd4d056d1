"""Feature importances as bars."""

from collections.abc import Mapping

from treeviz.charts import bar_panels
from treeviz.charts.canvas import Canvas, chart_words
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Drawing
from treeviz.model.tree import Tree
from treeviz.wording.numbers import fine_percent

# So few features that are not tested get a row each; more get a note.
MOST_UNUSED = 4


class ImportanceBars:
    """`heading` is the key of the words that say what the shares are of."""

    lacks = ("colors", "class_names", "digits", "legend", "unit")

    def __init__(self, tree: Tree, shares: Mapping[str, float], heading: str, top: int) -> None:
        self.shares = sorted(shares.items(), key=lambda pair: -pair[1])
        self.heading, self.tested = heading, {feature.name for feature in tree.tested_features()}
        self.shares.sort(key=lambda pair: pair[0] not in self.tested)
        few = len(self.shares) - len(self.tested) <= MOST_UNUSED or not self.tested
        self.top = top if few else min(top, len(self.tested))

    def description(self, styled: StyledTree) -> str:
        return chart_words(styled)["importances"]

    def table(self, styled: StyledTree) -> list[list[str]]:
        words = chart_words(styled)
        return [
            [words["column"], words[self.heading]],
            *([styled.wording.name(name), fine_percent(own)] for name, own in self.shares),
        ]

    def draw(self, canvas: Canvas) -> Drawing:
        words, shown = canvas.words, self.shares[: self.top]
        drawn = [bar_panels.Bar(canvas.name(name), [(own, fine_percent(own))], "strong") for name, own in shown]

        def notes(count: int) -> list[str]:
            rest = [own for name, own in self.shares[count:] if name in self.tested]
            unused = len(self.shares) - count - len(rest)
            said = [words["more features"].format(len(rest), fine_percent(sum(rest)))] if rest else []
            if unused:
                said.append(words["unused"].format(unused))
            return said

        return bar_panels.fitted(canvas, drawn, [bar_panels.BarPanel(words[self.heading])], Drawing(0, 0, []), notes)
