"""A figure's texts as PDF's operators, and the fonts that those need."""

from functools import lru_cache
from itertools import chain
from unicodedata import category

import pydyf

from treeviz.exporters.operators import rgb
from treeviz.exporters.pdf_fonts import subset
from treeviz.exporters.pdf_objects import string
from treeviz.figure.fonts import DIGITS, Face, Glyph
from treeviz.figure.scene import Figure, Text
from treeviz.wording.names import right_to_left

NOT_DIGITS = bytes(range(256)).translate(None, DIGITS.encode())


class Lettering:
    """Shapes each of a figure's texts once. Numbers of one pattern differ only in the codes of their digits."""

    def __init__(self, figure: Figure) -> None:
        self._fonts = fonts = figure.fonts
        texts = dict.fromkeys(chain.from_iterable(page.strings() for page in figure.pages))
        characters = "".join({*"".join([text for text, _ in texts])})
        fonts.report_missing(characters)
        # A pattern says which glyph is which digit only if each character has its own, in order.
        self._has_patterns = fonts.is_ours and not right_to_left(characters) and not any(map(_joins, characters))
        patterns = {key: (fonts.pattern(key[0]), key[1]) if self._has_patterns else key for key in texts}
        shaped = {key: fonts.glyphs(*key) for key in dict.fromkeys(patterns.values())}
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
        # The code of each digit's glyph, by the digit's byte.
        codes = {
            bold: {ord(glyph.text): self._subsets[face].codes[glyph.id] for glyph in glyphs}
            for bold, ((face, glyphs),) in digits.items()
        }
        forms = {key: "".join([self._run(*run) for run in runs]) for key, runs in shaped.items()}
        self._shown = {}
        for key, pattern in patterns.items():
            text, bold = key
            form = forms[pattern]
            if self._has_patterns and "%s" in form:
                form %= tuple(map(codes[bold].__getitem__, text.encode().translate(None, NOT_DIGITS)))
            self._shown[key] = form

    def written(self, text: Text) -> str:
        """The operators that draw a text."""
        return f"{_style(text.colour, text.size)} {text.x:.2f} {text.y:.2f} Tm{self._shown[text.text, text.bold]} ET"

    def _run(self, face: Face, glyphs: list[Glyph]) -> str:
        """The operators of one font's glyphs. In a pattern, `%s` stands for the code of each digit."""
        font = self._subsets[face]
        meanings = self._meanings[face]
        steps = []
        is_exact = True
        for index, text, advance, dx, dy in glyphs:
            step = "%s" if self._has_patterns and text == "0" else font.codes[index]
            if dx:
                step = f">{-dx:.0f}<{step}"
            if kerning := font.widths[index] + dx - advance:
                step += f">{kerning:.0f}<"
            steps.append(f">]TJ {dy / 1000:.3f} Ts[<{step}>]TJ 0 Ts[<" if dy else step)
            is_exact = is_exact and meanings[index] == text != ""
        shown = f"/{self._names[face]} 1 Tf[<{''.join(steps)}>]TJ".replace("<>", " ")
        if is_exact or "%s" in shown:
            return shown
        # Here a glyph stands for other characters than the font's map says, as happens in the scripts of India.
        return f"/Span<</ActualText{string(''.join(glyph.text for glyph in glyphs))}>>BDC{shown} EMC"

    def embed(self, document: pydyf.PDF) -> dict[str, bytes]:
        """Add the fonts to a document, and return them by the names that `written` uses."""
        return {name: self._subsets[face].embed(document, self._meanings[face]) for face, name in self._names.items()}


@lru_cache(maxsize=256)
def _style(colour: str, size: float) -> str:
    return f"{rgb(colour)} rg BT {size:.5g} 0 0 -{size:.5g}"


def _joins(character: str) -> bool:
    """Whether it is drawn together with the character before it, as an accent or the frame of a keycap is."""
    return category(character) in ("Mn", "Mc", "Me", "Cf")
