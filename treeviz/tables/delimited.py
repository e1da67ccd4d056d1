"""CSV, and text separated by tabs, semicolons, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from treeviz.errors import TableError
from treeviz.options.reading import Reading
from treeviz.tables.grid import even_rows, filled_rows, gathered, sample_of, trimmed
from treeviz.tables.layout import Row, TableLayout, find_layout
from treeviz.tables.limits import MAX_LABEL, MAX_LINE
from treeviz.tables.numbers import decimal_mark
from treeviz.tables.raw import RawTable

DELIMITERS = "\t;,|"
SNIFFED_LINES, SNIFFED_CHARACTERS = 60, 20_000
# Below this, Python has read the file before polars has been imported.
BULK_BYTES = 1 << 20

# The line under the header of a Markdown table, or of a database's output.
_RULE = re.compile(r"[ :|+]*[-=]{2}[-= :|+]*")


def read_delimited(data: bytes, source: str, reading: Reading, expected: Collection[str]) -> RawTable:
    """The table in UTF-8 text."""
    hint = re.match(rb'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', data, re.IGNORECASE)
    delimiter = reading.delimiter or (hint[1].decode() if hint else _sniff(data, reading.skip or 0))
    rows = filled_rows(islice(_rows(data, delimiter, source), bool(hint), None), reading)
    sample = sample_of(rows)
    sample[1:3] = [row for row in sample[1:3] if not _RULE.fullmatch("".join(row[1]))]
    layout = _with_row_names(find_layout(sample, source, reading, expected), sample, delimiter)
    sample = sample[layout.start :]
    decimal: str | None = reading.decimal
    if decimal is None and (delimiter != "," or b'"' in data):
        decimal = decimal_mark({cell.strip() for _, cells in sample for cell in cells})
    body = even_rows(chain(sample, rows), layout, source, reading)
    if len(data) < BULK_BYTES or not sample:
        table = gathered(list(body), layout, source)
    else:
        from treeviz.tables.bulk import Bulk

        bulk = Bulk(layout, sample, delimiter, decimal, reading, source)
        table = bulk.read_file(data) or bulk.read_rows(body)
    return trimmed(replace(table, delimiter=delimiter, sampled_decimal=decimal))


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")


def _sniff(data: bytes, skip: int) -> str:
    lines = [line[:SNIFFED_CHARACTERS] for line in islice(filter(str.strip, _lines(data)), SNIFFED_LINES + skip)]
    lines = lines[min(skip, len(lines) // 2) :]
    lines = [line for line in lines if not line.startswith(("# ", "```"))] or lines
    unquoted = re.sub(r'"[^"]*"', "x", "".join(lines)).splitlines()
    common = [mark for mark in DELIMITERS if 2 * sum(mark in line for line in unquoted) >= len(unquoted)]
    if len(common) > 1:
        from clevercsv import Detector

        dialect = Detector().detect("".join(lines).replace("\0", "")[: 2 * SNIFFED_CHARACTERS], delimiters=common)
        return str(dialect.delimiter) if dialect and dialect.delimiter in common else common[0]
    if common == ["\t"] and len({line.count("\t") for line in unquoted}) > 1 == len(
        {len(line.split()) for line in unquoted}
    ):
        return " "  # as many tabs as it takes to line the columns up
    if common:
        return common[0]
    if all("，" in line for line in unquoted):
        return "，"
    # One column may hold phrases; columns parted by spaces have as many words in nearly every line.
    words, times = Counter(len(line.split()) for line in unquoted).most_common(1)[0]
    if words > 1 and 4 * times > 3 * len(unquoted) - 4 and any(len(line.split()) > 1 for line in unquoted[:1]):
        return " "
    return " " if words > 2 and 2 * times > len(unquoted) else ","


def _rows(data: bytes, delimiter: str, source: str) -> Iterator[Row]:
    """Each record, numbered by the line it starts on."""
    read: list[str] = []

    def lines() -> Iterator[str]:
        for line in _lines(data):
            if len(line) > MAX_LINE:
                raise TableError(f"{source} has a line of more than {MAX_LINE:,} characters, which is the limit")
            read.append(line)
            yield line.strip(" \t\n").replace("\t", " ") + "\n" if delimiter == " " else line

    number = 1
    try:
        for cells in csv.reader(lines(), delimiter=delimiter, skipinitialspace=True):
            if len(read) > 1:
                # A quote left open swallows the rows after it, so a record of several lines must be well formed.
                next(csv.reader(read, delimiter=delimiter, skipinitialspace=True, strict=True))
            yield number, cells
            number += len(read)
            read.clear()
    except csv.Error as cause:
        if len(read) == 1 and "limit" in str(cause):
            raise TableError(
                f"row {number} of {source} has a cell far longer than the limit of {MAX_LABEL:,} characters"
            ) from None
        raise TableError(f'row {number} of {source} opens a quote (") that is not closed; mend that row') from None


def _with_row_names(layout: TableLayout, sample: Sequence[Row], delimiter: str) -> TableLayout:
    """R's write.table gives every row a name, and the header no cell for it."""
    body = [cells for _, cells in sample[layout.start :]]
    width = len(layout.names)
    if delimiter not in " \t" or not layout.named or width < 2 or len(body) < 2:
        return layout
    if all(len(cells) == width + 1 and cells[-1] for cells in body) and len({cells[0] for cells in body}) == len(body):
        return replace(layout, names=["", *layout.names])
    return layout
