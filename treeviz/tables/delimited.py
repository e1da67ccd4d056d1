"""CSV, and text separated by tabs, semicolons, bars or spaces."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice

from treeviz.errors import TableError
from treeviz.options.reading import Reading
from treeviz.tables.dates import is_date
from treeviz.tables.expected import Expected
from treeviz.tables.forking import polars_is_safe
from treeviz.tables.grid import Blanks, even_rows, filled_rows, gathered, sample_of, trimmed, with_blank_records
from treeviz.tables.layout import Row, TableLayout, find_layout
from treeviz.tables.limits import MAX_LABEL, MAX_LINE
from treeviz.tables.numbers import decimal_mark, is_number
from treeviz.tables.raw import RawTable
from treeviz.tables.text import MISSING_MARKERS, name_key

DELIMITERS = "\t;,|"
SNIFFED_LINES, SNIFFED_CHARACTERS = 60, 20_000
# Below this, Python has read the file before polars has been imported.
BULK_BYTES = 1 << 20

# The line under the header of a Markdown table, or of a database's output.
_RULE = re.compile(r"[ :|+]*[-=]{2}[-= :|+]*")


def read_delimited(data: bytes, source: str, reading: Reading, expected: Expected) -> RawTable:
    """The table in UTF-8 text."""
    hint = re.match(rb'"?sep=([^\r\n"])"?[,;\t]*(?=[\r\n])', data, re.IGNORECASE)
    delimiter = reading.delimiter or (hint[1].decode() if hint else _sniff(data, reading.skip or 0, expected))
    quote = _quote(data, delimiter)
    records = _rows(data, delimiter, quote, reading.tidy is not False or delimiter == " ", source)
    blanks = Blanks()
    rows = filled_rows(islice(records, bool(hint), None), reading, blanks)
    sample = sample_of(rows)
    sample[1:3] = [row for row in sample[1:3] if not _RULE.fullmatch(("" if delimiter == "|" else " ").join(row[1]))]
    layout = _with_row_names(find_layout(sample, source, reading, expected), sample, delimiter)
    header, sample = sample[layout.start - 1][0], sample[layout.start :]
    decimal: str | None = reading.decimal
    if decimal is None and (delimiter != "," or quote.encode() in data):
        decimal = decimal_mark({cell.strip() for _, cells in sample for cell in cells})
    body = even_rows(chain(sample, rows), layout, source, reading, expected)
    if len(data) < BULK_BYTES or not sample or not polars_is_safe():
        table = gathered(list(body), layout, source)
    else:
        from treeviz.tables.bulk import Bulk

        bulk = Bulk(layout, sample, delimiter, decimal, reading, source, expected)
        table = (bulk.read_file(data, blanks) if quote == '"' else None) or bulk.read_rows(body)
    if reading.tidy is not False and _is_padded(data, delimiter):
        table = replace(table, columns=tuple(replace(column, padded=True) for column in table.columns))
    table = trimmed(replace(table, delimiter=delimiter, sampled_decimal=decimal), expected)
    return with_blank_records(table, blanks, layout, header) if expected.records else table


def _quote(data: bytes, delimiter: str) -> str:
    """The single quote, if the first lines have whole cells in it, and no other cell starts with a quote."""
    lines = [line[:SNIFFED_CHARACTERS].strip() for line in islice(filter(str.strip, _lines(data)), SNIFFED_LINES)]
    gap = re.escape(delimiter)
    quoted = re.compile(rf"(?:^|(?<={gap})) *'(?:[^']|'')*' *(?={gap}|$)")
    rests = [quoted.sub("", line) for line in lines]
    if any(re.search(rf"(?:^|{gap}) *['\"]", rest) for rest in rests):
        return '"'
    return "'" if rests != lines else '"'


def _lines(data: bytes) -> io.TextIOWrapper:
    return io.TextIOWrapper(io.BytesIO(data), encoding="utf-8")


def _sniff(data: bytes, skip: int, expected: Expected) -> str:
    lines = [line[:SNIFFED_CHARACTERS] for line in islice(filter(str.strip, _lines(data)), SNIFFED_LINES + skip)]
    lines = lines[min(skip, len(lines) // 2) :]
    lines = [line for line in lines if not line.startswith(("# ", "```"))] or lines
    if expected.records and _is_one_column(lines, expected):
        return ";"
    unquoted = re.sub(r'"[^"]*"', "x", "".join(lines)).splitlines()
    common = [mark for mark in DELIMITERS if 2 * sum(mark in line for line in unquoted) >= len(unquoted)]
    if len(common) > 1:
        return max(common, key=lambda mark: _evenness(unquoted, mark))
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


def _is_one_column(lines: Sequence[str], expected: Expected) -> bool:
    """A feature's name alone, above cells such as 1,5 or 60 kg, whose commas and spaces part nothing."""
    name, *cells = (line.strip() for line in lines or [""])
    if ";" in name or name_key(name) not in map(name_key, expected.names):
        return False
    if not any(mark in cell for cell in cells for mark in DELIMITERS):
        return " " in name + "".join(cells)
    return all(is_number(cell) or is_date(cell) or cell in MISSING_MARKERS for cell in cells)


def _evenness(lines: Sequence[str], mark: str) -> tuple[int, float]:
    """How many lines the mark cuts into the usual number of cells, and then what share of them are numbers."""
    counts = Counter(line.count(mark) for line in lines if mark in line)
    cells = [cell.strip() for line in lines for cell in line.split(mark)[:SNIFFED_LINES]]
    return max(counts.values(), default=0), sum(map(is_number, cells)) / max(1, len(cells))


def _is_padded(data: bytes, delimiter: str) -> bool:
    """Whether a cell may start with a space. In a large file, those past the start show it themselves."""
    start = data[:BULK_BYTES]
    return delimiter != " " and (f"{delimiter} ".encode() in start or b"\n " in start)


def _rows(data: bytes, delimiter: str, quote: str, strips: bool, source: str) -> Iterator[Row]:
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
        for cells in csv.reader(lines(), delimiter=delimiter, quotechar=quote, skipinitialspace=strips):
            if len(read) > 1:
                # A quote left open swallows the rows after it, so a record of several lines must be well formed.
                next(csv.reader(read, delimiter=delimiter, quotechar=quote, skipinitialspace=strips, strict=True))
            yield number, cells
            number += len(read)
            read.clear()
    except csv.Error as cause:
        if len(read) == 1 and "limit" in str(cause):
            raise TableError(
                f"row {number} of {source} has a cell far longer than the limit of {MAX_LABEL:,} characters"
            ) from None
        raise TableError(
            f"row {number} of {source} opens a quote ({quote}) that is not closed; mend that row"
        ) from None


def _with_row_names(layout: TableLayout, sample: Sequence[Row], delimiter: str) -> TableLayout:
    """R's write.table gives every row a name, and the header no cell for it."""
    body = [cells for _, cells in sample[layout.start :]]
    width = len(layout.names)
    if delimiter not in " \t" or not layout.named or width < 2 or len(body) < 2:
        return layout
    if all(len(cells) == width + 1 and cells[-1] for cells in body) and len({cells[0] for cells in body}) == len(body):
        return replace(layout, names=["", *layout.names])
    return layout
