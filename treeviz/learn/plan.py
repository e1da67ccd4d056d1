"""From what a user asks of the learner to the record that a tree keeps, and back."""

from msgspec.structs import replace

from treeviz.errors import OptionError, listing
from treeviz.learn.significance import smallest_split
from treeviz.model.training import Algorithm, Criterion, Pruning, Training, find_class
from treeviz.model.tree import Tree
from treeviz.options.declarations import warn_unused
from treeviz.options.learning import Learning
from treeviz.options.spelling import option
from treeviz.outcomes.classes.target import ClassTarget
from treeviz.outcomes.target import Target
from treeviz.tables.names import Names
from treeviz.tables.table import Column, Examples

NAMES: dict[Algorithm, str] = {"id3": "ID3", "c45": "C4.5", "cart": "CART", "ctree": "ctree", "chaid": "CHAID"}
# For each algorithm, its own name for each criterion that it takes. The first is its default.
CRITERIA: dict[Algorithm, dict[str, Criterion]] = {
    "id3": {"gain": "gain", "gain-ratio": "gain-ratio", "entropy": "gain"},
    "c45": {"gain-ratio": "gain-ratio", "gain": "gain", "entropy": "gain"},
    "cart": {
        "gini": "gini",
        "entropy": "entropy",
        "gain": "entropy",
        "squared-error": "squared-error",
        "absolute-error": "absolute-error",
        "poisson": "poisson",
        "log-rank": "log-rank",
    },
    "ctree": {"p-value": "p-value"},
    "chaid": {"p-value": "p-value"},
}
CONFIDENCE, SIGNIFICANCE, FOLDS = 0.25, 0.05, 10
MIN_LEAF: dict[Algorithm, float] = {"c45": 2.0, "ctree": 7.0, "chaid": 7.0}


def asked_for(training: Training) -> Learning:
    """The options that learn a tree like this one; reduced-error pruning needs its table again too."""
    alike = {name: getattr(training, name) for name in training.__struct_fields__ if name in Learning.__struct_fields__}
    alike["seed"] = training.seed or 0
    if training.within_standard_error:
        alike |= {"max_leaves": "auto", "alpha": None}
    elif training.folds:
        alike["alpha"] = "cv"
    alike["pruning"] = "pre" if training.pre_pruned else None
    return Learning(**alike, prune=False if training.pruning == "none" else None, cv=training.folds)


def with_own_names(asked: Learning, examples: Examples) -> Learning:
    """The options with the columns and classes that they name spelled as the table spells them."""
    names = [column.name for column in examples.features]
    target = examples.target
    classes = [str(label) for label in target.labels or target.categories]
    columns = Names(names, "the table")
    known = f"the columns to learn from are {listing(names) or 'none'}"
    prefer = []
    for name in asked.prefer:
        places = ((names, columns.find(name)), (classes, find_class(name, classes)))
        if not (found := [own[at] for own, at in places if at is not None]):
            what = f"neither a column nor a class; {known}, and the classes are {listing(classes)}"
            raise OptionError(
                f"{option('prefer')} names {name!r}, which is {what if classes else f'no column; {known}'}"
            )
        prefer += [name] if name in found else found
    root = None if asked.root_split is None else columns.find(asked.root_split)
    if asked.root_split is not None and root is None:
        raise OptionError(f"{option('root_split')} names {asked.root_split!r}, but {known}")
    return replace(asked, prefer=tuple(dict.fromkeys(prefer)), root_split=None if root is None else names[root])


def plan(asked: Learning, target: Column, validated: bool = False) -> Training:
    """The options with every default filled in, except an alpha that depends on the rows."""
    kind = target.as_target()
    algorithm = asked.algorithm or _implied_algorithm(asked, kind)
    criterion = _criterion(asked.criterion, algorithm, kind, f"the target {target.name!r} {kind.holds}")
    if asked.class_weight is not None and not kind.classes:
        raise OptionError(
            f"the target {target.name!r} {kind.holds}, so it has no classes for {option('class_weight')}; "
            f"use {option('weights', ...)}"
        )
    pruning = _pruning(asked, algorithm, validated)
    by_folds = asked.is_sized_by_folds
    return Training(
        algorithm,
        criterion,
        max_depth=asked.max_depth,
        min_leaf=MIN_LEAF.get(algorithm, kind.usual_min_leaf(len(target.values)))
        if asked.min_leaf is None
        else asked.min_leaf,
        min_share=asked.min_share,
        min_gain=asked.min_gain,
        max_leaves=None if isinstance(asked.max_leaves, str) else asked.max_leaves,
        significance=_significance(asked, algorithm, target),
        prefer=asked.prefer,
        root_split=asked.root_split,
        pruning=pruning,
        confidence=(asked.confidence or CONFIDENCE) if pruning == "pessimistic" else None,
        alpha=None if isinstance(asked.alpha, str) else asked.alpha,
        folds=(asked.cv or FOLDS) if by_folds else None,
        seed=asked.seed if by_folds else None,
        within_standard_error=asked.max_leaves == "auto",
        pre_pruned=asked.pruning == "pre",
        keep_ties=bool(asked.keep_ties),
        class_weight=asked.class_weight,
    )


def _implied_algorithm(asked: Learning, kind: Target) -> Algorithm:
    if asked.significance is not None or asked.criterion == "p-value":
        return "ctree"
    only_cart = asked.alpha is not None or asked.criterion in CRITERIA["cart"].values()
    return "cart" if only_cart else kind.algorithm


def _criterion(asked: Criterion | None, algorithm: Algorithm, kind: Target, about_target: str) -> Criterion:
    if "p-value" in CRITERIA[algorithm]:
        _check_tester(asked, algorithm, kind, about_target)
        return "p-value"
    if asked == "p-value":
        raise OptionError(f"{NAMES[algorithm]} makes no tests of significance; use {option('algorithm', 'ctree')}")
    offered = {name: own for name, own in CRITERIA[algorithm].items() if own in kind.criteria}
    to_classes = f"{option('task', 'classification')} to make each value a class"
    if kind.paired_with == "time" and (not offered or asked not in (None, *offered)):
        wrong = option("criterion", asked) if offered else option("algorithm", algorithm)
        raise OptionError(f"a survival tree is learned by CART with log-rank, or by ctree; leave out {wrong}")
    if not offered:
        raise OptionError(
            f"{about_target}, and {NAMES[algorithm]} learns only classes; "
            f"use {option('algorithm', kind.algorithm)} for a {kind.task} tree, or {to_classes}"
        )
    if asked is None:
        return next(iter(offered.values()))
    if asked in ClassTarget.criteria and asked not in kind.criteria:
        raise OptionError(f"{about_target}, and {asked} is for classes; leave it out, or use {to_classes}")
    if asked not in kind.criteria:
        raise OptionError(f"{asked} is for regression, and {about_target}")
    if asked not in offered:
        first, second, *_ = offered
        raise OptionError(f"{NAMES[algorithm]} has no criterion {asked!r}; use {first} or {second}")
    return offered[asked]


def _check_tester(criterion: Criterion | None, algorithm: Algorithm, kind: Target, about_target: str) -> None:
    name = NAMES[algorithm]
    if criterion not in (None, "p-value"):
        raise OptionError(f"{name} chooses splits by their p-values; leave out {option('criterion', criterion)}")
    if algorithm not in kind.testers:
        other = option("algorithm", (*kind.testers, kind.algorithm)[0])
        raise OptionError(f"{about_target}, and {name} has no test for that; use {other}")


def _significance(asked: Learning, algorithm: Algorithm, target: Column) -> float | None:
    name = NAMES[algorithm]
    if "p-value" not in CRITERIA[algorithm]:
        if asked.significance is not None:
            mend = f"leave it out, or use {option('algorithm', 'ctree')} or {option('algorithm', 'chaid')}"
            raise OptionError(f"{option('significance')} does not apply to {name}; {mend}")
        return None
    if asked.min_gain is not None:
        raise OptionError(f"{option('min_gain')} does not apply to {name}; use {option('significance', ...)}")
    if algorithm == "ctree" and target.notation.ordered and set(asked.prefer) & set(target.categories):
        raise OptionError(f"ctree keeps ordered classes in their order, so {option('prefer')} may name only columns")
    return asked.significance or SIGNIFICANCE


def _pruning(asked: Learning, algorithm: Algorithm, validated: bool) -> Pruning:
    wishes = {
        option("confidence"): asked.confidence is not None,
        option("alpha"): asked.alpha is not None,
        option("max_leaves", "auto"): asked.max_leaves == "auto",
        option("validation"): validated,
        option("prune", False): asked.prune is False,
    }
    if len(named := [name for name, is_given in wishes.items() if is_given]) > 1:
        raise OptionError(f"{named[0]} and {named[1]} ask for different pruning; give only one of them")
    if asked.confidence is not None and algorithm != "c45":
        mend = f"leave it out, or use {option('algorithm', 'c45')}"
        raise OptionError(f"{option('confidence')} does not apply to {NAMES[algorithm]}; {mend}")
    if validated:
        return "reduced-error"
    if asked.pruning or asked.keep_ties:
        name = option("pruning", asked.pruning) if asked.pruning else option("keep_ties")
        raise OptionError(f"{name} needs a table to judge the splits on; add {option('validation', ...)}")
    if asked.alpha is not None or asked.max_leaves == "auto":
        return "cost-complexity"
    prunes_by_default = algorithm in ("c45", "cart")
    if asked.prune and not prunes_by_default:
        ways = f"{option('alpha')}, {option('max_leaves', 'auto')} or {option('validation')}"
        warn_unused(["prune"], f"on {NAMES[algorithm]}, which prunes only by {ways}")
    if asked.prune is False or not prunes_by_default:
        return "none"
    return "pessimistic" if algorithm == "c45" else "cost-complexity"


def summary(tree: Tree) -> str:
    """The algorithm that learned a tree, and its size."""
    assert tree.training is not None
    size = f"{tree.leaf_count():,} leaves, depth {max(tree.depths())}" if tree.nodes[0].split else "a single leaf"
    if not tree.nodes[0].split and tree.nodes[0].pruning == "cut":
        if tree.training.pre_pruned:
            size += ", since the first split does no better on the validation table"
        elif tree.training.pruning == "reduced-error":
            size += ", since no split does better on the validation table"
        elif tree.training.folds:
            size += ", since no larger tree does clearly better in cross-validation"
        else:
            size += f", since pruning cut every split; {option('prune', False)} keeps them"
    elif not tree.nodes[0].split and tree.training.significance is not None:
        size += _why_untested(tree, tree.training)
    return f"learned with {NAMES[tree.training.algorithm]}: {size}"


def _why_untested(tree: Tree, training: Training) -> str:
    """Why a learner that stops by a test left the root whole, unless a limit that the user set says so."""
    root = tree.nodes[0]
    if training.max_depth == 0 or training.max_leaves:
        return ""
    needed = smallest_split(training.min_leaf or 0.0)
    if max(root.samples or 0, root.total or 0) < needed:
        return f", since a split needs {needed:g} rows; lower {option('min_leaf')} for a table this small"
    return f", since no column gives a split that is significant at {training.significance:g}"
