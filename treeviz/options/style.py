"""The options of a figure or a report, from keywords or a style file."""

from collections.abc import Callable, Collection, Mapping, Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, get_args

from msgspec import Struct
from msgspec.structs import replace

from treeviz.errors import OptionError
from treeviz.files import PathLike, read_toml
from treeviz.options.colours import Colours
from treeviz.options.declarations import Given, Option, Output, checked, declared, refuse_unknown, warn_unused
from treeviz.options.spelling import option
from treeviz.options.style_values import Captions, Renames, Statistics
from treeviz.options.values import (
    Choice,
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
from treeviz.outcomes.statistics import STATISTICS

MAX_STYLE_BYTES = 1 << 20

PAGED: set[Output] = {"pages", "slides"}
STEPPED: set[Output] = {*PAGED, "tikz"}
PICTURES: set[Output] = {*STEPPED, "pixels", "vector"}
DRAWN: set[Output] = {*PICTURES, "axes", "dot", "explorer", "typeset", "webpage", "latex"}
# Graphviz places the cards of DOT, and the explorer has one layout.
PLACED = DRAWN - {"dot", "explorer"}
# The explorer zooms, and has the background of its page.
FIXED = DRAWN - {"explorer"}
# Those that give a node's statistics.
COUNTED: set[Output] = {*DRAWN, "text", "mermaid", "markdown"}
WORDED: set[Output] = {*COUNTED, "rules", "paper", "prose", "working"}

StatisticName: Any = Literal[*STATISTICS]
Theme = Literal["default", "greyscale", "dark"]
# A language is a file in `wording`.
LANGUAGES = sorted(path.stem for path in Path(__file__).parents[1].glob("wording/??.toml"))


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


class Notes(NodeTexts):
    """A node's text may be a list of lines, and a function may stand for all the texts."""

    def check(self, name: str, value: Any) -> Any:
        if callable(value):
            return value
        if isinstance(value, Mapping):
            value = {node: lines_of(text) for node, text in value.items()}
        return super().check(name, value)


def lines_of(note: object) -> str:
    """A note as one text, with a line for each member of a list."""
    if isinstance(note, list | tuple):
        return "\n".join(map(str, note))
    return "" if note is None else str(note)


class Style(Struct, frozen=True, kw_only=True):
    """How a figure or a report looks. Lengths are in points."""

    style: Annotated[
        PathLike | Mapping[str, Any] | None,
        Option(
            "A TOML file of options that many figures share. Those given directly override it.",
            File("FILE"),
            topic="wording",
        ),
    ] = None
    lang: Annotated[
        str | None,
        Option(
            "The language of the captions; by default that of the tree's names.",
            Choice(LANGUAGES),
            WORDED,
            accepts=Literal["en", "zh"],
            topic="wording",
        ),
    ] = None
    digits: Annotated[
        int,
        Option("The decimals of entropy and gain; 3 by default.", Number(1, 12, whole=True), WORDED, topic="wording"),
    ] = 3
    rename: Annotated[
        dict[str, str],
        Option(
            "A name to show in place of a feature, a class, a category or the target. "
            "COL:OLD renames a category in one column only.",
            Renames("OLD=NEW"),
            WORDED,
            accepts=Mapping[Any, str | Mapping[Any, str]] | Sequence[str],
            topic="wording",
        ),
    ] = {}
    unit: Annotated[
        dict[str, str],
        Option(
            "The unit of a feature or of a numeric target, such as kg or $.",
            Pairs("COL=UNIT"),
            WORDED,
            accepts=Mapping[str, str] | Sequence[str],
            topic="wording",
        ),
    ] = {}
    captions: Annotated[
        dict[str, str],
        Option(
            "Your own words for a caption or a footnote, such as samples=patients. No text removes a footnote.",
            Captions("KEY=TEXT"),
            WORDED,
            accepts=Mapping[str, str] | Sequence[str],
            topic="wording",
        ),
    ] = {}
    title: Annotated[
        str | None,
        Option(
            "A heading above the figure or report.",
            Text("TEXT"),
            {*DRAWN, "paper", "prose", "working", "markdown"},
            topic="page",
        ),
    ] = None
    page: Annotated[
        Literal["a4", "letter", "slide"] | None,
        Option("Fill a page of this size.", None, {*PICTURES, "typeset", "latex", "paper"}, topic="page"),
    ] = None
    orientation: Annotated[
        Literal["portrait", "landscape"] | None,
        Option("Which way the page lies.", None, {*PICTURES, "typeset", "latex", "paper"}, topic="page"),
    ] = None
    theme: Annotated[
        Theme,
        Option(
            "Colours for screen and colour print, for grey print, or for dark slides.",
            Choice(get_args(Theme), grayscale="greyscale", grey="greyscale", gray="greyscale"),
            DRAWN,
            topic="page",
        ),
    ] = "default"
    font: Annotated[
        str | None,
        Option(
            "A font's name, or a font file. It must be installed, except for PowerPoint and Word.",
            Text("NAME|FILE"),
            DRAWN - {"tikz", "latex"},
            accepts=PathLike,
            topic="page",
        ),
    ] = None
    colors: Annotated[
        dict[str, str],
        Option(
            "A class's colour, such as bad=red or bad=#d55e00; or, for all classes or for a regression tree's values, "
            "a list of colours or a matplotlib colormap.",
            Colours("CLASS=COLOUR"),
            DRAWN,
            accepts=object,
            topic="look",
        ),
    ] = {}
    font_size: Annotated[
        float | None,
        Option(
            "The size of the text in points, which is then never reduced.",
            Number(4, 72, unit="pt"),
            FIXED,
            accepts=float | str,
            topic="look",
        ),
    ] = None
    legend: Annotated[bool, Option("Whether to show the legend, as by default.", None, DRAWN, topic="look")] = True
    transparent: Annotated[bool, Option("Whether to leave the background out.", None, FIXED, topic="look")] = False
    stats: Annotated[
        tuple[str, ...] | None,
        Option(
            f"The statistics to show, of {', '.join(STATISTICS)}; or none.",
            Statistics("A,B,..."),
            COUNTED,
            accepts=str | Sequence[StatisticName],
            topic="statistics",
        ),
    ] = None
    percentages: Annotated[
        bool,
        Option("Whether to show percentages beside the counts.", None, COUNTED, topic="statistics"),
    ] = False
    max_depth: Annotated[
        int | None,
        Option(
            "Fold everything below this many levels.",
            Number(whole=True),
            COUNTED,
            topic="statistics",
        ),
    ] = None
    layout: Annotated[
        Literal["auto", "down", "right", "outline"],
        Option("Which way the tree grows; by default the most tree-like way that fits.", None, DRAWN, topic="cards"),
    ] = "auto"
    cards: Annotated[
        Literal["full", "compact", "distribution", "plain"] | None,
        Option(
            "The kind of card; by default full, or compact where room is short. Plain is the textbook's.",
            None,
            DRAWN,
            topic="cards",
        ),
    ] = None
    leaves: Annotated[
        Literal["auto", "cards", "table"],
        Option(
            "Whether each leaf is a card, or the leaves line up as a table; by default whichever fits.",
            None,
            PLACED,
            topic="cards",
        ),
    ] = "auto"
    node_ids: Annotated[bool, Option("Whether to number the nodes.", None, DRAWN, topic="cards")] = False
    width: Annotated[
        float | None,
        Option("The figure's width, in mm, cm, in or pt.", Length("85mm"), PICTURES, accepts=str, topic="size"),
    ] = None
    height: Annotated[
        float | None,
        Option("The most height that the figure may take.", Length("120mm"), PICTURES, accepts=str, topic="size"),
    ] = None
    dpi: Annotated[
        float, Option("The resolution of PNG and TIFF; 300 by default.", Number(10, 4800), {"pixels"}, topic="size")
    ] = 300.0
    template: Annotated[
        PathLike | None,
        Option(
            "A PowerPoint deck. The output is a copy of it with our slides added, in its size and fonts.",
            File("DECK.pptx"),
            {"slides"},
            topic="size",
        ),
    ] = None
    root: Annotated[int, Option("Draw only this node's subtree.", NodeId(), {*DRAWN, "text"})] = 0
    event: Annotated[
        str | None,
        Option(
            "The class whose count, rate and interval to show in each group; for regression, mean or median.",
            Text("CLASS"),
            {*COUNTED, "rules"},
            accepts=str | int | bool,
        ),
    ] = None
    at: Annotated[
        float | None,
        Option(
            "For a survival tree, the time at which to give each group's survival.",
            Number(),
            {*COUNTED, "rules"},
        ),
    ] = None
    merge: Annotated[
        bool,
        Option(
            "Whether to join sibling leaves with one answer, and fold subtrees whose leaves all agree.",
            None,
            {*FIXED, "rules"},
        ),
    ] = False
    note: Annotated[
        dict[int, str],
        Option(
            "Lines of your own to add to a node. In Python it may be a function that gives them for each node.",
            Notes("NODE=TEXT"),
            DRAWN,
            accepts=Mapping[int, str | Sequence[str]] | Sequence[str] | Callable[[Any], object],
        ),
    ] = {}
    leaf_name: Annotated[
        dict[int, str],
        Option(
            "A name for a leaf's group, such as 5=High risk.",
            NodeTexts("NODE=TEXT"),
            {*DRAWN, "rules"},
            accepts=Mapping[int, str] | Sequence[str],
        ),
    ] = {}
    sort: Annotated[
        bool,
        Option(
            "Whether to put branches, leaves and rules in order of rate or mean, the highest first.",
            None,
            {*DRAWN, "rules"},
        ),
    ] = False
    highlight: Annotated[
        tuple[int, ...], Option("A node to mark.", Each(NodeId()), DRAWN, accepts=int | Sequence[int])
    ] = ()
    path_only: Annotated[bool, Option("Whether to draw the row's path alone.", None, DRAWN)] = False
    pages: Annotated[
        bool,
        Option("Whether a PDF or PPTX that does not fit takes more pages, as by default, or folds.", None, PAGED),
    ] = True
    steps: Annotated[
        bool,
        Option(
            "Whether to grow the tree a split at a time, on a page, slide or Beamer overlay for each.", None, STEPPED
        ),
    ] = False
    engine: Annotated[
        Literal["native", "graphviz"], Option("What places and paints a PDF, PNG or SVG.", None, PICTURES)
    ] = "native"

    # The width and height that a format or a template leaves for a figure. On a slide, the figure fills them.
    room: tuple[float, float] | None = None
    # The colours that `colors` gave without naming classes.
    palette: tuple[str, ...] = ()
    # The function that `note` gave in place of texts.
    note_of: Callable[[Any], object] | None = None
    # The colours of the background and the text of a matplotlib figure, which the default theme takes on.
    surroundings: tuple[str, str] | None = None
    # The options that were given directly, and a style of those alone. Only they are reported if they have no effect,
    # since a style file serves many figures.
    explicit: tuple[str, ...] = ()
    directly: "Style | None" = None

    @property
    def own(self) -> "Style":
        """The style without what a style file or a site gave to all its figures."""
        return self.directly or Style()

    def without(self, names: Collection[str]) -> "Style":
        """The same style, in which these options are no longer reported."""
        unset = {name: getattr(Style(), name) for name in self.explicit if name in names}
        explicit = tuple(name for name in self.explicit if name not in unset)
        return replace(self, explicit=explicit, directly=replace(self.own, **unset))


def make_style(
    style: PathLike | Mapping[str, Any] | None = None, defaults: Collection[str] = (), **options: Any
) -> Style:
    """The style in a TOML file or a mapping, overridden by the style options among `options`.

    `defaults` names those options that a gallery or a Sphinx project gives to all its figures.
    """
    shared = style or {} if style is None or isinstance(style, Mapping) else read_toml(style, MAX_STYLE_BYTES)
    shared = {name.replace("-", "_"): value for name, value in shared.items()}
    refuse_unknown(shared, [name for name in declared(Style) if name != "style"])
    values = _fields(shared)
    for name, value in _fields(options).items():
        values[name] = values.get(name, {}) | value if isinstance(value, dict) else value
    if values.get("cards") == "plain" and values.get("leaves") == "table":
        raise OptionError(f"plain leaves are ellipses; leave out {option('leaves', 'table')} or {option('cards')}")
    direct = {name: value for name, value in checked(Style, options).items() if name not in defaults}
    return Style(**values, style=style, explicit=tuple(direct), directly=Style(**_fields(direct)))


def _fields(given: Given) -> dict[str, Any]:
    values = checked(Style, given)
    if isinstance(values.get("colors"), tuple):
        values["palette"] = values.pop("colors")
    if callable(values.get("note")):
        values["note_of"] = values.pop("note")
    return values | {name: points(name, values[name]) for name in values.keys() & {"width", "height"}}


def warn_inapplicable(style: Style, outputs: Collection[Output], where: str) -> None:
    """Report the options that were given directly and apply to none of these outputs."""
    warn_unused([name for name in style.explicit if not applies(style, name, outputs)], where)


def applies(style: Style, name: str, outputs: Collection[Output]) -> bool:
    """Whether one of a style's options has an effect on any of these outputs."""
    changed = set(declared(Style)[name].outputs)
    # A worked calculation shows no cards in prose, but it works out the gain ratio if that is asked for.
    if name == "stats" and "gain_ratio" in (style.stats or ()):
        changed.add("working")
    return not changed or not changed.isdisjoint(outputs)
