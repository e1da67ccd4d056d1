"""The shell commands and the Python that make an entry's figure, when run in the gallery's folder."""

import json
import shlex
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treeviz.options.declarations import Options
from treeviz.options.spelling import flag
from treeviz.publish.entries import OPTIONS, Entry

LINE = 96


def shell(entry: Entry, output: str | None) -> str:
    """`output` is None where the script draws the figure."""
    lines = [shlex.join(["python", _argument(entry.script)])] if entry.script else []
    if output and (entry.explain or entry.compare):
        models = []
        for number, source in enumerate(entry.sources, 1):
            models.append(
                f"{entry.name}{f'-{number}' if entry.compare else ''}.json" if source.is_table else source.path
            )
            lines += [_command("fit", [source.path], source.fitting, models[-1])] if source.is_table else []
        lines.append(_command("explain" if entry.explain else "compare", models, entry.report_options, output))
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
    trees = []
    for name, source in zip(("first", "second") if entry.compare else ("tree",), entry.sources, strict=True):
        trees.append(name if source.is_table else _literal(source.path))
        lines += [_call(f"{name} = treeviz.fit", [_literal(source.path)], source.fitting)] if source.is_table else []
    if entry.explain or entry.compare:
        call = _call(f"report = treeviz.{'explain' if entry.explain else 'compare'}", trees, entry.report_options)
        return "\n".join([*lines, call, f"report.save({_literal(output)})"])
    return "\n".join([*lines, _call("treeviz.render", [*trees, _literal(output)], source.rendering(folder, ()))])


def _command(name: str, arguments: list[str], options: Options, output: str) -> str:
    lines = [shlex.join(["treeviz", name, *map(_argument, arguments)])]
    for words in [*(words for key, value in options.items() for words in _flags(key, value)), ["-o", output]]:
        piece = " ".join(map(_quoted, words))
        if len(lines[-1]) + len(piece) >= LINE:
            lines.append("   ")
        lines[-1] += f" {piece}"
    return " \\\n".join(lines)


def _flags(key: str, value: Any) -> list[list[str]]:
    if isinstance(value, bool):
        return [[f"--{flag(key, value)}"]]
    kind = OPTIONS[key].value
    assert kind is not None
    return [[f"--{flag(key)}", text] for text in kind.typed(value)]


def _quoted(word: str) -> str:
    """`shlex` quotes every letter outside ASCII, which no shell needs."""
    return word if word.replace("=", "").replace("-", "").replace(".", "").isalnum() else shlex.quote(word)


def _argument(path: str) -> str:
    return f"./{path}" if path.startswith("-") else path


def _call(function: str, arguments: list[str], options: Options) -> str:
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
