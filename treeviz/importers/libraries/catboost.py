"""CatBoost's JSON model, from a file or from a model in memory, with numeric and one-hot splits."""

import json
from collections.abc import Mapping, Sequence
from math import log
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.source import MAX_CLASSES, OpenedModel, at, class_numbers, member_of, within
from treeviz.model.ensemble import Combination, Term
from treeviz.model.origin import Link, Origin
from treeviz.model.splits import Categories, Presence, Split, Threshold, to_float32
from treeviz.model.tree import Feature, Label, Node, Tree, in_preorder

Json = Mapping[str, Any]

LOSSES: dict[Link, tuple[str, ...]] = {
    "identity": ("RMSE", "MAE", "Quantile", "MAPE", "Huber", "Lq", "Expectile", "LogCosh", "MultiRMSE"),
    "logistic": ("Logloss", "CrossEntropy", "MultiClassOneVsAll"),
    "softmax": ("MultiClass",),
    "exp": ("Poisson", "Tweedie"),
}
# CatBoost's own limit.
MAX_DEPTH = 16
# The border below every number, which sets missing values apart.
LARGEST = 3.4e38
CTR = (
    "CatBoost's OnlineCtr splits, on statistics of categories, are not supported; "
    "train with one_hot_max_size at least the number of categories"
)
HASHES = (
    "it keeps only hashes of the categories of {name!r}; save it with them: "
    'model.save_model(path, format="json", pool=Pool(X, cat_features=...))'
)


def from_object(model: Any, words: Sequence[str] = ()) -> OpenedModel:
    """A model keeps only hashes of its categories. It can tell which of `words` they stand for."""
    from catboost import CatBoostError, Pool

    if not model.is_fitted():
        raise ModelError("it is not fitted yet; call its fit method first")
    categorical, pool = set(model.get_cat_feature_indices()), None
    try:
        if words and categorical:
            rows = [[word if i in categorical else 0.0 for i in range(len(model.feature_names_))] for word in words]
            pool = Pool(rows, cat_features=sorted(categorical), feature_names=model.feature_names_)
        with TemporaryDirectory() as folder:
            model.save_model(str(path := Path(folder, "model.json")), format="json", pool=pool)
            document = json.loads(path.read_bytes())
    except CatBoostError as cause:
        raise ModelError(f"CatBoost cannot write it as JSON: {cause}") from None
    opened = read(document, type(model).__name__)
    return opened._replace(knowing=lambda words: from_object(model, words)) if opened.coded else opened


def read(document: Json, model: str | None = None) -> OpenedModel:
    """`model` is the class of one in memory, whose hashes can still be named."""
    symmetric, info = "oblivious_trees" in document, document.get("model_info", {})
    trees = document["oblivious_trees" if symmetric else "trees"]
    if not trees:
        raise ModelError("this CatBoost model has no trees")
    columns = _Columns(document["features_info"])
    if columns.coded and model is None:
        raise ModelError(HASHES.format(name=min(columns.coded)))
    scale, bias = document.get("scale_and_bias", (1, 0))
    base = tuple(map(float, bias if isinstance(bias, list) else [bias]))
    width = within(_width(trees[0], symmetric), MAX_CLASSES, "outputs")
    base = base if len(base) == width else (base[0] if base else 0.0,) * width
    loss = info.get("params", {}).get("loss_function", {}).get("type")
    classes = _classes(info, loss, width)
    many = bool(classes) and width > 1

    def read_member(index: int, output: int) -> Tree:
        nodes = (_symmetric if symmetric else _nested)(trees[index], columns, output, width, scale)
        origin = Origin("CatBoost", model, member=member_of(index, len(trees), classes, output if many else None))
        return Tree(task="score", classes=classes, features=columns.features, origin=origin, nodes=_weighed(nodes))

    def combine(output: int) -> Combination:
        scores = range(width) if many else range(output, output + 1)
        terms = tuple(Term(index, own, scores.index(own)) for index in range(len(trees)) for own in scores)
        how = Combination(terms, "sum", tuple(base[own] for own in scores), importance="value_change")
        link = next((link for link, names in LOSSES.items() if loss in names), None)
        if link is None:
            return how._replace(obstacle=f"CatBoost's loss {loss!r}")
        share = float(info.get("binclass_probability_threshold", 0.5))
        return how._replace(link=link, cut=log(share / (1 - share)))

    return OpenedModel(read_member, len(trees), width, columns.coded, combine=combine)


def _width(tree: Json, symmetric: bool) -> int:
    """How many values a leaf holds."""
    if symmetric:
        return len(tree["leaf_values"]) >> len(tree["splits"] or ())
    while "left" in tree:
        tree = tree["left"]
    return len(tree["value"]) if isinstance(tree["value"], list) else 1


def _classes(info: Json, loss: str | None, width: int) -> tuple[Label, ...]:
    if loss not in (*LOSSES["logistic"], *LOSSES["softmax"]):
        return ()
    given, count = info.get("class_params", {}), max(2, width)
    names = given.get("class_names") or class_numbers(given.get("classes_count") or count)
    labels = [at(names, int(place)) for place in given.get("class_to_label") or range(count)]
    if len(labels) != count:
        raise ModelError(f"it names {len(labels):,} classes, and its leaves are for {count:,}")
    return tuple(map(float, labels) if given.get("class_label_type") == "Float" else labels)


class _Columns:
    """The model's features, and its splits on them."""

    def __init__(self, info: Json) -> None:
        if info.get("ctrs"):
            raise ModelError(CTR)
        self.numbers = {own["feature_index"]: own for own in info.get("float_features", ())}
        self.categorical = {own["feature_index"]: own for own in info.get("categorical_features", ())}
        self.words = {own["hash"]: str(own["value"]) for own in info.get("cat_features_hash") or ()}
        features = {own["flat_feature_index"]: Feature(self._name(own), "numeric") for own in self.numbers.values()}
        for own in self.categorical.values():
            categories = tuple(map(self._word, own.get("values", ())))
            features[own["flat_feature_index"]] = Feature(self._name(own), "categorical", categories)
        self.features = tuple(features[index] for index in sorted(features))
        self.coded = frozenset(
            self._name(own)
            for own in self.categorical.values()
            if own.get("values") and not any(value % 2**32 in self.words for value in own["values"])
        )

    @staticmethod
    def _name(feature: Json) -> str:
        return str(feature.get("feature_id") or f"x{feature['flat_feature_index']}")

    def _word(self, value: int) -> str:
        # A split has the hash with a sign, and the list of names without.
        return self.words.get(value % 2**32, f"#{value % 2**32:08x}")

    def split(self, record: Json) -> tuple[Split, bool]:
        """The split, and whether its first branch is the one where CatBoost's test holds."""
        if record["split_type"] == "OneHotFeature":
            name = self._name(self.categorical[record["cat_feature_index"]])
            return Categories(name, ((), (self._word(record["value"]),)), missing=0, other=0), False
        if record["split_type"] != "FloatFeature":
            raise ModelError(f"CatBoost's {record['split_type']} splits are not supported")
        own = self.numbers[record["float_feature_index"]]
        name, border, missing = self._name(own), record["border"], int(own.get("nan_value_treatment") == "AsTrue")
        if abs(border) > LARGEST and missing == (border > 0):
            return Presence(name), border < 0
        return Threshold(name, to_float32(border), missing, bool(own.get("has_nans")), precision="float32"), False


def _symmetric(tree: Json, columns: _Columns, output: int, width: int, scale: float) -> tuple[Node, ...]:
    """Each level has one split, the last of the list at the root. A leaf's number has a bit for each."""
    splits = [columns.split(record) for record in reversed(tree["splits"] or ())]
    leaves, weights = 2 ** within(len(splits), MAX_DEPTH, "levels"), tree.get("leaf_weights")
    nodes = {}
    for key in range(1, leaves):
        split, flipped = splits[key.bit_length() - 1]
        nodes[key] = Node(key, split, (2 * key + flipped, 2 * key + 1 - flipped))
    for leaf in range(leaves):
        value, weight = scale * tree["leaf_values"][leaf * width + output], weights[leaf] if weights else None
        nodes[leaves + leaf] = Node(0, value=value, weight=weight, source_id=leaf)
    return in_preorder(nodes, 1)


def _nested(tree: Json, columns: _Columns, output: int, width: int, scale: float) -> tuple[Node, ...]:
    records, nodes = [tree], []
    for record in records:
        if "left" in record:
            split, flipped = columns.split(record["split"])
            nodes.append(Node(0, split, (len(records) + flipped, len(records) + 1 - flipped)))
            records += [record["left"], record["right"]]
        else:
            value = record["value"][output] if isinstance(record["value"], list) else record["value"]
            nodes.append(Node(0, value=scale * value, weight=record.get("weight")))
    return in_preorder(nodes)


def _weighed(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """Only leaves have a weight in the file. It is their rows, unless the model was given weights."""
    weighed = list(nodes)
    for node in reversed(nodes):
        below = [weighed[child].weight for child in node.children]
        if below and None not in below:
            weighed[node.id] = replace(node, weight=sum(filter(None, below)))
    return tuple(weighed)
