"""Trees that are written as text on nodes and branches: the common ground of dicts, DOT files and printed trees."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError, listing
from treeviz.importers.common.source import OpenedModel, numbered, text_of
from treeviz.importers.handmade.labels.conditions import (
    ON_BRANCH,
    OPPOSITE,
    Key,
    Test,
    category_test,
    comparison,
    numeric_test,
)
from treeviz.importers.handmade.labels.holding import with_remarks
from treeviz.importers.handmade.labels.remarks import Remark
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories, Presence, Ranges, Threshold
from treeviz.model.tree import Feature, Label, Node, Tree, in_preorder
from treeviz.notes import note, warn

# A subtree that is named twice is drawn twice, so a short text can stand for a huge tree.
MAX_NODES = 500_000

POSITION = re.compile(r"[xX]\[(\d{1,9})\]")
Task = Literal["classification", "regression", "score"]


class TextNode(NamedTuple):
    """A node: a feature with the text and position of each branch, or a leaf's label."""

    text: Label
    branches: Sequence[tuple[Key, Any]] = ()
    remarks: Sequence[Remark] = ()
    # Of a leaf that says what kind of answer it is.
    task: Task | None = None
    truncated: bool = False
    # Of a split whose source gives its test exactly, so that the text of its branches is not read.
    test: Test | None = None

    @property
    def is_leaf(self) -> bool:
        return not self.branches and not self.truncated


def check_size(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise ModelError(f"it has more nodes than the limit of {MAX_NODES:,}")


def walk(root: Any, describe: Callable[[Any], TextNode], inside: Callable[[Any], Any] | None = None) -> list[TextNode]:
    """The nodes under `root`. `describe` gives one, with the objects beneath it in place of positions.

    Where those objects only wrap the user's own, `inside` gives that, so that a cycle is still seen.
    """
    written = [TextNode("")]
    # Objects still to read, each with its place in `written`. A place of -1 marks the end of the object's subtree.
    pending = [(root, 0)]
    above: set[object] = set()
    while pending:
        source, place = pending.pop()
        own = inside(source) if inside else source
        identity = (own,) if isinstance(own, str | int) else id(own)
        if place < 0:
            above.remove(identity)
            continue
        if identity in above:
            raise ModelError("it contains itself, so it is not a tree")
        above.add(identity)
        node = describe(source)
        places = list(enumerate(node.branches, len(written)))
        check_size(len(written) + len(places))
        written[place] = node._replace(branches=[(key, index) for index, (key, _) in places])
        written += [TextNode("")] * len(places)
        pending += [(source, -1), *((child, index) for index, (_, child) in reversed(places))]
    return written


def build(written: Sequence[TextNode], origin: Origin, whole_steps: bool = False, weighted: bool = False) -> Tree:
    """The tree of these nodes, of which the root is first. Each node's `source_id` is its position among them.

    With `whole_steps`, `≤ 3` and `≥ 4` are a threshold. With `weighted`, class counts are weights.
    """
    tests = _tests(written, whole_steps)
    leaves = [node for node in written if node.is_leaf]
    task = _task(leaves)
    classes = {text_of(node.text): node.text for node in leaves} if task == "classification" else {}
    position = {name: index for index, name in enumerate(sorted(classes, key=lambda name: _rank(classes[name])))}
    nodes = []
    for index, own in enumerate(written):
        node = Node(index, source_id=index, truncated=own.truncated)
        if test := tests.get(index):
            node = replace(node, split=test.split, children=tuple(own.branches[place][1] for place in test.order))
        elif classes and not own.truncated:
            node = replace(node, label=position[text_of(own.text)])
        elif not own.truncated:
            node = replace(node, value=float(own.text))
        nodes.append(node)
    tree = Tree(
        task=task,
        classes=tuple(classes[name] for name in position),
        features=_features(list(tests.values())),
        origin=origin,
        nodes=in_preorder(nodes),
    )
    return with_remarks(tree, [written[node.source_id or 0].remarks for node in tree.nodes], weighted)


def opened(tree: Tree) -> OpenedModel:
    """A built tree as a model. Features that are all written `X[1]` are columns by position."""
    tree = replace(tree, nodes=tuple(replace(node, source_id=None) for node in tree.nodes))
    names, features = feature_names([feature.name for feature in tree.features])
    if len(set(names.values())) < len(names):
        raise ModelError(f"it writes one column in two ways, among {listing(names, 6)}")
    own = {names[feature.name]: replace(feature, name=names[feature.name]) for feature in tree.features}
    by_position = any(old != new for old, new in names.items())
    if by_position:
        nodes = (
            replace(n, split=replace(n.split, feature=names[n.split.feature])) if n.split else n for n in tree.nodes
        )
        listed = tuple(own.get(name) or Feature(name, "numeric") for name in features)
        tree = replace(tree, features=listed, nodes=tuple(nodes))
    warn_if_cut(sum(node.truncated for node in tree.nodes))
    return OpenedModel(lambda member, output: tree, all_features=not by_position)


def warn_if_cut(cut: int) -> None:
    if cut:
        warn(f"the source leaves out {cut:,} of the tree's branches; a row that takes one gets no answer")


def feature_names(tested: Sequence[str]) -> tuple[dict[str, str], list[str]]:
    """The name to use for each tested feature, and the names of all features. `X[2]` is the third of x0, x1, x2."""
    found = {name: POSITION.fullmatch(name) for name in tested}
    positions = {name: int(match[1]) for name, match in found.items() if match}
    if len(positions) < len(found):
        return {name: name for name in found}, list(found)
    features = numbered(max(positions.values(), default=-1) + 1)
    return {name: features[position] for name, position in positions.items()}, features


def typed_labels(written: Sequence[TextNode]) -> list[TextNode]:
    """The nodes with their printed answers as numbers or truth values, if all of them are. 007 stays text."""
    texts = {str(node.text) for node in written if node.is_leaf}
    plain = {text: text.replace("−", "-") for text in texts}
    labels: dict[str, Label] = {text: text for text in texts}
    if texts <= {"True", "False"}:
        labels = {text: text == "True" for text in texts}
    elif all(re.fullmatch(r"0|-?[1-9]\d{0,17}", text) for text in plain.values()):
        labels = {text: int(plain[text]) for text in texts}
    elif all(re.fullmatch(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?(?:e[-+]?\d\d?)?", text) for text in plain.values()):
        labels = {text: float(plain[text]) for text in texts}
    return [node._replace(text=labels[str(node.text)]) if node.is_leaf else node for node in written]


def _task(leaves: Sequence[TextNode]) -> Task:
    if not all(type(leaf.text) in (int, float) for leaf in leaves):
        return "classification"
    if stated := next((leaf.task for leaf in leaves if leaf.task), None):
        return stated
    return "regression" if any(float(leaf.text) % 1 for leaf in leaves) else "classification"


def _rank(label: Label) -> tuple[bool, Any]:
    return isinstance(label, str), label


def _tests(written: Sequence[TextNode], whole_steps: bool) -> dict[int, Test]:
    """The test of each split, by its position."""
    exact = {index: node.test for index, node in enumerate(written) if node.test}
    asked = {
        index: (str(node.text), [key for key, _ in node.branches])
        for index, node in enumerate(written)
        if node.branches and not node.test
    }
    tests = {index: numeric_test(*own, whole_steps) or category_test(*own) for index, own in asked.items()}
    # Bands such as "<=30", "31-40" and ">40" are categories, even at a node that has only two of them.
    categorical = {test.feature.name for test in tests.values() if test.feature.kind == "categorical"}
    for index, test in tests.items():
        if isinstance(test.split, Threshold | Ranges) and test.feature.name in categorical:
            tests[index] = category_test(*asked[index])
    thresholds = (asked[index] for index, test in tests.items() if isinstance(test.split, Threshold))
    if unsettled := next((own for own in thresholds if _leaves_equality_open(own[1])), None):
        note(f"the branches of {unsettled[0]!r} do not say which takes a value on the threshold, so the lower does")
    return dict(sorted((tests | exact).items()))


def _leaves_equality_open(keys: Sequence[Key]) -> bool:
    """Whether two branches are such as `< 3` and `> 3`, or `<= 3` and `>= 3`."""
    if sum(sign in str(key) for key in keys for sign in ("=", "≤", "≥")) == 1:
        return False
    one, other = (comparison(str(key), ON_BRANCH) for key in keys)
    return bool(one and other and one.number == other.number and OPPOSITE[one.sign] != other.sign)


def _features(tests: Sequence[Test]) -> tuple[Feature, ...]:
    features: dict[str, Feature] = {}
    categories: dict[str, dict[str, None]] = {}
    for split, _, feature in tests:
        # A test for presence does not show what kind of feature it is.
        if feature.name not in features or not isinstance(split, Presence):
            features[feature.name] = feature
        if isinstance(split, Categories):
            known = categories.setdefault(feature.name, dict.fromkeys(feature.categories))
            known.update((name, None) for group in split.groups for name in group)
    return tuple(replace(feature, categories=tuple(categories.get(name, ()))) for name, feature in features.items())
