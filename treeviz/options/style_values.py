"""The values of those style options that choose statistics, or give names and captions."""

from collections.abc import Mapping
from typing import Any

from treeviz.options.values import Choice, CommaList, Pairs, refusal, several
from treeviz.outcomes.statistics import STATISTICS


class Statistics(CommaList):
    def check(self, name: str, value: Any) -> tuple[str, ...]:
        words = self.parse(name, [value]) if isinstance(value, str) else several(value)
        chosen = (Choice([*STATISTICS, "none"]).check(name, word) for word in words if word)
        return tuple(word for word in chosen if word != "none")

    def typed(self, value: Any) -> list[str]:
        return super().typed(value or "none")


class Renames(Pairs):
    """A column's own names, given as a mapping within the mapping, are kept as COL:OLD."""

    def check(self, name: str, value: Any) -> dict[str, Any]:
        if isinstance(value, Mapping):
            scoped = {column: own for column, own in value.items() if isinstance(own, Mapping)}
            value = {old: new for old, new in value.items() if old not in scoped}
            value |= {f"{column}:{old}": new for column, own in scoped.items() for old, new in own.items()}
        return super().check(name, value)


class Captions(Pairs):
    """No key has an equals sign, and a text may."""

    def check(self, name: str, value: Any) -> dict[str, Any]:
        if not isinstance(value, Mapping) and all("=" in str(text) for text in several(value)):
            value = dict(str(text).split("=", 1) for text in several(value))
        if isinstance(value, Mapping) and not all(isinstance(text, str) for text in value.values()):
            raise refusal(name, value, "a text for each key")
        return super().check(name, value)
