"""Random trees with every kind of split, rows that sit on their edges, and a plain one-row router."""

import math
from collections import defaultdict

import numpy as np
from hypothesis import strategies as st

from treeviz.model.columns import MISSING, UNSEEN
from treeviz.model.splits import Categories, Presence, Threshold, branch_count
from treeviz.model.tree import Feature, Node, Tree, in_preorder

AWKWARD = ("R&D <5", "it's", 'say "hi"', "C:\\new\\", "两\n行", "1", "'; DROP TABLE t; --")
FEATURES = (Feature('a "b"', "numeric"), Feature("select", "numeric"), Feature("it's {c}", "categorical", AWKWARD))
CLASSES = ("=no'", "是", "None")
THRESHOLDS = [0.0, 0.15, float(np.float32(0.15)), 2.5, -1.0, 1e-5, 3.4e38, 1e300]
NUMBERS = [math.nan, 1e-36, 0.150000013, 0.150000014, 2.5000001, 2.5000002, 3.5e38, -1e301]
NUMBERS += [
    near for edge in THRESHOLDS for near in (edge, math.nextafter(edge, -math.inf), math.nextafter(edge, math.inf))
]


@st.composite
def splits(draw):
    feature = draw(st.sampled_from(FEATURES))
    if draw(st.integers(0, 7)) == 0:
        return Presence(feature.name)
    if feature.kind == "numeric":
        return Threshold(
            feature.name,
            draw(st.sampled_from(THRESHOLDS)),
            missing=draw(st.sampled_from([None, 0, 1])),
            op=draw(st.sampled_from(["<=", "<"])),
            precision=draw(st.sampled_from(["float64", "float32"])),
            zero_is_missing=draw(st.integers(0, 4)) == 0,
        )
    count = draw(st.integers(2, 4))
    places = [draw(st.integers(-1, count - 1)) for _ in AWKWARD]
    groups = tuple(tuple(name for name, at in zip(AWKWARD, places, strict=True) if at == own) for own in range(count))
    route = st.sampled_from([None, None, *range(count)])
    return Categories(feature.name, groups, missing=draw(route), other=draw(route))


@st.composite
def trees(draw):
    """Grown by splitting a leaf, often the newest, so that some trees are deep."""
    tests, children, leaves = {}, {}, [0]
    for _ in range(draw(st.integers(0, 14))):
        key = leaves.pop(draw(st.sampled_from([-1, -1, -1, 0])))
        first = 1 + sum(map(len, children.values()))
        tests[key] = draw(splits())
        children[key] = tuple(range(first, first + branch_count(tests[key])))
        leaves += draw(st.permutations(children[key]))
    counted, counts, nodes = draw(st.integers(0, 3)) > 0, {}, {}
    for key in sorted([*leaves, *tests], reverse=True):
        if key in tests:
            counts[key] = tuple(map(sum, zip(*(counts[child] for child in children[key]), strict=True)))
        else:
            counts[key] = tuple(float(draw(st.sampled_from([0, 0, 1, 2, 5]))) for _ in CLASSES)
        known = {"counts": counts[key], "samples": sum(counts[key])} if counted else {}
        nodes[key] = Node(key, tests.get(key), children.get(key, ()), int(np.argmax(counts[key])), **known)
    return Tree(task="classification", classes=CLASSES, features=FEATURES, nodes=in_preorder(nodes))


def random_rows(count=120):
    random = np.random.default_rng(0)
    codes = [UNSEEN, MISSING, *range(len(AWKWARD))]
    return {own.name: random.choice(NUMBERS if own.kind == "numeric" else codes, count) for own in FEATURES}


def plain_branch(split, value, is_category):
    absent = value == MISSING if is_category else math.isnan(value)
    if absent or (isinstance(split, Threshold) and split.zero_is_missing and abs(value) <= 1.0000000180025095e-35):
        return split.missing
    if isinstance(split, Presence):
        return 0
    if isinstance(split, Threshold):
        with np.errstate(over="ignore"):
            value = float(np.float32(value)) if split.precision == "float32" else value
        return int(not (value <= split.threshold if split.op == "<=" else value < split.threshold))
    found = [at for at, group in enumerate(split.groups) if value != UNSEEN and AWKWARD[value] in group]
    return found[0] if found else split.missing if split.other is None else split.other


def plain_visits(tree, columns, row):
    """Each node that a row visits, with its fraction; and the nodes that could not route it."""
    visits, shared = defaultdict(float), set()

    def visit(node, fraction):
        visits[node.id] += fraction
        if node.split:
            name = node.split.feature
            branch = plain_branch(node.split, columns[name][row].item(), name == FEATURES[2].name)
            children = [tree.nodes[child] for child in node.children]
            if branch is not None:
                return visit(children[branch], fraction)
            shared.add(node.id)
            for child in children:
                if child.samples:
                    visit(child, fraction * (child.samples / node.samples))
        return None

    visit(tree.nodes[0], 1.0)
    return dict(visits), shared


def chain(depth, deep_side):
    """Level `i` parts one value of x from the rest, and the rest go on down `deep_side`."""
    nodes = {}
    for level in range(depth):
        children = (depth + 1 + level, level + 1) if deep_side else (level + 1, depth + 1 + level)
        threshold = level + 0.5 if deep_side else depth - level - 0.5
        nodes[level] = Node(level, Threshold("x", threshold), children, 0)
        nodes[depth + 1 + level] = Node(0, label=(level if deep_side else depth - level) % 2)
    nodes[depth] = Node(0, label=depth % 2 if deep_side else 0)
    return Tree(task="classification", classes=(0, 1), features=(Feature("x", "numeric"),), nodes=in_preorder(nodes))
