"""Jinja2 templates, from which all HTML comes. A value is escaped unless its template marks it `safe`."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from jinja2 import Environment

PACKAGE = Path(__file__).parent


def fill(template: str, /, **values: object) -> str:
    """The template at this path within the package, filled in, without its last line break. It is compiled once."""
    return _environment().get_template(template).render(values)


@cache
def asset(path: str) -> str:
    """A style sheet or script at this path within the package, as it is."""
    return (PACKAGE / path).read_text("utf-8")


@cache
def _environment() -> "Environment":
    from jinja2 import Environment, FunctionLoader, StrictUndefined

    return Environment(
        loader=FunctionLoader(asset), autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True
    )
