"""What `treeviz predict` writes: each row's answer as CSV, or the route of one row."""

from treeviz.analysis.paths import route
from treeviz.analysis.predictions import Predictions
from treeviz.dataset.dataset import Dataset
from treeviz.dataset.one_row import read_row
from treeviz.errors import OptionError
from treeviz.exporters.formats import STANDARD_OUTPUT, extension, refuse_misleading, write_all
from treeviz.exporters.text.predictions import Carried, predictions_csv
from treeviz.files import PathLike
from treeviz.importers.opening import inputs_of, open_tree
from treeviz.model.tree import Tree
from treeviz.notes import note, warn
from treeviz.options.declarations import Options, warn_unused
from treeviz.options.reading import reading
from treeviz.options.spelling import option
from treeviz.options.style import make_style
from treeviz.tables.names import Names
from treeviz.tables.raw import text_of


def write_predictions(source: object, output: PathLike, options: Options) -> None:
    has_table, format = options.get("data") is not None, options.get("format")
    if has_table == ("row" in options):
        raise OptionError(f"give either a TABLE or {option('row', 'COL=VALUE')}, once for each cell")
    if has_table and format == "text":
        raise OptionError(f"{option('format', 'text')} tells the route of one row; give {option('row', 'COL=VALUE')}")
    if not has_table and "keep" in options:
        raise OptionError(f"{option('keep')} repeats a column of a table, and cannot be used with {option('row')}")
    refuse_misleading(output, "predictions are written as CSV", "csv", also=["json"])
    is_csv = has_table or (format or extension(output)) == "csv"
    if is_csv and "lang" in options:
        warn_unused(["lang"], "on CSV")

    def made() -> bytes:
        tree = open_tree(source, options)
        text = _csv(tree, options) if is_csv else _route(tree, options)
        # Without the mark, Excel reads UTF-8 in the local code page.
        return text.encode("utf-8-sig" if is_csv and output != STANDARD_OUTPUT and not text.isascii() else "utf-8")

    write_all({output: made}, inputs_of(options, source))


def _csv(tree: Tree, options: Options) -> str:
    carried = []
    if "row" in options:
        found = Predictions(tree, read_row(tree, options["row"], reading(**options)), 1)
    else:
        dataset = Dataset([tree], options, options.get("keep", ()))
        found, names = dataset.predictions(tree), Names(dataset.raw.names, dataset.raw.source)
        for name in options.get("keep", ()):
            raw = dataset.raw.columns[names.require(name, f" (in {option('keep')})")].as_cells()
            carried.append(Carried(raw.name, raw.values, [text_of(cell) for cell in raw.cells or ()]))
    if unanswered := found.unanswered():
        warn(f"no prediction for {unanswered:,} of the rows: the tree has no counts by which to share a missing value")
    if tree.task == "score":
        note("a score is this tree's part of its booster's sum, not a prediction of the target")
    return "".join(predictions_csv(found, carried))


def _route(tree: Tree, options: Options) -> str:
    from treeviz.exporters.text.routes import route_text
    from treeviz.wording.nodes import Wording

    cells = read_row(tree, options["row"], reading(**options))
    way = route(tree, cells)
    return route_text(Wording(tree, make_style(**options), way.numbers), way, cells) + "\n"
