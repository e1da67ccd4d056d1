"""How an option is declared, and what follows from that.

An option is a field of a group such as `Style`, or a parameter of a public function, that is annotated with its type
and an `Option`. Keywords and their types, docstrings, flags, Sphinx fields, gallery and style keys and the reference
all come from there.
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

# The kinds of output. The first row is of pictures, and the last of reports.
# Of those, "paper" is LaTeX that has no figure, and "prose" and "working" are plain text.
Output = Literal[
    "pages", "slides", "tikz", "pixels", "vector",
    "axes", "dot", "explorer", "text", "mermaid", "rules", "list", "code", "model",
    "typeset", "webpage", "latex", "markdown", "paper", "prose", "working",
]  # fmt: skip
# Options by keyword, as a user gave them. Past the public functions they are typed, in `options.given.Options`.
Given = Mapping[str, Any]
Group = TypeVar("Group")


class Option(NamedTuple):
    help: str
    # By default a switch for a bool and a choice for a Literal; anything else is then for Python alone.
    value: Value | None = None
    # Those on which it has an effect; by default all.
    outputs: Collection[Output] = ()
    # The type that a caller may pass, where that is more than the type of the checked value.
    accepts: Any = None
    # Options of one topic are taken by the same functions.
    topic: str = ""


class Keywords:
    """The options that one public function takes as `**options`. `api/keywords.py` has them for type checkers."""

    def __init__(self, name: str, *parts: Mapping[str, Any]) -> None:
        self.name = name
        self.annotations = {keyword: annotation for part in parts for keyword, annotation in part.items()}


def fields(group: type, *wanted: str) -> dict[str, Any]:
    """The annotations of a group's options that have these names or topics, or else of all, as a caller sees them."""
    topics = _for_callers(group).items()
    return {name: own for name, (topic, own) in topics if not wanted or name in wanted or topic in wanted}


@cache
def _for_callers(group: type) -> dict[str, tuple[str | None, Any]]:
    """Each option's topic, and its annotation with the types that it accepts."""
    found = {}
    annotations: dict[str, Any] = inspect.get_annotations(group)
    for name, annotation in annotations.items():
        if get_origin(annotation) is Annotated:
            kind, about = get_args(annotation)
            found[name] = about.topic, Annotated[(kind if about.accepts is None else about.accepts) | None, about]
    return found


@cache
def declared(owner: Any) -> dict[str, Option]:
    """The options of a group, of some `Keywords` or of a public function, by keyword."""
    found = {}
    annotations = owner.annotations if isinstance(owner, Keywords) else inspect.get_annotations(owner)
    for name, annotation in annotations.items():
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


def checked(owner: Any, given: Given) -> dict[str, Any]:
    """Those of the given options that `owner` declares, in their usual form. None is the same as not given."""
    known, found = declared(owner), {}
    for name, value in given.items():
        if name in known and value is not None:
            kind = known[name].value
            found[name] = kind.check(name, value) if kind else value
    return found


def filled(group: type[Group], given: Given) -> Group:
    """The group with those of the given options that it declares, and its defaults for the rest."""
    return group(**checked(group, given))


def refuse_unknown(names: Iterable[str], known: Collection[str]) -> None:
    for name in names:
        if name not in known:
            from difflib import get_close_matches

            from treeviz.options.sklearn_names import our_name

            close = get_close_matches(name, known, 1)
            mend = f"did you mean {close[0]!r}?" if close else f"the options are {listing(known, len(known))}"
            raise OptionError(f"there is no option {name!r}; {our_name(name, known) or mend}")


def warn_unused(names: Iterable[str], where: str) -> None:
    """Report options that the user gave and that change nothing. `where` ends the sentence."""
    if spelled := [option(name) for name in names]:
        warn(f"{', '.join(spelled)} {'have' if spelled[1:] else 'has'} no effect {where}")


def public(keywords: Keywords | None = None, *, tolerates: Any = None) -> Callable[[Callable[P, R]], Callable[P, R]]:
    """Give a function its `**options` as these named keywords, with their help in its docstring, and check each call.

    An option of the group `tolerates` that the function lacks is reported as having no effect, not refused.
    """
    unpacked = keywords.annotations if keywords else {}

    def decorate(function: Callable[P, R]) -> Callable[P, R]:
        own = inspect.signature(function)
        named = [one for one in own.parameters.values() if one.kind is not one.VAR_KEYWORD]
        positional = [one.name for one in named if one.kind is one.POSITIONAL_OR_KEYWORD]

        @wraps(function)
        def call(*arguments: Any, **given: Any) -> R:
            known = declared(call)
            if strays := [name for name in given if name not in known]:
                refuse_unknown([name for name in strays if not tolerates or name not in declared(tolerates)], known)
                warn_unused([name for name in strays if given[name] is not None], f"in {function.__name__}")
            placed = dict(zip(positional, arguments, strict=False))
            clean = checked(call, placed)
            required = {one.name: None for one in named if one.default is one.empty and one.name in given}
            values = [*(clean.get(name, value) for name, value in placed.items()), *arguments[len(placed) :]]
            return function(*values, **required | checked(call, given))  # type: ignore[arg-type]

        call.__annotations__ = {one.name: one.annotation for one in named} | unpacked
        call.__doc__ = "\n".join([inspect.cleandoc(function.__doc__ or ""), "", "Args:", *_help_lines(declared(call))])
        optional = [inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None) for name in unpacked]
        shown = [one.replace(annotation=bare(call.__annotations__[one.name])) for one in (*named, *optional)]
        call.__signature__ = own.replace(parameters=shown)  # type: ignore[attr-defined]
        call.__annotations__["return"] = own.return_annotation
        return call

    return decorate


def bare(annotation: Any) -> Any:
    """The type alone."""
    return get_args(annotation)[0] if get_origin(annotation) is Annotated else annotation


def _help_lines(options: Mapping[str, Option]) -> list[str]:
    return [f"    {name}: {about.help}" for name, about in options.items()]
