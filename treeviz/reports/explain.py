"""Why each split of a tree won."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from heapq import nsmallest
from typing import ClassVar

from msgspec import structs

from treeviz.analysis.audit import SplitAudit, TableRelation
from treeviz.analysis.pruning_run import PruningRun, pruning_run
from treeviz.analysis.working import Step, Working, steps
from treeviz.dataset.dataset import other_table, read_validation
from treeviz.dataset.parts import divided
from treeviz.errors import OptionError
from treeviz.exporters.formats import WORKINGS, Format
from treeviz.importers.opening import check_node, inputs_of, open_tree
from treeviz.notes import note
from treeviz.options.commands import Explaining
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.reports.document import Document
from treeviz.reports.report import DocumentReport
from treeviz.reports.sections.explanation import Explainer, Extent
from treeviz.wording.tailoring import tailored

MOST_NODES = 60
# By default so many candidates are worked out at a node; and so few, where there are more than a few splits.
MANY_CANDIDATES, FEW_CANDIDATES, FEW_SPLITS = 8, 3, 12
# By default a wide table gets fewer nodes, so that about this many candidates are scored in all.
MOST_SCORED = 4_000


class Explanation(DocumentReport):
    """The working behind a tree. It prints as text, and saves as .pdf, .docx, .md, .tex, .html or .txt."""

    formats: ClassVar[Mapping[str, Format]] = WORKINGS

    def __init__(
        self,
        document: Document,
        inputs: Sequence[str],
        audit: SplitAudit,
        found: Sequence[Step],
        pruning: PruningRun | None,
    ) -> None:
        super().__init__(document, inputs)
        self.standing: TableRelation = audit.standing
        # The order of the counts in `nodes`.
        labels = dict(zip(audit.counted.classes, audit.counted.labels(), strict=True))
        self.classes = tuple(labels.get(own, own) for own in audit.scorer.classes)
        self.nodes: dict[int, Working] = {step.node: step.working for step in found}
        # With `validation`, each decision of pruning.
        self.pruning = pruning


def explain(source: object, options: Options, wanted: Sequence[int], asked: Explaining) -> Explanation:
    style = options.style
    tree = open_tree(source, options)
    named = [check_node(tree, node) for node in wanted]
    dataset, options, _ = divided([tree], options)
    validation = read_validation(options)
    learning = options.learning
    if not validation and (learning.pruning or learning.keep_ties):
        name = option("pruning" if learning.pruning else "keep_ties")
        raise OptionError(f"{name} needs a table to judge the splits on; add {option('validation', ...)}")
    if named and not validation:
        options.warn_unused(["max_nodes"], f"beside {option('node')}")
    audit = dataset.audit(tree)
    most = asked.max_nodes or min(MOST_NODES, max(3, MOST_SCORED // max(1, len(audit.counted.features))))
    nodes = named or nsmallest(most, range(len(tree.nodes)), key=tree.depths().__getitem__)
    usual = FEW_CANDIDATES if sum(bool(tree.nodes[at].split) for at in nodes) > FEW_SPLITS else MANY_CANDIDATES
    style = structs.replace(style, rename=dataset.column_names(tree) | style.rename)
    if tree.mimics and audit.standing == "other":
        raise OptionError(
            f"this tree was learned from the predictions of {tree.mimics.model}, and these are other rows or values; "
            f"give its table with those predictions in a column, and name that with {option('target', ...)}"
        )
    if audit.standing in ("other", "reweighted"):
        note("this is not the table that the tree was learned from, or it was read or weighted differently")
    if audit.standing == "edited":
        note("the tree has been changed since it was learned, so its rows were counted again")
    run = pruning_run(audit, validation, learning.pruning, learning.keep_ties) if validation else None
    if run and audit.training.pruning == "reduced-error" and not run.made_tree:
        note("the tree was pruned on another validation table or by another rule, so these decisions give another tree")
    found = steps(audit, nodes)
    most_candidates = usual if asked.max_candidates is None else asked.max_candidates
    extent = Extent(bool(named), most_candidates, asked.max_nodes or MOST_NODES)
    explainer = Explainer(audit, tailored(style, [audit.counted, *([run.tried] if run else [])]), asked.values)
    if asked.blank:
        held_out = other_table(run.tried, options, options.tables.validation).examples(run.tried) if run else None
        document = explainer.exercise(found, extent, run, held_out and replace(held_out, weights=None))
    else:
        document = explainer.document(found, extent, run)
    return Explanation(document, inputs_of(options, source), audit, found, run)
