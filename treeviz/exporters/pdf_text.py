"""A figure's texts as PDF's operators, and the fonts that those need."""

import re
from functools import lru_cache

import pydyf

from treeviz.exporters.operators import rgb
from treeviz.exporters.pdf_fonts import subset
from treeviz.exporters.pdf_objects import string
from treeviz.figure.fonts import Face, Glyph
from treeviz.figure.scene import Figure, Text

DIGITS = "0123456789"
DIGIT = re.compile("[0-9]")


class Lettering:
    """Shapes each of a figure's texts once. Numbers of one pattern differ only in the codes of their digits."""

    def __init__(self, figure: Figure) -> None:
        self._fonts = fonts = figure.fonts
        texts = dict.fromkeys([(text.text, text.bold) for page in figure.pages for text in page.texts()])
        fonts.report_missing(set("".join([text for text, _ in texts])))
        self._patterns = {(text, bold): (fonts.pattern(text) if text.isascii() else text, bold) for text, bold in texts}
        shaped = {key: fonts.glyphs(*key) for key in dict.fromkeys(self._patterns.values())}
        digits = {bold: fonts.glyphs(DIGITS, bold) for bold in (False, True) if fonts.is_ours}
        # What each glyph stands for where it first appears.
        self._meanings: dict[Face, dict[int, str]] = {}
        for runs in (*digits.values(), *shaped.values()):
            for face, glyphs in runs:
                meanings = self._meanings.setdefault(face, {})
                for glyph in glyphs:
                    meanings[glyph.id] = meanings.get(glyph.id) or glyph.text
        self._subsets = {face: subset(face, frozenset(own)) for face, own in self._meanings.items()}
        self._names = {face: f"F{number}" for number, face in enumerate(self._subsets)}
        self._digits = {
            bold: {glyph.text: self._subsets[face].codes[glyph.id] for glyph in glyphs}
            for bold, ((face, glyphs),) in digits.items()
        }
        self._shown = {
            key: "".join([self._run(*run, bool(digits) and key[0].isascii()) for run in runs])
            for key, runs in shaped.items()
        }

    def written(self, text: Text) -> str:
        """The operators that draw a text."""
        shown = self._shown[self._patterns[text.text, text.bold]]
        if "%s" in shown:
            shown %= tuple(map(self._digits[text.bold].__getitem__, DIGIT.findall(text.text)))
        return f"{_style(text.colour, text.size)} {text.x:.2f} {text.y:.2f} Tm{shown} ET"

    def _run(self, face: Face, glyphs: list[Glyph], is_pattern: bool) -> str:
        """The operators of one font's glyphs. In a pattern, `%s` stands for the code of each digit."""
        font, meanings, steps, is_exact = self._subsets[face], self._meanings[face], [], True
        for index, text, advance, dx, dy in glyphs:
            step = "%s" if is_pattern and text == "0" else font.codes[index]
            if dx:
                step = f">{-dx:.0f}<{step}"
            if kerning := font.widths[index] + dx - advance:
                step += f">{kerning:.0f}<"
            steps.append(f">]TJ {dy / 1000:.3f} Ts[<{step}>]TJ 0 Ts[<" if dy else step)
            is_exact = is_exact and meanings[index] == text != ""
        shown = f"/{self._names[face]} 1 Tf[<{''.join(steps)}>]TJ".replace("<>", " ")
        if is_exact or is_pattern:
            return shown
        # Here a glyph stands for other characters than the font's map says, as happens in the scripts of India.
        return f"/Span<</ActualText{string(''.join(glyph.text for glyph in glyphs))}>>BDC{shown} EMC"

    def embed(self, document: pydyf.PDF) -> dict[str, bytes]:
        """Add the fonts to a document, and return them by the names that `written` uses."""
        return {name: self._subsets[face].embed(document, self._meanings[face]) for face, name in self._names.items()}


@lru_cache(maxsize=256)
def _style(colour: str, size: float) -> str:
    return f"{rgb(colour)} rg BT {size:.5g} 0 0 -{size:.5g}"
