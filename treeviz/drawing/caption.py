"""The caption of a tree's figure: what the tree predicts, how it was made and how large it is."""

from collections.abc import Iterator

from treeviz.model.training import Training
from treeviz.wording import catalogue, numbers
from treeviz.wording.footnotes import edits
from treeviz.wording.names import printable
from treeviz.wording.nodes import Wording


def caption(wording: Wording) -> str:
    """Whole sentences, in the figure's language and with its names."""
    tree = wording.tree
    words = catalogue.words(wording.lang, "terms", "reports", "caption")
    size = words["size" if tree.nodes[1:] else "size of a leaf"]
    sentences = [
        _subject(wording, words),
        *how_made(wording, words),
        size.format(leaves=tree.leaf_count(), depth=max(tree.depths())),
    ]
    return words["space"].join(sentences)


def heading(wording: Wording) -> str:
    """A few words, for the title of a slide."""
    words = catalogue.words(wording.lang, "caption")
    target = wording.tree.target
    return words["heading for"].format(wording.name(target)) if target else words["tree heading"]


def _subject(wording: Wording, words: catalogue.Words) -> str:
    tree = wording.tree
    if not tree.target:
        return words["tree"]
    target = wording.name(tree.target)
    for role in ("time", "exposure"):
        if column := getattr(tree.training, role, None):
            return words[f"tree with {role}"].format(target=target, column=wording.name(column))
    return words["tree for"].format(target)


def how_made(wording: Wording, words: catalogue.Words) -> Iterator[str]:
    """The sentences that say where a tree came from, and what limited its size."""
    tree = wording.tree
    training = tree.training
    if member := wording.member():
        yield words["sentence"].format(member)
    if not training:
        if tree.origin and tree.origin.model:
            yield words["imported"].format(model=printable(tree.origin.model), library=printable(tree.origin.library))
        return
    algorithm = words[training.algorithm]
    if tree.is_edited():
        # The learner's limits and pruning no longer describe the tree.
        yield words["began as"].format(algorithm=algorithm)
        yield edits(wording)
        return
    score = wording.caption(catalogue.score_term(training.criterion))
    rows = numbers.amount(tree.nodes[0].samples or training.rows or 0)
    key = "learned" if training.significance is None else "learned by tests"
    yield words[key].format(algorithm=algorithm, rows=rows, score=score, level=training.significance)
    for part in ("validation", "test"):
        if share := getattr(training.held_out, part, 0):
            yield words[f"held out for {part}"].format(100 * share)
    if training.root_split:
        yield words["root given"].format(wording.name(training.root_split))
    if training.weights or training.class_weight:
        yield words["rows weighted" if training.weights else "classes weighted"]
    if limits := list(_limits(training, words)):
        yield words["limited"].format(words["list comma"].join(limits))
    if training.pruning != "none":
        values = {"confidence": training.confidence, "alpha": training.alpha, "folds": training.folds}
        yield words[_pruning(training)].format(**values)


def _pruning(training: Training) -> str:
    if training.pre_pruned:
        return "pre-pruned"
    if training.within_standard_error:
        return "pruned within an error"
    if training.folds and training.pruning == "cost-complexity":
        return "pruned by folds"
    return f"pruned {training.pruning}"


def _limits(training: Training, words: catalogue.Words) -> Iterator[str]:
    for name in ("max_depth", "max_leaves", "min_share", "min_gain"):
        if value := getattr(training, name):
            yield words[f"limit {name}"].format(value)
    if training.min_leaf and training.min_leaf > 1:
        # C4.5 asks it of two branches only, so a third may have fewer.
        yield words["limit two branches" if training.algorithm == "c45" else "limit min_leaf"].format(training.min_leaf)
