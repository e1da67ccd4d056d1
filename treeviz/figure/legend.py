"""What a tree's legend says, whichever format draws it."""

from collections.abc import Callable
from typing import NamedTuple

from treeviz.figure.content import StyledTree

# With more classes a legend would outgrow the tree, and cards name their classes anyway.
MOST_CLASSES = 26
RAMP_STEPS = 12


class Legend(NamedTuple):
    """A heading, then one of: classes, their number, or the two ends of a scale of values."""

    heading: str
    # Each class's name and its position in the tree's classes.
    keys: tuple[tuple[str, int], ...] = ()
    number: str | None = None
    ends: tuple[str, ...] = ()
    # The colours from one end to the other.
    ramp: tuple[str, ...] = ()


def legends(styled: StyledTree) -> list[Legend]:
    """A booster's tree has a scale of scores, and classes too once rows have been counted through it."""
    tree, wording, words = styled.tree, styled.wording, styled.words
    target, found = wording.name(tree.target) if tree.target else None, []
    # Plain cards name their classes, and have no bars.
    if (tree.task == "classification" or tree.nodes[0].counts) and styled.style.cards != "plain":
        heading = target or words["class"]
        if len(tree.classes) > MOST_CLASSES:
            found.append(Legend(heading, number=words["classes"].format(len(tree.classes))))
        else:
            found.append(Legend(heading, tuple((wording.classes[index], index) for index in styled.class_order)))
    if styled.value_range and tree.nodes[0].split:
        ends = tuple(map(wording.measure, styled.value_range))
        found.append(
            Legend(
                words["score"] if tree.task == "score" else target or words["value"],
                ends=ends,
                ramp=_ramp(styled.value_colour, *styled.value_range),
            )
        )
    if (highest := styled.highest_rate) and (outcome := wording.measured):
        ramp = _ramp(styled.rate_shade, 0.0, highest)
        found.append(
            Legend(words["rate of"].format(outcome.name), ends=(outcome.text(0), outcome.text(highest)), ramp=ramp)
        )
    return found if styled.style.legend else []


def _ramp(colour: Callable[[float], str], low: float, high: float) -> tuple[str, ...]:
    return tuple(colour(low + (high - low) * step / (RAMP_STEPS - 1)) for step in range(RAMP_STEPS))
