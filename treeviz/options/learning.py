"""What a user may ask of the learner."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypedDict, get_args

from treeviz.options.declarations import Option, checked
from treeviz.options.reading import ReadingOptions, Target, Task, Weights
from treeviz.options.spelling import option
from treeviz.options.values import Choice, Each, File, Number, Pairs, Text, refusal

Algorithm = Literal["id3", "c45", "cart"]
Criterion = Literal["gain", "gain-ratio", "gini", "entropy", "squared-error"]

Folds = Annotated[
    int | None,
    Option("Cross-validate with this many folds; 10 where folds are needed anyway.", Number(2, whole=True)),
]
Seed = Annotated[int | None, Option("The seed of the folds. Growing a tree is never random.", Number(whole=True))]
Validation = Annotated[
    object,
    Option("A table, or in Python a pair of a table and its targets, whose errors prune the tree.", File("TABLE")),
]
Timing = Annotated[
    Literal["post", "pre"] | None,
    Option("How the validation table prunes: post cuts from the bottom up, as by default; pre refuses splits."),
]
KeepTies = Annotated[
    bool | None, Option("Whether to keep a split that does as well as a leaf on the validation table.")
]


class ClassWeights(Pairs):
    def parse(self, name: str, texts: Sequence[str]) -> Any:
        if list(texts) == ["balanced"]:
            return "balanced"
        return {label: Number().parse(name, [factor]) for label, factor in super().check(name, texts).items()}

    def check(self, name: str, value: Any) -> Any:
        if isinstance(value, Mapping):
            return {str(key): Number().check(f"the weight of class {key!r}", own) for key, own in value.items()}
        if value != "balanced":
            raise refusal(name, value, "'balanced', or a weight for each class")
        return value


class LeafSize(Number):
    def check(self, name: str, value: Any) -> Any:
        if 0 < (rows := super().check(name, value)) < 1:
            raise refusal(name, value, f"a number of rows; {option('min_share')} takes a share")
        return rows


class LearningOptions(TypedDict, total=False):
    algorithm: Annotated[
        Literal[Algorithm, "ID3", "C4.5", "c4.5", "CART"] | None,
        Option("The learner; by default C4.5, or CART for a continuous target.", Choice(get_args(Algorithm))),
    ]
    criterion: Annotated[
        Criterion | None, Option("What scores a split: gain or gain-ratio for ID3 and C4.5, gini or entropy for CART.")
    ]
    max_depth: Annotated[int | None, Option("The most tests on the way to a leaf.", Number(whole=True))]
    max_leaves: Annotated[int | None, Option("The most leaves; the best splits are kept.", Number(1, whole=True))]
    min_leaf: Annotated[
        float | None,
        Option("The fewest rows in a leaf. C4.5 asks it of two branches of each split, and 2 by default.", LeafSize()),
    ]
    min_share: Annotated[float | None, Option("The least share of all the weight in a leaf.", Number(0, 0.5))]
    min_gain: Annotated[
        float | None, Option("The least gain, or fall in Gini or variance, for which a node is split.", Number())
    ]
    prefer: Annotated[
        str | int | bool | Sequence[str | int | bool] | None,
        Option("A column or a class that wins its ties; of several, the first named.", Each(Text("NAME"))),
    ]
    root_split: Annotated[
        str | None, Option("The column of the first split, whatever its score. Pruning keeps it.", Text("COL"))
    ]
    prune: Annotated[bool | None, Option("Whether C4.5 and CART prune the tree, as by default.")]
    confidence: Annotated[
        float | None, Option("The confidence of C4.5's pruning, 0.25 by default; less prunes more.", Number(1e-9, 0.5))
    ]
    alpha: Annotated[
        float | Literal["cv"] | None,
        Option(
            "CART's price of a leaf, by default 1% of the root's impurity; cv chooses it by cross-validation.",
            Number(word="cv"),
        ),
    ]
    pruning: Timing
    keep_ties: KeepTies
    class_weight: Annotated[
        Literal["balanced"] | Mapping[Any, float] | None,
        Option("A weight for each class, or balanced.", ClassWeights("CLASS=X")),
    ]
    cv: Folds
    seed: Seed
    threads: Annotated[
        int | None, Option("By default one for each core. The tree does not depend on it.", Number(1, whole=True))
    ]


class FitOptions(LearningOptions, ReadingOptions, total=False):
    target: Target
    task: Task
    weights: Weights
    validation: Validation


@dataclass(frozen=True)
class Learning:
    """`LearningOptions`, checked. None leaves the matter to the algorithm."""

    algorithm: Algorithm | None = None
    criterion: Criterion | None = None
    max_depth: int | None = None
    min_leaf: float | None = None
    min_share: float | None = None
    min_gain: float | None = None
    max_leaves: int | None = None
    prefer: tuple[str, ...] = ()
    root_split: str | None = None
    prune: bool | None = None
    confidence: float | None = None
    alpha: float | Literal["cv"] | None = None
    pruning: Literal["post", "pre"] | None = None
    keep_ties: bool = False
    class_weight: Literal["balanced"] | tuple[tuple[str, float], ...] | None = None
    cv: int | None = None
    seed: int = 0
    threads: int | None = None


def learning(**options: Any) -> Learning:
    """The learning options among these."""
    given = checked(LearningOptions, options)
    if isinstance(given.get("class_weight"), dict):
        given["class_weight"] = tuple(given["class_weight"].items())
    return Learning(**given)
