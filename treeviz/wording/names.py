"""What the user's columns, categories and classes are called when they are shown."""

import re
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache

from treeviz.model.tree import Tree

# A longer name is cut with an ellipsis.
MAX_NAME = 300

# These are compiled on first use, since their wide ranges would slow every start.
HAN = "[\u3400-\u9fff\U00020000-\U0002ffff]"
KANA = "[\u3041-\u30fa]"
HANGUL = "[\u1100-\u11ff\uac00-\ud7af]"
RIGHT_TO_LEFT = "[\u0590-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]"
# Control characters, lone surrogates, non-characters and direction overrides, which would break a file or a line.
UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff\ufeff\u202a-\u202e\u2066-\u2069]")


@lru_cache(maxsize=4096)
def printable(name: str) -> str:
    """A name on one line, safe in any file, and unable to turn the text beside it around."""
    text = UNPRINTABLE.sub("", " ".join(name[: MAX_NAME * 2].split()))
    if len(text) > MAX_NAME or len(name) > MAX_NAME * 2:
        text = text[:MAX_NAME] + "…"
    return f"\u200e{text}\u200e" if right_to_left(text) else text or "“”"


def right_to_left(text: str) -> re.Match[str] | None:
    """The first letter that is read from the right."""
    return None if text.isascii() else re.search(RIGHT_TO_LEFT, text)


def script(names: Iterable[str]) -> str:
    """ "ja", "ko" or "zh" for names in those scripts, whose Han characters differ in form; otherwise "en"."""
    text = "".join(names)
    scripts = () if text.isascii() else (("ja", KANA), ("ko", HANGUL), ("zh", HAN))
    return next((code for code, letters in scripts if re.search(letters, text)), "en")


def own_names(tree: Tree) -> list[str]:
    beside = filter(None, (tree.training.time, tree.training.exposure) if tree.training else ())
    return [tree.target or "", *beside, *tree.shown_classes(), *(feature.name for feature in tree.features)]


class DisplayNames:
    """`rename` maps OLD, or COL:OLD, to what is shown. An OLD that is a class renames no category of a feature."""

    def __init__(
        self,
        rename: Mapping[str, str],
        target: str | None = None,
        classes: Sequence[object] = (),
        class_names: Sequence[str] = (),
    ) -> None:
        self._rename, self._target = rename, target
        labels = list(map(str, classes))
        self._class_names = dict(zip(labels, class_names, strict=False))
        self._classes = {*labels, *class_names}

    @classmethod
    def of(cls, tree: Tree, rename: Mapping[str, str]) -> "DisplayNames":
        return cls(rename, tree.target, tree.classes, tree.class_names)

    def column(self, name: str) -> str:
        return printable(self._rename.get(name, name))

    def label(self, label: object) -> str:
        """A class has its name from `class_names`, and is then renamed by that name or by its label."""
        name = self._class_names.get(str(label), str(label))
        return self._first(name, f"{self._target}:{name}", f"{self._target}:{label}", name, str(label))

    def category(self, column: str, name: str) -> str:
        if column == self._target:
            return self.label(name)
        return self._first(name, f"{column}:{name}", *([] if name in self._classes else [name]))

    def _first(self, name: str, *keys: str) -> str:
        return printable(next((self._rename[key] for key in keys if key in self._rename), name))
