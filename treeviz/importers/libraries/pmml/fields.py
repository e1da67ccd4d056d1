"""PMML's fields, and its predicates as tests of one feature each."""

import csv
from collections.abc import Iterable
from math import inf
from typing import NamedTuple
from xml.etree.ElementTree import Element

from treeviz.errors import ModelError
from treeviz.importers.common.source import text_of

NUMBERS = ("integer", "float", "double")
OPPOSITES = {"lessThan": "greaterOrEqual", "lessOrEqual": "greaterThan"}
# A place among the numbers: just below a number, or just above it.
Cut = tuple[float, bool]
BOTTOM: Cut = (-inf, False)
TOP: Cut = (inf, True)


class Field(NamedTuple):
    """What a predicate names: a feature, perhaps rounded to 32 bits or turned into a 0/1 flag of one category."""

    feature: str
    type: str = "double"
    is_single: bool = False
    # Whether the predicate's constant is read in 32 bits too, as it is unless the float has been widened again.
    single_constant: bool = False
    flag_of: str | None = None
    # What stands in for a missing value.
    fill: str | None = None

    def word(self, text: str) -> str:
        return text_of(float(text)) if self.type in NUMBERS else text


class Test(NamedTuple):
    """The values of a field that a predicate holds for: a span of numbers, or categories that are in or out."""

    field: Field
    span: tuple[Cut, Cut] | None = None
    words: tuple[str, ...] = ()
    negated: bool = False
    # Whether it holds for a missing value. None where PMML calls that unknown.
    missing: bool | None = None

    def holds_for(self, text: str) -> bool:
        if self.span:
            return self.span[0] <= (float(text), False) and (float(text), True) <= self.span[1]
        return (self.field.word(text) in self.words) != self.negated


class Fields:
    def __init__(self, root: Element) -> None:
        self.data = {own.attrib["name"]: own for own in root.iterfind("DataDictionary/DataField")}
        self._derived = {own.attrib["name"]: own for own in root.iter("DerivedField") if "name" in own.attrib}
        self._fills = {
            own.attrib["name"]: own.attrib["missingValueReplacement"]
            for own in root.iter("MiningField")
            if "missingValueReplacement" in own.attrib
        }
        self._known: dict[str, Field] = {}
        self.has_surrogates = False

    def categories(self, name: str) -> list[str]:
        valid = (own for own in self.data[name].iterfind("Value") if own.get("property", "valid") == "valid")
        return [self.field(name).word(own.attrib["value"]) for own in valid]

    def field(self, name: str) -> Field:
        if name not in self._known:
            self._known[name] = self._resolved(name)
        return self._known[name]

    def _resolved(self, name: str) -> Field:
        is_single, flag_of = False, None
        single_constant = (self.data[name] if name in self.data else self._derived[name]).get("dataType") == "float"
        for _ in range(len(self._derived) + 1):
            if name in self.data:
                kind = self.data[name].get("dataType", "string")
                field = Field(name, kind, is_single or kind == "float", single_constant, None, self._fills.get(name))
                return field._replace(flag_of=flag_of and field.word(flag_of))
            derived = self._derived[name]
            source = next((own for own in derived if own.tag != "Extension"), derived)
            is_cast = source.tag == "FieldRef" and derived.get("dataType") != "integer"
            if not (is_cast or source.tag == "NormDiscrete") or "mapMissingTo" in source.attrib:
                raise ModelError(f"it tests {name!r}, which PMML's {source.tag} derives; that is not supported")
            is_single |= derived.get("dataType") == "float"
            flag_of, name = source.get("value", flag_of), source.attrib["field"]
        raise ModelError(f"its field {name!r} is derived from itself")

    def test(self, predicate: Element) -> Test | bool:
        """A compound predicate is read where it comes to one test of one field."""
        if predicate.get("booleanOperator") == "surrogate":
            predicate, *others = parts_of(predicate)
            self.has_surrogates |= any(own.tag not in ("True", "False") for own in others)
            if isinstance(test := self._compound(predicate), Test) and others and others[0].tag in ("True", "False"):
                return test if test.missing is not None else test._replace(missing=others[0].tag == "True")
            return test
        return self._compound(predicate)

    def _compound(self, predicate: Element) -> Test | bool:
        if predicate.tag in ("True", "False"):
            return predicate.tag == "True"
        if predicate.tag != "CompoundPredicate":
            return self._simple(predicate)
        # Inner predicates come later in the document, so going backwards meets them first.
        tests: dict[Element, Test] = {}
        for own in reversed(list(predicate.iter())):
            if own.tag == "CompoundPredicate":
                tests[own] = _joined([tests[part] for part in parts_of(own)], own.attrib["booleanOperator"])
            elif own.tag in ("SimplePredicate", "SimpleSetPredicate"):
                tests[own] = self._simple(own)
        return tests[predicate]

    def _simple(self, predicate: Element) -> Test:
        field = self.field(predicate.attrib["field"])
        test = self._of_value(predicate, field._replace(type="double") if field.flag_of else field)
        if field.flag_of:
            on, off = test.holds_for("1"), test.holds_for("0")
            test = Test(field._replace(flag_of=None), None, () if on == off else (field.flag_of,), off, test.missing)
        return test if field.fill is None else test._replace(missing=test.holds_for(field.fill))

    def _of_value(self, predicate: Element, field: Field) -> Test:
        if predicate.tag == "SimpleSetPredicate":
            text = " ".join(predicate.findtext("Array", "").strip().splitlines()).replace("\t", " ")
            words = next(csv.reader([text], delimiter=" ", escapechar="\\", skipinitialspace=True), [])
            return Test(field, None, tuple(map(field.word, words)), predicate.attrib["booleanOperator"] == "isNotIn")
        operator = predicate.attrib["operator"]
        if operator in ("isMissing", "isNotMissing"):
            return Test(field, negated=operator == "isNotMissing", missing=operator == "isMissing")
        value = predicate.attrib["value"]
        if operator in ("equal", "notEqual"):
            return Test(field, None, (field.word(value),), operator == "notEqual")
        cut = float(value), operator in ("lessOrEqual", "greaterThan")
        if field.type in NUMBERS and operator in (*OPPOSITES, *OPPOSITES.values()):
            return Test(field, (BOTTOM, cut) if operator in OPPOSITES else (cut, TOP))
        raise ModelError(f"PMML's operator {operator} on the {field.type} field {field.feature!r} is not supported")


def parts_of(element: Element) -> list[Element]:
    return [own for own in element if own.tag != "Extension"]


def _joined(tests: list[Test], operator: str) -> Test:
    valued = [test for test in tests if test.span or test.words]
    # Only isMissing adds nothing to an "or", and only isNotMissing takes nothing from an "and".
    is_plain = all(test.negated == (operator == "and") for test in tests if test not in valued)
    if valued and is_plain and operator in ("and", "or") and len({test.field for test in tests}) == 1:
        first = valued[0]._replace(missing=_either((test.missing for test in tests), decisive=operator == "or"))
        if len(valued) == 1:
            return first
        spans = [test.span for test in valued if test.span]
        if operator == "and" and len(spans) == len(valued):
            return first._replace(span=(max(low for low, _ in spans), min(high for _, high in spans)))
        if not spans and all(test.negated == (operator == "and") for test in valued):
            return first._replace(words=tuple(dict.fromkeys(word for test in valued for word in test.words)))
    names = ", ".join(dict.fromkeys(repr(test.field.feature) for test in tests))
    raise ModelError(f"its compound predicate {operator!r} of {names[:80]} is not one test, and is not supported")


def _either(answers: Iterable[bool | None], decisive: bool) -> bool | None:
    """Three-valued "or" where True decides, and "and" where False does."""
    seen = set(answers)
    return decisive if decisive in seen else None if None in seen else not decisive
