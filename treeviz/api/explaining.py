"""Why each split of a tree won."""

from collections.abc import Iterable, Sequence
from heapq import nsmallest
from typing import Any

from treeviz.analysis.audit import SplitAudit, TableRelation
from treeviz.analysis.rankings import Ranked, rankings
from treeviz.analysis.working import Step, Working, steps
from treeviz.api.examining import Source, check_whole, node_id
from treeviz.api.loading import Members, as_tree
from treeviz.api.reports import Written, sort_options
from treeviz.api.subjects import Data
from treeviz.model import tree as model
from treeviz.notes import note
from treeviz.reports.document import Document
from treeviz.reports.sections.explanation import Explainer, Extent

MOST_NODES = 60
# By default so many candidates are worked out at a node; and so few, where there are more than a few splits.
MANY_CANDIDATES, FEW_CANDIDATES, FEW_SPLITS = 8, 3, 12
# By default a wide table gets fewer nodes, so that about this many candidates are scored in all.
MOST_SCORED = 4_000


class Explanation(Written):
    """Prints as text, and saves as .pdf, .md, .tex, .html or .txt."""

    def __init__(self, document: Document, inputs: Sequence[object], audit: SplitAudit, found: Sequence[Step]) -> None:
        super().__init__(document, inputs)
        self.standing: TableRelation = audit.standing
        # The order of the counts in `nodes`.
        self.classes = audit.scorer.classes
        self.nodes: dict[int, Working] = {step.node: step.working for step in found}


def explain(
    source: Any,
    data: Any,
    node: Any = None,
    *,
    y: Any = None,
    target: str | None = None,
    weights: Any = None,
    max_nodes: int | None = None,
    max_candidates: int | None = None,
    tree: Members = None,
    **options: Any,
) -> Explanation:
    """Work out, as a textbook would, why each split won and why each leaf stopped.

    Args:
        source: A tree, a model's path or a fitted estimator.
        data: The table that it was learned from. Any other is scored too, and said to be another.
        node: A node, its id, or several. By default the whole tree.
        y: The target's values, if the table does not hold them.
        target: The column that holds them; by default the tree's own.
        weights: A column's name or a weight for each row; by default the column that the tree was learned with.
        max_nodes: Of the whole tree, work out only so many, nearest the root. By default 60, or fewer on a wide table.
        max_candidates: The most columns worked out at a node; by default 8, or 3 where there are over 12 splits.
        tree: The member of an ensemble.
        **options: `lang`, `digits`, `title`, `page` and the other style options; and how to read the table.
    """
    given = sort_options(options)
    own = as_tree(source, tree, **given.names).model
    named = [node_id(own, one) for one in (node if isinstance(node, Iterable) else [node])] if node is not None else []
    usual = min(MOST_NODES, max(3, MOST_SCORED // max(1, len(own.features))))
    most = usual if max_nodes is None else check_whole("max_nodes", max_nodes, 1)
    nodes = named or nsmallest(most, range(len(own.nodes)), key=own.depths().__getitem__)
    if max_candidates is None:
        max_candidates = (
            FEW_CANDIDATES if sum(bool(own.nodes[at].split) for at in nodes) > FEW_SPLITS else MANY_CANDIDATES
        )
    extent = Extent(bool(named), check_whole("max_candidates", max_candidates, 0))
    audit = Source(Data(data, y, target, given.reading), [own]).audit(own, weights)
    if audit.standing in ("other", "reweighted"):
        note("this is not the table that the tree was learned from, or it was read or weighted differently")
    found = steps(audit, nodes)
    document = Explainer(audit, given.style).document(found, extent)
    return Explanation(document, [source, data, *given.inputs], audit, found)


def candidates(tree: model.Tree, data: Data, nodes: Iterable[int] | None = None) -> dict[int, list[Ranked]]:
    """For each split, or each one among `nodes`, every column's best test on the rows that reach it, best first."""
    wanted = range(len(tree.nodes)) if nodes is None else nodes
    return rankings(Source(data, [tree]).audit(tree), {node for node in wanted if tree.nodes[node].split})
