"""Weka's ARFF, with its declared types and order of categories."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import datetime
from typing import NamedTuple

import numpy as np

from treeviz.errors import TableError, listing
from treeviz.options.spelling import option
from treeviz.tables.limits import check_shape
from treeviz.tables.raw import RawColumn, RawTable, brief, from_cells, recode

_QUOTED = r"'(?:[^'\\]|\\.)*'" + r'|"(?:[^"\\]|\\.)*"'
_TOKEN = re.compile(rf"{_QUOTED}|[{{}}]|%.*|[^\s,{{}}%]+")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
# Java's SimpleDateFormat letters, as strptime's.
_DATE_FIELDS = {
    "yyyy": "%Y",
    "yy": "%y",
    "MMMM": "%B",
    "MMM": "%b",
    "MM": "%m",
    "M": "%m",
    "dd": "%d",
    "d": "%d",
    "HH": "%H",
    "H": "%H",
    "hh": "%I",
    "h": "%I",
    "EEEE": "%A",
    **dict.fromkeys(("E", "EE", "EEE"), "%a"),
    **dict.fromkeys(("D", "DD", "DDD"), "%j"),
    "y": "%Y",
    "m": "%M",
    "s": "%S",
    "aa": "%p",
    **dict.fromkeys(("z", "zz", "zzz", "X", "XX"), "%z"),
    "mm": "%M",
    "ss": "%S",
    "SSS": "%f",
    "a": "%p",
    "Z": "%z",
    "XXX": "%z",
}

# The zones that RFC 822 names, and Central Europe's, in hours. Other names each stand for several zones.
_ZONES = {"UTC": 0, "GMT": 0, "CET": 1, "CEST": 2, "EDT": -4, "EST": -5, "CDT": -5, "CST": -6}
_ZONES |= {"MDT": -6, "MST": -7, "PDT": -7, "PST": -8}


class Attribute(NamedTuple):
    name: str
    type: str  # numeric, nominal, string or date
    # A nominal attribute's values, or a date's format.
    details: Sequence[str] = ()


def read_arff(text: str, source: str) -> RawTable:
    lines = _token_lines(text)
    attributes = []
    for number, tokens in lines:
        if tokens[0].lower() == "@data":
            break
        if tokens[0].lower() == "@attribute":
            attributes.append(_attribute(tokens, f"line {number} of {source}"))
    check_shape(text.count("\n"), len(attributes), source)
    blank = [_zero(attribute) for attribute in attributes]
    numbers, rows = [], []
    for number, tokens in lines:
        numbers.append(number)
        rows.append(_row(tokens, blank, f"line {number} of {source}"))
    if not rows or not attributes:
        raise TableError(f"{source} has no rows; an ARFF file lists @attribute lines, then @data and the rows")
    table = RawTable((), len(rows), source, lines=np.array(numbers))
    columns = zip(attributes, zip(*rows, strict=True), strict=True)
    return replace(table, columns=tuple(_column(attribute, cells, table) for attribute, cells in columns))


def _token_lines(text: str) -> Iterator[tuple[int, list[str]]]:
    for number, line in enumerate(re.split(r"\r\n?|\n", text), 1):
        tokens = _TOKEN.findall(line)
        if tokens and tokens[-1].startswith("%"):
            tokens.pop()
        if tokens:
            yield number, tokens


def _unquoted(token: str) -> str:
    if len(token) < 2 or token[0] not in "'\"" or token[-1] != token[0]:
        return token
    return re.sub(r"\\(.)", lambda match: _ESCAPES.get(match[1], match[1]), token[1:-1])


def _attribute(tokens: list[str], where: str) -> Attribute:
    if len(tokens) < 3:
        raise TableError(f"{where} must give an attribute's name and its type")
    name = _unquoted(tokens[1])
    kind = tokens[2].lower()
    if kind == "{" and tokens[-1] == "}":
        return Attribute(name, "nominal", list(dict.fromkeys(map(_unquoted, tokens[3:-1]))))
    if kind.partition("[")[0] in ("numeric", "real", "integer"):
        return Attribute(name, "numeric")
    if kind in ("string", "date"):
        return Attribute(name, kind, [_unquoted(token) for token in tokens[3:4]])
    raise TableError(f"{where} gives {name!r} the type {kind!r}; treeviz reads numeric, {{a,b}}, string and date")


def _zero(attribute: Attribute) -> str:
    """What a sparse row leaves unwritten, as a token."""
    if attribute.type == "nominal" and attribute.details:
        return "'" + attribute.details[0].replace("\\", "\\\\") + "'"
    return "0" if attribute.type == "numeric" else "?"


def _row(tokens: list[str], blank: list[str], where: str) -> list[str]:
    if len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}":
        if tokens[-2] not in ("1", "1.0"):
            raise TableError(
                f"{where} has a row weight in braces; make the weights an attribute, and use {option('weights', ...)}"
            )
        tokens = tokens[:-3]
    if tokens[0] != "{":
        if len(tokens) != len(blank):
            raise TableError(f"{where} has {len(tokens)} values for {len(blank)} attributes; mend that line")
        return tokens
    row = blank.copy()
    try:
        for index, token in zip(tokens[1:-1:2], tokens[2:-1:2], strict=True):
            row[range(len(row)).index(int(index))] = token
    except ValueError:
        raise TableError(f"{where} is not a sparse row such as {{0 a, 3 1.5}}; mend that line") from None
    return row


def _column(attribute: Attribute, tokens: Sequence[str], table: RawTable) -> RawColumn:
    column = from_cells(attribute.name, tokens, empty="?")
    texts = [_unquoted(str(token)) for token in column.cells or ()]
    if attribute.type == "string" or (attribute.type == "date" and not attribute.details):
        return replace(column, cells=texts)
    declared = {name: position for position, name in enumerate(attribute.details)}
    values: list[int | float | datetime] = []
    for code, text in enumerate(texts):
        try:
            if attribute.type == "date":
                values.append(_moment(text, attribute.details[0]))
            else:
                values.append(float(text) if attribute.type == "numeric" else declared[text])
        except TableError:
            raise
        except (ValueError, KeyError, re.error):
            raise TableError(
                f"{table.where(column, int(np.argmax(column.values == code)))} holds {brief(text)}, but is declared "
                f"as {listing(attribute.details) or attribute.type}; mend the value or the declaration"
            ) from None
    if attribute.type == "nominal":
        return RawColumn(attribute.name, recode(column.values, values), attribute.details, "categorical")
    if attribute.type == "date":
        return replace(column, cells=values)
    return RawColumn(attribute.name, np.array([*values, np.nan])[column.values])


def _moment(text: str, java: str) -> datetime:
    def field(match: re.Match[str]) -> str:
        if match[1] is None and match[0] not in _DATE_FIELDS:
            raise TableError(f"the date format {java!r} has {match[0]!r}, which treeviz does not read; use yyyy-MM-dd")
        return (match[1] or "'") if match[1] is not None else _DATE_FIELDS[match[0]]

    form = re.sub(r"'([^']*)'|([A-Za-z])\2*", field, java.replace("%", "%%"))
    if "%z" in form:
        text = re.sub(r"GMT(?=[+-])", "", text)
        text = re.sub("|".join(_ZONES), lambda zone: f"{_ZONES[zone[0]]:+03d}00", text)
        if re.search(r"(?<!X)X(?!X)", java):  # whole hours
            text = re.sub(r"(?<=:\d\d)((?:\.\d+)? ?[+-]\d\d)(?![\d:])", r"\g<1>00", text)
    return datetime.strptime(text, form)
