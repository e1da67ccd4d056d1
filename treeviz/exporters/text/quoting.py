"""Quotes for the names that would otherwise read, to a person or to treeviz, as part of the words round them."""

import json
import re
from collections.abc import Sequence

from treeviz.model.splits import Categories

# In any condition: what ends one, and the words for missing values and for other categories.
_LIKE_WORDS = re.compile(r'^"|: | → |(?:^|or )missing$|(?:^|或)缺失$|^all others$|^其余各项$')
# Beside one other branch: what parts a list, and what a threshold starts with.
_LIKE_TWO_WAYS = re.compile(r", |、|^[<>=≤≥≠] ")


def quoted(name: str) -> str:
    return json.dumps(name, ensure_ascii=not name.isprintable())


def lists_among_many(split: Categories) -> bool:
    """Whether a split of more than two branches lists several categories on one, or has one for all others."""
    return len(split.groups) != 2 and (split.other is not None or any(len(group) > 1 for group in split.groups))


def is_misleading(split: Categories, names: Sequence[str]) -> bool:
    """Whether a split's conditions could be read in two ways, if its categories are shown as these bare `names`."""
    if lists_among_many(split) or any(map(_LIKE_WORDS.search, names)):
        return True
    if len(split.groups) != 2:
        return False
    is_negated = any(f"{word} {name}" in names for word in ("not", "非") for name in names[:2])
    return is_negated or any(map(_LIKE_TWO_WAYS.search, names))
