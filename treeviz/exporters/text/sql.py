"""The tree as one CASE expression in standard SQL."""

import re
from collections.abc import Sequence
from math import copysign, isfinite

from treeviz.errors import OutputError
from treeviz.exporters.text.branching import TRUTHS, Language, Statement, last_moment
from treeviz.model.tree import Label, Tree

INDENT = "  "
_WHOLE = re.compile(r"(-?(?:0|[1-9][0-9]*))(?:\.0)?")
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")


class Sql(Language):
    AND, OR = " AND ", " OR "

    def compare(self, feature: str, operator: str, bound: float) -> str:
        value = last_moment(bound) if self.features[feature].kind == "date" else bound
        return f"{_column(feature)} {operator} {_literal(value)}"

    def among(self, feature: str, names: Sequence[str], negated: bool = False) -> str:
        column, values = _column(feature), list(names)
        # Such categories may be stored as numbers or as booleans.
        if self.is_truth(feature):
            column = f"LOWER(CAST({column} AS TEXT))"
            values = [text for name in names for text in (name.lower(), TRUTHS[name.lower()])]
        elif any(map(_NUMBER.fullmatch, names)):
            column, known = f"CAST({column} AS TEXT)", self.known[feature]
            spellings = (whole[1] + end for whole in map(_WHOLE.fullmatch, names) if whole for end in ("", ".0"))
            values += [text for text in spellings if text not in known]
        if len(values) == 1:
            return f"{column} {'<>' if negated else '='} {_literal(values[0])}"
        return f"{column} {'NOT IN' if negated else 'IN'} ({', '.join(map(_literal, values))})"

    def missing(self, feature: str, negated: bool = False) -> str:
        return f"{_column(feature)} IS {'NOT ' if negated else ''}NULL"


def sql_case(tree: Tree, root: int = 0) -> str:
    """An expression to put after SELECT."""
    sql = Sql(tree, root)
    remarks = ["Standard SQL. Numbers must be stored as numbers, and a missing value as NULL.", *sql.remarks("NULL")]
    if any(sql.features[split.feature].kind == "date" for split in sql.splits):
        remarks.append("Dates must be stored as dates, or as text such as 2024-12-31 or 2024-12-31 23:59:00.")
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
