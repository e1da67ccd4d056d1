"""scikit-learn's trees."""

from math import isinf
from typing import Any

from treeviz.importers.source import Source, numbered, single
from treeviz.model.origin import Origin
from treeviz.model.splits import Presence, Threshold
from treeviz.model.tree import Feature, Node, Tree, in_preorder


def read(estimator: Any) -> Source:
    arrays = estimator.tree_
    names = [str(name) for name in getattr(estimator, "feature_names_in_", numbered(arrays.n_features))]
    classes = tuple(estimator.classes_.tolist()) if hasattr(estimator, "classes_") else ()
    rows, weights = arrays.n_node_samples.tolist(), arrays.weighted_n_node_samples.tolist()
    nodes = []
    for index, (left, right, column, threshold, missing_left, value, impurity) in enumerate(
        zip(
            arrays.children_left.tolist(),
            arrays.children_right.tolist(),
            arrays.feature.tolist(),
            arrays.threshold.tolist(),
            arrays.missing_go_to_left.tolist(),
            arrays.value[:, 0].tolist(),
            arrays.impurity.tolist(),
            strict=True,
        )
    ):
        fields: dict[str, Any] = {"samples": float(rows[index]), "weight": weights[index] if weights != rows else None}
        if classes:
            counts = tuple(round(share * weights[index], 9) for share in value)
            fields.update(counts=counts, label=value.index(max(value)))
        else:
            fields.update(value=value[0], variance=max(impurity, 0.0))
        if left >= 0:
            fields["children"] = (left, right)
            fields["split"] = (
                Presence(names[column])
                if isinf(threshold)
                else Threshold(names[column], threshold, missing=1 - missing_left, precision="float32")
            )
        nodes.append(Node(index, source_id=index, **fields))
    return single(
        Tree(
            task="classification" if classes else "regression",
            classes=classes,
            features=tuple(Feature(name, "numeric") for name in names),
            origin=Origin("scikit-learn", type(estimator).__name__, estimator.criterion),
            nodes=in_preorder(nodes),
        )
    )
