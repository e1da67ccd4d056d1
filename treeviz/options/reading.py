"""The options that say how to read a table, and which of its columns are the target and the weights."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, TypedDict

from treeviz.options.declarations import Option, checked
from treeviz.options.values import CommaList, Each, File, Number, Repeated, Text, Value, refusal, several

Columns = str | int | Sequence[str | int] | None
Table = Annotated[
    object, Option("A table: a path, a pandas or polars frame, a dict of columns, an array or rows.", File("TABLE"))
]
Labels = Annotated[object, Option("The target's values, if the table does not hold them.")]
Target = Annotated[
    str | None, Option("The column to predict; by default the tree's own, or else the table's last.", Text("COL"))
]
Task = Annotated[
    Literal["classification", "regression"] | None,
    Option("What the target holds. By default text, or a few whole numbers, are classes."),
]
Weights = Annotated[
    object,
    Option(
        "The column of row weights or, in Python, a weight for each row. A tree remembers the column.", Value("COL")
    ),
]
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
        for column, levels in value.items() if isinstance(value, Mapping) else texts:
            if isinstance(levels, str):
                levels = CommaList().parse(name, [levels if "," in levels else levels.replace("，", ",")])
            order = tuple(map(str, several(levels)))
            if isinstance(levels, set) or len(order) < 2 or len(set(order)) < len(order) or not all(order):
                raise refusal(name, value, f"given as {self.metavar}, with two or more categories in order, each once")
            if orders.setdefault(str(column).strip(), order) != order:
                raise refusal(name, value, "one order for each column")
        return orders


class ReadingOptions(TypedDict, total=False):
    categorical: Annotated[Columns, Option("Read this column as categories, and keep it.", Each(Text("COL")))]
    numeric: Annotated[Columns, Option("Read this column as numbers; words become missing.", Each(Text("COL")))]
    ordered: Annotated[
        Mapping[str, Sequence[object]] | Sequence[str] | None,
        Option("Read this column as categories in this order, from the lowest.", Orders("COL=A,B,...")),
    ]
    ignore: Annotated[Columns, Option("Leave this column out.", Each(Text("COL")))]
    names: Annotated[
        Sequence[str] | None, Option("The columns' names, for a table with no header.", ColumnNames(Text("A,B,...")))
    ]
    header: Annotated[bool | None, Option("Whether the first row holds the columns' names.")]
    skip: Annotated[int | None, Option("Pass over this many rows at the top of the file.", Number(whole=True))]
    sheet: Annotated[str | int | None, Option("The workbook's sheet, by name or by number from 1.", Value("NAME"))]
    encoding: Annotated[str | None, Option("The text's encoding, such as gbk or cp1252.", Text("NAME"))]
    delimiter: Annotated[str | None, Option("What separates cells: a character, 'tab' or 'space'.", Delimiter("CHAR"))]
    missing: Annotated[
        str | float | Sequence[str | float] | None,
        Option("What marks a missing value, in place of ?, NA and the other usual markers.", Each(Text("TEXT"))),
    ]
    decimal: Annotated[Literal[".", ","] | None, Option("The decimal mark.")]
    date_order: Annotated[Literal["dmy", "mdy"] | None, Option("Whether 01/02/2024 has the day or the month first.")]
    ragged: Annotated[Literal["pad", "skip"] | None, Option("Pad short rows, or skip rows of the wrong length.")]
    frequency: Annotated[str | None, Option("The column that says how many cases each row stands for.", Text("COL"))]
    tidy: Annotated[bool | None, Option("Whether spellings of one word, such as Yes and yes, become one category.")]


class TableOptions(ReadingOptions, total=False):
    data: Annotated[
        object, Option("A table of rows to count through the tree, to plot, or to pick a row from.", File("TABLE"))
    ]
    y: Labels


@dataclass(frozen=True)
class Reading:
    """`ReadingOptions`, checked. None, or an empty tuple, leaves the matter to the table."""

    categorical: tuple[str, ...] = ()
    numeric: tuple[str, ...] = ()
    ordered: Mapping[str, tuple[str, ...]] = field(default_factory=dict)
    ignore: tuple[str, ...] = ()
    names: tuple[str, ...] = ()
    header: bool | None = None
    skip: int | None = None
    sheet: str | int | None = None
    encoding: str | None = None
    delimiter: str | None = None
    # The only markers of a missing value, besides an empty cell. None stands for the usual ones.
    missing: tuple[str, ...] | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy"] | None = None
    ragged: Literal["pad", "skip"] | None = None
    frequency: str | None = None
    tidy: bool | None = None


def reading(**options: Any) -> Reading:
    """The reading options among these."""
    return Reading(**checked(ReadingOptions, options))


def row_number(row: object) -> int | None:
    """The number of a row that is given by its place in a table, from 1; None for one given by its values."""
    row = row[0] if isinstance(row, list | tuple) and len(row) == 1 else row
    is_number = hasattr(row, "__index__") and not hasattr(row, "__len__")
    return int(str(row)) if is_number or (isinstance(row, str) and row.strip().isdecimal()) else None
