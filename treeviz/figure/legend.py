"""What a tree's legend says, whichever format draws it."""

from typing import NamedTuple

from treeviz.figure.content import StyledTree

# With more classes a legend would outgrow the tree, and cards name their classes anyway.
MOST_CLASSES = 26


class Legend(NamedTuple):
    """A heading, then one of: classes, their number, or the two ends of a scale of values."""

    heading: str
    # Each class's name and its position in the tree's classes.
    keys: tuple[tuple[str, int], ...] = ()
    number: str | None = None
    ends: tuple[str, ...] = ()


def legends(styled: StyledTree) -> list[Legend]:
    """A booster's tree has a scale of scores, and classes too once rows have been counted through it."""
    tree, wording, words = styled.tree, styled.wording, styled.words
    target, found = wording.name(tree.target) if tree.target else None, []
    if tree.task == "classification" or tree.nodes[0].counts:
        heading = target or words["class"]
        if len(tree.classes) > MOST_CLASSES:
            found.append(Legend(heading, number=words["classes"].format(len(tree.classes))))
        else:
            found.append(Legend(heading, tuple((wording.classes[index], index) for index in styled.class_order)))
    if styled.value_range:
        ends = tuple(map(wording.measure, styled.value_range))
        found.append(Legend(words["score"] if tree.task == "score" else target or words["value"], ends=ends))
    return found if styled.style.legend else []
