"""Reading printed trees, and SPSS and Stata tables beside pandas. Run: python benchmarks/other_programs.py

Each figure is the best of a few runs, in seconds. No other Python library reads the printouts.
"""

import logging
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyreadstat

import treeviz
from treeviz.options.reading import Reading
from treeviz.tables.sources import open_table


def best(work, runs=2):
    times = []
    for _ in range(runs):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def full_tree(depth):
    """Each node in preorder: its number, its level, whether it is a first branch, and its test."""
    pending = [(1, 0)]
    while pending:
        number, level = pending.pop()
        yield number, level, number % 2 == 0, (f"x{level}", f"{number // 2}.5")
        if level < depth:
            pending += [(2 * number + 1, level + 1), (2 * number, level + 1)]


def rpart(depth):
    for number, level, is_first, (name, cut) in full_tree(depth):
        test = f"{name}{'< ' if is_first else '>='}{cut}" if level else "root"
        rows = 4 << depth - level
        leaf = "1 no (0.7500000 0.2500000) *" if is_first else "1 yes (0.2500000 0.7500000) *"
        answer = leaf if level == depth else f"{rows // 2} no (0.500000 0.500000)"
        yield f"{'  ' * level}{number}) {test} {rows} {answer}"


def partykit(depth):
    for place, (_, level, is_first, (name, cut)) in enumerate(full_tree(depth), 1):
        test = f"{name} {'<=' if is_first else '>'} {cut}" if level else "root"
        leaf = f": {'no' if is_first else 'yes'} (n = 4, err = 25.0%)" if level == depth else ""
        yield f"{'|   ' * level}[{place}] {test}{leaf}"


def c50(depth):
    yield "Decision tree:\n"
    for _, level, is_first, (name, cut) in list(full_tree(depth))[1:]:
        indent = "    " * (level - 2) + (":..." if is_first else "    ") * (level > 1)
        leaf = f" {'no' if is_first else 'yes'} (4/1)" if level == depth else ""
        yield f"{indent}{name} {'<=' if is_first else '>'} {cut}:{leaf}"


def spark(depth):
    for _, level, is_first, (_, cut) in list(full_tree(depth))[1:]:
        yield f"{' ' * level}{'If' if is_first else 'Else'} (feature {level} {'<=' if is_first else '>'} {cut})"
        if level == depth:
            yield f"{' ' * level} Predict: {is_first:.1f}"


def printouts():
    depths = 5, 10, 14
    print(f"{'nodes':<10}" + "".join(f"{2 ** (depth + 1) - 1:>10,}" for depth in depths))
    for lines in rpart, partykit, c50, spark:
        times = (best(partial(treeviz.from_model, "\n".join(lines(depth)))) for depth in depths)
        print(f"{lines.__name__:<10}" + "".join(f"{own:>10.3f}" for own in times))


def tables(folder):
    print(f"\n{'20 columns':<24}{'treeviz':>9}{'pandas':>9}")
    for rows in 1_000, 200_000:
        random = np.random.default_rng(0)
        frame = pd.DataFrame({f"x{at}": random.normal(size=rows) for at in range(10)})
        frame = frame.assign(**{f"q{at}": random.integers(1, 6, rows).astype(float) for at in range(10)})
        labels = {f"q{at}": {code: f"answer {code}" for code in range(1, 6)} for at in range(10)}
        for ending, write, read in (
            ("sav", pyreadstat.write_sav, pd.read_spss),
            ("dta", pyreadstat.write_dta, pd.read_stata),
        ):
            write(frame, path := folder / f"table.{ending}", variable_value_labels=labels)
            ours = best(partial(open_table, path, Reading()))
            print(f"{f'{rows:,} rows of .{ending}':<24}{ours:>9.2f}{best(partial(read, path)):>9.2f}")


if __name__ == "__main__":
    logging.disable(logging.WARNING)
    printouts()
    with tempfile.TemporaryDirectory() as name:
        tables(Path(name))
