"""SPSS, Stata and SAS tables, with their value labels. pyreadstat makes their declared missing values empty."""

import pickle
import subprocess
import sys
from collections import Counter
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from treeviz.errors import TableError, listing
from treeviz.files import decode_text, read_file
from treeviz.notes import warn
from treeviz.options.reading import Reading
from treeviz.options.spelling import option
from treeviz.tables.expected import Expected
from treeviz.tables.limits import MAX_PARSED_BYTES, MAX_PARSED_CELLS, check_parsed_size, check_shape
from treeviz.tables.raw import RawColumn, RawTable, brief, from_cells, recode, text_of
from treeviz.tables.signatures import Format
from treeviz.tables.table import MISSING
from treeviz.tables.text import name_key

SCRIPT = Path(__file__).with_name("readstat_process.py")
# Reading gets this long, and a second more for so many bytes, which is over ten times what a sound file needs.
SECONDS, BYTES_A_SECOND = 30, 50_000
# In this encoding each byte is a character, so that the text can be decoded again in its true one.
BYTES_AS_TEXT = "ISO-8859-1"
# Where an SPSS file says which variable weighs its rows.
SPSS_WEIGHT = slice(76, 80)

Labels = Mapping[Any, str]


def read_statistical(data: bytes, form: Format, source: str, reading: Reading, expected: Expected) -> RawTable:
    check_parsed_size(len(data), source)
    takes_bytes = form.reader != "read_por" and (bool(reading.encoding) or not form.names_its_encoding)
    found = _read(form.reader, data, takes_bytes, f"{source} cannot be read as a table of {form.program}")
    rows, width = found["shape"]
    if rows * width > MAX_PARSED_CELLS:
        raise TableError(
            f"{source} has more than the {MAX_PARSED_CELLS:,} cells that this format is limited to; save it as CSV"
        )
    check_shape(rows, width, source)
    labels: dict[str, Labels] = found["labels"]
    if form.program == "SAS":
        formats = _catalogue(Path(source), takes_bytes)
        labels = {name: formats[own] for name, own in found["formats"].items() if own in formats}
    if form.reader == "read_sav" and any(data[SPSS_WEIGHT]) and not reading.frequency and not expected.records:
        warn(f"SPSS weighs the rows of {source}; to do so here, name that column with {option('frequency', ...)}")
    columns = [_column(name, cells) for name, cells in found["columns"].items()]
    decoded = _decoder(columns, labels, source, reading.encoding) if takes_bytes else lambda cell: cell
    made = []
    partly = []
    for column in columns:
        own = {decoded(code): decoded(label) for code, label in labels.get(column.name, {}).items()}
        is_ordinal = found["measures"].get(column.name) == "ordinal"
        column = replace(column, name=decoded(column.name), cells=column.cells and list(map(decoded, column.cells)))
        if own and not _keeps_codes(column.name, reading, expected):
            column, is_partly = _labelled(column, own, is_ordinal, reading, expected)
            partly += [column.name] * is_partly
        made.append(column)
    if partly and not expected.records:
        warn(
            f"read {listing(partly, 6)} as numbers, since only some values have labels; {option('categorical', ...)} "
            f"reads the labels, and {option('missing', ...)} names a code that stands for no answer"
        )
    return RawTable(tuple(made), rows, source)


def _read(reader: str, data: bytes, takes_bytes: bool, failure: str) -> dict[str, Any]:
    request = reader, data, BYTES_AS_TEXT if takes_bytes else None, MAX_PARSED_CELLS
    seconds = SECONDS + len(data) / BYTES_A_SECOND
    try:
        done = subprocess.run(
            [sys.executable, "-I", "-S", SCRIPT],
            input=pickle.dumps((sys.path, request)),
            capture_output=True,
            timeout=seconds,
            check=True,
        )
    except (subprocess.CalledProcessError, subprocess.TimeoutExpired):
        raise TableError(f"{failure}, since it is damaged; save it again") from None
    answer: dict[str, Any] = pickle.loads(done.stdout)
    if "error" in answer:
        cause = " ".join(answer["error"].split())[:160]
        is_text = "encoding" in cause or "codec" in cause
        mend = f"name its encoding with {option('encoding', ...)}" if is_text else "save it again"
        raise TableError(f"{failure} ({cause}); {mend}")
    return answer


def _catalogue(table: Path, takes_bytes: bool) -> dict[str, Labels]:
    """The formats in the catalogue beside a SAS table, which is where SAS keeps value labels."""
    for path in (table.with_suffix(".sas7bcat"), table.with_name("formats.sas7bcat")):
        if table.is_file() and path.is_file():
            data = read_file(path, MAX_PARSED_BYTES, TableError)
            found = _read("read_sas7bcat", data, takes_bytes, f"{path} cannot be read as a catalogue of SAS")
            return dict(found["formats"])
    return {}


def _column(name: str, cells: Any) -> RawColumn:
    if isinstance(cells, np.ndarray):
        return RawColumn(name, cells)
    return from_cells(name, [None if cell == "" else cell for cell in cells])


def _decoder(
    columns: list[RawColumn], labels: Mapping[str, Labels], source: str, chosen: str | None
) -> Callable[[Any], Any]:
    """A function that gives each text of a file that was read byte by byte in its true encoding."""
    cells = [own for column in columns for own in (column.name, *(column.cells or ()))]
    cells += (label for own in labels.values() for label in own.values())
    texts = [cell for cell in cells if isinstance(cell, str) and not cell.isascii()]
    _, encoding = decode_text("\t".join(texts).encode(BYTES_AS_TEXT, "replace"), chosen, "replace")

    def decoded(cell: Any) -> Any:
        return cell.encode(BYTES_AS_TEXT, "replace").decode(encoding, "replace") if isinstance(cell, str) else cell

    if texts and not chosen and not encoding.lower().startswith("utf"):
        warn(f"read {source} as {encoding}, as in {brief(decoded(texts[0]))}; {option('encoding', ...)} names another")
    return decoded


def _keeps_codes(name: str, reading: Reading, expected: Expected) -> bool:
    """Whether the user, or a tree that takes the column, wants its numbers."""
    if _is_among(name, reading.numeric):
        return True
    return expected.records and _is_among(name, expected.names) and not _is_among(name, reading.categorical)


def _is_among(name: str, names: Any) -> bool:
    return name_key(name) in map(name_key, names)


def _labelled(
    column: RawColumn, labels: Labels, is_ordinal: bool, reading: Reading, expected: Expected
) -> tuple[RawColumn, bool]:
    """The column as its labels, in the order of their codes; and whether it stays numbers for want of some."""
    coded = column.as_cells()
    codes = {text_of(cell): cell for cell in coded.cells or ()}
    names = {text_of(code): label.strip() for code, label in labels.items() if label.strip()}
    present = sorted((code for code in codes if code not in (reading.missing or ())), key=lambda code: codes[code])
    if not any(code in names for code in present):
        return column, False
    is_wanted = _is_among(column.name, [*reading.categorical, *reading.ordered])
    if column.cells is None and not is_wanted and not all(code in names for code in present):
        return column, True
    # Two codes with one label are still two categories.
    times = Counter(names.get(code, code) for code in {*names, *present})
    shown = [
        f"{names[own]} ({own})" if own in names and times[names[own]] > 1 else names.get(own, own) for own in present
    ]
    if expected.is_categorical(column.name):
        # A tree from the program that wrote the table may test its codes.
        known = [sum(expected.is_category(text, column.name) for text in own[:50]) for own in (present, shown)]
        if known[0] > known[1]:
            return column, False
    places = {code: place for place, code in enumerate(present)}
    values = recode(coded.values, [places.get(code, MISSING) for code in codes])
    return RawColumn(column.name, values, shown, "categorical", is_ordinal), False
