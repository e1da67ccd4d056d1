"""The charts that learn a tree again: pruning, depth and stability."""

from functools import partial

from msgspec.structs import replace

from treeviz import notes
from treeviz.analysis.depth_curve import cross_validated_curve, cut_curve, tested_curve
from treeviz.analysis.stability import stability
from treeviz.analysis.training_run import TrainingRun
from treeviz.charts.error_lines import Circumstances, DepthLines, PruningLines
from treeviz.charts.samples import samples
from treeviz.charts.stability import StabilityChart
from treeviz.dataset.dataset import Dataset, other_table, read_validation
from treeviz.dataset.parts import divided
from treeviz.errors import ModelError, OptionError, listing
from treeviz.learn.held_out import HeldOut
from treeviz.learn.learner import Learner
from treeviz.learn.plan import FOLDS, asked_for
from treeviz.learn.workers import Workers
from treeviz.model.segments import Floats
from treeviz.model.training import Training
from treeviz.model.tree import Tree
from treeviz.options.commands import Charting
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.outcomes.kinds import outcome_of


def pruning_chart(tree: Tree, options: Options) -> tuple[Tree, PruningLines]:
    training = _training(tree, "pruning")
    dataset, options = _training_rows(tree, options)
    if _check_validation(training, options):
        options.warn_unused(["cv", "seed"], f"beside {option('validation')}, which takes the place of folds")
    audit = dataset.audit(tree)
    learning = asked_for(training)
    learning = replace(learning, cv=options.learning.cv or learning.cv, seed=_seed(training, options))
    learning = replace(learning, threads=options.learning.threads)
    is_own = audit.standing == "training"
    run = TrainingRun(audit.examples, learning, training.weights, read_validation(options))
    is_weighted = bool(learning.class_weight) or audit.examples.weights is not None
    how = Circumstances(training, is_own, is_weighted, "validation")
    return audit.counted, PruningLines(run.pruning_curve(tree if is_own else None), how)


def stability_chart(tree: Tree, options: Options, asked: Charting) -> tuple[Tree, StabilityChart]:
    training = _training(tree, "stability")
    dataset, options = _training_rows(tree, options)
    _check_validation(training, options)
    examples = dataset.examples(tree)
    if lacking := tree.features_by_name().keys() - {column.name for column in examples.features}:
        notes.warn(f"the table lacks {listing(sorted(lacking))}, so the refits cannot use what the tree could")
    is_own = dataset.relation(tree, examples) == "training"
    learning = options.learning
    if options.tables.validation is not None:
        # It is read once, and not for each refit.
        options = options.with_tables(validation=other_table(tree, options, options.tables.validation))
    routed = dataset.predictions(tree, labelled=True)
    found = stability(routed, examples, read_validation(options), asked.refits, learning.seed, learning.threads)
    return tree, StabilityChart(tree, found, asked.top if "top" in options.given else None, is_own)


def depth_chart(tree: Tree, options: Options) -> tuple[Tree, DepthLines]:
    if options.tables.data is None:
        raise OptionError(f"this chart needs the training rows: add {option('data', 'TABLE')}")
    if tree.training is None:
        return tree, _imported_depths(tree, options)
    training = _training(tree, "depth")
    (_, dataset), *tested = samples(tree, options)
    options = divided([tree], options).options if training.held_out else options
    is_validated = _check_validation(training, options)
    examples = dataset.examples(tree)
    is_own = dataset.relation(tree, examples) == "training"
    held_out = tested[0].dataset if tested else None
    if is_validated and not held_out:
        held_out = other_table(tree, options, options.tables.validation)
    with Workers(options.learning.threads) as workers, notes.progress("Cross-validating", 1) as report:
        learner = Learner(examples, training, workers, read_validation(options))
        data = learner.prepare()
        chosen = tree if is_own else learner.learn(data)
        if held_out:
            options.warn_unused(["cv", "seed"], "beside held-out rows, which take the place of folds")
            curve = tested_curve(learner, data, chosen, partial(_held_out, held_out, data.class_factors))
        else:
            folds = options.learning.cv or training.folds or max(2, min(FOLDS, len(data.rows)))
            curve = cross_validated_curve(learner, data, chosen, folds, _seed(training, options), report)
    how = Circumstances(training, is_own, data.weights is not None, "test rows" if tested else "validation")
    return tree, DepthLines(curve, how)


def _imported_depths(tree: Tree, options: Options) -> DepthLines:
    """treeviz cannot learn another library's tree again, but it can cut that tree off."""
    outcome = outcome_of(tree)
    if not outcome.is_prediction:
        raise ModelError("this tree is one term in a booster's sum, so it has no error of its own to chart")
    if any(outcome.answer(node) is None for node in tree.nodes):
        raise ModelError("this tree does not say what each of its nodes would predict, so it cannot be cut off")
    if "survival" in outcome.measures:
        raise ModelError("an imported survival tree has risks on its library's own scale; score gives its C-index")
    trained, *tested = (sample.dataset for sample in samples(tree, options))
    if not tested:
        raise OptionError(
            f"an imported tree cannot be cross-validated; add its test rows with {option('test', 'TABLE')}"
        )
    options.warn_unused(["cv", "seed", "threads", "validation"], "on an imported tree, which is not learned again")
    curve = cut_curve(tree, tree, partial(_held_out, trained, None), partial(_held_out, tested[0], None))
    return DepthLines(curve, Circumstances(None, True, trained.row_weights(tree) is not None, "test rows"))


def _held_out(dataset: Dataset, class_factors: Floats | None, tree: Tree) -> HeldOut:
    rows = dataset.rows(tree)
    weights = dataset.row_weights(tree)
    found = HeldOut.weighed(rows.columns, rows.truth, class_factors)
    return found if weights is None else found._replace(weights=found.weights * weights)


def _training(tree: Tree, kind: str) -> Training:
    if tree.training is None:
        raise ModelError(f"the {kind} chart learns the tree again, so it needs one that treeviz fitted, not an import")
    if tree.is_edited():
        raise ModelError(
            f"this tree was edited, so the {kind} chart cannot learn it again; chart the tree before its edits"
        )
    return tree.training


def _training_rows(tree: Tree, options: Options) -> tuple[Dataset, Options]:
    if options.tables.data is None:
        raise OptionError(f"this chart needs rows: add {option('data', 'TABLE')}")
    dataset, options, _ = divided([tree], options)
    return dataset, options


def _check_validation(training: Training, options: Options) -> bool:
    """Whether there is a validation table. There must be one if the tree was pruned on one, and only then."""
    is_validated = options.tables.validation is not None
    if (training.pruning == "reduced-error") != is_validated:
        why = "this one was not, so leave it out" if is_validated else "add that table"
        raise OptionError(f"{option('validation')} is for a tree that was pruned on a validation table; {why}")
    return is_validated


def _seed(training: Training, options: Options) -> int:
    return options.learning.seed if "seed" in options.given else training.seed or 0
