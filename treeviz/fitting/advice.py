"""What to say of a tree that has just been learned: what was chosen, and what would give a better one."""

from collections.abc import Iterator

from treeviz.model import stats
from treeviz.model.training import SizeTrial, Training
from treeviz.model.tree import Tree
from treeviz.notes import note, warn
from treeviz.options.given import Options
from treeviz.options.spelling import option
from treeviz.outcomes.kinds import outcome_of
from treeviz.outcomes.target import Target
from treeviz.tables.identifiers import may_name_rows
from treeviz.tables.raw import brief
from treeviz.tables.table import Examples

# About as many leaves as an A4 page holds at the smallest text.
PAGE_LEAVES = 40
# Whoever gives one of these has chosen the tree's size.
SIZING = (
    "max_depth", "max_leaves", "min_leaf", "min_share", "min_gain", "significance", "prune", "confidence", "alpha",
    "validation",
)  # fmt: skip


def advise(tree: Tree, examples: Examples, options: Options) -> None:
    assert tree.training is not None
    if tree.training.size_choice:
        note(size_chosen(tree.training, outcome_of(tree).target))
    if not options.among(SIZING) and tree.leaf_count() > PAGE_LEAVES:
        auto = option("max_leaves", "auto")
        note(f"{tree.leaf_count():,} leaves are too many for a page; {auto} looks for a small tree that does as well")
    for name in _tested_names(tree, examples, options):
        warn(f"the tree splits on {brief(name)}, which seems only to name rows; {option('ignore', name)} leaves it out")
    if not options.among(SIZING) and _is_held_back(tree):
        least = tree.training.min_leaf
        note(f"C4.5 wants {least:g} rows in a branch, so some leaves are tied; {option('min_leaf', 1)} splits further")


def size_chosen(training: Training, kind: Target) -> str:
    """The size that cross-validation chose, and what the choice cost."""
    choice = training.size_choice
    assert choice is not None

    def figures(trial: SizeTrial) -> str:
        score = f"{kind.score_name} {kind.score(trial.error):{kind.score_formats[0]}}"
        return f"{kind.forecast_loss_name} {trial.loss:.4g}, {score}"

    asked = option("max_leaves", "auto") if training.within_standard_error else option("alpha", "cv")
    chosen = f"{_leaves(choice.chosen)} (alpha {training.alpha:.3g}; {figures(choice.chosen)})"
    said = f"{asked} chose {chosen} by cross-validation"
    if choice.chosen == choice.best:
        said += "; no other size did better"
    else:
        best = f"{_leaves(choice.best)} ({figures(choice.best)})"
        said += f"; that is within one standard error, {choice.standard_error:.2g}, of the best, {best}"
    if choice.unpruned != choice.best:
        said += f"; unpruned, it has {_leaves(choice.unpruned)} ({figures(choice.unpruned)})"
    return said


def _leaves(trial: SizeTrial) -> str:
    return "1 leaf" if trial.leaves == 1 else f"{trial.leaves:,} leaves"


def _tested_names(tree: Tree, examples: Examples, options: Options) -> Iterator[str]:
    """The tested columns that look like names or row numbers, unless the user asked for them."""
    wanted = {*options.reading.categorical, *options.reading.numeric, options.learning.root_split}
    names = [column.name for column in examples.features if column.name not in wanted and may_name_rows(column)]
    tested = tree.tested_features() if names else []
    return (feature.name for feature in tested if feature.name in names)


def _is_held_back(tree: Tree) -> bool:
    """Whether most leaves are ties of too few rows for C4.5's default minimum to part."""
    assert tree.training is not None
    if tree.training.algorithm != "c45":
        return False
    too_few = 2 * (tree.training.min_leaf or 0)
    leaves = [node for node in tree.nodes if not node.split and node.samples]
    tied = [node for node in leaves if stats.is_tie(node) and (node.total or 0) < too_few]
    return 2 * len(tied) > len(leaves)
