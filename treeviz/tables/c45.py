"""C4.5's own format: rows in a .data or .test file, and their classes and attributes in a .names file beside it."""

import re
from dataclasses import replace
from pathlib import Path

from treeviz.errors import TableError
from treeviz.files import decode_text, read_file
from treeviz.notes import note
from treeviz.options.reading import Reading
from treeviz.tables.categories import UNKNOWN, Matcher
from treeviz.tables.delimited import read_delimited
from treeviz.tables.expected import Expected
from treeviz.tables.limits import MAX_PARSED_BYTES
from treeviz.tables.raw import RawColumn, RawTable, recode

TARGET = "class"
CONTINUOUS, IGNORE = ["continuous"], ["ignore"]

_COMMENT = re.compile(r"(?<!\\)\|.*")
# A full stop ends an entry only before a space; one that is left out at the end of a line is understood.
_END = re.compile(r"(?<!\\)\.(?:\s+|$)|(?<![,:\s])[ \t]*\n\s*")


def declarations(path: Path) -> dict[str, list[str]] | None:
    """Each column's declared values, with the classes last. None if there is no .names file, or it is only prose."""
    names = path.with_suffix(".names") if path.suffix in (".data", ".test") else None
    if names is None or not names.is_file():
        return None
    text = decode_text(read_file(names, MAX_PARSED_BYTES, TableError), errors="replace")[0].decode(errors="replace")
    entries = [entry for entry in _END.split(_COMMENT.sub("", text.replace("\r", ""))) if entry.strip()]
    parts = [re.split(r"(?<!\\):", entry) for entry in entries]
    if len(parts) < 2 or len(parts[0]) != 1 or any(len(part) != 2 for part in parts[1:]):
        return None
    columns = {_values(name)[0]: _values(values) for name, values in parts[1:]}
    classes = _values(entries[0])
    if len(classes) == 1:  # C5.0 names one of the attributes as the target
        return columns if classes[0] in columns else None
    return columns | {TARGET if TARGET not in columns else "target": classes}


def _values(text: str) -> list[str]:
    return [re.sub(r"\\(.)", r"\1", " ".join(value.split())) for value in re.split(r"(?<!\\),", text)]


def read_c45(
    data: bytes, source: str, declared: dict[str, list[str]], reading: Reading, expected: Expected
) -> RawTable:
    note(f"took the columns of {source} from {Path(source).with_suffix('.names').name}")
    listed = [name for name, values in declared.items() if values != CONTINUOUS]
    how = replace(reading, names=tuple(declared), header=bool(reading.header), delimiter=reading.delimiter or ",")
    rows = re.sub(rb"(?m)\.?[ \t]*(?:\|[^\r\n]*)?(?=\r?$)", b"", data)
    table = read_delimited(rows, source, replace(how, categorical=(*reading.categorical, *listed)), expected)
    kept = (column for column in table.columns if declared.get(column.name) not in (IGNORE, ["label"]))
    return replace(table, columns=tuple(_column(one, declared.get(one.name, []), table, reading) for one in kept))


def _column(column: RawColumn, values: list[str], table: RawTable, reading: Reading) -> RawColumn:
    if len(values) < 2:
        return column
    column = column.as_cells()
    values = list(dict.fromkeys(values))
    codes = recode(column.values, Matcher(values).positions(column, reading))
    if (unlisted := codes == UNKNOWN).any():
        raise TableError(f"{table.cell(column, int(unlisted.argmax()))} is not among the values in its .names file")
    return RawColumn(column.name, codes, values, "categorical")
