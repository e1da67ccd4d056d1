"""The options of a figure or a report, from keywords or a style file."""

from collections.abc import Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, TypedDict, get_args

from msgspec import Struct

from treeviz.errors import OptionError
from treeviz.files import PathLike, read_toml
from treeviz.options.colours import Colours
from treeviz.options.declarations import Option, Output, checked, declared, refuse_unknown, warn_unused
from treeviz.options.spelling import option
from treeviz.options.values import (
    Choice,
    CommaList,
    Each,
    File,
    Length,
    NodeId,
    Number,
    Pairs,
    Text,
    points,
    refusal,
    several,
)

MAX_STYLE_BYTES = 1 << 20

PICTURES: set[Output] = {"pages", "pixels", "vector"}
DRAWN: set[Output] = {*PICTURES, "axes", "dot", "explorer", "typeset", "webpage"}
# Graphviz places the cards of DOT, and the explorer has one layout.
PLACED = DRAWN - {"dot", "explorer"}
# The explorer zooms, and has the background of its page.
FIXED = DRAWN - {"explorer"}
WORDED: set[Output] = {*DRAWN, "text", "mermaid", "rules", "prose"}

Statistic = Literal[
    "samples", "weight", "counts", "correct", "entropy", "gini", "gini_gain", "gain", "gain_ratio",
    "mean", "median", "sd", "error_reduction", "loss_gain", "hessian",
    "events", "interval", "quartiles", "lift", "test_samples", "test", "test_interval",
]  # fmt: skip
STATISTICS: tuple[str, ...] = get_args(Statistic)
Theme = Literal["default", "greyscale", "dark"]
# A language is a file in `wording`.
LANGUAGES = sorted(path.stem for path in Path(__file__).parents[1].glob("wording/??.toml"))
Language = Annotated[
    Literal["en", "zh"] | None,
    Option("The language of the captions; by default that of the tree's names.", Choice(LANGUAGES), WORDED),
]


class Statistics(CommaList):
    def check(self, name: str, value: Any) -> tuple[str, ...]:
        words = self.parse(name, [value]) if isinstance(value, str) else several(value)
        chosen = (Choice([*STATISTICS, "none"]).check(name, word) for word in words if word)
        return tuple(word for word in chosen if word != "none")

    def typed(self, value: Any) -> list[str]:
        return super().typed(value or "none")


class NodeTexts(Pairs):
    def check(self, name: str, value: Any) -> dict[Any, str]:
        pairs = (
            value.items() if isinstance(value, Mapping) else [str(text).partition("=")[::2] for text in several(value)]
        )
        if not all(text for _, text in pairs):
            raise refusal(name, value, f"given as {self.metavar}")
        node = NodeId()
        return {
            node.check(name, node.parse(name, [at]) if isinstance(at, str) else at): str(text) for at, text in pairs
        }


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


class WordingOptions(TypedDict, total=False):
    style: Annotated[
        PathLike | Mapping[str, Any] | None,
        Option("A TOML file of options that many figures share. Those given directly override it.", File("FILE")),
    ]
    lang: Language
    digits: Annotated[
        int | None, Option("The decimals of entropy and gain; 3 by default.", Number(1, 12, whole=True), WORDED)
    ]
    rename: Annotated[
        Mapping[Any, str | Mapping[Any, str]] | Sequence[str] | None,
        Option(
            "A name to show in place of a feature, a class, a category or the target. "
            "COL:OLD renames a category in one column only.",
            Renames("OLD=NEW"),
            WORDED,
        ),
    ]
    unit: Annotated[
        Mapping[str, str] | Sequence[str] | None,
        Option("The unit of a feature or of a numeric target, such as kg or $.", Pairs("COL=UNIT"), WORDED),
    ]
    captions: Annotated[
        Mapping[str, str] | Sequence[str] | None,
        Option(
            "Your own words for a caption or a footnote, such as samples=patients. No text removes a footnote.",
            Captions("KEY=TEXT"),
            WORDED,
        ),
    ]


class PageOptions(WordingOptions, total=False):
    title: Annotated[str | None, Option("A heading above the figure or report.", Text("TEXT"), {*DRAWN, "prose"})]
    page: Annotated[
        Literal["a4", "letter", "slide"] | None, Option("Fill a page of this size.", None, {*PICTURES, "typeset"})
    ]
    orientation: Annotated[
        Literal["portrait", "landscape"] | None, Option("Which way the page lies.", None, {*PICTURES, "typeset"})
    ]
    theme: Annotated[
        Theme | None,
        Option(
            "Colours for screen and colour print, for grey print, or for dark slides.",
            Choice(get_args(Theme), grayscale="greyscale", grey="greyscale", gray="greyscale"),
            DRAWN,
        ),
    ]
    font: Annotated[PathLike | None, Option("An installed font's name, or a font file.", Text("NAME|FILE"), DRAWN)]


class LookOptions(PageOptions, total=False):
    colors: Annotated[
        object,
        Option(
            "A class's colour, such as bad=red or bad=#d55e00; or, for all classes or for a regression tree's values, "
            "a list of colours or a matplotlib colormap.",
            Colours("CLASS=COLOUR"),
            DRAWN,
        ),
    ]
    font_size: Annotated[
        float | str | None,
        Option("The size of the text in points, which is then never reduced.", Number(4, 72, unit="pt"), FIXED),
    ]
    legend: Annotated[bool | None, Option("Whether to show the legend, as by default.", None, DRAWN)]
    transparent: Annotated[bool | None, Option("Whether to leave the background out.", None, FIXED)]


class SizeOptions(TypedDict, total=False):
    width: Annotated[str | None, Option("The figure's width, in mm, cm, in or pt.", Length("85mm"), PICTURES)]
    height: Annotated[str | None, Option("The most height that the figure may take.", Length("120mm"), PICTURES)]
    dpi: Annotated[
        float | None, Option("The resolution of PNG and TIFF; 300 by default.", Number(10, 4800), {"pixels"})
    ]


class StatisticOptions(WordingOptions, total=False):
    stats: Annotated[
        str | Sequence[Statistic] | None,
        Option(
            f"The statistics to show, of {', '.join(STATISTICS)}; or none.",
            Statistics("A,B,..."),
            {*DRAWN, "text", "mermaid"},
        ),
    ]
    percentages: Annotated[
        bool | None, Option("Whether to show percentages beside the counts.", None, {*DRAWN, "text", "mermaid"})
    ]
    max_depth: Annotated[
        int | None, Option("Fold everything below this many levels.", Number(whole=True), {*DRAWN, "text", "mermaid"})
    ]


Event = Annotated[
    str | int | bool | None,
    Option(
        "The class whose count, rate and interval to show in each group; for regression, mean or median.",
        Text("CLASS"),
        {*DRAWN, "text", "mermaid", "rules"},
    ),
]
TestTable = Annotated[
    object,
    Option(
        "Test rows to set beside the training rows: a table or, in Python, a pair of it and its targets.", File("TABLE")
    ),
]


class CardOptions(LookOptions, StatisticOptions, total=False):
    layout: Annotated[
        Literal["auto", "down", "right", "outline"] | None,
        Option("Which way the tree grows; by default the most tree-like way that fits.", None, DRAWN),
    ]
    cards: Annotated[
        Literal["full", "compact", "distribution", "plain"] | None,
        Option(
            "The kind of card; by default full, or compact where room is short. Plain is the textbook's.", None, DRAWN
        ),
    ]
    leaves: Annotated[
        Literal["auto", "cards", "table"] | None,
        Option(
            "Whether each leaf is a card, or the leaves line up as a table; by default whichever fits.", None, PLACED
        ),
    ]
    node_ids: Annotated[bool | None, Option("Whether to number the nodes.", None, DRAWN)]


class StyleOptions(CardOptions, SizeOptions, total=False):
    root: Annotated[int | None, Option("Draw only this node's subtree.", NodeId(), {*DRAWN, "text"})]
    event: Event
    merge: Annotated[
        bool | None,
        Option(
            "Whether to join sibling leaves with one answer, and fold subtrees whose leaves all agree.", None, FIXED
        ),
    ]
    note: Annotated[
        Mapping[int, str] | Sequence[str] | None,
        Option("A line of your own to add to a node.", NodeTexts("NODE=TEXT"), DRAWN),
    ]
    highlight: Annotated[int | Sequence[int] | None, Option("A node to mark.", Each(NodeId()), DRAWN)]
    path_only: Annotated[bool | None, Option("Whether to draw the row's path alone.", None, DRAWN)]
    pages: Annotated[
        bool | None,
        Option("Whether a PDF or PPTX that does not fit takes more pages, as by default, or folds.", None, {"pages"}),
    ]
    steps: Annotated[
        bool | None, Option("Whether to grow the tree a split at a time, on a page or slide for each.", None, {"pages"})
    ]
    engine: Annotated[
        Literal["native", "graphviz"] | None, Option("What places and paints a PDF, PNG or SVG.", None, PICTURES)
    ]


class Style(Struct, frozen=True, kw_only=True):
    """`StyleOptions` with their defaults. Lengths are in points."""

    width: float | None = None
    height: float | None = None
    page: str | None = None
    orientation: str | None = None
    pages: bool = True
    dpi: float = 300.0
    root: int = 0
    max_depth: int | None = None
    path_only: bool = False
    layout: str = "auto"
    cards: str | None = None
    leaves: str = "auto"
    event: str | None = None
    merge: bool = False
    steps: bool = False
    note: dict[int, str] = {}
    highlight: tuple[int, ...] = ()
    engine: str = "native"
    stats: tuple[str, ...] | None = None
    percentages: bool = False
    digits: int = 3
    node_ids: bool = False
    title: str | None = None
    legend: bool = True
    lang: str | None = None
    rename: dict[str, str] = {}
    unit: dict[str, str] = {}
    captions: dict[str, str] = {}
    theme: str = "default"
    colors: dict[str, str] = {}
    # The colours that `colors` gave without naming classes.
    palette: tuple[str, ...] = ()
    # The colours of the background and the text of a matplotlib figure, which the default theme takes on.
    surroundings: tuple[str, str] | None = None
    font: str | None = None
    font_size: float | None = None
    transparent: bool = False
    # What was given directly. Only that is reported if it has no effect, since a style file serves many figures.
    explicit: dict[str, Any] = {}


def make_style(
    style: PathLike | Mapping[str, Any] | None = None, defaults: Collection[str] = (), **options: Any
) -> Style:
    """The style in a TOML file or a mapping, overridden by the style options among `options`.

    `defaults` names those options that a gallery or a Sphinx project gives to all its figures.
    """
    shared = style or {} if style is None or isinstance(style, Mapping) else read_toml(style, MAX_STYLE_BYTES)
    shared = {name.replace("-", "_"): value for name, value in shared.items()}
    refuse_unknown(shared, [name for name in declared(StyleOptions) if name != "style"])
    values = checked(StyleOptions, shared)
    explicit = checked(StyleOptions, options)
    for own in values, explicit:
        if isinstance(own.get("colors"), tuple):
            values["palette"] = own.pop("colors")
    for name, value in explicit.items():
        values[name] = values.get(name, {}) | value if isinstance(value, dict) else value
    values |= {name: points(name, values[name]) for name in values.keys() & {"width", "height"}}
    if values.get("cards") == "plain" and values.get("leaves") == "table":
        raise OptionError(f"plain leaves are ellipses; leave out {option('leaves', 'table')} or {option('cards')}")
    explicit |= {"colors": {}} if options.get("colors") is not None and "colors" not in explicit else {}
    return Style(**values, explicit={name: value for name, value in explicit.items() if name not in defaults})


def warn_inapplicable(explicit: Mapping[str, Any], outputs: Collection[Output], where: str) -> None:
    """Report the options that were given directly and apply to none of these outputs."""
    warn_unused([name for name, value in explicit.items() if not applies(name, value, outputs)], where)


def applies(name: str, value: Any, outputs: Collection[Output]) -> bool:
    """Whether a style option with this checked value has an effect on any of these outputs."""
    changed = set(declared(StyleOptions)[name].outputs)
    # A worked calculation shows no cards in prose, but it works out the gain ratio if that is asked for.
    if name == "stats" and "gain_ratio" in value:
        changed.add("prose")
    return not changed.isdisjoint(outputs)
