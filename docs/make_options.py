"""Writes options.md from the declarations of the options: `python docs/make_options.py`."""

from pathlib import Path

from treeviz.cli.commands import COMMANDS
from treeviz.options.declarations import declared
from treeviz.options.learning import FitOptions
from treeviz.options.naming import OpeningOptions
from treeviz.options.reading import ReadingOptions
from treeviz.options.spelling import flag
from treeviz.options.style import StyleOptions
from treeviz.options.values import Switch

PAGE = Path(__file__).with_name("options.md")
OPENING = """# Options

Each flag is also a Python keyword, a key of a gallery entry and a field of the Sphinx directive: `--max-depth 3` is
`max_depth=3`, and `--no-prune` is `prune=False`. The exceptions are `--as`, which is `as_`, and `--label`, which is
`labels`. A flag that ends in … may be repeated, and takes a list or a dict in Python. `docs/make_options.py` writes
this page.
"""


TOPICS = {
    "Reading a table": ReadingOptions,
    "Opening a model": OpeningOptions,
    "Learning": FitOptions,
    "Figures and reports": StyleOptions,
}


def page():
    takers = {}
    for command in COMMANDS.values():
        for name, about in command.options.items():
            if name not in ("output", "format"):
                takers.setdefault((name, _spelled(name, about.value), about.help), []).append(command.name)
    tables = {topic: [] for topic in [*TOPICS, "Other options"]}
    for (name, spelled, text), commands in takers.items():
        owners = (topic for topic, own in TOPICS.items() if name in declared(own) and declared(own)[name].help == text)
        lacking = [other for other in COMMANDS if other not in commands]
        where = f"all but {', '.join(lacking)}" if len(lacking) < 4 else ", ".join(commands)
        tables[next(owners, "Other options")].append(f"| {spelled} | {text} | {where} |\n")
    head = "| Flag | Meaning | Commands |\n| --- | --- | --- |\n"
    return "\n".join([OPENING, *(f"## {topic}\n\n{head}{''.join(rows)}" for topic, rows in tables.items())])


def _spelled(name, value):
    if isinstance(value, Switch):
        return f"`--{flag(name, True)}`, `--{flag(name, False)}`"
    return f"`--{flag(name)} {value.metavar}`{' …' if value.repeats else ''}".replace("|", "\\|")


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
