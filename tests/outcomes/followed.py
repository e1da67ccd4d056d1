"""Seeded tables of people who were followed until an event, or until they were lost from view."""

import numpy as np

# `step` rounds the times up, which ties them. The weights are whole, so that R can repeat the rows instead.
CASES = [
    {"seed": 0, "rows": 240},
    {"seed": 1, "rows": 300, "step": 60},
    {"seed": 2, "rows": 200, "step": 1, "longest": 300},
    {"seed": 3, "rows": 60, "step": 20, "longest": 1e6},
    {"seed": 4, "rows": 220, "step": 10, "weighted": True},
    {"seed": 5, "rows": 260, "step": 5, "gaps": 0.15},
]
LIMITS = {"max_depth": 3, "min_leaf": 8, "prune": False}
AT = 120


def followed(seed=0, rows=300, step=0, longest=1200, weighted=False, gaps=0.0):
    random = np.random.default_rng(seed)
    age = random.integers(30, 90, rows).astype(float)
    marker = random.normal(size=rows).astype(np.float32).astype(float)
    stage = random.integers(1, 5, rows).astype(float)
    life = random.exponential(700 * np.exp(-0.9 * (age > 62) - 0.5 * marker - 0.2 * stage))
    end = random.uniform(0, longest, rows)
    days = np.minimum(life, end)
    marker[random.random(rows) < gaps] = np.nan
    table = {"age": age, "marker": marker, "stage": stage}
    table |= {"w": random.integers(1, 4, rows).astype(float)} if weighted else {}
    return table | {"days": np.ceil(days / step) * step if step else days, "died": (life <= end).astype(int)}


def features(table):
    return np.column_stack([table[name] for name in ("age", "marker", "stage")])


def records(table):
    """The target as scikit-survival takes it."""
    return np.array(list(zip(table["died"] > 0, table["days"], strict=True)), [("died", bool), ("days", float)])


def grouping(leaves):
    """Each row's group, numbered by first appearance."""
    order = {}
    return [order.setdefault(leaf, len(order)) for leaf in np.asarray(leaves).tolist()]
