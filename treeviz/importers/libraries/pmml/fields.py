"""The fields that one PMML tree can test, as the models round it declare them."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping, Sequence
from math import inf, nextafter
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from treeviz.errors import ModelError
from treeviz.importers.common.checked import damaged, entry
from treeviz.importers.common.source import within
from treeviz.importers.libraries.pmml.derived import (
    MAX_STEPS,
    OTHER,
    TO_SINGLE,
    CannotUndo,
    Step,
    edges_of,
    last_below,
    steps_of,
    through,
)
from treeviz.importers.libraries.pmml.document import attribute
from treeviz.importers.libraries.pmml.domains import NUMBERS, Domain, Schema, schema_of
from treeviz.model.splits import Categories, Ranges, Split, Threshold
from treeviz.model.treatments import Treatment
from treeviz.model.tree import Feature
from treeviz.notes import warn

PLAIN_SCHEMA = Schema()


class Field(NamedTuple):
    """What a predicate names: a feature, perhaps rounded to 32 bits or put through the steps of derived fields."""

    domain: Domain
    is_single: bool = False
    # Whether the predicate's constant is read in 32 bits too, as it is unless the float has been widened again.
    single_constant: bool = False
    # What stands in for a missing value.
    fill: str | None = None
    derivation: "Derivation | None" = None


class Derivation(NamedTuple):
    steps: tuple[Step, ...]
    # The type of the result.
    type: str


class Fields:
    """The fields inside one model. `inside` gives those of a model that this one holds."""

    def __init__(
        self,
        domains: dict[str, Domain],
        derived: ChainMap[str, Element],
        schemas: Mapping[str, tuple[Schema, ...]],
        treatments: dict[object, tuple[Treatment, ...]],
    ) -> None:
        self.domains, self._derived, self._schemas = domains, derived, schemas
        # Shared by all of a file's models, most of which treat a field alike.
        self._treatments = treatments
        self._known: dict[str, Field] = {}
        # The simple predicates that have been read over these fields, by their XML.
        self.predicates: dict[object, Any] = {}

    @classmethod
    def of_document(cls, root: Element) -> "Fields":
        domains = {own.name: own for own in map(Domain, root.iterfind("DataDictionary/DataField"))}
        return cls(domains, ChainMap(_derived_in(root, "TransformationDictionary")), {}, {})

    def inside(self, model: Element) -> "Fields":
        added: dict[str, tuple[Schema, ...]] = {}
        for field in model.iterfind("MiningSchema/MiningField"):
            name = attribute(field, "name")
            outer = self._schemas.get(name, ())
            schema = schema_of(field) if len(field.attrib) > 1 else PLAIN_SCHEMA
            # An inner model that sets no rule for a field takes its values as the outer one has treated them.
            if schema != PLAIN_SCHEMA or (not outer and name in self.domains):
                added[name] = (*outer, schema)
        derived = _derived_in(model, "LocalTransformations")
        if not added and not derived:
            return self
        return Fields(self.domains, self._derived.new_child(derived), {**self._schemas, **added}, self._treatments)

    def field(self, name: str) -> Field:
        if name not in self._known:
            self._known[name] = self._resolved(name)
        return self._known[name]

    def _resolved(self, name: str) -> Field:
        # The types of the fields since the last step, from the result inwards.
        types: list[str | None] = []
        steps: list[Step] = []
        result = self._type_of(name)
        met = set()
        while name not in self.domains:
            derived = entry(self._derived, name, "field")
            if name in met:
                raise ModelError(f"its field {name!r} is derived from itself")
            met.add(name)
            within(len(met), MAX_STEPS, "fields derived one from another")
            if name in self._schemas:
                raise ModelError(
                    f"a MiningField treats the values of the derived field {name!r}; that is not supported"
                )
            try:
                source, own = steps_of(derived, self._type_of)
            except CannotUndo:
                warn(f"the derived field {name!r} cannot be undone, so the tree tests it, and a table needs it too")
                self.domains[name] = Domain(derived, is_derived=True)
                break
            types.append(derived.get("dataType"))
            if own:
                steps = [*own, *[TO_SINGLE] * ("float" in types), *steps]
                types = []
            name = source
        domain = self.domains[name]
        types.append(domain.type)
        fill = domain.fill(self._schemas.get(name, ()))
        if not steps:
            return Field(domain, "float" in types, types[0] == "float", fill)
        _refuse_untaken(domain, steps)
        is_single = "float" in types and steps[0].words is None
        return Field(domain, is_single, False, fill, Derivation(tuple(steps), result))

    def _type_of(self, name: str) -> str:
        if name in self.domains:
            return self.domains[name].type
        return entry(self._derived, name, "field").get("dataType", "double")

    def inputs_of(self, tree: Element) -> set[str]:
        """The features that a tree's predicates test."""
        names = {own.attrib["field"] for own in tree.iterfind("Node//*[@field]")}
        return {self.field(name).domain.name for name in names}

    def features(self, names: Collection[str], splits: Iterable[Split]) -> tuple[Feature, ...]:
        """A feature for each name. A field of numbers is categorical where the splits test it so."""
        ordered = set()
        listed: dict[str, list[str]] = {}
        names = dict.fromkeys([*names, *(name for name, own in self.domains.items() if own.is_derived)])
        for split in splits:
            if split.feature not in names:
                raise damaged(f"it tests {split.feature!r}, which its MiningSchema does not take")
            if isinstance(split, Threshold | Ranges):
                ordered.add(split.feature)
            elif isinstance(split, Categories):
                listed.setdefault(split.feature, []).extend(word for group in split.groups for word in group)
        if both := ordered.intersection(listed):
            raise ModelError(f"it tests {min(both)!r} both by order and by equality, which is not supported")
        return tuple(self._feature(self.domains[name], listed.get(name)) for name in names)

    def _feature(self, domain: Domain, listed: Sequence[str] | None) -> Feature:
        if listed is None and domain.type in NUMBERS:
            return Feature(domain.name, "numeric", treatments=self.treatments(domain.name))
        categories = tuple(dict.fromkeys([*domain.categories, *(listed or ()), *domain.looked_up]))
        treatments = self.treatments(domain.name, categories)
        given = (own.value for own in treatments if isinstance(own.value, str))
        categories = tuple(dict.fromkeys([*categories, *given]))
        return Feature(domain.name, "categorical", categories, treatments=treatments)

    def treatments(self, name: str, categories: tuple[str, ...] | None = None) -> tuple[Treatment, ...]:
        """Those of a field as a feature with these categories, or as the kind of feature that its type suggests."""
        domain, schemas = self.domains[name], self._schemas.get(name, ())
        key = name, schemas, categories
        if key not in self._treatments:
            if categories is None and domain.is_number:
                self._treatments[key] = domain.number_treatments(schemas)
            else:
                self._treatments[key] = domain.category_treatments(schemas, categories or domain.categories)
        own = self._treatments[key]
        treated = {(one.of, one.category) for one in own if one.of != "range"}
        return (*own, *(one for one in domain.refused if (one.of, one.category) not in treated))


def _refuse_untaken(domain: Domain, steps: Sequence[Step]) -> None:
    """Give no answer for the values that a step has no result for, such as the logarithm of a negative number."""
    if (words := steps[0].words) is not None:
        for word in (*domain.categories, *words):
            if through(steps, word) is None:
                domain.refused[Treatment("category", "invalid", category=word)] = None
        if through(steps, OTHER) is None:
            domain.refused[Treatment("unseen", "invalid")] = None
            domain.looked_up |= dict.fromkeys(words)
        return
    for place, step in enumerate(steps):
        if step.least == -inf:
            continue
        for cut in edges_of(steps[:place], [(step.least, False)]):
            last = last_below(cut)
            value = through(steps[:place], last)
            ends = (None, last) if isinstance(value, float) and value < step.least else (nextafter(last, inf), None)
            domain.refused[Treatment("range", "invalid", *ends)] = None


def _derived_in(holder: Element, dictionary: str) -> dict[str, Element]:
    return {own.attrib["name"]: own for own in holder.iterfind(f"{dictionary}/DerivedField") if "name" in own.attrib}
