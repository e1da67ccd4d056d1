"""Trees that are written as text on nodes and branches: the common ground of dicts, DOT files and printed trees."""

import re
from collections.abc import Callable, Sequence
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import OpenedModel, numbered, text_of
from treeviz.importers.handmade.labels.conditions import NUMBER as NUMBER
from treeviz.importers.handmade.labels.conditions import Key, Test, category_test, numeric_test
from treeviz.importers.handmade.labels.remarks import Remark, with_remarks
from treeviz.model.origin import Origin
from treeviz.model.splits import Categories, Presence
from treeviz.model.tree import Feature, Label, Node, Tree, in_preorder
from treeviz.notes import warn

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


def check_size(nodes: int) -> None:
    if nodes > MAX_NODES:
        raise ModelError(f"it has more nodes than the limit of {MAX_NODES:,}")


def walk(root: Any, describe: Callable[[Any], TextNode]) -> list[TextNode]:
    """The nodes under `root`. `describe` gives one, with the objects beneath it in place of positions."""
    written = [TextNode("")]
    # Objects still to read, each with its place in `written`. A place of -1 marks the end of the object's subtree.
    pending = [(root, 0)]
    above: set[object] = set()
    while pending:
        source, place = pending.pop()
        identity = (source,) if isinstance(source, str | int) else id(source)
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


def build(written: Sequence[TextNode], origin: Origin, whole_steps: bool = False) -> Tree:
    """The tree whose root is first. `source_id` is each node's position."""
    tests = _tests(written, whole_steps)
    leaves = [node for node in written if not node.branches and not node.truncated]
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
    return with_remarks(tree, [written[node.source_id or 0].remarks for node in tree.nodes])


def opened(tree: Tree) -> OpenedModel:
    """A built tree as a model. Features that are all written `X[1]` are columns by position."""
    tree = replace(tree, nodes=tuple(replace(node, source_id=None) for node in tree.nodes))
    names, features = feature_names([feature.name for feature in tree.features])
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
    """The name for each written one, and all the features. Columns without names keep their positions."""
    found = {name: POSITION.fullmatch(name) for name in tested}
    positions = {name: int(match[1]) for name, match in found.items() if match}
    if len(positions) < len(found):
        return {name: name for name in found}, list(found)
    features = numbered(max(positions.values(), default=-1) + 1)
    return {name: features[position] for name, position in positions.items()}, features


def typed_labels(written: Sequence[TextNode]) -> list[TextNode]:
    """Printed leaves as the numbers or truth values that they all are. 007 stays text."""
    texts = {str(node.text) for node in written if not node.branches and not node.truncated}
    plain = {text: text.replace("−", "-") for text in texts}
    labels: dict[str, Label] = {text: text for text in texts}
    if texts <= {"True", "False"}:
        labels = {text: text == "True" for text in texts}
    elif all(re.fullmatch(r"0|-?[1-9]\d{0,17}", text) for text in plain.values()):
        labels = {text: int(plain[text]) for text in texts}
    elif all(re.fullmatch(r"-?(?:0|[1-9]\d{0,17})(?:\.\d+)?(?:e-?\d\d?)?", text) for text in plain.values()):
        labels = {text: float(plain[text]) for text in texts}
    return [node if node.branches or node.truncated else node._replace(text=labels[str(node.text)]) for node in written]


def _task(leaves: Sequence[TextNode]) -> Task:
    if not all(type(leaf.text) in (int, float) for leaf in leaves):
        return "classification"
    stated = next((leaf.task for leaf in leaves if leaf.task), None)
    return stated or ("regression" if any(float(leaf.text) % 1 for leaf in leaves) else "classification")


def _rank(label: Label) -> tuple[bool, Any]:
    return isinstance(label, str), label


def _tests(written: Sequence[TextNode], whole_steps: bool) -> dict[int, Test]:
    asked = {i: (str(node.text), [key for key, _ in node.branches]) for i, node in enumerate(written) if node.branches}
    tests = {index: numeric_test(*own, whole_steps) or category_test(*own) for index, own in asked.items()}
    # Bands such as "<=30", "31-40" and ">40" are categories, even at a node that has only two of them.
    categorical = {test.feature.name for test in tests.values() if test.feature.kind == "categorical"}
    return {
        index: category_test(*asked[index]) if test.feature.name in categorical else test
        for index, test in tests.items()
    }


def _features(tests: Sequence[Test]) -> tuple[Feature, ...]:
    features: dict[str, Feature] = {}
    categories: dict[str, dict[str, None]] = {}
    for split, _, feature in tests:
        # A test for presence does not show what kind of feature it is.
        if feature.name not in features or not isinstance(split, Presence):
            features[feature.name] = feature
        if isinstance(split, Categories):
            categories.setdefault(feature.name, {}).update((name, None) for group in split.groups for name in group)
    return tuple(replace(feature, categories=tuple(categories.get(name, ()))) for name, feature in features.items())
