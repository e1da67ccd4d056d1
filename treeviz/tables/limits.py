"""The largest tables that treeviz reads. Past these it refuses before doing the work."""

from treeviz.errors import TableError

MAX_FILE_BYTES = 2 << 30
# A workbook, JSON or ARFF file is held as Python objects, at many times its size.
MAX_PARSED_BYTES = 512 << 20
# Of an SPSS, Stata or SAS file, each of whose cells is a Python object on the way.
MAX_PARSED_CELLS = 50_000_000
MAX_COLUMNS = 100_000
MAX_CELLS = 500_000_000
# That the rows of a table of counts stand for. Each is held as a row.
MAX_CASES = 50_000_000
# From its first cell to its last, empty ones included.
MAX_SHEET_CELLS = 30_000_000
# The same, of an xlsx sheet in which under a tenth of them are filled.
MAX_SPARSE_CELLS = 4_000_000
MAX_LINE = 50_000_000
MAX_CATEGORIES = 100_000
MAX_CLASSES = 1_000
MAX_LABEL = 10_000


def check_shape(rows: int, columns: int, source: str) -> None:
    if columns > MAX_COLUMNS:
        raise TableError(f"{source} has {columns:,} columns, and the limit is {MAX_COLUMNS:,}")
    if rows * columns > MAX_CELLS:
        raise TableError(f"{source} has {rows * columns:,} cells, and the limit is {MAX_CELLS:,}; use fewer rows")


def check_parsed_size(size: int, source: str) -> None:
    if size > MAX_PARSED_BYTES:
        raise TableError(
            f"{source} holds more than the {MAX_PARSED_BYTES >> 20} MB that this format is limited to; "
            "save it as CSV or Parquet"
        )
