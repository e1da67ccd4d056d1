"""A node's rate, mean or median with its interval, beside the same for the test rows, as the panel's table."""

from collections.abc import Sequence

from msgspec import Struct

from treeviz.model.tree import Node
from treeviz.outcomes.statistics import about
from treeviz.wording import numbers
from treeviz.wording.facts import Fact
from treeviz.wording.footnotes import mark_note
from treeviz.wording.measures import NO_ROWS
from treeviz.wording.nodes import Wording

# The statistics that the table holds, and that the panel therefore need not repeat.
TABULATED = ("samples", *(name for name in about("measure", "test") if name != "lift"))


class OutcomeTable(Struct):
    head: list[str]
    rows: list[list[str]]
    notes: list[str]


def outcome_table(wording: Wording, node: Node, members: Sequence[int]) -> OutcomeTable | None:
    """`node` holds the rows of the `members`. A user who lists the statistics gets just those, and no table."""
    worded = wording.measured
    if not worded or wording.style.stats is not None or not (own := worded.measure.training(members)):
        return None
    measure = worded.measure
    found = dict(worded.statistics(members, is_leaf=True))
    # Each line's caption and figure, and the key of the same figure for the test rows.
    lines = [(wording.caption("samples"), numbers.amount(node.samples or 0), "test_samples")]
    if measure.has_events_apart and "events" in found:
        lines.append((wording.caption("events"), found["events"], "test_events"))
    lines.append((worded.name, found.get(measure.statistic or "", worded.text(own.value)), "test"))
    if measure.spread in found or "test_interval" in found:
        lines.append((wording.caption(measure.spread), found.get(measure.spread, NO_ROWS), "test_interval"))
    later = (key for key in ("survival", "survival_interval") if key in found)
    lines += [(wording.caption(key), found[key], f"test_{key}") for key in later]
    if not measure.test:
        return OutcomeTable([], [[caption, text] for caption, text, _ in lines], [])
    words = wording.phrases("explorer")
    rows = [[caption, text, found.get(key, NO_ROWS)] for caption, text, key in lines]
    notes = mark_note(wording, [Fact("test", worded.name, found["test"])])
    return OutcomeTable(["", words["training_rows"], words["test_rows"]], rows, notes)
