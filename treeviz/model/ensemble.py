"""Several trees that answer as one model."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, NamedTuple

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.model.origin import Link, Origin, Rule
from treeviz.model.splits import Categories, Presence, Split, Threshold, thresholds_of
from treeviz.model.tree import Feature, Label, Node, Tree

# What a library adds up for each feature: each tree's own shares; the splits, or their gains or hessians, in total
# or on average; gains for each unit of their tree's weight; or how far apart the splits put the leaves' values.
Importance = Literal[
    "shares", "splits", "total_gain", "mean_gain", "total_cover", "mean_cover", "gain_per_row", "value_change"
]


class Term(NamedTuple):
    """One tree's part in the answer."""

    member: int
    # Which of the member's values is meant, where its leaves hold several.
    output: int = 0
    # Which of a booster's scores it adds to.
    score: int = 0
    weight: float = 1.0


class Combination(NamedTuple):
    """The answer is `link(scale * (base + rule(terms)))`."""

    terms: tuple[Term, ...]
    rule: Rule
    # One for each of a booster's scores: a score for each class, or one for a number or for two classes.
    base: tuple[float, ...] = ()
    link: Link = "identity"
    scale: float = 1.0
    # With one score for two classes, the second is predicted where the score, before its link, is above this.
    cut: float = 0.0
    # Where the scores are quantiles that are sorted so as not to cross, the place of the one that is meant.
    rank: int | None = None
    importance: Importance = "shares"
    # From an array of predictions of a transformed target to the target's own values.
    inverse: Callable[[Any], Any] | None = None
    # What keeps treeviz from reproducing the model's answers, such as "the objective 'x'".
    obstacle: str | None = None
    # When a member has no answer for a row: the model has none, the member is left out, or it votes for no answer.
    silent_member: Literal["abstain", "skip", "vote"] = "abstain"
    # The model has no answer once the silent members have more than this share of the weight.
    most_silent: float = 1.0


def in_turn(count: int, scores: int = 1, output: int = 0) -> tuple[Term, ...]:
    """Members of equal weight, which take the scores in turn."""
    return tuple(Term(member, output, member % scores) for member in range(count))


@dataclass(frozen=True, eq=False)
class Ensemble:
    """A tree for each of the combination's terms. All have the same features, so a table is read once."""

    trees: tuple[Tree, ...]
    combination: Combination

    @property
    def classes(self) -> tuple[Label, ...]:
        return self.trees[0].classes

    @property
    def features(self) -> tuple[Feature, ...]:
        return self.trees[0].features

    @property
    def task(self) -> Literal["classification", "regression", "survival"]:
        if self.trees[0].task == "survival":
            return "survival"
        return "classification" if self.classes else "regression"

    @property
    def origin(self) -> Origin:
        assert self.trees[0].origin
        return replace(self.trees[0].origin, member=None)

    @property
    def members(self) -> int:
        return len({term.member for term in self.combination.terms})

    @cached_property
    def stand_in(self) -> Tree:
        """A tree that a table can be matched to in place of the whole model.

        It has the model's task, classes and names, and tests every feature that a member does. It predicts nothing.
        """
        splits = [split for tree in self.trees for split in tree.splits()]
        # The kind of test decides how a column is read, and what is said of an unseen category.
        tests: dict[str, Split] = {name: Presence(name) for name in {split.feature for split in splits}}
        for name in {split.feature for split in splits if thresholds_of(split)}:
            tests[name] = Threshold(name, 0.0)
        for name in {split.feature for split in splits if isinstance(split, Categories) and split.other is not None}:
            tests[name] = Categories(name, ((), ()), missing=1, other=0)
        nodes: list[Node] = []
        for split in (tests[feature.name] for feature in self.features if feature.name in tests):
            nodes += [Node(len(nodes), split, (len(nodes) + 1, len(nodes) + 2)), Node(len(nodes) + 1)]
        return replace(self.trees[0], task=self.task, origin=self.origin, nodes=(*nodes, Node(len(nodes))))


def ensemble_of(trees: Sequence[Tree], combination: Combination) -> Ensemble:
    """The trees over one list of features. A category that a tree did not list is still routed as unseen."""
    features: dict[str, Feature] = {}
    tested: dict[str, Feature] = {}
    for tree in trees:
        own = tree.features_by_name()
        splits = tree.splits()
        if own.keys() - features.keys():
            features = own | features
        # A tree keeps the treatments of only those features that it tests.
        features.update((split.feature, own[split.feature]) for split in splits if isinstance(split, Presence))
        for name in {split.feature for split in splits if not isinstance(split, Presence)}:
            known = tested.setdefault(name, own[name])
            if known.kind != own[name].kind:
                raise ModelError(f"its trees test {name!r} both as {known.kind} and as {own[name].kind}")
            if known.categories != own[name].categories:
                tested[name] = replace(known, categories=tuple(dict.fromkeys(known.categories + own[name].categories)))
    order = dict.fromkeys([*(feature.name for feature in trees[0].features), *features])
    shared = tuple(tested.get(name, features[name]) for name in order)
    return Ensemble(tuple(replace(tree, features=shared) for tree in trees), combination)
