"""Feature importances as bars."""

from treeviz.analysis.importances import importances, measure
from treeviz.charts import bars
from treeviz.charts.canvas import Canvas, share
from treeviz.charts.captions import CAPTIONS
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Drawing
from treeviz.model.tree import Tree

# So few features that are not tested get a row each; more get a note.
MOST_UNUSED = 4


class ImportanceBars:
    def __init__(self, tree: Tree, top: int) -> None:
        self.shares = sorted(importances(tree).items(), key=lambda pair: -pair[1])
        self.heading, self.tested = f"share of {measure(tree)}", {feature.name for feature in tree.tested_features()}
        self.shares.sort(key=lambda pair: pair[0] not in self.tested)
        few = len(self.shares) - len(self.tested) <= MOST_UNUSED or not self.tested
        self.top = top if few else min(top, len(self.tested))

    def description(self, styled: StyledTree) -> str:
        return CAPTIONS[styled.wording.lang]["importances"]

    def table(self, styled: StyledTree) -> list[list[str]]:
        words = CAPTIONS[styled.wording.lang]
        return [
            [words["column"], words[self.heading]],
            *([styled.wording.name(name), share(own)] for name, own in self.shares),
        ]

    def draw(self, canvas: Canvas) -> Drawing:
        words = canvas.words
        drawn = [bars.Bar(canvas.name(name), [(own, share(own))], "strong") for name, own in self.shares[: self.top]]

        def notes(count: int) -> list[str]:
            rest = [own for name, own in self.shares[count:] if name in self.tested]
            unused = len(self.shares) - count - len(rest)
            more = [words["more features"].format(len(rest), share(sum(rest)))] * bool(rest)
            return more + [words["unused"].format(unused)] * bool(unused)

        return bars.fitted(canvas, drawn, [bars.Panel(words[self.heading])], Drawing(0, 0, []), notes)
