"""How the trees of a PMML MiningModel answer together."""

from math import isfinite
from typing import NamedTuple
from xml.etree.ElementTree import Element

from treeviz.errors import ModelError
from treeviz.importers.libraries.pmml.document import amount, attribute, choice, real
from treeviz.importers.libraries.pmml.domains import Schema, schema_of
from treeviz.model.ensemble import Combination, Term
from treeviz.model.origin import Link, Rule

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
    """A tree, what its values are multiplied by, and the score and the weight of its term."""

    model: Element
    scale: float = 1.0
    score: int = 0
    weight: float = 1.0


class Whole(NamedTuple):
    parts: list[Part]
    # None for a lone tree.
    how: Combination | None
    # The classes in the order of the scores.
    words: list[str]


def classifies(model: Element) -> bool:
    return choice(model, "functionName", ("classification", "regression")) == "classification"


def combined(model: Element, words: list[str]) -> Whole:
    """The model's trees. If treeviz cannot combine them as PMML does, the combination says what is in the way."""
    scale, shift = _rescaling(model)
    if model.tag == "TreeModel" and not shift:
        return Whole([Part(model, scale)], None, words)
    try:
        if _method(model) == "modelChain":
            parts, how, words = _chain(model, words)
        else:
            parts, how = _flat(model, words)
    except ModelError as cause:
        parts = [Part(own) for own in model.iter("TreeModel")]
        how = Combination((), "mean", obstacle=str(cause))
        if words and not classifies(parts[0].model):
            how = how._replace(rule="sum", base=(0.0,))
            words = words if len(words) == 2 else []
    assert how
    terms = tuple(Term(index, 0, part.score, part.weight) for index, part in enumerate(parts))
    # PMML has no measure of importance, and its counts may be absent.
    return Whole(parts, how._replace(terms=terms, importance="splits"), words)


def _method(model: Element) -> str | None:
    segmentation = model.find("Segmentation")
    return None if segmentation is None else attribute(segmentation, "multipleModelMethod").removeprefix("x-")


def _rescaling(model: Element) -> tuple[float, float]:
    """What a model's prediction is multiplied by, and what is then added."""
    target = model.find("Targets/Target")
    if target is None:
        return 1.0, 0.0
    if limits := target.attrib.keys() & {"min", "max", "castInteger"}:
        raise ModelError(f"its target's {min(limits)} is not supported")
    return amount(target, "rescaleFactor", 1.0), amount(target, "rescaleConstant", 0.0)


def _segments(model: Element) -> list[tuple[Element, float]]:
    """Each inner model, with its weight."""
    found = []
    for segment in model.iterfind("Segmentation/Segment"):
        if segment.find("True") is None:
            raise ModelError("a PMML segment that applies only to some rows")
        inner = [own for own in segment if own.tag != "True"]
        if len(inner) != 1 or segment.attrib.keys() - {"id", "weight"}:
            raise ModelError("a PMML segment that is not one model with a fixed weight")
        weight = amount(segment, "weight", 1.0)
        if not isfinite(weight):
            raise ModelError(f"a PMML segment of weight {weight:g}")
        found.append((inner[0], weight))
    if not found:
        raise ModelError(f"PMML's {model.tag} without segments")
    return found


def _flat(model: Element, words: list[str]) -> tuple[list[Part], Combination]:
    """A vote, a mean or a sum of trees."""
    parts, rule, base = _ensemble(model)
    if any(classifies(part.model) != bool(words) for part in parts) or rule == ("sum" if words else "vote"):
        raise ModelError(f"a {rule} of {'classes' if words else 'numbers'}")
    how = Combination((), rule, (base,) if rule == "sum" or (base and not words) else ())
    if (segmentation := model.find("Segmentation")) is None:
        return parts, how
    choices = ("continue", "returnMissing", "skipSegment")
    treatment = choice(segmentation, "missingPredictionTreatment", choices, "continue")
    if treatment == "returnMissing" or (treatment == "continue" and rule != "vote"):
        return parts, how
    most_silent = amount(segmentation, "missingThreshold", 1.0)
    has_default = model.find("Segmentation/Segment/*/Targets/Target/TargetValue") is not None
    # The terms of a sum no longer have the weights that the threshold is a share of.
    if has_default or (most_silent < 1 and _method(model) == "weightedSum"):
        return parts, how
    return parts, how._replace(silent_member="vote" if treatment == "continue" else "skip", most_silent=most_silent)


def _ensemble(model: Element) -> tuple[list[Part], Rule, float]:
    """A tree or a set of trees, with its rule and its constant."""
    scale, shift = _rescaling(model)
    if model.tag == "TreeModel":
        return [Part(model, scale)], "sum", shift
    method = _method(model) or model.tag
    if method not in RULES:
        raise ModelError(f"PMML's method {method!r}")
    segments = _segments(model)
    if any(inner.tag != "TreeModel" or _rescaling(inner) != (1, 0) for inner, _ in segments):
        raise ModelError("a PMML segment that is not a plain tree")
    weighted = [(inner, weight if method.startswith("weighted") else 1.0) for inner, weight in segments]
    if RULES[method] == "sum":
        return [Part(inner, scale * weight) for inner, weight in weighted], "sum", shift
    weights = [weight for _, weight in weighted]
    if min(weights) < 0 or not 0 < sum(weights) < float("inf"):
        raise ModelError("PMML segments whose weights are not positive")
    return [Part(inner, scale, weight=weight) for inner, weight in weighted], RULES[method], shift


def _chain(model: Element, words: list[str]) -> tuple[list[Part], Combination, list[str]]:
    """A booster: sums of trees, then a RegressionModel with a table for each class, whose normalisation is the link."""
    *sums, (last, _) = _segments(model)
    method = last.get("normalizationMethod", "none")
    link = LINKS.get(method)
    is_rescaled = _rescaling(last) != (1, 0) or _rescaling(model) != (1, 0)
    if last.tag != "RegressionModel" or link is None or is_rescaled:
        raise ModelError(f"a PMML chain that ends in {last.tag} with the link {method!r}")
    if any(schema_of(own) != Schema() for own in last.iterfind("MiningSchema/MiningField")):
        raise ModelError("a PMML chain whose last model treats the trees' sums")
    tables = last.findall("RegressionTable")
    if words:
        words = [attribute(own, "targetCategory") for own in tables]
    if link == "logistic" and len(words) == 2:
        words, tables = words[::-1], tables[:1]
    elif (link == "softmax") != bool(words) or (not words and len(tables) != 1):
        raise ModelError(f"PMML's link {method!r} with {len(tables):,} tables")
    sources = {name: inner for inner, _ in sums for name in _plain_outputs(inner)}
    parts: list[Part] = []
    base = [amount(table, "intercept", 0.0) for table in tables]
    for score, table in enumerate(tables):
        for predictor in table:
            name = predictor.get("name", "")
            if predictor.tag != "NumericPredictor" or name not in sources or amount(predictor, "exponent", 1) != 1:
                raise ModelError(f"the PMML expression behind {name!r}")
            own, rule, shift = _ensemble(sources.pop(name))
            factor = real(attribute(predictor, "coefficient"))
            total = 1.0 if rule == "sum" else sum(part.weight for part in own)
            parts += [Part(part.model, part.scale * factor * part.weight / total, score) for part in own]
            base[score] += shift * factor
            if rule == "vote":
                raise ModelError("a PMML chain of votes")
    if not parts or any(classifies(part.model) for part in parts):
        raise ModelError("a PMML chain of classifiers")
    return parts, Combination((), "sum", tuple(base), link), words


def _plain_outputs(model: Element) -> list[str]:
    """The names under which a model's prediction goes on unchanged."""
    names: list[str] = []
    for own in model.iterfind("Output/OutputField"):
        source = own.find("FieldRef")
        is_copy = source is not None and source.get("field") in names
        if (own.get("feature", "predictedValue") == "predictedValue" or is_copy) and "segmentId" not in own.attrib:
            names.append(attribute(own, "name"))
    return names
