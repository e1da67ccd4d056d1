"""Seeded tables, and plain ways to look at a tree."""

import numpy as np

from treeviz.model import storage


def numbers(seed, rows=300, columns=4, classes=3):
    """Numbers without ties, exact as 32-bit floats, and noisy classes; or a noisy number for 0 classes."""
    random = np.random.default_rng(seed)
    x = np.stack([random.permutation(4 * rows)[:rows] / 256 for _ in range(columns)], axis=1)
    z = (x - x.mean()) / x.std()
    signal = z[:, 0] + z[:, 1] * z[:, -1] + random.normal(0, 0.5, rows)
    if not classes:
        return x, signal
    return x, np.searchsorted(np.quantile(signal, np.arange(1, classes) / classes), signal)


def mixed(seed, rows=200, classes=3, gaps=0.1):
    """A dict of columns: numbers with ties, categories, missing cells, and a target that depends on them all."""
    random = np.random.default_rng(seed)
    table, signal = {}, random.normal(0, 0.6, rows)
    for index in range(6):
        if index % 2:
            codes = random.integers(0, 2 + index, rows)
            signal += random.normal(0, 0.7, 2 + index)[codes]
            cells = [f"v{code}" for code in codes]
        else:
            values = random.normal(0, 1, rows).round(index // 2)
            signal += values * random.normal(0, 0.7)
            cells = (values + 0.0).tolist()
        table[f"c{index}"] = [
            None if gap else cell for cell, gap in zip(cells, random.random(rows) < gaps, strict=True)
        ]
    edges = np.quantile(signal, np.arange(1, max(classes, 1)) / max(classes, 1))
    table["y"] = [f"k{code}" for code in np.searchsorted(edges, signal)] if classes else signal.tolist()
    return table


def outline(tree):
    """Each node's test and prediction, in preorder."""
    return [(node.feature, node.threshold, len(node.children), node.prediction) for node in tree.nodes]


def leaves(tree):
    return [node for node in tree.nodes if node.is_leaf]


def sound(tree):
    """The tree, once it has come through model.json, and so through the model's checks, unchanged."""
    assert storage.decode(storage.encode(tree.model)) == tree.model
    return tree
