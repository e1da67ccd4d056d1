"""A PMML file as elements that hold nothing unknown: what is not understood or known to be harmless is refused."""

from collections.abc import Collection, Iterable
from math import isnan
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree

from treeviz.errors import ModelError
from treeviz.importers.common.checked import damaged, number
from treeviz.importers.common.source import within
from treeviz.model.checks import MAX_NODES

# A parsed document takes about ten times its size in memory.
MAX_BYTES = 256 << 20
MAX_BRANCHES = 1_000
PREDICATES = "SimplePredicate SimpleSetPredicate CompoundPredicate True False"
# Descriptions of a model and of its training rows, which change no answer.
HARMLESS = frozenset({"Extension", "Partition", "ModelStats", "ModelExplanation", "ModelVerification", "Taxonomy"})
SPSS_STATISTICS = ("adjPValue", "chiSquare", "fStats", "df1", "stdDev")


class Grammar(NamedTuple):
    attributes: frozenset[str]
    children: frozenset[str]


def _grammar(attributes: str, children: str = "") -> Grammar:
    return Grammar(frozenset(attributes.split()), frozenset(children.split()))


_MODEL = "modelName functionName algorithmName isScorable mathContext"
_MODEL_PARTS = "MiningSchema Output Targets LocalTransformations"
# An element that is not listed is checked by the code that reads it, if any does.
GRAMMAR = {
    "DataDictionary": _grammar("numberOfFields", "DataField"),
    "DataField": _grammar("name displayName optype dataType taxonomy isCyclic", "Interval Value"),
    "Interval": _grammar("closure leftMargin rightMargin"),
    "Value": _grammar("value displayValue property"),
    "MiningSchema": _grammar("", "MiningField"),
    "MiningField": _grammar(
        "name usageType optype importance outliers lowValue highValue missingValueReplacement missingValueTreatment "
        "invalidValueTreatment invalidValueReplacement"
    ),
    "Targets": _grammar("", "Target"),
    "Target": _grammar("field optype castInteger min max rescaleConstant rescaleFactor", "TargetValue"),
    "TreeModel": _grammar(
        f"{_MODEL} missingValueStrategy missingValuePenalty noTrueChildStrategy splitCharacteristic",
        f"{_MODEL_PARTS} Node",
    ),
    "MiningModel": _grammar(_MODEL, f"{_MODEL_PARTS} Segmentation"),
    "Segmentation": _grammar("multipleModelMethod missingPredictionTreatment missingThreshold", "Segment"),
    "Node": _grammar("id score recordCount defaultChild", f"{PREDICATES} ScoreDistribution Node"),
    "ScoreDistribution": _grammar("value recordCount confidence probability"),
    "SimplePredicate": _grammar("field operator value"),
    "SimpleSetPredicate": _grammar("field booleanOperator", "Array"),
    "CompoundPredicate": _grammar("booleanOperator", PREDICATES),
    "Array": _grammar("n type"),
    "True": _grammar(""),
    "False": _grammar(""),
}
# A derived field is checked only if a tree tests it.
DERIVED = {
    "DerivedField": _grammar(
        "name displayName optype dataType", "FieldRef NormDiscrete MapValues Discretize Apply Value Interval"
    ),
    "FieldRef": _grammar("field mapMissingTo"),
    "NormDiscrete": _grammar("field value method mapMissingTo"),
    "MapValues": _grammar(
        "outputColumn mapMissingTo defaultValue dataType", "FieldColumnPair InlineTable TableLocator"
    ),
    "Discretize": _grammar("field mapMissingTo defaultValue dataType", "DiscretizeBin"),
    "Apply": _grammar(
        "function mapMissingTo defaultValue invalidValueTreatment",
        "Constant FieldRef NormDiscrete MapValues Discretize Apply",
    ),
}


def parse(data: bytes | str) -> Element:
    """The document, without its namespaces and its harmless elements."""
    within(len(data), MAX_BYTES, "bytes")
    try:
        root: Element = ElementTree.fromstring(data)
    except DefusedXmlException:
        raise ModelError("it declares XML entities, which are never expanded; save it without them") from None
    except (ParseError, LookupError, ValueError) as cause:  # the last two for an encoding that the parser lacks
        raise ModelError(f"its PMML is damaged or incomplete ({cause}); save it again") from None
    nodes, pending = 0, [root]
    root.tag = root.tag.rpartition("}")[2]
    while pending:
        element = pending.pop()
        grammar = GRAMMAR.get(element.tag)
        harmless = _tidy_children(element) if len(element) else ()
        pending += element
        if grammar:
            check(element, grammar)
        if harmless and element.tag == "Node":
            _keep_statistics(element, harmless)
        nodes += element.tag == "Node"
    within(nodes, MAX_NODES, "nodes")
    return root


def _tidy_children(element: Element) -> list[Element]:
    """Take the namespace off each child, and take out and return the harmless ones."""
    harmless = []
    for child in element:
        child.tag = tag = child.tag.rpartition("}")[2]
        if tag in HARMLESS:
            harmless.append(child)
    if harmless:
        element[:] = [child for child in element if child.tag not in HARMLESS]
    if len(element) > MAX_BRANCHES and element.tag in ("Node", "CompoundPredicate"):
        within(len(element) - len(element.findall("ScoreDistribution")), MAX_BRANCHES, "branches at one node")
    return harmless


def _keep_statistics(node: Element, extensions: Iterable[Element]) -> None:
    """Make attributes of a node of the statistics that SPSS writes in its extensions."""
    for own in (own for extension in extensions for own in extension.iter()):
        if own.tag.rpartition("}")[2] in ("X-NodeStats", "X-RegInfo"):
            node.attrib |= {name: value for name, value in own.items() if name in SPSS_STATISTICS}


def check(element: Element, grammar: Grammar) -> None:
    """Raise unless the grammar has all of the element's attributes and children."""
    if not grammar.attributes.issuperset(element.keys()):
        # JPMML writes "x-" before what a later version of PMML made standard.
        element.attrib = {name.removeprefix("x-"): value for name, value in element.items()}
        if unknown := element.attrib.keys() - grammar.attributes:
            raise ModelError(f"the attribute {min(unknown)!r} of PMML's {element.tag} is not supported")
    for child in element:
        if child.tag not in grammar.children:
            raise ModelError(f"the element {child.tag} in PMML's {element.tag} is not supported")


def attribute(element: Element, name: str) -> str:
    if (text := element.get(name)) is None:
        raise damaged(f"a {element.tag} has no {name}")
    return text


def choice(element: Element, name: str, choices: Collection[str], default: str | None = None) -> str:
    """An attribute that is one of `choices`. It is required unless it has a default."""
    text = attribute(element, name) if default is None else element.get(name, default)
    if text.removeprefix("x-") not in choices:
        raise ModelError(f"{name}={text!r} in PMML's {element.tag} is not supported")
    return text.removeprefix("x-")


def amount(element: Element, name: str, default: float) -> float:
    text = element.get(name)
    return default if text is None else real(text)


def real(text: str) -> float:
    value = number(text, float)
    if isnan(value):
        raise damaged("NaN stands where a number is needed")
    return value
