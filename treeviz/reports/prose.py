"""Sentences, names and numbers in one language and style."""

from collections.abc import Iterable, Mapping, Sequence
from string import Formatter

from treeviz.options.style import Style
from treeviz.reports.document import Inline
from treeviz.wording import numbers
from treeviz.wording.nodes import printable

# Each phrase in English and in Chinese.
Phrases = Mapping[str, tuple[str, str]]

COMMON: Phrases = {
    "space": (" ", ""),
    "comma": (", ", "、"),
    "and": ("{first} and {last}", "{first}和{last}"),
    "and more": ("{first} and {count} more", "{first}等 {total} 项"),
    "quoted": ("{name}", "“{name}”"),
    "row": ("1 row", "1 个样本"),
    "rows": ("{count} rows", "{count} 个样本"),
    "Rows": ("Rows", "样本数"),
    "Column": ("Column", "属性"),
    "Threshold": ("Threshold", "划分点"),
    "Remark": ("Remark", "说明"),
    "gain after": ("Cond. entropy", "条件熵"),
    "gain fall": ("Gain", "信息增益"),
    "gini after": ("Gini after", "划分后基尼值"),
    "gini fall": ("Fall in Gini", "基尼值下降量"),
    "squared-error after": ("MSE after", "划分后均方误差"),
    "squared-error fall": ("Fall in MSE", "均方误差下降量"),
    "Split": ("Split info", "分裂信息"),
    "Ratio": ("Gain ratio", "增益率"),
    "id3": ("ID3", "ID3"),
    "c45": ("C4.5", "C4.5"),
    "cart": ("CART", "CART"),
    "gain": ("gain", "信息增益"),
    "entropy": ("gain", "信息增益"),
    "gain-ratio": ("gain ratio", "增益率"),
    "gini": ("fall in Gini", "基尼值下降量"),
    "squared-error": ("fall in mean squared error", "均方误差下降量"),
    "more columns": ("… and {count} more columns.", "……另有 {count} 个属性未列出。"),
}
MOST_LISTED = 6
NOTHING = "–"


class Prose:
    def __init__(self, lang: str, style: Style, *phrases: Phrases) -> None:
        self.lang, self.style = lang, style
        self._phrases = {key: pair[lang == "zh"] for own in (COMMON, *phrases) for key, pair in own.items()}

    def say(self, key: str, **values: Inline | int) -> list[Inline]:
        """A phrase with its gaps filled. What fills them is never read as a pattern."""
        parts: list[Inline] = []
        for literal, name, _, _ in Formatter().parse(self._phrases[key]):
            value = values[name] if name else ""
            parts += [literal, f"{value:,}" if isinstance(value, int) else value]
        return [part for part in parts if part]

    def text(self, key: str, **values: str | int) -> str:
        return "".join(map(str, self.say(key, **values)))

    def sentences(self, sentences: Iterable[Sequence[Inline]]) -> list[Inline]:
        return [part for sentence in sentences if sentence for part in (self.text("space"), *sentence)][1:]

    def name(self, name: object) -> str:
        return printable(self.style.rename.get(str(name), str(name)))

    def names(self, names: Sequence[str]) -> str:
        """A list in running text: "a, b and c"."""
        shown, comma = [self.text("quoted", name=self.name(name)) for name in names[:MOST_LISTED]], self.text("comma")
        if len(names) > MOST_LISTED:
            return self.text("and more", first=comma.join(shown), count=len(names) - MOST_LISTED, total=len(names))
        return self.text("and", first=comma.join(shown[:-1]), last=shown[-1]) if shown[1:] else "".join(shown)

    def rows(self, amount: float) -> str:
        text = f"{round(amount):,}" if amount % 1 == 0 else numbers.amount(amount)
        return self.text("row" if text == "1" else "rows", count=text)

    def statistic(self, value: float | None) -> str:
        """Bits, Gini, or a share."""
        return NOTHING if value is None else numbers.statistic(value, self.style.digits).replace("-", "−")

    def measure(self, value: float | None) -> str:
        """A quantity in the target's own units."""
        return NOTHING if value is None else numbers.measure(value, self.style.digits + 1).replace("-", "−")
