"""Writes options.md and `api/keywords.py` from the declarations of the options: `python docs/make_options.py`."""

import subprocess
import sys
from pathlib import Path
from types import NoneType, UnionType
from typing import Literal, Union, get_args, get_origin

import treeviz
from treeviz.cli.commands import COMMANDS
from treeviz.options import commands
from treeviz.options.declarations import Keywords, Option, bare
from treeviz.options.headings import OWN, heading_of, in_order
from treeviz.options.spelling import flag
from treeviz.options.values import Switch

PAGE = Path(__file__).with_name("options.md")
TYPES = Path(treeviz.__file__).parent / "api" / "keywords.py"
TYPES_OPENING = '''"""The keywords of the public functions, for type checkers. `docs/make_options.py` writes this."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from os import PathLike
from typing import Any, Literal, TypedDict

from treeviz.options.naming import Encoder
from treeviz.options.values import Identified
'''
OPENING = """# Options

Each flag is also a Python keyword, a key of a gallery entry and a field of the Sphinx directive: `--max-depth 3` is
`max_depth=3`, and `--no-prune` is `prune=False`. The exceptions are `--as`, which is `as_`, and `--label`, which is
`labels`. A flag that ends in … may be repeated, and takes a list or a dict in Python. `docs/make_options.py` writes
this page.
"""


def page():
    takers = {}
    for command in COMMANDS.values():
        for name, about in command.options.items():
            if name not in ("output", "format"):
                takers.setdefault((name, _spelled(name, about.value), about.help), []).append(command.name)
    tables = {heading: [] for heading in in_order()}
    for (name, spelled, text), takes in takers.items():
        lacking = [other for other in COMMANDS if other not in takes]
        where = f"all but {', '.join(lacking)}" if len(lacking) < 4 else ", ".join(takes)
        tables[heading_of(name, Option(text))].append(f"| {spelled} | {text} | {where} |\n")
    tables["Options of single commands"] = tables.pop(OWN)
    head = "| Flag | Meaning | Commands |\n| --- | --- | --- |\n"
    return "\n".join([OPENING, *(f"## {topic}\n\n{head}{''.join(rows)}" for topic, rows in tables.items())])


def _spelled(name, value):
    if isinstance(value, Switch):
        return f"`--{flag(name, True)}`, `--{flag(name, False)}`"
    return f"`--{flag(name)} {value.metavar}`{' …' if value.repeats else ''}".replace("|", "\\|")


def types():
    """A TypedDict for each set of keywords. It extends the earlier ones that it includes."""
    sets = sorted(
        (own for own in vars(commands).values() if isinstance(own, Keywords)), key=lambda own: len(own.annotations)
    )
    classes, written = [], {}
    for keywords in sets:
        left = {name: _source(bare(annotation)) for name, annotation in keywords.annotations.items()}
        written[keywords.name], bases = dict(left), []
        for name, own in reversed(written.items()):
            if name != keywords.name and own.items() <= left.items():
                bases.append(name)
                left = {key: kind for key, kind in left.items() if key not in own}
        lines = [f"    {key}: {kind}\n" for key, kind in left.items()]
        classes.append(f"class {keywords.name}({', '.join(bases or ['TypedDict'])}, total=False):\n{''.join(lines)}")
    return "\n\n".join([TYPES_OPENING, *classes])


def _source(kind):
    origin, parts = get_origin(kind), get_args(kind)
    if origin in (Union, UnionType):
        return "object" if object in parts else " | ".join(map(_source, parts))
    if origin is Literal:
        return f"Literal[{', '.join(map(repr, parts))}]"
    if origin:
        return f"{origin.__name__}[{', '.join(map(_source, parts))}]"
    if isinstance(kind, list):
        return f"[{', '.join(map(_source, kind))}]"
    return "None" if kind is NoneType else kind.__name__


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
    TYPES.write_text(types(), "utf-8")
    subprocess.run([sys.executable, "-m", "ruff", "format", "--quiet", TYPES], check=True)
