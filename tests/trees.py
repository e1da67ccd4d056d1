"""Trees made by hand or at random, without the learner."""

import random

from hypothesis import strategies as st

import treeviz
from treeviz.model.splits import Categories, Presence, Threshold
from treeviz.model.tree import Feature, Node, Tree, in_preorder

AWKWARD = [
    "R&D <5",
    "<b>",
    "C:\\new\\",
    "a:b",
    "node",
    "cost_$_per_$",
    "_x",
    "#let",
    "</script>",
    "&lt;",
    '"q" \\N ]]>',
]

names = st.one_of(
    st.sampled_from(
        [*AWKWARD, "湿度", "是否戴眼镜（平时）", "한국어", "two\nlines", "x" * 90, "a long name in words " * 4]
    ),
    st.text("abcWM il_-/.,0189湿度é", min_size=1, max_size=18),
)


def grow(splits, classes=("no", "yes"), features=("a", "b"), categories=("p", "q", "r"), seed=0, deep=0.0):
    """A consistent tree with this many splits. `deep` is the chance that the newest leaf is the next to split."""
    chance = random.Random(seed)
    kinds = [
        Feature(name, "categorical", tuple(categories)) if i % 2 else Feature(name, "numeric")
        for i, name in enumerate(features)
    ]
    shapes, leaves = [(None, ())], [0]
    for _ in range(splits):
        at = leaves.pop(-1 if chance.random() < deep else chance.randrange(len(leaves)))
        feature = chance.choice(kinds)
        if feature.kind == "categorical":
            split, count = Categories(feature.name, tuple((name,) for name in categories)), len(categories)
        elif chance.random() < 0.1:
            split, count = Presence(feature.name), 2
        else:
            split, count = Threshold(feature.name, round(chance.uniform(-50, 50), 2)), 2
        shapes[at] = (split, tuple(range(len(shapes), len(shapes) + count)))
        leaves += shapes[at][1]
        shapes += [(None, ())] * count
    nodes = {}
    for key in reversed(range(len(shapes))):
        split, children = shapes[key]
        counts = [chance.choice([0, 0, 1, 7, 250]) for _ in classes]
        if children:
            counts = [sum(column) for column in zip(*(nodes[child].counts for child in children), strict=True)]
        label = counts.index(max(counts))
        nodes[key] = Node(key, split, children, label=label, samples=sum(counts), counts=tuple(counts))
    tree = Tree(
        task="classification", target="y", classes=tuple(classes), features=tuple(kinds), nodes=in_preorder(nodes)
    )
    return treeviz.Tree(tree)


def chain(depth):
    """Splits on x at 0.5, 1.5, ..., each shedding one row to a leaf."""
    nodes = []
    for level in range(depth):
        rows = depth + 1 - level
        counts = ((rows + 1 - level % 2) // 2, (rows + level % 2) // 2)
        split = Threshold("x", level + 0.5)
        nodes.append(Node(2 * level, split, (2 * level + 1, 2 * level + 2), label=0, samples=rows, counts=counts))
        nodes.append(Node(2 * level + 1, label=level % 2, samples=1, counts=(1 - level % 2, level % 2)))
    nodes.append(Node(2 * depth, label=depth % 2, samples=1, counts=(1 - depth % 2, depth % 2)))
    features = (Feature("x", "numeric"),)
    return treeviz.Tree(Tree(task="classification", classes=("even", "odd"), features=features, nodes=tuple(nodes)))


def trees(most_splits=25):
    return st.builds(
        grow,
        splits=st.integers(0, most_splits),
        classes=st.lists(names, min_size=1, max_size=12, unique=True),
        features=st.lists(names, min_size=1, max_size=4, unique=True),
        categories=st.lists(names, min_size=2, max_size=11, unique=True),
        seed=st.integers(0, 1000),
        deep=st.sampled_from([0.0, 0.5, 0.95]),
    )
