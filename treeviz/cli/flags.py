"""A command whose arguments and flags are the declared options of public functions."""

from collections.abc import Callable, Mapping
from functools import cached_property
from typing import Any

import click

from treeviz.notes import warn
from treeviz.options.declarations import Option
from treeviz.options.spelling import flag, option
from treeviz.options.values import Switch

Declared = Callable[[], Mapping[str, Option]]
# What the keyword is called where it is an argument.
METAVARS = {"source": "MODEL", "first": "MODEL", "second": "MODEL"}


class DeclaredCommand(click.Command):
    """`arguments` are keywords; one that ends in "?" may be left out. `options` is called only for the chosen command.

    The function `run` is given the options that were typed. click checks no value, so that a bad one has the same
    message and exit code as in Python.
    """

    def __init__(self, run: Callable[..., int | None], summary: str, arguments: str, options: Declared) -> None:
        super().__init__(run.__name__, callback=run, help=run.__doc__, short_help=summary)
        self._arguments, self._declared = arguments.split(), options
        del self.params

    @cached_property
    def options(self) -> dict[str, Option]:
        """Those that are flags."""
        placed = [name.rstrip("?") for name in self._arguments]
        return {name: about for name, about in self._declared().items() if about.value and name not in placed}

    @cached_property
    def params(self) -> list[click.Parameter]:  # type: ignore[override]
        arguments = [
            click.Argument([name.rstrip("?")], required=not name.endswith("?"), metavar=METAVARS.get(name))
            for name in self._arguments
        ]
        return [*arguments, *(_flag(name, about) for name, about in self.options.items())]

    def format_help_text(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        """A docstring may quote the help of an argument, as {name}."""
        self.help = (self.help or "").format_map({name: about.help for name, about in self._declared().items()})
        super().format_help_text(ctx, formatter)

    def invoke(self, ctx: click.Context) -> Any:
        assert self.callback is not None
        typed = {name: value for name, value in ctx.params.items() if value not in (None, ())}
        for name, texts in typed.items():
            if isinstance(texts, tuple) and (value := self.options[name].value):
                if len(set(texts)) > 1 and not value.repeats:
                    warn(f"{option(name)} takes one value and was given {len(texts)}; only {texts[-1]} is used")
                typed[name] = value.parse(name, texts)
        return self.callback(**typed)


def _flag(name: str, about: Option) -> click.Option:
    assert about.value is not None
    if isinstance(about.value, Switch):
        return click.Option([f"--{flag(name, True)}/--{flag(name, False)}", name], default=None, help=about.help)
    spellings = ["-o", "--output"] if name == "output" else [f"--{flag(name)}"]
    text = f"{about.help} May be repeated." if about.value.repeats else about.help
    return click.Option([*spellings, name], multiple=True, metavar=about.value.metavar, help=text)
