"""What leads to each child of a record: the child's own word for it, or the record's threshold."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from treeviz.errors import ModelError, NotAModel, listing
from treeviz.importers.common.source import label_of, text_of
from treeviz.importers.handmade.dicts.fields import (
    BRANCH,
    CHILD,
    OPERATOR,
    SIDES,
    TEST,
    THRESHOLD,
    VALUE,
    YES_NO,
    Fields,
    is_missing,
)
from treeviz.importers.handmade.labels.conditions import (
    NUMBER,
    OPPOSITE,
    SYMBOLS,
    Key,
    asks_yes_or_no,
    comparison,
    numeric_test,
)
from treeviz.importers.handmade.labels.remarks import is_scalar

Branches = list[tuple[Key, Any]]

# For each operator on categories, whether the first child takes those that are named.
MEMBERSHIP = {"=": True, "==": True, "in": True, "!=": False, "not in": False}
ABOUT_MISSING = re.compile("missing|default|^na[ng]|^null|缺失")


class Unlabelled(NotAModel):
    """Branches that nothing tells apart, as in a family tree or a table of contents."""


class Wrapped(NamedTuple):
    """A child, with the other fields of the record that wraps it and names its branch."""

    child: Any
    fields: Fields


def key_of(value: Any) -> Key:
    """The branch that a dict's key or a child's value stands for."""
    if hasattr(value, "tolist") and not is_scalar(value):
        value = value.tolist()
    if isinstance(value, frozenset | set):
        value = sorted(value, key=str)
    if is_missing(value):
        return (None,)
    if value is ...:
        return (...,)
    if isinstance(value, Mapping):
        raise NotAModel(f"a branch is a dict with the keys {listing(value, 4)}, and not a value")
    if not isinstance(value, tuple | list):
        return text_of(value)
    for member in value:
        is_unmet = isinstance(member, tuple) and len(member) == 1 and member[0] is None
        if not is_unmet and (isinstance(member, Mapping | list | tuple) or getattr(member, "shape", None)):
            raise NotAModel("a branch's categories are nested, where a plain list is needed")
    return tuple(None if is_missing(member) else member for member in value)


def of_children(name: str, fields: Fields, below: Any, assumed: set[str]) -> tuple[str, Branches]:
    """The test and the branches of a record whose children are the dict or list `below`.

    What had to be assumed is added to `assumed`.
    """
    has_threshold = any(key in fields.rest for key in THRESHOLD)
    if isinstance(below, Mapping):
        branches: Branches | None = [(key_of(value), child) for value, child in below.items()]
    else:
        branches = _labelled(below, name, has_threshold)
    if branches is None:
        if len(below) != 2:
            raise Unlabelled(f"the children of {name!r} do not say which values lead to them")
        return of_two(name, fields, below, None, assumed)
    if len(branches) == 2:
        places = Fields({key: place for place, (key, _) in enumerate(branches)})
        if (sides := places.sides()) and _states_test(name, fields, sides):
            return of_two(name, fields, [branches[places.rest[side]][1] for side in sides], sides, assumed)
    return name, _with_threshold(name, fields, branches)


def _states_test(name: str, fields: Fields, sides: tuple[str, str]) -> bool:
    """Whether branches called left and right, or yes and no, are the sides of a test and not categories."""
    if fields.find(THRESHOLD) or fields.find(OPERATOR) or _other_test(name, fields):
        return True
    return sides in SIDES and (asks_yes_or_no(name) or fields.find(VALUE) is not None)


def _with_threshold(name: str, fields: Fields, branches: Branches) -> Branches:
    """Branches that are labelled, checked against any threshold that the record has too."""
    field = fields.find(THRESHOLD)
    if field is None:
        return branches
    threshold = label_of(fields.rest[field])
    if all(key in SYMBOLS for key, _ in branches):
        branches = [(f"{key} {threshold}", child) for key, child in branches]
    keys = [key for key, _ in branches]
    # Node classes often give a categorical split a threshold of 0 or "".
    has_sides = len(keys) == 2 or Fields(dict.fromkeys(keys, 0)).sides()
    if threshold and has_sides and not numeric_test(name, keys):
        raise ModelError(
            f"{name!r} has the threshold {threshold!r}, and its branches {listing(keys)} "
            "do not say which side each is; write each as a condition, such as '<= 30'"
        )
    if not threshold or any(str(threshold) in key for key in keys):
        del fields.rest[field]
    return branches


def of_two(
    name: str, fields: Fields, children: Sequence[Any], sides: tuple[str, str] | None, assumed: set[str]
) -> tuple[str, Branches]:
    """The test and the branches of a record with two children, whose keys are `sides` unless they were a list."""
    if not asks_yes_or_no(name) and (field := _other_test(name, fields)):
        name = _whole_test(name, fields.rest.pop(field))
    keys: list[Key] = ["yes", "no"]
    if not asks_yes_or_no(name):
        keys = _conditions(name, fields, sides, assumed)
    elif sides in SIDES:
        assumed.add("the tree does not say which side is yes, so a row that passes a test goes left")
    if (side := _missing_side(fields)) is not None:
        key = keys[side]
        if isinstance(key, tuple):
            keys[side] = (*key, None)
        elif numeric_test(name, keys):
            keys[side] = f"{key} or missing"
        else:
            raise ModelError(f"{name!r} sends missing values one way; write that as a branch with the key None")
    return name, list(zip(keys, children, strict=True))


def _other_test(name: str, fields: Fields) -> str | None:
    """The key of a field that spells out the test on this feature, such as "question": "age >= 30"."""
    for key in TEST:
        text = fields.rest.get(key)
        if isinstance(text, str) and (asked := comparison(text)) and asked.feature.name in ("", name):
            threshold = fields.find(THRESHOLD)
            if threshold is None or fields.rest[threshold] == asked.number:
                return key
    return None


def _whole_test(name: str, text: str) -> str:
    return text if asks_yes_or_no(text) else f"{name} {text}"


def _conditions(name: str, fields: Fields, sides: tuple[str, str] | None, assumed: set[str]) -> list[Key]:
    """The conditions of a first and a second child, from the record's threshold and operator."""
    field = next((key for key in THRESHOLD if key in fields.rest), None)
    if field is None and type(fields.rest.get("split")) in (int, float):
        field = "split"
    if field is None and sides and (field := fields.find(VALUE)):
        assumed.add(f"the splits have no threshold, so their {fields.names[field]!r} is taken as one")
    if field is None:
        if sides in YES_NO:
            return ["yes", "no"]
        raise Unlabelled(f"{name!r} has no threshold, and its children do not say which values lead to them")
    value = fields.rest.pop(field)
    sign = _operator(fields, value)
    if is_scalar(value):
        value = label_of(value)
    if isinstance(value, str) and sign not in MEMBERSHIP and re.fullmatch(NUMBER, value):
        value = float(value)
    if sign in MEMBERSHIP or (not sign and type(value) not in (int, float)):
        if not sign and sides not in YES_NO:
            assumed.add("the tree does not say how it compares, so the categories that a split names go left")
        named = key_of(value if isinstance(value, Iterable) and not is_scalar(value) else [value])
        return [named, (...,)] if MEMBERSHIP.get(sign, True) else [(...,), named]
    if sign not in SYMBOLS and (sign or sides in YES_NO):
        raise ModelError(f'{name!r} does not say how it is compared; give it an "operator" such as "<=", ">=" or "=="')
    if not sign:
        assumed.add("the tree does not say how it compares, so a value up to and including a threshold goes left")
    sign = SYMBOLS.get(sign, "<=")
    bound = value if is_scalar(value) else "a list"
    keys: list[Key] = [f"{sign} {bound}", f"{OPPOSITE[sign]} {bound}"]
    is_plain = type(value) in (int, float) and abs(value) < 1e308
    if not is_plain and not numeric_test(name, keys):
        raise ModelError(f"the threshold of {name!r} is {bound!r}, which is neither a number nor a date")
    return keys


def _operator(fields: Fields, threshold: Any) -> str:
    """How a record compares, under whichever key it says so; empty if it does not."""
    if (stated := fields.take(OPERATOR)) is not None:
        return str(stated).strip()
    for key, value in fields.rest.items():
        if isinstance(value, str) and (value in SYMBOLS or value in MEMBERSHIP):
            return str(fields.rest.pop(key))
        if isinstance(value, str) and (asked := comparison(value)) and asked.number == threshold and key in TEST:
            return asked.sign
    for key, value in fields.rest.items():
        if value is True and key in ("categorical", "iscategorical"):
            return "=="
        if value is False and key in ("numeric", "isnumeric", "continuous", "iscontinuous"):
            return "=="
        if isinstance(value, str) and key.endswith(("type", "kind")) and value.lower() in ("categorical", "nominal"):
            return "=="
    return ""


def _missing_side(fields: Fields) -> int | None:
    """The child that a field such as "default_left": true or "missing": "right" sends missing values to."""
    for key, value in fields.rest.items():
        if not ABOUT_MISSING.search(key) or not is_scalar(value):
            continue
        value = label_of(value)
        if value in ("left", "right"):
            goes_left = value == "left"
        elif key.endswith(("left", "right")) and value in (True, False):
            goes_left = bool(value) == key.endswith("left")
        else:
            continue
        del fields.rest[key]
        return 0 if goes_left else 1
    return None


def _labelled(children: Sequence[Any], name: str, has_threshold: bool) -> Branches | None:
    """The branches of a list of children that each say what leads to them; None if they do not."""
    if all(isinstance(child, list | tuple) and len(child) == 2 for child in children):
        return [(key_of(value), child) for value, child in children]
    if not all(isinstance(child, Mapping) for child in children):
        return None
    records = [Fields(child) for child in children]
    if branches := _unwrapped(records):
        return branches
    key = next((key for key in BRANCH if all(own.find([key]) for own in records)), None)
    if key is None:
        return None
    # Under a test, these are the children's own answers or tests.
    if key in ("value", "answer") and (has_threshold or (key == "value" and asks_yes_or_no(name))):
        return None
    # A value under a name is a size, as in a treemap, unless it is text.
    is_sized = (own.rest.keys() <= {"name", "value"} and not isinstance(own.rest[key], str) for own in records)
    if key == "value" and all(is_sized):
        return None
    return [
        (key_of(own.rest[key]), {field: value for field, value in child.items() if field != own.names[key]})
        for own, child in zip(records, children, strict=True)
    ]


def _unwrapped(records: Sequence[Fields]) -> Branches | None:
    """The branches of records that each hold a value and one node, such as {"value": "sunny", "node": ...}."""
    naming = (*BRANCH, "label", "name")
    holders = []
    for own in records:
        holder = next((key for key in CHILD if key in own.rest), None)
        # As drawn for d3, a value is a node of its own, with one child.
        if holder is None and not own.find(BRANCH) and (key := own.children()):
            is_lone = isinstance(own.rest[key], list) and len(own.rest[key]) == 1
            holder = key if is_lone else None
        if holder is None or not (own.find(naming) or "values" in own.rest):
            return None
        holders.append(holder)
    branches: Branches = []
    for own, holder in zip(records, holders, strict=True):
        child = own.rest.pop(holder)
        branch = key_of(own.take(naming) if own.find(naming) else own.rest.pop("values"))
        if (sign := own.take(OPERATOR)) is not None and not (isinstance(branch, tuple) and sign == "in"):
            if isinstance(branch, tuple) or sign not in (*SYMBOLS, "=", "==", "!="):
                raise ModelError(f"a branch has the operator {sign!r}; use one such as '<=', '>', '==' or '!='")
            branch = f"{sign} {branch}"
        branches.append((branch, Wrapped(child if holder in CHILD else child[0], own)))
    return branches
