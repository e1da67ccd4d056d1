"""Which columns of `treeviz show` are classes, and which are statistics.

A caption may be the user's own word, and a class may be called anything, so the numbers decide: the classes are the
columns that add up to the one before them.
"""

import re
from collections.abc import Sequence
from typing import NamedTuple

from treeviz.importers.handmade.labels.holding import ROUNDING
from treeviz.importers.handmade.labels.remarks import STATISTICS, Remark, plain_key, remark
from treeviz.importers.handmade.printed.own_words import statistic
from treeviz.notes import note

AMOUNT = re.compile(r"(\d{1,18}(?:\.\d+)?(?:e-\d+)?)(?: \(([\d.]+)%\))?")
# More classes are listed in one column.
MOST_CLASSES = 6


class Table(NamedTuple):
    captions: list[str]
    # For each row, its text under each caption.
    cells: list[list[str]]
    # The answer of each leaf, by its row.
    answers: dict[int, str]


def remarks(table: Table, weighted: bool) -> list[list[Remark]]:
    """What each row's numbers say. `weighted` tells that class counts are weights."""
    amounts = [_amounts([row[column] for row in table.cells]) for column in range(len(table.captions))]
    classes = _adding_up(table, amounts) or _without_total(table, amounts)
    meanings = _meanings(table, amounts, classes, weighted)
    found = []
    for row in table.cells:
        own = [
            _remark(meaning, caption, text)
            for column, (meaning, caption, text) in enumerate(zip(meanings, table.captions, row, strict=True))
            if text and column not in classes
        ]
        if classes:
            counts = {table.captions[column]: row[column].partition(" (")[0] for column in classes}
            own.append(remark("counts", counts, ", ".join(f"{name}: {count}" for name, count in counts.items())))
        found.append(own)
    return found


def _remark(meaning: str, caption: str, text: str) -> Remark:
    return remark("counts", text, text) if ": " in text else statistic(meaning, text, f"{caption} = {text}")


def _amounts(column: Sequence[str]) -> list[float]:
    """The numbers of a column that has a count in every row; otherwise none."""
    found = [AMOUNT.fullmatch(text) for text in column]
    return [float(one[1]) for one in found if one] if all(found) else []


def _is_known(caption: str) -> bool:
    """Whether treeviz gives a statistic this caption. The short ones of hand-made trees, such as n, may be classes."""
    return plain_key(caption) in STATISTICS and (len(caption) > 3 or not caption.isascii())


def _adding_up(table: Table, amounts: Sequence[list[float]]) -> range:
    """The columns that include every leaf's answer and add up to the first column or the second."""
    answers = set(table.answers.values())
    for start in (1, 2):
        found = range(0)
        for end in range(start + 1, min(start + MOST_CLASSES, len(amounts)) + 1):
            names = table.captions[start:end]
            if not all(amounts[start - 1 : end]) or len(set(names)) < len(names):
                break
            # After the classes add up, only a class without rows can follow.
            if found and (any(amounts[end - 1]) or "." in table.cells[0][end - 1]):
                break
            if answers <= set(names) and _is_sum(amounts[start - 1], amounts[start:end]):
                found = range(start, end)
        # One column that equals the one before it is the weight, unless it is an answer.
        if len(found) > 1 or (found and answers):
            return found
    return range(0)


def _is_sum(totals: Sequence[float], columns: Sequence[Sequence[float]]) -> bool:
    slack = ROUNDING * (len(columns) + 1)
    return all(abs(total - sum(parts)) <= slack for total, *parts in zip(totals, *columns, strict=True))


def _without_total(table: Table, amounts: Sequence[list[float]]) -> range:
    """The classes where no column gives their sum: the answers, and columns beside them that are never ahead."""
    columns = {caption: column for column, caption in reversed(list(enumerate(table.captions))) if amounts[column]}
    if not table.answers or not columns.keys() >= set(table.answers.values()):
        return range(0)

    def is_class(column: int) -> bool:
        caption = table.captions[column]
        if columns.get(caption) != column:
            return False
        never_ahead = all(amounts[column][row] <= amounts[columns[own]][row] for row, own in table.answers.items())
        return caption in table.answers.values() or (never_ahead and not _is_known(caption))

    found = [column for column in range(len(amounts)) if is_class(column)]
    run = range(found[0], found[-1] + 1)
    # One column alone is an event, whose rows are only some of the node's.
    return run if len(run) == len(found) > 1 else range(0)


def _meanings(table: Table, amounts: Sequence[list[float]], classes: range, weighted: bool) -> list[str]:
    """The caption by which each column is read. A first column of counts is the samples, whatever it is called."""
    meanings = [caption if _is_known(caption) or "." in caption else "" for caption in table.captions]
    if classes and classes.start == 2:
        meanings[:2] = "samples", "weight"
    elif classes and classes.start == 1 and not meanings[0]:
        is_weight = weighted and _is_sum(amounts[0], amounts[classes.start : classes.stop])
        meanings[0] = "weight" if is_weight else "samples"
    elif not classes and _starts_with_samples(table, amounts, meanings) and not weighted:
        note(f"the first column, {table.captions[0]!r}, is taken as the number of samples")
        meanings[0] = "samples"
    return meanings


def _starts_with_samples(table: Table, amounts: Sequence[list[float]], meanings: Sequence[str]) -> bool:
    if not amounts or not amounts[0] or meanings[0] or table.captions[0] in table.answers.values():
        return False
    root = table.cells[0][0]
    is_whole = root.isdigit() or root.endswith(" (100%)")
    may_be_class = len(amounts) > 1 and not meanings[1] and amounts[1] and table.cells[0][1].isdigit()
    return is_whole and not may_be_class and "samples" not in map(STATISTICS.get, map(plain_key, meanings))
