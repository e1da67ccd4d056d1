"""The indented tree that `treeviz show` prints, with its statistics in columns."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel
from treeviz.importers.handmade.labels.conditions import Key
from treeviz.importers.handmade.labels.nodes import TextNode, check_size
from treeviz.importers.handmade.labels.remarks import plain_note
from treeviz.importers.handmade.printed import own_columns
from treeviz.importers.handmade.printed.own_words import FOLD, STRING, TIE, UNKNOWN, WHOLE, built, name_in

HEADING = re.compile(r"\A\s*+((?:node|节点)(?:  .*)?)\n *\d+  ")
ROW = re.compile(r" *+\d++  (?:\[(\d{1,9})\] )?((?:│  |   )*+)(?:([├└])─ )?(\S.*)")
RULES = re.compile(r"\s*(?:Node \d+: (?:IF|ALWAYS) |节点 \d+：(?:如果|总是) )")
# A condition ends at the first colon or arrow after its quoted names.
CONDITION = re.compile(rf"((?:(?:not |非 )?{STRING}(?:(?:, |、){STRING})*+)?+.*?)(?:: | (?=→ ))")
ANSWER = re.compile(rf"→ ((?:{STRING})?+.*?)(?= \[.*\]$|$)")
QUESTION = re.compile(rf"((?:{STRING})?+.*?)[?？](?= \[.*\]$|$)")
# Footnotes that change how the rows are read.
REWORDED = re.compile(rf"{STRING} = {STRING}")
WEIGHTED = re.compile(r"(?:Class counts|Answers) and impurities use weights|(?:各类计数|预测)与不纯度按权重计算")
SCORE = ("leaf score", "叶节点得分")
# No line that `show` prints is longer, since it cuts long names and lists.
LONGEST = 20_000


class Row(NamedTuple):
    depth: int
    is_last: bool
    condition: str
    node: TextNode
    asks: bool
    # The text under each caption; empty where there is none.
    cells: list[str]


def read(text: str) -> OpenedModel | None:
    """The tree, or None if `treeviz show` did not print the text."""
    if RULES.match(text):
        raise ModelError(f"rules merge the conditions on each feature, so they do not give the tree back; {WHOLE}")
    if not (heading := HEADING.match(text)):
        return None
    body, *footnotes = re.split(r"\n[ \t]*\n", text[heading.end(1) + 1 :].rstrip())
    footnotes = "\n".join(footnotes).split("\n")
    for line in footnotes:
        if ROW.fullmatch(line):
            raise ModelError(f"the line {line[:60]!r} stands apart from the tree; keep one tree, with no blank line")
        if REWORDED.fullmatch(line):
            raise ModelError(f"it was printed in other words, as {line[:60]}; {WHOLE}")
    captions = _cells(heading[1])[1:]
    target = name_in(captions.pop(0)[0].removeprefix("→ ")) if captions and captions[0][0][:2] == "→ " else None
    rows = [_row(line.rstrip(), [end for _, end in captions]) for line in body.split("\n")]
    check_size(len(rows))
    weighted = any(map(WEIGHTED.match, footnotes))
    table = own_columns.Table(
        captions=[name_in(caption) for caption, _ in captions],
        cells=[row.cells for row in rows],
        answers={at: name_in(TIE.sub("", str(row.node.text))) for at, row in enumerate(rows) if _is_leaf(row)},
    )
    written = [
        node._replace(remarks=[*node.remarks, *remarks])
        for node, remarks in zip(_linked(rows), own_columns.remarks(table, weighted), strict=True)
    ]
    if target in SCORE:
        return built(written, task="score")
    return built(written, target, weighted=weighted)


def _is_leaf(row: Row) -> bool:
    return not row.asks and not row.node.truncated


def _row(line: str, ends: Sequence[int]) -> Row:
    """`ends` are the terminal columns at which the captions end."""
    unknown = ModelError(f"the line {line[:60]!r} is not as `treeviz show` prints one")
    if len(line) > LONGEST or not (found := ROW.fullmatch(line)):
        raise unknown
    restart, rails, corner, rest = found.groups()
    depth = int(restart or 0) + len(rails) // 3 + bool(corner)
    (text, text_end), *cells = _cells(rest, _width(line[: found.start(4)]))
    condition = CONDITION.match(text) if depth else None
    if depth and not condition:
        raise unknown
    text = text[condition.end() :] if condition else text
    title = ANSWER.match(text) or QUESTION.match(text)
    placed = _placed(cells, ends, text_end)
    if not title or placed is None:
        raise unknown
    notes = text[title.end() + 2 : -1].split("] [") if title.end() < len(text) else []
    remarks = [plain_note(note) for note in notes if not FOLD.fullmatch(note)]
    is_cut = len(remarks) < len(notes)
    asks = title.re is QUESTION
    if is_cut and title[1] != UNKNOWN:
        remarks.insert(0, plain_note(title[0]))
    node = TextNode(title[1], remarks=remarks, truncated=is_cut)
    return Row(depth, corner == "└", condition[1] if condition else "", node, asks and not is_cut, placed)


def _placed(cells: list[tuple[str, int]], ends: Sequence[int], text_end: int) -> list[str] | None:
    """The cell under each caption, or None if they do not line up. Numbers are flush right under their captions."""
    placed = [""] * len(ends)
    # Only the last column, which lists the largest of many classes, is flush left.
    if cells and ends and ": " in cells[-1][0]:
        placed[-1] = cells.pop()[0]
    if not cells:
        return placed
    columns = {end: index for index, end in enumerate(ends)}
    # A very long text, or one that was changed by hand, moves all the numbers beside it.
    shifts = [cells[0][1] - end for end in ends]
    if text_end + 2 <= min(ends, default=0):
        shifts.insert(0, 0)
    for shift in shifts:
        if all(end - shift in columns for _, end in cells):
            for text, end in cells:
                placed[columns[end - shift]] = text
            return placed
    return None


def _linked(rows: Sequence[Row]) -> list[TextNode]:
    """The rows' nodes, each with its branches."""
    written: list[TextNode] = []
    # The branches of each open split, from the root down.
    above: list[list[tuple[Key, int]]] = []
    for row in rows:
        if row.depth > len(above) or (written and not row.depth):
            raise ModelError(f"the line for {row.condition or row.node.text!r} is under no test")
        del above[row.depth :]
        if above:
            above[-1].append((row.condition, len(written)))
        branches: list[tuple[Key, int]] = []
        written.append(row.node._replace(branches=branches))
        if row.asks:
            above.append(branches)
    for row, node in zip(rows, written, strict=True):
        if row.asks and not (node.branches and rows[node.branches[-1][1]].is_last):
            raise ModelError(f"the test on {node.text!r} lacks a branch, so it was cut short")
    return written


def _width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def _cells(line: str, start: int = 0) -> list[tuple[str, int]]:
    """The texts that two spaces part, each with the terminal column at which it ends."""
    cells = []
    end = 0
    for found in re.finditer(r"\S++(?: \S++)*+", line):
        start += _width(line[end : found.end()])
        cells.append((found[0], start))
        end = found.end()
    return cells
