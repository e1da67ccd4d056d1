"""The nodes that the author pointed out, so that the page can lead to those inside a fold."""

from collections.abc import Collection
from typing import NamedTuple

from treeviz.figure.content import StyledTree
from treeviz.wording.names import printable

# A function that gives notes to more nodes than this describes the tree, and points nothing out.
MOST_NOTED = 20


class Mark(NamedTuple):
    node: int
    # The node itself or, if the file does not hold it, the fold that hides it.
    shown_at: int
    text: str


def marks_of(styled: StyledTree, shown: Collection[int]) -> list[Mark]:
    """A mark for each highlight, note and name, and for each end of a row's path."""
    words = styled.wording.phrases("explorer")
    path = styled.emphasis.path
    ends = [at for at in path if path.keys().isdisjoint(styled.tree.nodes[at].children)]
    texts = dict.fromkeys(sorted(styled.marked), words["mark_highlight"])
    notes = {at: text for at, text in styled.notes.items() if text}
    if styled.style.note_of and len(notes) > MOST_NOTED:
        notes = {}
    texts |= {at: printable(text) for at, text in (notes | styled.style.leaf_name).items()}
    if (only := styled.scope.only) is not None:
        texts = {at: text for at, text in texts.items() if at in only}
    texts |= dict.fromkeys(ends, words["mark_row"])
    marks = []
    for node, text in texts.items():
        at = node
        while at >= 0 and at not in shown:
            at = styled.wording.parents[at]
        if at >= 0:
            marks.append(Mark(node, at, text))
    return marks
