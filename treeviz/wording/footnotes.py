"""What a reader must know to take the numbers rightly. Figures and the text forms carry the same notes."""

from collections.abc import Collection, Sequence

from treeviz.wording.nodes import Wording


def footnotes(wording: Wording, about_row: Sequence[str] = (), only: Collection[int] | None = None) -> list[str]:
    """`about_row` are the notes on a row whose path is shown, and `only` its nodes if no others are drawn."""
    tree, words, notes = wording.tree, wording.words, []
    if root := wording.style.root:
        notes.append(words["subtree"].format(node=root, path=wording.path(root)))
    notes += about_row
    if only is not None:
        notes.append(words["path only"].format(shown=len(only), total=len(tree.nodes)))
    if tree.recounted:
        notes.append(words["recounted"])
    if tree.nodes[0].weight is not None and tree.nodes[0].counts:
        notes.append(words["weighted"])
    if any(tree.nodes[node].unknown for node in only or range(len(tree.nodes))):
        notes.append(words["fractions"])
    return notes
