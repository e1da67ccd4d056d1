"""Text in columns that line up on a terminal, where a Chinese character is two cells wide."""

from collections.abc import Collection, Sequence

# One very long cell pushes its own line out, not all the others.
WIDEST = 90


def width(text: str) -> int:
    if text.isascii():
        return len(text)
    from rich.cells import cell_len

    return cell_len(text)


def aligned(rows: Sequence[Sequence[str]], left: Collection[int] = (0,)) -> list[str]:
    """A line for each row. The columns in `left` are flush left, the others flush right."""
    padded = []
    for index, column in enumerate(zip(*rows, strict=True)):
        widths = {text: width(text) for text in set(column)}
        most = max((size for size in widths.values() if size <= WIDEST), default=0)
        gaps = {text: " " * (most - size) for text, size in widths.items()}
        cells = {text: text + gap if index in left else gap + text for text, gap in gaps.items()}
        padded.append(map(cells.__getitem__, column))
    return ["  ".join(cells).rstrip() for cells in zip(*padded, strict=True)]
