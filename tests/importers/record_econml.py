"""Records econml's fitted trees, and its own answers, in fixtures/econml.json. Run it where econml is installed.

econml is too heavy for the tests to install, so they rebuild its objects from the attributes that are recorded here.
"""

import json
from pathlib import Path

import numpy as np
from econml.cate_interpreter import SingleTreeCateInterpreter, SingleTreePolicyInterpreter
from econml.dml import LinearDML
from econml.grf import CausalForest
from econml.policy import PolicyTree

ARRAYS = (
    "children_left", "children_right", "feature", "threshold", "value", "n_node_samples", "weighted_n_node_samples",
    "n_features", "n_outputs", "node_count",
)  # fmt: skip
ATTRIBUTES = (
    "tree_", "estimators_", "honest", "n_relevant_outputs_", "include_uncertainty", "uncertainty_level", "risk_level",
)  # fmt: skip


def recorded(value):
    if isinstance(value, list):
        return list(map(recorded, value))
    if hasattr(value, "children_left"):
        return {"arrays": {name: np.asarray(getattr(value, name)).tolist() for name in ARRAYS}}
    if not hasattr(value, "__dict__"):
        return np.asarray(value).tolist()
    names = [name for name in ATTRIBUTES if hasattr(value, name)]
    own = {name: recorded(getattr(value, name)) for name in names}
    if getattr(value, "node_dict_", None):
        nodes = [{key: np.asarray(part).tolist() for key, part in node.items()} for node in value.node_dict_.values()]
        own |= {"node_dict_": nodes, "tree_model_": recorded(value.tree_model_)}
    return {"classes": [base.__name__ for base in type(value).__mro__[:-1]], "attributes": own}


def cases():
    """Each model with econml's own answer for the rows."""
    random = np.random.default_rng(0)
    X = np.column_stack([random.integers(20, 80, 900), random.normal(50, 15, 900).round(1)])
    treated = random.integers(3, size=900)
    effects = np.column_stack([np.zeros(900), (X[:, 0] - 55) / 10, (X[:, 1] - 55) / 10])
    y = effects[np.arange(900), treated] + random.normal(size=900)
    estimator = LinearDML(discrete_treatment=True, random_state=0).fit(y, treated, X=X)
    uncertain = {"include_model_uncertainty": True, "max_depth": 2, "random_state": 0}
    interpreter = SingleTreeCateInterpreter(uncertainty_level=0.1, **uncertain).interpret(estimator, X)
    policy = SingleTreePolicyInterpreter(**uncertain).interpret(estimator, X, sample_treatment_costs=0.4)
    tree = PolicyTree(max_depth=2, random_state=0).fit(X, effects)
    forest = CausalForest(n_estimators=4, max_depth=2, random_state=0).fit(X, treated == 1, y)
    rows = X[:60]
    return (
        rows,
        {
            "interpreter": (interpreter, interpreter.tree_model_.predict(rows)[:, 1]),
            "policy interpreter": (policy, policy.treat(rows)),
            "policy tree": (tree, tree.predict(rows)),
            "causal forest": (forest, forest[2].predict(rows)[:, 0]),
        },
        estimator.const_marginal_ate(X),
    )


if __name__ == "__main__":
    rows, found, overall = cases()
    models = {name: {"model": recorded(model), "answers": said.tolist()} for name, (model, said) in found.items()}
    record = {"rows": rows.tolist(), "overall effects": np.ravel(overall).tolist(), "cases": models}
    (Path(__file__).parent / "fixtures" / "econml.json").write_text(json.dumps(record) + "\n")
