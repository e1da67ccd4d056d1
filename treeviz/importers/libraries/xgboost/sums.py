"""How XGBoost's trees answer together: each objective's link, and the base score that goes with it."""

from collections.abc import Mapping, Sequence
from math import log
from typing import Any

from treeviz.model.ensemble import Combination, Importance, Term
from treeviz.model.origin import Link

OBJECTIVES: dict[Link, tuple[str, ...]] = {
    "identity": (
        "reg:squarederror", "reg:linear", "reg:squaredlogerror", "reg:pseudohubererror", "reg:absoluteerror",
        "reg:quantileerror", "rank:pairwise", "rank:ndcg", "rank:map", "binary:logitraw", "binary:hinge",
    ),
    "logistic": ("binary:logistic", "reg:logistic"),
    "softmax": ("multi:softprob", "multi:softmax"),
    "exp": ("count:poisson", "reg:gamma", "reg:tweedie", "survival:cox", "survival:aft"),
}  # fmt: skip
IMPORTANCES: dict[str | None, Importance] = {
    None: "mean_gain",
    "gain": "mean_gain",
    "weight": "splits",
    "cover": "mean_cover",
    "total_gain": "total_gain",
    "total_cover": "total_cover",
}
# How near XGBoost lets a base probability come to 0 or 1.
LEAST = 1e-6


def combination(
    learner: Mapping[str, Any], terms: Sequence[Term], scores: Sequence[int], measure: str | None
) -> Combination:
    """`scores` are the positions of the classes or outputs that `terms` add to."""
    objective = learner["objective"]["name"]
    how = Combination(tuple(terms), "sum", (0.0,) * len(scores), importance=IMPORTANCES.get(measure, "mean_gain"))
    link = next((link for link, names in OBJECTIVES.items() if objective in names), None)
    if link is None or (link == "softmax") != (int(learner["learner_model_param"]["num_class"]) > 1):
        return how._replace(obstacle=f"XGBoost's objective {objective!r}")
    # One number before 3.1, and since then a list with one for each class or output.
    saved = [float(part) for part in str(learner["learner_model_param"]["base_score"]).strip("[]").split(",")]
    base = tuple(_margin(saved[score] if len(saved) > 1 else saved[0], link) for score in scores)
    # XGBClassifier takes the second class where the prediction is above a half, whatever the objective.
    cut = 0.0 if objective == "binary:hinge" else _margin(0.5, link)
    return how._replace(base=base, link=link, cut=cut)


def _margin(prediction: float, link: Link) -> float:
    """The base score is saved as a prediction, except under softmax."""
    if link == "logistic":
        share = min(max(prediction, LEAST), 1 - LEAST)
        return log(share / (1 - share))
    return log(max(prediction, 1e-300)) if link == "exp" else prediction
