"""Reading tables, beside polars' own read of the same file. Run: python benchmarks/reading.py [ROWS]"""

import logging
import sys
import tempfile
from pathlib import Path
from timeit import repeat

import numpy as np
import polars as pl

from treeviz.tables.examples import read_examples

COLUMNS = 20
EMPTY_LINES = "mixed, a few empty lines"


def tables(rows):
    """Each table's name and frame, and the options with which polars writes and reads it."""
    random = np.random.default_rng(0)
    target = pl.Series("y", ["yes", "no"]).gather(random.integers(0, 2, rows))
    words = pl.Series([f"kind {letter}" for letter in "abcdefghijkl"])
    decimals = pl.DataFrame(random.normal(size=(rows, COLUMNS))).with_columns(target)
    yield "decimals, 17 digits", decimals, {}, {}
    short = decimals.with_columns((pl.col(pl.Float64) * 50).round(2))
    yield "decimals, 2 places", short, {}, {}
    yield "whole numbers", pl.DataFrame(random.integers(0, 5000, (rows, COLUMNS))).with_columns(target), {}, {}
    text = pl.DataFrame({f"w{index}": words.gather(random.integers(0, 12, rows)) for index in range(COLUMNS)})
    yield "categories", text.with_columns(target), {}, {}
    mixed = text[:, : COLUMNS // 2].hstack(short[:, COLUMNS // 2 :])
    gaps = mixed.with_columns(
        column.scatter(np.flatnonzero(random.random(rows) < 0.1), None) for column in mixed[:, :-1]
    )
    yield "mixed, 10% empty", gaps, {}, {}
    yield "mixed, 10% NA", gaps, {"null_value": "NA"}, {"null_values": "NA"}
    chinese = text.with_columns(pl.all().str.replace("kind ", "类别"), target)
    yield "Chinese categories", chinese, {}, {}
    keys = short.select(pl.format("row-{}", pl.int_range(rows)).alias("id"), pl.all())
    yield "with a text ID", keys, {"line_terminator": "\r\n"}, {}
    instants = pl.int_range(rows, eager=True) * 37 + 1_700_000_000
    stamped = short.select(pl.from_epoch(instants).alias("when"), pl.all())
    yield "with timestamps", stamped, {"datetime_format": "%Y-%m-%d %H:%M:%S"}, {}
    yield EMPTY_LINES, mixed, {}, {}
    european = {"separator": ";", "decimal_comma": True}
    yield "semicolons, decimal commas", short, european, european


def seconds(work):
    return min(repeat(work, number=1, repeat=5))


def main(rows):
    logging.disable()
    print(f"{f'{rows:,} x {COLUMNS}':28}{'MB':>6}{'treeviz s':>11}{'polars s':>10}{'ratio':>7}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "table.csv"
        for name, frame, writing, reading in tables(rows):
            frame.write_csv(path, **writing)
            if name == EMPTY_LINES:
                lines = path.read_bytes().split(b"\n")
                for at in range(len(lines) // 10, len(lines), len(lines) // 5):
                    lines[at] += b"\n"
                path.write_bytes(b"\n".join(lines))
            ours = seconds(lambda: read_examples(path))
            theirs = seconds(lambda reading=reading: pl.read_csv(path, **reading))
            print(
                f"{name:28}{path.stat().st_size / 1e6:6.0f}{ours:11.3f}{theirs:10.3f}{ours / theirs:7.1f}", flush=True
            )
    features = np.random.default_rng(0).normal(size=(rows, COLUMNS))
    print(f"{'NumPy array':34}{seconds(lambda: read_examples(features, features[:, 0] > 0)):11.3f}")


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 1_000_000)
