"""Taking values from a file that may be damaged. Each function gives a sound value or raises ModelError.

A reader takes everything through these, so that any other exception is a bug of ours, and is seen as one.
"""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, TypeVar

import msgspec

from treeviz.errors import ModelError

Item = TypeVar("Item")
Key = TypeVar("Key")
Number = TypeVar("Number", int, float)


def damaged(detail: object) -> ModelError:
    """The error for a file that is not as its library writes it."""
    words = " ".join(str(detail).split())
    return ModelError(f"it is damaged or incomplete ({words[:160]}); save it again")


def parsed_json(text: str | bytes) -> Any:
    """A JSON document. NaN and Infinity are read, since the libraries write them."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as cause:
        raise damaged(cause) from None


def shaped(value: Any, shape: type[Item]) -> Item:
    """Parsed data as the given type. A number may be written as text, and 0 or 1 may stand for a truth value."""
    try:
        return msgspec.convert(value, shape, strict=False)
    except (msgspec.ValidationError, UnicodeError) as cause:
        raise damaged(cause) from None


def number(text: str, kind: type[Number]) -> Number:
    try:
        return kind(text)
    except ValueError:
        raise damaged(f"{text[:40]!r} is not {'a whole number' if kind is int else 'a number'}") from None


def numbers(texts: Iterable[str], kind: type[Number]) -> list[Number]:
    try:
        return list(map(kind, texts))
    except ValueError as cause:
        raise damaged(cause) from None


def item(items: Sequence[Item], index: int, what: str) -> Item:
    """The item at a position that a file gives, which never counts from the end."""
    if not 0 <= index < len(items):
        raise damaged(f"it has no {what} {index}")
    return items[index]


def entry(entries: Mapping[Key, Item], key: Key, what: str) -> Item:
    if key not in entries:
        raise damaged(f"it has no {what} {key!r}")
    return entries[key]


def check_lengths(what: str, first: Sequence[Any], *others: Sequence[Any] | None) -> None:
    """Raise unless these lists are of one length. None stands for a list that a file may leave out."""
    if any(other is not None and len(other) != len(first) for other in others):
        raise damaged(f"its lists of {what} differ in length")
