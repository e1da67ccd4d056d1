"""The headings under which `--help` and the reference list options. They follow from each option's group and topic."""

from collections.abc import Mapping
from functools import cache

from treeviz.options.declarations import Option, declared
from treeviz.options.learning import Learning
from treeviz.options.naming import Opening
from treeviz.options.reading import Reading, Tables
from treeviz.options.style import Style

# For the options that belong to none of these groups.
OWN = "Options"
# For each group, the heading of each topic. Any other topic goes under that of "".
HEADINGS: dict[type, dict[str, str]] = {
    Tables: {"": "Tables and their target"},
    Learning: {"": "Growing the tree", "judging": "Pruning and cross-validation"},
    Style: {
        "": "What the figure shows",
        "cards": "Layout and size",
        "size": "Layout and size",
        "page": "Page, colours and font",
        "look": "Page, colours and font",
        "wording": "Words and numbers",
    },
    Reading: {"": "Reading a table"},
    Opening: {"": "Opening a model"},
}


def heading_of(name: str, about: Option) -> str:
    return _headings().get((name, about.help), OWN)


def in_order() -> list[str]:
    return list(dict.fromkeys([OWN, *(heading for topics in HEADINGS.values() for heading in topics.values())]))


def by_heading(options: Mapping[str, Option]) -> dict[str, list[str]]:
    """The names of these options, under those headings that have any."""
    found: dict[str, list[str]] = {heading: [] for heading in in_order()}
    for name, about in options.items():
        found[heading_of(name, about)].append(name)
    return {heading: names for heading, names in found.items() if names}


@cache
def _headings() -> dict[tuple[str, str], str]:
    """By name and help, since two groups may each have an option of one name."""
    return {
        (name, about.help): topics.get(about.topic, topics[""])
        for group, topics in HEADINGS.items()
        for name, about in declared(group).items()
    }
