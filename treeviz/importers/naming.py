"""The names that a user gives to what a model knows only by number."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from treeviz.errors import OptionError
from treeviz.model.tree import Tree


@dataclass(frozen=True)
class Names:
    feature_names: Iterable[Any] | Mapping[Any, Any] | None = None
    class_names: Iterable[Any] | Mapping[Any, Any] | None = None
    categories: Mapping[Any, Any] | None = None
    target: str | None = None
    output_index: int | None = None


def named(tree: Tree, names: Names) -> Tree:
    """The tree under the user's names."""
    if names.feature_names is not None:
        new = [str(name) for name in names.feature_names]
        if len(new) != len(tree.features):
            raise OptionError(f"the model has {len(tree.features)} features, and {len(new)} names were given")
        to = {feature.name: name for feature, name in zip(tree.features, new, strict=True)}
        tree = replace(
            tree,
            features=tuple(replace(feature, name=to[feature.name]) for feature in tree.features),
            nodes=tuple(
                replace(node, split=replace(node.split, feature=to[node.split.feature])) if node.split else node
                for node in tree.nodes
            ),
        )
    if names.class_names is not None:
        tree = replace(tree, classes=tuple(map(str, names.class_names)))
    return tree if names.target is None else replace(tree, target=names.target)
