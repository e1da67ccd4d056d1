"""How XGBoost's trees answer together: each objective's link, and the base score that goes with it."""

from collections.abc import Sequence
from math import log
from typing import Any

from treeviz.importers.common.checked import item, numbers
from treeviz.importers.libraries.xgboost.document import Learner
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
    learner: Learner, terms: Sequence[Term], scores: Sequence[int], measure: str | None, is_regressor: bool
) -> Combination:
    """`scores` are the positions of the classes or outputs that `terms` add to."""
    objective, sizes = learner.objective.name, learner.learner_model_param
    how = Combination(tuple(terms), "sum", (0.0,) * len(scores), importance=IMPORTANCES.get(measure, "mean_gain"))
    link = next((link for link, names in OBJECTIVES.items() if objective in names), None)
    if link is None or (link == "softmax") != (sizes.num_class > 1):
        return how._replace(obstacle=f"XGBoost's objective {objective!r}")
    if is_regressor and objective == "multi:softprob":
        return how._replace(obstacle=f"XGBoost's objective {objective!r} in a regressor")
    saved = numbers(str(sizes.base_score).strip("[]").split(","), float)
    base = tuple(_margin(item(saved, score if len(saved) > 1 else 0, "base score"), link) for score in scores)
    how = how._replace(base=base, link=link)
    if objective == "binary:hinge":
        return how._replace(inverse=_step) if is_regressor else how
    # XGBClassifier takes the second class where the prediction is above a half, whatever the objective.
    return how._replace(cut=_margin(0.5, link))


def _step(scores: Any) -> Any:
    """The hinge's prediction: 1 for a positive score, and otherwise 0."""
    return (scores > 0).astype(float)


def _margin(prediction: float, link: Link) -> float:
    """The base score is saved as a prediction, except under softmax."""
    if link == "logistic":
        share = min(max(prediction, LEAST), 1 - LEAST)
        return log(share / (1 - share))
    return log(max(prediction, 1e-300)) if link == "exp" else prediction
