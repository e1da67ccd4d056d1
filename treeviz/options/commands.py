"""The options that only one command has, and the keywords that each public function takes."""

from collections.abc import Sequence
from typing import Annotated, Literal

from msgspec import Struct

from treeviz.options.declarations import Keywords, Option, declared, fields
from treeviz.options.editing import Editing
from treeviz.options.learning import GROWING, Learning
from treeviz.options.naming import Opening
from treeviz.options.reading import Columns, Reading, Tables
from treeviz.options.style import Style
from treeviz.options.values import Each, Identified, NodeId, Number, Repeated, TableOrShare, Text, Value

TOP, MOST_TOP = 20, 200
REFITS = 200


class Charting(Struct, frozen=True, kw_only=True):
    node: Annotated[
        int, Option("For candidates and thresholds; by default the root.", NodeId(), accepts=int | Identified)
    ] = 0
    feature: Annotated[
        tuple[str, ...],
        Option(
            "For thresholds, one column; for regions, one or two, across and then up. By default, the best of those "
            "that the tree tests.",
            Each(Text("COL")),
            accepts=str | Sequence[str],
        ),
    ] = ()
    top: Annotated[int, Option(f"The most bars or classes; {TOP} by default.", Number(1, MOST_TOP, whole=True))] = TOP
    bins: Annotated[
        int | None,
        Option(
            "For calibration, the bins of about equally many rows; by default 10, or a point for each of a few leaves.",
            Number(1, 100, whole=True),
        ),
    ] = None
    refits: Annotated[
        int, Option(f"For stability, the bootstrap samples; {REFITS} by default.", Number(2, 10_000, whole=True))
    ] = REFITS
    format: Annotated[str | None, Option("The format of an output with no extension.", Value("EXT"))] = None


class Describing(Struct, frozen=True, kw_only=True):
    rows: Annotated[
        int | None, Option("How many rows to show; by default 10, or all of up to 20.", Number(0, 2_000, whole=True))
    ] = None


class Explaining(Struct, frozen=True, kw_only=True):
    max_nodes: Annotated[
        int | None, Option("The most nodes to work out, nearest the root first; 60 by default.", Number(1, whole=True))
    ] = None
    max_candidates: Annotated[
        int | None,
        Option("The most columns worked out at a node; 8, or 3 with over 12 splits, by default.", Number(whole=True)),
    ] = None
    validation: Annotated[
        object, Option("The validation table, to go through each decision of pruning on it.", TableOrShare())
    ] = None
    values: Annotated[
        bool | None,
        Option("Whether to show the values of columns that the tree does not test; by default for up to 40 rows."),
    ] = None
    blank: Annotated[bool, Option("Whether to leave the results blank, as an exercise sheet.")] = False


class Comparing(Struct, frozen=True, kw_only=True):
    labels: Annotated[
        tuple[str, ...] | None,
        Option("What to call each tree; by default its algorithm or file.", Each(Text("TEXT")), accepts=Sequence[str]),
    ] = None


class Predicting(Struct, frozen=True, kw_only=True):
    proba: Annotated[bool, Option("Whether to give each row's probability of each class instead.")] = False
    row: Annotated[
        object, Option("A cell of one row, in place of a table. Others are missing.", Repeated("COL=VALUE"))
    ] = None
    keep: Annotated[
        tuple[str, ...], Option("Repeat this column of the table, such as an ID.", Each(Text("COL")), accepts=Columns)
    ] = ()
    format: Annotated[Literal["csv", "text"] | None, Option("For one row: its route as text, by default, or CSV.")] = (
        None
    )


class Recounting(Struct, frozen=True, kw_only=True):
    renew: Annotated[bool, Option("Whether each node is to predict what these rows say, and not as before.")] = False


_READING = fields(Reading)
_NAMES = fields(Tables, "target", "time", "exposure") | fields(Opening, "names")
_OPENING = _NAMES | fields(Opening)
_WORDING = fields(Style, "wording")
_CARDS = fields(Style, "wording", "page", "look", "statistics", "cards")
_SIZE = fields(Style, "size")
_LEARNING = fields(Learning, *(name for name in declared(Learning) if name != "mimic"))

READING = Keywords("ReadingKeywords", _READING)
NAMING = Keywords("NamingKeywords", fields(Tables, "target"), fields(Opening, "names"))
RECOUNT = Keywords("RecountKeywords", _OPENING, _READING, fields(Recounting))
TRAIN = Keywords(
    "TrainKeywords", _LEARNING, _READING, fields(Tables, "target", "task", "time", "exposure", "weights", "validation")
)
FIT = Keywords(
    "FitKeywords",
    TRAIN.annotations,
    fields(Tables, "test"),
    fields(Learning),
    fields(Opening, "output_index", "trust_pickle"),
)
EDIT = Keywords(
    "EditKeywords",
    fields(Editing),
    fields(Learning, *GROWING, "class_weight", "threads"),
    _OPENING,
    _READING,
    fields(Tables, "weights"),
)
RENDER = Keywords("RenderKeywords", fields(Style), _NAMES, _READING, fields(Tables, "data", "y", "row", "test"))
DRAW_ONE = Keywords("DrawKeywords", RENDER.annotations, fields(Opening))
SHOW = Keywords(
    "ShowKeywords",
    fields(Style, "wording", "statistics", "event", "at", "merge", "sort", "leaf_name"),
    _OPENING,
    _READING,
    fields(Tables, "data", "y", "test"),
)
LEAVES = Keywords("LeavesKeywords", SHOW.annotations, fields(Style, "page", "font_size", "template"))
ANSWER = Keywords("AnswerKeywords", _OPENING, _READING, fields(Predicting, "proba"), fields(Style, "at"))
SCORE = Keywords("ScoreKeywords", _OPENING, _READING, _WORDING, fields(Style, "event"))
PREDICT = Keywords(
    "PredictKeywords", _OPENING, _READING, _WORDING, fields(Predicting, "row", "keep", "format"), fields(Style, "at")
)
DESCRIBE = Keywords(
    "DescribeKeywords", fields(Style, "wording", "page"), _READING, fields(Tables, "target", "task"), fields(Describing)
)
EXPLAIN = Keywords(
    "ExplainKeywords",
    _CARDS | _OPENING | _READING,
    fields(Tables, "y", "weights"),
    fields(Explaining),
    fields(Learning, "pruning", "keep_ties"),
)
COMPARE = Keywords("CompareKeywords", _CARDS, _SIZE, _OPENING, _READING, fields(Tables, "y", "test"), fields(Comparing))
CHART = Keywords(
    "ChartKeywords",
    fields(Style, "wording", "page", "look", "size", "event", "at", "leaf_name") | _OPENING | _READING,
    fields(Tables, "y", "weights", "validation", "test"),
    fields(Learning, "cv", "seed", "threads"),
    fields(Charting),
)
