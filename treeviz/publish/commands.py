"""The shell commands and the Python that make an entry's figure, when run in the gallery's folder."""

import json
import os
import re
import shlex
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from treeviz.options.declarations import Given, Option, declared
from treeviz.options.spelling import flag
from treeviz.publish.entries import Entry
from treeviz.publish.sources import DRAWING, FITTING, REPORTS

LINE = 96


def unused_name(folder: Path, name: str) -> str:
    """This name, or else the first like it that no file in the folder has, so that a command overwrites nothing."""
    stem, _, suffix = name.partition(".")
    names = (f"{stem}-{number}.{suffix}" if number > 1 else name for number in count(1))
    return next(own for own in names if not os.path.lexists(folder / own))


def shell(entry: Entry, folder: Path, output: str | None, labels: list[str]) -> str:
    """`output` is None where treeviz does not draw the figure. `labels` are those that a comparison has to be told.

    There are no commands for an entry that gives an option in a form that only Python takes.
    """
    given = [*entry.options.items(), *(pair for source in entry.sources for pair in source.options.items())]
    if not all(_has_flags(key, value) for key, value in given):
        return ""
    lines = [_line(["python", _argument(entry.script)])] if entry.script else []
    if output and entry.report:
        arguments = [entry.chart] if entry.chart else []
        for role, source in zip(_roles(entry), entry.sources, strict=True):
            arguments.append(unused_name(folder, f"{entry.name}.{role}.json") if source.is_table else source.path)
            lines += [_command("fit", [source.path], source.fitting, arguments[-1])] if source.is_table else []
        options = entry.report_options | ({"labels": labels} if labels else {})
        lines.append(_command(entry.report, arguments, options, output))
    elif output:
        (source,) = entry.sources
        lines.append(_command("fit" if source.is_table else "render", [source.path], source.options, output))
    return "\n".join(lines)


def python(entry: Entry, folder: Path, output: str | None, script: str = "") -> str:
    """`script` is the text of the entry's script."""
    if not output:
        return script.strip()
    lines = [script.strip()] if script else []
    if "import treeviz" not in script.splitlines():
        lines += ["", "import treeviz", ""] if lines else ["import treeviz", ""]
    trees = [_literal(entry.chart)] if entry.chart else []
    for name, source in zip(_roles(entry), entry.sources, strict=True):
        trees.append(name if source.is_table else _literal(source.path))
        lines += [_call(f"{name} = treeviz.fit", [_literal(source.path)], source.fitting)] if source.is_table else []
    if entry.report:
        call = _call(f"report = treeviz.{entry.report}", trees, entry.report_options)
        return "\n".join([*lines, call, f"report.save({_literal(output)})"])
    options = source.rendering(folder, ())
    answers = ["y=tree.mimicked"] if "mimic" in source.fitting and "data" in options else []
    return "\n".join([*lines, _call("treeviz.render", [*trees, _literal(output), *answers], options)])


def _roles(entry: Entry) -> tuple[str, ...]:
    return ("first", "second") if entry.compare else ("tree",)


def _command(name: str, arguments: list[str], options: Given, output: str) -> str:
    known = declared(REPORTS[name]) if name in REPORTS else DRAWING | FITTING
    flags = [word for key, value in options.items() for words in _flags(key, value, known[key]) for word in words]
    return _line(["treeviz", name, *map(_argument, arguments), *flags, "-o", output])


def _line(words: list[str]) -> str:
    """However long it is, since each shell has its own mark for a line that goes on."""
    return " ".join(map(_quoted, words))


def _has_flags(key: str, value: Any) -> bool:
    if not isinstance(value, Mapping) or key == "rename":
        return True
    kind = (FITTING | DRAWING)[key].value if key in FITTING | DRAWING else None
    return bool(kind and kind.repeats) and not any(isinstance(own, Mapping) for own in value.values())


def _flags(key: str, value: Any, about: Option) -> list[list[str]]:
    if isinstance(value, bool):
        return [[f"--{flag(key, value)}"]]
    assert about.value is not None
    value = about.value.check(key, value) if key == "rename" else value  # which flattens a column's own names
    return [[f"--{flag(key)}", text] for text in about.value.typed(value)]


def _quoted(word: str) -> str:
    """In double quotes where they will do, since Windows' cmd knows no others."""
    if re.fullmatch(r"[\w=./-]+", word):
        return word
    return shlex.quote(word) if re.search(r'[$`"!\\]', word) else f'"{word}"'


def _argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path


def _call(function: str, arguments: list[str], options: Given) -> str:
    given = [*arguments, *(f"{key}={_literal(value)}" for key, value in options.items())]
    if len(line := f"{function}({', '.join(given)})") <= LINE:
        return line
    return "\n".join([f"{function}(", *(f"    {one}," for one in given), ")"])


def _literal(value: Any) -> str:
    if isinstance(value, Mapping):
        return "{" + ", ".join(f"{_literal(key)}: {_literal(own)}" for key, own in value.items()) + "}"
    if isinstance(value, list):
        return f"[{', '.join(map(_literal, value))}]"
    return repr(value) if isinstance(value, int | float) else json.dumps(str(value), ensure_ascii=False)
