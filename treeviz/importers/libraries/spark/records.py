"""The metadata and the table rows that treeviz reads from Spark's saved folders, under Spark's own field names."""

from typing import Annotated, Any

from msgspec import Meta, Struct, field

Finite = Annotated[float, Meta(ge=-1.7e308, le=1.7e308)]


class Record(Struct, rename="camel"):
    pass


class Metadata(Record):
    java_class: str = field(name="class")
    param_map: dict[str, Any] = {}
    default_param_map: dict[str, Any] = {}
    num_features: int | None = None
    num_classes: int = 2


class Params(Record):
    """The parameters that matter, of every kind of stage. Each default is Spark's own."""

    stage_uids: list[str] = []
    input_col: str | None = None
    input_cols: list[str] = []
    output_col: str | None = None
    output_cols: list[str] = []
    features_col: str | None = None
    label_col: str = "label"
    impurity: str | None = None
    thresholds: list[float] = []
    handle_invalid: str = "error"
    drop_last: bool = True
    missing_value: str | float = "NaN"
    with_mean: bool = False
    with_std: bool = True
    min: float = 0.0
    max: float = 1.0


class SplitRow(Record):
    feature_index: int
    left_categories_or_threshold: list[float]
    # -1 for a number.
    num_categories: int


class NodeRow(Record):
    id: int
    prediction: Finite
    impurity: float
    # Each class's weight, or else the weight, the sum and the sum of squares.
    impurity_stats: Annotated[list[float], Meta(min_length=1)]
    gain: float
    left_child: int
    right_child: int
    split: SplitRow
    # Saved since Spark 3.
    raw_count: int = -1


class MemberRow(Record):
    node_data: NodeRow


class RddSettings(Record):
    """Of the older `pyspark.mllib` models."""

    algo: str
    tree_weights: list[float] = []


class RddPrediction(Record):
    predict: Finite


class RddSplit(Record):
    feature: int
    threshold: float
    # 0 for a number, and 1 for categories.
    feature_type: int
    categories: list[float]


class RddRow(Record):
    tree_id: int
    node_id: int
    predict: RddPrediction
    impurity: float
    is_leaf: bool
    split: RddSplit | None = None
    left_node_id: int | None = None
    right_node_id: int | None = None


class SavedVector(Record):
    """A dense vector has no `indices`."""

    values: list[float]
    size: int | None = None
    indices: list[int] | None = None


class IndexerRow(Record):
    """Before Spark 3 an indexer had one column, and saved `labels`."""

    labels_array: list[list[str]] | None = None
    labels: list[str] = []


class EncoderRow(Record):
    category_sizes: list[int]


class VectorIndexerRow(Record):
    num_features: int
    category_maps: Any


class MapEntry(Record):
    key: int | float
    value: Any


class StandardRow(Record):
    mean: SavedVector
    std: SavedVector


class MinMaxRow(Record):
    original_min: SavedVector
    original_max: SavedVector
