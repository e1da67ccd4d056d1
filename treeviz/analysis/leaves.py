"""Each leaf's numbers under the column names of the leaf table. Rates are fractions, and what is unknown is None."""

from treeviz.analysis.intervals import Estimate
from treeviz.analysis.measures import Measure
from treeviz.model import stats
from treeviz.model.tree import Label, Node, Tree
from treeviz.outcomes.kinds import outcome_of

Record = dict[str, Label | None]


def leaf_record(tree: Tree, node: Node, rule: str, measure: Measure | None) -> Record:
    prediction = outcome_of(tree).prediction(node)
    record: Record = {"node": node.id, "rule": rule, "samples": _count(node.samples), "prediction": prediction}
    if stats.has_row_weights(tree):
        # A weighted rate is `events` over this, which no class weight enters.
        counts = stats.event_counts(tree, node)
        record["weight"] = _count(sum(counts) if counts else node.weight)
    if measure is None:
        return record
    record |= _estimated(measure, measure.training([node.id]), is_test=False)
    if measure.test:
        tested = _estimated(measure, measure.tested([node.id]), is_test=True)
        record["test_samples"] = _count(measure.test.nodes[node.id].samples or 0)
        record |= {f"test_{name}": value for name, value in tested.items()}
        record["holds_up"] = measure.holds_up([node.id])
    return record


def _estimated(measure: Measure, estimate: Estimate | None, is_test: bool) -> Record:
    values = (_count(estimate.events), estimate.value, estimate.low, estimate.high) if estimate else (0, *[None] * 3)
    record: Record = {name: value for name, value in zip(measure.columns, values, strict=True) if name}
    if measure.event is not None:
        record["lift"] = measure.lift(estimate, is_test) if estimate else None
    return record


def _count(amount: float | None) -> float | None:
    """Taking a class weight out of a count leaves it a rounding error from whole."""
    return round(amount) if amount is not None and abs(amount - round(amount)) <= 1e-9 * amount else amount
