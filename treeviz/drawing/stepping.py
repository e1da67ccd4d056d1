"""The candidates that a tree in steps shows beside each split."""

from copy import copy
from typing import TYPE_CHECKING

from msgspec.structs import replace

from treeviz.analysis.candidate_rows import CandidateRows
from treeviz.errors import TableError
from treeviz.figure.content import StyledTree
from treeviz.figure.steps import MOST_STEPS
from treeviz.notes import note, warn
from treeviz.options.spelling import option

if TYPE_CHECKING:
    from treeviz.dataset.dataset import Dataset


def with_candidates(styled: StyledTree, dataset: "Dataset | None") -> StyledTree:
    """The same tables as the explorer has. A tree does not keep the tests that lost, so they need its table."""
    splits = {item.node for item in styled.whole_view.items if item.kind == "split"}
    if not splits or len(splits) > MOST_STEPS:
        return styled
    if dataset is None:
        note(f"with {option('data', 'TABLE')}, each step also shows the scores of the candidates")
        return styled
    from treeviz.analysis.own_tests import with_own_tests
    from treeviz.analysis.rankings import rankings
    from treeviz.explorer.candidates import candidate_table

    try:
        audit = dataset.audit(styled.tree)
    except TableError as error:  # a table that only supplies a row need not have the target
        warn(f"The steps show no candidates: {error}")
        return styled
    found = {}
    for node, ranked in with_own_tests(audit, rankings(audit, splits)).items():
        if ranked:
            table = candidate_table(styled.wording, styled.tree.nodes[node], ranked)
            found[node] = CandidateRows(table.head, table.rows, table.chosen, table.notes)
    marked = copy(styled)
    marked.emphasis = replace(styled.emphasis, candidates=found)
    return marked
