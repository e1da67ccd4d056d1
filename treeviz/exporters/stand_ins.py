"""Measuring text that will be set on another machine, in a font that may not be on this one."""

from functools import cache
from unicodedata import normalize

from treeviz.figure.fonts import Fonts

# A font's widths from the space to the tilde, regular and bold, in hundredths of an em.
Widths = tuple[str, str]

# Measured in Carlito, Liberation Sans and Latin Modern, which have the widths of these three.
CALIBRI = (
    """23 33 40 50 51 71 68 22 30 30 50 50 25 31 25 39 51 51 51 51 51 51 51 51 51 51 27 27 50 50 50 46
    89 58 54 53 62 49 46 63 62 25 32 52 42 85 65 66 52 67 54 46 49 64 57 89 52 49 47 31 39 31 50 50
    29 48 53 42 53 50 31 47 53 23 24 45 23 80 53 53 53 53 35 39 33 53 45 71 43 45 40 31 46 31 50""",
    """23 33 44 50 51 73 70 23 31 31 50 50 26 31 27 43 51 51 51 51 51 51 51 51 51 51 28 28 50 50 50 46
    90 61 56 53 63 49 46 64 63 27 33 55 42 87 66 68 53 69 56 47 50 65 59 91 55 52 48 32 43 32 50 50
    30 49 54 42 54 50 32 47 54 25 26 48 25 81 54 54 54 54 36 40 35 54 47 75 46 47 40 34 48 34 50""",
)
ARIAL = (
    """28 28 35 56 56 89 67 19 33 33 39 58 28 33 28 28 56 56 56 56 56 56 56 56 56 56 28 28 58 58 58 56
    102 67 67 72 72 67 61 78 72 28 50 67 56 83 72 78 67 78 72 67 61 72 67 94 67 67 61 28 28 28 47 56
    33 56 56 50 56 56 28 56 56 22 22 50 22 83 56 56 56 56 33 50 28 56 50 72 50 50 50 33 26 33 58""",
    """28 33 47 56 56 89 72 24 33 33 39 58 28 33 28 28 56 56 56 56 56 56 56 56 56 56 33 33 58 58 58 61
    98 72 72 72 72 67 61 78 72 28 56 72 61 83 72 78 67 78 72 67 61 72 67 94 67 67 61 33 28 33 58 56
    33 56 61 56 61 56 33 61 61 28 28 56 28 89 61 61 61 61 39 56 33 61 56 78 56 56 50 39 28 39 58""",
)
COMPUTER_MODERN = (
    """33 28 37 83 50 83 78 28 39 39 50 78 28 33 28 50 50 50 50 50 50 50 50 50 50 50 28 28 78 78 78 47
    78 75 71 72 76 68 65 78 75 36 51 78 62 92 75 78 68 78 74 56 72 75 75 103 75 75 61 28 50 28 56 75
    50 50 56 44 56 44 31 50 56 28 31 53 28 83 56 50 56 53 39 39 39 56 53 72 53 53 44 50 28 50 56""",
    """38 35 48 96 58 96 89 32 45 45 58 89 32 38 32 58 58 58 58 58 58 58 58 58 58 58 32 32 89 89 89 54
    89 87 82 83 88 76 72 90 90 44 59 90 69 109 90 86 79 86 86 64 80 88 87 119 87 87 70 32 58 32 56 87
    58 56 64 51 64 53 35 58 64 32 35 61 32 96 64 58 64 61 47 45 45 64 61 83 61 61 51 58 32 58 56""",
)


class StandIn(Fonts):
    """Our fonts, measured as if their Latin letters and common signs had these widths."""

    def __init__(self, widths: Widths, script: str) -> None:
        super().__init__(None, script)
        self._known = list(map(_by_character, widths))
        self._measured: tuple[dict[str, float], ...] = ({}, {})

    def width(self, text: str, bold: bool = False) -> float:
        measured = self._measured[bold]
        pattern = self.pattern(text)
        if pattern not in measured:
            widths = [self._known[bold].get(normalize("NFD", one)[0]) for one in pattern]
            others = "".join(one for one, width in zip(pattern, widths, strict=True) if width is None)
            measured[pattern] = sum(filter(None, widths)) + (super().width(others, bold) if others else 0.0)
        return measured[pattern]


@cache
def _by_character(widths: str) -> dict[str, float]:
    known = {chr(code): int(width) / 100 for code, width in enumerate(widths.split(), ord(" "))}
    return known | dict.fromkeys("≤≥−×", known["="]) | {"→": 0.95, "›": 0.35}
