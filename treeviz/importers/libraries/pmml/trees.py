"""The branches of one PMML TreeModel, as splits.

A row takes the first child whose predicate holds. Neighbours that test one field make a run. A run on categories
becomes one split, and so does a run on numbers where it can; otherwise that becomes a chain of two-way splits. Each run
passes the rows that it leaves to the next.
"""

from collections.abc import Iterable, Mapping, Sequence
from itertools import groupby
from typing import Literal, NamedTuple
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.common.checked import damaged
from treeviz.importers.libraries.pmml.derived import Cut
from treeviz.importers.libraries.pmml.document import choice
from treeviz.importers.libraries.pmml.fields import Field, Fields
from treeviz.importers.libraries.pmml.predicates import TOP, Cell, Predicate, Truth, cells_of, predicate_of
from treeviz.importers.libraries.pmml.statistics import prediction_of, shares_as_c45, totalled
from treeviz.model.splits import Categories, Presence, Ranges, Split, Stop, Surrogate, Threshold, stops_of
from treeviz.model.tree import Node, in_preorder

# Where a row goes: to the node with this key, to a stop, in parts down every branch, or where no split can send it.
Target = int | Stop | Literal["share", "lost"]
# A split's `missing`, `surrogates` and `missing_stop`.
Routes = tuple[int | None, tuple[Surrogate, ...], Stop | None]
STRATEGIES = ("none", "defaultChild", "lastPrediction", "nullPrediction", "weightedConfidence", "aggregateNodes")


class Branch(NamedTuple):
    predicate: Predicate
    child: int


class Run(NamedTuple):
    """Neighbouring branches whose predicates start with the same field."""

    branches: Sequence[Branch]
    # Where the rows go that no branch takes, and those for which a predicate is unknown. With None, it is false.
    rest: int | Stop
    unknown: Target | None

    def target(self, answers: Iterable[Truth]) -> Target:
        """Where a row goes for which the predicates give these answers."""
        for answer, branch in zip(answers, self.branches, strict=True):
            if answer:
                return branch.child
            if answer is None and self.unknown is not None:
                return self.unknown
        return self.rest

    def partition(self, level: int) -> tuple[Field, dict[Cell, Target]]:
        """The field of each predicate's test at this level, and where its values go if all earlier ones are missing."""
        if len(self.branches) == 1 and len((test := self.branches[0].predicate[level]).cuts) == 1:
            # One threshold is by far the commonest run, and a forest has many thousands.
            child = self.branches[0].child
            below, above = (child, self.rest) if test.first else (self.rest, child)
            return test.field, {test.cuts[0]: below, TOP: above}
        predicates = [branch.predicate for branch in self.branches]
        tests, cells = cells_of([own[level] for own in predicates if level < len(own)])
        targets: dict[Cell, Target] = {}
        for cell in cells:
            each = iter(tests)
            answers = [next(each).holds(cell) if level < len(own) else own[-1].missing for own in predicates]
            targets[cell] = self.target(answers)
        return tests[0].field, targets

    def all_missing(self) -> Target:
        answers = [branch.predicate[-1].missing for branch in self.branches]
        target = self.target(answers)
        # A row is shared only among the branches that are not known to be false.
        return "lost" if target == "share" and set(answers) != {None} else target


class Gaps(NamedTuple):
    """Where a run sends the rows that lack its field: by these surrogates, and then to `missing`."""

    # Each surrogate's split, and the target of each of its branches.
    surrogates: Sequence[tuple[Threshold | Categories, Sequence[Target]]]
    missing: Target
    # Whether a predicate itself asks for missing values, so that a figure should say so.
    marked: bool


def tree_nodes(
    model: Element, elements: Sequence[Element], nodes: Sequence[Node], fields: Fields
) -> tuple[tuple[Node, ...], bool]:
    """The tree in preorder, and whether it gives no answer for some rows that the file answers.

    `elements` are the model's Node elements, and `nodes` holds their statistics.
    """
    if not elements or _predicate(elements[0], fields) is not True:
        raise ModelError("a tree needs a root Node whose predicate is True")
    strategy = choice(model, "missingValueStrategy", STRATEGIES, "none")
    if strategy == "weightedConfidence" and not shares_as_c45(elements, nodes):
        strategy = "unsupported"
    choices = ("returnNullPrediction", "returnLastPrediction")
    falls_back = choice(model, "noTrueChildStrategy", choices, choices[0]) == "returnLastPrediction"
    keys = {element: key for key, element in enumerate(elements)}
    made = list(nodes)
    is_partial = False
    # Children first, since a node with one branch becomes the child below it.
    for element in reversed(elements):
        if children := element.findall("Node"):
            fork = _Fork(made, made[keys[element]], strategy, falls_back and "score" in element.attrib)
            made[keys[element]] = fork.node(element, {keys[child]: child for child in children}, fields)
            is_partial |= fork.is_partial
    return totalled(in_preorder(made)), is_partial


def _predicate(node: Element, fields: Fields) -> Predicate | bool:
    found = [own for own in node if own.tag not in ("Node", "ScoreDistribution")]
    if len(found) != 1:
        raise damaged(f"a Node has {len(found)} predicates")
    if len(found[0]):
        return predicate_of(found[0], fields)
    # A forest repeats the same simple predicates many times.
    key = found[0].tag, *found[0].items()
    if key not in fields.predicates:
        fields.predicates[key] = predicate_of(found[0], fields)
    predicate: Predicate | bool = fields.predicates[key]
    return predicate


class _Fork:
    """One node of the file and its children. The splits that it takes are added to `nodes`."""

    def __init__(self, nodes: list[Node], own: Node, strategy: str, falls_back: bool) -> None:
        self.nodes, self.own, self.strategy = nodes, own, strategy
        self.last_prediction: Stop = "abstain" if own.label is None and own.value is None else "answer"
        self.no_child: Stop = self.last_prediction if falls_back else "abstain"
        # The leaf for the rows that no child takes, once some present value needs one.
        self.fallback: int | None = None
        self.is_partial = False

    def node(self, element: Element, children: Mapping[int, Element], fields: Fields) -> Node:
        """The node with its split, or the child that stands in its place."""
        branches: list[Branch] = []
        rest: int | Stop = self.no_child
        for key, child in children.items():
            predicate = _predicate(child, fields)
            if predicate is True:
                rest = key
                break
            if predicate:
                branches.append(Branch(predicate, key))
        if not branches:
            if rest == "abstain":
                raise ModelError("one node has no branch that a row can take, and no prediction of its own")
            return self.nodes[rest] if isinstance(rest, int) else self.own
        default = None
        if name := element.get("defaultChild"):
            default = next((key for key, child in children.items() if child.get("id") == name), None)
        runs = [list(run) for _, run in groupby(branches, lambda branch: branch.predicate[0].field)]
        taken = {rest, *(branch.child for branch in branches)}
        for run in reversed(runs):
            # A node has one parent, so a run cannot send rows to a child of another.
            is_open = default not in taken or default == rest or any(default == own.child for own in run)
            rest = self._run(Run(run, rest, self._unknown(default if is_open else None, len(runs))))
        assert isinstance(rest, int)
        top = self.nodes[rest]
        return top if rest in children or not top.split else self._merged(top, branches)

    def _unknown(self, default: int | None, runs: int) -> Target | None:
        if self.strategy == "none":
            return None
        if self.strategy == "defaultChild" and default is not None:
            return default
        if self.strategy == "weightedConfidence" and runs == 1:
            return "share"
        if self.strategy == "lastPrediction":
            return self.last_prediction
        return "abstain" if self.strategy == "nullPrediction" else "lost"

    def _merged(self, top: Node, branches: Sequence[Branch]) -> Node:
        """The file's node with the first of the splits that were made for it."""
        assert top.split
        own = self.own
        if self.fallback is not None and "answer" not in stops_of(top.split):
            # Its score is for the rows that no child takes. So are its counts, unless they cover its children's.
            below = sum(self.nodes[branch.child].samples or 0 for branch in branches)
            own = replace(own, value=None) if (own.samples or 0) > below > 0 else Node(0, source_id=own.source_id)
        if own.p_value is not None and len(top.children) < len(branches):
            # The test is of all the node's branches, and not of the first link in their chain.
            tested = f"adjusted p of all {len(branches)} branches = {own.p_value:.3g}"
            own = replace(own, p_value=None, statistic=None, notes=(tested,))
        return replace(own, split=top.split, children=top.children)

    def _add(self, split: Split, children: Iterable[int]) -> int:
        if "answer" in stops_of(split):
            self.nodes.append(replace(prediction_of(self.own), split=split, children=tuple(children)))
        else:
            self.nodes.append(Node(0, split, tuple(children)))
        return len(self.nodes) - 1

    def _leaf_for(self, target: Target, what: str) -> int:
        """The node for rows that need a branch. `what` names them, for the error if the model gives them no answer."""
        if isinstance(target, int):
            return target
        if target != "answer":
            raise ModelError(f"one node has no branch for {what}, which is not supported")
        if self.fallback is None:
            self.fallback = len(self.nodes)
            self.nodes.append(prediction_of(self.own))
        return self.fallback

    def _run(self, run: Run) -> int:
        """The first of the nodes that send rows as the run does."""
        field, targets = run.partition(0)
        name = field.domain.name
        gaps = _gaps(run, field)
        if len(targets) == 1:
            present = self._leaf_for(next(iter(targets.values())), f"a present value of {name!r}")
            top, reached = present, [present]
        elif None in targets:
            top, reached = self._by_category(run, field, targets, gaps)
        else:
            top, reached = self._by_number(field, targets, gaps)
        is_split = top not in reached
        if is_split and (gaps.surrogates or not isinstance(gaps.missing, int)):
            return top
        if gaps.surrogates:
            raise ModelError(f"one node has surrogates for {name!r} and no test of its value, which is not supported")
        if self._known(gaps.missing) in reached:
            return top
        if gaps.missing == "answer":
            self.nodes.append(prediction_of(self.own))
            return self._add(Presence(name), (top, len(self.nodes) - 1))
        return self._add(Presence(name), (top, self._leaf_for(gaps.missing, f"a missing value of {name!r}")))

    def _known(self, target: Target) -> Target:
        """A row that gets the node's own prediction may as well go to the leaf that has it, if there is one."""
        return self.fallback if target == "answer" and self.fallback is not None else target

    def _route(self, target: Target, branch_of: Mapping[Target, int], may_answer: bool) -> int | Stop:
        branch = branch_of.get(self._known(target))
        if branch is not None:
            return branch
        self.is_partial |= target not in ("answer", "abstain")
        return "answer" if target == "answer" and may_answer else "abstain"

    def _routes(self, gaps: Gaps, branch_of: Mapping[Target, int], may_answer: bool = True) -> Routes:
        """`gaps` for a split that sends each target in `branch_of` down that branch."""
        surrogates: tuple[Surrogate, ...] = ()
        for split, targets in gaps.surrogates:
            surrogates += (Surrogate(split, tuple(self._route(own, branch_of, may_answer) for own in targets)),)
        if gaps.missing == "share" and self.fallback is None:
            return None, surrogates, None
        if isinstance(gaps.missing, int) and gaps.missing not in branch_of and not surrogates:
            # A test of presence will be put above this split.
            return None, (), "abstain"
        missing = self._route(gaps.missing, branch_of, may_answer)
        return (missing, surrogates, None) if isinstance(missing, int) else (None, surrogates, missing)

    def _by_number(self, field: Field, targets: Mapping[Cell, Target], gaps: Gaps) -> tuple[int, list[int]]:
        name = field.domain.name
        stretches = _stretches(targets)
        reached = [
            target if isinstance(target, int) else self._leaf_for(target, f"some numbers of {name!r}")
            for _, target in stretches
        ]
        if len(set(reached)) < len(reached):
            raise ModelError(f"one branch takes two separate ranges of {name!r}, which is not supported")
        if len(reached) > 2 and (ranges := self._as_ranges(field, [cut for cut, _ in stretches[:-1]], reached, gaps)):
            return ranges
        top = reached[-1]
        for link in reversed(range(len(reached) - 1)):
            branch_of: dict[Target, int] = {child: int(child != reached[link]) for child in reached}
            # A missing value that has a branch of its own has left by now, and one that stops meets only link 0.
            routes = self._routes(gaps, branch_of, may_answer=link == 0)
            split = _threshold(field, stretches[link][0], routes, gaps.marked)
            top = self._add(split, (reached[link], top))
        return top, reached

    def _as_ranges(self, field: Field, cuts: list[Cut], reached: list[int], gaps: Gaps) -> tuple[int, list[int]] | None:
        """One split with a branch for each range, as CHAID makes. None if only a chain sends every row rightly."""
        missing = self._known(gaps.missing)
        is_shared = missing == "share" and self.fallback is None
        if field.is_single or gaps.surrogates or not all(above for _, above in cuts):
            return None
        # Only a two-way split can show a shorter number than its threshold.
        if any(number in field.domain.short_forms for number, _ in cuts):
            return None
        if not is_shared and not isinstance(missing, int):
            return None
        children = list(dict.fromkeys([*reached, missing])) if isinstance(missing, int) else reached
        branch = children.index(missing) if isinstance(missing, int) else None
        split = Ranges(
            field.domain.name, tuple(number for number, _ in cuts), branch, gaps.marked or children != reached
        )
        return self._add(split, children), children

    def _by_category(self, run: Run, field: Field, targets: dict[Cell, Target], gaps: Gaps) -> tuple[int, list[int]]:
        name, declared = field.domain.name, field.domain.categories
        other = targets.pop(None)
        targets |= {word: other for word in declared if word not in targets}
        # Where every declared category has a child, the rest are too odd to be worth a leaf in the figure.
        if "answer" in targets.values() or (other == "answer" and not declared):
            self._leaf_for("answer", "")
        other = self._known(other)
        groups: dict[int, list[str]] = {own.child: [] for own in run.branches if own.predicate[0].words}
        stopping = []
        for word, target in targets.items():
            child = self._known(target)
            assert isinstance(word, str)
            if not isinstance(child, int):
                stopping.append(word)
            elif child != other or child != self.fallback:
                groups.setdefault(child, []).append(word)
        if isinstance(other, int):
            if stopping:
                raise ModelError(f"one node has no branch for {name!r} = {stopping[0]!r}, which is not supported")
            groups.setdefault(other, [])
        branch_of: dict[Target, int] = {child: branch for branch, child in enumerate(groups)}
        missing, surrogates, stop = self._routes(gaps, branch_of)
        split = Categories(name, tuple(map(tuple, groups.values())), missing, gaps.marked, None, surrogates, stop)
        if isinstance(other, int):
            split = replace(split, other=branch_of[other])
        elif other != stop or surrogates:
            split = replace(split, other_stop="answer" if other == "answer" else "abstain")
        return self._add(split, groups), list(groups)


def _stretches(targets: Mapping[Cell, Target]) -> list[tuple[Cut, Target]]:
    """Each longest range of numbers that has one target, by its upper end."""
    found: list[tuple[Cut, Target]] = []
    for cut, target in targets.items():
        assert isinstance(cut, tuple)
        if found and found[-1][1] == target:
            found.pop()
        found.append((cut, target))
    return found


def _threshold(field: Field, cut: Cut, routes: Routes = (None, (), None), marked: bool = False) -> Threshold:
    number, above = cut
    precision: Literal["float32", "float64"] = "float32" if field.is_single else "float64"
    missing, surrogates, stop = routes
    op: Literal["<=", "<"] = "<=" if above else "<"
    shown = field.domain.short_forms.get(number)
    return Threshold(field.domain.name, number, missing, marked, shown, op, precision, False, surrogates, stop)


def _gaps(run: Run, field: Field) -> Gaps:
    """Surrogates that no split can hold leave the rows that need them without an answer."""
    predicates = [branch.predicate for branch in run.branches]
    longest = max(predicates, key=len)
    if len(longest) == 1:
        return Gaps((), run.all_missing(), field.fill is None and any(own[0].missing for own in predicates))
    surrogates: list[tuple[Threshold | Categories, list[Target]]] = []
    for level in range(1, len(longest)):
        is_aligned = all(own[level].field == longest[level].field for own in predicates if level < len(own))
        surrogate = _surrogate(*run.partition(level)) if is_aligned else None
        if surrogate is None:
            return Gaps(surrogates, "lost", False)
        surrogates.append(surrogate)
    return Gaps(surrogates, run.all_missing(), False)


def _surrogate(field: Field, targets: Mapping[Cell, Target]) -> tuple[Threshold | Categories, list[Target]] | None:
    """One split that parts a field's values as `targets` does, with each branch's target. None if there is none."""
    if None not in targets:
        stretches = _stretches(targets)
        if len(stretches) > 2:
            return None
        first_cut = stretches[0][0] if len(stretches) == 2 else (0.0, True)
        return _threshold(field, first_cut), [stretches[0][1], stretches[-1][1]]
    if len(targets) == 1 and field.domain.is_number:
        return None
    groups: dict[Target, list[str]] = {target: [] for target in targets.values()}
    for word, target in targets.items():
        if isinstance(word, str):
            groups[target].append(word)
    other = list(groups).index(targets[None])
    return Categories(field.domain.name, tuple(map(tuple, groups.values())), other=other), list(groups)
