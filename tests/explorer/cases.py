"""Seeded random trees with every way of routing a row, rows on their edges, and typing those into the form."""

import json
import math
import random

import numpy as np
from msgspec.structs import replace

import treeviz
from treeviz.model import storage
from treeviz.model.notation import Notation
from treeviz.model.splits import Categories, Presence, Ranges, Surrogate, Threshold, branch_count
from treeviz.model.treatments import Treatment
from treeviz.model.tree import Feature, Node, Tree, in_preorder

THRESHOLDS = (0.0, 0.15, float(np.float32(0.15)), 2.5, -1.0, 1e-5, 3.4e38)
NEAR = [near for at in THRESHOLDS for near in (at, math.nextafter(at, -math.inf), math.nextafter(at, math.inf))]
NUMBERS = [*map(repr, [*NEAR, 1e-36, 0.150000013, 0.150000014, 2.5000001, 2.5000002, 3.5e38, 7.0]), "-999", "-999.0"]
# 2024-02-29, noon of that day, and 1969-12-31.
DAYS = (19782.0, 19782.5, -1.0)
DATES = ["2024-02-28", "2024-02-29", "2024-02-29 12:00", "2024-02-29 12:00:01", "2024/3/1", "1969-12-31", "1970-01-01"]
KINDS = ("R&D <5", "it's", "constructor", "两", "1")
GRADES = ("low", "mid", "high")
UNSEEN, TREATED = "never seen", "outlier"
FEATURES = (
    Feature("__proto__", "numeric"),
    Feature("dose", "numeric", notation=Notation(missing=("-999",))),
    Feature("seen on", "date"),
    Feature("kind", "categorical", KINDS),
    Feature("grade", "categorical", GRADES, Notation(ordered=True)),
)
CELLS = {
    "__proto__": NUMBERS,
    "dose": NUMBERS,
    "seen on": DATES,
    "kind": [*KINDS, UNSEEN, TREATED],
    "grade": [*GRADES, UNSEEN],
}
TREATMENTS = {
    "dose": (
        Treatment("range", "value", low=2.5000001, value=0.15),
        Treatment("range", "missing", high=-1.0),
        Treatment("range", "invalid", low=1e-5, high=1e-5),
    ),
    "__proto__": (Treatment("fraction", "missing"), Treatment("range", "value", low=2.0, value=-1.0)),
    "kind": (Treatment("category", "value", category=TREATED, value="两"), Treatment("unseen", "invalid")),
    "grade": (Treatment("unseen", "missing"), Treatment("category", "invalid", category="high")),
}

# Types each row into the fields, as a reader would, and gives the answer and the cards on the path.
TYPE_ROWS = """(rows) => rows.map((row) => {
    for (const label of document.querySelectorAll("#fields label")) {
        const [field, text] = [label.control, new Map(row).get(label.textContent) ?? ""];
        const options = text ? [...field.options ?? []] : [];
        field.value = (options.find((own) => own.text === text) ?? options.at(-1))?.value ?? text;
    }
    document.getElementById("case-form").dispatchEvent(new Event("input"));
    const ends = [...document.querySelectorAll(".treeviz-leaf:not(.off-path)")].map((own) => Number(own.dataset.node));
    return { ...JSON.parse(document.getElementById("answer").dataset.answer), ends };
})"""


def _test(chance, plain=False):
    feature = chance.choice(FEATURES)
    if feature.kind == "categorical":
        count = chance.randint(2, 3)
        places = {name: chance.randint(-1, count - 1) for name in feature.categories}
        groups = tuple(tuple(name for name in places if places[name] == branch) for branch in range(count))
        routes = [None, None, *range(count)]
        return Categories(feature.name, groups, missing=chance.choice(routes), other=chance.choice(routes))
    thresholds = DAYS if feature.kind == "date" else THRESHOLDS
    if not plain and chance.random() < 0.2:
        missing = chance.choice([None, 0, 2, 3])
        return Ranges(feature.name, tuple(sorted(chance.sample(thresholds, 2))), missing, bool(missing))
    return Threshold(
        feature.name,
        chance.choice(thresholds),
        missing=chance.choice([None, None, 0, 1]),
        op=chance.choice(["<=", "<"]),
        precision=chance.choice(["float64", "float32"]),
        zero_is_missing=chance.random() < 0.2,
    )


def _split(chance):
    if chance.random() < 0.08:
        return Presence(chance.choice(FEATURES).name)
    split = _test(chance)
    stops = [None, None, None, "answer", "answer", "abstain"]
    if isinstance(split, Ranges):
        return split
    if split.missing is None:
        split = replace(split, missing_stop=chance.choice(stops))
    if isinstance(split, Categories) and split.other is None:
        split = replace(split, other_stop=chance.choice(stops))
    targets = [*range(branch_count(split))] * 4 + ["answer", "abstain"]
    others = (_test(chance, plain=True) for _ in range(chance.choice([0, 0, 1, 2])))
    surrogates = (Surrogate(own, tuple(chance.choices(targets, k=branch_count(own)))) for own in others)
    return replace(split, surrogates=tuple(surrogates))


def random_tree(seed):
    """Every third predicts numbers, every fourth has value rules, and every fifth has no counts."""
    chance = random.Random(seed)
    splits, children, leaves = {}, {}, [0]
    for _ in range(chance.randint(3, 9)):
        key = leaves.pop(chance.choice([0, 0, -1]))
        first = 1 + sum(map(len, children.values()))
        splits[key] = _split(chance)
        children[key] = tuple(range(first, first + branch_count(splits[key])))
        leaves += children[key]
    counts, nodes = {}, {}
    for key in sorted([*leaves, *splits], reverse=True):
        below = [counts[child] for child in children.get(key, ())] or [chance.choices([0, 0, 1, 2, 5], k=3)]
        counts[key] = tuple(float(sum(own)) for own in zip(*below, strict=True))
        known = {"value": chance.uniform(-9, 9)} if seed % 3 == 2 else {"label": chance.randrange(3)}
        if seed % 5 != 4:
            known |= {"samples": sum(counts[key]), "counts": counts[key] if "label" in known else None}
        is_cut = key not in splits and chance.random() < 0.04
        nodes[key] = Node(key, splits.get(key), children.get(key, ()), truncated=is_cut, **known)
    features = [replace(own, treatments=TREATMENTS.get(own.name, ())) if seed % 4 == 3 else own for own in FEATURES]
    task = {"task": "regression"} if seed % 3 == 2 else {"task": "classification", "classes": ("no", "yes", "maybe")}
    tree = Tree(features=tuple(features), nodes=in_preorder(nodes), **task)
    return treeviz.Tree(storage.decode(storage.encode(tree)))


def random_rows(seed, count=150):
    chance = random.Random(seed)
    return [
        {name: None if chance.random() < 0.2 else chance.choice(cells) for name, cells in CELLS.items()}
        for _ in range(count)
    ]


def typed(evaluate, rows):
    """What the open form makes of each row. `evaluate` runs a script in the page."""
    pairs = [[[name, None if cell is None else str(cell)] for name, cell in row.items()] for row in rows]
    return evaluate(f"({TYPE_ROWS})({json.dumps(pairs)})")


def assert_agreement(found, tree, rows, **reading):
    """The page's answers and probabilities are those of `predict`. Gives how many rows have an answer."""
    table = {name: [row[name] for row in rows] for name in rows[0]}
    wanted = tree.predict(table, **reading).tolist()
    classes = list(tree.model.labels()) if tree.model.task == "classification" else []
    if not classes:
        answers = [math.nan if own["answer"] is None else own["answer"] for own in found]
        np.testing.assert_allclose(answers, wanted, rtol=1e-12, atol=1e-12)
    else:
        assert [None if own["answer"] is None else classes[own["answer"]] for own in found] == wanted
        if any(node.counts for node in tree.model.nodes):
            shares = [own.get("probabilities", [math.nan] * len(classes)) for own in found]
            np.testing.assert_allclose(shares, tree.predict_proba(table, **reading), atol=1e-12)
    return sum(own["answer"] is not None for own in found)
