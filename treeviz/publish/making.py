"""Making the files of one entry."""

import re
import subprocess
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfile, copytree
from tempfile import TemporaryDirectory

from msgspec import Struct

import treeviz
from treeviz.api.drawing import export
from treeviz.api.subjects import Request, request
from treeviz.errors import OptionError, OutputError
from treeviz.exporters.pdf import compiled
from treeviz.figure.content import StyledTree
from treeviz.learn.plan import NAMES
from treeviz.publish import commands
from treeviz.publish.entries import COMPARING, EXPLAINING, Entry
from treeviz.publish.sources import located
from treeviz.wording import numbers
from treeviz.wording.nodes import printable

FORMATS = ("svg", "pdf", "png", "dot", "json", "txt", "html")
SHEETS, MOST_SHEETS, SHEET_DPI = "first-pages.png", 2, 120
SCRIPT_SECONDS = 600
REPORT_ONLY = EXPLAINING | COMPARING | {"weights"}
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
    made.downloads = [name for name in files if Path(name).stem == entry.name]
    if made.pages:
        made.picture = made.bitmap = SHEETS
        files[SHEETS] = sheets = _sheets(files[f"{entry.name}.pdf"], min(made.pages, MOST_SHEETS))
        made.size = (int.from_bytes(sheets[16:20]), int.from_bytes(sheets[20:24]))
    else:
        made.picture, made.bitmap = f"{entry.name}.svg", f"{entry.name}.png"
        made.size = _svg_size(files[made.picture])
    output = None if entry.figure else f"{entry.name}.pdf" if made.pages else made.picture
    script = (folder / entry.script).read_text("utf-8-sig", "replace") if entry.script else ""
    made.shell, made.python = commands.shell(entry, output), commands.python(entry, output, script)
    made.sizes = {name: len(data) for name, data in files.items()}
    return made, files


def _tree(entry: Entry, base: Path, made: BuiltEntry) -> dict[str, bytes]:
    asked = entry.sources[0].request(base)
    exported = {kind: export(asked, kind) for kind in FORMATS}
    if exported["svg"].folded and not exported["pdf"].folded:
        made.pages = _page_count(exported["pdf"].data)
    made.explorers = [f"{entry.name}.html"]
    _describe(asked.trees[0], made)
    return {f"{entry.name}.{kind}": own.data for kind, own in exported.items()}


def _report(entry: Entry, base: Path, made: BuiltEntry) -> dict[str, bytes]:
    trees = [source.fit(base) if source.is_table else base / source.path for source in entry.sources]
    options = located(entry.report_options, base)
    report = treeviz.explain(trees[0], **options) if entry.explain else treeviz.compare(trees[0], trees[1], **options)
    files = {f"{entry.name}.{kind}": report.export(kind) for kind in report.formats}
    if entry.explain:
        made.pages = _page_count(files[f"{entry.name}.pdf"])
    for number, asked in enumerate(_requests(trees, options), 1):
        made.explorers.append(f"tree.{number}.html")
        files[made.explorers[-1]] = export(asked, "html").data
        _describe(asked.trees[0], made)
    return files


def _requests(trees: Sequence[object], options: dict[str, object]) -> Iterator[Request]:
    """Each tree of a report by itself, in the report's style."""
    own = {key: value for key, value in options.items() if key not in REPORT_ONLY}
    picked = own.pop("tree", None)
    members = picked.split(",") if isinstance(picked, str) else picked if isinstance(picked, list) else [picked]
    for index, tree in enumerate(trees):
        yield request(tree, tree=members[index % len(members)], **own)


def _drawn(entry: Entry, base: Path, made: BuiltEntry) -> dict[str, bytes]:
    paths = {kind: base / f"{entry.figure}.{kind}" for kind in FORMATS}
    if not (paths["svg"].is_file() and paths["png"].is_file()):
        raise OutputError(f"{entry.script} did not write both {entry.figure}.svg and {entry.figure}.png")
    made.explorers = [f"{entry.name}.html"] * paths["html"].is_file()
    return {f"{entry.name}.{kind}": path.read_bytes() for kind, path in paths.items() if path.is_file()}


def _describe(styled: StyledTree, made: BuiltEntry) -> None:
    tree, wording = styled.tree, styled.wording
    facts = {}
    if tree.training:
        facts["algorithm"] = NAMES[tree.training.algorithm]
    elif tree.origin:
        facts["source"] = wording.member() or printable(tree.origin.model or tree.origin.library)
    if tree.target:
        facts["target"] = wording.name(tree.target)
    if tree.nodes[0].samples is not None:
        facts["samples"] = numbers.amount(tree.nodes[0].samples)
    facts["nodes"] = f"{len(tree.nodes):,}"
    facts["leaves"] = f"{sum(not node.split for node in tree.nodes):,}"
    facts["depth"] = f"{max(styled.views.depths):,}"
    made.trees.append(facts)
    made.description, made.lang = f"{made.description} {wording.description()}".strip(), wording.lang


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


def _sheets(pdf: bytes, count: int) -> bytes:
    with TemporaryDirectory(prefix="treeviz-") as name:
        Path(name, "document.pdf").write_bytes(pdf)
        return compiled(Path(__file__).with_name("sheets.typ"), count, Path(name), format="png", ppi=SHEET_DPI)


def _page_count(pdf: bytes) -> int:
    """Of a PDF that Typst wrote, which has one list of pages and does not compress it."""
    found = re.search(rb"/Type\s*/Pages\s*/Count (\d+)", pdf)
    assert found, "Typst names the number of pages"
    return int(found[1])


def _svg_size(svg: bytes) -> tuple[int, int]:
    found = re.search(rb'<svg\b[^>]*\bviewBox="\S+ \S+ ([\d.]+) ([\d.]+)"', svg)
    if not found:
        raise OutputError("the SVG file has no viewBox to give its size")
    return round(float(found[1]) * SCREEN_SCALE), round(float(found[2]) * SCREEN_SCALE)
