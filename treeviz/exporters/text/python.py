"""The tree as a Python function that needs nothing but the standard library."""

from collections.abc import Sequence
from math import isfinite

from treeviz.exporters.text.branching import Language, last_moment
from treeviz.model.splits import Threshold
from treeviz.model.treatments import BLANK_CATEGORIES
from treeviz.model.tree import Tree

_HELPERS = {
    "number": '''def _number(value, unit="", decimal=".", missing=()):
    """NaN for a missing value. Text may have the column's own unit, and marks between its thousands."""
    text = str(value).strip()
    if {text, text.removesuffix(".0")} & {"None", "", "?", "NA", "N/A", "<NA>", "null", *missing}:
        return float("nan")
    if isinstance(value, str):
        value = "".join(text.replace(unit, "").replace("." if decimal == "," else ",", "").split())
        value = value.replace(decimal, ".")
    return float(value)''',
    "text": '''def _text(value, padding=""):
    """None for a missing value. The numbers 1 and 1.0 are both the category "1"."""
    if isinstance(value, str):
        return value.strip(padding) or None
    if str(value) in ("None", "nan", "<NA>", "NaT"):
        return None
    return str(value).removesuffix(".0")''',
    "truth": """def _truth(value, padding=""):
    text = _text(value, padding)
    return text and {"1": "true", "0": "false"}.get(text, text.lower())""",
    "days": '''def _days(value, before="", after=""):
    """Days since 1970 of a date or of ISO text, in UTC if it has a zone; NaN for a missing value."""
    from datetime import datetime, timedelta, timezone

    if str(value).strip() in ("None", "", "nan", "<NA>", "NaT", "?", "NA"):
        return float("nan")
    text = str(value).strip()
    text = before + text.zfill(5) if before else text
    moment = datetime.fromisoformat(text + after if len(text) == 7 else text)
    return (moment - datetime(1970, 1, 1, tzinfo=moment.tzinfo and timezone.utc)) / timedelta(days=1)''',
    "single": '''def _single(row, names):
    """Whether these cells make an array of 32-bit floats, which the pipeline scales with other rounding."""
    types = {str(getattr(row[name], "dtype", type(row[name]).__name__)) for name in names if name in row}
    return types - {"bool", "int8", "int16", "uint8", "uint16"} == {"float32"}''',
}
INDENT = "    "


class Python(Language):
    AND, OR = " and ", " or "

    def compare(self, feature: str, operator: str, bound: float) -> str:
        if self.features[feature].kind == "date":
            return f"x[{feature!r}] {operator} _days({last_moment(bound)!r})"
        return f"x[{feature!r}] {operator} {_literal(bound)}"

    def among(self, feature: str, names: Sequence[str], negated: bool = False) -> str:
        values = self._spellings(feature, names)
        if negated:
            return f"x[{feature!r}] not in {(*values, None)!r}"
        return f"x[{feature!r}] == {values[0]!r}" if len(values) == 1 else f"x[{feature!r}] in {values!r}"

    def none_of(self, feature: str, names: Sequence[str]) -> str:
        values = self._spellings(feature, names)
        return f"x[{feature!r}] != {values[0]!r}" if len(values) == 1 else f"x[{feature!r}] not in {values!r}"

    def _spellings(self, feature: str, names: Sequence[str]) -> tuple[str, ...]:
        if self.is_truth(feature):
            return tuple(dict.fromkeys(name.lower() for name in self.as_typed(feature, names)))
        # The number 1.0 arrives as "1".
        known = self.known[feature]
        whole = (name[:-2] for name in names if name.endswith(".0") and name[:-2] not in known)
        return (*self.as_typed(feature, names), *whole)

    def missing(self, feature: str, negated: bool = False) -> str:
        if self.features[feature].kind == "categorical":
            return f"x[{feature!r}] is {'not ' if negated else ''}None"
        return f"{'not ' if negated else ''}isnan(x[{feature!r}])"

    def fraction(self, feature: str, negated: bool = False) -> str:
        return f"x[{feature!r}] % 1 == 0" if negated else f"x[{feature!r}] % 1 > 0"

    def by_precision(self, feature: str, single: str, double: str) -> str:
        arrays = self.AND.join(f"single[{array}]" for array in self.features[feature].arrays)
        return f"({single} if {arrays} else {double})" if arrays else double

    def arrays(self) -> dict[int, list[str]]:
        """The features in each array whose precision some split depends on."""
        names = {split.feature for split in self.splits if isinstance(split, Threshold) and split.single_input}
        arrays = sorted({array for name in names for array in self.features[name].arrays})
        return {array: [own.name for own in self.tree.features if array in own.arrays] for array in arrays}

    def cell(self, feature: str) -> str:
        """The expression for a feature's cell. A blank that the model takes as a category becomes that category."""
        cell, blank = f"row.get({feature!r})", self.features[feature].blank
        if blank is None:
            return cell
        test = (
            f"row.get({feature!r}, '') is None" if blank == "None" else f"isinstance({cell}, float) and isnan({cell})"
        )
        return f"{BLANK_CATEGORIES[blank]!r} if {test} else {cell}"

    def reading(self, feature: str) -> str:
        """The call that reads a feature's cell as its training table was read."""
        own = self.features[feature]
        notation, helper = own.notation, self.helper(feature)
        given: dict[str, object] = {}
        if helper == "number":
            comma = notation.decimal == "," or notation.thousands == "."
            markers = (*(notation.missing or ()), *(one.category for one in own.treatments if one.category))
            given = {"unit": notation.symbol, "decimal": "," if comma else "", "missing": markers}
        elif notation.padded and helper != "days":
            given = {"padding": " "}
        elif notation.moment:
            given = {"before": "1970-01-01 "} if notation.moment == "time" else {"after": "-01"}
        keywords = "".join(f", {name}={value!r}" for name, value in given.items() if value)
        return f"_{helper}({self.cell(feature)}{keywords})"

    def helper(self, feature: str) -> str:
        kind = self.features[feature].kind
        return "truth" if self.is_truth(feature) else {"numeric": "number", "categorical": "text", "date": "days"}[kind]


def python_function(tree: Tree, root: int = 0) -> str:
    """The source of `predict(row)`, where `row` maps column names to values."""
    python = Python(tree, root)
    helpers = {split.feature: python.helper(split.feature) for split in python.splits}
    body = [
        '"""`row` maps column names to values: categories spelled as they are here, dates as dates or ISO text,',
        'and numbers as numbers or as text with the unit and decimal mark named here. Other text is a ValueError."""',
    ]
    body += [f"# {remark}" for remark in python.remarks("None")]
    if any(python.features[name].notation.padded for name in helpers):
        body.append("row = {str(name).strip(): value for name, value in row.items()}")
    if helpers:
        body += ["x = {", *(f"{INDENT}{name!r}: {python.reading(name)}," for name in helpers), "}"]
    if arrays := python.arrays():
        body += ["single = {", *(f"{INDENT}{key}: _single(row, {names!r})," for key, names in arrays.items()), "}"]
    needs_isnan = any(python.features[name].blank == "NaN" for name in helpers)
    for statement in python.statements():
        if statement.kind == "when":
            body.append(f"{INDENT * statement.level}if {statement.condition}:")
            needs_isnan = needs_isnan or "isnan(" in statement.condition
        elif statement.kind == "answer":
            body.append(f"{INDENT * statement.level}return {_literal(statement.answer)}")
    used = set(helpers.values())
    if "truth" in used:
        used.add("text")
    if arrays:
        used.add("single")
    parts = ["from math import isnan"] if needs_isnan else []
    parts.append("\n".join(["def predict(row):", *(INDENT + line for line in body)]))
    return "\n\n\n".join(parts + [source for kind, source in _HELPERS.items() if kind in used])


def _literal(value: object) -> str:
    return f'float("{value}")' if isinstance(value, float) and not isfinite(value) else repr(value)
