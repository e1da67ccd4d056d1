"""What the figure of a tree that has just been learned needs of its table."""

from collections.abc import Iterable
from typing import Any

from treeviz.options.declarations import Given, checked
from treeviz.options.given import Options
from treeviz.options.reading import Reading, row_number


def training_rows(table: object, fitting: Given, drawing: Given, formats: Iterable[str]) -> dict[str, Any]:
    """The keywords that give `render` the training table, if its figure shows rows."""
    options = Options.of(drawing)
    style, has_test = options.style, options.tables.test is not None
    # A tree keeps no medians, and a weighted one may not know how many rows lie behind a rate.
    is_weighted = not {"weights", "class_weight"}.isdisjoint(fitting)
    lacks_rates = style.event == "median" or (is_weighted and (style.event is not None or has_test))
    shows_rows = style.cards == "distribution" or "html" in formats or row_number(options.tables.row) is not None
    if shows_rows or style.steps or lacks_rates or isinstance(options.tables.test, float):
        return {"data": table, **checked(Reading, fitting)}
    # A test table is read as the training table was.
    return checked(Reading, fitting) if has_test else {}


def with_answers(tree: object, drawing: Given) -> dict[str, Any]:
    """These keywords of `render`, where a fresh mimic's table is counted by the model's answers and not by its own."""
    mimicked = getattr(tree, "mimicked", None)
    return {**drawing, "y": mimicked} if mimicked is not None and "data" in drawing else dict(drawing)
