"""The parts of XGBoost's saved model that treeviz reads. What older versions leave out has a default."""

from typing import Annotated

from msgspec import Meta, Struct, field

Count = Annotated[int, Meta(ge=0, le=2**31)]


class TreeSizes(Struct):
    size_leaf_vector: Count = 1


class Arrays(Struct):
    """One tree, with an item for each node in the first five lists."""

    left_children: list[int]
    right_children: list[int]
    split_indices: list[int]
    split_conditions: list[float]
    default_left: list[bool]
    tree_param: TreeSizes
    split_type: list[int] | None = None
    sum_hessian: list[float] | None = None
    loss_changes: list[float] | None = None
    base_weights: list[float] = []
    leaf_weights: list[float] | None = None
    # Each categorical node has a stretch of `categories`.
    categories: list[Count] = []
    categories_nodes: list[Count] = []
    categories_segments: list[Count] = []
    categories_sizes: list[Count] = []


class Encoding(Struct):
    """A feature's categories: numbers, or else the bytes of names that start at `offsets`."""

    values: list[int | float]
    offsets: list[Count] | None = None


class Encodings(Struct):
    enc: list[Encoding] = []


class ForestSizes(Struct):
    num_parallel_tree: Count = 1


class Forest(Struct):
    trees: list[Arrays]
    # Each tree's class or output.
    tree_info: list[Count]
    gbtree_model_param: ForestSizes = field(default_factory=ForestSizes)
    iteration_indptr: list[Count] | None = None
    cats: Encodings | None = None
    weight_drop: list[float] | None = None


class Booster(Struct):
    """DART keeps its trees in an inner booster, and scales each by its `weight_drop`."""

    name: str = ""
    # A Forest, unless the booster is linear.
    model: object = None
    gbtree: "InnerBooster | None" = None
    weight_drop: list[float] | None = None


class InnerBooster(Struct):
    model: object


class Sizes(Struct):
    num_class: int
    num_feature: int
    # One number before 3.1, and since then a list with one for each class or output.
    base_score: str | float
    num_target: int = 1


class Quantiles(Struct):
    quantile_alpha: str = ""


class Objective(Struct):
    name: str
    quantile_loss_param: Quantiles = field(default_factory=Quantiles)


class Attributes(Struct):
    best_iteration: Count | None = None
    # JSON of what a scikit-learn wrapper says of itself, in a file that one saved.
    scikit_learn: str | None = None


class WrapperNotes(Struct):
    estimator_type: str | None = field(default=None, name="_estimator_type")


class Learner(Struct):
    gradient_booster: Booster
    learner_model_param: Sizes
    objective: Objective
    attributes: Attributes = field(default_factory=Attributes)
    feature_names: list[str] = []
    feature_types: list[str] = []


class Document(Struct):
    learner: Learner
    version: list[int] = []
