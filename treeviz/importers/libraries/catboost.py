"""CatBoost's JSON model, from a file or from a model in memory, and its own binary file through CatBoost."""

from collections.abc import Mapping, Sequence
from math import log
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any

from msgspec import Meta, Struct, field
from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.checked import damaged, entry, item, parsed_json, shaped
from treeviz.importers.common.columns import FEW
from treeviz.importers.common.source import MAX_CLASSES, OpenedModel, class_numbers, member_of, numeric, within
from treeviz.importers.libraries.catboost_counters import FREQUENCIES, Counter, Table, Values, values_of
from treeviz.model.ensemble import Combination, Term
from treeviz.model.origin import Link, Origin
from treeviz.model.splits import Categories, Presence, Split, Threshold, to_float32
from treeviz.model.tree import Feature, Label, Node, Tree, in_preorder
from treeviz.notes import warn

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
JOINED = "its splits on combinations of features, which max_ctr_complexity=1 leaves out"
HASHES = (
    "it keeps only hashes of the categories of {name!r}; save it with them: "
    'model.save_model(path, format="json", pool=Pool(X, cat_features=...))'
)


class SavedFeature(Struct):
    # Its position among the features of its kind, and among all.
    feature_index: int
    flat_feature_index: int
    feature_id: str = ""
    borders: list[float] | None = None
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
    ctrs: list[Counter] | None = None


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


class CounterSplit(Struct):
    # Among all the borders and one-hot values of the model.
    split_index: int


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
    ctr_data: dict[str, Table] | None = None
    scale_and_bias: tuple[float, float | list[float]] = (1.0, 0.0)


def from_binary(data: bytes) -> OpenedModel:
    """A .cbm file, which only CatBoost can read."""
    try:
        from catboost import CatBoost, CatBoostError
    except ImportError:
        raise ModelError(
            "it is in CatBoost's binary format, which takes CatBoost to read; run `pip install catboost`, "
            'or save the model with format="json"'
        ) from None
    try:
        model = CatBoost().load_model(blob=data)
    except (CatBoostError, ValueError) as cause:
        raise damaged(cause) from None
    return from_object(model)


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
    columns = _Columns(document.features_info, document.ctr_data or {})
    if columns.coded and model is None:
        raise ModelError(HASHES.format(name=min(columns.coded)))
    if columns.joined:
        warn(
            f"some splits test statistics such as {next(iter(columns.joined.values()))!r}, which no table has; "
            "to send rows down those trees, train with max_ctr_complexity=1"
        )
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
        if any(node.split in columns.counted for node in nodes):
            # In training, a row's statistic came from the rows before it, so rows of one category went both ways.
            nodes = tuple(replace(node, weight=None) for node in nodes)
        origin = Origin("CatBoost", model, member=member_of(index, len(trees), classes, output if many else None))
        return Tree(task="score", classes=classes, features=columns.features, origin=origin, nodes=_weighed(nodes))

    def combine(output: int) -> Combination:
        scores = range(width) if many else range(output, output + 1)
        terms = tuple(Term(index, own, scores.index(own)) for index in range(len(trees)) for own in scores)
        how = Combination(terms, "sum", tuple(base[own] for own in scores), importance="value_change")
        link = next((link for link, names in LOSSES.items() if loss in names), None)
        if link is None:
            return how._replace(obstacle=f"CatBoost's loss {loss!r}")
        if columns.joined:
            return how._replace(obstacle=JOINED)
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

    def __init__(self, info: FeaturesInfo, tables: Mapping[str, Table]) -> None:
        self.numbers = {own.feature_index: own for own in info.float_features}
        self.categorical = {own.feature_index: own for own in info.categorical_features}
        self.words = {own.hash: str(own.value) for own in info.cat_features_hash or ()}
        self.counters = info.ctrs or []
        earlier = sum(len(own.borders or own.values) for own in (*info.float_features, *info.categorical_features))
        borders = ((place, border) for place, own in enumerate(self.counters) for border in own.borders)
        self.counter_borders = dict(enumerate(borders, earlier))
        # By each counter's position: what it gives each category, or its name if it joins several features.
        self.values: dict[int, Values] = {}
        self.joined: dict[int, str] = {}
        # The splits on counters that have been read.
        self.counted: set[Split] = set()
        hashes = {
            index: dict.fromkeys(own % 2**32 for own in saved.values) for index, saved in self.categorical.items()
        }
        for place, counter in enumerate(self.counters):
            if counter.feature_index is None:
                self.joined[place] = f"{self._joined_name(counter)} (counter {place})"
            else:
                self.values[place] = values_of(counter, tables)
                entry(hashes, counter.feature_index, "categorical feature").update(
                    dict.fromkeys(self.values[place].by_hash)
                )
        features = {own.flat_feature_index: Feature(own.name, "numeric") for own in self.numbers.values()}
        for index, own in self.categorical.items():
            features[own.flat_feature_index] = Feature(own.name, "categorical", tuple(map(self._word, hashes[index])))
        self.features = (
            *(features[index] for index in sorted(features)),
            *numeric(list(self.joined.values())),
        )
        self.coded = frozenset(
            own.name
            for index, own in self.categorical.items()
            if hashes[index] and self.words.keys().isdisjoint(hashes[index])
        )

    def _joined_name(self, counter: Counter) -> str:
        """Such as "target rate of colour × size", for a statistic of each combination of some features' values."""
        parts = []
        for own in counter.elements:
            if own.combination_element == "float_feature":
                parts.append(
                    f"({entry(self.numbers, own.float_feature_index, 'numeric feature').name} > {own.border:.4g})"
                )
            else:
                parts.append(entry(self.categorical, own.cat_feature_index, "categorical feature").name)
        return f"{'frequency' if counter.ctr_type in FREQUENCIES else 'target rate'} of {' × '.join(parts)}"

    def _counter_split(self, index: int) -> Split:
        place, border = entry(self.counter_borders, index, "border")
        counter = self.counters[place]
        if counter.feature_index is None:
            if not counter.scale:
                raise damaged("a counter has no scale")
            return Threshold(self.joined[place], border / counter.scale - counter.shift, missing=0)
        by_hash, unseen = self.values[place]
        groups: tuple[list[str], list[str]] = [], []
        for value, share in by_hash.items():
            groups[share > to_float32(border)].append(self._word(value))
        other = int(unseen > to_float32(border))
        if len(groups[other]) > FEW and groups[1 - other]:
            groups[other].clear()
        name = self.categorical[counter.feature_index].name
        return Categories(name, tuple(tuple(sorted(group)) for group in groups), missing=other, other=other)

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
        if kind == "OnlineCtr":
            split = self._counter_split(shaped(record, CounterSplit).split_index)
            self.counted.add(split)
            return split, False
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
