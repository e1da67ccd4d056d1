"""Cutting a tree into parts that each suit a screen. A fold in one part opens another."""

import heapq
from typing import NamedTuple

from treeviz.figure.content import StyledTree
from treeviz.figure.view import Scope, TreeViews, View

# Past this many nodes, the lightest folds do not open.
MOST_NODES = 20_000
# A subtree of up to WHOLE nodes and WHOLE_LEVELS levels is one part, which a laptop shows at a readable size.
WHOLE, WHOLE_LEVELS = 41, 8
# A larger one ends in this many cards side by side, and shows this many levels.
ACROSS, LEVELS = 16, 5
# A split's further branches come this many to a part, or more if that would take over MOST_RUNS parts.
BRANCHES, MOST_RUNS = 20, 20


class TreePart(NamedTuple):
    view: View
    # The part with the fold that opens this one, and that fold's position among its cards; -1 for the first part.
    above: int
    fold: int


class TreeParts(NamedTuple):
    parts: list[TreePart]
    # The part to show for each node: the one where its subtree is open, if any.
    homes: dict[int, int]
    # The nodes that MOST_NODES keeps out.
    left_out: int


def split_up(styled: StyledTree) -> TreeParts:
    views, nodes = styled.views, styled.tree.nodes
    parts: list[TreePart] = []
    homes: dict[int, int] = {}
    pending = [((False, 0.0), -1, -1, styled.scope._replace(joins=False))]
    while pending and len(homes) < MOST_NODES:
        _, above, fold, scope = heapq.heappop(pending)
        view = _view(views, scope)
        for position, item in enumerate(view.items):
            if item.node != scope.root or not scope.branches:
                homes[item.node] = len(parts)
            inner = scope._replace(root=item.node, branches=item.branches)
            if item.kind in ("fold", "rest") and views.count(inner, 1) > 1:
                weight = sum(nodes[node].samples or views.sizes[node] for node in item.branches or (item.node,))
                heapq.heappush(pending, ((item.node not in views.favoured, -weight), len(parts), position, inner))
        parts.append(TreePart(view, above, fold))
    return TreeParts(
        parts, homes, views.count(styled.scope._replace(joins=False), len(nodes)) - len(homes) if pending else 0
    )


def _view(views: TreeViews, scope: Scope) -> View:
    if views.count(scope, WHOLE) <= WHOLE and max((whole := views.view(scope)).depths) <= WHOLE_LEVELS:
        return whole
    ways = len(views.tree.nodes[scope.root].children)
    first = views.view(scope, {scope.root: max(BRANCHES, ways // MOST_RUNS) if scope.branches else ACROSS})
    return first if len(first.items) > ACROSS else views.fullest(scope, _suits_a_screen) or first


def _suits_a_screen(view: View) -> bool:
    tips = sum(item.kind != "split" for item in view.items)
    return tips <= ACROSS and max(view.depths) <= LEVELS
