"""The document that describes a table."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from itertools import islice

from treeviz.analysis.description import Overview, Summary
from treeviz.analysis.working import Candidate, RowGroup, ranked
from treeviz.exporters.text.columns import width
from treeviz.figure.colours import ordered_classes
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.reports.document import Block, Document, Equations, Heading, Inline, Paragraph, Table, clipped
from treeviz.reports.notation import Notation
from treeviz.reports.prose import Prose
from treeviz.wording import numbers
from treeviz.wording.catalogue import language_for
from treeviz.wording.names import DisplayNames, printable, script
from treeviz.wording.numbers import NOTHING

MOST_COLUMNS, MOST_CLASSES, MOST_BANDS = 200, 30, 4
# In terminal cells.
LINE, CELL, NAME, VALUES = 82, 22, 28, 44


def description(overview: Overview, style: Style, name: str | None = None) -> Document:
    names = [*(column.name for column in overview.columns), *map(str, overview.classes)]
    letters = script(names)
    shown = DisplayNames(style.rename, overview.target, overview.classes)
    prose = Prose(style.lang or language_for(letters), style, "description", names=shown)
    if letters == "en":
        cells = (str(cell) for own in overview.columns for cell in (*own.head, *(value for value, _ in own.values)))
        letters = script([prose.text("title"), style.title or name or "", *style.rename.values(), *cells])
    size = prose.say(
        "size", rows=prose.rows(overview.rows), columns=len(overview.columns), target=prose.name(overview.target)
    )
    blocks: list[Block] = [Paragraph(size), *_first_rows(overview, prose), *_columns(overview, prose)]
    if overview.root:
        blocks += TARGETS[overview.task](overview, overview.root.node, prose)
    return Document(printable(style.title or name or prose.text("title")), blocks, prose.lang, letters, style)


def _first_rows(overview: Overview, prose: Prose) -> Iterator[Block]:
    """A wide table continues below, a few times; past that, columns are left out, but never the target."""
    count = len(overview.columns[0].head)
    if not count:
        return
    bands = list(islice(_bands(overview.columns, prose), MOST_BANDS))
    target = next(column for column in overview.columns if column.name == overview.target)
    if not any(target in band for band in bands):
        bands[-1] = next(_bands([target, *bands[-1]], prose))
        bands[-1].append(bands[-1].pop(0))
    yield Heading(1, prose.text("First rows" if count < overview.rows else "All rows"))
    for band in bands:
        head, *rows = zip(["#", *map(str, range(1, count + 1))], *(_cells(one, prose) for one in band), strict=True)
        yield Table(head, rows, "r" + "".join("r" if column.kind == "numeric" else "l" for column in band))
    notes = [prose.say("more rows", count=count, total=overview.rows)] if count < overview.rows else []
    if hidden := len(overview.columns) - sum(map(len, bands)):
        notes.append(prose.say("hidden columns", count=hidden))
    if any(None in column.head for band in bands for column in band):
        notes.append(prose.say("absent"))
    yield from _notes(prose, notes)


def _bands(columns: Sequence[Summary], prose: Prose) -> Iterator[list[Summary]]:
    """The columns in runs that fit across a line."""
    band = list[Summary]()
    used = 0
    for column in columns:
        needed = max(map(width, _cells(column, prose))) + 2
        if band and used + needed > LINE:
            yield band
            band, used = [], 0
        band.append(column)
        used += needed
    yield band


def _cells(column: Summary, prose: Prose) -> list[str]:
    texts = [_cell(column, cell, prose) for cell in column.head]
    return [clipped(text, CELL) for text in (prose.name(column.name), *texts)]


def _cell(column: Summary, cell: str | float | None, prose: Prose) -> str:
    if cell is None:
        return "?"
    return prose.shown.category(column.name, cell) if isinstance(cell, str) else _number(column, cell)


def _number(column: Summary, value: float) -> str:
    rounded = value if column.kind == "date" else float(numbers.measure(value, 7))
    return numbers.feature_value(rounded, column.kind, column.notation)


def _columns(overview: Overview, prose: Prose) -> Iterator[Block]:
    rows = [
        [
            clipped(prose.name(one.name), NAME),
            prose.text("class" if overview.classes and one.name == overview.target and one.spread else one.kind),
            f"{one.distinct:,}",
            f"{one.missing:,}",
            _values(one, prose),
        ]
        for one in overview.columns[:MOST_COLUMNS]
    ]
    yield Heading(1, prose.text("Columns"))
    yield Table([prose.heading(key) for key in ("Name", "Type", "Distinct", "missing", "Values")], rows, "llrrl")
    notes = _more_columns(prose, len(overview.columns) - len(rows))
    if overview.keys:
        options = {name: option(name, ...) for name in ("categorical", "numeric")}
        notes.append(prose.say("keys", names=prose.names(overview.keys), **options))
    yield from _notes(prose, notes)


def _values(column: Summary, prose: Prose) -> str:
    if column.spread:
        low, median, high = (_number(column, value) for value in column.spread)
        return prose.text("range", low=low, median=median, high=high)
    comma = prose.text("list comma")
    texts = list[str]()
    for name, count in column.values:
        texts.append(f"{clipped(prose.shown.category(column.name, name), CELL)} ({count:,})")
        if texts[1:] and width(comma.join(texts)) > VALUES:
            texts.pop()
            break
    if len(texts) < column.distinct:
        texts.append("…")
    return comma.join(texts) or NOTHING


def _classes(overview: Overview, root: RowGroup, prose: Prose) -> Iterator[Block]:
    names = overview.classes
    order = ordered_classes(overview.classes)
    yield from _heading("Classes", overview, root, prose)
    shown = order if len(order) <= MOST_CLASSES else sorted(order, key=lambda at: -root.counts[at])[:MOST_CLASSES]
    held = [(clipped(prose.shown.label(names[at]), VALUES), root.counts[at]) for at in shown]
    if rest := len(order) - len(shown):
        held.append((prose.text("unlisted classes", count=rest), root.weight - sum(count for _, count in held)))
    rows = [[name, f"{round(count):,}", numbers.percent(count / root.weight)] for name, count in held]
    yield Table([clipped(prose.name(overview.target), VALUES), prose.heading("rows"), prose.text("Share")], rows, "lrr")
    yield Paragraph(prose.say("Entropy"))
    yield Equations(Notation(prose, "gain").node(root, order))
    figures = {"gain after": "remainder", "gain": "gain", "split info": "split_info", "gain_ratio": "ratio"}
    yield from _gains(overview, prose, figures, prose.statistic, _on_entropy)


def _on_entropy(shown: Sequence[Candidate]) -> Iterator[str]:
    if any(one.threshold is not None for one in shown):
        yield "plain"
    if any(one.unknown for one in shown):
        yield "known"


def _amounts(overview: Overview, root: RowGroup, prose: Prose) -> Iterator[Block]:
    yield from _heading("Target", overview, root, prose)
    notation = next(column.notation for column in overview.columns if column.name == overview.target)
    mean, sd = (numbers.with_unit(prose.measure(value), notation) for value in (root.mean, root.impurity**0.5))
    yield Paragraph(prose.say("spread", mean=mean, sd=sd))
    yield Equations(Notation(prose, "squared-error").node(root, []))
    figures = {"squared-error after": "remainder", "error_reduction": "gain"}
    yield from _gains(overview, prose, figures, prose.measure, lambda _: ())


# What is said of each kind of target.
TARGETS = {"classification": _classes, "regression": _amounts}


def _heading(key: str, overview: Overview, root: RowGroup, prose: Prose) -> Iterator[Block]:
    yield Heading(1, prose.text(key))
    if lacking := overview.rows - round(root.samples):
        yield Paragraph(prose.say("unlabelled", rows=prose.rows(lacking)))


def _gains(
    overview: Overview,
    prose: Prose,
    figures: Mapping[str, str],
    number: Callable[[float | None], str],
    remarks: Callable[[Sequence[Candidate]], Iterable[str]],
) -> Iterator[Block]:
    """`figures` has the field of a candidate under each heading, and `remarks` gives the notes that they need."""
    assert overview.root is not None
    every = ranked(overview.root, False)
    shown = every[:MOST_COLUMNS]
    columns = {column.name: column for column in overview.columns}
    numeric = any(one.threshold is not None for one in shown)
    keys = ["column", *(["threshold"] if numeric else []), *figures]
    rows = []
    for one in shown:
        cut = NOTHING if one.threshold is None else _number(columns[one.feature], one.threshold)
        scores = (number(getattr(one, field)) for field in figures.values())
        rows.append([clipped(prose.name(one.feature), NAME), *([cut] if numeric else []), *scores])
    if rows:
        yield Heading(1, prose.text("Root"))
        yield Table([prose.heading(key) for key in keys], rows, "l" + "r" * (len(keys) - 1))
    notes = [*_more_columns(prose, len(every) - len(shown)), *map(prose.say, remarks(shown))]
    if constant := [one.feature for one in overview.root.candidates if len(one.branches) < 2]:
        notes.append(prose.say("one-value", names=prose.names(constant)))
    yield from _notes(prose, notes)


def _more_columns(prose: Prose, count: int) -> list[list[Inline]]:
    return [prose.say("more columns", count=count)] if count else []


def _notes(prose: Prose, notes: Sequence[Sequence[Inline]]) -> list[Block]:
    return [Paragraph(prose.sentences(notes), "note")] if notes else []
