"""The document that describes a table."""

from collections.abc import Iterator, Sequence
from itertools import islice

from treeviz.analysis.description import Overview, Summary
from treeviz.analysis.working import RowGroup, ranked
from treeviz.exporters.text.columns import width
from treeviz.figure.colours import class_order
from treeviz.options.style import Style
from treeviz.reports.document import Block, Document, Equations, Heading, Inline, Paragraph, Table, clipped
from treeviz.reports.notation import Notation
from treeviz.reports.prose import NOTHING, Phrases, Prose
from treeviz.wording import numbers
from treeviz.wording.nodes import printable, script

PHRASES: Phrases = {
    "title": ("The table", "数据概览"),
    "size": ("{rows} and {columns} columns. The target is {target}.", "共 {rows}、{columns} 列。目标列为“{target}”。"),
    "First rows": ("First rows", "前几行"),
    "All rows": ("Rows", "全部样本"),
    "more rows": ("The first {count} of {total} rows are shown.", "共 {total} 行，显示前 {count} 行。"),
    "hidden columns": ("{count} columns are left out, for want of room.", "限于宽度，略去 {count} 列。"),
    "absent": ("“?” marks a missing cell.", "“?”表示缺失。"),
    "Columns": ("Columns", "各列"),
    "Name": ("Column", "列名"),
    "Type": ("Type", "类型"),
    "Distinct": ("Distinct", "取值数"),
    "Missing": ("Missing", "缺失"),
    "Values": ("Values", "取值"),
    "categorical": ("categorical", "离散"),
    "numeric": ("numeric", "连续"),
    "class": ("classes", "类别"),
    "date": ("date", "日期"),
    "range": ("{low} to {high}, median {median}", "{low} 至 {high}，中位数 {median}"),
    "keys": (
        "The learner leaves out {names}, where every row differs, unless named in --categorical or --numeric.",
        "{names}每行的取值都不同，学习时将略去；用 --categorical 或 --numeric 指明则可保留。",
    ),
    "Classes": ("Classes", "类别"),
    "Target": ("The target", "目标值"),
    "Share": ("Share", "占比"),
    "more classes": ("… {count} more", "……另 {count} 类"),
    "unlabelled": ("Left out from here on, for want of a target: {rows}.", "有 {rows}缺少目标值，以下不计入。"),
    "Entropy": ("Their entropy, in bits:", "信息熵（比特）："),
    "spread": (
        "The target is continuous, with a mean of {mean} and a standard deviation of {sd}. Its mean squared error:",
        "目标为连续值，均值为 {mean}，标准差为 {sd}。其均方误差为：",
    ),
    "Root": ("Each column at the root", "各属性在根节点的得分"),
    "plain": (
        "A numeric column is cut at its best midpoint, without C4.5’s deduction.",
        "连续属性按最佳中点切分，未作 C4.5 的扣除。",
    ),
    "known": (
        "Where values are missing, the gain is that among the known ones times their share.",
        "有缺失值时，信息增益先在已知样本上计算，再乘以其占比。",
    ),
    "constant": (
        "There is no test on {names}, for want of two different values.",
        "{names}没有两种不同的取值，无法划分。",
    ),
}
MOST_COLUMNS, MOST_CLASSES, MOST_BANDS = 200, 30, 4
# In terminal cells.
LINE, CELL, NAME, VALUES = 82, 22, 28, 44


def description(overview: Overview, style: Style, name: str | None = None) -> Document:
    names = [*(column.name for column in overview.columns), *map(str, overview.classes)]
    letters = script(names)
    prose = Prose(style.lang or ("zh" if letters == "zh" else "en"), style, PHRASES)
    size = prose.say(
        "size", rows=prose.rows(overview.rows), columns=len(overview.columns), target=prose.name(overview.target)
    )
    blocks: list[Block] = [Paragraph(size), *_first_rows(overview, prose), *_columns(overview, prose)]
    if overview.root:
        blocks += [*_target(overview, overview.root.node, prose), *_gains(overview, prose)]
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
    hidden = len(overview.columns) - sum(map(len, bands))
    notes = [prose.say("more rows", count=count, total=overview.rows)] * (count < overview.rows)
    notes += [prose.say("hidden columns", count=hidden)] * bool(hidden)
    notes += [prose.say("absent")] * any(None in column.head for band in bands for column in band)
    yield from _notes(prose, notes)


def _bands(columns: Sequence[Summary], prose: Prose) -> Iterator[list[Summary]]:
    """The columns in runs that fit across a line."""
    band, used = list[Summary](), 0
    for column in columns:
        needed = max(map(width, _cells(column, prose))) + 2
        if band and used + needed > LINE:
            yield band
            band, used = [], 0
        band.append(column)
        used += needed
    yield band


def _cells(column: Summary, prose: Prose) -> list[str]:
    texts = (
        "?" if cell is None else prose.name(cell) if isinstance(cell, str) else _number(column, cell)
        for cell in column.head
    )
    return [clipped(text, CELL) for text in (prose.name(column.name), *texts)]


def _number(column: Summary, value: float) -> str:
    return numbers.date(value) if column.kind == "date" else numbers.measure(value, 7)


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
    yield Table([prose.text(key) for key in ("Name", "Type", "Distinct", "Missing", "Values")], rows, "llrrl")
    notes = [prose.say("more columns", count=len(overview.columns) - len(rows))] * (len(rows) < len(overview.columns))
    yield from _notes(prose, notes + [prose.say("keys", names=prose.names(overview.keys))] * bool(overview.keys))


def _values(column: Summary, prose: Prose) -> str:
    if column.spread:
        low, median, high = (_number(column, value) for value in column.spread)
        return prose.text("range", low=low, median=median, high=high)
    comma, texts = prose.text("comma"), list[str]()
    for name, count in column.values:
        texts.append(f"{clipped(prose.name(name), CELL)} ({count:,})")
        if texts[1:] and width(comma.join(texts)) > VALUES:
            texts.pop()
            break
    return comma.join(texts + ["…"] * (len(texts) < column.distinct)) or NOTHING


def _target(overview: Overview, root: RowGroup, prose: Prose) -> Iterator[Block]:
    names = [str(label) for label in overview.classes]
    order = sorted(range(len(names)), key=lambda at: class_order(names[at]))
    yield Heading(1, prose.text("Classes" if names else "Target"))
    if lacking := overview.rows - round(root.samples):
        yield Paragraph(prose.say("unlabelled", rows=prose.rows(lacking)))
    if names:
        shown = order if len(order) <= MOST_CLASSES else sorted(order, key=lambda at: -root.counts[at])[:MOST_CLASSES]
        held = [(clipped(prose.name(names[at]), VALUES), root.counts[at]) for at in shown]
        if rest := len(order) - len(shown):
            held.append((prose.text("more classes", count=rest), root.weight - sum(count for _, count in held)))
        rows = [[name, f"{round(count):,}", numbers.percent(count / root.weight)] for name, count in held]
        yield Table(
            [clipped(prose.name(overview.target), VALUES), prose.text("Rows"), prose.text("Share")], rows, "lrr"
        )
        yield Paragraph(prose.say("Entropy"))
    else:
        yield Paragraph(prose.say("spread", mean=prose.measure(root.mean), sd=prose.measure(root.impurity**0.5)))
    yield Equations(Notation(prose, "gain" if names else "squared-error").node(root, order))


def _gains(overview: Overview, prose: Prose) -> Iterator[Block]:
    assert overview.root is not None
    every, columns = ranked(overview.root, False), {column.name: column for column in overview.columns}
    shown, number = every[:MOST_COLUMNS], prose.statistic if overview.classes else prose.measure
    numeric = any(one.threshold is not None for one in shown)
    keys = ["Column", *["Threshold"] * numeric]
    keys += (
        ["gain after", "gain fall", "Split", "Ratio"]
        if overview.classes
        else ["squared-error after", "squared-error fall"]
    )
    rows = []
    for one in shown:
        cut = NOTHING if one.threshold is None else _number(columns[one.feature], one.threshold)
        figures = (one.remainder, one.gain, *((one.split_info, one.ratio) if overview.classes else ()))
        rows.append([clipped(prose.name(one.feature), NAME), *[cut] * numeric, *map(number, figures)])
    if rows:
        yield Heading(1, prose.text("Root"))
        yield Table([prose.text(key) for key in keys], rows, "l" + "r" * (len(keys) - 1))
    constant = [one.feature for one in overview.root.candidates if len(one.branches) < 2]
    notes = [prose.say("more columns", count=len(every) - len(shown))] * (len(shown) < len(every))
    if overview.classes:
        notes += [prose.say("plain")] * numeric + [prose.say("known")] * any(one.unknown for one in shown)
    yield from _notes(prose, notes + [prose.say("constant", names=prose.names(constant))] * bool(constant))


def _notes(prose: Prose, notes: Sequence[Sequence[Inline]]) -> list[Block]:
    return [Paragraph(prose.sentences(notes), "note")] if notes else []
