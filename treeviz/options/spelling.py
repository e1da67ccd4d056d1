"""An option as the user types it: a keyword in Python and TOML, a flag on the command line, a field in Sphinx."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import Literal

Interface = Literal["python", "command", "sphinx"]
# The flags that are not the keyword with dashes, and the opposites of switches that are not the flag after "no-".
FLAGS = {"as_": "as", "labels": "label"}
OPPOSITES = {"transparent": "opaque", "path_only": "whole-tree"}
# What stands for a value in a message, and so takes no quotes.
PLACEHOLDERS = ("TABLE", "MODEL", "FILE", "NODE", "COL", "CLASS", "NAME")

_interface: ContextVar[Interface] = ContextVar("interface", default="python")


@contextmanager
def speaking(interface: Interface) -> Iterator[None]:
    """Messages that are made within name options as this interface does."""
    token = _interface.set(interface)
    try:
        yield
    finally:
        _interface.reset(token)


def flag(name: str, value: object = None) -> str:
    """The flag of a keyword, without its leading dashes. A switch has one for True and one for False."""
    dashed = name.replace("_", "-")
    if value is False:
        return OPPOSITES.get(name, f"no-{dashed}")
    return dashed if value is True else FLAGS.get(name, dashed)


def option(name: str, value: object = None) -> str:
    """An option for a message, by its keyword.

    | Call | Python | Command line |
    | `option("max_depth")` | max_depth | --max-depth |
    | `option("target", ...)` | target=... | --target |
    | `option("algorithm", "cart")` | algorithm='cart' | --algorithm cart |
    | `option("data", "TABLE")` | data=TABLE | --data TABLE |
    | `option("prune", False)` | prune=False | --no-prune |
    """
    if _interface.get() == "python":
        if value is None:
            return name
        if value is ...:
            return f"{name}=..."
        return f"{name}={value if value in PLACEHOLDERS else repr(value)}"
    typed = f"--{flag(name, value)}" if _interface.get() == "command" else f":{flag(name, value)}:"
    if value is None or value is ... or isinstance(value, bool):
        return typed
    return f"{typed} {value}" if re.fullmatch(r"\w[\w=,.]*", str(value)) else f"{typed} {value!r}"
