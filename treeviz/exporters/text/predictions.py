"""The predictions of a tree or an ensemble as CSV."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.analysis.ensembles import EnsemblePredictions, gives_probabilities
from treeviz.analysis.predictions import NO_ANSWER, Predictions, has_probabilities
from treeviz.exporters.text.csv_cells import cell

CHUNK_ROWS = 1 << 16

Cell = Callable[[str], str]


class Carried(NamedTuple):
    """A column of the user's to repeat: each row's position in `texts`, or -1 for an empty cell."""

    name: str
    positions: NDArray[Any]
    texts: Sequence[str]


def predictions_csv(found: Predictions | EnsemblePredictions, carried: Sequence[Carried], is_piped: bool) -> str:
    """A header and a line for each row. A row shared among leaves has no leaf; one with no answer is empty."""
    own_cell = partial(cell, is_piped=is_piped)
    names, lines = _of_tree(found, own_cell) if isinstance(found, Predictions) else _of_ensemble(found, own_cell)
    parts = [",".join(map(own_cell, [*(column.name for column in carried), *names])) + "\n"]
    prefixes = [np.array([*(own_cell(text) + "," for text in column.texts), ","], dtype=object) for column in carried]
    for start in range(0, len(lines), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        cells = [prefix[column.positions[rows]] for prefix, column in zip(prefixes, carried, strict=True)]
        # A blank line would not be read as a row.
        ends = lines[rows] if carried else np.where(lines[rows] == "\n", '""\n', lines[rows])
        parts.append("".join(np.stack([*cells, ends], axis=1).ravel().tolist()))
    return "".join(parts)


def _of_tree(found: Predictions, cell: Cell) -> tuple[list[str], NDArray[np.object_]]:
    tree = found.tree
    shares = [f"P({label})" for label in tree.labels()] if has_probabilities(tree) else []
    return ["score" if tree.task == "score" else "prediction", *shares, "leaf"], _lines(found, bool(shares), cell)


def _of_ensemble(found: EnsemblePredictions, cell: Cell) -> tuple[list[str], NDArray[np.object_]]:
    """A row has no one leaf, and no line in common with others."""
    labels = found.ensemble.stand_in.labels()
    if not labels:
        return ["prediction"], np.array([f"{_number(value)}\n" for value in found.values().tolist()], dtype=object)
    names = ["prediction"]
    lines = np.array([*(cell(str(label)) for label in labels), ""], dtype=object)[found.positions()]
    if gives_probabilities(found.ensemble):
        names += [f"P({label})" for label in labels]
        lines = lines + "," + np.fromiter(_probabilities(found, np.arange(len(lines)), len(labels)), object)
    return names, lines + "\n"


def _number(value: float) -> str:
    return repr(value) if value == value else ""


def _probabilities(found: Predictions | EnsemblePredictions, rows: NDArray[Any], classes: int) -> Iterator[str]:
    """Each row's cells, joined. With many classes most are 0, so only the others are formatted."""
    step = max(1, CHUNK_ROWS // classes)
    for start in range(0, len(rows), step):
        proba = found.proba(rows[start : start + step])
        cells, some = np.full(proba.shape, "0", dtype=object), proba != 0
        cells[some] = [f"{share:.12g}" if share == share else "" for share in proba[some].tolist()]
        yield from map(",".join, cells.tolist())


def _lines(found: Predictions, with_proba: bool, cell: Cell) -> NDArray[np.object_]:
    """All the rows of a leaf share one line, which is written once."""
    tree, leaves = found.tree, found.leaves()
    example = np.full(len(tree.nodes), -1)
    example[found.stops] = np.arange(len(leaves))
    written = np.concatenate([example[example >= 0], found.shared])
    if tree.task == "classification":
        names = [cell(str(label)) for label in tree.labels()]
        answers = [[names[at] if at != NO_ANSWER else ""] for at in found.positions()[written].tolist()]
    else:
        answers = [[_number(value)] for value in found.values()[written].tolist()]
    if with_proba:
        for cells, shares in zip(answers, _probabilities(found, written, len(tree.classes)), strict=True):
            cells.append(shares)
    ends = [f",{leaf}\n" if leaf >= 0 else ",\n" for leaf in leaves[written].tolist()]
    lines = np.empty(len(leaves), dtype=object)
    lines[written] = [",".join(cells) + end for cells, end in zip(answers, ends, strict=True)]
    source = example[found.stops]
    source[found.shared] = found.shared
    return lines.take(source)
