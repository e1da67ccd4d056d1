"""The caption of a tree's figure: what the tree predicts, how it was made and how large it is."""

from collections.abc import Iterator

from treeviz.model.training import Training
from treeviz.wording import catalogue, numbers
from treeviz.wording.names import printable
from treeviz.wording.nodes import Wording


def caption(wording: Wording) -> str:
    """Whole sentences, in the figure's language and with its names."""
    tree = wording.tree
    words = catalogue.words(wording.lang, "terms", "reports", "caption")
    subject = words["tree for"].format(wording.name(tree.target)) if tree.target else words["tree"]
    size = words["size" if tree.nodes[1:] else "size of a leaf"]
    sentences = [subject, *how_made(wording, words), size.format(leaves=tree.leaf_count(), depth=max(tree.depths()))]
    return words["space"].join(sentences)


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
    score = words[catalogue.score_term(training.criterion)]
    rows = training.rows or tree.nodes[0].samples or 0
    yield words["learned"].format(algorithm=algorithm, rows=numbers.amount(rows), score=score)
    if training.root_split:
        yield words["root given"].format(wording.name(training.root_split))
    if training.weights or training.class_weight:
        yield words["rows weighted" if training.weights else "classes weighted"]
    if limits := list(_limits(training, words)):
        yield words["limited"].format(words["list comma"].join(limits))
    if training.pruning != "none":
        key = "pre-pruned" if training.pre_pruned else f"pruned {training.pruning}"
        key = "pruned by folds" if training.folds and training.pruning == "cost-complexity" else key
        yield words[key].format(confidence=training.confidence, alpha=training.alpha, folds=training.folds)


def _limits(training: Training, words: catalogue.Words) -> Iterator[str]:
    for name in ("max_depth", "max_leaves", "min_share", "min_gain"):
        if value := getattr(training, name):
            yield words[f"limit {name}"].format(value)
    if training.min_leaf and training.min_leaf > 1:
        # C4.5 asks it of two branches only, so a third may have fewer.
        yield words["limit two branches" if training.algorithm == "c45" else "limit min_leaf"].format(training.min_leaf)
