"""One PMML TreeModel as nodes.

A row takes the first child whose predicate holds. Children that share out one feature's categories make one split,
and any others make a chain of two-way splits.
"""

from collections.abc import Mapping, Sequence
from math import isclose
from typing import NamedTuple
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from treeviz.errors import ModelError
from treeviz.importers.libraries.pmml.fields import BOTTOM, TOP, Cut, Field, Fields, Test, parts_of
from treeviz.model.splits import Categories, Presence, Split, Threshold, to_float32
from treeviz.model.tree import Node, in_preorder


class Branch(NamedTuple):
    test: Test
    child: int


class TreeReader:
    """`classes` gives the position of each class by its text. A regression tree's values are multiplied by `scale`."""

    def __init__(self, model: Element, fields: Fields, classes: Mapping[str, int], scale: float) -> None:
        self.fields, self.classes, self.scale = fields, classes, scale
        self.strategy = model.get("missingValueStrategy", "none")
        self.falls_back = model.get("noTrueChildStrategy") == "returnLastPrediction"
        # Whether a missing value gets the answer of the split that it stops at, which no `Split` can say.
        self.stops_missing = self.strategy == "lastPrediction"
        self.elements = list(model.iter("Node"))
        self.key = {element: key for key, element in enumerate(self.elements)}
        self.nodes = [self._statistics(element) for element in self.elements]
        # Some converters write each leaf's shares as the counts of one row.
        totals = [node.samples for node in self.nodes if node.samples is not None]
        if classes and totals and all(isclose(total, 1, rel_tol=1e-6) for total in totals):
            self.nodes = [replace(n, samples=None, counts=None, proba=n.proba or n.counts) for n in self.nodes]

    def read(self) -> tuple[Node, ...]:
        # Children first, since a node with one branch becomes the child below it.
        for element in reversed(self.elements):
            if children := element.findall("Node"):
                self._branch_out(element, children)
        return _totalled(in_preorder(self.nodes))

    def _statistics(self, element: Element) -> Node:
        number, score, rows = element.get("id", ""), element.get("score"), element.get("recordCount")
        node = Node(0, samples=float(rows) if rows else None, source_id=int(number) if number.isdecimal() else None)
        if not self.classes:
            return replace(node, value=None if score is None else float(score) * self.scale)
        counts, stated = [0.0] * len(self.classes), [0.0] * len(self.classes)
        for own in element.iterfind("ScoreDistribution"):
            position = self.classes[own.attrib["value"]]
            counts[position], stated[position] = float(own.get("recordCount", 0)), float(own.get("probability", 0))
        total = sum(counts)
        if total and isclose(total, node.samples or total, rel_tol=1e-6):
            node = replace(node, samples=total, counts=tuple(counts))
        is_plain = node.counts and all(
            abs(share - count / total) < 1e-9 for share, count in zip(stated, counts, strict=True)
        )
        if (any(stated) and not is_plain) or (total and not node.counts):
            node = replace(node, proba=tuple(stated) if any(stated) else tuple(count / total for count in counts))
        if score is not None:
            return replace(node, label=self.classes[score])
        shares = node.proba or node.counts
        return replace(node, label=shares.index(max(shares)) if shares else None)

    def _branch_out(self, element: Element, children: Sequence[Element]) -> None:
        key, branches, rest = self.key[element], [], None
        default = next((self.key[own] for own in children if own.get("id", "") == element.get("defaultChild")), None)
        for child in children:
            test = self.fields.test(parts_of(child)[0])
            if test is True:
                rest = self.key[child]
                break
            if test:
                branches.append(Branch(test, self.key[child]))
        own = self.nodes[key]
        if not branches:
            self.nodes[key] = own if rest is None else self.nodes[rest]
            return
        # Neighbours on one field are read together, the last run first.
        runs: list[list[Branch]] = []
        for branch in branches:
            if runs and runs[-1][0].test.field == branch.test.field:
                runs[-1].append(branch)
            else:
                runs.append([branch])
        start = len(self.nodes)
        if falls_back := rest is None and self.falls_back:
            shares = own.proba or (own.counts and tuple(count / sum(own.counts) for count in own.counts))
            rest = self._add(Node(0, label=own.label, value=own.value, proba=shares or None))
        for run in reversed(runs):
            rest = self._run(run, rest, default)
        assert rest is not None
        made = self.nodes[rest]
        if falls_back and any(start in node.children for node in self.nodes[start:]):
            # Its score is for the rows that no child takes. So are its counts, unless they cover its children's.
            below = sum(self.nodes[branch.child].samples or 0 for branch in branches)
            own = replace(own, value=None) if (own.samples or 0) > below > 0 else Node(0, source_id=own.source_id)
        self.nodes[key] = replace(own, split=made.split, children=made.children) if made.split else made

    def _add(self, node: Node) -> int:
        self.nodes.append(node)
        return len(self.nodes) - 1

    def _is_fallback(self, key: int | None) -> bool:
        """Whether this is the leaf made for the rows that no child takes."""
        return key is not None and key >= len(self.elements) and not self.nodes[key].split

    def _missing(self, run: Sequence[Branch], rest: int | None, default: int | None) -> int | None:
        """The node that a missing value goes to. None where PMML gives it no single one."""
        for test, child in run:
            if test.missing:
                return child
            if test.missing is None and self.strategy != "none":
                if self.strategy != "defaultChild" or default is None:
                    return None
                return default if default in (branch.child for branch in run) else rest
        return rest

    def _run(self, run: list[Branch], rest: int | None, default: int | None) -> int:
        """A node that sends rows to these branches, which test one field, and all other rows to `rest`."""
        field, missing = run[0].test.field, self._missing(run, rest, default)
        # Other branches may tell only missing values from present ones.
        valued = [branch for branch in run if branch.test.span or branch.test.words]
        if (present := next((b for b in run if b.test.negated and not b.test.words), None)) is not None:
            valued, rest = [branch for branch in valued if run.index(branch) < run.index(present)], present.child
        if not valued:
            top, reached = rest, [rest]
        elif all(branch.test.span for branch in valued):
            top, reached = self._by_number(field, valued, rest, missing)
        elif not any(branch.test.span for branch in valued):
            top, reached = self._by_category(field, valued, rest, missing)
        else:
            raise ModelError(f"one node tests {field.feature!r} both by order and by equality, which is not supported")
        if top is None:
            raise ModelError(f"one node has no branch for a present value of {field.feature!r}")
        # What a fall-back leaf takes of missing values alone is not worth a split in every node of a figure.
        if missing is None or missing in reached:
            return top
        if valued and self._is_fallback(missing):
            self.stops_missing = True
            return top
        return self._add(Node(0, Presence(field.feature), (top, missing)))

    def _by_number(
        self, field: Field, run: list[Branch], rest: int | None, missing: int | None
    ) -> tuple[int, list[int | None]]:
        spans = [(branch.test.span, branch.child) for branch in run if branch.test.span]
        cuts = sorted({BOTTOM, TOP, *(cut for span, _ in spans for cut in span)})
        # Each stretch of numbers by its upper end, with the first child that takes it.
        stretches: list[tuple[Cut, int]] = []
        for cut in cuts[1:]:
            child = next((child for (low, high), child in spans if low < cut <= high), rest)
            if child is None:
                raise ModelError(f"one node has no branch for some numbers of {field.feature!r}")
            stretches = [*stretches[: -1 if stretches and stretches[-1][1] == child else None], (cut, child)]
        reached: list[int | None] = [child for _, child in stretches]
        if len(set(reached)) < len(reached):
            raise ModelError(f"one branch takes two separate ranges of {field.feature!r}, which is not supported")
        top, marked = stretches[-1][1], any(branch.test.missing for branch in run) and field.fill is None
        for (number, above), child in reversed(stretches[:-1]):
            side = int(child != missing) if missing in reached else None
            split = Threshold(field.feature, number, side, marked, op="<=" if above else "<")
            if field.is_single:
                rounded = to_float32(number) if field.single_constant else number
                split = replace(split, threshold=rounded, precision="float32")
            top = self._add(Node(0, split, (child, top)))
        return top, reached

    def _by_category(
        self, field: Field, run: list[Branch], rest: int | None, missing: int | None
    ) -> tuple[int, list[int | None]]:
        declared = self.fields.categories(field.feature)
        words = dict.fromkeys([*(word for branch in run for word in branch.test.words), *declared])
        tests = [(frozenset(test.words), test.negated, child) for test, child in run]
        other = next((child for _, negated, child in tests if negated), rest)
        groups: dict[int, list[str]] = {branch.child: [] for branch in run}
        for word in words:
            child = next((child for listed, negated, child in tests if (word in listed) != negated), rest)
            # A fall-back leaf needs no list: it takes whatever is left.
            if child is not None and (child != other or child < len(self.elements)):
                groups.setdefault(child, []).append(word)
        # A category that the file does not declare is invalid, so where all the rest have a branch none falls back.
        if self._is_fallback(other) and declared and sum(map(len, groups.values())) == len(words):
            other = None
        if other is not None:
            groups.setdefault(other, [])
        children = list(groups)
        side, others = (children.index(child) if child in groups else None for child in (missing, other))
        marked = any(branch.test.missing for branch in run) and field.fill is None
        split: Split = Categories(field.feature, tuple(map(tuple, groups.values())), side, marked, others)
        return self._add(Node(0, split, tuple(children))), [*children]


def _totalled(nodes: Sequence[Node]) -> tuple[Node, ...]:
    """Each split with the rows of its branches. A chain's links have none in the file, and R counts rows that stop."""
    done = list(nodes)
    for node in reversed(nodes):
        below = [done[child] for child in node.children]
        if below and all(child.samples is not None for child in below):
            node = replace(node, samples=sum(child.samples or 0 for child in below), counts=None)
            if all(child.counts or not child.samples for child in below) and node.samples:
                counts = tuple(map(sum, zip(*(child.counts for child in below if child.counts), strict=True)))
                node = replace(
                    node, counts=counts, label=counts.index(max(counts)) if node.label is None else node.label
                )
            done[node.id] = node
    return tuple(done)
