"""The class that the option `event` names."""

from treeviz.errors import OptionError, listing
from treeviz.model.tree import Tree
from treeviz.options.spelling import option
from treeviz.options.style import Style
from treeviz.wording.names import DisplayNames


def event_position(tree: Tree, style: Style) -> int:
    """A class is named by its label, its name, or what it is renamed to."""
    event = style.event or ""
    shown = list(map(DisplayNames.of(tree, style.rename).label, tree.classes))
    for form in (str, str.casefold, lambda name: name.removesuffix(".0")):
        for names in (map(str, tree.classes), tree.shown_classes(), shown):
            found = [at for at, name in enumerate(names) if form(name) == form(event)]
            if len(found) == 1:
                return found[0]
    raise OptionError(f"{option('event')} is {event!r}, which is not a class; the classes are {listing(shown)}")


def given_event(tree: Tree, style: Style) -> int | None:
    """The position of the event, if there is one. A style file's event is for those trees that have it."""
    is_known = style.event in (*map(str, tree.classes), *tree.shown_classes())
    return event_position(tree, style) if is_known or "event" in style.explicit else None
