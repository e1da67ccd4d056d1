"""A style made to fit given trees, with a word on what it asks for that they do not have."""

from collections.abc import Collection, Mapping, Sequence

from msgspec.structs import replace

from treeviz.errors import listing
from treeviz.model.tree import Tree
from treeviz.notes import warn
from treeviz.options.declarations import warn_unused
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.wording.nodes import Wording, own_names


def tailored(style: Style, trees: Sequence[Tree]) -> Style:
    """Only what was given directly is reported, since a style file serves many trees."""
    if style.orientation and (style.width or style.height) and "orientation" in style.explicit:
        warn_unused(["orientation"], f"beside {option('width')} or {option('height')}")
    if style.rename:
        names = [name for tree in trees for name in own_names(tree) if name]
        style = renaming(style, names, [name for tree in trees for own in tree.features for name in own.categories])
    if chosen := style.explicit.get("colors"):
        _check_colours(chosen, [str(label) for tree in trees for label in tree.classes], style.rename)
    if lacking := [key for key in style.explicit.get("stats", ()) if not _has(trees, style, key)]:
        warn(f"{option('stats')} names {listing(lacking)}, which no node of this tree has")
    return style


def renaming(style: Style, names: Sequence[str], categories: Collection[str]) -> Style:
    """The style with each OLD=NEW text cut where OLD is one of these names."""
    known = {*names, *categories}

    def resolved(pairs: Mapping[str, str]) -> dict[str, str]:
        return dict(_recut(old, new, known) for old, new in pairs.items())

    given = resolved(style.explicit.get("rename", {}))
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


def _check_colours(chosen: Collection[str], classes: Sequence[str], rename: Mapping[str, str]) -> None:
    known = {name.casefold() for name in classes} | {rename.get(name, name).casefold() for name in classes}
    if not classes:
        warn_unused(["colors"], "on a tree that predicts numbers, which has no classes")
    elif unknown := [name for name in chosen if name.casefold() not in known]:
        outcome = "No class was recoloured" if len(unknown) == len(chosen) else "Not all were recoloured"
        warn(f"{outcome}: the classes are {listing(dict.fromkeys(classes))}, not {listing(unknown)}.")


def _has(trees: Sequence[Tree], style: Style, key: str) -> bool:
    # Leaves that are all pure have nothing to say under "correct", and that is no fault of the list.
    if key in ("counts", "correct"):
        return any(node.counts or node.errors is not None for tree in trees for node in tree.nodes)
    wordings = (Wording(tree, replace(style, stats=(key,))) for tree in trees)
    return any(wording.facts(node) for wording in wordings for node in wording.tree.nodes)
