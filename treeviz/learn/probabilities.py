"""Learning from another model's probabilities: each row stands once for each class, with that probability as weight."""

from dataclasses import replace

import numpy as np
from msgspec import structs

from treeviz.learn.data import Data
from treeviz.model.training import Training

# No copy of a row may weigh nothing, since the learner counts rows by their copies.
LEAST = 1e-12


def spread_over_classes(data: Data, training: Training) -> tuple[Data, Training]:
    """The rows to grow on, and the options that mean the same of them. Rows with no probabilities stay as they are."""
    if data.proba is None:
        return data, training
    classes = data.proba.shape[1]
    weights = np.maximum(data.proba[data.rows], LEAST)
    if data.weights is not None:
        weights *= data.weights[data.rows, None]
    if data.class_factors is not None:
        weights *= data.class_factors / data.class_factors[data.y[data.rows], None]
    spread = replace(
        data,
        y=np.tile(np.arange(classes, dtype=data.y.dtype), len(data.rows)),
        codes=data.codes[:, data.rows].repeat(classes, axis=1),
        rows=np.arange(weights.size),
        weights=weights.ravel(),
        proba=None,
    )
    if training.algorithm == "cart" and training.min_leaf:
        training = structs.replace(training, min_leaf=training.min_leaf * classes)
    return spread, training
