"""A TikZ picture to `\\input`. Its text is in the document's own font, and a figure's pages are Beamer overlays."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from treeviz.errors import OutputError
from treeviz.exporters.tex_text import for_any_document, needs
from treeviz.figure.scene import ANCHOR_SHARE, DASH, Box, Figure, Group, Line, Scene, Text
from treeviz.options.spelling import option
from treeviz.options.values import MM

CARDS = {"split", "leaf", "fold", "rest"}
ANCHORS = {"start": "base west", "middle": "base", "end": "base east"}
# Text is set at this size, which every font has, and then scaled.
DESIGN_SIZE = 10
# A text may be this many ems wider than its place before it is narrowed.
LEEWAY = 0.15
# In points: TeX has no length over 16,383.
MOST_SIDE = 16_000
# pdfLaTeX's usual memory holds about 8,000, and the document needs some of it.
MOST_MARKS = 6_000
# A hyphen before a number is a minus sign.
MINUS = re.compile(r"(?<![^\s(])-(?=\d)")

STYLES = """% To restyle it, define any of these before it, as in \\tikzset{treeviz leaf/.style={rounded corners=0pt}}:
% treeviz picture, treeviz text, treeviz bold, treeviz split, treeviz leaf, treeviz fold, treeviz edge,
% and for one card or the edge into it, treeviz node 3 or treeviz edge 3. That card's TikZ node is (node 3).
"""
# The arguments of \treeviztext are the anchor, the point, the colour, the scale, the most width, and the text.
MACROS = r"""\begingroup\fontsize{10}{12}\selectfont
\def\treevizfit#1#2{\sbox0{#2}\ifdim\wd0>#1bp\resizebox{#1bp}{\height}{\usebox0}\else\usebox0\fi}%
\def\treeviztext#1(#2)#3#4#5#6{\node[anchor=#1,text=#3,scale=#4,inner sep=0,outer sep=0,treeviz text/.try]
  at(#2){\treevizfit{#5}{#6}};}%
\def\treevizbold#1(#2)#3#4#5#6{\node[anchor=#1,text=#3,scale=#4,inner sep=0,outer sep=0,treeviz text/.try,
  treeviz bold/.try]at(#2){\treevizfit{#5}{\bfseries#6}};}%"""
# Outside Beamer, and in its handouts, the picture is its last step.
STEP_MACROS = r"""\ifdefined\only
  \def\treevizfrom#1{\only<#1->}\def\treevizduring#1{\only<#1|handout:0|trans:0>}%
\else
  \def\treevizfrom#1#2{#2}\def\treevizduring#1#2{}%
\fi"""
SHRUNK = r"""\ifdim\treevizscale pt<0.95pt
  \PackageWarning{treeviz}{A picture shrank to fit the line. Draw it again at a width of \the\linewidth}\fi"""


def tikz(figure: Figure, is_for_slide: bool = False) -> str:
    """A whole file. The figure's description is offered as a caption, in a comment."""
    body = tikz_picture(figure, is_for_slide)
    caption = f"% \\caption{{{for_any_document(figure.description)}}}\n".replace("\\allowbreak{}", "")
    return f"{needs('picture', 'tikz', body)}{STYLES}{caption}{body}\n"


def tikz_picture(figure: Figure, is_for_slide: bool = False) -> str:
    """A picture that shrinks if it is wider than the line, or on a slide taller than a frame's body."""
    last = figure.pages[-1]
    shown = _steps_of_groups(figure.pages)
    _check_size(last, sum(len(group.marks) for group, _ in shown))
    painter = Painter()
    size = f"{_short(last.width)},{_short(last.height)}"
    body = [rf"\useasboundingbox(0,0)rectangle({size});"]
    # White paper needs no paint, and a theme of Beamer's shows through.
    if last.background not in (None, "#ffffff"):
        body.append(rf"\fill[{painter.colour(last.background)}](0,0)rectangle({size});")
    for steps, run in groupby(shown, lambda entry: entry[1]):
        lines = "\n".join(line for group, _ in run for line in painter.group(group))
        body.append(_during(steps, len(figure.pages), lines))
    limits = [rf"\linewidth/{_short(last.width)}bp"]
    if is_for_slide:
        limits.append(rf"0.78*\textheight/{_short(last.height)}bp")
    return "\n".join(
        [
            MACROS,
            *([STEP_MACROS] if figure.pages[1:] else []),
            *(rf"\definecolor{{{name}}}{{HTML}}{{{code[1:].upper()}}}%" for code, name in painter.colours.items()),
            rf"\pgfmathsetmacro\treevizscale{{min(1,{','.join(limits)})}}%",
            *([] if is_for_slide else [SHRUNK]),
            r"\noindent\scalebox{\treevizscale}{\begin{tikzpicture}[x=1bp,y=-1bp,line join=round,treeviz picture/.try]",
            *body,
            r"\end{tikzpicture}}\endgroup%",
        ]
    )


def _check_size(page: Scene, marks: int) -> None:
    if max(page.width, page.height) > MOST_SIDE:
        raise OutputError(f"TeX holds no picture with a side over {int(MOST_SIDE / MM):,} mm; give a smaller size")
    if marks > MOST_MARKS:
        mend = f"write a PDF to include, or limit the tree with {option('max_depth', ...)}"
        raise OutputError(
            f"this picture has {marks:,} texts and shapes, and the limit for TikZ is {MOST_MARKS:,}; {mend}"
        )


def _steps_of_groups(pages: Sequence[Scene]) -> list[tuple[Group, list[int]]]:
    """Each group once, with the pages that have it, counted from 1, in the order of painting on the last page."""
    found: dict[tuple[object, ...], list[tuple[Group, list[int]]]] = {}
    for number, page in reversed(list(enumerate(pages, 1))):
        for group in page.groups:
            alike = found.setdefault((group.role, group.node, group.x, group.y), [])
            steps = next((steps for other, steps in alike if steps[0] != number and other == group), None)
            if steps is None:
                alike.append((group, [number]))
            else:
                steps.insert(0, number)
    order = {id(group): at for at, group in enumerate(pages[-1].groups)}
    every = [entry for alike in found.values() for entry in alike if entry[0].marks]
    return sorted(every, key=lambda entry: order.get(id(entry[0]), len(order)))


def _during(steps: Sequence[int], count: int, lines: str) -> str:
    if len(steps) == count:
        return lines
    if list(steps) == list(range(steps[0], count + 1)):
        return f"\\treevizfrom{{{steps[0]}}}{{\n{lines}}}"
    earlier = ",".join(str(step) for step in steps if step < count)
    again = f"\n\\treevizfrom{{{count}}}{{\n{lines}}}" if steps[-1] == count else ""
    return f"\\treevizduring{{{earlier}}}{{\n{lines}}}{again}"


class Painter:
    def __init__(self) -> None:
        # The name of each colour that has been used.
        self.colours: dict[str, str] = {}
        self._escaped = cache(lambda text: for_any_document(MINUS.sub("−", text)).replace("\\allowbreak{}", ""))

    def colour(self, code: str) -> str:
        return self.colours.setdefault(code, f"treeviz{len(self.colours)}")

    def group(self, group: Group) -> Iterator[str]:
        if group.role:
            yield f"% {group.role}" if group.node is None else f"% {group.role} {group.node}"
        boxes = [mark for mark in group.marks if isinstance(mark, Box)]
        frame = max(boxes, key=lambda box: box.width * box.height) if boxes and group.role in CARDS else None
        styles = f",treeviz edge/.try,treeviz edge {group.node}/.try" if group.role == "edge" else ""
        for mark in group.marks:
            if isinstance(mark, Text):
                yield self._text(mark, group)
            elif isinstance(mark, Line):
                yield self._line(mark, group, styles)
            elif mark is frame:
                yield from self._frame(mark, group)
            elif mark.fill or mark.stroke:
                yield rf"\path[{self._paint(mark)}]{_outline(mark, group)};"

    def _text(self, text: Text, group: Group) -> str:
        point = _point(text.x + text.width * ANCHOR_SHARE[text.anchor], text.y, group)
        scale = text.size / DESIGN_SIZE
        most = (text.width + LEEWAY * text.size) / scale
        arguments = f"{{{self.colour(text.colour)}}}{{{scale:.3g}}}{{{_short(most)}}}{{{self._escaped(text.text)}}}"
        return rf"\treeviz{'bold' if text.bold else 'text'}{{{ANCHORS[text.anchor]}}}{point}{arguments}"

    def _frame(self, box: Box, group: Group) -> Iterator[str]:
        """A card's outline, and an unseen node of its size to draw to."""
        role = "fold" if group.role == "rest" else group.role
        styles = f"treeviz {role}/.try,treeviz node {group.node}/.try"
        yield rf"\path[{','.join(filter(None, [self._paint(box), styles]))}]{_outline(box, group)};"
        size = f"minimum width={_short(box.width)}bp,minimum height={_short(box.height)}bp"
        corner = _point(box.x, box.y, group)
        yield rf"\node[anchor=north west,inner sep=0,outer sep=0,{size}](node {group.node})at{corner}{{}};"

    def _paint(self, box: Box) -> str:
        keys = [f"fill={self.colour(box.fill)}"] if box.fill else []
        if box.stroke and box.thickness:
            keys.append(self._pen(box.stroke, box.thickness, box.dashed))
        if box.radius and not box.oval:
            keys.append(f"rounded corners={_short(box.radii[0])}bp")
        return ",".join(keys)

    def _line(self, line: Line, group: Group, styles: str) -> str:
        start, *rest = [_point(x, y, group) for x, y in line.points]
        if line.curved:
            steps = [f"..controls{rest[at]}and{rest[at + 1]}..{rest[at + 2]}" for at in range(0, len(rest), 3)]
        else:
            steps = [f"--{point}" for point in rest]
        # A long curve is on several lines, since TeX reads only so much of one.
        path = "\n".join("".join(steps[at : at + 6]) for at in range(0, len(steps), 6))
        return rf"\path[{self._pen(line.stroke, line.thickness, line.dashed)}{styles}]{start}{path};"

    def _pen(self, colour: str, thickness: float, is_dashed: bool) -> str:
        dashes = f",dash pattern=on {DASH[0]}bp off {DASH[1]}bp" if is_dashed else ""
        return f"draw={self.colour(colour)},line width={_short(thickness)}bp{dashes}"


def _outline(box: Box, group: Group) -> str:
    if box.oval:
        across, down = map(_short, box.radii)
        return f"{_point(box.x + box.width / 2, box.y + box.height / 2, group)}ellipse({across}bp and {down}bp)"
    return f"{_point(box.x, box.y, group)}rectangle{_point(box.x + box.width, box.y + box.height, group)}"


def _point(x: float, y: float, group: Group) -> str:
    return f"({_short(group.x + x)},{_short(group.y + y)})"


def _short(value: float) -> str:
    return f"{value:.2f}".rstrip("0").rstrip(".")
