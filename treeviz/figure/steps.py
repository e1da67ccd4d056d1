"""A tree that grows by a split on each page. Every page is the last one with some of it withheld, so nothing moves."""

from msgspec.structs import replace

from treeviz.errors import OptionError
from treeviz.figure.page_fit import Fit
from treeviz.figure.scene import Group, Scene
from treeviz.options.spelling import option

MOST_STEPS = 100


def steps(fit: Fit | None) -> list[Scene]:
    """The splits are made in the order of the working: each subtree is finished before the next is begun."""
    splits = [item for item in fit.view.items if item.kind == "split"] if fit else []
    if fit is None or fit.sheet.choice.layout == "outline" or len(splits) > MOST_STEPS:
        mend = f"show less with {option('max_depth', ...)}, {option('root', 'NODE')} or {option('stats', ...)}"
        raise OptionError(
            f"{option('steps')} needs a tree of cards, with up to {MOST_STEPS} splits, on one page; {mend}"
        )
    view = fit.view
    whole = fit.sheet.scene(fit.view)
    order = {item.node: at for at, item in enumerate(splits)}
    # A node appears when its parent is split. The further branches of a split bear its number.
    parents = {item.node: view.items[up].node for item, up in zip(view.items[1:], view.parents[1:], strict=True)}

    def at_step(group: Group, made: int) -> Group | None:
        if group.node is None:
            # The captions of the leaves come with the first of them.
            first = min((order[parents[item.node]] for item in view.items[1:] if item.kind == "leaf"), default=-1)
            return group if group.role not in ("head", "overall") or first < made else None
        if group.node in parents and order[parents[group.node]] >= made:
            return None
        if group.role == "split" and order[group.node] >= made:
            return replace(group, marks=fit.sheet.layout.undecided(view, splits[order[group.node]], group.width).marks)
        return group

    pages = ([at_step(group, made) for group in whole.groups] for made in range(len(splits) + 1))
    return [replace(whole, groups=list(filter(None, groups))) for groups in pages]
