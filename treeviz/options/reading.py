"""The options that say how to read a table, and which of its columns are the target and the weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal

from msgspec import Struct

from treeviz.options.declarations import Option
from treeviz.options.values import CommaList, Each, File, Number, Repeated, TableOrShare, Text, Value, refusal, several

Columns = str | int | Sequence[str | int]
Table = Annotated[
    object, Option("A table: a path, a pandas or polars frame, a dict of columns, an array or rows.", File("TABLE"))
]
Labels = Annotated[object, Option("The target's values, if the table does not hold them.")]
Row = Annotated[
    object,
    Option(
        "One row to trace: its values by column, of which any may be left out, or its number in the table, from 1.",
        Repeated("COL=VALUE|N"),
    ),
]


class ColumnNames(Each):
    def parse(self, name: str, texts: Sequence[str]) -> Any:
        """One text is a list parted by commas; several are a name each."""
        return texts[0].replace("，", ",").split(",") if len(texts) == 1 else list(texts)


class Delimiter(Value):
    def check(self, name: str, value: Any) -> str:
        character = {"tab": "\t", "\\t": "\t", "space": " "}.get(str(value), str(value))
        if len(character) != 1 or character in '"\r\n\0':
            raise refusal(name, value, "one character, 'tab' or 'space'")
        return character


class Orders(Repeated):
    """Each column's categories from the lowest to the highest: a mapping, or COL=A,B,... texts."""

    def check(self, name: str, value: Any) -> dict[str, tuple[str, ...]]:
        texts = (str(text).replace("＝", "=").partition("=")[::2] for text in several(value))
        orders: dict[str, tuple[str, ...]] = {}
        pairs = value.items() if isinstance(value, Mapping) else texts
        for column, levels in pairs:
            if isinstance(levels, str):
                levels = CommaList().parse(name, [levels if "," in levels else levels.replace("，", ",")])
            order = tuple(map(str, several(levels)))
            if isinstance(levels, set) or len(order) < 2 or len(set(order)) < len(order) or not all(order):
                raise refusal(name, value, f"given as {self.metavar}, with two or more categories in order, each once")
            if orders.setdefault(str(column).strip(), order) != order:
                raise refusal(name, value, "one order for each column")
        return orders


@dataclass(frozen=True)
class Reading:
    """How to read a table. None, or an empty tuple, leaves the matter to the table."""

    categorical: Annotated[
        tuple[str, ...], Option("Read this column as categories, and keep it.", Each(Text("COL")), accepts=Columns)
    ] = ()
    numeric: Annotated[
        tuple[str, ...],
        Option("Read this column as numbers; words become missing.", Each(Text("COL")), accepts=Columns),
    ] = ()
    ordered: Annotated[
        Mapping[str, tuple[str, ...]],
        Option(
            "Read this column as categories in this order, from the lowest.",
            Orders("COL=A,B,..."),
            accepts=Mapping[str, Sequence[object]] | Sequence[str],
        ),
    ] = field(default_factory=dict)
    ignore: Annotated[tuple[str, ...], Option("Leave this column out.", Each(Text("COL")), accepts=Columns)] = ()
    names: Annotated[
        tuple[str, ...],
        Option("The columns' names, for a table with no header.", ColumnNames(Text("A,B,...")), accepts=Sequence[str]),
    ] = ()
    header: Annotated[bool | None, Option("Whether the first row holds the columns' names.")] = None
    skip: Annotated[int | None, Option("Pass over this many rows at the top of the file.", Number(whole=True))] = None
    sheet: Annotated[str | int | None, Option("The workbook's sheet, by name or by number from 1.", Value("NAME"))] = (
        None
    )
    encoding: Annotated[str | None, Option("The text's encoding, such as gbk or cp1252.", Text("NAME"))] = None
    delimiter: Annotated[
        str | None, Option("What separates cells: a character, 'tab' or 'space'.", Delimiter("CHAR"))
    ] = None
    missing: Annotated[
        tuple[str, ...] | None,
        Option(
            "What marks a missing value, in place of ?, NA and the other usual markers.",
            Each(Text("TEXT")),
            accepts=str | float | Sequence[str | float],
        ),
    ] = None
    decimal: Annotated[Literal[".", ","] | None, Option("The decimal mark.")] = None
    date_order: Annotated[
        Literal["dmy", "mdy"] | None, Option("Whether 01/02/2024 has the day or the month first.")
    ] = None
    ragged: Annotated[Literal["pad", "skip"] | None, Option("Pad short rows, or skip rows of the wrong length.")] = None
    frequency: Annotated[
        str | None, Option("The column that says how many cases each row stands for.", Text("COL"))
    ] = None
    tidy: Annotated[bool | None, Option("Whether spellings of one word, such as Yes and yes, become one category.")] = (
        None
    )


class Tables(Struct, frozen=True, kw_only=True):
    """The tables of a call, and which of their columns are the target and the weights."""

    data: Annotated[
        object, Option("A table of rows to count through the tree, to plot, or to pick a row from.", File("TABLE"))
    ] = None
    y: Labels = None
    target: Annotated[
        str | None, Option("The column to predict; by default the tree's own, or else the table's last.", Text("COL"))
    ] = None
    task: Annotated[
        Literal["classification", "regression"] | None,
        Option("What the target holds. By default text, or a few whole numbers, are classes."),
    ] = None
    time: Annotated[
        str | None,
        Option("The column of times, for a survival tree. The target then says if the event happened.", Text("COL")),
    ] = None
    exposure: Annotated[
        str | None, Option("The column of exposures, such as years at risk, for a tree of rates.", Text("COL"))
    ] = None
    weights: Annotated[
        object,
        Option(
            "The column of row weights or, in Python, a weight for each row. A tree remembers the column.", Value("COL")
        ),
    ] = None
    validation: Annotated[
        object,
        Option(
            "Rows whose errors prune the tree: a table, or a share for fit to hold out, such as 0.3. "
            "In Python it may be a pair of a table and its targets.",
            TableOrShare(),
        ),
    ] = None
    row: Row = None
    test: Annotated[
        object,
        Option(
            "Test rows to set beside the training rows: a table, or a share for fit to hold out, such as 0.3. "
            "In Python it may be a pair of a table and its targets.",
            TableOrShare(),
        ),
    ] = None


def row_number(row: object) -> int | None:
    """The number of a row that is given by its place in a table, from 1; None for one given by its values."""
    row = row[0] if isinstance(row, list | tuple) and len(row) == 1 else row
    is_number = hasattr(row, "__index__") and not hasattr(row, "__len__")
    return int(str(row)) if is_number or (isinstance(row, str) and row.strip().isdecimal()) else None
