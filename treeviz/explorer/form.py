"""What the page needs to send a reader's own case down the tree. routing.js follows `model/routing.py` with it."""

import re
from collections.abc import Collection, Mapping

from msgspec import Struct

from treeviz.model.counts import amounts, positions
from treeviz.model.notation import Notation
from treeviz.model.splits import Categories, Split, stops_of, thresholds_of, with_surrogates
from treeviz.model.treatments import BLANK_CATEGORIES, Treatment
from treeviz.model.tree import Feature, Node, Tree
from treeviz.outcomes.outcome import Answer
from treeviz.wording.nodes import Wording


class Field(Struct, omit_defaults=True):
    feature: str
    label: str
    # "numeric", "categorical", "date", "month" or "time".
    kind: str
    # Each category, and the name that is shown for it.
    options: list[tuple[str, str]] = []
    treatments: tuple[Treatment, ...] = ()
    # What stands for a missing number.
    markers: tuple[str, ...] = ()
    prefix: str = ""
    unit: str = ""
    is_whole: bool = False
    is_flag: bool = False
    # Whether its table wrote 1,500 for one and a half.
    has_decimal_comma: bool = False


class Fork(Struct, omit_defaults=True):
    split: Split
    children: tuple[int, ...]
    # The part of a shared case that each branch takes.
    shares: list[float] = []
    # Its thresholds as the cards print them, which may be shorter than they are.
    printed: list[str] = []


class End(Struct, array_like=True):
    """A node where a case may stop."""

    answer: Answer | None
    text: str
    # Each class's position and weight, for those that have any.
    weights: list[tuple[int, float]]


class Quantity(Struct):
    """How to write an average of several leaves' numbers."""

    prefix: str
    unit: str
    digits: int


class Form(Struct):
    fields: list[Field]
    forks: dict[int, Fork]
    ends: dict[int, End]
    # What an answer is of.
    name: str
    # The answers are these classes, or else quantities.
    classes: list[str]
    quantity: Quantity | None
    has_probabilities: bool


def form_of(wording: Wording, held: Collection[int]) -> Form:
    """It knows only the `held` nodes, so a page of part of a tree gives nothing of the rest away."""
    tree = wording.tree
    nodes = [tree.nodes[at] for at in sorted(held)]
    forks = {node.id: _fork(wording, node) for node in nodes if any(child in held for child in node.children)}
    stopping = {at for at, fork in forks.items() if "answer" in stops_of(fork.split)}
    ending = [node for node in nodes if not node.truncated and (node.id in stopping or not node.split)]
    splits = (own for fork in forks.values() for own in with_surrogates(fork.split))
    listed = {split.feature for split in splits if isinstance(split, Categories)}
    has_classes = wording.outcome.answer_field == "label"
    return Form(
        [_field(wording, feature, feature.name in listed) for feature in _asked(tree, forks)],
        forks,
        {node.id: _end(wording, node) for node in ending},
        wording.answer_name if wording.outcome.heading == "prediction" else wording.words[wording.outcome.term],
        wording.classes if has_classes else [],
        None if has_classes else _quantity(wording),
        has_classes and any(node.counts or node.proba for node in ending),
    )


def _asked(tree: Tree, forks: Mapping[int, Fork]) -> list[Feature]:
    """Those nearest the root come first, and surrogates last. An invalid value stops a case wherever it is tested."""
    depths = tree.depths()
    splits = [forks[at].split for at in sorted(forks, key=depths.__getitem__)]
    names = [split.feature for split in splits]
    names += [own.feature for split in splits if split.surrogates for own in with_surrogates(split)]
    if any(feature.treatments for feature in tree.features):
        names += [feature.name for feature in tree.tested_features() if feature.can_be_invalid()]
    features = tree.features_by_name()
    return [features[name] for name in dict.fromkeys(names)]


def _field(wording: Wording, feature: Feature, is_listed: bool) -> Field:
    """A column that is tested only for presence keeps its categories, which may be names, to itself."""
    name = feature.name
    treated = [own.category for own in feature.treatments if own.category is not None]
    field = Field(name, wording.name(name), feature.kind, treatments=feature.treatments)
    if feature.kind == "categorical":
        categories = dict.fromkeys([*feature.categories, *treated] if is_listed or feature.treatments else [])
        # Only a program can give Python's None or NaN as a category. An empty field is missing, as an empty cell is.
        blanks = BLANK_CATEGORIES.values() if feature.blank else ()
        field.options = [(own, wording.names.category(name, own)) for own in categories if own not in blanks]
        return field
    notation: Notation = wording.features[name].notation
    field.kind = notation.moment or feature.kind
    field.markers = (*(notation.missing or ()), *treated)
    field.prefix = notation.prefix
    field.unit = notation.unit
    field.is_whole = notation.whole or notation.flag
    field.is_flag = notation.flag
    field.has_decimal_comma = notation.decimal == ","
    return field


def _fork(wording: Wording, node: Node) -> Fork:
    assert node.split is not None
    fork = Fork(node.split, node.children)
    if node.split.missing is None:
        fork.shares = list(wording.tree.missing_shares(node) or ())
    feature = wording.features[node.split.feature]
    fork.printed = [wording.conditions.boundary(cut, feature) for cut in thresholds_of(node.split)]
    return fork


def _end(wording: Wording, node: Node) -> End:
    answer = wording.outcome.answer(node)
    text = "" if answer is None else wording.answer(answer)
    return End(answer, text, _weights(wording, node) if wording.outcome.answer_field == "label" else [])


def _weights(wording: Wording, node: Node) -> list[tuple[int, float]]:
    """As `Answers.shares` has them: an empty node has its parent's, and one without counts is sure of its label."""
    label = None
    while True:
        held = node.proba or node.counts or ()
        if found := [(at, amount) for at, amount in zip(positions(held), amounts(held), strict=True) if amount > 0]:
            return found
        label = label if node.label is None else node.label
        if node.counts is None or not node.id:
            return [] if label is None else [(label, 1.0)]
        node = wording.tree.nodes[wording.parents[node.id]]


def _quantity(wording: Wording) -> Quantity:
    """It is read off a number that the tree's own wording has written, such as "$0.7778"."""
    prefix, decimals, unit = re.split(r"0\.(7*8)", wording.answer(7 / 9), maxsplit=1)
    return Quantity(prefix, unit, len(decimals))
