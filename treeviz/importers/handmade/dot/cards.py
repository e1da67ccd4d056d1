"""Cards in the DOT of releases that gave a node no record, read by their look. Newer files do not come here."""

import re
from collections.abc import Iterable, Mapping

from treeviz.importers.handmade.dot.graph import DotNode, drawn_lines
from treeviz.importers.handmade.labels.remarks import Remark, plain_note, remark
from treeviz.importers.handmade.printed.own_words import statistic

CELL = re.compile(r"(?s)<TD([^<>]*+)>((?:(?!</?TD|<TABLE).)*+)</TD>")
SWATCH = re.compile(r'BGCOLOR="(#\w+)"')
CLASS = re.compile(r'TITLE="([^"]*)"')
WIDE = re.compile("[\u2e80-\uffef]")


def is_card(place: DotNode) -> bool:
    label = place.label or ""
    return label.startswith('<<TABLE BORDER="0" CELLSPACING="0"') and "POINT-SIZE" in label


def card(place: DotNode, classes: Mapping[str, str]) -> tuple[str, list[Remark]]:
    """The title and the remarks of a card. `classes` has the class of each colour."""
    title = None
    remarks: list[Remark] = []
    names: list[str] = []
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
            remarks.append(remark("counts", counts, shown) if all(names) else plain_note(shown))
            names = []
        elif len(texts) == 2:
            remarks.append(statistic(texts[0], texts[1], " = ".join(texts)))
        else:
            remarks += [plain_note(text) for text in texts if text[0] != "="]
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


def legend(label: str) -> tuple[str | None, dict[str, str]]:
    """The target, and the class of each colour."""
    classes: dict[str, str] = {}
    target = last = colour = None
    for settings, markup in CELL.findall(label):
        if swatch := SWATCH.search(settings):
            colour = swatch[1]
            target = target or last
        elif text := _text(markup):
            last = text
            if colour:
                classes[colour] = "" if colour in classes else text
                colour = None
    return None if target in ("class", "value", "leaf score", "类别", "预测值", "叶节点得分") else target, classes


def _text(markup: str) -> str:
    return joined(drawn_lines(f"<{markup}>"))


def joined(lines: Iterable[str]) -> str:
    """Wrapped lines as one. Chinese is broken between any two characters, and other text at spaces."""
    text = ""
    for line in lines:
        is_tight = not text or (WIDE.match(text[-1]) and WIDE.match(line)) or re.search(r"\w[-_/]$", text[-2:])
        text += line if is_tight else f" {line}"
    return text
