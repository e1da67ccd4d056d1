"""Each leaf's numbers under the column names of the leaf table. Rates are fractions, and what is unknown is None."""

from collections.abc import Sequence
from math import inf

from treeviz.analysis.measures import Measure
from treeviz.analysis.rules import Rule
from treeviz.model import stats
from treeviz.model.tree import Label, Tree
from treeviz.outcomes.kinds import outcome_of

Record = dict[str, Label | None]


def leaf_record(tree: Tree, rule: Rule, text: str, measure: Measure | None) -> Record:
    node = rule.node
    members = rule.members
    prediction = outcome_of(tree).prediction(node)
    record: Record = {"node": node.id, "rule": text, "samples": _count(node.samples), "prediction": prediction}
    if stats.has_row_weights(tree):
        # A weighted rate is `events` over this, which no class weight enters.
        counts = stats.event_counts(tree, node)
        record["weight"] = _count(sum(counts) if counts else node.weight)
    if measure is None:
        return record
    if "exposure" in outcome_of(tree).statistics:
        record["exposure"] = node.exposure
    record |= _estimated(measure, members, is_test=False)
    if measure.test:
        tested = _estimated(measure, members, is_test=True)
        record["test_samples"] = _count(sum(measure.test.nodes[at].samples or 0 for at in members))
        record |= {f"test_{name}": value for name, value in tested.items()}
        record["holds_up"] = measure.holds_up(members)
    return record


def _estimated(measure: Measure, members: Sequence[int], is_test: bool) -> Record:
    estimate = measure.tested(members) if is_test else measure.training(members)
    values = (_count(estimate.events), estimate.value, estimate.low, estimate.high) if estimate else (0, *[None] * 3)
    # A median that is not reached is not known.
    known = (None if value == inf else value for value in values)
    record: Record = {name: value for name, value in zip(measure.columns, known, strict=True) if name}
    if measure.event is not None:
        record["lift"] = measure.lift(estimate, is_test) if estimate else None
    return record | _estimated(measure.second, members, is_test) if measure.second else record


def _count(amount: float | None) -> float | None:
    """Taking a class weight out of a count leaves it a rounding error from whole."""
    return round(amount) if amount is not None and abs(amount - round(amount)) <= 1e-9 * amount else amount
