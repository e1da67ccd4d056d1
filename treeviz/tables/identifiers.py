"""Columns that only say which row is which. A tree that split on one would learn nothing, and list everybody."""

import re

import numpy as np
from numpy.typing import NDArray

from treeviz.tables.table import MISSING, Column

# In a smaller table, a real feature's values may mostly differ by chance, so more evidence is needed.
FEWEST_ROWS, FEWEST_ALL_DIFFERENT, FEWEST_NAMED = 10, 6, 3
MANY_NAMES = 20
# With fewer rows to a category, a split on it mostly memorises rows.
FEWEST_ROWS_A_NAME = 4

_KEY = re.compile(
    r"(?i:id|no\.?|nr\.?|#|№|idx|index|rid|tid|row|(?:row|case|serial|s)[ _.]?(?:number|no\.?|num|names?)"
    r"|unnamed: 0|.*[ _.-]id)|.*[a-z](?:Id|ID)|.*(?:编号|序号|学号|工号|編號|序號|學號|番号)|行号"
)
_PERSON = re.compile(
    r"(?i:(?:.*[ _.-]|first|last|full|sur|user|nick)?name|e-?mail(?:[ _]address)?|(?:tele)?phone|address"
    r"|person|patient|student|customer|employee|user)|.*(?:姓名|名字|氏名|邮箱|电话|手机号?|身份证号?)"
)
_COUNTER = re.compile(r"(?i:day|case|obs|observation|sample|example|instance|record|item|subject)|样本|样例|实例")
_EMAIL = re.compile(r"[^@\s]+@[^@\s]+\.\w+")


def mostly_once(times: NDArray[np.intp]) -> bool:
    """Whether most rows have a value that no other has, given how many times each value occurs."""
    return bool(2 * np.count_nonzero(times == 1) > times.sum())


def names_rows(column: Column, is_alone: bool = False) -> bool:
    """Whether categories are names or keys. A small table's only feature is, just if it is called so."""
    if len(column.categories) < FEWEST_NAMED or column.notation.ordered:
        return False
    if column.labels is not None and not any(isinstance(label, str) for label in column.labels):
        return False
    times = np.bincount(column.values - MISSING)[1:]
    rows = int(times.sum())
    once = np.count_nonzero(times == 1)
    name = column.name[:200]
    if _KEY.fullmatch(name) or _PERSON.fullmatch(name) or all(map(_EMAIL.fullmatch, column.categories[:FEWEST_ROWS])):
        return bool(once >= FEWEST_NAMED and 2 * once > np.count_nonzero(times))
    if rows >= FEWEST_ROWS:
        # A long tail of rare towns is a real feature. Names fill a fair share of the rows, whatever else repeats.
        is_list = once >= MANY_NAMES and 2 * once > np.count_nonzero(times) and 5 * once >= rows
        return bool(is_list) or mostly_once(times)
    if once < rows or is_alone:
        return False
    return rows >= FEWEST_ALL_DIFFERENT or _is_serial(column.categories)


def _is_serial(texts: tuple[str, ...]) -> bool:
    """D1, D2, D3, D4 and so on."""
    stem = texts[0].rstrip("0123456789")
    counts = [text.removeprefix(stem).lstrip("0") or "0" for text in texts]
    runs = (list(map(str, range(start, start + len(texts)))) for start in (0, 1))
    return len(texts) > FEWEST_NAMED and counts in runs


def numbers_rows(column: Column, is_first: bool, lacks_header: bool) -> bool:
    """Whether numbers are keys under a name such as "id", or count the rows first, under "Day" or under no name."""
    values, name = column.values, column.name[:200]
    if not column.notation.whole or column.notation.symbol or len(values) < FEWEST_NAMED:
        return False
    if _KEY.fullmatch(name) or (_PERSON.fullmatch(name) and len(values) >= FEWEST_ROWS):
        return mostly_once(np.unique(values[~np.isnan(values)], return_counts=True)[1])
    if is_first and _COUNTER.fullmatch(name):
        return counts_rows(np.sort(values))
    return is_first and lacks_header and len(values) > FEWEST_NAMED and counts_rows(values)


def may_name_rows(column: Column) -> bool:
    """Whether a column that was kept looks so much like names or row numbers that a split on it deserves a word."""
    name = column.name[:200]
    if column.kind == "categorical":
        count = len(column.categories)
        if count < MANY_NAMES or column.notation.ordered:
            return False
        is_called_so = _KEY.fullmatch(name) or _PERSON.fullmatch(name)
        return bool(is_called_so or np.count_nonzero(~column.absent()) < FEWEST_ROWS_A_NAME * count)
    if not column.notation.whole or not (_COUNTER.fullmatch(name) or _KEY.fullmatch(name)):
        return False
    known = column.values[~column.absent()]
    return len(np.unique(known)) == len(known)


def counts_rows(values: NDArray[np.float64]) -> bool:
    return bool(values[0] in (0, 1) and (np.diff(values) == 1).all())
