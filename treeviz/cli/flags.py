"""A command whose arguments and flags are the declared options of public functions."""

import re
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
# The help of a longer flag starts on the next line.
FLAG_WIDTH = 23


class DeclaredCommand(click.Command):
    """`arguments` are keywords; one that ends in "?" may be left out. `options` is called only for the chosen command.

    `-h` lists the options that are named in `common`, and `--help` all of them.

    The function `run` is given the options that were typed. click checks no value, so that a bad one has the same
    message and exit code as in Python.
    """

    def __init__(
        self, run: Callable[..., int | None], summary: str, arguments: str, options: Declared, common: str
    ) -> None:
        super().__init__(run.__name__, callback=run, help=run.__doc__, short_help=summary)
        self._arguments, self._declared = arguments.split(), options
        self.common = common.split()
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
        brief = click.Option(["-h"], is_flag=True, is_eager=True, expose_value=False, callback=self._show_brief_help)
        return [*arguments, *(_flag(name, about) for name, about in self.options.items()), brief]

    def get_help_option_names(self, ctx: click.Context) -> list[str]:
        return ["--help"]

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        from treeviz.options.headings import by_heading

        for heading, names in by_heading(self.options).items():
            with formatter.section(heading):
                formatter.write_dl(
                    [(_spelled(name, self.options[name]), _help(self.options[name])) for name in names], FLAG_WIDTH
                )

    def _show_brief_help(self, ctx: click.Context, _: click.Parameter, is_asked: bool) -> None:
        if not is_asked:
            return
        formatter = ctx.make_formatter()
        self.format_usage(ctx, formatter)
        self.format_help_text(ctx, formatter)
        rows = [
            (_spelled(name, self.options[name], True), first_sentence(self.options[name].help)) for name in self.common
        ]
        with formatter.section("Most used options"):
            formatter.write_dl(rows, FLAG_WIDTH)
        formatter.write_paragraph()
        formatter.write_text(f"{ctx.command_path} --help lists all {len(self.options)} options.")
        click.echo(formatter.getvalue().rstrip())
        ctx.exit()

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


def first_sentence(text: str) -> str:
    """Without any aside on Python."""
    return re.split(r"(?<=\.) (?=[A-Z])", re.sub(r",? or,? in Python,? [^.]*", "", text))[0]


def _flag(name: str, about: Option) -> click.Option:
    if isinstance(about.value, Switch):
        return click.Option([f"--{flag(name, True)}/--{flag(name, False)}", name], default=None)
    return click.Option([*_spellings(name), name], multiple=True)


def _spellings(name: str) -> list[str]:
    return ["-o", "--output"] if name == "output" else [f"--{flag(name)}"]


def _spelled(name: str, about: Option, is_brief: bool = False) -> str:
    assert about.value is not None
    if not isinstance(about.value, Switch):
        return f"{', '.join(_spellings(name))} {about.value.metavar}"
    return f"--{flag(name, True)}" if is_brief else f"--{flag(name, True)}, --{flag(name, False)}"


def _help(about: Option) -> str:
    return f"{about.help} May be repeated." if about.value and about.value.repeats else about.help
