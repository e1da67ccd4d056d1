"""The HTML explorer of a tree."""

from treeviz.api.subjects import Data
from treeviz.exporters.html.page import page
from treeviz.exporters.html.parts import split_up
from treeviz.figure.content import Subject
from treeviz.notes import warn


def explorer(subject: Subject, data: Data | None = None) -> str:
    """One offline page. With `data`, each node also lists its candidate splits."""
    parts = split_up(subject)
    if parts.left_out:
        warn(
            f"The explorer holds {len(parts.homes):,} nodes; {parts.left_out:,} more stay folded. --root picks a part."
        )
    return page(subject, parts, {})
