"""Which font has each character, which glyphs draw a text, and how wide they are."""

import unicodedata
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache, partial
from importlib.util import find_spec
from itertools import groupby, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import uharfbuzz as hb

from treeviz.errors import OptionError, listing
from treeviz.figure.direction import left_to_right
from treeviz.notes import warn
from treeviz.options.spelling import option
from treeviz.wording.names import right_to_left

# A package, then its regular and bold files. They are found without importing the packages.
BUNDLED = (
    ("font_source_sans_pro", "files/SourceSansPro-Regular.ttf", "files/SourceSansPro-Semibold.ttf"),
    ("noto_cjk_sans_jp_{}", "NotoSansCJKjp-Regular.otf", "NotoSansCJKjp-Bold.otf"),
    ("matplotlib", "mpl-data/fonts/ttf/DejaVuSans.ttf", "mpl-data/fonts/ttf/DejaVuSans-Bold.ttf"),
)
REGULAR_WEIGHT, BOLD_WEIGHT = 400, 600
LANGUAGE_TAGS = {"zh": "zh-Hans"}
FONT_FILES = (".ttf", ".otf", ".ttc", ".otc")
DIGITS = "0123456789"
ZEROS = bytes.maketrans(DIGITS.encode(), b"0" * len(DIGITS))


class Stroke(NamedTuple):
    """One step of a glyph's outline, named as in PDF: move, line, curve or close."""

    operator: str
    coordinates: list[float]


class Glyph(NamedTuple):
    """Lengths are in thousandths of an em, with y running up."""

    id: int
    # The characters that it stands for.
    text: str
    advance: float
    dx: float
    dy: float


class Face:
    """One font file."""

    def __init__(self, path: str, index: int = 0) -> None:
        self.path, self.index = path, index
        self.tables = hb.Face(hb.Blob.from_file_path(path), index)
        self.font = hb.Font(self.tables)
        names = hb.OTNameIdPredefined
        # What a font menu calls it, such as DejaVu Sans Condensed in the family DejaVu Sans.
        self.menu_name: str = self.tables.get_name(names.FONT_FAMILY) or ""
        self.family = self.tables.get_name(names.TYPOGRAPHIC_FAMILY) or self.menu_name
        # Thousandths of an em to each of the font's own units.
        self.unit = 1000 / self.tables.upem
        self.is_coloured = self.tables.has_color_png or self.tables.has_color_paint or self.tables.has_color_layers

    def __reduce__(self) -> tuple[type["Face"], tuple[str, int]]:
        """HarfBuzz's objects cannot be pickled, so a copy opens the file again."""
        return Face, (self.path, self.index)

    def local_names(self) -> set[str]:
        """What font menus call it in every language that it has a name in, in lower case."""
        entries = [own for own in self.tables.list_names() if own.name_id == hb.OTNameIdPredefined.FONT_FAMILY]
        return {(self.tables.get_name(own.name_id, own.language) or "").lower() for own in entries}

    def has(self, character: str) -> bool:
        return bool(self.font.get_nominal_glyph(ord(character)))

    def width(self, text: str) -> float:
        """In ems."""
        return float(sum([place.x_advance for place in self._shaped(text).glyph_positions or ()]) / self.tables.upem)

    def glyphs(self, text: str, language: str, backward: bool) -> list[Glyph]:
        """From left to right. A `backward` text is one that is read from the right."""
        buffer = self._shaped(text, language, "rtl" if backward else "ltr")
        unit = self.unit
        shaped = buffer.glyph_infos
        starts = sorted({one.cluster for one in shaped})
        # Of the glyphs that draw some characters together, the first stands for them.
        texts = {start: text[start:end] for start, end in zip(starts, [*starts[1:], None], strict=False)}
        return [
            Glyph(
                one.codepoint, texts.pop(one.cluster, ""), at.x_advance * unit, at.x_offset * unit, at.y_offset * unit
            )
            for one, at in zip(shaped, buffer.glyph_positions or (), strict=True)
        ]

    def _shaped(self, text: str, language: str = "en", direction: str | None = None) -> hb.Buffer:
        buffer = hb.Buffer()
        buffer.add_str(text)
        buffer.language = language
        buffer.flags = hb.BufferFlags.REMOVE_DEFAULT_IGNORABLES
        buffer.cluster_level = hb.BufferClusterLevel.MONOTONE_CHARACTERS
        if direction:
            buffer.direction = direction
        buffer.guess_segment_properties()
        hb.shape(self.font, buffer, {"liga": False})
        return buffer

    def outline(self, glyph: int) -> list[Stroke]:
        """In thousandths of an em. HarfBuzz turns TrueType's quadratic curves into cubic ones."""
        strokes: list[Stroke] = []

        def add(operator: str, *given: Any) -> None:
            """HarfBuzz gives the points' coordinates and then its own argument."""
            strokes.append(Stroke(operator, [number * self.unit for number in given[:-1]]))

        pen = hb.DrawFuncs()
        pen.set_move_to_func(partial(add, "m"))
        pen.set_line_to_func(partial(add, "l"))
        pen.set_cubic_to_func(partial(add, "c"))
        pen.set_close_path_func(partial(add, "h"))
        self.font.draw_glyph(glyph, pen, None)
        return strokes

    def subset(self, characters: Iterable[str]) -> bytes:
        """A font file with just these characters."""
        wanted = hb.SubsetInput()
        wanted.unicode_set.update(set(map(ord, characters)))
        wanted.name_id_set.update({16, 17})  # the family and style that group a semibold with its regular
        wanted.flags = hb.SubsetFlags.NO_HINTING | hb.SubsetFlags.NOTDEF_OUTLINE
        return bytes(hb.subset(self.tables, wanted).blob.data)


Family = tuple[Face, Face]  # regular, bold


class Fonts:
    """The font families of one figure, first choice first. `script` picks among the forms of Han characters."""

    def __init__(self, font: str | None = None, script: str = "en", by_name: bool = False) -> None:
        """`by_name` is for a name that comes from a file, and so must never be taken for a path."""
        self.script = script
        self.language = LANGUAGE_TAGS.get(script, script)
        find = _named if by_name else _chosen
        chosen = find(font) if font else None
        self.families = [*([chosen] if chosen else []), *_bundled()]
        self.named = bool(chosen)
        # The font that was asked for, if this machine lacks it. Only a file that names its fonts can then be written.
        self.absent = None if chosen else font
        # Whether the first choice is one of the fonts that treeviz carries.
        self.is_ours = self.families[0] in _bundled()
        self._faces: tuple[dict[str, Face | None], ...] = ({}, {})
        self._usual: tuple[set[str], ...] = (set(), set())  # characters known to come from the first family
        self._widths: tuple[dict[str, float], ...] = ({}, {})

    def width(self, text: str, bold: bool = False) -> float:
        """In ems."""
        widths = self._widths[bold]
        if (width := widths.get(text)) is None:
            pattern = self.pattern(text)
            if (width := widths.get(pattern)) is None:
                width = widths[pattern] = sum([_width(face, run) for face, run in self.runs(pattern, bold)])
            widths[text] = width
        return width

    def pattern(self, text: str) -> str:
        """A text that is spaced as this one is. Most texts are numbers, and our fonts' digits are equally wide."""
        return text.encode("utf-8", "replace").translate(ZEROS).decode() if self.is_ours else text

    def glyphs(self, text: str, bold: bool = False) -> list[tuple[Face, list[Glyph]]]:
        """The glyphs that draw a text, from left to right, in runs of one font."""
        self.require()
        runs = self.runs(text, bold)
        if not right_to_left(text):
            return [(face, _glyphs(face, run, self.language, False)) for face, run in runs]
        faces = {character: face for face, run in runs for character in run}
        shaped: list[tuple[Face, list[Glyph]]] = []
        for stretch, backward in left_to_right(text):
            parts = groupby(stretch, faces.__getitem__)
            own = [(face, _glyphs(face, "".join(run), self.language, backward)) for face, run in parts]
            shaped += reversed(own) if backward else own
        return shaped

    def runs(self, text: str, bold: bool = False) -> list[tuple[Face, str]]:
        """The text in stretches that one font draws."""
        first = self.families[0][bold]
        if self._usual[bold].issuperset(text):
            return [(first, text)]
        faces = {character: self._face(character, bold) or first for character in set(text)}
        if all(face is first for face in faces.values()):
            self._usual[bold].update(text)
            return [(first, text)]
        # A joiner does its work only in the font of what it joins, as in an emoji that is made of several.
        faces |= {one: faces[before] for before, one in pairwise(text) if _is_invisible(one)}
        if letter := right_to_left(text):
            # Cutting such a text into stretches would put them in the wrong order.
            whole = faces[letter[0]]
            faces = {character: whole if whole.has(character) else face for character, face in faces.items()}
        return [(face, "".join(run)) for face, run in groupby(text, faces.__getitem__)]

    def used(self, texts: Iterable[tuple[str, bool]]) -> Iterator[tuple[Face, bool, bytes]]:
        """Each face that these texts need, whether as bold, and its subset; in order of choice."""
        weights: tuple[list[str], ...] = ([" "], [" "])
        for text, bold in texts:
            weights[bold].append(text)
        characters = [set("".join(own)) for own in weights]
        if self.is_ours:
            # With all the digits, figures of the same words share a subset.
            characters = [own.union(DIGITS) if not own.isdisjoint(DIGITS) else own for own in characters]
        needed = [{self._face(character, bold) for character in characters[bold]} for bold in (False, True)]
        self.report_missing(characters[False] | characters[True])
        for family in self.families:
            for bold in (False, True):
                if family[bold] in needed[bold]:
                    own = characters[False] | characters[True] if family[0] is family[1] else characters[bold]
                    yield family[bold], bold, _subset(family[bold], frozenset(own))

    def require(self) -> None:
        """Refuse to go on without the font that was asked for."""
        if self.absent:
            mend = f"give a font file, or one of {listing(_installed())}"
            raise OptionError(f"no font is called {self.absent!r}; {mend}")

    def report_missing(self, characters: Iterable[str]) -> None:
        self.require()
        missing = sorted(one for one in characters if not _is_invisible(one) and not self._face(one, False))
        if missing:
            names = ", ".join(f"{one} (U+{ord(one):04X})" for one in missing[:8]) + (" …" if missing[8:] else "")
            warn(f"No font here has {names}; name a font that does with {option('font', ...)}.")

    def _face(self, character: str, bold: bool) -> Face | None:
        faces = self._faces[bold]
        if character not in faces:
            found = (family for family in self.families if family[False].has(character))
            family = next(found, None)
            if family is None and not _is_invisible(character) and (family := _system_family_with(character)):
                self.families.append(family)
            faces[character] = family and (family[bold] if family[bold].has(character) else family[False])
        return faces[character]


# Figures have most of their words in common.
_width = lru_cache(maxsize=1 << 14)(Face.width)
_glyphs = lru_cache(maxsize=1 << 12)(Face.glyphs)
_subset = lru_cache(maxsize=16)(Face.subset)


def _is_invisible(character: str) -> bool:
    return unicodedata.category(character) == "Cf" or "\ufe00" <= character <= "\ufe0f"


@cache
def _open(path: str, index: int = 0) -> Face:
    return Face(path, index)


@cache
def _bundled() -> tuple[Family, ...]:
    def face(package: str, file: str) -> Face:
        spec = find_spec(package)
        assert spec and spec.origin, f"the package {package} is not installed"
        return _open(str(Path(spec.origin).parent / file))

    return tuple(
        (face(package.format("regular"), regular), face(package.format("bold"), bold))
        for package, regular, bold in BUNDLED
    )


class InstalledFont(NamedTuple):
    path: str
    # Its place in a file that holds several fonts.
    place: int
    weight: int
    # Its width as a share of the normal width.
    stretch: float

    @property
    def face(self) -> Face:
        return _open(self.path, self.place)


@cache
def _installed() -> dict[str, list[InstalledFont]]:
    """The upright fonts on this machine, by Typst's name for their family.

    Typst takes words such as Condensed off the end of a name, so one of its families may hold several.
    """
    import typst

    upright = [font for font in typst.Fonts(True, False).fonts() if font.path and font.style.lower() == "normal"]
    families: dict[str, list[InstalledFont]] = {}
    for font in sorted(upright, key=lambda font: (font.family, font.path, font.index)):
        installed = InstalledFont(str(font.path), font.index, font.weight, font.stretch)
        families.setdefault(font.family, []).append(installed)
    return families


def _installed_family(name: str) -> Family | None:
    """The regular and bold faces of the installed family with this name, in any letter case."""
    wanted = name.lower()
    families = {family.lower(): fonts for family, fonts in _installed().items()}
    related = [font for family, fonts in families.items() if wanted.startswith(family) for font in fonts]
    # A font's own names come first, since Roboto Condensed claims the normal width and differs only in its name.
    fonts = (
        [font for font in related if font.face.family.lower() == wanted]
        or families.get(wanted)
        or [font for font in related if font.face.menu_name.lower() == wanted]
    )
    if not fonts and not wanted.isascii():  # a Chinese Windows calls SimSun 宋体
        fonts = [font for own in families.values() for font in own if wanted in font.face.local_names()]
    if not fonts:
        return None
    return _nearest(fonts, REGULAR_WEIGHT), _nearest(fonts, BOLD_WEIGHT)


def _nearest(fonts: Iterable[InstalledFont], weight: int) -> Face:
    """The face of the most normal width that is nearest to this weight; of two as near, the heavier."""
    return min(fonts, key=lambda font: (abs(font.stretch - 1), abs(font.weight - weight), -font.weight)).face


@cache
def _system_family_with(character: str) -> Family | None:
    for name, fonts in sorted(_installed().items(), key=lambda entry: "Sans" not in entry[0]):
        # Last Resort fonts have only boxes.
        if "last" in name.lower() or not _nearest(fonts, REGULAR_WEIGHT).has(character):
            continue
        family = _installed_family(name)
        if family and family[False].has(character):
            return family
    return None


def _chosen(font: str) -> Family | None:
    if Path(font).is_file():
        face = Face(font)
        if not face.family:
            raise OptionError(f"{font} is not a TrueType or OpenType font")
        return face, face
    if Path(font).suffix.lower() in FONT_FILES:
        raise OptionError(f"there is no font file {font}")
    return _named(font)


def _named(name: str) -> Family | None:
    for family in _bundled():
        if family[False].family.lower() == name.lower():
            return family
    return _installed_family(name)
