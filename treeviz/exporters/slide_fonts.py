"""The fonts that a slide names, and how its text is made to fit in them. PowerPoint has none of ours."""

from math import floor
from unicodedata import normalize

from treeviz.figure.fonts import Fonts
from treeviz.figure.scene import Text
from treeviz.wording.names import right_to_left

# Calibri's widths from the space to the tilde, regular and bold, in hundredths of an em. Carlito has the same.
ASCII_WIDTHS = (
    """23 33 40 50 51 71 68 22 30 30 50 50 25 31 25 39 51 51 51 51 51 51 51 51 51 51 27 27 50 50 50 46
    89 58 54 53 62 49 46 63 62 25 32 52 42 85 65 66 52 67 54 46 49 64 57 89 52 49 47 31 39 31 50 50
    29 48 53 42 53 50 31 47 53 23 24 45 23 80 53 53 53 53 35 39 33 53 45 71 43 45 40 31 46 31 50""",
    """23 33 44 50 51 73 70 23 31 31 50 50 26 31 27 43 51 51 51 51 51 51 51 51 51 51 28 28 50 50 50 46
    90 61 56 53 63 49 46 64 63 27 33 55 42 87 66 68 53 69 56 47 50 65 59 91 55 52 48 32 43 32 50 50
    30 49 54 42 54 50 32 47 54 25 26 48 25 81 54 54 54 54 36 40 35 54 47 75 46 47 40 34 48 34 50""",
)
# Beyond these, Calibri is about as wide as the font that the figure was measured in.
CALIBRI = [
    {chr(code): int(width) / 100 for code, width in enumerate(widths.split(), ord(" "))} | {"→": 0.91, "›": 0.35}
    for widths in ASCII_WIDTHS
]
# For each script, its language and the font that Office brings for it on Windows and macOS.
EAST_ASIAN = {"zh": ("zh-CN", "Microsoft YaHei"), "ja": ("ja-JP", "Yu Gothic"), "ko": ("ko-KR", "Malgun Gothic")}
# A text may be this many ems wider than its place before its letters are set closer.
LEEWAY = 0.1


class Typeface:
    def __init__(self, fonts: Fonts) -> None:
        first = fonts.families[0][False]
        self._fonts, self.latin = fonts, first.family if fonts.named else "Calibri"
        self.language, east_asian = EAST_ASIAN.get(fonts.script, ("en-US", EAST_ASIAN["zh"][1]))
        self.east_asian = first.family if first.has("中") else east_asian

    def spacing(self, text: Text) -> int:
        """What to add between letters so that a text keeps to its place, in hundredths of a point."""
        # Letters that join, as Arabic ones do, cannot be set closer.
        if self._fonts.named or len(text.text) < 2 or right_to_left(text.text):
            return 0
        widths = CALIBRI[text.bold]
        known = (widths.get(normalize("NFD", one)[0]) for one in text.text)
        others = "".join(one for one in text.text if normalize("NFD", one)[0] not in widths)
        ems = sum(filter(None, known)) + (self._fonts.width(others, text.bold) if others else 0.0)
        excess = (ems - LEEWAY) * text.size - text.width
        return floor(-100 * excess / len(text.text)) if excess > 0 else 0
