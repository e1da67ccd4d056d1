"""The names that a user gives to what a model knows only by number."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from msgspec.structs import replace

from treeviz.errors import OptionError, listing
from treeviz.importers.common.columns import ModelColumn, restore, with_features, with_splits
from treeviz.importers.common.source import label_of, numbered, numeric, text_of
from treeviz.importers.levels import abridges_levels, takes_levels, with_levels
from treeviz.model.splits import Categories, Split, Threshold
from treeviz.model.tree import Feature, Tree


@dataclass(frozen=True)
class GivenNames:
    """Names come as a list in the model's order, a dict from old to new, or a fitted `LabelEncoder`."""

    feature_names: Any = None
    class_names: Any = None
    # For each coded feature, the names of its codes.
    categories: Mapping[Any, Any] | None = None
    target: str | None = None
    output_index: int | None = None


def named(tree: Tree, names: GivenNames, all_features: bool = True) -> Tree:
    """The tree under the user's names. `categories` goes by the new feature names."""
    if names.feature_names is not None:
        tree = _name_features(tree, _given(names.feature_names, "feature names"), all_features)
    if names.categories is not None:
        if not isinstance(names.categories, Mapping):
            raise OptionError("categories takes a dict from each feature to the names of its codes")
        for feature, given in names.categories.items():
            tree = _name_categories(tree, str(feature), _given(given, f"categories of {feature!r}"))
    if names.class_names is not None:
        tree = _name_classes(tree, _given(names.class_names, "class names"), hasattr(names.class_names, "classes_"))
    return tree if names.target is None else replace(tree, target=str(names.target))


def _given(names: Any, what: str) -> list[Any] | dict[Any, Any]:
    names = getattr(names, "classes_", names)
    if isinstance(names, Mapping):
        return dict(names)
    if isinstance(names, str | set | frozenset) or not isinstance(names, Iterable):
        raise OptionError(f"give the {what} as a list in the model's order, or as a dict; not {names!r}")
    return list(names)


def _renaming(old: Sequence[str], given: list[Any] | dict[Any, Any], what: str) -> dict[str, Any]:
    """Each old name's new one. A list names the codes 0, 1, ... if that is what the old names are."""
    if isinstance(given, dict):
        new = {text_of(key): name for key, name in given.items()}
        new = new if new.keys() <= set(old) else _by_code(given)
        if unknown := [name for name in new if name not in old]:
            raise OptionError(f"{listing(unknown)} is not among the {what}: {listing(old)}")
    elif len(given) == len(old) or (what.startswith("categories") and set(old) <= set(numbered(len(given), ""))):
        codes = numbered(len(given), "")
        new = dict(zip(codes if set(old) <= set(codes) else old, given, strict=True))
    else:
        raise OptionError(f"{len(given):,} names were given for {len(old):,} {what}: {listing(old)}")
    _check_distinct((dict(zip(old, old, strict=True)) | new).values(), what)
    return new


def _by_code(given: dict[Any, Any]) -> dict[str, Any]:
    """A dict is read in either direction, since `{"male": 0}` is how the codes were made."""
    if all(isinstance(key, str) and not isinstance(label_of(code), str) for key, code in given.items()):
        _check_distinct(given.values(), "codes")
        return {text_of(code): key for key, code in given.items()}
    return {text_of(key): name for key, name in given.items()}


def _check_distinct(names: Iterable[Any], what: str) -> None:
    for name, times in Counter(map(text_of, names)).most_common(1):
        if times > 1:
            raise OptionError(f"{name!r} is given twice among the {what}; each needs its own name")


def _name_features(tree: Tree, given: list[Any] | dict[Any, Any], all_features: bool) -> Tree:
    features = tree.features
    for prefix in ("x", "f"):
        if not all_features and [feature.name for feature in features] == numbered(len(features), prefix):
            features += numeric(numbered(len(given), prefix)[len(features) :])
    old = [feature.name for feature in features]
    new = {name: name for name in old} | {k: str(v) for k, v in _renaming(old, given, "features").items()}
    return with_features(tree, new, (replace(feature, name=new[feature.name]) for feature in features))


def _name_classes(tree: Tree, given: list[Any] | dict[Any, Any], is_encoder: bool) -> Tree:
    """The tree with names to show for its classes. If the classes are only codes, predictions give the names too."""
    if not tree.classes:
        raise OptionError("class names were given, but this tree has no classes: it predicts numbers")
    old = list(map(text_of, tree.classes))
    if isinstance(given, dict) and tree.class_names and not set(map(text_of, given)) <= set(old):
        by_name = dict(zip(tree.class_names, old, strict=True))
        given = {by_name.get(text_of(key), key): name for key, name in given.items()}
    new = _renaming(old, given, "classes")
    before = tree.decoded or tree.class_names or tree.classes
    labels = tuple(label_of(new.get(key, label)) for key, label in zip(old, before, strict=True))
    _check_distinct(labels, "classes")
    decodes = not tree.decoded and tree.classes == tuple(range(len(old))) and (is_encoder or _keeps_no_labels(tree))
    return replace(tree, class_names=tuple(map(str, labels)), decoded=labels if decodes else tree.decoded)


def _keeps_no_labels(tree: Tree) -> bool:
    origin = tree.origin
    if origin is None or origin.model == "LGBMClassifier":
        return False
    return origin.model == "export_graphviz" or origin.library.startswith(("XGBoost", "LightGBM", "Spark"))


def _name_categories(tree: Tree, name: str, given: list[Any] | dict[Any, Any]) -> Tree:
    features = tree.features_by_name()
    feature = features.get(name)
    if feature and isinstance(given, list) and takes_levels(tree, feature, levels := list(map(text_of, given))):
        _check_distinct(levels, f"categories of {name!r}")
        return with_levels(tree, feature, levels)
    if feature and feature.kind == "categorical":
        return _rename_categories(tree, feature, given) if feature.categories else tree
    by_code = _by_code(given) if isinstance(given, dict) else dict(zip(numbered(len(given), ""), given, strict=True))
    _check_distinct(by_code.values(), f"categories of {name!r}")
    categories = tuple(map(text_of, by_code.values()))
    if feature:
        columns = {name: ModelColumn(name, categories, dict(zip(categories, _numbers(by_code, name), strict=True)))}
        _check_codes_span(tree, columns[name])
    else:
        # pandas.get_dummies names its columns with an underscore, and R's model.matrix without.
        joint = "" if abridges_levels(tree) else "_"
        dummies = {f"{name}{joint}{category}": category for category in categories}
        columns = {k: ModelColumn(name, categories, {v: 1}, 0, 0, 0) for k, v in dummies.items() if k in features}
    if not columns:
        raise OptionError(f"categories were given for {name!r}, which is not among the features: {listing(features)}")
    _check_recodable(tree, columns, name)
    return restore(tree, [columns.get(own) or ModelColumn(own) for own in features])


def _check_recodable(tree: Tree, columns: Collection[str], name: str) -> None:
    """A model's own rules for odd numbers, and its surrogates, do not carry over to categories."""
    surrogates = {own.split.feature for split in tree.splits() for own in split.surrogates}
    led = {split.feature for split in tree.splits() if split.surrogates}
    treated = {feature.name for feature in tree.features if any(own.of != "fraction" for own in feature.treatments)}
    if not (surrogates | led | treated).isdisjoint(columns):
        raise OptionError(
            f"the model has surrogates or rules for odd values of {name!r}, so its numbers cannot become categories; "
            "leave it out of the categories"
        )


def _numbers(codes: Iterable[str], feature: str) -> list[float]:
    try:
        return [float(code) for code in codes]
    except ValueError:
        raise OptionError(f"{feature!r} is numeric, so its codes must be numbers, not {listing(codes)}") from None


def _check_codes_span(tree: Tree, column: ModelColumn) -> None:
    for node in tree.nodes:
        split = node.split
        if isinstance(split, Threshold) and split.feature == column.feature:
            sides = {int(not split.takes_first(code)) for code in column.codes.values()}
            if len(sides | ({split.missing} if split.saw_missing else set())) < 2:
                raise OptionError(
                    f"the tree splits {column.feature!r} at {split.threshold:g}, and the {len(column.codes)} "
                    "categories given all lie on one side; name every code, from 0 or in a dict by code"
                )


def _rename_categories(tree: Tree, feature: Feature, given: list[Any] | dict[Any, Any]) -> Tree:
    old = list(feature.categories)
    if isinstance(given, dict):
        # A tree that knows its categories by code knows only those that it tests.
        old += [code for code in _by_code(given) if code.isdecimal() and code not in feature.categories]
    renaming = _renaming(old, given, f"categories of {feature.name!r}")
    new = {name: name for name in old} | {code: text_of(name) for code, name in renaming.items()}

    def renamed(split: Split) -> Split:
        if not isinstance(split, Categories) or split.feature != feature.name:
            return split
        return replace(split, groups=tuple(tuple(new[name] for name in group) for group in split.groups))

    treatments = tuple(
        replace(own, category=new.get(own.category or "", own.category), value=new.get(str(own.value), own.value))
        for own in feature.treatments
    )
    changed = replace(feature, categories=tuple(new.values()), treatments=treatments)
    features = tuple(changed if own is feature else own for own in tree.features)
    return replace(tree, features=features, nodes=with_splits(tree.nodes, renamed))
