"""What a gallery's web pages and its Markdown both say."""

import re
from typing import NamedTuple

from treeviz.drawing.site_text import site_words
from treeviz.publish.entries import Entry
from treeviz.publish.making import MOST_SHEETS, BuiltEntry

# Captions are plain text, but for `code` in backticks.
CODE_SPAN = re.compile(r"`([^`]+)`")
FORMAT_NAMES = {"md": "Markdown", "tex": "LaTeX", "xlsx": "Excel", "docx": "Word"}
LANGUAGES = {"dot": "dot", "gv": "dot", "py": "python", "r": "r", "tex": "latex"}


def paragraphs(text: str) -> str:
    """Each paragraph on one line."""
    return "\n".join(filter(None, (" ".join(part.split()) for part in re.split(r"\n\s*\n", text))))


class Item(NamedTuple):
    entry: Entry
    made: BuiltEntry
    # The command lines and the Python that make the figure.
    shell: str
    python: str

    @property
    def name(self) -> str:
        return self.entry.name

    @property
    def caption(self) -> str:
        return paragraphs(self.entry.caption) or self.made.description

    @property
    def alt(self) -> str:
        return self.made.description or self.entry.title

    @property
    def source_language(self) -> str:
        return LANGUAGES.get((self.entry.source or "").rpartition(".")[2].lower(), "text")

    def downloads(self) -> list[tuple[str, str, str]]:
        """For each file, the name of its format, its name in the site, and the name to save it under."""
        files = self.made.downloads.items()
        return [(FORMAT_NAMES.get(kind, kind.upper()), name, f"{self.name}.{kind}") for kind, name in files]


class Site:
    def __init__(self, title: str, description: str, lang: str, items: list[Item]) -> None:
        self.lang, self.words = lang, site_words(lang)
        self.title, self.description = title or self.words["gallery"], paragraphs(description)
        # The entries with no section come first, under no heading.
        sections: dict[str, list[Item]] = {"": []}
        for item in items:
            sections.setdefault(item.entry.section, []).append(item)
        self.sections = {name: own for name, own in sections.items() if own}
        self.items = [item for own in sections.values() for item in own]

    def summary(self, item: Item) -> list[list[str]]:
        """Rows of a caption, and then its value for each of the entry's trees."""
        keys = dict.fromkeys(key for tree in item.made.trees for key in tree)
        head = [["", *item.made.labels]] if item.made.labels else []
        return head + [[self.words[key], *(tree.get(key, "–") for tree in item.made.trees)] for key in keys]

    def note(self, item: Item) -> str:
        """What stands under the entry's picture, if anything."""
        if item.made.uses_test_rows:
            return self.words["test rows"]
        pages = item.made.pages
        return self.words["sheets"].format(shown=MOST_SHEETS, pages=pages) if pages > MOST_SHEETS else ""
