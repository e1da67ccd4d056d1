"""What the nodes of a PMML tree predict, and the rows that they hold."""

from collections.abc import Callable, Sequence
from math import isclose, isfinite
from typing import NamedTuple
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from treeviz.importers.common.checked import damaged
from treeviz.importers.libraries.pmml.document import SPSS_STATISTICS, amount, attribute, real
from treeviz.model.counts import added
from treeviz.model.splits import stops_of
from treeviz.model.tree import Node

# How far a share that is written with three decimals may be from the true one.
ROUNDING = 1e-3
# An id with more digits is no node's number.
MOST_DIGITS = 18
SPSS = frozenset(SPSS_STATISTICS)


class Distribution(NamedTuple):
    """A node's ScoreDistributions, with an item for each class. A class that it does not list has 0."""

    counts: list[float]
    probabilities: list[float]
    # The one count that every listed class has, if they all have the same.
    common: float | None


def number_nodes(elements: Sequence[Element], scale: float) -> list[Node]:
    """A node without a split for each element of a regression tree. Its values are multiplied by `scale`."""
    scores = (element.get("score") for element in elements)
    return [
        _node(own, None if score is None else real(score) * scale) for own, score in zip(elements, scores, strict=True)
    ]


def class_nodes(elements: Sequence[Element], classes: int, position: Callable[[str], int]) -> list[Node]:
    """A node without a split for each element of a classification tree. `position` finds a class by its text."""
    distributions = [_distribution(element, classes, position) for element in elements]
    if _counts_are_totals(distributions):
        distributions = list(map(_shared_out, distributions))
    nodes = [_class_node(*pair, position) for pair in zip(elements, distributions, strict=True)]
    # Some converters write each leaf's shares as the counts of one row.
    totals = [node.samples for node in nodes if node.samples is not None]
    if totals and all(isclose(total, 1, rel_tol=1e-6) for total in totals):
        return [replace(node, samples=None, counts=None, proba=node.proba or node.counts) for node in nodes]
    if any(map(_contradicts_itself, distributions)):
        return [_without_counts(*pair) for pair in zip(nodes, elements, strict=True)]
    return nodes


def _count(element: Element, name: str) -> float:
    count = amount(element, name, 0.0)
    if count < 0 or not isfinite(count):
        raise damaged(f"a {name} is {count:g}")
    return count


def _node(element: Element, value: float | None = None) -> Node:
    name = element.get("id", "")
    samples = _count(element, "recordCount") if element.get("recordCount") else None
    source_id = int(name) if name.isdecimal() and len(name) <= MOST_DIGITS else None
    node = Node(0, value=value, samples=samples, source_id=source_id)
    return node if SPSS.isdisjoint(element.keys()) else _with_spss_statistics(node, element)


def _with_spss_statistics(node: Node, element: Element) -> Node:
    # Programs that imitate SPSS write zeros where they made no test.
    if "adjPValue" in element.attrib and amount(element, "df1", 1) and element.find("Node") is not None:
        if (p_value := _count(element, "adjPValue")) > 1:
            raise damaged(f"a p-value is {p_value:g}")
        names = (name for name in ("chiSquare", "fStats") if name in element.attrib)
        node = replace(node, p_value=p_value, statistic=next((_count(element, name) for name in names), None))
    if "stdDev" in element.attrib and node.value is not None and (node.samples or 0) > 1:
        # SPSS divides by one less than the rows, and a tree by the rows.
        deviation = _count(element, "stdDev")
        node = replace(node, variance=deviation * deviation * (1 - 1 / (node.samples or 1)))
    return node


def _distribution(element: Element, classes: int, position: Callable[[str], int]) -> Distribution:
    counts, probabilities = [0.0] * classes, [0.0] * classes
    listed = set()
    for own in element.findall("ScoreDistribution"):
        at = position(attribute(own, "value"))
        counts[at] = _count(own, "recordCount")
        probabilities[at] = _count(own, "probability")
        listed.add(counts[at])
    return Distribution(counts, probabilities, listed.pop() if len(listed) == 1 else None)


def _agrees(own: Distribution, tolerance: float) -> bool:
    total = sum(own.counts)
    return all(abs(count - share * total) <= tolerance * total for count, share in zip(*own[:2], strict=True))


def _counts_are_totals(distributions: Sequence[Distribution]) -> bool:
    """Whether each class has its node's whole count, as Statistica writes it, so that only probabilities differ."""
    counted = [own for own in distributions if any(own.counts)]
    if not all(own.common and any(own.probabilities) for own in counted):
        return False
    return not all(_agrees(own, ROUNDING) for own in counted)


def _shared_out(own: Distribution) -> Distribution:
    total = own.common or 0.0
    counts = [share * total for share in own.probabilities]
    if all(map(isfinite, counts)):
        rounded = [float(round(count)) for count in counts]
        if sum(rounded) == total and _agrees(own._replace(counts=rounded), ROUNDING):
            counts = rounded
    return own._replace(counts=counts)


def _contradicts_itself(own: Distribution) -> bool:
    """Priors and smoothing part probabilities from counts, but neither rules out a class that has many rows."""
    least = ROUNDING * sum(own.counts)
    return any(own.probabilities) and any(count > least and not share for count, share in zip(*own[:2], strict=True))


def _without_counts(node: Node, element: Element) -> Node:
    return replace(node, samples=_node(element).samples, counts=None, proba=prediction_of(node).proba)


def _class_node(element: Element, distribution: Distribution, position: Callable[[str], int]) -> Node:
    node = _node(element)
    counts, stated, _ = distribution
    total = sum(counts)
    if total and isclose(total, node.samples or total, rel_tol=1e-6):
        node = replace(node, samples=total, counts=tuple(counts))
    if any(stated) and not (node.counts and _agrees(distribution, 1e-9)):
        node = replace(node, proba=tuple(stated))
    elif total and not node.counts:
        node = replace(node, proba=tuple(count / total for count in counts))
    if (score := element.get("score")) is not None:
        return replace(node, label=position(score))
    shares = node.proba or node.counts
    return replace(node, label=shares.index(max(shares))) if shares else node


def prediction_of(node: Node) -> Node:
    """A node that predicts what this one does, and holds no rows."""
    proba = node.proba
    if proba is None and node.counts and (total := sum(node.counts)):
        proba = tuple(count / total for count in node.counts)
    return Node(0, label=node.label, value=node.value, proba=proba)


def shares_as_c45(elements: Sequence[Element], nodes: Sequence[Node]) -> bool:
    """Whether PMML's weighted confidences come to sharing a row by the counts and averaging the leaves' shares."""
    by_element = dict(zip(elements, nodes, strict=True))
    for element, node in by_element.items():
        if not node.counts or not node.samples or node.proba:
            return False
        below = [by_element[child].samples or 0.0 for child in element.findall("Node")]
        if below and not isclose(sum(below), node.samples, rel_tol=1e-6):
            return False
        for own in element.findall("ScoreDistribution"):
            share = _count(own, "recordCount") / node.samples
            if not below and abs(amount(own, "confidence", share) - share) > ROUNDING:
                return False
    return True


def totalled(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """The nodes with each split holding just the rows of its branches.

    The links of a chain have no counts in the file, and R's counts include the rows that stop at a split.
    """
    done = list(nodes)
    for node in reversed(nodes):
        below = [done[child] for child in node.children]
        if not node.split or any(child.samples is None for child in below):
            continue
        summed = replace(node, samples=sum(child.samples or 0 for child in below), counts=None)
        if all(child.counts or not child.samples for child in below) and summed.samples:
            counts = added(child.counts for child in below) or ()
            summed = replace(summed, counts=counts)
            if node.label is None:
                summed = replace(summed, label=counts.index(max(counts)))
        if summed.counts != node.counts and "answer" in stops_of(node.split):
            summed = replace(summed, proba=_own_probabilities(node, summed))
        done[node.id] = summed
    return tuple(done)


def _own_probabilities(node: Node, summed: Node) -> tuple[float, ...] | None:
    """The probabilities that the file gives the rows that stop at a node, which its new counts must not change."""
    if proba := prediction_of(node).proba:
        return tuple(proba)
    if summed.counts:
        return tuple(float(position == node.label) for position in range(len(summed.counts)))
    return None
