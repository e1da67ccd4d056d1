"""How wide a web page's table must be, so that print can shrink its text until the last column is on the paper."""

from collections.abc import Iterable

from treeviz.exporters.text.columns import width

# In ems: the width of a character in a wide, bold font, and the padding of a cell.
CHARACTER, PADDING = 0.68, 1.2
# In characters. A longer word is most likely Chinese, which breaks anywhere.
LONGEST_WORD = 20


def least_width(columns: Iterable[Iterable[str]]) -> int:
    """The width in ems of a table with these columns of text, when each cell wraps at every space."""
    longest = (max(map(width, set(" ".join(column).split())), default=0) for column in columns)
    return round(sum(CHARACTER * min(word, LONGEST_WORD) + PADDING for word in longest))
