"""What a user may ask of the learner."""

from collections.abc import Mapping, Sequence
from typing import Annotated, Any, Literal, get_args

from msgspec import Struct

from treeviz.model.training import Algorithm, Criterion
from treeviz.options.declarations import Option
from treeviz.options.spelling import option
from treeviz.options.values import Choice, Each, File, Number, Pairs, Text, refusal

# The options that say how a subtree grows and is pruned, and those of them that only limit its size.
PRUNING = ("prune", "confidence", "alpha")
LIMITS = ("max_depth", "max_leaves", "min_gain", "significance", *PRUNING)
GROWING = ("algorithm", "criterion", "min_leaf", "min_share", "prefer", *LIMITS)


class ClassWeights(Pairs):
    def parse(self, name: str, texts: Sequence[str]) -> Any:
        if list(texts) == ["balanced"]:
            return "balanced"
        return {label: Number().parse(name, [factor]) for label, factor in super().check(name, texts).items()}

    def typed(self, value: Any) -> list[str]:
        return super().typed(dict(value) if isinstance(value, tuple) else value)

    def check(self, name: str, value: Any) -> Any:
        if isinstance(value, Mapping) or (isinstance(value, tuple) and all(isinstance(own, tuple) for own in value)):
            factors = dict(value).items()
            return tuple((str(key), Number().check(f"the weight of class {key!r}", own)) for key, own in factors)
        if value != "balanced":
            raise refusal(name, value, "'balanced', or a weight for each class")
        return value


class LeafSize(Number):
    def check(self, name: str, value: Any) -> Any:
        if 0 < (rows := super().check(name, value)) < 1:
            raise refusal(name, value, f"a number of rows; {option('min_share')} takes a share")
        return rows


class Learning(Struct, frozen=True, kw_only=True):
    """What is asked of the learner. None leaves the matter to the algorithm."""

    algorithm: Annotated[
        Algorithm | None,
        Option(
            "The learner; by default C4.5, or CART for numbers and survival.",
            Choice(get_args(Algorithm)),
            accepts=Literal[Algorithm, "ID3", "C4.5", "c4.5", "CART", "CHAID"],
        ),
    ] = None
    criterion: Annotated[
        Criterion | None,
        Option(
            "What scores a split. ID3 and C4.5 take gain or gain-ratio. CART takes gini or entropy for classes, "
            "and squared-error, absolute-error or poisson for numbers."
        ),
    ] = None
    max_depth: Annotated[int | None, Option("The most tests on the way to a leaf.", Number(whole=True))] = None
    max_leaves: Annotated[
        int | Literal["auto"] | None,
        Option(
            "The most leaves, or auto for a small tree that predicts about as well as any. The best splits are kept.",
            Number(1, whole=True, word="auto"),
        ),
    ] = None
    min_leaf: Annotated[
        float | None,
        Option(
            "The fewest rows in a leaf. C4.5 asks it only of two branches of each split. "
            "It is 2 by default for C4.5, and 7 for ctree and CHAID.",
            LeafSize(),
        ),
    ] = None
    min_share: Annotated[float | None, Option("The least share of all the weight in a leaf.", Number(0, 0.5))] = None
    min_gain: Annotated[
        float | None, Option("The least gain, or fall in Gini or variance, for which a node is split.", Number())
    ] = None
    significance: Annotated[
        float | None,
        Option(
            "For ctree and CHAID, the greatest adjusted p-value of a split; 0.05 by default. "
            "CHAID also keeps categories apart at this level.",
            Number(1e-300, 1),
        ),
    ] = None
    prefer: Annotated[
        tuple[str, ...],
        Option(
            "A column that wins a tie between splits, or a class that wins a tie in a leaf. Earlier names win.",
            Each(Text("NAME")),
            accepts=str | int | bool | Sequence[str | int | bool],
        ),
    ] = ()
    root_split: Annotated[
        str | None, Option("The column of the first split, whatever its score. Pruning keeps it.", Text("COL"))
    ] = None
    prune: Annotated[bool | None, Option("Whether C4.5 and CART prune the tree, as by default.", topic="judging")] = (
        None
    )
    confidence: Annotated[
        float | None,
        Option(
            "The confidence of C4.5's pruning, 0.25 by default; less prunes more.", Number(1e-9, 0.5), topic="judging"
        ),
    ] = None
    alpha: Annotated[
        float | Literal["cv"] | None,
        Option(
            "The price of a leaf in cost-complexity pruning, or cv to choose it. CART's is 1% of the root's impurity.",
            Number(word="cv"),
            topic="judging",
        ),
    ] = None
    pruning: Annotated[
        Literal["post", "pre"] | None,
        Option(
            "How the validation table prunes: post cuts from the bottom up, as by default; pre refuses splits.",
            topic="judging",
        ),
    ] = None
    keep_ties: Annotated[
        bool | None,
        Option("Whether to keep a split that does as well as a leaf on the validation table.", topic="judging"),
    ] = None
    class_weight: Annotated[
        Literal["balanced"] | tuple[tuple[str, float], ...] | None,
        Option(
            "A weight for each class, or balanced.",
            ClassWeights("CLASS=X"),
            accepts=Literal["balanced"] | Mapping[Any, float],
        ),
    ] = None
    cv: Annotated[
        int | None,
        Option(
            "Cross-validate with this many folds. It is 10 where folds are needed anyway.",
            Number(2, whole=True),
            topic="judging",
        ),
    ] = None
    seed: Annotated[
        int,
        Option(
            "The seed of folds and held-out shares. Growing a tree is never random.",
            Number(whole=True),
            topic="judging",
        ),
    ] = 0
    threads: Annotated[
        int | None,
        Option(
            "How many threads to use; by default one for each core. The tree does not depend on it.",
            Number(1, whole=True),
        ),
    ] = None
    mimic: Annotated[
        object,
        Option(
            "Learn a small tree from this model's predictions: a model's file or, in Python, anything with predict.",
            File("MODEL"),
            topic="mimic",
        ),
    ] = None

    @property
    def is_sized_by_folds(self) -> bool:
        return self.alpha == "cv" or self.max_leaves == "auto"
