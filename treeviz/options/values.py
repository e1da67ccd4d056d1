"""The types of value that options take: how each is checked, read from typed text, and typed again."""

import csv
import io
import re
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from math import inf, isfinite
from numbers import Real
from typing import Any, Protocol

from treeviz.errors import OptionError, listing
from treeviz.options.spelling import option

MM = 72 / 25.4
UNITS = {"mm": MM, "cm": 10 * MM, "in": 72.0, "pt": 1.0}
# PDF viewers open no larger page.
MAX_SIDE = 14_400.0


class Value:
    """Any value, which is checked where it is used."""

    # Whether the flag may be given more than once.
    repeats = False

    def __init__(self, metavar: str = "") -> None:
        self.metavar = metavar

    def check(self, name: str, value: Any) -> Any:
        """The value in its usual form, which passes this check again."""
        return value

    def parse(self, name: str, texts: Sequence[str]) -> Any:
        """The value that was typed, with one text for each time that the flag was given."""
        return texts[-1]

    def typed(self, value: Any) -> list[str]:
        """The texts from which `parse` gives this value."""
        return [str(value)]


def refusal(name: str, value: object, wanted: str) -> OptionError:
    return OptionError(f"{option(name)} is {value!r}; it must be {wanted}")


class Text(Value):
    def check(self, name: str, value: Any) -> str:
        return str(value)


class File(Value):
    """A path or, in Python, what the file would hold."""


class TableOrShare(File):
    """A table of its own, or the share of another table to hold out, such as 0.3 or 30%."""

    def __init__(self) -> None:
        super().__init__("TABLE|SHARE")

    def check(self, name: str, value: Any) -> Any:
        if isinstance(value, str) and (typed := re.fullmatch(r"\s*(-?\d*[.,]?\d+)\s*(%?)\s*", value)):
            value = float(typed[1].replace(",", ".")) / (100 if typed[2] else 1)
        if not isinstance(value, Real):
            return value
        if not 0 < float(value) < 1:
            raise refusal(name, value, "a table, or a share between 0 and 1, such as 0.3")
        return float(value)


class Switch(Value):
    def check(self, name: str, value: Any) -> bool:
        if value not in (True, False):
            raise refusal(name, value, "True or False")
        return bool(value)


class Choice(Value):
    """One of some words, in any letter case. `spellings` are other ways to write them."""

    def __init__(self, choices: Iterable[str], **spellings: str) -> None:
        self.choices = tuple(choices)
        super().__init__("|".join(self.choices))
        self._words = {_key(word): word for word in self.choices} | spellings

    def check(self, name: str, value: Any) -> Any:
        if (word := self._words.get(_key(str(value)))) is None:
            raise refusal(name, value, f"one of {listing(self.choices, 30)}")
        return word


def _key(word: str) -> str:
    return re.sub(r"[-_. ]", "", word.lower()) or word


class Number(Value):
    """A number within limits. `word` is a text that may stand in its place, and `unit` one that may follow it."""

    def __init__(
        self, least: float = 0, most: float = inf, *, whole: bool = False, word: str | None = None, unit: str = ""
    ) -> None:
        number = "N" if whole else "X"
        super().__init__(unit.upper() or (f"{number}|{word}" if word else number))
        self.least, self.most, self.whole, self.word, self.unit = least, most, whole, word, unit

    def check(self, name: str, value: Any) -> Any:
        if isinstance(value, str) and value.lower() == self.word:
            return self.word
        value = self.parse(name, [value]) if self.unit and isinstance(value, str) else value
        is_number = isinstance(value, Real) and not isinstance(value, bool) and isfinite(value)
        if not is_number or not self.least <= value <= self.most or (self.whole and value % 1):
            limits = f", {self.least:,} or more" if self.most == inf else f" from {self.least:,} to {self.most:,}"
            otherwise = f", or {self.word!r}" if self.word else ""
            raise refusal(name, value, f"a {'whole ' if self.whole and is_number else ''}number{limits}{otherwise}")
        return int(value) if self.whole else float(value)

    def parse(self, name: str, texts: Sequence[str]) -> Any:
        for number in (int, float):
            with suppress(ValueError):
                return number(texts[-1].removesuffix(self.unit))
        return texts[-1]


class Length(Value):
    def check(self, name: str, value: Any) -> Any:
        if not 0 < points(name, value) <= MAX_SIDE:
            raise refusal(name, value, f"above 0 and at most {MAX_SIDE / MM:.0f}mm")
        return value


def points(name: str, length: object) -> float:
    """A length such as "85mm" in points."""
    found = re.fullmatch(r"\s*(\d+[.,]?\d*|\.\d+)\s*(mm|cm|in|pt)\s*", str(length).lower())
    if not found:
        mend = "give a number and a unit: 85mm, 8.5cm, 3.3in or 240pt"
        raise OptionError(f"{option(name)} {length!r} is not a length; {mend}")
    return float(found[1].replace(",", ".")) * UNITS[found[2]]


class Repeated(Value):
    """Values that are typed with a flag each."""

    repeats = True

    def parse(self, name: str, texts: Sequence[str]) -> Any:
        return list(texts)

    def typed(self, value: Any) -> list[str]:
        if isinstance(value, Mapping):
            return [f"{key}={_joined(own)}" for key, own in value.items()]
        return [str(one) for one in several(value)]


class Each(Repeated):
    """One value or several, all of one type."""

    def __init__(self, element: Value) -> None:
        super().__init__(element.metavar)
        self._element = element

    def check(self, name: str, value: Any) -> tuple[Any, ...]:
        return tuple(self._element.check(name, one) for one in several(value))

    def parse(self, name: str, texts: Sequence[str]) -> Any:
        return [self._element.parse(name, [text]) for text in texts]


class Identified(Protocol):
    """A node of a `Tree`."""

    @property
    def id(self) -> int: ...


class NodeId(Number):
    """A node, or its id."""

    def __init__(self) -> None:
        super().__init__(whole=True)
        self.metavar = "NODE"

    def check(self, name: str, value: Any) -> Any:
        return super().check(name, getattr(value, "id", value))


class Pairs(Repeated):
    """A mapping, or NAME=VALUE texts."""

    def check(self, name: str, value: Any) -> dict[str, Any]:
        if isinstance(value, Mapping):
            return {str(key): str(text) for key, text in value.items()}
        pairs = [str(text).rpartition("=") for text in several(value)]
        if not all(key for key, _, _ in pairs):
            raise refusal(name, value, f"given as {self.metavar}")
        # With a second equals sign, only the tree's names can tell where the name ends, so no space is lost yet.
        return dict((key, text) if "=" in key else (key.strip(), text.strip()) for key, _, text in pairs)


class CommaList(Value):
    """Values that are typed as one word, parted by commas. One that holds a comma is quoted, as in CSV."""

    def parse(self, name: str, texts: Sequence[str]) -> Any:
        return [cell.strip() for row in csv.reader(texts[-1].splitlines(), skipinitialspace=True) for cell in row]

    def typed(self, value: Any) -> list[str]:
        return [_joined(value)]


def several(value: Any) -> list[Any]:
    """One value stands for a list of one."""
    return list(value) if isinstance(value, Iterable) and not isinstance(value, str | bytes) else [value]


def _joined(value: Any) -> str:
    if not isinstance(value, list | tuple):
        return str(value)
    text = io.StringIO()
    csv.writer(text, lineterminator="").writerow(value)
    return text.getvalue()
