"""Themes, and the colour of each class."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from treeviz.model.tree import Node
from treeviz.options.colours import LONGEST_LIST, code
from treeviz.options.style import Style

# The first eight differ in hue for the common kinds of colour blindness, and the first five in lightness too,
# so that they survive a grey print. The rest only help the eye: past eight classes, cards name them.
CLASS_COLOURS = (
    "#e68a28", "#2a72b0", "#8fd3b6", "#6a2c66", "#f3e27a", "#b5402a", "#86bdea", "#4a4f55",
    "#d98cb8", "#1b7f5f", "#a58a1f", "#1f3a75", "#f5b9a0", "#8f7ad1", "#7a4a21", "#b4c94a",
    "#d23f77", "#21a7b3", "#b9bdc4", "#d5c6f0",
)  # fmt: skip
MOST_BY_COLOUR = 8


class Theme(NamedTuple):
    background: str
    card: str
    ink: str
    muted: str
    border: str
    edge: str
    # A row's path, links, and whatever else must stand out.
    accent: str
    # The two ends of the scale for a regression tree's values.
    low: str
    high: str
    # The middle of a scale that diverges about zero, and its lower end.
    neutral: str
    negative: str
    # What a risk tree counts.
    event: str


THEMES = {
    "default": Theme(
        "#ffffff", "#ffffff", "#1c2733", "#46525f", "#74808e", "#b3bdc9", "#b0234b", "#8fd19e", "#1f5f9e", "#dfe2e6",
        "#c8651b", "#d55e00",
    ),
    "greyscale": Theme(
        "#ffffff", "#ffffff", "#000000", "#3a3a3a", "#555555", "#a8a8a8", "#000000", "#d0d0d0", "#303030", "#a0a0a0",
        "#e8e8e8", "#202020",
    ),
    "dark": Theme(
        "#161b22", "#202731", "#f0f3f7", "#c5cdd7", "#8592a1", "#5d6978", "#ff8fab", "#8fd19e", "#5aa7e8", "#4a535f",
        "#f0a050", "#ff8f45",
    ),
}  # fmt: skip
# How far a leaf's fill lies from a plain card in lightness: for an even mix of classes, and for a pure leaf.
FAINTEST, STRONGEST = 0.025, 0.135
# How much of its value's colour the leaf of a regression tree has.
VALUE_TINT = 0.22


@lru_cache(maxsize=4096)
def mix(one: str, other: str, share: float) -> str:
    """`share` of the way from one colour to the other."""
    channels = zip(bytes.fromhex(one[1:]), bytes.fromhex(other[1:]), strict=True)
    return "#" + bytes(round(a + (b - a) * share) for a, b in channels).hex()


def lightness(colour: str) -> float:
    red, green, blue = bytes.fromhex(colour[1:])
    return (0.299 * red + 0.587 * green + 0.114 * blue) / 255


@lru_cache(maxsize=4096)
def shade(theme: Theme, colour: str, strength: float) -> str:
    """A tint of the colour. One strength, from 0 to 1, is equally dark in every colour, so that it survives in grey."""
    contrast = max(abs(lightness(colour) - lightness(theme.card)), 0.05)
    return mix(
        theme.card,
        colour,
        round(min((FAINTEST + (STRONGEST - FAINTEST) * strength) / contrast, 0.5 * max(strength, 1.0)), 2),
    )


def leaf_fill(theme: Theme, colour: str, leaf: Node) -> str:
    """The purer a leaf, the stronger its shade. One without rows has none.

    A number's shade says only its value, so that a darker leaf is always a higher one.
    """
    if leaf.total == 0:
        return theme.card
    if leaf.label is None:
        return mix(theme.card, colour, VALUE_TINT)
    if not leaf.counts:
        return shade(theme, colour, 0.5 if leaf.errors is None else max(0.0, 1 - 2 * leaf.errors / (leaf.total or 1)))
    even = 1 / max(len(leaf.counts), 2)
    purity = max(0.0, leaf.counts[leaf.label] / sum(leaf.counts) - even) / (1 - even)
    return shade(theme, colour, round(purity, 2))


@lru_cache(maxsize=256)
def leaf_stroke(theme: Theme, colour: str) -> str:
    """On white, a pale colour makes too faint an outline."""
    return mix(colour, theme.ink, max(0.0, lightness(colour) - 0.6)) if lightness(theme.card) > 0.5 else colour


def theme_of(style: Style) -> Theme:
    if style.surroundings is None:
        return THEMES[style.theme]
    paper, ink = style.surroundings
    theme = THEMES["dark" if lightness(paper) < 0.5 else style.theme]
    if ink in ("#000000", "#ffffff"):
        return theme._replace(background=paper, card=_card_on(paper))
    return theme._replace(background=paper, card=_card_on(paper), ink=ink, muted=mix(ink, paper, 0.12))


def _card_on(paper: str) -> str:
    return mix(paper, "#ffffff", 0.07 if lightness(paper) < 0.5 else 0.5)


def along(palette: Sequence[str], position: float) -> str:
    """The colour at a position from 0 to 1 on a scale. One colour alone makes a scale from its own tint."""
    steps = palette if palette[1:] else [mix(palette[0], "#ffffff", 0.75), palette[0]]
    at = min(int(place := position * (len(steps) - 1)), len(steps) - 2)
    return mix(steps[at], steps[at + 1], round(place - at, 2))


def diverges(palette: Sequence[str]) -> bool:
    """Whether a scale is lighter in its middle than at both ends, or darker."""
    first, middle, last = (lightness(along(palette, position)) for position in (0.0, 0.5, 1.0))
    return len(palette) > 2 and not min(first, last) <= middle <= max(first, last)


def class_colours(names: Sequence[str], style: Style, chosen: Mapping[str, str]) -> dict[str, str]:
    """Each class's colour. It follows the sorted names, so it is the same in every figure of these classes."""
    ordered = sorted(names, key=class_order)
    theme = theme_of(style)
    if style.theme == "greyscale":
        steps = max(1, len(ordered) - 1)
        usual = [mix("#c8c8c8", "#2b2b2b", index / steps) for index in range(len(ordered))]
    else:
        usual = [CLASS_COLOURS[index % len(CLASS_COLOURS)] for index in range(len(ordered))]
    if lightness(theme.card) < 0.5:
        usual = [mix(colour, "#ffffff", max(0.0, 0.75 - lightness(colour)) * 0.6) for colour in usual]
    palette = [opaque(colour, theme) for colour in style.palette]
    if len(palette) > LONGEST_LIST:
        # A scale's very ends are often as light or as dark as the page.
        palette = [along(palette, 0.15 + 0.7 * index / max(1, len(usual) - 1)) for index in range(len(usual))]
    usual[: len(palette)] = palette[: len(usual)]
    return {
        name: opaque(code(chosen[name]), theme) if name in chosen else own
        for name, own in zip(ordered, usual, strict=True)
    }


def ordered_classes(labels: Sequence[object]) -> list[int]:
    """The positions of the classes, in the order that every figure and report lists them."""
    return sorted(range(len(labels)), key=lambda at: class_order(str(labels[at])))


def class_order(name: str) -> tuple[int, int, str]:
    """Sorts whole numbers by value, ahead of other names."""
    return (0, int(name), name) if name.isdecimal() and len(name) < 19 else (1, 0, name)


def opaque(colour: str, theme: Theme) -> str:
    return mix(theme.card, colour[:7], int(colour[7:] or "ff", 16) / 255)
