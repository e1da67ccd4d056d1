"""How the members of scikit-learn's ensembles answer together."""

from math import nextafter
from typing import Any

import numpy as np

from treeviz.importers.common.source import is_a
from treeviz.model.ensemble import Combination, Term, in_turn
from treeviz.model.origin import Link

# Each link of a loss, and what the score is multiplied by first.
LINKS: dict[str, tuple[Link, float]] = {
    "IdentityLink": ("identity", 1),
    "LogLink": ("exp", 1),
    "LogitLink": ("logistic", 1),
    "HalfLogitLink": ("logistic", 2),
    "MultinomialLogit": ("softmax", 1),
}


def of_whole_trees(ensemble: Any, output: int) -> Combination:
    """Forests and bagging take the mean. AdaBoost takes a weighted vote, or a weighted median of numbers."""
    count = len(ensemble.estimators_)
    if not is_a(ensemble, "BaseWeightBoosting"):
        return Combination(in_turn(count, output=output), "mean")
    terms = tuple(
        Term(index, weight=weight) for index, weight in enumerate(ensemble.estimator_weights_[:count].tolist())
    )
    if not (classes := getattr(ensemble, "n_classes_", 0)):
        return Combination(terms, "median")
    # SAMME counts a vote as 1 for its class and -1/(K - 1) for the rest, and divides by K - 1 before its softmax.
    return Combination(terms, "vote", link="softmax", scale=classes / max(1, classes - 1) ** 2)


def of_booster(booster: Any, count: int, width: int) -> Combination:
    how = Combination(in_turn(count, width), "sum", (0.0,) * width, importance="total_gain")
    if is_a(booster, "BaseHistGradientBoosting"):
        base = booster._baseline_prediction
    else:
        # A score of exactly zero gives the second class.
        how = how._replace(importance="gain_per_row", cut=nextafter(0, -1))
        start = booster.init_
        is_constant = is_a(start, "DummyRegressor", "DummyClassifier") and start.strategy != "stratified"
        if not (is_constant or isinstance(start, str)):
            return how._replace(obstacle=f"its starting model, init={type(start).__name__}")
        base = booster._raw_predict_init(np.zeros((1, booster.n_features_in_), dtype=np.float32))
    if (name := type(booster._loss.link).__name__) not in LINKS:
        return how._replace(obstacle=f"the link {name}")
    return how._replace(base=tuple(np.ravel(base).tolist()), link=LINKS[name][0], scale=LINKS[name][1])
