"""CatBoost's JSON model, from a file or from a model in memory, with numeric and one-hot splits."""

from collections.abc import Mapping, Sequence
from math import log
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.checked import damaged, entry, item, parsed_json, shaped
from treeviz.importers.common.source import MAX_CLASSES, OpenedModel, class_numbers, member_of, within
from treeviz.model.ensemble import Combination, Term
from treeviz.model.origin import Link, Origin
from treeviz.model.splits import Categories, Presence, Split, Threshold, to_float32
from treeviz.model.tree import Feature, Label, Node, Tree, in_preorder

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


class SavedFeature(Struct):
    # Its position among the features of its kind, and among all.
    feature_index: int
    flat_feature_index: int
    feature_id: str = ""
    has_nans: bool = False
    nan_value_treatment: str = "AsIs"
    # The hashes of the categories that are tested.
    values: list[int] = []

    @property
    def name(self) -> str:
        return self.feature_id or f"x{self.flat_feature_index}"


class HashedWord(Struct):
    hash: int
    value: str | int


class FeaturesInfo(Struct):
    float_features: list[SavedFeature] = []
    categorical_features: list[SavedFeature] = []
    cat_features_hash: list[HashedWord] | None = None
    ctrs: list[Any] | None = None


class Loss(Struct):
    type: str | None = None


class Params(Struct):
    loss_function: Loss = field(default_factory=Loss)


class ClassParams(Struct):
    class_label_type: str = ""
    class_names: list[str | bool | int | float] | None = None
    class_to_label: list[int] | None = None
    classes_count: int | None = None


class ModelInfo(Struct):
    params: Params = field(default_factory=Params)
    class_params: ClassParams = field(default_factory=ClassParams)
    binclass_probability_threshold: Annotated[float, Meta(gt=0, lt=1)] = 0.5


class SplitKind(Struct):
    split_type: str


class FloatSplit(Struct):
    float_feature_index: int
    border: float


class OneHotSplit(Struct):
    cat_feature_index: int
    value: int


class SymmetricTree(Struct):
    leaf_values: list[float]
    splits: list[Any] | None = None
    leaf_weights: list[float] | None = None


class NestedNode(Struct):
    """A leaf has a `value`, and any other node the first three fields."""

    split: Any = None
    left: Any = None
    right: Any = None
    value: float | list[float] = []
    weight: float | None = None

    @property
    def values(self) -> list[float]:
        return self.value if isinstance(self.value, list) else [self.value]


class Document(Struct):
    features_info: FeaturesInfo
    model_info: ModelInfo = field(default_factory=ModelInfo)
    oblivious_trees: list[SymmetricTree] = []
    trees: list[NestedNode] = []
    scale_and_bias: tuple[float, float | list[float]] = (1.0, 0.0)


def from_object(model: Any, words: Sequence[str] = ()) -> OpenedModel:
    """A model keeps only hashes of its categories. It can tell which of `words` they stand for."""
    from catboost import CatBoostError, Pool

    if not model.is_fitted():
        raise ModelError("it is not fitted yet; call its fit method first")
    categorical = set(model.get_cat_feature_indices())
    pool = None
    try:
        if words and categorical:
            rows = [[word if i in categorical else 0.0 for i in range(len(model.feature_names_))] for word in words]
            pool = Pool(rows, cat_features=sorted(categorical), feature_names=model.feature_names_)
        with TemporaryDirectory() as folder:
            path = Path(folder, "model.json")
            model.save_model(str(path), format="json", pool=pool)
            document = parsed_json(path.read_bytes())
    except CatBoostError as cause:
        raise ModelError(f"CatBoost cannot write it as JSON: {cause}") from None
    opened = read(document, type(model).__name__)
    return opened._replace(knowing=lambda words: from_object(model, words)) if opened.coded else opened


def read(parsed: Mapping[str, Any], model: str | None = None) -> OpenedModel:
    """`model` is the class of one in memory, whose hashes can still be named."""
    if not (parsed.get("oblivious_trees") or parsed.get("trees")):
        raise ModelError("this CatBoost model has no trees")
    document = shaped(parsed, Document)
    info = document.model_info
    trees: Sequence[SymmetricTree | NestedNode] = document.oblivious_trees or document.trees
    columns = _Columns(document.features_info)
    if columns.coded and model is None:
        raise ModelError(HASHES.format(name=min(columns.coded)))
    scale, bias = document.scale_and_bias
    base = bias if isinstance(bias, list) else [bias]
    width = within(_width(trees[0]), MAX_CLASSES, "outputs")
    if not width:
        raise damaged("its first tree lacks values for its leaves")
    if len(base) != width:
        base = (base[:1] or [0.0]) * width
    loss = info.params.loss_function.type
    classes = _classes(info.class_params, loss, width)
    many = bool(classes) and width > 1

    def read_member(index: int, output: int) -> Tree:
        tree = trees[index]
        if isinstance(tree, SymmetricTree):
            nodes = _symmetric(tree, columns, output, width, scale)
        else:
            nodes = _nested(tree, columns, output, scale)
        origin = Origin("CatBoost", model, member=member_of(index, len(trees), classes, output if many else None))
        return Tree(task="score", classes=classes, features=columns.features, origin=origin, nodes=_weighed(nodes))

    def combine(output: int) -> Combination:
        scores = range(width) if many else range(output, output + 1)
        terms = tuple(Term(index, own, scores.index(own)) for index in range(len(trees)) for own in scores)
        how = Combination(terms, "sum", tuple(base[own] for own in scores), importance="value_change")
        link = next((link for link, names in LOSSES.items() if loss in names), None)
        if link is None:
            return how._replace(obstacle=f"CatBoost's loss {loss!r}")
        share = info.binclass_probability_threshold
        return how._replace(link=link, cut=log(share / (1 - share)))

    return OpenedModel(read_member, len(trees), width, columns.coded, combine=combine)


def _width(tree: SymmetricTree | NestedNode) -> int:
    """How many values a leaf holds."""
    if isinstance(tree, SymmetricTree):
        return len(tree.leaf_values) >> len(tree.splits or ())
    while tree.left is not None:
        tree = shaped(tree.left, NestedNode)
    return len(tree.values)


def _classes(given: ClassParams, loss: str | None, width: int) -> tuple[Label, ...]:
    if loss not in (*LOSSES["logistic"], *LOSSES["softmax"]):
        return ()
    count = max(2, width)
    names = given.class_names or class_numbers(given.classes_count or count)
    labels = [item(names, place, "class") for place in given.class_to_label or range(count)]
    if len(labels) != count:
        raise ModelError(f"it names {len(labels):,} classes, and its leaves are for {count:,}")
    return tuple(shaped(labels, list[float]) if given.class_label_type == "Float" else labels)


class _Columns:
    """The model's features, and its splits on them."""

    def __init__(self, info: FeaturesInfo) -> None:
        if info.ctrs:
            raise ModelError(CTR)
        self.numbers = {own.feature_index: own for own in info.float_features}
        self.categorical = {own.feature_index: own for own in info.categorical_features}
        self.words = {own.hash: str(own.value) for own in info.cat_features_hash or ()}
        features = {own.flat_feature_index: Feature(own.name, "numeric") for own in self.numbers.values()}
        for own in self.categorical.values():
            features[own.flat_feature_index] = Feature(own.name, "categorical", tuple(map(self._word, own.values)))
        self.features = tuple(features[index] for index in sorted(features))
        self.coded = frozenset(
            own.name
            for own in self.categorical.values()
            if own.values and not any(value % 2**32 in self.words for value in own.values)
        )

    def _word(self, value: int) -> str:
        # A split has the hash with a sign, and the list of names without.
        return self.words.get(value % 2**32, f"#{value % 2**32:08x}")

    def split(self, record: Any) -> tuple[Split, bool]:
        """The split, and whether its first branch is the one where CatBoost's test holds."""
        kind = shaped(record, SplitKind).split_type
        if kind == "OneHotFeature":
            one_hot = shaped(record, OneHotSplit)
            name = entry(self.categorical, one_hot.cat_feature_index, "categorical feature").name
            return Categories(name, ((), (self._word(one_hot.value),)), missing=0, other=0), False
        if kind != "FloatFeature":
            raise ModelError(f"CatBoost's {kind!r} splits are not supported")
        test = shaped(record, FloatSplit)
        own = entry(self.numbers, test.float_feature_index, "numeric feature")
        missing = int(own.nan_value_treatment == "AsTrue")
        if abs(test.border) > LARGEST and missing == (test.border > 0):
            return Presence(own.name), test.border < 0
        return Threshold(own.name, to_float32(test.border), missing, own.has_nans, precision="float32"), False


def _symmetric(tree: SymmetricTree, columns: _Columns, output: int, width: int, scale: float) -> tuple[Node, ...]:
    """Each level has one split, the last of the list at the root. A leaf's number has a bit for each."""
    splits = [columns.split(record) for record in reversed(tree.splits or ())]
    leaves = 2 ** within(len(splits), MAX_DEPTH, "levels")
    weights = tree.leaf_weights
    if len(tree.leaf_values) != leaves * width or (weights and len(weights) != leaves):
        raise damaged(f"a tree of {leaves:,} leaves has too many or too few values")
    nodes = {}
    for key in range(1, leaves):
        split, flipped = splits[key.bit_length() - 1]
        nodes[key] = Node(key, split, (2 * key + flipped, 2 * key + 1 - flipped))
    for leaf in range(leaves):
        value = scale * tree.leaf_values[leaf * width + output]
        nodes[leaves + leaf] = Node(0, value=value, weight=weights[leaf] if weights else None, source_id=leaf)
    return in_preorder(nodes, 1)


def _nested(root: NestedNode, columns: _Columns, output: int, scale: float) -> tuple[Node, ...]:
    records, nodes = [root], []
    for record in records:
        if record.left is None:
            nodes.append(Node(0, value=scale * item(record.values, output, "leaf value"), weight=record.weight))
            continue
        split, flipped = columns.split(record.split)
        nodes.append(Node(0, split, (len(records) + flipped, len(records) + 1 - flipped)))
        records += shaped([record.left, record.right], list[NestedNode])
    return in_preorder(nodes)


def _weighed(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """The nodes with each split given the weight of its leaves, which alone have one in the file."""
    weighed = list(nodes)
    for node in reversed(nodes):
        below = [weighed[child].weight for child in node.children]
        if below and None not in below:
            weighed[node.id] = replace(node, weight=sum(filter(None, below)))
    return tuple(weighed)
