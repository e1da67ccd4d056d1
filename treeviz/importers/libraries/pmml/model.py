"""PMML's tree models, alone or in an ensemble, as R, KNIME, SPSS and the JPMML converters write them."""

from collections.abc import Sequence
from typing import NamedTuple
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException, ElementTree
from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import MAX_CLASSES, OpenedModel, member_of, within
from treeviz.importers.libraries.pmml.fields import NUMBERS, Fields
from treeviz.importers.libraries.pmml.trees import TreeReader
from treeviz.model.checks import MAX_NODES
from treeviz.model.ensemble import Combination, Term
from treeviz.model.origin import Link, Member, Origin, Rule
from treeviz.model.splits import Categories, Threshold
from treeviz.model.tree import Feature, Label, Node, Tree
from treeviz.notes import warn

# A parsed document takes about ten times its size in memory.
MAX_BYTES = 256 << 20
MAX_BRANCHES = 1_000
RULES: dict[str, Rule] = {
    "majorityVote": "vote",
    "weightedMajorityVote": "vote",
    "average": "mean",
    "weightedAverage": "mean",
    "sum": "sum",
    "weightedSum": "sum",
}
LINKS: dict[str, Link] = {"none": "identity", "logit": "logistic", "softmax": "softmax", "exp": "exp"}


class Part(NamedTuple):
    """A tree, what its values are multiplied by, and its term."""

    model: Element
    scale: float = 1.0
    score: int = 0
    weight: float = 1.0


def read(data: bytes | str) -> OpenedModel:
    root = _parse(data)
    model = next((own for own in root if "functionName" in own.attrib), None)
    if model is None or next(model.iter("TreeModel"), None) is None:
        raise ModelError(f"its {'PMML' if model is None else model.tag} is not a tree or an ensemble of trees")
    fields = Fields(root)
    targets = (own for own in model.iter("MiningField") if own.get("usageType") in ("target", "predicted"))
    target = next((own.attrib["name"] for own in targets), None)
    words = _class_words(model, fields, target) if model.get("functionName") == "classification" else []
    parts, how, words = _combined(model, words)
    classes = tuple(_label(word, fields.field(target).type if target else "string") for word in words)
    inputs = {own.attrib["name"] for own in model.iter("MiningField")} - {target}
    names = [name for name in fields.data if name in inputs]
    application = root.find("Header/Application")
    writer = None if application is None else application.get("name")
    boosted = how is not None and bool(how.base)
    warned: set[int] = set()

    def read_member(index: int, output: int) -> Tree:
        part = parts[index]
        classifies = part.model.get("functionName") == "classification"
        reader = TreeReader(part.model, fields, {w: i for i, w in enumerate(words)} if classifies else {}, part.scale)
        nodes = reader.read()
        if not warned and (fields.has_surrogates or reader.stops_missing):
            warned.add(index)
            way = "follows surrogate splits" if fields.has_surrogates else "stops at the split"
            warn(f"in the PMML model a missing value {way}, which treeviz does not; such a row may get another answer")
        member = Member(index, len(parts)) if how else None
        if boosted:
            assert how
            member = member_of(index, len(parts), classes, part.score if len(how.base) > 1 else None)
            nodes = tuple(replace(node, value=None) if node.children else node for node in nodes)
        return Tree(
            task="classification" if classifies else "score" if boosted else "regression",
            target=target,
            classes=classes if classifies or boosted else (),
            features=_features(names, fields, nodes),
            origin=Origin("PMML", model.get("algorithmName") or writer, member=member),
            nodes=nodes,
        )

    return OpenedModel(read_member, len(parts), combine=(lambda _: how) if how else None)


def _parse(data: bytes | str) -> Element:
    within(len(data), MAX_BYTES, "bytes")
    try:
        root: Element = ElementTree.fromstring(data)
    except DefusedXmlException:
        raise ModelError("it declares XML entities, which are never expanded; save it without them") from None
    except (ParseError, LookupError) as cause:
        raise ModelError(f"its PMML is damaged or incomplete ({cause}); save it again") from None
    for element in root.iter():
        element.tag = element.tag.rpartition("}")[2]
        if len(element) > MAX_BRANCHES and element.tag in ("Node", "CompoundPredicate"):
            within(len(element) - len(element.findall("ScoreDistribution")), MAX_BRANCHES, "branches at one node")
    within(sum(1 for _ in root.iter("Node")), MAX_NODES, "nodes")
    return root


def _class_words(model: Element, fields: Fields, target: str | None) -> list[str]:
    declared = [] if target is None else fields.data[target].iterfind("Value")
    words = [own.attrib["value"] for own in declared if own.get("property", "valid") == "valid"]
    for tree in model.iter("TreeModel"):
        if tree.get("functionName") == "classification":
            words += (own.attrib["value"] for own in tree.iter("ScoreDistribution"))
            words += (own.attrib["score"] for own in tree.iter("Node") if "score" in own.attrib)
    within(len(distinct := list(dict.fromkeys(words))), MAX_CLASSES, "classes")
    return distinct


def _label(word: str, kind: str) -> Label:
    if kind == "boolean":
        return word.lower() in ("true", "1")
    return word if kind not in NUMBERS else int(word) if kind == "integer" else float(word)


def _features(names: Sequence[str], fields: Fields, nodes: Sequence[Node]) -> tuple[Feature, ...]:
    ordered = {node.split.feature for node in nodes if isinstance(node.split, Threshold)}
    listed: dict[str, list[str]] = {}
    for split in (node.split for node in nodes if isinstance(node.split, Categories)):
        listed.setdefault(split.feature, []).extend(word for group in split.groups for word in group)
    return tuple(
        Feature(name, "categorical", tuple(dict.fromkeys([*fields.categories(name), *listed.get(name, ())])))
        if name in listed or (name not in ordered and fields.field(name).type not in NUMBERS)
        else Feature(name, "numeric")
        for name in names
    )


def _combined(model: Element, words: list[str]) -> tuple[list[Part], Combination | None, list[str]]:
    """The trees, how they answer together, and the classes in the order of the scores."""
    scale, shift = _rescaling(model)
    if model.tag == "TreeModel" and not shift:
        return [Part(model, scale)], None, words
    try:
        if _method(model) == "modelChain":
            parts, how, words = _chain(model, words)
        else:
            parts, rule, base = _ensemble(model)
            how = Combination((), rule, (base,) if rule == "sum" or base else ())
            if rule == "sum" and words:
                raise ModelError("a sum of classes")
    except ModelError as cause:
        parts, how = [Part(own) for own in model.iter("TreeModel")], Combination((), "mean", obstacle=str(cause))
        if words and parts[0].model.get("functionName") != "classification":
            how, words = how._replace(rule="sum", base=(0.0,)), words if len(words) == 2 else []
    terms = tuple(Term(index, 0, part.score, part.weight) for index, part in enumerate(parts))
    # PMML has no measure of its own, and its counts may be absent.
    return parts, how._replace(terms=terms, importance="splits"), words


def _method(model: Element) -> str | None:
    return next((own.get("multipleModelMethod") for own in model.iterfind("Segmentation")), None)


def _rescaling(model: Element) -> tuple[float, float]:
    target = next((own.attrib for own in model.iterfind("Targets/Target")), {})
    if limits := target.keys() & {"min", "max", "castInteger"}:
        raise ModelError(f"its target's {min(limits)} is not supported")
    return float(target.get("rescaleFactor", 1)), float(target.get("rescaleConstant", 0))


def _segments(model: Element) -> list[tuple[Element, float]]:
    found = []
    for segment in model.iterfind("Segmentation/Segment"):
        if segment.find("True") is None:
            raise ModelError("a PMML segment that applies only to some rows")
        (inner,) = (own for own in segment if "functionName" in own.attrib)
        found.append((inner, float(segment.get("weight", 1))))
    return found


def _ensemble(model: Element) -> tuple[list[Part], Rule, float]:
    """A tree or a set of trees, with its rule and its constant."""
    scale, shift = _rescaling(model)
    if model.tag == "TreeModel":
        return [Part(model, scale)], "sum", shift
    method, segments = _method(model) or model.tag, _segments(model)
    if method not in RULES:
        raise ModelError(f"PMML's method {method}")
    if any(inner.tag != "TreeModel" or _rescaling(inner) != (1, 0) for inner, _ in segments):
        raise ModelError("a PMML segment that is not a plain tree")
    weighted = [(inner, weight if method.startswith("weighted") else 1.0) for inner, weight in segments]
    if RULES[method] == "sum":
        return [Part(inner, scale * weight) for inner, weight in weighted], "sum", shift
    return [Part(inner, scale, weight=weight) for inner, weight in weighted], RULES[method], shift


def _chain(model: Element, words: list[str]) -> tuple[list[Part], Combination, list[str]]:
    """A booster: sums of trees, then a RegressionModel with a table for each class, whose normalisation is the link."""
    *sums, (last, _) = _segments(model)
    link, tables = LINKS.get(last.get("normalizationMethod", "none")), last.findall("RegressionTable")
    if last.tag != "RegressionModel" or link is None or (words and link == "identity") or _rescaling(last) != (1, 0):
        raise ModelError(f"a PMML chain that ends in {last.tag} with {last.get('normalizationMethod', 'no link')}")
    if words:
        words = [own.attrib["targetCategory"] for own in tables]
    if link == "logistic" and len(words) == 2:
        words, tables = words[::-1], tables[:1]
    elif link == "logistic" and words:
        raise ModelError("PMML's logit with more than two classes")
    sources = {name: inner for inner, _ in sums for name in _plain_outputs(inner)}
    parts, base = [], []
    for score, table in enumerate(tables):
        base.append(float(table.get("intercept", 0)))
        for predictor in (own for own in table if own.tag != "Extension"):
            if predictor.get("name") not in sources or predictor.get("exponent", "1") != "1":
                raise ModelError(f"the PMML expression behind {predictor.get('name')!r}")
            (own, rule, shift), factor = (
                _ensemble(sources.pop(predictor.attrib["name"])),
                float(predictor.attrib["coefficient"]),
            )
            total = 1.0 if rule == "sum" else sum(part.weight for part in own)
            parts += [Part(part.model, part.scale * factor * part.weight / total, score) for part in own]
            base[score] += shift * factor
    if not parts or any(part.model.get("functionName") != "regression" for part in parts):
        raise ModelError("a PMML chain of classifiers")
    return parts, Combination((), "sum", tuple(base), link), words


def _plain_outputs(model: Element) -> list[str]:
    """The names under which a model's prediction goes on unchanged."""
    names: list[str] = []
    for own in model.iterfind("Output/OutputField"):
        feature, source = own.get("feature", "predictedValue"), own.find("FieldRef")
        if feature == "predictedValue" or (source is not None and source.get("field") in names):
            names.append(own.attrib["name"])
    return names
