"""PMML's tree models, alone or in an ensemble, as R, KNIME, SPSS and the JPMML converters write them."""

from collections.abc import Iterator, Mapping, Sequence
from math import isfinite
from typing import Literal
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.checked import damaged, entry
from treeviz.importers.common.source import MAX_CLASSES, OpenedModel, member_of, within
from treeviz.importers.libraries.pmml import statistics
from treeviz.importers.libraries.pmml.document import attribute, choice, parse, real
from treeviz.importers.libraries.pmml.domains import Domain
from treeviz.importers.libraries.pmml.fields import Fields
from treeviz.importers.libraries.pmml.sums import classifies, combined
from treeviz.importers.libraries.pmml.trees import tree_nodes
from treeviz.model.origin import Member, Origin
from treeviz.model.splits import stops_of, with_surrogates
from treeviz.model.treatments import Treatment
from treeviz.model.tree import Label, Node, Tree
from treeviz.notes import warn

MAX_NESTING = 100
TARGETS = ("target", "predicted")
USAGES = ("active", *TARGETS, "supplementary", "group", "order", "frequencyWeight", "analysisWeight")


def read(data: bytes | str) -> OpenedModel:
    model = _Model(parse(data))
    how = model.how
    return OpenedModel(model.member, len(model.parts), combine=(lambda _: how) if how else None)


class _Model:
    def __init__(self, root: Element) -> None:
        model = next((own for own in root if "functionName" in own.attrib), None)
        if model is None or next(model.iter("TreeModel"), None) is None:
            raise ModelError(f"its {'PMML' if model is None else model.tag} is not a tree or an ensemble of trees")
        if choice(model, "isScorable", ("true", "1", "false", "0"), "true") in ("false", "0"):
            raise ModelError('it says isScorable="false", so its rules are not meant to give answers')
        outermost = Fields.of_document(root)
        self.fields = dict(_tree_fields(model, outermost))
        usages = [
            (attribute(own, "name"), choice(own, "usageType", USAGES, "active")) for own in model.iter("MiningField")
        ]
        self.target = next((name for name, usage in usages if usage in TARGETS), None)
        inputs = {name for name, _ in usages} - {self.target}
        self.names = {name: None for name in outermost.domains if name in inputs}
        self.domain = None if self.target is None else entry(outermost.domains, self.target, "field")
        words = self._class_words(model) if classifies(model) else []
        self.parts, self.how, words = combined(model, words)
        if any(part.model not in self.fields for part in self.parts):
            raise damaged("a TreeModel lies outside the segments")
        self.positions = {self._word(word): position for position, word in enumerate(words)}
        self.classes = tuple(_label(word, self.domain) for word in words)
        if root.find(".//DerivedField") is not None:
            # A derived field may refuse some values, or stand as a feature, and all the trees must agree on that.
            for tree, fields in self.fields.items():
                fields.inputs_of(tree)
        if self.how and not self.how.obstacle and (name := _treated_unlike(self.fields)):
            self.how = self.how._replace(obstacle=f"PMML segments that treat the values of {name!r} differently")
        self.has_warned = False
        application = root.find("Header/Application")
        self.writer = model.get("algorithmName") or (None if application is None else application.get("name"))

    def _word(self, text: str) -> str:
        return self.domain.word(text) if self.domain else text

    def _class_words(self, model: Element) -> list[str]:
        """The declared classes, and then any others that the trees name."""
        texts: list[str] = []
        for tree in filter(classifies, model.iter("TreeModel")):
            texts += (attribute(own, "value") for own in tree.iter("ScoreDistribution"))
            texts += (own.attrib["score"] for own in tree.iter("Node") if "score" in own.attrib)
        declared = self.domain.categories if self.domain else []
        words = list(dict.fromkeys([*declared, *map(self._word, dict.fromkeys(texts))]))
        within(len(words), MAX_CLASSES, "classes")
        return words

    def _class_names(self) -> tuple[str, ...]:
        """The classes' value labels, if each has its own."""
        labels = {self._word(text): label for text, label in self.domain.labels.items() if label} if self.domain else {}
        names = tuple(labels.get(word, "") for word in self.positions)
        is_named = all(names) and len(set(names)) == len(names) and names != tuple(self.positions)
        return names if is_named else ()

    def _position(self, text: str) -> int:
        return entry(self.positions, text if text in self.positions else self._word(text), "class")

    def member(self, index: int, output: int) -> Tree:
        part = self.parts[index]
        fields = self.fields[part.model]
        if len(part.model.findall("Node")) != 1:
            raise damaged("a TreeModel has no single root Node")
        elements = list(part.model.iter("Node"))
        task: Literal["classification", "regression", "score"]
        if classifies(part.model):
            task, plain = "classification", statistics.class_nodes(elements, len(self.classes), self._position)
        else:
            task, plain = "regression", statistics.number_nodes(elements, part.scale)
        nodes, is_partial = tree_nodes(part.model, elements, plain, fields)
        if is_partial and not self.has_warned:
            self.has_warned = True
            warn("treeviz cannot follow all of the file's rules for missing values; rows that need them get no answer")
        member = Member(index, len(self.parts)) if self.how else None
        if self.how and self.how.base and task == "regression":
            task, nodes = "score", tuple(map(_as_score, nodes))
            member = member_of(index, len(self.parts), self.classes, part.score if len(self.how.base) > 1 else None)
        splits = [own for node in nodes if node.split for own in with_surrogates(node.split)]
        return Tree(
            task=task,
            target=self.target,
            classes=() if task == "regression" else self.classes,
            class_names=() if task == "regression" else self._class_names(),
            features=fields.features(self.names, splits),
            origin=Origin("PMML", self.writer, member=member, partial=is_partial),
            nodes=nodes,
        )


def _tree_fields(model: Element, outermost: Fields) -> Iterator[tuple[Element, Fields]]:
    """Each tree in the model, with the fields as it sees them."""
    pending = [(model, outermost, 0)]
    while pending:
        own, outer, depth = pending.pop()
        within(depth, MAX_NESTING, "levels of models")
        if own.tag == "TreeModel":
            yield own, outer.inside(own)
        elif own.tag == "MiningModel":
            fields = outer.inside(own)
            pending += ((inner, fields, depth + 1) for inner in own.iterfind("Segmentation/Segment/*"))


def _treated_unlike(trees: Mapping[Element, Fields]) -> str | None:
    """A field whose values are not treated alike by all the trees that take it, since a table is read only once."""
    if len(set(trees.values())) == 1:
        return None
    seen: dict[str, Sequence[Treatment]] = {}
    for tree, fields in trees.items():
        for name in fields.inputs_of(tree):
            if seen.setdefault(name, fields.treatments(name)) != fields.treatments(name):
                return name
    return None


def _as_score(node: Node) -> Node:
    """A booster's inner node has a value only where rows can stop at it."""
    return replace(node, value=None) if node.split and "answer" not in stops_of(node.split) else node


def _label(word: str, target: Domain | None) -> Label:
    if target and target.type == "boolean":
        return word.lower() in ("true", "1")
    if not target or not target.is_number:
        return word
    number = real(word)
    if not isfinite(number):
        raise damaged(f"a class is {word!r}")
    return int(number) if target.type == "integer" and number.is_integer() else number
