"""The document that describes a table."""

from collections.abc import Iterator, Sequence
from itertools import islice

from treeviz.analysis.description import Overview, Summary
from treeviz.analysis.working import Group, ranked
from treeviz.exporters.documents.model import Block, Document, Equations, Heading, Inline, Paragraph, Table, clipped
from treeviz.exporters.documents.notation import Notation
from treeviz.exporters.documents.voice import NOTHING, Phrases, Voice
from treeviz.exporters.text.columns import width
from treeviz.figure import numbers
from treeviz.figure.colours import class_order
from treeviz.figure.style import Style
from treeviz.figure.wording import printable, script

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
    voice = Voice(style.lang or ("zh" if letters == "zh" else "en"), style, PHRASES)
    size = voice.say(
        "size", rows=voice.rows(overview.rows), columns=len(overview.columns), target=voice.name(overview.target)
    )
    blocks: list[Block] = [Paragraph(size), *_first_rows(overview, voice), *_columns(overview, voice)]
    if overview.root:
        blocks += [*_target(overview, overview.root.node, voice), *_gains(overview, voice)]
    return Document(printable(style.title or name or voice.text("title")), blocks, voice.lang, letters, style)


def _first_rows(overview: Overview, voice: Voice) -> Iterator[Block]:
    """A wide table continues below, a few times; past that, columns are left out, but never the target."""
    count = len(overview.columns[0].head)
    if not count:
        return
    bands = list(islice(_bands(overview.columns, voice), MOST_BANDS))
    target = next(column for column in overview.columns if column.name == overview.target)
    if not any(target in band for band in bands):
        bands[-1] = next(_bands([target, *bands[-1]], voice))
        bands[-1].append(bands[-1].pop(0))
    yield Heading(1, voice.text("First rows" if count < overview.rows else "All rows"))
    for band in bands:
        head, *rows = zip(["#", *map(str, range(1, count + 1))], *(_cells(one, voice) for one in band), strict=True)
        yield Table(head, rows, "r" + "".join("r" if column.kind == "numeric" else "l" for column in band))
    hidden = len(overview.columns) - sum(map(len, bands))
    notes = [voice.say("more rows", count=count, total=overview.rows)] * (count < overview.rows)
    notes += [voice.say("hidden columns", count=hidden)] * bool(hidden)
    notes += [voice.say("absent")] * any(None in column.head for band in bands for column in band)
    yield from _notes(voice, notes)


def _bands(columns: Sequence[Summary], voice: Voice) -> Iterator[list[Summary]]:
    """The columns in runs that fit across a line."""
    band, used = list[Summary](), 0
    for column in columns:
        needed = max(map(width, _cells(column, voice))) + 2
        if band and used + needed > LINE:
            yield band
            band, used = [], 0
        band.append(column)
        used += needed
    yield band


def _cells(column: Summary, voice: Voice) -> list[str]:
    texts = (
        "?" if cell is None else voice.name(cell) if isinstance(cell, str) else _number(column, cell)
        for cell in column.head
    )
    return [clipped(text, CELL) for text in (voice.name(column.name), *texts)]


def _number(column: Summary, value: float) -> str:
    return numbers.date(value) if column.kind == "date" else numbers.measure(value, 7)


def _columns(overview: Overview, voice: Voice) -> Iterator[Block]:
    rows = [
        [
            clipped(voice.name(one.name), NAME),
            voice.text("class" if overview.classes and one.name == overview.target and one.spread else one.kind),
            f"{one.distinct:,}",
            f"{one.missing:,}",
            _values(one, voice),
        ]
        for one in overview.columns[:MOST_COLUMNS]
    ]
    yield Heading(1, voice.text("Columns"))
    yield Table([voice.text(key) for key in ("Name", "Type", "Distinct", "Missing", "Values")], rows, "llrrl")
    notes = [voice.say("more columns", count=len(overview.columns) - len(rows))] * (len(rows) < len(overview.columns))
    yield from _notes(voice, notes + [voice.say("keys", names=voice.names(overview.keys))] * bool(overview.keys))


def _values(column: Summary, voice: Voice) -> str:
    if column.spread:
        low, median, high = (_number(column, value) for value in column.spread)
        return voice.text("range", low=low, median=median, high=high)
    comma, texts = voice.text("comma"), list[str]()
    for name, count in column.values:
        texts.append(f"{clipped(voice.name(name), CELL)} ({count:,})")
        if texts[1:] and width(comma.join(texts)) > VALUES:
            texts.pop()
            break
    return comma.join(texts + ["…"] * (len(texts) < column.distinct)) or NOTHING


def _target(overview: Overview, root: Group, voice: Voice) -> Iterator[Block]:
    names = [str(label) for label in overview.classes]
    order = sorted(range(len(names)), key=lambda at: class_order(names[at]))
    yield Heading(1, voice.text("Classes" if names else "Target"))
    if lacking := overview.rows - round(root.samples):
        yield Paragraph(voice.say("unlabelled", rows=voice.rows(lacking)))
    if names:
        shown = order if len(order) <= MOST_CLASSES else sorted(order, key=lambda at: -root.counts[at])[:MOST_CLASSES]
        held = [(clipped(voice.name(names[at]), VALUES), root.counts[at]) for at in shown]
        if rest := len(order) - len(shown):
            held.append((voice.text("more classes", count=rest), root.weight - sum(count for _, count in held)))
        rows = [[name, f"{round(count):,}", numbers.percent(count / root.weight)] for name, count in held]
        yield Table(
            [clipped(voice.name(overview.target), VALUES), voice.text("Rows"), voice.text("Share")], rows, "lrr"
        )
        yield Paragraph(voice.say("Entropy"))
    else:
        yield Paragraph(voice.say("spread", mean=voice.measure(root.mean), sd=voice.measure(root.impurity**0.5)))
    yield Equations(Notation(voice, "gain" if names else "squared-error").node(root, order))


def _gains(overview: Overview, voice: Voice) -> Iterator[Block]:
    assert overview.root is not None
    every, columns = ranked(overview.root, False), {column.name: column for column in overview.columns}
    shown, number = every[:MOST_COLUMNS], voice.statistic if overview.classes else voice.measure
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
        rows.append([clipped(voice.name(one.feature), NAME), *[cut] * numeric, *map(number, figures)])
    if rows:
        yield Heading(1, voice.text("Root"))
        yield Table([voice.text(key) for key in keys], rows, "l" + "r" * (len(keys) - 1))
    constant = [one.feature for one in overview.root.candidates if len(one.branches) < 2]
    notes = [voice.say("more columns", count=len(every) - len(shown))] * (len(shown) < len(every))
    if overview.classes:
        notes += [voice.say("plain")] * numeric + [voice.say("known")] * any(one.unknown for one in shown)
    yield from _notes(voice, notes + [voice.say("constant", names=voice.names(constant))] * bool(constant))


def _notes(voice: Voice, notes: Sequence[Sequence[Inline]]) -> list[Block]:
    return [Paragraph(voice.sentences(notes), "note")] if notes else []
