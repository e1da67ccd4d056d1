"""Sentences, names and numbers in one language and style."""

from collections.abc import Iterable, Sequence
from string import Formatter

from treeviz.options.style import Style
from treeviz.reports.document import Inline
from treeviz.wording import catalogue, numbers
from treeviz.wording.captions import reworded
from treeviz.wording.names import DisplayNames

MOST_LISTED = 6


class Prose:
    def __init__(self, lang: str, style: Style, *sections: str, names: DisplayNames | None = None) -> None:
        self.lang, self.style = lang, style
        self.shown = names or DisplayNames(style.rename)
        self._phrases = reworded(lang, style.captions, "terms", "reports", *sections)

    def say(self, key: str, **values: Inline | int) -> list[Inline]:
        """A phrase with its gaps filled. What fills them is never read as a pattern."""
        parts: list[Inline] = []
        for literal, name, _, _ in Formatter().parse(self._phrases[key]):
            value = values[name] if name else ""
            parts += [literal, f"{value:,}" if isinstance(value, int) else value]
        return [part for part in parts if part]

    def text(self, key: str, **values: str | int) -> str:
        return "".join(map(str, self.say(key, **values)))

    def heading(self, key: str) -> str:
        return catalogue.capitalised(self.text(key))

    def sentences(self, sentences: Iterable[Sequence[Inline]]) -> list[Inline]:
        return [part for sentence in sentences if sentence for part in (self.text("space"), *sentence)][1:]

    def name(self, name: object) -> str:
        return self.shown.column(str(name))

    def names(self, names: Sequence[str], classes: bool = False) -> str:
        """A list in running text: "a, b and c"."""
        display = self.shown.label if classes else self.shown.column
        shown = [self.text("quoted", name=display(name)) for name in names[:MOST_LISTED]]
        comma = self.text("list comma")
        if len(names) > MOST_LISTED:
            return self.text("and more", first=comma.join(shown), count=len(names) - MOST_LISTED)
        return self.text("and", first=comma.join(shown[:-1]), last=shown[-1]) if shown[1:] else "".join(shown)

    def rows(self, amount: float) -> str:
        text = f"{round(amount):,}" if amount % 1 == 0 else numbers.amount(amount)
        return self.text("one row" if text == "1" else "row count", count=text)

    def statistic(self, value: float | None) -> str:
        """Bits, Gini, or a share."""
        return numbers.score(value, self.style.digits)

    def measure(self, value: float | None) -> str:
        """A quantity in the target's own units."""
        return numbers.score(value, self.style.digits, in_units=True)
