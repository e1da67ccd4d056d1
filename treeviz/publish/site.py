"""What a gallery's web pages and its Markdown both say."""

import re
from pathlib import Path
from typing import NamedTuple

from treeviz.api.site_text import site_words
from treeviz.publish.entries import Entry
from treeviz.publish.making import MOST_SHEETS, BuiltEntry

# Captions are plain text, but for `code` in backticks.
CODE_SPAN = re.compile(r"`([^`]+)`")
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
        self.lang, self.words = lang, site_words(lang)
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
