"""From a tree, its table and a list of changes to the edited tree."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from treeviz.analysis.audit import SplitAudit, nearest_training
from treeviz.dataset.dataset import Dataset
from treeviz.dataset.parts import divided
from treeviz.errors import OptionError, TableError
from treeviz.fitting.editor import Editor, with_tests_of
from treeviz.fitting.typed_tests import typed_test
from treeviz.importers.opening import check_node, open_tree
from treeviz.learn.cutting import cut
from treeviz.learn.fingerprint import fingerprint
from treeviz.learn.learner import Learner
from treeviz.learn.plan import asked_for, plan, with_own_names
from treeviz.learn.workers import Workers
from treeviz.model.privacy import without_untested_cells
from treeviz.model.training import Training
from treeviz.model.tree import Feature, Tree
from treeviz.notes import note, warn
from treeviz.options.editing import Editing
from treeviz.options.given import Options
from treeviz.options.learning import GROWING, LIMITS, PRUNING, Learning
from treeviz.options.spelling import option


def edit(source: object, options: Options, asked: Editing) -> Tree:
    if not (asked.cut or asked.split or asked.grow):
        raise OptionError(f"say what to change, with {option('cut')}, {option('split')} or {option('grow')}")
    if not asked.grow:
        options.warn_unused(LIMITS if asked.split else GROWING, f"without {option('grow')}")
    tree = open_tree(source, options)
    for node in (*asked.cut, *asked.split, *asked.grow):
        check_node(tree, node)
    dataset, _, test = divided([tree], options)
    audit = dataset.audit(tree)
    training = _training(audit, options)
    with Workers(options.learning.threads) as workers:
        editor = Editor(_with_every_column(audit), Learner(audit.examples, training, workers))
        if audit.standing not in ("training", "by-hand", "imported-alike"):
            editor.forget_tests(0)
        _warn_of_lost_weights(tree, editor)
        _apply(editor, asked, dataset, tree, options)
    edited = _finished(editor, audit, dataset, options)
    note(f"edited by hand: {_change(tree, edited, dataset, test)}")
    return edited


def _training(audit: SplitAudit, options: Options) -> Training:
    """How to find tests and grow: as the tree was learned, but for the options that are given now."""
    own = audit.tree.training
    if own is None:
        nearest = nearest_training(audit.tree, audit.examples)
        before = Learning(algorithm=nearest.algorithm, criterion=nearest.criterion)
    else:
        # The price of a leaf that folds chose is kept, and a validation table is not at hand.
        before = replace(asked_for(own), alpha=own.alpha, max_leaves=own.max_leaves, cv=None)
        before = replace(before, pruning=None, keep_ties=None, root_split=None)
    asked = options.learning
    if asked.algorithm not in (None, before.algorithm):
        before = Learning(prefer=before.prefer, class_weight=before.class_weight)
    if options.among(PRUNING) or asked.max_leaves == "auto":
        before = replace(before, prune=None, confidence=None, alpha=None)
    given = {name: getattr(asked, name) for name in options.among([*GROWING, "class_weight"])}
    return plan(with_own_names(replace(before, **given), audit.examples), audit.examples.target)


def _with_every_column(audit: SplitAudit) -> Tree:
    features = audit.counted.features_by_name()
    for column in audit.examples.features:
        own = features.get(column.name) or Feature(column.name, column.kind, notation=column.notation)
        features[column.name] = replace(own, categories=column.categories)
    return replace(audit.tree, features=tuple(features.values()))


def _warn_of_lost_weights(tree: Tree, editor: Editor) -> None:
    if tree.nodes[0].weight is not None and editor.weights is None:
        mend = f"{option('weights')} or {option('class_weight')} weighs them again"
        warn(f"the tree had weights that this table does not give, so each row now counts once; {mend}")


def _apply(editor: Editor, asked: Editing, dataset: Dataset, tree: Tree, options: Options) -> None:
    """First the cuts, then the splits from the top down, and then growth."""
    paths = {node: editor.path_to(node) for node in (*asked.cut, *asked.split, *asked.grow)}
    # The nodes whose subtrees are gone.
    emptied = set(asked.cut)

    def place(node: int) -> int:
        for above in emptied.intersection(tree.line_to(node)[:-1]):
            raise OptionError(
                f"node {node} is below node {above}, whose branches this edit replaces; edit in two steps"
            )
        return editor.node_at(paths[node])

    editor.cut(asked.cut)
    features = replace(editor.tree, features=tuple(_readable(editor)))
    for node in sorted(asked.split):
        at = place(node)
        try:
            if not editor.tree.nodes[at].samples:
                raise OptionError("no row of the table reaches it")
            test = typed_test(asked.split[node], features, dataset.column_names(tree), options.reading)
            had_branches = bool(editor.tree.nodes[at].children)
            if not editor.split(at, test):
                emptied.add(node)
                if had_branches and not set(asked.grow).intersection(tree.line_to(node)):
                    note(f"node {node} has new branches, which are leaves; {option('grow', node)} learns below them")
        except (OptionError, TableError) as cause:
            raise OptionError(f"node {node} cannot be split by {asked.split[node]!r}: {cause}") from None
    if asked.grow:
        tops = editor.below_hand_splits([place(node) for node in asked.grow])
        for node in {*asked.cut, *asked.split}.difference(asked.grow):
            at = place(node)
            if tops.intersection(editor.tree.line_to(at)[:-1]):
                raise OptionError(f"node {node} is in a part that {option('grow')} learns again; edit in two steps")
            tops.discard(at)
        _grow(editor, sorted(tops), options)
    if dropped := editor.drop_idle_splits():
        note(f"took out {dropped:,} lower {'split' if dropped == 1 else 'splits'} that the new test left with no use")


def _readable(editor: Editor) -> Iterator[Feature]:
    """The features that the table has."""
    names = {column.name for column in editor.data.features}
    return (feature for feature in editor.tree.features if feature.name in names)


def _grow(editor: Editor, tops: Sequence[int], options: Options) -> None:
    """A limit that the tree was learned with gives way where it would leave no room at all."""
    tree = editor.tree
    max_depth, max_leaves = editor.training.max_depth, editor.training.max_leaves
    depths = tree.depths()
    is_top = set(tops)
    stumps = cut(tree, [node.id in is_top for node in tree.nodes]).leaf_count()
    lifted = []
    if max_depth is not None and "max_depth" not in options.given and all(depths[top] >= max_depth for top in tops):
        lifted.append(option("max_depth", max_depth))
        max_depth = None
    if max_leaves and "max_leaves" not in options.given and stumps >= max_leaves:
        lifted.append(option("max_leaves", max_leaves))
        max_leaves = None
    if lifted:
        note(f"the tree's own {' and '.join(lifted)} left no room, so it grew on; give another limit to stop it sooner")
    editor.grow(tops, max_depth, max_leaves)
    if editor.tree.leaf_count() == stumps:
        mend = f"{option('prune', False)} keeps weaker splits, and {option('split')} sets any"
        warn(f"nothing grew, since the learner keeps no split there; {mend}")


def _finished(editor: Editor, audit: SplitAudit, dataset: Dataset, options: Options) -> Tree:
    """The edited tree as one to keep: counted by the table's own cells, and with no cell that it does not test."""
    before, tree, data = audit.tree, editor.tree, editor.data
    tested = {feature.name for feature in tree.tested_features()}
    if before.training:
        features = without_untested_cells(tree.features, tested)
    else:
        original = before.features_by_name()
        kept = (own if own.name in tested else original.get(own.name) for own in tree.features)
        features = tuple(filter(None, kept))
    tree = replace(tree, features=features)
    counted = with_tests_of(tree, dataset.at(before, data.rows).filled(tree, True, editor.weights))
    # Missing values are shared as the branches' weights are, which is what a tree that lists no shares does.
    nodes = tuple(replace(node, shares=None) if node.shares else node for node in counted.nodes)
    training = before.training and _record(before.training, editor, counted, options)
    return replace(counted, nodes=nodes, training=training, recounted=False)


def _record(own: Training, editor: Editor, tree: Tree, options: Options) -> Training:
    """How the tree began, with the table that it now counts, and with no claim to cross-validation."""
    data = editor.data
    factors = None
    if data.class_factors is not None:
        by_class = dict(zip(data.kind.classes, data.class_factors.tolist(), strict=True))
        factors = tuple(by_class[label] for label in tree.classes)
    weights = options.tables.weights
    if weights is None:
        weights = editor.learner.examples.weights is not None and own.weights
    table = fingerprint(editor.learner.examples)
    return replace(
        own,
        folds=None,
        within_standard_error=False,
        size_choice=None,
        root_split=None if tree.nodes[0].edit else own.root_split,
        class_weight=editor.training.class_weight,
        class_factors=factors,
        weights=weights if isinstance(weights, str | bool) else True,
        held_out=own.held_out if table == own.fingerprint else None,
        rows=len(data.rows),
        fingerprint=table,
    )


def _change(before: Tree, after: Tree, dataset: Dataset, test: Dataset | None) -> str:
    """The size and the score, each as it was and is."""
    said = [f"leaves {before.leaf_count():,} → {after.leaf_count():,}"]
    for rows, which in ((dataset, "these rows"), (test, "the test rows")):
        if rows is not None:
            old = rows.scores(before)
            new = rows.scores(after)
            if old.headline is not None and new.headline is not None:
                said.append(f"{new.headline_name} on {which} {old.headline:.3f} → {new.headline:.3f}")
    return "; ".join(said)
