"""How LightGBM's trees answer together. The base score is in the leaves, so only the link is left to find."""

from treeviz.importers.common.checked import number
from treeviz.model.ensemble import Combination, in_turn
from treeviz.model.origin import Link

OBJECTIVES: dict[Link, tuple[str, ...]] = {
    "identity": (
        "regression", "regression_l1", "huber", "fair", "quantile", "mape", "lambdarank", "rank_xendcg", "custom",
    ),
    "logistic": ("binary", "multiclassova", "cross_entropy"),
    "softmax": ("multiclass",),
    "exp": ("poisson", "gamma", "tweedie"),
    "softplus": ("cross_entropy_lambda",),
}  # fmt: skip


def combination(objective: str, count: int, width: int, averaged: bool, classifies: bool, measure: str) -> Combination:
    """`objective` is the saved line, such as "binary sigmoid:1"."""
    name, *settings = objective.split()
    how = Combination(in_turn(count, width), "mean" if averaged else "sum", (0.0,) * width)
    how = how._replace(importance="total_gain" if measure == "gain" else "splits")
    link = next((link for link, names in OBJECTIVES.items() if name in names), None)
    if link is None or (classifies and link not in ("logistic", "softmax")):
        return how._replace(obstacle=f"LightGBM's objective {name!r}" + (" in a classifier" if link else ""))
    scale = next((number(own.partition(":")[2], float) for own in settings if own.startswith("sigmoid:")), 1.0)
    return how._replace(link="square" if "sqrt" in settings and link == "identity" else link, scale=scale)
