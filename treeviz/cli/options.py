"""Groups of options that reach a command as one dict."""

from collections.abc import Callable, Mapping
from functools import wraps
from typing import Any

import click

Command = Callable[..., Any]


def given(options: Mapping[str, Any]) -> dict[str, Any]:
    """The options that the user typed."""
    return {name: value for name, value in options.items() if value not in (None, ())}


def option_group(keyword: str, flags: Mapping[str, Mapping[str, Any]]) -> Callable[[Command], Command]:
    """A decorator that adds the flags, and hands those that were given to the command as `keyword`."""
    names = [flag.partition("/")[0].removeprefix("--").replace("-", "_") for flag in flags]

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gathered(*arguments: Any, **keywords: Any) -> Any:
            group = given({name: keywords.pop(name) for name in names})
            return command(*arguments, **{keyword: group}, **keywords)

        decorated: Command = gathered
        for flag, settings in reversed(list(flags.items())):
            decorated = click.option(flag, default=None, **settings)(decorated)
        return decorated

    return decorate
