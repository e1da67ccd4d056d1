"""What the search box finds a node by: the names that are shown, and those that they stand for."""

from treeviz.analysis.rules import Condition
from treeviz.model.tree import Node
from treeviz.wording.nodes import Wording, printable


def own_names(wording: Wording, node: Node) -> list[str]:
    """The other names of what a node's title says."""
    names = [node.split.feature] if node.split else list(wording.outcome.aliases(node))
    if names and not node.split:
        names.insert(0, wording.answer(wording.outcome.answer(node) or 0))
    return [name for name in dict.fromkeys(map(printable, names)) if name != wording.title(node)]


class CategoryIndex:
    """Each tested feature's categories, once. A branch refers to them by position, however few its edge names."""

    def __init__(self, wording: Wording) -> None:
        self._wording = wording
        self._positions: dict[str, dict[str, int]] = {}

    def positions(self, condition: Condition) -> tuple[list[int] | None, list[int] | None]:
        """The categories that pass, or else those that do not. Neither, for a test of anything else."""
        if condition.among is None and not condition.excluded:
            return None, None
        if (known := self._positions.get(condition.feature)) is None:
            declared = self._wording.features[condition.feature].categories
            known = self._positions[condition.feature] = {name: at for at, name in enumerate(declared)}
        listed = condition.excluded if condition.among is None else condition.among
        found = [known.setdefault(name, len(known)) for name in listed]
        return (None, found) if condition.among is None else (found, None)

    def names(self) -> dict[int, list[list[str]]]:
        """By the position of the feature, each category's shown and original names."""
        shown = self._wording.names.category
        return {
            at: [list(dict.fromkeys([shown(feature, name), printable(name)])) for name in self._positions[feature]]
            for at, feature in enumerate(self._wording.features)
            if feature in self._positions
        }
