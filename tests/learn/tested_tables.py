"""Seeded tables for the learners that stop by a test, and the groups that a tree makes of one."""

import numpy as np

import treeviz

GRADES = ["none", "low", "mid", "high", "top"]


def table(seed, rows, target, gaps=0.0, weighted=False, categories=6):
    """A dict of columns. `target` is a number of classes, "ordered", "number" or "survival"."""
    random = np.random.default_rng(seed)
    grade = random.integers(0, 5, rows)
    region = random.integers(0, categories, rows)
    flag = random.integers(0, 2, rows)
    dose = random.normal(0, 1, rows)
    age = random.integers(18, 80, rows)
    signal = random.normal(0, 0.6, rows) + random.normal(0, 0.8, categories)[region] + 0.3 * grade
    signal += np.where(flag, dose, (age - 50) / 20) * 0.9
    columns = {
        "dose": dose.tolist(),
        "region": [f"r{code:02}" for code in region],
        "age": age.tolist(),
        "grade": [GRADES[code] for code in grade],
        "flag": [("no", "yes")[code] for code in flag],
        "noise": random.normal(0, 1, rows).round(1).tolist(),
    }
    for name in ("dose", "region", "grade"):
        absent = random.random(rows) < gaps * np.where(signal > 1, 1.5, 0.7)
        columns[name] = [None if gap else cell for cell, gap in zip(columns[name], absent, strict=True)]
    if target == "number":
        columns["y"] = signal.round(3).tolist()
    elif target == "survival":
        event, end = random.exponential(100 * np.exp(-signal)), random.uniform(0, 300, rows)
        columns["days"] = np.ceil(np.minimum(event, end)).astype(int).tolist()
        columns["y"] = (event <= end).astype(int).tolist()
    else:
        names = GRADES if target == "ordered" else [f"k{code}" for code in range(target)]
        edges = np.quantile(signal, np.arange(1, len(names)) / len(names))
        columns["y"] = [names[code] for code in np.searchsorted(edges, signal)]
    if weighted:
        columns["w"] = random.integers(1, 4, rows).tolist()
    return columns


def fitted(columns, algorithm, **options):
    ordered = {name: GRADES for name in ("grade", "y") if set(columns[name]) <= {*GRADES, None}}
    options |= {"time": "days"} if "days" in columns else {}
    options |= {"weights": "w"} if "w" in columns else {}
    return treeviz.fit(columns, target="y", algorithm=algorithm, ordered=ordered, **options)


def grouping(leaves):
    """A letter for each row's leaf, given out in the order of the rows, so that it ignores how nodes are numbered."""
    letters = {leaf: chr(ord("0") + at) for at, leaf in enumerate(dict.fromkeys(leaves))}
    return "".join(letters[leaf] for leaf in leaves)
