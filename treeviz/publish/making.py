"""Making the files of one entry."""

import re
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfile, copytree
from tempfile import TemporaryDirectory
from typing import Any

from msgspec import Struct

import treeviz
from treeviz.api.publishing import edition, first_pages
from treeviz.errors import OptionError, OutputError
from treeviz.options.naming import member_pair
from treeviz.publish import commands
from treeviz.publish.entries import Entry
from treeviz.publish.sources import DRAWING, Source, located

# In the order of an entry's downloads.
FORMATS = ["svg", "pdf", "png", "dot", "json", "txt", "html"]
REPORT_FORMATS = {*FORMATS, "md", "tex"}
SHEETS, MOST_SHEETS = "first-pages.png", 2
SCRIPT_SECONDS = 600
# Pixels to a point, at which a figure's 8 pt text reads well on a screen.
SCREEN_SCALE = 1.6


class BuiltEntry(Struct, kw_only=True):
    """What the pages say of an entry. The ledger keeps it, so that an unchanged entry need not be read."""

    key: str = ""
    # The size of every file, by its name in the entry's folder.
    sizes: dict[str, int] = {}
    downloads: list[str] = []
    explorers: list[str] = []
    # What a web page shows and its size in pixels, and the same as a PNG.
    picture: str = ""
    size: tuple[int, int] = (0, 0)
    bitmap: str = ""
    # Of the PDF, where its first pages are the picture.
    pages: int = 0
    description: str = ""
    # For each tree, the key of each fact's caption and its text.
    trees: list[dict[str, str]] = []
    lang: str = "en"
    shell: str = ""
    python: str = ""


def make(entry: Entry, folder: Path) -> tuple[BuiltEntry, dict[str, bytes]]:
    made = BuiltEntry()
    with _prepared(entry, folder) as base:
        files = (_drawn if entry.figure else _report if entry.explain or entry.compare else _tree)(entry, base, made)
    made.downloads = [name for name in files if Path(name).stem == entry.name and name != SHEETS]
    if made.pages:
        made.picture = made.bitmap = SHEETS
        sheets = files[SHEETS]
        made.size = (int.from_bytes(sheets[16:20]), int.from_bytes(sheets[20:24]))
    else:
        made.picture, made.bitmap = f"{entry.name}.svg", f"{entry.name}.png"
        made.size = _svg_size(files[made.picture])
    output = None if entry.figure else f"{entry.name}.pdf" if made.pages else made.picture
    script = (folder / entry.script).read_text("utf-8-sig", "replace") if entry.script else ""
    made.shell, made.python = commands.shell(entry, output), commands.python(entry, folder, output, script)
    made.sizes = {name: len(data) for name, data in files.items()}
    return made, files


def _tree(entry: Entry, base: Path, made: BuiltEntry) -> dict[str, bytes]:
    (source,) = entry.sources
    options = located(source.rendering(base, FORMATS), base) | {"defaults": entry.defaults}
    own = _edition(source.opened(base), FORMATS, options, made)
    files = {f"{entry.name}.{kind}": exported.data for kind, exported in own.items()}
    if own["svg"].folded and not own["pdf"].folded:
        files[SHEETS], made.pages = first_pages(own["pdf"].data, MOST_SHEETS)
    made.explorers = [f"{entry.name}.html"]
    return files


def _report(entry: Entry, base: Path, made: BuiltEntry) -> dict[str, bytes]:
    trees, options = [source.opened(base) for source in entry.sources], located(entry.report_options, base)
    report = treeviz.explain(trees[0], **options) if entry.explain else treeviz.compare(trees[0], trees[1], **options)
    files = {f"{entry.name}.{kind}": report.export(kind) for kind in report.formats if kind in REPORT_FORMATS}
    if entry.explain:
        files[SHEETS], made.pages = first_pages(files[f"{entry.name}.pdf"], MOST_SHEETS)
    # Each tree by itself, in the report's style.
    drawing = located(Source("", bool(entry.table), entry.options).drawing, base)
    drawing = {key: value for key, value in (drawing | options).items() if key in DRAWING}
    for number, (tree, member) in enumerate(zip(trees, member_pair(options.get("tree")), strict=False), 1):
        made.explorers.append(f"tree.{number}.html")
        files[made.explorers[-1]] = _edition(tree, ["html"], drawing | {"tree": member}, made)["html"].data
    return files


def _edition(tree: object, formats: list[str], options: dict[str, Any], made: BuiltEntry) -> dict[str, Any]:
    own = edition(tree, formats, options)
    made.trees.append(own.facts)
    made.description, made.lang = f"{made.description} {own.description}".strip(), own.lang
    return own.files


def _drawn(entry: Entry, base: Path, made: BuiltEntry) -> dict[str, bytes]:
    paths = {kind: base / f"{entry.figure}.{kind}" for kind in FORMATS}
    if not (paths["svg"].is_file() and paths["png"].is_file()):
        raise OutputError(f"{entry.script} did not write both {entry.figure}.svg and {entry.figure}.png")
    made.explorers = [f"{entry.name}.html"] if paths["html"].is_file() else []
    return {f"{entry.name}.{kind}": path.read_bytes() for kind, path in paths.items() if path.is_file()}


@contextmanager
def _prepared(entry: Entry, folder: Path) -> Iterator[Path]:
    """The folder that holds the entry's files. A script runs on copies, so it leaves nothing in the gallery's."""
    if not entry.script:
        yield folder
        return
    with TemporaryDirectory(prefix="treeviz-") as name:
        for file in entry.files(folder):
            source, copy = folder / file, Path(name, file)
            if Path(file).is_absolute() or ".." in Path(file).parts:
                raise OptionError(f"{file} is outside the gallery's folder, where a script's files have to be")
            if source.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                copytree(source, copy, dirs_exist_ok=True) if source.is_dir() else copyfile(source, copy)
            elif file == entry.script or file in entry.inputs:
                raise OptionError(f"there is no file {source}")
        _run(entry.script, Path(name))
        yield Path(name)


def _run(script: str, folder: Path) -> None:
    command = [sys.executable, str(folder / script)]
    try:
        done = subprocess.run(command, cwd=folder, input=b"", capture_output=True, timeout=SCRIPT_SECONDS)
    except subprocess.TimeoutExpired:
        raise OutputError(f"{script} was stopped after {SCRIPT_SECONDS} seconds") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit code {done.returncode}"]
        raise OutputError(f"{script} failed: {said[-1]}")


def _svg_size(svg: bytes) -> tuple[int, int]:
    found = re.search(rb'<svg\b[^>]*\bviewBox="\S+ \S+ ([\d.]+) ([\d.]+)"', svg)
    if not found:
        raise OutputError("the SVG file has no viewBox to give its size")
    return round(float(found[1]) * SCREEN_SCALE), round(float(found[2]) * SCREEN_SCALE)
