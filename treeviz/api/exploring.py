"""The HTML explorer of a tree."""

from typing import TYPE_CHECKING

from treeviz.api.subjects import Data
from treeviz.errors import TableError
from treeviz.explorer.page import page
from treeviz.explorer.parts import split_up
from treeviz.figure.content import StyledTree
from treeviz.notes import warn

if TYPE_CHECKING:
    from treeviz.analysis.rankings import Ranked


def explorer(styled: StyledTree, data: Data | None = None) -> str:
    """One offline page. With `data`, each split also lists its candidates."""
    parts = split_up(styled)
    if parts.left_out:
        warn(
            f"The explorer holds {len(parts.homes):,} nodes and leaves {parts.left_out:,} folded; --root picks a part."
        )
    ranked: dict[int, list[Ranked]] = {}
    if data:
        from treeviz.api.explaining import candidates

        try:
            ranked = candidates(styled.tree, data, parts.homes)
        except TableError as error:  # a table that only supplies a row need not have the target
            warn(f"The explorer lists no candidate splits: {error}")
    return page(styled, parts, ranked)
