"""model.json: a tree to bytes and back."""

from collections.abc import Sequence
from typing import Any, Literal

import msgspec
from msgspec.structs import asdict, fields, replace

from treeviz.errors import ModelError
from treeviz.model.checks import check_tree
from treeviz.model.migration import from_version_1
from treeviz.model.survival import Survival, pooled_survival
from treeviz.model.tree import Node, Tree

FORMAT = "treeviz"
VERSION = 3
MAX_FILE_BYTES = 1 << 30


class Header(msgspec.Struct):
    format: Any = None
    version: Any = None


class Model(Tree, frozen=True, kw_only=True):
    """A decision tree saved by treeviz: a flat list of nodes in preorder, with no training rows."""

    format: Literal["treeviz"]
    version: Literal[1, 2, 3]


# Fields that are left out while they say nothing. `classes` is always written.
_DEFAULTS = {field.name: field.default for field in fields(Tree) if field.name != "classes"}


def encode(tree: Tree) -> bytes:
    """UTF-8 JSON with a line for each feature and node."""
    lines = []
    tree = replace(tree, nodes=_without_pooled(tree.nodes)) if tree.task == "survival" else tree
    for key, value in {"format": FORMAT, "version": VERSION, **asdict(tree)}.items():
        if key in ("features", "nodes") and value:
            text = b"[\n    " + b",\n    ".join(map(_line, value)) + b"\n  ]"
        elif key in _DEFAULTS and value == _DEFAULTS[key]:
            continue
        else:
            text = _line(value)
        lines.append(b'  "%s": %s' % (key.encode(), text))
    return b"{\n" + b",\n".join(lines) + b"\n}\n"


def decode(data: bytes | str, name: str = "the model") -> Tree:
    """The tree in a model.json, checked for consistency. `name` is what messages call the file."""
    try:
        header = msgspec.json.decode(data, type=Header)
        if header.format != FORMAT:
            raise ModelError(f'it has no "format": "{FORMAT}"')
        if isinstance(header.version, int) and header.version > VERSION:
            raise _TooNew(header.version)
        saved = asdict(msgspec.json.decode(data, type=Model))
        tree = Tree(**{key: saved[key] for key in Tree.__struct_fields__})
        if header.version == 1:
            tree = from_version_1(tree)
        check_tree(tree)
        tree = replace(tree, nodes=_with_pooled(tree.nodes)) if tree.task == "survival" else tree
    except _TooNew as version:
        raise ModelError(
            f"{name} has format version {version}, and this treeviz reads up to {VERSION}; upgrade treeviz"
        ) from None
    except (msgspec.DecodeError, ModelError, UnicodeError) as cause:
        why = str(cause)
        if len(why) >= 300:
            why = f"{why[:150]}…{why[-100:]}"
        raise ModelError(f"{name} is not a valid treeviz model: {why}") from None
    except RecursionError:
        raise ModelError(f"{name} is not a valid treeviz model: it is nested, where a flat list is needed") from None
    return tree


def _without_pooled(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    """A split's life table is not written if it is its children's together, so a file holds each row's time once."""
    return tuple(replace(node, survival=None) if node.survival == _pool(node, nodes) else node for node in nodes)


def _with_pooled(nodes: tuple[Node, ...]) -> tuple[Node, ...]:
    whole = list(nodes)
    for node in reversed(nodes):
        whole[node.id] = replace(node, survival=node.survival or _pool(node, whole))
    return tuple(whole)


def _pool(node: Node, nodes: Sequence[Node]) -> Survival | None:
    return pooled_survival([nodes[child].survival for child in node.children]) if node.children else None


def schema() -> dict[str, Any]:
    """The JSON Schema of model.json."""
    return {"$schema": "https://json-schema.org/draft/2020-12/schema", **msgspec.json.schema(Model)}


def _line(value: object) -> bytes:
    return msgspec.json.format(msgspec.json.encode(value), indent=0)


class _TooNew(Exception):
    pass
