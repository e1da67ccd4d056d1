import csv

import numpy as np

import treeviz

FEATURE, OTHER = "</script><b>", "$a$ & `b` \"c\" 'd' {}"
CLASSES = ("<img src=x onerror=alert(1)>", "R&D <5 &lt;")
CATEGORIES = ("<!--", "]]></style>")


def write_awkward_table(path):
    """Its tree splits on FEATURE, and then on OTHER."""
    rows = [(CATEGORIES[0], "u", CLASSES[0]), (CATEGORIES[0], "v", CLASSES[0])] * 3
    rows += [(CATEGORIES[1], "u", CLASSES[1])] * 4 + [(CATEGORIES[1], "v", CLASSES[0])] * 2
    rows += [(CATEGORIES[0], "u", CLASSES[0])] * 4
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([(FEATURE, OTHER, "</title><i>"), *rows])
    return path


def grown(nodes, seed=0):
    """A two-way tree of so many nodes, or the odd number below."""
    random = np.random.default_rng(seed)
    table = {f"x{index}": random.normal(size=max(4 * nodes, 100)).round(3) for index in range(4)}
    table["y"] = np.where(table["x0"] + 2 * random.normal(size=len(table["x0"])) > 0, "up", "down")
    return treeviz.fit(table, algorithm="cart", prune=False, max_leaves=(nodes + 1) // 2)


def chain(depth):
    nested = "end"
    for level in reversed(range(depth)):
        nested = {f"q{level}": {"no": "stop", "yes": nested}}
    return treeviz.from_model(nested)
