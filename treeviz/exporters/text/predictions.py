"""Predictions as CSV that a spreadsheet opens without running anything."""

import re
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.analysis.predictions import NO_ANSWER, Predictions, has_probabilities

CHUNK_ROWS = 1 << 16

# A spreadsheet whose delimiter is the semicolon or tab starts a cell after those too.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
# Numbers, and the classes "+" and "-", start like formulas and are none.
_HARMLESS = re.compile(r"[+-](?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)?")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


class Carried(NamedTuple):
    """A column of the user's to repeat: each row's position in `texts`, or -1 for an empty cell."""

    name: str
    positions: NDArray[Any]
    texts: Sequence[str]


def cell(text: str) -> str:
    """One CSV cell. An apostrophe goes before anything that a spreadsheet would take for a formula."""
    if not _HARMLESS.fullmatch(text):
        text = _FORMULA.sub(r"\1'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text


def predictions_csv(found: Predictions, carried: Sequence[Carried] = ()) -> Iterator[str]:
    """The header, then the rows in chunks. A row shared among leaves has no leaf; one with no answer is empty."""
    tree = found.tree
    classes = [str(label) for label in tree.labels()] if has_probabilities(tree) else []
    names = [*(column.name for column in carried), "score" if tree.task == "score" else "prediction"]
    yield ",".join(map(cell, [*names, *(f"P({name})" for name in classes), "leaf"])) + "\n"
    lines = _lines(found, bool(classes))
    prefixes = [np.array([*(cell(text) + "," for text in column.texts), ","], dtype=object) for column in carried]
    for start in range(0, len(lines), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        parts = [prefix[column.positions[rows]] for prefix, column in zip(prefixes, carried, strict=True)]
        yield "".join(np.stack([*parts, lines[rows]], axis=1).ravel().tolist())


def _probabilities(found: Predictions, rows: NDArray[Any]) -> Iterator[str]:
    """Each row's cells, joined. With many classes most are 0, so only the others are formatted."""
    step = max(1, CHUNK_ROWS // len(found.tree.classes))
    for start in range(0, len(rows), step):
        proba = found.proba(rows[start : start + step])
        cells, some = np.full(proba.shape, "0", dtype=object), proba != 0
        cells[some] = [f"{share:.12g}" if share == share else "" for share in proba[some].tolist()]
        yield from map(",".join, cells.tolist())


def _lines(found: Predictions, with_proba: bool) -> NDArray[np.object_]:
    """All the rows of a leaf share one line, which is written once."""
    tree, leaves = found.tree, found.leaves()
    example = np.full(len(tree.nodes), -1)
    example[found.stops] = np.arange(len(leaves))
    written = np.concatenate([example[example >= 0], found.shared])
    if tree.task == "classification":
        names = [cell(str(label)) for label in tree.labels()]
        answers = [[names[at] if at != NO_ANSWER else ""] for at in found.positions()[written].tolist()]
    else:
        answers = [[repr(value) if value == value else ""] for value in found.values()[written].tolist()]
    if with_proba:
        for cells, shares in zip(answers, _probabilities(found, written), strict=True):
            cells.append(shares)
    ends = [f",{leaf}\n" if leaf >= 0 else ",\n" for leaf in leaves[written].tolist()]
    lines = np.empty(len(leaves), dtype=object)
    lines[written] = [",".join(cells) + end for cells, end in zip(answers, ends, strict=True)]
    source = example[found.stops]
    source[found.shared] = found.shared
    return lines.take(source)
