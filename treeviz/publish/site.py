"""What a gallery's web pages and its Markdown both say."""

from pathlib import Path
from typing import NamedTuple

from treeviz.explorer import words as explorer_words
from treeviz.figure.captions import CAPTIONS
from treeviz.publish.entries import Entry
from treeviz.publish.making import MOST_SHEETS, BuiltEntry

ENGLISH = {
    "gallery": "Decision trees",
    "summary": "Summary",
    "algorithm": "algorithm",
    "source": "source",
    "target": "target",
    "downloads": "Downloads",
    "make": "Make this figure",
    "where": "Run either one in the gallery’s folder.",
    "shell": "Command line",
    "python": "Python",
    "copy": "Copy",
    "copied": "Copied",
    "explore": "Explore",
    "full": "Open in a full window",
    "before": "Previous",
    "after": "Next",
    "sheets": "The first {shown} of the PDF’s {pages:,} pages.",
    "built": "Built with treeviz {}",
}
CHINESE = {
    "gallery": "决策树图集",
    "summary": "概要",
    "algorithm": "算法",
    "source": "来源",
    "target": "目标",
    "downloads": "下载",
    "make": "生成此图",
    "where": "在图集所在的文件夹中运行其一即可。",
    "shell": "命令行",
    "python": "Python",
    "copy": "复制",
    "copied": "已复制",
    "explore": "交互浏览",
    "full": "在完整窗口中打开",
    "before": "上一个",
    "after": "下一个",
    "sheets": "PDF 共 {pages:,} 页，此处为前 {shown} 页。",
    "built": "由 treeviz {} 生成",
}
WORDS = {
    lang: own
    | {"samples": CAPTIONS[lang]["samples"]}
    | {key: explorer_words.WORDS[lang][key] for key in ("nodes", "leaves", "depth")}
    for lang, own in {"en": ENGLISH, "zh": CHINESE}.items()
}
FORMAT_NAMES = {"md": "Markdown", "tex": "LaTeX"}


class Item(NamedTuple):
    entry: Entry
    made: BuiltEntry

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def caption(self) -> str:
        return " ".join(self.entry.caption.split()) or self.made.description

    @property
    def alt(self) -> str:
        return self.made.description or self.entry.title

    def downloads(self) -> dict[str, str]:
        """Each file, by the name of its format."""
        kinds = {Path(name).suffix[1:]: name for name in self.made.downloads}
        return {FORMAT_NAMES.get(kind, kind.upper()): name for kind, name in kinds.items()}


class Site:
    def __init__(self, title: str, description: str, lang: str, items: list[Item]) -> None:
        self.lang, self.words = lang, WORDS[lang]
        self.title, self.description = title or self.words["gallery"], " ".join(description.split())
        # The entries with no section come first, under no heading.
        sections: dict[str, list[Item]] = {"": []}
        for item in items:
            sections.setdefault(item.entry.section, []).append(item)
        self.sections = {name: own for name, own in sections.items() if own}
        self.items = [item for own in sections.values() for item in own]

    def summary(self, item: Item) -> list[list[str]]:
        """Rows of a caption, and then its value for each of the entry's trees."""
        keys = dict.fromkeys(key for tree in item.made.trees for key in tree)
        return [[self.words[key], *(tree.get(key, "–") for tree in item.made.trees)] for key in keys]

    def sheets_note(self, item: Item) -> str:
        pages = item.made.pages
        return self.words["sheets"].format(shown=MOST_SHEETS, pages=pages) if pages > MOST_SHEETS else ""
