"""The text that Quinlan's C4.5 prints, as its trees.c writes it."""

import re

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel, single
from treeviz.importers.handmade.labels.conditions import NUMBER, Key
from treeviz.importers.handmade.labels.nodes import TextNode, check_size
from treeviz.importers.handmade.printed import weka
from treeviz.importers.handmade.printed.barred import Line, block, linked, refuse_strays
from treeviz.notes import note, warn

HEADING = re.compile(r"(?m)^[ \t]*+(Simplified )?Decision Tree: *$")
SUBTREE = re.compile(r"(?m)^[ \t]*+Subtree (\[S\d+\]) *$")
# What Weka does not print: a colon at the end of a line or a space after `<= 75`, a subtree, or a set.
SIGNATURE = re.compile(r":$|\[S[\d?]+\]$|(?:<=|>) \S++ :| in \{")
SIZE = re.compile(r"\(\d+(?:\.\d)?(?:/[\d.]+)?\)$|\[S\d+\]$")
FIRST = re.compile(r"[^|\n]{1,200} (?:=|<=|>|in) ")
TEST = rf"(.+?) (?:(<=|>) ({NUMBER}) (\[[^]]*\])?|= (.*?)|in \{{([^}}]*)\}}):(?= |\[S|$)"
BRANCH = re.compile(rf"(?>{TEST})(?: ?(\[S(?:\d+|\?\?)\])| (.+\)))?")
STRAY = re.compile(r"\|   |.{1,200} (?:=|<=|>) .*: .* \([\d./]+\)$")
LONGEST = 20_000


def read(text: str) -> OpenedModel | None:
    """The tree, or None if C4.5 did not print the text. Of a report with two trees, it is the simplified one."""
    headings = list(HEADING.finditer(text))
    if headings:
        if [bool(heading[1]) for heading in headings] not in ([False], [True], [False, True]):
            raise ModelError(f"it holds {len(headings)} trees; give each a file of its own")
        text = text[headings[-1].end() :]
    main, *parts = SUBTREE.split(text)
    rows, rest = block(main)
    is_leaf = bool(headings) and len(rows) == 1 and weka.LEAF.fullmatch(rows[0])
    if not is_leaf and not _is_tree(rows, is_headed=bool(headings)):
        return None
    subtrees = {}
    for name, part in zip(parts[::2], parts[1::2], strict=True):
        if name in subtrees:
            raise ModelError(f"it has two subtrees {name}")
        subtrees[name], after = block(part)
        rest += f"\n{after}"
    refuse_strays(rest, STRAY)
    written = [TextNode(rows[0])] if is_leaf else linked(_lines(rows, subtrees))
    if len(headings) > 1:
        note("C4.5 printed the tree before and after pruning; this is the simplified one, which it predicts with")
    if cut := sum(node.truncated for node in written):
        warn(f"C4.5 prints no more than 99 subtrees, so {cut:,} are left out; a row that takes one gets no answer")
    is_simplified = bool(headings[-1][1]) if headings else _all_have_errors(written)
    return single(weka.build_tree(written, "C4.5", has_estimates=is_simplified))


def _is_tree(rows: list[str], is_headed: bool) -> bool:
    if not FIRST.match(rows[0]) or not any(SIZE.search(row) for row in rows):
        return False
    # C5.0 draws its levels with colons and dots.
    if any(row.startswith(":...") for row in rows):
        return False
    return is_headed or any(map(SIGNATURE.search, rows))


def _all_have_errors(written: list[TextNode]) -> bool:
    """Whether the errors look like the estimates of a simplified tree, which no leaf with rows is without."""
    leaves = [found for node in written if node.is_leaf and (found := weka.LEAF.fullmatch(str(node.text)))]
    errors = [leaf[3] for leaf in leaves if float(leaf[2])]
    return all(errors) and any(float(own) % 1 for own in errors)


def _lines(rows: list[str], subtrees: dict[str, list[str]]) -> list[Line]:
    """The branches in the order of one whole tree, with each subtree in its place."""
    lines = []
    pending = [(row, 0) for row in reversed(_unwrapped(rows))]
    while pending:
        row, offset = pending.pop()
        text = row.lstrip("| ")
        depth = offset + row[: len(row) - len(text)].count("|")
        if len(text) > LONGEST or not (found := BRANCH.fullmatch(text)):
            raise ModelError(f"the line {row[:60]!r} is not as C4.5 writes one")
        feature, sign, threshold, softened, category, categories, subtree, answer = found.groups()
        if softened:
            raise ModelError(f"the threshold of {feature!r} is soft, which is not supported; run C4.5 without -p")
        condition: Key = (category,)
        if sign:
            condition = f"{sign} {threshold}"
        elif categories is not None:
            condition = tuple(name.strip() for name in categories.split(","))
        leaf = TextNode(answer) if answer else None
        if subtree == "[S??]":
            leaf = TextNode("", truncated=True)
        elif subtree:
            if subtree not in subtrees:
                raise ModelError(f"it lacks the subtree {subtree}, which C4.5 prints below the tree")
            pending += [(own, depth + 1) for own in reversed(_unwrapped(subtrees.pop(subtree)))]
        lines.append(Line(depth, feature, condition, leaf))
        check_size(len(lines))
    if subtrees:
        raise ModelError(f"no branch leads to the subtree {next(iter(subtrees))}")
    return lines


def _unwrapped(rows: list[str]) -> list[str]:
    """The rows, with each long set of categories on one."""
    parts: list[list[str]] = []
    for row in rows:
        if parts and parts[-1][-1].endswith(","):
            parts[-1].append(row.lstrip("| "))
        else:
            parts.append([row])
    return list(map("".join, parts))
