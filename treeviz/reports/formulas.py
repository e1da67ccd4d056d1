"""Formulas as small trees, written in a notation of a few signs. Only the project's own patterns are parsed."""

import re
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from treeviz.exporters.text.columns import width

# In terminal cells. A typeset line of as many characters is narrower than a page's text.
LINE = 92
SPACED = frozenset("=+−×∣≤>")
TOKEN = re.compile(r"\{\}|[A-Za-z]+|\d[\d.]*|\S")
MARKS = {"sub": "_", "sup": "^"}
SMALL = {"sub": str.maketrans("2", "₂"), "sup": str.maketrans("2", "²")}


class Atom(Struct, frozen=True, array_like=True):
    # A "function" is one of the project's words, such as Gain; a "name" is the user's.
    kind: Literal["number", "sign", "variable", "function", "name"]
    text: str


class Built(Struct, frozen=True, array_like=True):
    kind: Literal["frac", "sub", "sup", "paren"]
    first: "Math"
    second: "Math" = ()


Math = tuple[Atom | Built, ...]
# The left side, which is empty on a continued line, and the rest from its sign on.
Row = tuple[Math, Math]

JOINERS: tuple[dict[str, Literal["frac", "sub", "sup"]], ...] = ({"_": "sub", "^": "sup"}, {"/": "frac"})


def math(pattern: str, *values: str | Math) -> Math:
    """`math("{}/{} log_2 p_k", "5", "14")`. Each `{}` takes a printed number or a formula; one letter is a variable."""
    given = iter(values)
    levels: list[list[Math | str]] = [[]]
    for token in TOKEN.findall(pattern):
        if token == "(":
            levels.append([])
        elif token == ")":
            inner = _joined(levels.pop())
            levels[-1].append((Built("paren", inner),))
        elif token == "{}":
            value = next(given)
            levels[-1].append((Atom("number", value.replace("-", "−")),) if isinstance(value, str) else value)
        else:
            levels[-1].append(token if token in "_^/" else (_atom(token),))
    return _joined(levels[0])


def derivation(left: Math, *sides: Math | Sequence[Math], line: int = LINE) -> list[Row]:
    """`left = side = side ...` on as many lines as it needs. A side that is a list of terms may break between them."""
    rows: list[Row] = []
    room = line - width(plain(left))
    for side in sides:
        first, *rest = [side] if isinstance(side, tuple) else side
        terms = [math("= {}", first), *rest]
        whole = sum(width(plain(term)) + 2 for term in terms)
        for index, term in enumerate(terms):
            needed = width(plain(term)) + 2 if index else whole
            if rows and width(plain(rows[-1][1])) + needed <= room:
                rows[-1] = rows[-1][0], rows[-1][1] + term
            else:
                rows.append((() if rows else left, term))
    return rows


def continues_sum(row: Row) -> bool:
    """Whether a row goes on with the terms of the one above, and so is indented."""
    return row[1][0] != Atom("sign", "=")


def plain(formula: Math, continued: bool = False) -> str:
    """The formula on one line of text."""
    return "".join(_pieces(formula, continued)).strip()


def _pieces(formula: Math, continued: bool) -> Iterator[str]:
    before = "" if not continued else " "
    for part in formula:
        text = _text(part)
        if isinstance(part, Atom) and part.kind == "sign" and text in SPACED:
            text = text if text == "−" and before in ("", " = ") else f" {text.replace('∣', '|')} "
        elif text in (",", "∕"):
            text = ", " if text == "," else " / "
        elif before == "log₂" and part.kind == "frac":
            text = f"({text})"
        elif before.strip() not in ("", "−", "Δ") and before[-1] != " " and part.kind != "paren":
            yield " "
        yield (before := text)


def _text(part: Atom | Built) -> str:
    if isinstance(part, Atom):
        return part.text
    first = plain(part.first)
    second = plain(part.second)
    if part.kind == "paren":
        return f"({first})"
    if part.kind == "frac":
        sums = (any(one.kind == "sign" for one in side) for side in (part.first, part.second))
        first, second = (f"({text})" if wrap else text for text, wrap in zip((first, second), sums, strict=True))
        return f"{first}/{second}" if len(part.first) == len(part.second) == 1 else f"{first} / {second}"
    return first + (second.translate(SMALL[part.kind]) if second == "2" else MARKS[part.kind] + second)


def _atom(token: str) -> Atom:
    if token[0].isdigit():
        return Atom("number", token)
    if token.isascii() and token.isalpha():
        return Atom("variable" if len(token) == 1 else "function", token)
    return Atom("sign", token)


def _joined(items: list[Math | str]) -> Math:
    for joiners in JOINERS:
        done: list[Math | str] = []
        for item in items:
            if len(done) > 1 and isinstance(sign := done[-1], str) and sign in joiners:
                first = done[-2]
                assert isinstance(first, tuple) and isinstance(item, tuple)
                done[-2:] = [(Built(joiners[sign], first, item),)]
            else:
                done.append(item)
        items = done
    return tuple(part for item in items if isinstance(item, tuple) for part in item)
