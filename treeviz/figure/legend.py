"""What a tree's legend says, whichever format draws it."""

from collections.abc import Callable
from typing import NamedTuple

from treeviz.figure.content import StyledTree
from treeviz.wording.names import printable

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
    if not styled.style.legend:
        return []
    found = []
    if styled.risk:
        found.append(Legend(_risk_heading(styled)))
    # Plain cards name their classes, and have no bars.
    is_counted = styled.wording.outcome.scale == "classes" or styled.tree.nodes[0].counts
    if is_counted and styled.style.cards != "plain" and (not styled.risk or "counts" in styled.writer.shown):
        found.append(_of_classes(styled))
    if styled.value_range and styled.tree.nodes[0].split and not styled.risk:
        ends = tuple(map(styled.wording.measure, styled.value_range))
        found.append(
            Legend(styled.wording.answer_name, ends=ends, ramp=_ramp(styled.value_colour, *styled.value_range))
        )
    return found


def _of_classes(styled: StyledTree) -> Legend:
    wording = styled.wording
    heading = wording.name(styled.tree.target) if styled.tree.target else styled.words["class"]
    if len(wording.classes) > MOST_CLASSES:
        return Legend(heading, number=styled.words["classes"].format(len(wording.classes)))
    return Legend(heading, tuple((wording.classes[index], index) for index in styled.class_order))


def _risk_heading(styled: StyledTree) -> str:
    """Such as "Rate of diabetes", where the event is that target's yes, or "Mean price"."""
    wording = styled.wording
    risk = styled.risk
    assert risk is not None
    target = wording.name(styled.tree.target) if styled.tree.target else styled.words["value"]
    subject = target if risk.event is None else wording.event_name(risk.event)
    if risk.has_events_apart:
        return _paired_heading(styled, subject)
    if risk.are_predictions:
        subject = styled.words["predicted event"].format(subject)
    return styled.words[f"{risk.name} heading"].format(subject)


def _paired_heading(styled: StyledTree, target: str) -> str:
    """Such as "Survival (time: days; event: died)", or "Rate of claims per 1,000 years"."""
    wording, words, training = styled.wording, styled.words, styled.tree.training
    assert wording.measured is not None
    if wording.measured.measure.name == "survival":
        time = wording.outcome.unit_column
        event = f"{target} = {printable(styled.tree.flags[1])}" if styled.tree.flags else target
        return words["survival heading"].format(time=wording.name(time), event=event) if time else words["curves"]
    per = wording.measured.per
    if "exposure" not in wording.outcome.statistics:
        return words["mean heading" if per == 1 else "rate per rows"].format(target, per)
    exposure = wording.name(training.exposure) if training and training.exposure else words["exposure"]
    if per == 1:
        return words["rate per unit"].format(target, exposure)
    return words["rate per units"].format(target, per, exposure)


def _ramp(colour: Callable[[float], str], low: float, high: float) -> tuple[str, ...]:
    return tuple(colour(low + (high - low) * step / (RAMP_STEPS - 1)) for step in range(RAMP_STEPS))
