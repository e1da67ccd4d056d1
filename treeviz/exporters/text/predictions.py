"""The predictions of a tree or an ensemble as CSV."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from treeviz.analysis.ensembles import EnsemblePredictions
from treeviz.analysis.predictions import Predictions, RowAnswers
from treeviz.exporters.text.csv_cells import cell
from treeviz.outcomes.kinds import outcome_of

CHUNK_ROWS = 1 << 16

Cell = Callable[[str], str]
# Columns that follow a tree's answer, by name, with a number for each node.
Further = Mapping[str, NDArray[Any]]


class Carried(NamedTuple):
    """A column of the user's to repeat: each row's position in `texts`, or -1 for an empty cell."""

    name: str
    positions: NDArray[Any]
    texts: Sequence[str]


def predictions_csv(
    found: Predictions | EnsemblePredictions, carried: Sequence[Carried], is_piped: bool, further: Further
) -> str:
    """A header and a line for each row. A row shared among leaves has no leaf; one with no answer is empty."""
    own_cell = partial(cell, is_piped=is_piped)
    names, lines = (
        _of_tree(found, own_cell, further) if isinstance(found, Predictions) else _of_ensemble(found, own_cell)
    )
    parts = [",".join(map(own_cell, [*(column.name for column in carried), *names])) + "\n"]
    prefixes = [np.array([*(own_cell(text) + "," for text in column.texts), ","], dtype=object) for column in carried]
    for start in range(0, len(lines), CHUNK_ROWS):
        rows = slice(start, start + CHUNK_ROWS)
        cells = [prefix[column.positions[rows]] for prefix, column in zip(prefixes, carried, strict=True)]
        # A blank line would not be read as a row.
        ends = lines[rows] if carried else np.where(lines[rows] == "\n", '""\n', lines[rows])
        parts.append("".join(np.stack([*cells, ends], axis=1).ravel().tolist()))
    return "".join(parts)


def _of_tree(found: Predictions, cell: Cell, further: Further) -> tuple[list[str], NDArray[np.object_]]:
    """All the rows of a leaf share one line, which is written once."""
    leaves = found.leaves()
    example = np.full(len(found.tree.nodes), -1)
    example[found.stops] = np.arange(len(leaves))
    written = np.concatenate([example[example >= 0], found.shared])
    ends = np.array([f",{leaf}\n" if leaf >= 0 else ",\n" for leaf in leaves[written].tolist()], dtype=object)
    lines = np.empty(len(leaves), dtype=object)
    for values in reversed(list(further.values())):
        own = np.append(values, np.nan)[leaves[written]]
        ends = np.array([f",{_number(value)}" for value in own.tolist()], dtype=object) + ends
    has_answers = outcome_of(found.tree).has_answers
    lines[written] = _answers(found, written, cell) + ends if has_answers else [end[1:] for end in ends]
    source = example[found.stops]
    source[found.shared] = found.shared
    return [*(_names(found) if has_answers else ()), *further, "leaf"], lines.take(source)


def _of_ensemble(found: EnsemblePredictions, cell: Cell) -> tuple[list[str], NDArray[np.object_]]:
    """A row has no one leaf, and no line in common with others."""
    return _names(found), _answers(found, np.arange(len(found.scores)), cell) + "\n"


def _names(found: RowAnswers) -> list[str]:
    shares = [f"P({label})" for label in found.tree.labels()] if found.gives_probabilities else []
    return [outcome_of(found.tree).heading, *shares]


def _answers(found: RowAnswers, rows: NDArray[Any], cell: Cell) -> NDArray[np.object_]:
    """For each of these rows, the cells of its answer and its probabilities, joined."""
    names = {label: cell(str(label)) for label in found.tree.labels()}
    labels = found.labels()[rows].tolist()
    texts = np.array([_number(own) if isinstance(own, float) else names.get(own, "") for own in labels], dtype=object)
    if not found.gives_probabilities:
        return texts
    return np.asarray(texts + "," + np.fromiter(_probabilities(found, rows, len(found.tree.classes)), object))


def _number(value: float) -> str:
    return repr(value) if value == value else ""


def _probabilities(found: RowAnswers, rows: NDArray[Any], classes: int) -> Iterator[str]:
    """Each row's cells, joined. With many classes most are 0, so only the others are formatted."""
    step = max(1, CHUNK_ROWS // classes)
    for start in range(0, len(rows), step):
        proba = found.proba(rows[start : start + step])
        cells, some = np.full(proba.shape, "0", dtype=object), proba != 0
        cells[some] = [f"{share:.12g}" if share == share else "" for share in proba[some].tolist()]
        yield from map(",".join, cells.tolist())
