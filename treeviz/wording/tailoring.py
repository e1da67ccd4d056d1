"""A style made to fit given trees, with a word on what it asks for that they do not have."""

from collections.abc import Collection, Mapping, Sequence
from typing import TYPE_CHECKING

from msgspec.structs import replace

from treeviz.errors import listing
from treeviz.model.tree import Tree
from treeviz.notes import warn
from treeviz.options.declarations import warn_unused
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.outcomes.kinds import outcome_of
from treeviz.wording.names import own_names
from treeviz.wording.nodes import UNNAMED_TARGET, Wording

if TYPE_CHECKING:
    from treeviz.analysis.measures import Measure


def tailored(style: Style, trees: Sequence[Tree], measure: "Measure | None" = None) -> Style:
    """Only what was given directly is reported, since a style file serves many trees."""
    if style.orientation and (style.width or style.height) and "orientation" in style.explicit:
        warn_unused(["orientation"], f"beside {option('width')} or {option('height')}")
    if style.rename:
        names = [name for tree in trees for name in own_names(tree) if name]
        columns = [(own.name, own.categories) for tree in trees for own in tree.features]
        columns += [(tree.target or "", _class_keys(tree)) for tree in trees]
        scoped = {f"{column}:{name}" for column, own in columns for name in own}
        style = renaming(style, names, [name for _, own in columns for name in own], scoped)
    _check_units(style, trees)
    if len(trees) == 1:
        _check_marks(style, trees[0])
    if chosen := style.own.colors:
        _check_colours(chosen, trees, style)
    if lacking := [key for key in style.own.stats or () if not _has(trees, style, key, measure)]:
        warn(f"{option('stats')} names {listing(lacking)}, which no node of this tree has")
    return style


def renaming(
    style: Style, names: Sequence[str], categories: Collection[str], scoped: Collection[str] | None = None
) -> Style:
    """The style with each OLD=NEW text cut where OLD is one of these names.

    `scoped` has every COL:OLD that there is. Without it, any of the names may have any of the categories.
    """
    if scoped is None:
        typed = [f"{old}={new}" for old, new in style.rename.items()]
        columns = [name for name in names if any(text.startswith(f"{name}:") for text in typed)]
        scoped = [f"{column}:{name}" for column in columns for name in categories]
    known = {*names, *categories, *scoped}

    def resolved(pairs: Mapping[str, str]) -> dict[str, str]:
        return dict(_recut(old, new, known) for old, new in pairs.items())

    given = resolved(style.own.rename)
    if unknown := [name for name in given if name not in known]:
        outcome = "Nothing was renamed" if len(unknown) == len(given) else "Not all was renamed"
        warn(f"{outcome}: there is no {listing(unknown)}, only {listing(dict.fromkeys(names))}.")
    return replace(style, rename=resolved(style.rename))


def _recut(old: str, new: str, known: Collection[str]) -> tuple[str, str]:
    """Either side may hold an equals sign, as in "<=50K=low" and "nodes=Nodes (>=1)"."""
    if "=" not in old:
        return old, new
    text = f"{old}={new}"
    cuts = (at for at in range(len(old), 0, -1) if text[at] == "=")
    cut = next((at for at in cuts if text[:at] in known or text[:at].strip() in known), len(old))
    return text[:cut] if text[:cut] in known else text[:cut].strip(), text[cut + 1 :].strip()


def _class_keys(tree: Tree) -> tuple[str, ...]:
    """All that the tree's classes may be called by."""
    member = tree.origin.member if tree.origin else None
    return (*map(str, tree.classes), *tree.class_names, *([member.for_class] if member and member.for_class else []))


def _check_units(style: Style, trees: Sequence[Tree]) -> None:
    numeric = [own.name for tree in trees for own in tree.features if own.kind == "numeric"]
    numeric += [outcome_of(tree).unit_column or UNNAMED_TARGET for tree in trees if outcome_of(tree).has_unit]
    known = {*numeric, *(style.rename.get(name) for name in numeric)}
    if unknown := [name for name in style.own.unit if name not in known]:
        others = f"those are {listing(dict.fromkeys(numeric))}" if numeric else "the tree has none"
        warn(f"{option('unit')} names {listing(unknown)}, which is not a column of numbers; {others}")


def _check_marks(style: Style, tree: Tree) -> None:
    """A node that the tree does not have is an error elsewhere."""
    for name, marked in (
        ("note", style.own.note),
        ("leaf_name", style.own.leaf_name),
        ("highlight", style.own.highlight),
    ):
        for node in (own for own in marked if own < len(tree.nodes)):
            line = tree.line_to(node)
            if style.root not in line:
                warn_unused([name], f"on node {node}, which is outside {option('root', style.root)}")
            elif style.max_depth is not None and len(line) - 1 - line.index(style.root) > style.max_depth:
                warn_unused([name], f"on node {node}, which is below {option('max_depth', style.max_depth)}")


def _check_colours(chosen: Collection[str], trees: Sequence[Tree], style: Style) -> None:
    classes = [name for tree in trees for name in tree.shown_classes()]
    known = {name.casefold() for tree in trees for name in (*_class_keys(tree), *Wording(tree, style).classes)}
    if not classes:
        warn_unused(["colors"], "on a tree that predicts numbers, which has no classes")
    elif unknown := [name for name in chosen if name.casefold() not in known]:
        outcome = "No class was recoloured" if len(unknown) == len(chosen) else "Not all were recoloured"
        warn(f"{outcome}: the classes are {listing(dict.fromkeys(classes))}, not {listing(unknown)}.")


def _has(trees: Sequence[Tree], style: Style, key: str, measure: "Measure | None") -> bool:
    # Leaves that are all pure have nothing to say under "correct", and that is no fault of the list.
    if key == "prediction":
        return True
    if key in ("counts", "correct"):
        return any(node.counts or node.errors is not None for tree in trees for node in tree.nodes)
    wordings = (Wording(tree, replace(style, stats=(key,)), None, measure) for tree in trees)
    return any(wording.facts(node) for wording in wordings for node in wording.tree.nodes)
