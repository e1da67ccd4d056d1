"""From whatever the user gave to a raw table. A file's format is told by its content, not its name."""

import io
import json
import os
import re
import sys
import zipfile
from codecs import BOM_UTF8
from dataclasses import replace
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

from treeviz.errors import TableError
from treeviz.files import read_file
from treeviz.options.declarations import warn_unused
from treeviz.options.reading import Reading
from treeviz.tables.c45 import declarations, read_c45
from treeviz.tables.delimited import read_delimited
from treeviz.tables.encodings import as_utf8, not_text
from treeviz.tables.expected import NOTHING, Expected
from treeviz.tables.forking import with_polars
from treeviz.tables.limits import MAX_FILE_BYTES, check_parsed_size
from treeviz.tables.memory import read_memory, read_parquet, renamed
from treeviz.tables.names import with_distinct_names
from treeviz.tables.raw import RawTable
from treeviz.tables.signatures import compression_of, is_r_data, statistical_format

WORKBOOKS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_ARCHIVES = (b"\x28\xb5\x2f\xfd", b"7z\xbc\xaf", b"Rar!\x1a")

_ARFF = re.compile(rb"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
# JSON may come with a comment above it, or inside the fence of the page that it was copied from.
_JSON = re.compile(rb'(?:\s|(?://|```)[^\r\n]*+)*+(?=\[\s*[\[{\]]|\{\s*["}])')


def open_table(table: Any, reading: Reading, expected: Expected = NOTHING) -> RawTable:
    """A path, "-" for standard input, an open file, or a table in memory."""
    named = (*reading.categorical, *reading.numeric, *reading.ordered, *reading.ignore)
    named += () if reading.frequency is None else (reading.frequency,)
    expected = replace(expected, names=[*expected.names, *named])
    return with_distinct_names(_open(table, reading, expected), reading, expected)


def _open(table: Any, reading: Reading, expected: Expected) -> RawTable:
    if isinstance(table, str) and table == "-":
        return _read_bytes(_standard_input(sys.stdin), "standard input", reading, expected)
    if isinstance(table, str | os.PathLike):
        if "\0" in str(table) or "\n" in str(table):
            raise TableError("a table given as a string is a file's path; wrap CSV text in io.StringIO")
        data = read_file(table, MAX_FILE_BYTES, TableError)
        return _read_bytes(data, str(table), reading, expected, None if reading.names else declarations(Path(table)))
    if isinstance(table, io.IOBase):
        source = str(getattr(table, "name", "the table"))
        if not isinstance(table, io.TextIOBase):
            return _read_bytes(_drained(table, source), source, reading, expected)
        if reading.encoding:
            warn_unused(["encoding"], "on a file that is already open as text")
        return _read_text(_drained(table, source).removeprefix(BOM_UTF8), source, reading, expected)
    return read_memory(table, reading, expected)


@lru_cache(maxsize=1)
def _standard_input(stream: Any) -> bytes:
    """Kept, since one command may need its table twice: to learn from, and then to plot."""
    return _drained(getattr(stream, "buffer", stream), "standard input")


def _drained(stream: Any, source: str, rewind: bool = True) -> bytes:
    """The rest of a stream, which is put back where it was if it can be."""
    chunks = []
    size = 0
    start = stream.tell() if rewind and stream.seekable() else None
    while chunk := stream.read(1 << 24):
        chunks.append(chunk.encode(errors="replace") if isinstance(chunk, str) else chunk)
        if (size := size + len(chunks[-1])) > MAX_FILE_BYTES:
            raise TableError(f"{source} is larger than the limit of {MAX_FILE_BYTES >> 20:,} MB")
    if start is not None:
        stream.seek(start)
    return b"".join(chunks)


def _unpacked(data: bytes, source: str) -> bytes:
    """What a compressed file holds, or a zip archive of one file; any other data as it is."""
    module = compression_of(data)
    if data.startswith(_OTHER_ARCHIVES):
        raise TableError(f"{source} is compressed in a way that treeviz does not read; unpack it first")
    try:
        if module:
            return _drained(import_module(module).open(io.BytesIO(data)), source, rewind=False)
        if data.startswith(WORKBOOKS[0]) and zipfile.is_zipfile(io.BytesIO(data)):
            archive = zipfile.ZipFile(io.BytesIO(data))
            files = [name for name in archive.namelist() if not name.endswith("/") and "__MACOSX" not in name]
            if len(files) == 1:
                return _drained(archive.open(files[0]), source, rewind=False)
    except TableError:
        raise
    except Exception as cause:  # each module has errors of its own
        raise TableError(f"{source} is compressed, and cannot be unpacked: {cause}") from None
    return data


def _read_bytes(
    data: bytes, source: str, reading: Reading, expected: Expected, declared: dict[str, list[str]] | None = None
) -> RawTable:
    data = _unpacked(data, source)
    if data.startswith(WORKBOOKS):
        from treeviz.tables.workbook import read_workbook

        return read_workbook(data, source, reading, expected)
    if reading.sheet is not None:
        warn_unused(["sheet"], f"on {source}, which is no workbook")
    if data.startswith(b"PAR1") and b"\0" in data:
        return renamed(with_polars(read_parquet, data, source), reading)
    if form := statistical_format(data):
        from treeviz.tables.statistical import read_statistical

        return renamed(read_statistical(data, form, source, reading, expected), reading)
    if is_r_data(data):
        raise TableError(
            f"{source} is in R's own format; in R, open it with readRDS or load, and save the table with "
            'write.csv(table, "table.csv", row.names = FALSE)'
        )
    try:
        return _read_text(as_utf8(data, source, reading.encoding), source, reading, expected, declared)
    except UnicodeError:
        raise not_text(data, source, reading.encoding) from None


def _read_text(
    data: bytes, source: str, reading: Reading, expected: Expected, declared: dict[str, list[str]] | None = None
) -> RawTable:
    """The table in UTF-8 text."""
    if not data or data.isspace():
        raise TableError(f"{source} is empty")
    if preamble := _JSON.match(data):
        check_parsed_size(len(data), source)
        return read_memory(_json(data.decode(), len(preamble[0].decode()), source), reading, expected, source)
    if _ARFF.match(data):
        from treeviz.tables.arff import read_arff

        check_parsed_size(len(data), source)
        return renamed(read_arff(data.decode(), source), reading)
    if declared:
        return read_c45(data, source, declared, reading, expected)
    return read_delimited(data, source, reading, expected)


def _json(text: str, position: int, source: str) -> Any:
    """An array of records, one record a line, or columns as pandas writes them."""
    decoder = json.JSONDecoder()
    values = []
    start = re.compile(r"\S")
    try:
        while (found := start.search(text, position)) and not text.startswith("```", found.start()):
            value, position = decoder.raw_decode(text, found.start())
            values.append(value)
    except (ValueError, RecursionError) as cause:
        raise TableError(f"{source} is not valid JSON: {cause}") from None
    table = values[0] if len(values) == 1 else values
    if not isinstance(table, dict):
        return table
    if table.get("format") == "treeviz":
        raise TableError(f"{source} is a treeviz model, and a table is needed here")
    if isinstance(table.get("columns"), list) and isinstance(rows := table.get("data"), list):
        return [dict(zip(map(str, table["columns"]), row, strict=False)) for row in rows if isinstance(row, list)]
    wrapped = [value for value in table.values() if isinstance(value, list) and value and isinstance(value[0], dict)]
    if len(wrapped) == 1:
        return wrapped[0]
    if table and all(isinstance(cells, dict) for cells in table.values()):
        index = dict.fromkeys(key for cells in table.values() for key in cells)
        return {name: [cells.get(key) for key in index] for name, cells in table.items()}
    return table
