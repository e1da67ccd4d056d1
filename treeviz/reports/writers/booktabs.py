"""The leaf table for `\\input` in a LaTeX document. It needs no package but booktabs, and takes the line's width."""

import re
from collections.abc import Iterator, Sequence
from itertools import groupby
from math import ceil

from treeviz.exporters.tex_text import CJK, for_any_document, needs
from treeviz.exporters.text.columns import width
from treeviz.exporters.text.leaves import LeafColumn, WordedLeaves

# The line of LaTeX's article class, in ems of each size of type.
LINES = {"small": 37.0, "footnotesize": 40.5, "scriptsize": 43.0}
# Also in ems: the space between columns, the least that a rule's column may have, and the most for a class's.
GAP, LEAST_GAP, NARROWEST_RULE, WIDEST_NAME = 1.0, 0.5, 13.0, 8.0
# A tabular cannot break between pages, so a longer table is set as several.
LINES_ON_A_PAGE = 36
SIGN = re.compile(" ([≤≥<>=≠∈∉]) ")
MINUS = re.compile(r"(?<!\S)-(?=\d)")
# The glyphs of Computer Modern that are far from half an em wide.
EMS = {**dict.fromkeys(" .,ilfj", 0.3), **dict.fromkeys("()rst", 0.39), **dict.fromkeys("%mw€", 0.84)}


def booktabs(table: WordedLeaves) -> str:
    """Where the numbers leave a rule too little room beside them, it has a line of its own above them."""
    others = [table.node, *table.figures]
    taken = sum(map(_column_width, others))
    longest, beside = _widest(table.rule), taken + GAP * len(others)
    is_stacked = LINES["small"] - beside < min(longest, NARROWEST_RULE)
    size, gap, kinds = "small", GAP, list(map(_kind, others))
    if is_stacked:
        gap, beside = LEAST_GAP, _widest(table.node) + 2 * GAP
        size = next((name for name, line in LINES.items() if taken + gap * len(others) <= line), "scriptsize")
    room, wrapped = LINES[size] - beside, rf"\dimexpr\linewidth-{beside:.1f}em\relax"
    if is_stacked:
        # The spare width goes between the figures, and none of it before the rule.
        spread = rf"@{{\hspace{{{GAP}em}}}}{kinds[1]}@{{\extracolsep{{\fill}}\hspace{{{gap}em}}}}"
        start = rf"\begin{{tabular*}}{{\linewidth}}{{@{{}}r{spread}{''.join(kinds[2:])}@{{}}}}"
        end, columns, rows = r"\end{tabular*}", others, list(_stacked_rows(table, kinds[1:], wrapped))
    else:
        kinds.insert(1, "l" if longest <= room else f"p{{{wrapped}}}")
        start, end, columns = rf"\begin{{tabular}}{{@{{}}{''.join(kinds)}@{{}}}}", r"\end{tabular}", table.columns
        rows = [_row(list(map(_cell, cells, kinds))) for cells in zip(*(one.cells for one in columns), strict=True)]
    heights = [ceil(_ems(rule) / room) + int(is_stacked) for rule in table.rule.cells]
    between = "\n\\addlinespace[0.4em]\n" if max(heights) > 1 else "\n"
    head = "\n".join([rf"\noindent{start}", r"\toprule", *_head(columns), r"\midrule"])
    parts = [f"{head}\n{between.join(rows[page])}\n\\bottomrule\n{end}\\par" for page in _pages(heights)]
    if table.notes:
        notes = " ".join(map(_text, table.notes))
        smaller = r"\footnotesize" if size == "small" else ""
        parts[-1] += f"\n\\nopagebreak\\smallskip\n{{{smaller}\\raggedright\\noindent {notes}\\par}}"
    body = "\n\\bigskip\n".join(parts)
    comment = needs("table", "booktabs", body)
    return f"{comment}\\begingroup\\{size}\\setlength{{\\tabcolsep}}{{{gap / 2}em}}\n{body}\n\\endgroup\n"


def _stacked_rows(table: WordedLeaves, kinds: Sequence[str], wrapped: str) -> Iterator[str]:
    """The rule is set in a box of no width, so that it does not widen the columns beneath it."""
    for node, rule, *cells in zip(*(column.cells for column in table.columns), strict=True):
        box = rf"\makebox[0pt][l]{{\parbox[t]{{{wrapped}}}{{\raggedright\strut {_text(rule)}\strut}}}}"
        above = _row([node, rf"\multicolumn{{1}}{{@{{}}l}}{{{box}}}"])
        yield f"{above}\n{_row(['', *map(_cell, cells, kinds)])}"


def _head(columns: Sequence[LeafColumn]) -> Iterator[str]:
    cells, lines, first = [], "", 1
    for group, count in spans(columns):
        cells.append(rf"\multicolumn{{{count}}}{{c}}{{{_text(group)}}}")
        if group:
            lines += rf"\cmidrule({'l' if first + count > len(columns) else 'lr'}){{{first}-{first + count - 1}}}"
        first += count
    if cells:
        yield from (_row(cells), lines)
    yield _row([_heading(column) for column in columns])


def _heading(column: LeafColumn) -> str:
    text = column.subheading or column.heading
    if _ems(text) <= WIDEST_NAME:
        return _text(text)
    return rf"\parbox[b]{{{_widest(column):.1f}em}}{{\raggedleft {_text(text)}\strut}}"


def _pages(heights: Sequence[int]) -> Iterator[slice]:
    start, used = 0, 0.0
    for at, height in enumerate(heights):
        if used and used + height > LINES_ON_A_PAGE:
            yield slice(start, at)
            start, used = at, 0
        used += height + 0.3
    yield slice(start, None)


def _kind(column: LeafColumn) -> str:
    own = _column_width(column)
    return f"p{{{own:.1f}em}}" if own < _widest(column) else column.align


def _column_width(column: LeafColumn) -> float:
    """Long names wrap, between words or Chinese characters."""
    if column.align == "r":
        return _widest(column)
    words = (word for name in set(column.cells) for word in CJK.sub(" ", name).split())
    return min(_widest(column), max(WIDEST_NAME, max(map(_ems, words), default=0) + 0.5))


def _cell(text: str, kind: str) -> str:
    return rf"\raggedright {_text(text)}" if kind.startswith("p") else _text(text)


def _row(cells: Sequence[str]) -> str:
    # After \raggedright, a double backslash would end the cell's line and not the row.
    return " & ".join(cells) + (r" \tabularnewline" if cells[-1].startswith(r"\raggedright") else r" \\")


def _text(text: str) -> str:
    """A line never breaks at a comparison, and within a name only where it must."""
    written = for_any_document(SIGN.sub("\xa0\\1\xa0", MINUS.sub("−", text)))
    return written.replace("\xa0", "~").replace(r"\allowbreak{}", r"\nolinebreak[3]")


def _widest(column: LeafColumn) -> float:
    return max(min(_ems(column.subheading or column.heading), WIDEST_NAME), *map(_ems, set(column.cells)))


def _ems(text: str) -> float:
    return sum(EMS.get(one) or (0.75 if one.isupper() or one in "≤≥<>=≠" else 0.5 * width(one)) for one in text)


def spans(columns: Sequence[LeafColumn]) -> list[tuple[str, int]]:
    runs = [(group, len(list(run))) for group, run in groupby(column.group for column in columns)]
    return runs if runs[1:] else []
