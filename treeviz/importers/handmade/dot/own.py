"""The DOT that treeviz writes, with cards as tables or as plain lines."""

import re
from collections.abc import Iterable, Mapping

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel
from treeviz.importers.handmade.dot.graph import DotGraph, DotNode, drawn_lines
from treeviz.importers.handmade.labels.nodes import TextNode
from treeviz.importers.handmade.labels.remarks import Remark, remark, remarks_in
from treeviz.importers.handmade.printed.own import FOLD, WHOLE, built

CELL = re.compile(r"(?s)<TD([^<>]*+)>((?:(?!</?TD|<TABLE).)*+)</TD>")
SWATCH = re.compile(r'BGCOLOR="(#\w+)"')
CLASS = re.compile(r'TITLE="([^"]*)"')
WIDE = re.compile("[\u2e80-\uffef]")


def wrote(graph: DotGraph) -> bool:
    root = graph.places[0]
    is_card = (root.label or "").startswith('<<TABLE BORDER="0" CELLSPACING="0"') and "POINT-SIZE" in (root.label or "")
    return bool(re.fullmatch(r"n\d+", root.name)) and (is_card or "treeviz" in graph.attributes.get("comment", ""))


def read(graph: DotGraph) -> OpenedModel:
    target, classes = _legend(graph.attributes.get("label", ""))
    written = []
    for place in graph.places:
        if place.name.endswith("_rest"):
            raise ModelError(f"the figure pools some branches without naming them; {WHOLE}")
        title, remarks = _card(place, classes) if (place.label or "").startswith("<<TABLE") else _plain(place)
        if is_cut := any(FOLD.fullmatch(one.text) for one in remarks):
            remarks = [Remark("", None, title), *(one for one in remarks if not FOLD.fullmatch(one.text))]
        # An edge on a row's path may end in the row's share.
        edges = [(re.sub(r" · [<>]?[\d.]+%$", "", _joined(drawn_lines(text))), child) for text, child in place.edges]
        written.append(TextNode(title, edges, remarks, truncated=is_cut and not edges))
    if any(one.key == "counts" for one in written[0].remarks):
        written = list(map(_with_counts, written))
    return built(written, target)


def _with_counts(node: TextNode) -> TextNode:
    """A leaf of one class gives its size alone."""
    given = {one.key: one.value for one in node.remarks}
    size = given.get("weight") or given.get("samples")
    if node.branches or node.truncated or "counts" in given or not size:
        return node
    return node._replace(remarks=[*node.remarks, remark("counts", {node.text: size}, "")])


def _plain(place: DotNode) -> tuple[str, list[Remark]]:
    title, *lines = [line for line in drawn_lines(place.label) if not re.fullmatch(r"#\d+", line)] or [place.name]
    asks = place.edges and title.endswith(("?", "？"))
    return title[:-1] if asks else title, [one for line in lines if line[0] != "=" for one in remarks_in(line)]


def _card(place: DotNode, classes: Mapping[str, str]) -> tuple[str, list[Remark]]:
    title, remarks, names = None, [], []
    rows = [CELL.findall(row) for row in (place.label or "").split("<TR>")]
    for cells in filter(None, rows):
        texts = [text for _, markup in cells if (text := _text(markup))]
        if title is None:
            title = texts[0] if "POINT-SIZE" in cells[0][1] and texts else None
        elif any(SWATCH.search(settings) for settings, _ in cells):
            names = [_class(settings, classes) for settings, _ in cells]
        elif names and len(texts) == len(names) and "ALIGN" not in cells[0][0]:
            counts = {name: text.partition(" (")[0].replace(",", "") for name, text in zip(names, texts, strict=True)}
            shown = ", ".join(f"{name}: {text}" if name else text for name, text in zip(names, texts, strict=True))
            remarks.append(remark("counts", counts, shown) if all(names) else Remark("", None, shown))
            names = []
        elif len(texts) == 2:
            remarks.append(remark(texts[0], texts[1], " = ".join(texts)))
        else:
            remarks += [Remark("", None, text) for text in texts if text[0] != "="]
    # Many classes are listed a row each.
    listed = {name: one for one in remarks for name in names if one.text.startswith(f"{name} = ")}
    if names and len(listed) == len(names):
        counts = {name: one.text[len(name) + 3 :].partition(" (")[0].replace(",", "") for name, one in listed.items()}
        remarks = [one for one in remarks if one not in listed.values()]
        remarks.append(remark("counts", counts, ", ".join(one.text for one in listed.values())))
    return title or place.name, remarks


def _class(settings: str, classes: Mapping[str, str]) -> str:
    """A part of a class bar names its class, or did so only by its colour in release 0.1."""
    if named := CLASS.search(settings):
        return _text(named[1])
    colour = SWATCH.search(settings)
    return classes.get(colour[1], "") if colour else ""


def _legend(label: str) -> tuple[str | None, dict[str, str]]:
    """The target, and the class of each colour."""
    classes, target, last = {}, None, None
    colour = None
    for settings, markup in CELL.findall(label):
        if swatch := SWATCH.search(settings):
            colour, target = swatch[1], target or last
        elif text := _text(markup):
            last = text
            if colour:
                classes[colour] = "" if colour in classes else text
                colour = None
    return None if target in ("class", "value", "leaf score", "类别", "预测值", "叶节点得分") else target, classes


def _text(markup: str) -> str:
    return _joined(drawn_lines(f"<{markup}>"))


def _joined(lines: Iterable[str]) -> str:
    """Wrapped lines as one. Chinese is broken between any two characters, and other text at spaces."""
    text = ""
    for line in lines:
        is_tight = not text or (WIDE.match(text[-1]) and WIDE.match(line)) or re.search(r"\w[-_/]$", text[-2:])
        text += line if is_tight else f" {line}"
    return text
