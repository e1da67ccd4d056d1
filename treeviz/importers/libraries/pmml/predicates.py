"""PMML's predicates, as tests of one feature each."""

import re
from bisect import bisect_left
from collections.abc import Callable, Collection, Iterable, Sequence
from itertools import pairwise
from math import inf, isclose
from sys import float_info
from typing import NamedTuple
from xml.etree.ElementTree import Element

from treeviz.errors import ModelError, listing
from treeviz.importers.common.checked import damaged
from treeviz.importers.libraries.pmml.derived import OTHER, Cut, Value, edges_of, last_below, through
from treeviz.importers.libraries.pmml.document import attribute, choice, real
from treeviz.importers.libraries.pmml.domains import NUMBERS
from treeviz.importers.libraries.pmml.fields import Derivation, Field, Fields
from treeviz.model.splits import to_float32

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
# scikit-learn never splits between values closer than 1e-7, so nothing lies within half that of a threshold.
SKLEARN_GAP = 4.9e-8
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
    if field.derivation:
        test = _undone(predicate, field, field.derivation)
    else:
        test = _of_value(predicate, field, field.domain.is_number, field.domain.word)
    if field.fill is None:
        return test
    if test.cuts:
        fill = real(field.fill)
        return test._replace(missing=test.holds((to_float32(fill) if field.is_single else fill, True)))
    return test._replace(missing=test.holds(field.domain.word(field.fill)))


def _undone(predicate: Element, field: Field, derivation: Derivation) -> Test:
    """A test of a derived field, as a test of the field that it is derived from."""
    steps, kind = derivation
    made = _of_value(predicate, field._replace(single_constant=kind == "float"), kind in NUMBERS, str)
    made = made.by_order() if kind in NUMBERS else made

    def answer(value: Value) -> Truth:
        result = through(steps, value)
        if result is None:
            return made.missing
        return made.holds((result, True) if isinstance(result, float) else result)

    source = field._replace(derivation=None, single_constant=field.is_single)
    if steps[0].words is not None:
        first = bool(answer(OTHER))
        words = dict.fromkeys(word for word in steps[0].words if bool(answer(word)) != first)
        return Test(source, first, (), words, answer(None))
    edges = edges_of(steps, made.cuts)
    answers = [bool(answer(value)) for value in (*map(last_below, edges), float_info.max)]
    cuts = tuple(cut for cut, (below, above) in zip(edges, pairwise(answers), strict=True) if below != above)
    if len(cuts) == len(made.cuts) == 1 and not any(step.is_flat for step in steps):
        _keep_short_form(field, cuts[0][0], made.cuts[0][0], derivation)
    return Test(source, answers[0], cuts, (), answer(None))


def _keep_short_form(field: Field, threshold: float, written: float, derivation: Derivation) -> None:
    """Note the shortest decimal that differs from a threshold by no more than the file's own rounding."""
    noise = max(2.0**-22 * abs(written), SKLEARN_GAP) if derivation.type == "float" else 1e-14 * max(abs(written), 1)
    for digits in range(1, 13):
        short = float(f"{threshold:.{digits}g}")
        image = through(derivation.steps, short)
        if isinstance(image, float) and abs(image - written) <= noise and isclose(short, threshold, rel_tol=1e-3):
            field.domain.short_forms[threshold] = short
            return


def _of_value(predicate: Element, field: Field, is_number: bool, word: Callable[[str], str]) -> Test:
    if predicate.tag == "SimpleSetPredicate":
        negated = choice(predicate, "booleanOperator", ("isIn", "isNotIn")) == "isNotIn"
        return Test(field, negated, words=dict.fromkeys(map(word, _array(predicate))))
    operator = choice(predicate, "operator", OPERATORS)
    if operator in ("isMissing", "isNotMissing"):
        return Test(field, operator == "isNotMissing", missing=operator == "isMissing")
    value = attribute(predicate, "value")
    if operator in ("equal", "notEqual"):
        return Test(field, operator == "notEqual", words=(word(value),))
    first, above = ORDERS[operator]
    if is_number:
        return Test(field, first, ((_constant(value, field), above),))
    domain = field.domain
    if field.derivation or not domain.is_ordinal or value not in domain.categories:
        raise ModelError(
            f"PMML's operator {operator} on the words of {attribute(predicate, 'field')!r} is not supported"
        )
    end = domain.categories.index(value) + above
    return Test(field, False, words=dict.fromkeys(domain.categories[:end] if first else domain.categories[end:]))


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
