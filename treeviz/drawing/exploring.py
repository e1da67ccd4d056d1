"""The HTML explorer of a tree."""

from typing import TYPE_CHECKING

from treeviz.errors import TableError
from treeviz.explorer.page import page
from treeviz.explorer.parts import split_up
from treeviz.figure.content import StyledTree
from treeviz.notes import warn
from treeviz.options.spelling import option

if TYPE_CHECKING:
    from treeviz.analysis.rankings import Ranked
    from treeviz.dataset.dataset import Dataset


def explorer(styled: StyledTree, dataset: "Dataset | None") -> str:
    """One offline page. With a table, each split also lists its candidates."""
    if styled.style.own.layout == "outline":
        warn(f"{option('layout', 'outline')} has no effect on .html, which is always drawn as a tree")
    parts = split_up(styled)
    if parts.left_out:
        held = f"The explorer holds {len(parts.homes):,} nodes and leaves {parts.left_out:,} folded"
        warn(f"{held}; {option('root', 'NODE')} picks a part.")
    ranked: dict[int, list[Ranked]] = {}
    if dataset:
        from treeviz.analysis.own_tests import with_own_tests
        from treeviz.analysis.rankings import rankings

        try:
            audit = dataset.audit(styled.tree)
            found = rankings(audit, {at for at in parts.homes if styled.tree.nodes[at].split})
            ranked = with_own_tests(audit, found)
        except TableError as error:  # a table that only supplies a row need not have the target
            warn(f"The explorer lists no candidate splits: {error}")
    return page(styled, parts, ranked)
