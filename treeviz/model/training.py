"""How treeviz learned a tree: enough to learn it again from the same table."""

from typing import Literal

from treeviz.model.splits import Record


class Training(Record, frozen=True):
    algorithm: Literal["id3", "c45", "cart"]
    criterion: Literal["gain", "gain-ratio", "gini", "entropy", "squared-error"]
    max_depth: int | None = None
