"""Making the files of one entry."""

from collections.abc import Collection
from functools import partial
from pathlib import Path
from typing import Any

from msgspec import Struct

import treeviz
from treeviz.drawing.edition import background, edition, first_pages
from treeviz.errors import OptionError, OutputError, TreevizError, listing
from treeviz.exporters.formats import TREES
from treeviz.files import decode_text, read_file
from treeviz.fitting.figures import with_answers
from treeviz.notes import warn
from treeviz.options.declarations import checked, warn_unused
from treeviz.options.naming import member_pair
from treeviz.options.style import Style, applies, make_style
from treeviz.publish.entries import READY_MADE, Entry
from treeviz.publish.pictures import Picture, measured, refuse_damaged
from treeviz.publish.scripts import prepared
from treeviz.publish.sources import DRAWING, REPORTS, Source, gathered_warnings, located

# In the order of an entry's downloads.
FORMATS = ["svg", "pdf", "png", "dot", "json", "txt", "html"]
REPORT_FORMATS = {*FORMATS, "md", "tex", "csv", "xlsx"}
REPORT_NAMES = {
    "explain": "the worked calculation",
    "compare": "the comparison",
    "chart": "the {} chart",
    "leaves": "the leaf table",
}
# MkDocs would turn a .md file into a page, and leave nothing to download.
SUFFIXES = {"md": "md.txt"}
# No entry's name has a dot, so no download has the name of such a file.
SHEETS, MOST_SHEETS = "first.pages.png", 2
MAX_FIGURE_BYTES, MAX_SOURCE_BYTES = 1 << 28, 1 << 20

Files = dict[str, bytes]


class BuiltEntry(Struct, kw_only=True):
    """What the pages say of an entry. The ledger keeps it, so that an unchanged entry need not be read."""

    key: str = ""
    # The size of every file, by its name in the entry's folder.
    sizes: dict[str, int] = {}
    # The file of each format on offer.
    downloads: dict[str, str] = {}
    explorers: list[str] = []
    # What stands for the entry on a page, the same as a PNG if there is one, and the colour around it.
    picture: Picture = Picture("", 0, 0, 0)
    bitmap: str = ""
    background: str = "#ffffff"
    # The steps, or the PDF's first pages, which the entry's own page shows one at a time.
    frames: list[Picture] = []
    # A report's web page, which the entry's own page shows in place of the picture.
    document: str = ""
    # Of a leaf table, with its notes.
    rows: int = 0
    # Of the PDF, where its first pages are the picture.
    pages: int = 0
    description: str = ""
    # For each tree, the key of each fact's caption and its text; and what a comparison calls it.
    trees: list[dict[str, str]] = []
    labels: list[str] = []
    lang: str = "en"
    # The column that was learned, if the entry has a table.
    target: str | None = None
    # The options from [defaults] that this tree has no use for, and that a command would refuse.
    idle: list[str] = []
    # The text of the entry's `source`.
    source: str = ""
    # Whether a chart is of the test rows.
    uses_test_rows: bool = False

    @property
    def main_format(self) -> str:
        """The format that the commands on the entry's page write."""
        if self.pages or self.frames:
            return "pdf"
        return "html" if self.document else "svg"


def make(entry: Entry, folder: Path) -> tuple[BuiltEntry, Files]:
    made = BuiltEntry()
    if entry.inputs and not entry.script:
        warn_unused(["inputs"], "without a script")
    with prepared(entry, folder) as base:
        if entry.figure:
            files = _ready_made(entry, base, made)
        elif entry.report:
            files = _report(entry, base, made)
        else:
            files = _tree(entry, base, made)
    made.sizes = {name: len(data) for name, data in files.items()}
    return made, files


def _tree(entry: Entry, base: Path, made: BuiltEntry) -> Files:
    (source,) = entry.sources
    # The figure applies the layout, so the explorer need not say that it does not.
    options = located(source.rendering(base, FORMATS), base) | {"defaults": [*entry.defaults, "layout"]}
    tree = _opened(source, base, made)
    options = with_answers(tree, options)
    kinds = [*dict.fromkeys([*FORMATS, *(kind for kind in entry.downloads if kind in TREES)])]
    _warn_lacking(entry, "a tree", TREES)
    own = _edition(tree, kinds, options, made)
    files = _offered(entry, {kind: exported.data for kind, exported in own.files.items()}, made)
    made.explorers, made.idle = [f"{entry.name}.html"], own.idle
    if own.files["svg"].folded and not own.files["pdf"].folded:
        return files | _sheets(own.files["pdf"].data, options, made)
    stem = entry.name
    if _is_transparent(options):
        own, stem = edition(tree, ["svg", "png"], _opaque(options)), "shown.opaque"
        files |= {f"{stem}.{kind}": exported.data for kind, exported in own.files.items()}
    steps = {f"step.{number}.svg": data for number, data in enumerate(own.steps, 1)}
    made.frames, made.background = [measured(*step) for step in steps.items()], background(options)
    _show(stem, files, made)
    return files | steps


def _report(entry: Entry, base: Path, made: BuiltEntry) -> Files:
    assert entry.report
    trees = [_opened(source, base, made) for source in entry.sources]
    options = entry.whole.report_keywords(entry.report, base)
    build = partial(REPORTS[entry.report], *([entry.chart] if entry.chart else []), *trees)
    report = build(**options)
    usual = FORMATS if entry.chart else REPORT_FORMATS
    kinds = [kind for kind in report.formats if kind in usual or kind in entry.downloads]
    files = _offered(entry, {kind: report.export(kind) for kind in kinds}, made)
    made.labels = list(getattr(report, "labels", ()))
    made.uses_test_rows = entry.whole.charts_test_rows
    drawing = _explorer_options(entry, base)
    if "svg" in kinds:
        stem, made.background = entry.name, background(options)
        if _is_transparent(options):
            opaque, stem = build(**options | {"transparent": False}), "shown.opaque"
            files |= {f"{stem}.{kind}": opaque.export(kind) for kind in ("svg", "png")}
        _show(stem, files, made)
    else:
        made.document = made.downloads["html"]
        files |= _cover(trees[0], files, drawing, made)
    # The tree is the answer to an exercise.
    has_explorer = not options.get("blank")
    _warn_idle_on_report(entry, report.formats, has_explorer)
    if not has_explorer:
        return files
    for number, (tree, member) in enumerate(zip(trees, member_pair(options.get("tree")), strict=False), 1):
        own = _edition(tree, ["html"], drawing | {"tree": member}, made)
        made.explorers.append(f"tree.{number}.html")
        made.idle = [key for key in own.idle if key in entry.defaults]
        files[made.explorers[-1]] = own.files["html"].data
    if entry.chart:
        made.description = str(report).partition("\n")[0]
    if entry.leaf_table:
        made.rows = len(report.rows) + len(report.notes)
    return files


def _explorer_options(entry: Entry, base: Path) -> dict[str, Any]:
    """The keywords of `render` for each tree of a report. There, test rows stand beside the table's own."""
    assert entry.report
    untested = entry.whole._replace(options={key: own for key, own in entry.options.items() if key != "test"})
    taken = untested.reporting(entry.report)
    drawing = {key: value for key, value in (entry.whole.drawing | taken).items() if key in DRAWING}
    # What the explorer has no use for is either the report's, or reported by `_warn_idle_on_report`.
    given = checked(Style, drawing)
    quiet = [key for key in given if key in taken or not applies(Style(**given), key, ["explorer"])]
    return located(drawing, base) | {"defaults": [*entry.defaults, *quiet]}


def _warn_idle_on_report(entry: Entry, formats: Collection[str], has_explorer: bool) -> None:
    assert entry.report
    report = REPORT_NAMES[entry.report].format(entry.chart)
    unused = entry.whole.unused_by(entry.report)
    styles = checked(Style, entry.options)
    explored = [
        key for key in unused if has_explorer and (key not in styles or applies(Style(**styles), key, ["explorer"]))
    ]
    if explored:
        warn(f"{', '.join(explored)} will change only the explorer, and not {report}")
    unused = [key for key in unused if key not in explored]
    if not any(source.is_table for source in entry.sources):
        unused += [key for key in entry.whole.fitting if key not in (*entry.report_options, *entry.defaults)]
    warn_unused(unused, f"on {report}")
    _warn_lacking(entry, report, formats)


def _warn_lacking(entry: Entry, shown: str, formats: Collection[str]) -> None:
    if "downloads" not in entry.defaults and (lacking := [kind for kind in entry.downloads if kind not in formats]):
        warn(f"downloads has {listing(lacking)}, but {shown} comes only as {listing(formats, len(formats))}")


def _cover(tree: object, files: Files, options: dict[str, Any], made: BuiltEntry) -> Files:
    """The picture that stands for a document: its first pages or, if it has no PDF, its tree."""
    if "pdf" in made.downloads:
        sheets, made.frames = _sheets(files[made.downloads["pdf"]], options, made), []
        return {SHEETS: sheets[SHEETS]}
    drawn = edition(tree, ["svg", "png"], _opaque(options)).files
    cover, made.background = {f"tree.1.{kind}": own.data for kind, own in drawn.items()}, background(options)
    _show("tree.1", cover, made)
    return cover


def _ready_made(entry: Entry, base: Path, made: BuiltEntry) -> Files:
    found = {}
    for kind in FORMATS:
        path = base / f"{entry.figure_stem}.{kind}"
        if path.is_file() and (kind in READY_MADE or _is_companion(entry, base, path)):
            found[kind] = read_file(path, MAX_FIGURE_BYTES, OutputError)
            refuse_damaged(path.name, found[kind])
    if not found.keys() & {"svg", "png"}:
        maker = f"{entry.script} wrote" if entry.script else "there is"
        raise OutputError(f"{maker} neither {entry.figure_stem}.svg nor {entry.figure_stem}.png")
    made.explorers = [f"{entry.name}.html"] if "html" in found else []
    if entry.source:
        text = decode_text(read_file(base / entry.source, MAX_SOURCE_BYTES, OptionError), errors="replace")[0]
        made.source = text.decode(errors="replace").strip("\r\n")
        # Under a name that no browser or site builder would run or take for the picture.
        kind = Path(entry.source).suffix[1:].lower()
        found[kind if kind in ("dot", "gv", "py", "tex") else "txt"] = text
    files = _offered(entry, found, made)
    _show(entry.name, files, made)
    return files


def _is_companion(entry: Entry, base: Path, path: Path) -> bool:
    """Whether a file with the name of a ready-made picture is another form of it, and not a table or a stranger."""
    if not entry.script:
        return False
    if path.suffix == ".html":
        return not any(path.is_relative_to(base / name) for name in entry.inputs)
    if path.suffix == ".dot":
        return True
    try:
        with gathered_warnings():
            treeviz.load(path)
    except TreevizError:
        return False
    return True


def _opened(source: Source, base: Path, made: BuiltEntry) -> object:
    tree = source.opened(base)
    if isinstance(tree, treeviz.Tree):
        made.target = tree.model.target
    return tree


def _edition(tree: object, formats: list[str], options: dict[str, Any], made: BuiltEntry) -> Any:
    own = edition(tree, formats, options)
    made.trees.append(own.facts)
    made.description, made.lang = f"{made.description} {own.description}".strip(), own.lang
    return own


def _opaque(options: dict[str, Any]) -> dict[str, Any]:
    """The options of a further picture of a tree, which is only shown, and so reports none of them."""
    return options | {"transparent": False, "defaults": [*options, "transparent"]}


def _is_transparent(options: dict[str, Any]) -> bool:
    """Such a figure is offered as it is and shown with its background, since a page may be light or dark."""
    return make_style(**options).transparent


def _offered(entry: Entry, formats: Files, made: BuiltEntry) -> Files:
    made.downloads = {kind: f"{entry.name}.{SUFFIXES.get(kind, kind)}" for kind in formats}
    return {made.downloads[kind]: data for kind, data in formats.items()}


def _show(stem: str, files: Files, made: BuiltEntry) -> None:
    names = [name for name in (f"{stem}.svg", f"{stem}.png") if name in files]
    made.picture, made.bitmap = measured(names[0], files[names[0]]), names[-1]


def _sheets(pdf: bytes, options: dict[str, Any], made: BuiltEntry) -> Files:
    (together, *apart), made.pages = first_pages(pdf, MOST_SHEETS, background(options))
    sheets = {f"page.{number}.png": data for number, data in enumerate(apart, 1)} if apart[1:] else {}
    made.picture, made.bitmap = measured(SHEETS, together), SHEETS
    made.frames = [measured(*sheet) for sheet in sheets.items()]
    return {SHEETS: together} | sheets
