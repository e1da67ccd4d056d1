"""How an option is declared, and what follows from that.

An option is a key of a TypedDict, or a parameter of a public function, that is annotated with its type and an
`Option`. Keywords, docstrings, flags, Sphinx fields, gallery and style keys and the reference all come from there.
"""

import inspect
from collections.abc import Callable, Collection, Iterable, Mapping
from functools import cache, wraps
from typing import Annotated, Any, Literal, NamedTuple, ParamSpec, TypeVar, get_args, get_origin

from treeviz.errors import OptionError, listing
from treeviz.notes import warn
from treeviz.options.spelling import option
from treeviz.options.values import Choice, Switch, Value

P = ParamSpec("P")
R = TypeVar("R")

# The kinds of output. A picture has pages, pixels or neither; a report is typeset, a web page or plain prose.
Output = Literal[
    "pages", "pixels", "vector", "axes", "dot", "explorer", "text", "mermaid", "rules", "list", "code", "model",
    "typeset", "webpage", "prose",
]  # fmt: skip
Options = Mapping[str, Any]


class Option(NamedTuple):
    help: str
    # By default a switch for a bool and a choice for a Literal; anything else is then for Python alone.
    value: Value | None = None
    # Those on which it has an effect; by default all.
    outputs: Collection[Output] = ()


@cache
def declared(owner: Any) -> dict[str, Option]:
    """The options of a TypedDict or of a public function, by keyword."""
    found = {}
    for name, annotation in owner.__annotations__.items():
        if get_origin(annotation) is Annotated:
            kind, about = get_args(annotation)
            found[name] = about._replace(value=about.value or _implied(kind))
    return found


def _implied(kind: Any) -> Value | None:
    for member in (kind, *get_args(kind)):
        if member is bool:
            return Switch()
        if get_origin(member) is Literal:
            return Choice(get_args(member))
    return None


def checked(owner: Any, given: Options) -> dict[str, Any]:
    """Those of the given options that `owner` declares, in their usual form. None is the same as not given."""
    known = declared(owner)
    return {
        name: own.check(name, value) if (own := known[name].value) else value
        for name, value in given.items()
        if name in known and value is not None
    }


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            from difflib import get_close_matches

            close = get_close_matches(name, known, 1)
            mend = f"did you mean {close[0]!r}?" if close else f"the options are {listing(known, len(known))}"
            raise OptionError(f"there is no option {name!r}; {mend}")


def warn_unused(names: Iterable[str], where: str) -> None:
    """Report options that the user gave and that change nothing. `where` ends the sentence."""
    if spelled := [option(name) for name in names]:
        warn(f"{', '.join(spelled)} {'have' if spelled[1:] else 'has'} no effect {where}")


def public(*, tolerates: Any = None) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Give a function its `**options` as named keywords, with their help in its docstring, and check them on a call.

    An option of the TypedDict `tolerates` that the function lacks is reported as having no effect, not refused.
    """

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        own = inspect.signature(function)
        named = [one for one in own.parameters.values() if one.kind is not one.VAR_KEYWORD]
        rest = own.parameters.get("options")
        unpacked = get_args(rest.annotation)[0].__annotations__ if rest else {}
        positional = [one.name for one in named if one.kind is one.POSITIONAL_OR_KEYWORD]

        @wraps(function)
        def call(*arguments: Any, **keywords: Any) -> R:
            known, placed = declared(call), dict(zip(positional, arguments, strict=False))
            if strays := [name for name in keywords if name not in known]:
                refuse_unknown([name for name in strays if not tolerates or name not in declared(tolerates)], known)
                warn_unused([name for name in strays if keywords[name] is not None], f"in {function.__name__}")
            clean = checked(call, placed)
            required = {one.name: None for one in named if one.default is one.empty and one.name in keywords}
            values = [*(clean.get(name, value) for name, value in placed.items()), *arguments[len(placed) :]]
            return function(*values, **required | checked(call, keywords))  # type: ignore[arg-type]

        call.__annotations__ = {one.name: one.annotation for one in named} | unpacked
        call.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Args:", *_help_lines(declared(call))])
        keywords = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in unpacked]
        shown = [one.replace(annotation=_bare(call.__annotations__[one.name])) for one in (*named, *keywords)]
        call.__signature__ = own.replace(parameters=shown)  # type: ignore[attr-defined]
        call.__annotations__["return"] = own.return_annotation
        return call

    return decorate


def _bare(annotation: Any) -> Any:
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def _help_lines(options: Mapping[str, Option]) -> list[str]:
    return [f"    {name}: {about.help}" for name, about in options.items()]
