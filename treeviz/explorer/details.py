"""What the panel says of each node."""

import re
from collections.abc import Collection, Iterator, Mapping

from msgspec import Struct

from treeviz.analysis.rules import Condition, narrowed, rule_of
from treeviz.explorer.candidates import CandidateTable
from treeviz.explorer.outcomes import TABULATED, OutcomeTable, outcome_table
from treeviz.explorer.search_terms import CategoryIndex, own_names
from treeviz.exporters.text.rules import RuleWriter
from treeviz.figure.content import StyledTree
from treeviz.figure.view import Item
from treeviz.model.tree import Node
from treeviz.wording import numbers
from treeviz.wording.nodes import Fact

# Stands for the conditions in a rule. No name can hold it, since names are made printable.
GAP = "\0"


class Detail(Struct, omit_defaults=True):
    """The figures of one node, or of several branches together."""

    title: str
    facts: list[tuple[str, str]]
    # A class's position, its name, its count and percentage as text, and its share.
    classes: list[tuple[int, str, str, str, float]]
    outcome: OutcomeTable | None = None
    notes: tuple[str, ...] = ()
    branches: tuple[int, ...] = ()


class NodeDetail(Detail, kw_only=True):
    is_leaf: bool
    parent: int
    # The part that shows the node; -1 for one above the drawn root.
    home: int
    # The rule, in two pieces that its conditions go between.
    rule: list[str]
    # The test that leads here, and all that the path so far asks of that feature. A whole rule at each node
    # would make the file grow with the square of the depth.
    step: str = ""
    branch: str = ""
    feature: int = -1
    condition: str = ""
    # In a risk tree, a leaf's rate or mean.
    lead: str = ""
    # For the search: other names for the title, and the categories that lead here, or else those that do not.
    names: list[str] = []
    among: list[int] | None = None
    excluded: list[int] | None = None
    candidates: CandidateTable | None = None


class _RulePieces(RuleWriter):
    def around_conditions(self, node: Node) -> list[str]:
        """The conclusion starts a line, as each condition does."""
        if node.split and not node.id:
            return [self.wording.phrases("explorer")["whole_rule"].format(node.id)]
        pieces = self.rule(rule_of(self.wording.tree, node, [Condition(GAP)] if node.id else [])).split(GAP)
        return [pieces[0], *(re.sub(r"^(，?) ?", r"\1\n", piece) for piece in pieces[1:])]

    def _condition(self, condition: Condition) -> str:
        return GAP if condition.feature == GAP else super()._condition(condition)


def details(
    styled: StyledTree, homes: Mapping[int, int], candidates: Mapping[int, CandidateTable], categories: CategoryIndex
) -> dict[int, NodeDetail]:
    """Of every node that is drawn, and of those between the root of the tree and the drawn root."""
    wording = styled.wording
    wanted = set(homes)
    node_id = styled.scope.root
    while (node_id := wording.parents[node_id]) >= 0:
        wanted.add(node_id)
    rules = _RulePieces(wording)
    found = {}
    positions = {feature.name: index for index, feature in enumerate(styled.tree.features)}
    for node, condition in _conditions(styled, wanted):
        outcome = outcome_table(wording, node, [node.id])
        card = styled.card(Item(node.id, "split" if node.split else "leaf"))
        detail = found[node.id] = NodeDetail(
            wording.title(node),
            _facts(wording.facts(node), outcome),
            _classes(styled, node),
            outcome,
            tuple(run.text for run in card.remarks),
            is_leaf=not node.split,
            parent=wording.parents[node.id],
            home=homes.get(node.id, -1),
            rule=rules.around_conditions(node),
            lead=card.lead.text if card.lead and not node.split else "",
            names=own_names(wording, node),
            candidates=candidates.get(node.id),
        )
        if condition:
            detail.step = wording.step(node.id)
            detail.branch = wording.branch(node.id)
            detail.feature = positions[condition.feature]
            detail.condition = rules.condition(condition)
            detail.among, detail.excluded = categories.positions(condition)
    return found


def rest_detail(styled: StyledTree, item: Item) -> Detail:
    """Of the card that stands for a split's further branches."""
    card = styled.card(item)
    outcome = outcome_table(styled.wording, card.node, item.branches)
    facts = _facts(styled.wording.pooled_facts(card.node, item.branches), outcome)
    return Detail(card.condition, facts, _classes(styled, card.node), outcome, (), item.branches)


def _facts(facts: list[Fact], outcome: OutcomeTable | None) -> list[tuple[str, str]]:
    """Those that the table does not hold already."""
    held = {row[0] for row in outcome.rows} if outcome else ()
    return [(f.caption, f.text) for f in facts if not (outcome and (f.key in TABULATED or f.caption in held))]


def _conditions(styled: StyledTree, wanted: Collection[int]) -> Iterator[tuple[Node, Condition | None]]:
    """Each node, with the condition on its parent's feature once the branch to it is taken."""
    nodes = styled.tree.nodes
    known: dict[str, Condition] = {}
    # A node to enter with its condition, or None with the condition to put back on leaving.
    pending: list[tuple[int | None, Condition | None]] = [(0, None)]
    while pending:
        index, condition = pending.pop()
        if condition:
            if index is not None:
                pending.append((None, known.get(condition.feature) or Condition(condition.feature)))
            known[condition.feature] = condition
        if index is None:
            continue
        yield nodes[index], condition
        if split := nodes[index].split:
            branches = [(branch, child) for branch, child in enumerate(nodes[index].children) if child in wanted]
            pending += [(child, narrowed(known, split, branch)[split.feature]) for branch, child in reversed(branches)]


def _classes(styled: StyledTree, node: Node) -> list[tuple[int, str, str, str, float]]:
    counts = node.counts
    total = sum(node.counts or ())
    if not counts or not total or "counts" not in styled.wording.shown:
        return []
    rows = [(k, styled.wording.classes[k], counts[k]) for k in styled.class_order if counts[k] > 1e-9 * total]
    rows.sort(key=lambda row: -row[2])
    return [(k, name, numbers.amount(n), numbers.percent(n / total), round(n / total, 3)) for k, name, n in rows]
