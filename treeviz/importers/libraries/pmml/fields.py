"""The fields that one PMML tree can test, as the models round it declare them."""

from collections import ChainMap
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import Any, NamedTuple
from xml.etree.ElementTree import Element

from treeviz.errors import ModelError
from treeviz.importers.common.checked import damaged, entry
from treeviz.importers.libraries.pmml.document import DERIVED, attribute, check
from treeviz.importers.libraries.pmml.domains import NUMBERS, Domain, Schema, schema_of
from treeviz.model.splits import Categories, Split, Threshold
from treeviz.model.treatments import Treatment
from treeviz.model.tree import Feature

PLAIN_SCHEMA = Schema()


class Field(NamedTuple):
    """What a predicate names: a feature, perhaps rounded to 32 bits or turned into a 0/1 flag of one category."""

    domain: Domain
    is_single: bool = False
    # Whether the predicate's constant is read in 32 bits too, as it is unless the float has been widened again.
    single_constant: bool = False
    flag_of: str | None = None
    # What stands in for a missing value.
    fill: str | None = None


class Fields:
    """The fields inside one model. `inside` gives those of a model that this one holds."""

    def __init__(
        self,
        domains: Mapping[str, Domain],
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
        types: list[str | None] = []
        flag_of = None
        met = set()
        while name not in self.domains:
            derived = entry(self._derived, name, "field")
            if name in met:
                raise ModelError(f"its field {name!r} is derived from itself")
            met.add(name)
            source = self._source_of(name, derived)
            if source.tag == "NormDiscrete":
                if flag_of is not None:
                    raise ModelError(f"it tests a NormDiscrete of the NormDiscrete {name!r}; that is not supported")
                flag_of = attribute(source, "value")
            types.append(derived.get("dataType"))
            name = attribute(source, "field")
        domain = self.domains[name]
        types.append(domain.type)
        fill = domain.fill(self._schemas.get(name, ()))
        if flag_of is not None:
            return Field(domain, flag_of=domain.word(flag_of), fill=fill)
        return Field(domain, "float" in types, types[0] == "float", None, fill)

    def _source_of(self, name: str, derived: Element) -> Element:
        """The cast or the flag that makes a derived field."""
        source = next(iter(derived), derived)
        is_cast = source.tag == "FieldRef" and derived.get("dataType") != "integer"
        if not is_cast and source.tag != "NormDiscrete":
            raise ModelError(f"it tests {name!r}, which PMML's {source.tag} derives; that is not supported")
        if name in self._schemas:
            raise ModelError(f"a MiningField treats the values of the derived field {name!r}; that is not supported")
        for element in (derived, source):
            check(element, DERIVED[element.tag])
        return source

    def inputs_of(self, tree: Element) -> set[str]:
        """The features that a tree's predicates test."""
        names = {own.attrib["field"] for own in tree.iterfind("Node//*[@field]")}
        return {self.field(name).domain.name for name in names}

    def features(self, names: Collection[str], splits: Iterable[Split]) -> tuple[Feature, ...]:
        """A feature for each name. A field of numbers is categorical where the splits test it so."""
        ordered = set()
        listed: dict[str, list[str]] = {}
        for split in splits:
            if split.feature not in names:
                raise damaged(f"it tests {split.feature!r}, which its MiningSchema does not take")
            if isinstance(split, Threshold):
                ordered.add(split.feature)
            elif isinstance(split, Categories):
                listed.setdefault(split.feature, []).extend(word for group in split.groups for word in group)
        if both := ordered.intersection(listed):
            raise ModelError(f"it tests {min(both)!r} both by order and by equality, which is not supported")
        return tuple(self._feature(self.domains[name], listed.get(name)) for name in names)

    def _feature(self, domain: Domain, listed: Sequence[str] | None) -> Feature:
        if listed is None and domain.type in NUMBERS:
            return Feature(domain.name, "numeric", treatments=self.treatments(domain.name))
        categories = tuple(dict.fromkeys([*domain.categories, *(listed or ())]))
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
        return self._treatments[key]


def _derived_in(holder: Element, dictionary: str) -> dict[str, Element]:
    return {own.attrib["name"]: own for own in holder.iterfind(f"{dictionary}/DerivedField") if "name" in own.attrib}
