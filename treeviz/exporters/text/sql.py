"""The tree as one CASE expression in standard SQL."""

import re
from collections.abc import Sequence
from math import copysign, inf, isfinite, nextafter

from treeviz.errors import OutputError
from treeviz.exporters.text.branching import TRUTHS, Language, Statement, last_moment
from treeviz.model.splits import Threshold, to_float32
from treeviz.model.tree import Label, Tree

INDENT = "  "
_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]*))(?:\.0)?")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


class Sql(Language):
    AND, OR = " AND ", " OR "

    def compare(self, feature: str, operator: str, bound: float) -> str:
        own = self.features[feature]
        column = self._value(feature)
        if own.kind == "date":
            # As text, dates and either spelling of ISO text all sort alike; trailing zeros stay below the next moment.
            moment = last_moment(bound, 1)
            if own.notation.moment == "time" and 0 <= bound < 1:
                moment = moment.partition(" ")[2]
            text = f"REPLACE(REPLACE(CAST({column} AS TEXT), 'T', ' '), 'Z', '')"
            return f"{text} {'<' if operator == '<=' else '>='} {_literal(moment)}"
        if own.notation.flag:
            # PostgreSQL compares no boolean with a number.
            text = f"CAST({column} AS TEXT)"
            column = f"CAST(REPLACE(REPLACE(LOWER({text}), 'true', '1'), 'false', '0') AS DOUBLE PRECISION)"
        # With an exponent, DuckDB reads a double; without, it would round the bound to a REAL column's 32 bits.
        long = isfinite(bound) and not _is_short(bound) and "e" not in repr(bound)
        test = f"{column} {operator} {_literal(bound)}{'e0' if long else ''}"
        # A REAL column holds 0.1 as a little more, and 0.7 as a little less. Each must go where its decimal does.
        for decimal, goes_first in ((bound, True), (nextafter(bound, inf), False)):
            if operator in ("<=", ">") and _is_short(decimal) and (to_float32(decimal) <= bound) != goes_first:
                joint, sign = ("OR", "=") if goes_first == (operator == "<=") else ("AND", "<>")
                return f"({test} {joint} {column} {sign} CAST({decimal!r} AS REAL))"
        return test

    def among(self, feature: str, names: Sequence[str], negated: bool = False) -> str:
        column = self._value(feature)
        values = self.as_typed(feature, names)
        # Such categories may be stored as numbers or as booleans.
        if self.is_truth(feature):
            column = f"LOWER(CAST({column} AS TEXT))"
            values = list(dict.fromkeys([*map(str.lower, values), *(TRUTHS[name.lower()] for name in names)]))
        elif any(map(_NUMBER.fullmatch, names)) and self._are_numbers(feature):
            text = f"CAST({column} AS TEXT)"
            values = list(map(_trimmed, values))
            column = f"CASE WHEN {text} LIKE '%.%' THEN RTRIM(RTRIM({text}, '0'), '.') ELSE {text} END"
        elif any(map(_NUMBER.fullmatch, names)):
            column, known = f"CAST({column} AS TEXT)", self.known[feature]
            spellings = (whole[1] + end for whole in map(_WHOLE.fullmatch, names) if whole for end in ("", ".0"))
            values += [text for text in spellings if text not in known]
        if len(values) == 1:
            return f"{column} {'<>' if negated else '='} {_literal(values[0])}"
        return f"{column} {'NOT IN' if negated else 'IN'} ({', '.join(map(_literal, values))})"

    def _value(self, feature: str) -> str:
        """The column without its padding, and with NULL for the numbers that mark a missing value."""
        own = self.features[feature]
        value = _column(feature)
        if own.notation.padded and own.kind == "categorical":
            return f"TRIM(CAST({value} AS TEXT))"
        if own.kind == "numeric":
            for marker in filter(_NUMBER.fullmatch, own.notation.missing or ()):
                value = f"NULLIF({value}, {marker})"
        return value

    def _are_numbers(self, feature: str) -> bool:
        """Whether the categories stay apart without their trailing zeros, which NUMERIC(4,2) adds."""
        known = self.known[feature]
        return bool(known) and len(set(map(_trimmed, known))) == len(known)

    def missing(self, feature: str, negated: bool = False) -> str:
        return f"{self._value(feature)} IS {'NOT ' if negated else ''}NULL"

    def fraction(self, feature: str, negated: bool = False) -> str:
        return f"{_column(feature)} {'=' if negated else '<>'} ROUND({_column(feature)})"


def sql_case(tree: Tree, root: int = 0) -> str:
    """An expression to put after SELECT."""
    sql = Sql(tree, root)
    remarks = ["Standard SQL. Numbers must be stored as numbers, and a missing value as NULL.", *sql.remarks("NULL")]
    if any(sql.features[split.feature].kind == "date" for split in sql.splits):
        remarks.append("Dates must be stored as dates, or as ISO text in UTC: 2024-12-31, 2024-12-31T23:59:00, 08:30.")
    if any(isinstance(split, Threshold) and split.single_input for split in sql.splits):
        remarks.append("These are the pipeline's answers for 64-bit input. It scales 32-bit input with other rounding.")
    lines = [f"-- {remark}" for remark in remarks]
    previous = Statement("when", -1)
    lines.append("")
    for statement in sql.statements():
        # A block that answers at once is a plain value; any other is a CASE of its own.
        opens = previous.kind == "when"
        margin = INDENT * (statement.level + 1)
        if statement.kind == "when":
            lines[-1] += "CASE" if opens else ""
            lines.append(f"{margin}WHEN {statement.condition} THEN ")
        elif statement.kind == "answer" and opens:
            lines[-1] += _literal(statement.answer)
        elif statement.kind == "answer":
            lines += [f"{margin}ELSE {_literal(statement.answer)}", f"{INDENT * statement.level}END"]
        previous = statement
    return "\n".join(lines)


def _is_short(number: float) -> bool:
    """Whether a 32-bit float can stand for this decimal."""
    return 1e-30 < abs(number) < 2**23 and float(f"{number:.7g}") == number


def _trimmed(name: str) -> str:
    return name.rstrip("0").rstrip(".") if "." in name else name


def _column(name: str) -> str:
    return _quoted(name, '"')


def _literal(value: Label | None) -> str:
    if value is None or isinstance(value, bool):
        return "NULL" if value is None else str(value).upper()
    if isinstance(value, float) and not isfinite(value):
        return f"{copysign(9, value):.0f}e999"
    return _quoted(value, "'") if isinstance(value, str) else repr(value)


def _quoted(text: str, quote: str) -> str:
    if "\0" in text:
        raise OutputError(f"SQL cannot hold the NUL character in {text!r}; rename it")
    return quote + text.replace(quote, quote * 2) + quote
