"""A script that reads one SPSS, Stata or SAS file, with a pickled request on standard input and its answer on output.

pyreadstat has a process of its own because a damaged file can crash it, and Ctrl-C cannot stop it in ours.
"""

import pickle
import sys
from io import BytesIO
from typing import Any


def read(reader: str, data: bytes, encoding: str | None, most_cells: int) -> dict[str, Any]:
    """The file's columns and what it says of them. Of a file with too many cells, only its shape."""
    import numpy as np
    import pyreadstat

    function = getattr(pyreadstat, reader)
    options = {"output_format": "dict"} | ({"encoding": encoding} if encoding else {})
    if reader == "read_sas7bcat":
        return {"formats": function(BytesIO(data), **options)[1].value_labels}
    about = function(BytesIO(data), metadataonly=True, **options)[1]
    width = max(1, about.number_columns)
    if (about.number_rows or 0) * width > most_cells:
        return {"shape": (about.number_rows, width)}
    # Some files do not say how many rows they have.
    columns, about = function(BytesIO(data), row_limit=most_cells // width + 1, **options)
    for name, cells in columns.items():
        # A column's cells are all of one type, apart from the missing ones.
        if isinstance(next((cell for cell in cells if cell is not None), 0), float | int):
            columns[name] = np.array(cells, "float32" if about.readstat_variable_types[name] == "float" else "float64")
    return {
        "shape": (max(map(len, columns.values()), default=0), len(columns)),
        "columns": columns,
        "labels": about.variable_value_labels,
        "formats": about.variable_to_label,
        "measures": about.variable_measure,
    }


if __name__ == "__main__":
    sys.path[:], request = pickle.load(sys.stdin.buffer)
    # ReadStat may print what it finds odd.
    output, sys.stdout = sys.stdout.buffer, sys.stderr
    try:
        answer = read(*request)
    except Exception as error:  # a damaged file raises errors of many kinds
        answer = {"error": str(error) or type(error).__name__}
    pickle.dump(answer, output, pickle.HIGHEST_PROTOCOL)
