"""Each leaf's numbers under the column names of the leaf table. Rates are fractions, and what is unknown is None."""

from treeviz.analysis.intervals import Estimate
from treeviz.analysis.outcomes import Measure, Outcomes
from treeviz.model import stats
from treeviz.model.tree import Label, Node, Tree

Record = dict[str, Label | None]

# What each measure calls an estimate's count, its value, and the two ends of its interval.
COLUMNS: dict[Measure, tuple[str | None, str, str, str]] = {
    "rate": ("events", "rate", "rate_low", "rate_high"),
    "accuracy": ("correct", "accuracy", "accuracy_low", "accuracy_high"),
    "mean": (None, "mean", "mean_low", "mean_high"),
    "median": (None, "median", "lower_quartile", "upper_quartile"),
}


def leaf_record(tree: Tree, node: Node, rule: str, outcomes: Outcomes | None) -> Record:
    prediction = node.value if node.label is None else tree.labels()[node.label]
    record: Record = {"node": node.id, "rule": rule, "samples": _count(node.samples), "prediction": prediction}
    if stats.has_row_weights(tree):
        # A weighted rate is `events` over this, which no class weight enters.
        counts = stats.event_counts(tree, node)
        record["weight"] = _count(sum(counts) if counts else node.weight)
    if outcomes is None:
        return record
    record |= _estimated(outcomes, outcomes.training([node.id]), is_test=False)
    if outcomes.test:
        tested = _estimated(outcomes, outcomes.tested([node.id]), is_test=True)
        record["test_samples"] = _count(outcomes.test.nodes[node.id].samples or 0)
        record |= {f"test_{name}": value for name, value in tested.items()}
        record["holds_up"] = outcomes.holds_up([node.id])
    return record


def _estimated(outcomes: Outcomes, estimate: Estimate | None, is_test: bool) -> Record:
    values = (_count(estimate.events), estimate.value, estimate.low, estimate.high) if estimate else (0, *[None] * 3)
    record: Record = {name: value for name, value in zip(COLUMNS[outcomes.measure], values, strict=True) if name}
    if outcomes.measure == "rate":
        record["lift"] = outcomes.lift(estimate, is_test) if estimate else None
    return record


def _count(amount: float | None) -> float | None:
    """Taking a class weight out of a count leaves it a rounding error from whole."""
    return round(amount) if amount is not None and abs(amount - round(amount)) <= 1e-9 * amount else amount
