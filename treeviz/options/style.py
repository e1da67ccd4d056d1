"""The options of a figure, from keywords or a TOML file."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Literal, get_args

import msgspec
from msgspec import Meta, Struct

from treeviz.errors import OptionError, listing
from treeviz.files import PathLike, read_file

MM = 72 / 25.4
UNITS = {"mm": MM, "cm": 10 * MM, "in": 72.0, "pt": 1.0}
# PDF viewers open no larger page.
MAX_SIDE = 14_400.0
MAX_STYLE_BYTES = 1 << 20

Statistic = Literal[
    "samples", "weight", "counts", "correct", "entropy", "gini", "gain", "gain_ratio",
    "mean", "median", "sd", "error_reduction", "loss_gain", "hessian",
]  # fmt: skip
STATISTICS: tuple[str, ...] = get_args(Statistic)
CHOICES = {
    "page": ("a4", "letter", "slide"),
    "orientation": ("portrait", "landscape"),
    "layout": ("auto", "down", "right", "outline"),
    "cards": ("full", "compact", "distribution"),
    "engine": ("native", "graphviz"),
    "theme": ("default", "greyscale", "dark"),
    "lang": ("en", "zh"),
}
SPELLINGS = {"grayscale": "greyscale", "grey": "greyscale", "gray": "greyscale"}


class Style(Struct, frozen=True, kw_only=True, forbid_unknown_fields=True):
    # Size, in points
    width: float | None = None
    height: float | None = None
    page: str | None = None
    orientation: str | None = None
    pages: bool = True
    dpi: Annotated[float, Meta(ge=10, le=4800)] = 300
    # What is drawn
    root: Annotated[int, Meta(ge=0)] = 0
    max_depth: Annotated[int, Meta(ge=0)] | None = None
    path_only: bool = False
    layout: str = "auto"
    cards: str | None = None
    engine: str = "native"
    # Wording
    stats: tuple[str, ...] | None = None
    percentages: bool = False
    digits: Annotated[int, Meta(ge=1, le=12)] = 3
    node_ids: bool = False
    title: str | None = None
    legend: bool = True
    lang: str | None = None
    rename: dict[str, str] = {}
    # Look
    theme: str = "default"
    colors: dict[str, str] = {}
    font: str | None = None
    font_size: Annotated[float, Meta(ge=4, le=72)] | None = None
    transparent: bool = False


def make_style(style: PathLike | Mapping[str, Any] | None = None, **keywords: Any) -> Style:
    """The style in a TOML file or mapping, overridden by the keywords that are not None."""
    given = {name: value for name, value in keywords.items() if value is not None}
    options = {name.replace("-", "_"): value for name, value in _shared(style).items()}
    for name in ("colors", "rename"):
        if name in given or name in options:
            given[name] = _pairs(name, options.get(name, {})) | _pairs(name, given.get(name, {}))
    options |= given
    for name in options.keys() - set(Style.__struct_fields__):
        raise OptionError(f"there is no figure option {name!r}; the options are {listing(Style.__struct_fields__, 40)}")
    options = {name: _normalised(name, value) for name, value in options.items()}
    try:
        return msgspec.convert(options, Style, strict=False)
    except msgspec.ValidationError as error:
        problem, _, name = str(error).partition(" - at `$.")
        raise OptionError(f"bad value for {name.rstrip('`')}: {problem.replace('`', '').lower()}") from None


def points(name: str, length: object) -> float:
    """A length such as "85mm" in points."""
    found = re.fullmatch(r"\s*(\d+[.,]?\d*|\.\d+)\s*(mm|cm|in|pt)\s*", str(length).lower())
    if not found:
        raise OptionError(f"{name} {length!r} is not a length; give a number and a unit: 85mm, 8.5cm, 3.3in or 240pt")
    value = float(found[1].replace(",", ".")) * UNITS[found[2]]
    if not 0 < value <= MAX_SIDE:
        raise OptionError(f"{name} {length!r} is out of range; a side is above 0 and at most {MAX_SIDE / MM:.0f}mm")
    return value


def _shared(style: PathLike | Mapping[str, Any] | None) -> Mapping[str, Any]:
    if style is None or isinstance(style, Mapping):
        return style or {}
    import tomllib

    try:
        return tomllib.loads(read_file(style, MAX_STYLE_BYTES, OptionError).decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise OptionError(f"{style} is not a TOML file in UTF-8: {error}") from None


def _normalised(name: str, value: Any) -> Any:
    if name in ("width", "height"):
        return points(name, value)
    if name in CHOICES:
        return _choice(name, value, CHOICES[name])
    if name == "stats":
        names = value.split(",") if isinstance(value, str) else value
        return [_choice(name, re.sub("[- ]", "_", str(one).strip()), STATISTICS) for one in names if one]
    if name in ("font", "title"):
        return str(value)
    if name == "font_size" and isinstance(value, str):
        return value.removesuffix("pt")
    return value.item() if hasattr(value, "item") else value


def _choice(name: str, value: object, choices: tuple[str, ...]) -> str:
    word = str(value).lower()
    word = SPELLINGS.get(word, word)
    if word not in choices:
        raise OptionError(f"{name} cannot be {value!r}; choose from {listing(choices, 20)}")
    return word


def _pairs(name: str, value: Any) -> dict[str, str]:
    if isinstance(value, Mapping):
        return {str(key): str(text) for key, text in value.items()}
    pairs = [str(pair).rpartition("=") for pair in ([value] if isinstance(value, str) else value)]
    for key, _, text in pairs:
        if not key:
            raise OptionError(f"{name} takes NAME=VALUE pairs, and {text!r} is not one")
    return {key.strip(): text.strip() for key, _, text in pairs}
