"""Undoing what pasting does to a printout: comment marks before its lines, and long lines broken in two."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from treeviz.errors import ModelError

Parsed = TypeVar("Parsed")
Join = Callable[[Sequence[str]], str]

# knitr's ##, reprex's #>, roxygen's #', a comment in R, Python or Scala, and a quotation in Markdown or an email.
MARK = re.compile(r"(?m)^[ \t]*+(?:#++[>']?|//++|>(?= |$))")
# A terminal's codes for colours, which a saved log keeps.
COLOUR = re.compile(r"\x1b\[[\d;]{0,20}m")
# A printout may be commented out inside a page that is commented too.
MOST_MARKS = 2
# The most characters of one branch, and the most lines that the last one may be broken into.
LONGEST, MOST_PIECES = 200_000, 50
USUAL_WIDTH = 80


def versions(text: str) -> Iterator[str]:
    """The text, and then the text with spaces in place of each layer of marks, so that columns stay where they are."""
    text = COLOUR.sub("", text).replace("\xa0", " ")
    for _ in range(MOST_MARKS):
        if not MARK.search(text):
            break
        # Among other lines, a mark may be the start of a name, as in "# of rooms <= 3".
        if _has_unmarked_line(text):
            yield text
        text = MARK.sub(lambda mark: " " * len(mark[0]), text)
    yield text


def _has_unmarked_line(text: str) -> bool:
    return any(line.strip() and not MARK.match(line) for line in text.split("\n"))


def only_match(start: re.Pattern[str], text: str) -> re.Match[str] | None:
    """Where the one tree in a text starts."""
    found = list(start.finditer(text))
    if len(found) > 1:
        raise ModelError(f"it holds {len(found):,} trees; give each a file of its own")
    return found[0] if found else None


def unlike(line: str, program: str) -> ModelError:
    return ModelError(f"the line {line.strip()[:60]!r} is not as {program} writes one")


def read_branches(
    text: str, opening: re.Pattern[str], last: re.Pattern[str], parse: Callable[[list[str]], Parsed]
) -> Parsed:
    """What `parse` makes of the branches in a text, each on one line again.

    A branch starts on a line that `opening` matches. The final one ends where `last` finds its end.
    """
    pieces: list[list[str]] = []
    for line in text.split("\n"):
        if opening.match(line):
            pieces.append([line])
        elif pieces and line.strip():
            pieces[-1].append(line)
    likelier, other = _joins(pieces[:-1])
    lines = _joined(pieces, likelier, last)
    try:
        return parse(lines)
    except ModelError as first_error:
        if lines == (other_lines := _joined(pieces, other, last)):
            raise
        try:
            return parse(other_lines)
        except ModelError:
            raise first_error from None


def _joins(pieces: Sequence[Sequence[str]]) -> tuple[Join, Join]:
    """The two ways to mend broken lines, the likelier first.

    A terminal breaks every line at one column. An editor or a mail program breaks it at a space.
    """
    widths = Counter(len(line) for own in pieces for line in own[:-1])
    width = max(widths, default=USUAL_WIDTH)

    def at_column(own: Sequence[str]) -> str:
        # Copying drops a space that came last before the break.
        return "".join(line.ljust(min(width, len(line) + 1)) for line in own[:-1]) + own[-1]

    def at_space(own: Sequence[str]) -> str:
        return " ".join([own[0].rstrip(), *(line.strip() for line in own[1:])])

    is_even = width - min(widths, default=width) <= 2
    is_column = is_even and (width == USUAL_WIDTH or 2 * widths[width] > max(2, widths.total()))
    return (at_column, at_space) if is_column else (at_space, at_column)


def _joined(pieces: Sequence[Sequence[str]], join: Join, last: re.Pattern[str]) -> list[str]:
    *others, final = pieces
    endings = (join(final[:count]).strip() for count in range(1, min(len(final), MOST_PIECES) + 1))
    lines = [join(own).strip() for own in others]
    lines.append(next((line for line in endings if last.search(line[-200:])), final[0].strip()))
    if max(map(len, lines)) > LONGEST:
        raise ModelError(f"one of its branches is longer than the limit of {LONGEST:,} characters")
    return lines
