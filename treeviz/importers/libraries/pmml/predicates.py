"""PMML's predicates, as tests of one feature each."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from math import inf
from typing import NamedTuple
from xml.etree.ElementTree import Element

from treeviz.errors import ModelError, listing
from treeviz.importers.common.checked import damaged
from treeviz.importers.libraries.pmml.document import attribute, choice, real
from treeviz.importers.libraries.pmml.fields import Field, Fields
from treeviz.model.splits import to_float32

# A place among the numbers: just below a number, or just above it.
Cut = tuple[float, bool]
TOP: Cut = (inf, True)
# Values that some tests cannot tell apart: the numbers that end at a cut, one category, or None for all others.
Cell = Cut | str | None
# None where PMML calls the answer unknown.
Truth = bool | None

# For each operator on numbers: whether it holds below its cut, and whether the cut is above its number.
ORDERS = {
    "lessThan": (True, False),
    "lessOrEqual": (True, True),
    "greaterThan": (False, True),
    "greaterOrEqual": (False, False),
}
OPERATORS = frozenset({*ORDERS, "equal", "notEqual", "isMissing", "isNotMissing"})
ARRAY_ITEM = re.compile(r'"((?:\\"|[^"])*+)"|(\S+)')


class Test(NamedTuple):
    """The values of a field that a predicate holds for. It has cuts or words, and never both."""

    field: Field
    # The answer for the lowest numbers, or for a category that is not among the words.
    first: bool
    # The answer changes at each cut, in rising order, and is the other for each word.
    cuts: tuple[Cut, ...] = ()
    words: Collection[str] = ()
    missing: Truth = None

    def holds(self, cell: Cell) -> bool:
        if isinstance(cell, tuple):
            return self.first != bool(bisect_left(self.cuts, cell) % 2)
        return self.first != (cell in self.words)

    def by_order(self) -> "Test":
        """The same test of a field of numbers, with a pair of cuts round each word."""
        if not self.words:
            return self
        numbers = sorted({_constant(word, self.field) for word in self.words})
        return self._replace(cuts=tuple((own, above) for own in numbers for above in (False, True)), words=())


# The first test that is not unknown for a row decides. Those after the first are surrogates.
Predicate = tuple[Test, ...]


def cells_of(tests: Sequence[Test]) -> tuple[list[Test], Sequence[Cell]]:
    """Tests of one field, all by order if any is, and the cells of present values that they tell apart."""
    if any(test.cuts for test in tests):
        ordered = [test.by_order() for test in tests]
        return ordered, sorted({TOP, *(cut for test in ordered for cut in test.cuts)})
    return list(tests), [*dict.fromkeys(word for test in tests for word in test.words), None]


def predicate_of(element: Element, fields: Fields) -> Predicate | bool:
    """A compound predicate is read if it tests one field, or if it is a list of surrogates that do."""
    if element.tag != "CompoundPredicate" or element.get("booleanOperator") != "surrogate":
        test = _test(element, fields)
        return test if isinstance(test, bool) else (test,)
    tests: list[Test] = []
    for part in _parts(element):
        test = _test(part, fields)
        if isinstance(test, bool):
            return (*tests[:-1], tests[-1]._replace(missing=test)) if tests else test
        # Surrogates are reached only while the features before them are missing.
        if test.missing is not None and any(test.field.domain is own.field.domain for own in tests):
            return (*tests[:-1], tests[-1]._replace(missing=test.missing))
        if all(test.field.domain is not own.field.domain for own in tests):
            tests.append(test)
        if test.missing is not None:
            break
    return tuple(tests)


def _parts(compound: Element) -> list[Element]:
    if not len(compound):
        raise damaged("a CompoundPredicate is empty")
    return list(compound)


def _test(predicate: Element, fields: Fields) -> Test | bool:
    if predicate.tag != "CompoundPredicate":
        return _simple(predicate, fields)
    # Inner predicates come later in the document, so going backwards meets them first.
    tests: dict[Element, Test | bool] = {}
    for own in reversed(list(predicate.iter())):
        if own.tag == "CompoundPredicate":
            operator = choice(own, "booleanOperator", JOINS)
            tests[own] = _joined([tests.pop(part) for part in _parts(own)], operator)
        elif own.tag != "Array":
            tests[own] = _simple(own, fields)
    return tests[predicate]


def _simple(predicate: Element, fields: Fields) -> Test | bool:
    if predicate.tag in ("True", "False"):
        return predicate.tag == "True"
    field = fields.field(attribute(predicate, "field"))
    if field.flag_of is None:
        test = _of_value(predicate, field, field.domain.is_number)
    else:
        of_flag = _of_value(predicate, field, True).by_order()
        on = of_flag.holds((1.0, True))
        off = of_flag.holds((0.0, True))
        test = Test(field._replace(flag_of=None), off, (), () if on == off else (field.flag_of,), of_flag.missing)
    if field.fill is None:
        return test
    if test.cuts:
        fill = real(field.fill)
        return test._replace(missing=test.holds((to_float32(fill) if field.is_single else fill, True)))
    return test._replace(missing=test.holds(field.domain.word(field.fill)))


def _of_value(predicate: Element, field: Field, is_number: bool) -> Test:
    word: Callable[[str], str] = field.domain.word if field.flag_of is None else str
    if predicate.tag == "SimpleSetPredicate":
        negated = choice(predicate, "booleanOperator", ("isIn", "isNotIn")) == "isNotIn"
        return Test(field, negated, words=dict.fromkeys(map(word, _array(predicate))))
    operator = choice(predicate, "operator", OPERATORS)
    if operator in ("isMissing", "isNotMissing"):
        return Test(field, operator == "isNotMissing", missing=operator == "isMissing")
    value = attribute(predicate, "value")
    if operator in ("equal", "notEqual"):
        return Test(field, operator == "notEqual", words=(word(value),))
    if not is_number:
        domain = field.domain
        raise ModelError(f"PMML's operator {operator} on the {domain.type!r} field {domain.name!r} is not supported")
    first, above = ORDERS[operator]
    return Test(field, first, ((_constant(value, field), above),))


def _constant(text: str, field: Field) -> float:
    return to_float32(real(text)) if field.single_constant else real(text)


def _array(predicate: Element) -> list[str]:
    """The items of a set, which are parted by spaces and may be quoted."""
    if len(predicate) != 1:
        raise damaged("a SimpleSetPredicate has no single Array")
    return [bare or quoted.replace('\\"', '"') for quoted, bare in ARRAY_ITEM.findall(predicate[0].text or "")]


def _either(answers: Iterable[Truth], decisive: bool) -> Truth:
    """Three-valued "or" if True is `decisive`, and "and" if False is."""
    seen = set(answers)
    if decisive in seen:
        return decisive
    return None if None in seen else not decisive


JOINS: dict[str, Callable[[Sequence[Truth]], Truth]] = {
    "and": lambda answers: _either(answers, False),
    "or": lambda answers: _either(answers, True),
    "xor": lambda answers: None if None in answers else bool(answers.count(True) % 2),
    "surrogate": lambda answers: next((own for own in answers if own is not None), None),
}


def _joined(parts: Sequence[Test | bool], operator: str) -> Test | bool:
    join = JOINS[operator]
    given = [part for part in parts if isinstance(part, Test)]
    if not given:
        return bool(join([bool(part) for part in parts]))
    if len({test.field for test in given}) > 1:
        names = listing(dict.fromkeys(test.field.domain.name for test in given), 4)
        raise ModelError(f"its compound predicate {operator!r} of {names} is not one test, and is not supported")
    tests, cells = cells_of(given)
    alike = iter(tests)
    parts = [part if isinstance(part, bool) else next(alike) for part in parts]
    missing = join([part if isinstance(part, bool) else part.missing for part in parts])
    answers = [bool(join([own if isinstance(own, bool) else own.holds(cell) for own in parts])) for cell in cells]
    pairs = list(zip(cells, answers, strict=True))
    if cells[-1] is None:
        words = dict.fromkeys(cell for cell, answer in pairs if isinstance(cell, str) and answer != answers[-1])
        return Test(tests[0].field, answers[-1], (), words, missing)
    changes = zip(pairs, answers[1:], strict=False)
    cuts = tuple(cell for (cell, answer), after in changes if isinstance(cell, tuple) and answer != after)
    return Test(tests[0].field, answers[0], cuts, (), missing)
