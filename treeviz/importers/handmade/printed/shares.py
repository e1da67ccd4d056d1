"""From the class shares that rpart and tree print to classes and counts. A printed number stands for a range."""

from collections.abc import Sequence
from decimal import Decimal
from math import ceil, floor
from typing import NamedTuple

from treeviz.errors import ModelError
from treeviz.importers.common.source import MAX_CLASSES, within
from treeviz.importers.handmade.labels.nodes import TextNode, typed_labels
from treeviz.model.tree import Label

# Of sums of floats.
NOISE = 1e-9


class Printed(NamedTuple):
    """A number as it was printed, and how far the true one may be from it."""

    value: float
    slack: float


def printed(text: str, digits: int | None = None) -> Printed:
    """With `digits`, the number had that many significant ones before its last zeros were dropped."""
    number = Decimal(text)
    exponent = int(number.as_tuple().exponent)
    if abs(exponent) > 200 or abs(number.adjusted()) > 100:
        raise ModelError(f"the number {text[:40]} is out of range")
    if digits is None:
        return Printed(float(number), 0.5 * 10.0**exponent)
    return Printed(float(number), 0.5 * 10.0 ** (number.adjusted() + 1 - digits) if number else 0.0)


def whole_counts(shares: Sequence[Printed], rows: int, known: tuple[int, int] | None = None) -> list[int] | None:
    """The only counts of so many rows that have these shares, or None. `known` is one class's place and its count."""
    lows = [max(0, ceil((share - slack) * rows - NOISE)) for share, slack in shares]
    highs = [floor((share + slack) * rows + NOISE) for share, slack in shares]
    if known and lows[known[0]] <= known[1] <= highs[known[0]]:
        lows[known[0]] = highs[known[0]] = known[1]
    least = sum(lows)
    most = sum(highs)
    ranges = [
        (max(low, rows - most + high), min(high, rows - least + low)) for low, high in zip(lows, highs, strict=True)
    ]
    return [low for low, _ in ranges] if all(low == high for low, high in ranges) else None


def class_places(answers: Sequence[str], shares: Sequence[Sequence[float]]) -> dict[str, int] | None:
    """Where each answer is in the lists of shares, which do not name their classes. None if the nodes do not tell.

    A node answers with its largest share, unless the classes have costs.
    """
    size = within(len(shares[0]), MAX_CLASSES, "classes")
    largest: dict[str, set[int]] = {}
    for answer, own in zip(answers, shares, strict=True):
        if len(own) != size:
            raise ModelError(f"its nodes have the shares of both {size} and {len(own)} classes")
        most = max(own)
        places = {place for place, share in enumerate(own) if share == most}
        largest[answer] = largest.get(answer, places) & places
    if len(largest) > size:
        raise ModelError(f"its nodes name {len(largest)} classes, and have the shares of {size}")
    if size == len(largest) == 2:
        # Whatever the costs, the first class is the answer wherever its share is above some cut.
        first = max(zip(shares, answers, strict=True), key=lambda pair: pair[0][0])[1]
        return {answer: int(answer != first) for answer in largest}
    found: dict[str, int] = {}
    for answer in sorted(largest, key=lambda own: len(largest[own])):
        if not (free := largest[answer].difference(found.values())):
            return None
        # Of equal shares, R takes the first.
        found[answer] = min(free)
    return found


def named_classes(places: dict[str, int], size: int) -> tuple[Label, ...]:
    """The class at each place. One that no node predicts is not printed, and is named by its place."""
    names = {place: name for name, place in places.items()}
    for usual in ([str(place) for place in range(size)], ["FALSE", "TRUE"]):
        if len(usual) == size and all(usual[place] == name for place, name in names.items()):
            return as_labels(usual)
    return as_labels([names.get(place, f"class {place + 1}") for place in range(size)])


def as_labels(names: Sequence[str]) -> tuple[Label, ...]:
    """Classes as a table gives them: as numbers if each is one that reads back as it was printed."""
    labels = tuple(node.text for node in typed_labels([TextNode(name) for name in names]))
    return labels if list(map(str, labels)) == list(names) else tuple(names)
