"""The document that compares two trees."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from treeviz.analysis.alignment import Alignment, Pair
from treeviz.analysis.audit import SplitAudit
from treeviz.analysis.comparison import MOST_NUMBERED, Agreement, size
from treeviz.analysis.working import steps
from treeviz.model.splits import Categories
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.reports.document import Block, Document, Heading, Paragraph, Picture, Strong, Table, clipped
from treeviz.reports.prose import Prose
from treeviz.reports.sections.explanation import Explainer
from treeviz.reports.sections.scores import number_scores
from treeviz.tables.names import Names
from treeviz.wording import catalogue
from treeviz.wording.nodes import Wording, printable
from treeviz.wording.numbers import fine_percent

MOST_REASONS, MOST_MOVED = 3, 4


class Side(NamedTuple):
    label: str
    wording: Wording
    # Only where the table is the one that this tree was learned from.
    audit: SplitAudit | None = None
    route: str | None = None


def comparison(
    sides: Sequence[Side], alignment: Alignment, outcome: Agreement | None, style: Style, figure: Picture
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


def _sizes(sides: Sequence[Side], outcome: Agreement | None, prose: Prose) -> Table:
    sizes = [size(side.wording.tree)._asdict() for side in sides]
    rows = [[prose.heading(key), *(f"{own[key]:,}" for own in sizes)] for key in sizes[0]]
    scores = outcome.scores if outcome else None
    if scores and scores[0].accuracy is not None:
        cells = (f"{fine_percent(own.accuracy)} ({own.correct:,}/{own.rows:,})" for own in scores)
        rows.append([prose.heading("accuracy"), *cells])
    elif scores:
        first, second = (dict(number_scores(own, side.wording)) for own, side in zip(scores, sides, strict=True))
        rows += [[catalogue.capitalised(name), first[name], second[name]] for name in first if name in second]
    return Table(["", *(clipped(side.label, 32) for side in sides)], rows, "lrr")


def _agreement(sides: Sequence[Side], outcome: Agreement, prose: Prose) -> Paragraph:
    share = fine_percent(outcome.agreed / outcome.rows)
    said = [prose.say("agreement", agreed=outcome.agreed, total=outcome.rows, share=share)]
    if outcome.difference:
        said.append(prose.say("difference", gap=prose.measure(outcome.difference)))
    if not outcome.scores and sides[0].wording.outcome.is_prediction:
        said.append(prose.say("no target"))
    elif trained := [side.label for side in sides if side.audit and not outcome.is_of_test_rows]:
        said.append(prose.say("flatters" if trained[1:] else "flatters one", label=trained[0]))
    return Paragraph(prose.sentences(said))


def _partings(sides: Sequence[Side], alignment: Alignment, prose: Prose) -> Iterator[Block]:
    partings, wording = alignment.partings, sides[0].wording
    yield Heading(1, prose.text("Partings"))
    rows = [
        [
            str(number),
            _path(wording, pair, prose),
            *_actions(sides, pair, alignment, prose),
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
    if alignment.shortened:
        yield Paragraph(prose.say("shortened", path=_path(wording, alignment.shortened[0], prose)), "note")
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
            rival = None
            if theirs:
                place = Names([column.name for column in side.audit.examples.features], "").find(theirs.feature)
                rival = theirs.feature if place is None else side.audit.examples.features[place].name
            verdict = verdicts.verdict(found[pair[at]], rival)
            told[pair].append(Paragraph([Strong(side.label), prose.text("label"), *verdict]))
    for number, (pair, blocks) in enumerate(told.items(), 1):
        yield Heading(2, prose.text("why", number=number, path=_path(sides[0].wording, pair, prose)))
        yield from blocks


def _path(wording: Wording, pair: Pair, prose: Prose) -> str:
    return wording.path(pair[0]) or prose.text("root")


def _actions(sides: Sequence[Side], pair: Pair, alignment: Alignment, prose: Prose) -> list[str]:
    """What each tree does at a parting, in words that differ."""
    if ways := alignment.regrouped.get(pair):
        return [_regrouping(side.wording, pair[at], at, ways, prose) for at, side in enumerate(sides)]
    return [_action(side.wording, node, prose) for side, node in zip(sides, pair, strict=True)]


def _regrouping(
    wording: Wording, node: int, side: int, ways: Mapping[str, tuple[int | None, int | None]], prose: Prose
) -> str:
    """The categories that this tree sends another way than the other does, each beside one that it sends there too."""
    split = wording.tree.nodes[node].split
    assert split is not None
    usual: set[tuple[int | None, int | None]] = set()
    for way, _ in Counter(ways.values()).most_common():
        if None not in way and all(way[0] != left and way[1] != right for left, right in usual):
            usual.add(way)
    moved = [name for name, way in ways.items() if way not in usual and name]
    branch = ways[moved[0]][side] if moved else None
    alike = [name for name in moved if ways[name] == ways[moved[0]]]
    beside = next((name for name, way in ways.items() if name and name not in alike and way[side] == branch), None)

    def shown(name: str) -> str:
        return clipped(wording.names.category(split.feature, name), 30)

    names = prose.text("list comma").join(map(shown, alike[:MOST_MOVED]))
    if len(moved) > len(alike[:MOST_MOVED]):
        names = prose.text("and more", first=names, count=len(moved) - len(alike[:MOST_MOVED]))
    key = "own branch" if beside is None else "same branch"
    if branch is None:
        key = "no branch"
    return prose.text(key, node=str(node), column=wording.name(split.feature), names=names, beside=shown(beside or ""))


def _action(wording: Wording, at: int, prose: Prose) -> str:
    node = wording.tree.nodes[at]
    if node.split:
        return prose.text("tests", node=str(at), test=clipped(_test(wording, at), 80))
    return prose.text("gives", node=str(at), name=clipped(wording.title(node), 30))


def _test(wording: Wording, at: int) -> str:
    """The column, with its first branch unless each category has its own."""
    node = wording.tree.nodes[at]
    each = isinstance(node.split, Categories) and all(len(group) == 1 for group in node.split.groups)
    return wording.title(node) if each else wording.step(node.children[0])
