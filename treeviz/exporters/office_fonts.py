"""The fonts that a slide or a Word file names, and how text is made to fit in them. Office has none of ours."""

from math import floor

from treeviz.exporters.stand_ins import ARIAL, CALIBRI, StandIn
from treeviz.figure.fonts import Fonts
from treeviz.figure.scene import Text
from treeviz.wording.names import printable, right_to_left

# For each script, its language and the font that Office brings for it on Windows and macOS.
EAST_ASIAN = {"zh": ("zh-CN", "Microsoft YaHei"), "ja": ("ja-JP", "Yu Gothic"), "ko": ("ko-KR", "Malgun Gothic")}
# A text may be this many ems wider than its place before its letters are set closer.
LEEWAY = 0.1


class Typeface:
    def __init__(self, fonts: Fonts) -> None:
        first = fonts.families[0][False]
        self.language, self.east_asian = EAST_ASIAN.get(fonts.script, ("en-US", EAST_ASIAN["zh"][1]))
        if fonts.absent:
            # It may be a Chinese font. If it is not, Office finds another for what it lacks.
            self.latin = self.east_asian = printable(fonts.absent)
            fonts = StandIn(CALIBRI if self.latin.lower() == "calibri" else ARIAL, fonts.script)
        elif fonts.named:
            self.latin = first.family
            self.east_asian = first.family if first.has("中") else self.east_asian
        else:
            self.latin = "Calibri"
            fonts = StandIn(CALIBRI, fonts.script)
        # The font of scripts such as Arabic.
        self.complex = self.latin
        # What measures text as nearly as this machine can.
        self.fonts = fonts

    def spacing(self, text: Text) -> int:
        """What to add between letters so that a text keeps to its place, in hundredths of a point."""
        # Letters that join, as Arabic ones do, cannot be set closer.
        if len(text.text) < 2 or right_to_left(text.text):
            return 0
        excess = (self.fonts.width(text.text, text.bold) - LEEWAY) * text.size - text.width
        return floor(-100 * excess / len(text.text)) if excess > 0 else 0
