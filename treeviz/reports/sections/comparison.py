"""The document that compares two trees."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.comparison import MOST_NUMBERED, Alignment, Outcome, Pair, size
from treeviz.analysis.working import steps
from treeviz.model.splits import Categories
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.reports.document import Block, Document, Heading, Paragraph, Picture, Strong, Table, clipped
from treeviz.reports.prose import Prose
from treeviz.reports.sections.explanation import Explainer
from treeviz.wording.nodes import Wording, printable
from treeviz.wording.numbers import fine_percent

MOST_REASONS = 3


class Side(NamedTuple):
    label: str
    wording: Wording
    # Only where the table is the one that this tree was learned from.
    audit: SplitAudit | None = None
    route: str | None = None


def comparison(
    sides: Sequence[Side], alignment: Alignment, outcome: Outcome | None, style: Style, figure: Picture
) -> Document:
    first, second = sides
    prose = Prose(first.wording.lang, style, "comparison")
    blocks: list[Block] = [figure, _sizes(sides, outcome, prose)]
    if outcome:
        blocks.append(_agreement(sides, outcome, prose))
    blocks += _partings(sides, alignment, prose)
    if first.route:
        blocks.append(Heading(1, prose.text("Row")))
        for side in sides:
            blocks += [Heading(2, side.label), *(Paragraph([line]) for line in (side.route or "").splitlines())]
    title = printable(style.title) if style.title else prose.text("title", first=first.label, second=second.label)
    return Document(title, blocks, prose.lang, first.wording.script, style)


def _sizes(sides: Sequence[Side], outcome: Outcome | None, prose: Prose) -> Table:
    sizes = [size(side.wording.tree)._asdict() for side in sides]
    rows = [[prose.heading(key), *(f"{own[key]:,}" for own in sizes)] for key in sizes[0]]
    scores = outcome.scores if outcome else None
    if scores and scores[0].classes:
        cells = (f"{fine_percent(own.accuracy)} ({own.correct:,}/{own.rows:,})" for own in scores)
        rows.append([prose.heading("accuracy"), *cells])
    elif scores:
        for key, number in (("rmse", prose.measure), ("mae", prose.measure), ("r2", prose.statistic)):
            rows.append([prose.heading(key), *(number(getattr(own, key)) for own in scores)])
    return Table(["", *(clipped(side.label, 32) for side in sides)], rows, "lrr")


def _agreement(sides: Sequence[Side], outcome: Outcome, prose: Prose) -> Paragraph:
    share = fine_percent(outcome.agreed / outcome.rows)
    said = [prose.say("agreement", agreed=outcome.agreed, total=outcome.rows, share=share)]
    if outcome.difference:
        said.append(prose.say("difference", gap=prose.measure(outcome.difference)))
    if not outcome.scores and sides[0].wording.tree.task != "score":
        said.append(prose.say("no target"))
    elif trained := [side.label for side in sides if side.audit]:
        said.append(prose.say("flatters" if trained[1:] else "flatters one", label=trained[0]))
    return Paragraph(prose.sentences(said))


def _partings(sides: Sequence[Side], alignment: Alignment, prose: Prose) -> Iterator[Block]:
    partings, wording = alignment.partings, sides[0].wording
    yield Heading(1, prose.text("Partings"))
    rows = [
        [
            str(number),
            _path(wording, pair, prose),
            *(_action(side.wording, node, prose) for side, node in zip(sides, pair, strict=True)),
        ]
        for number, pair in enumerate(partings[:MOST_NUMBERED], 1)
    ]
    head = ["#", prose.text("Path"), *(clipped(side.label, 32) for side in sides)]
    yield Table(head, rows, "rlll") if rows else Paragraph(prose.say("alike"))
    if rest := len(partings) - len(rows):
        yield Paragraph(prose.say("more partings", count=rest), "note")
    if alignment.shifted:
        first, second = (_test(side.wording, node) for side, node in zip(sides, alignment.shifted[0], strict=True))
        yield Paragraph(prose.say("shifted", first=first, second=second), "note")
    if any(side.audit for side in sides):
        yield from _reasons(sides, partings[:MOST_REASONS], prose)
    elif partings and any(side.wording.tree.training for side in sides):
        yield Paragraph(prose.say("ask", data=option("data", ...)), "note")


def _reasons(sides: Sequence[Side], partings: Sequence[Pair], prose: Prose) -> Iterator[Block]:
    told: dict[Pair, list[Block]] = {pair: [] for pair in partings}
    for at, side in enumerate(sides):
        if not side.audit or not partings:
            continue
        verdicts = Explainer(side.audit, side.wording.style).verdicts
        found = {step.node: step for step in steps(side.audit, [pair[at] for pair in partings])}
        for pair in partings:
            theirs = sides[1 - at].wording.tree.nodes[pair[1 - at]].split
            verdict = verdicts.verdict(found[pair[at]], theirs.feature if theirs else None)
            told[pair].append(Paragraph([Strong(side.label), prose.text("label"), *verdict]))
    for number, (pair, blocks) in enumerate(told.items(), 1):
        yield Heading(2, prose.text("why", number=number, path=_path(sides[0].wording, pair, prose)))
        yield from blocks


def _path(wording: Wording, pair: Pair, prose: Prose) -> str:
    return wording.path(pair[0]) or prose.text("root")


def _action(wording: Wording, at: int, prose: Prose) -> str:
    node = wording.tree.nodes[at]
    if node.split:
        return prose.text("tests", node=str(at), test=clipped(_test(wording, at), 40))
    return prose.text("gives", node=str(at), name=clipped(wording.title(node), 30))


def _test(wording: Wording, at: int) -> str:
    """The column, with its first branch unless each category has its own."""
    node = wording.tree.nodes[at]
    each = isinstance(node.split, Categories) and all(len(group) == 1 for group in node.split.groups)
    return wording.title(node) if each else wording.step(node.children[0])
