"""The commands. Each calls the public function of its name, and prints or saves the result."""

from collections.abc import Callable, Collection, Mapping
from pathlib import Path
from typing import Any

import click

import treeviz
from treeviz import notes
from treeviz.cli.flags import Declared, DeclaredCommand
from treeviz.errors import OptionError
from treeviz.files import refuse_overwrite
from treeviz.options.declarations import Keywords, Option, checked, declared, fields, warn_unused
from treeviz.options.spelling import option
from treeviz.options.values import Repeated, Value

COMMANDS: dict[str, DeclaredCommand] = {}


def command(
    summary: str, arguments: str, options: Declared, common: str
) -> Callable[[Callable[..., int | None]], None]:
    def register(run: Callable[..., int | None]) -> None:
        COMMANDS[run.__name__] = DeclaredCommand(run, summary, arguments, options, common)

    return register


def _saving(formats: str | Collection[str]) -> dict[str, Option]:
    """The flags that save a report, which has these formats, or the list of them that has this name."""
    from treeviz.exporters import formats as known

    names = getattr(known, formats) if isinstance(formats, str) else formats
    text = f"A file to write, in place of printing: {known.extensions(names)}."
    return {"output": Option(text, Repeated("FILE")), "format": declared(treeviz.render)["format"]}


def _deliver(make: Callable[..., Any], formats: Collection[str], options: dict[str, Any]) -> Any:
    """Save the report that `make` gives, or else print it. A bad output is refused before any slow work."""
    from treeviz.exporters.formats import STANDARD_OUTPUT, formats_of

    outputs = options.pop("output", [STANDARD_OUTPUT])
    format = options.pop("format", "txt" if outputs == [STANDARD_OUTPUT] else None)
    named = dict(formats_of(outputs, format, formats))
    (report := make(**options)).save(
        outputs, format if set(named.values()) & {str(format).lower().lstrip(".")} else None
    )
    return report


@command(
    "Show a table's columns, classes and gains.",
    "table",
    lambda: _saving("DOCUMENTS") | declared(treeviz.describe),
    "output target rows ignore categorical sheet encoding lang",
)
def data(**options: Any) -> None:
    """Show TABLE as it is understood: first rows, column types, missing cells, classes, and gains at the root.

    \b
    treeviz data table.csv --target play
    treeviz data survey.xlsx --sheet 2 -o table.docx
    """
    from treeviz.exporters.formats import DOCUMENTS

    _deliver(treeviz.describe, DOCUMENTS, options)


def _figure_options(maker: Callable[..., Any]) -> dict[str, Option]:
    """Those of `render` that a tree fresh from `fit` or `edit` has a use for."""
    unused = {*declared(maker), "source", "data", "tree", "output_index"}
    return {name: about for name, about in declared(treeviz.render).items() if name not in unused}


def _take_figure(
    maker: Callable[..., Any], options: dict[str, Any], inputs: list[Any]
) -> tuple[dict[str, Any], list[str]]:
    """The keywords of `render`, taken out of `options`, and its formats. A bad output is refused before slow work."""
    from treeviz.exporters.formats import STANDARD_OUTPUT, TREES, formats_of

    figure = {name: options.pop(name) for name in _figure_options(maker) if name in options}
    if "output" not in figure:
        figure = {"output": [STANDARD_OUTPUT], "format": "txt"} | figure
    formats = [name for _, name in formats_of(figure["output"], figure.get("format"), TREES)]
    refuse_overwrite([path for path in figure["output"] if path != STANDARD_OUTPUT], inputs)
    return figure, formats


@command(
    "Learn a tree from a table.",
    "table",
    lambda: declared(treeviz.fit) | _figure_options(treeviz.fit),
    "output target algorithm max_leaves max_depth min_leaf test cv ignore event width page cards",
)
def fit(table: str, **options: Any) -> None:
    """Learn a tree from TABLE, and print it, or save it as a model (.json) or a figure with -o.

    \b
    treeviz fit table.csv --algorithm id3 -o model.json -o tree.pdf
    treeviz fit loans.csv --max-leaves auto --test 0.3 -o tree.png
    """
    from treeviz.fitting.figures import training_rows, with_answers

    is_printed = "output" not in options
    figure, formats = _take_figure(treeviz.fit, options, [table, options.get("validation"), options.get("test")])
    if set(formats) != {"json"}:
        figure["test"] = options.get("test")
    rows = training_rows(table, options, checked(treeviz.render, figure), formats)
    tree = treeviz.fit(table, **options)
    if not is_printed or not tree.model.nodes[0].split:
        notes.note(tree.summary())
    treeviz.render(tree, **figure, **with_answers(tree, rows))
    if tree.cv:
        click.echo(str(tree.cv), err=not is_printed and "-" in figure["output"])


def _edit_options() -> dict[str, Option]:
    own = dict(declared(treeviz.edit))
    return (
        {"data": own.pop("table")._replace(help="The table to count and to learn from.")}
        | own
        | _figure_options(treeviz.edit)
    )


@command(
    "Cut, split or regrow a tree by hand.",
    "source",
    _edit_options,
    "data output cut split grow max_depth max_leaves target",
)
def edit(source: str, **options: Any) -> None:
    """Change the tree in MODEL, and print it, or save it as a model (.json) or a figure with -o.

    Every count and answer is renewed from the table. Nodes go by the numbers that `treeviz show MODEL` prints.

    \b
    treeviz edit m.json --data t.csv --split "0=glucose <= 140" -o new.json
    treeviz edit m.json --data t.csv --cut 3 --split 4=age --grow 4 -o new.pdf
    """
    from treeviz.fitting.figures import training_rows

    if "data" not in options:
        raise OptionError(f"edit needs the rows: add {option('data', 'TABLE')}")
    table = options.pop("data")
    figure, formats = _take_figure(treeviz.edit, options, [source, table, options.get("test")])
    tree = treeviz.edit(source, table, **options)
    held_out = tree.model.training and tree.model.training.held_out
    if held_out and held_out.test and set(formats) != {"json"}:
        figure.setdefault("test", held_out.test)
    treeviz.render(tree, **figure, **training_rows(table, options, checked(treeviz.render, figure), formats))


@command(
    "Draw a model as PDF, PNG, SVG, HTML or DOT.",
    "source",
    lambda: declared(treeviz.render),
    "output width page layout cards event data test row max_depth title lang theme",
)
def render(source: str, **options: Any) -> None:
    """Draw MODEL: a model.json, or a tree saved by XGBoost, LightGBM or Spark, a nested dict or a DOT file.

    Without -o, model.json is drawn to model.pdf.

    \b
    treeviz render model.json -o tree.pdf --width 85mm
    treeviz render model.json -o tree.pptx --event bad --test test.csv
    """
    beside = Path(source).parent / f"{Path(source).stem or 'tree'}.{options.get('format', 'pdf')}"
    treeviz.render(source, options.pop("output", [beside]), **options)


@command(
    "Print a tree as text, rules or code.",
    "source",
    lambda: {"output": Option("The file to write, in place of printing.", Value("FILE"))} | declared(treeviz.show),
    "as_ node data max_depth event lang output",
)
def show(output: str = "-", **options: Any) -> None:
    """Print the tree in MODEL: indented with its statistics, or as rules, a list, a dict, Python, SQL or Mermaid.

    \b
    treeviz show model.json
    treeviz show model.json --as rules --node 5
    """
    from treeviz.exporters.formats import refuse_misleading, write_all

    is_dict = str(options.get("as_")).lower() == "dict"
    refuse_misleading(output, "show writes plain text", "txt", also=[] if is_dict else ["json"])
    inputs = [options.get(name) for name in ("source", "data", "style")]
    write_all({output: lambda: f"{treeviz.show(**options)}\n".encode()}, inputs)


def _leaf_options() -> dict[str, Option]:
    from treeviz.exporters.formats import LEAF_TABLES

    return _saving(LEAF_TABLES) | declared(treeviz.leaves)


@command(
    "Tabulate each leaf's rule, rows and rate.",
    "source",
    _leaf_options,
    "output event data test sort merge leaf_name lang",
)
def leaves(**options: Any) -> None:
    """List the leaves of MODEL, each with its rule in words and the numbers that its figure shows.

    \b
    treeviz leaves model.json --sort
    treeviz leaves model.json --event bad --test test.csv -o leaves.docx
    """
    from treeviz.exporters.formats import LEAF_TABLES

    _deliver(treeviz.leaves, LEAF_TABLES, options)


def _predict_options() -> Mapping[str, Option]:
    from treeviz.api.predicting import write_predictions

    return {name: about for name, about in declared(write_predictions).items() if name != "target"}


@command("Predict a table's rows, or trace one row.", "source table?", _predict_options, "output row keep tree")
def predict(**options: Any) -> None:
    """Write each row's prediction, probabilities and leaf as CSV, or tell the route of one row.

    An ensemble answers as a whole, unless --tree picks a member.

    \b
    treeviz predict model.json new.csv -o predictions.csv
    treeviz predict model.json --row Outlook=Sunny --row Humidity=High
    """
    from treeviz.api.predicting import write_predictions

    write_predictions(**options)


def _confusion_options() -> dict[str, Option]:
    from treeviz.options.style import Style

    output = declared(treeviz.chart)["output"]
    saving = {"output": output._replace(help=f"{output.help} It shows the confusion matrix.")}
    return (
        saving
        | {"format": declared(treeviz.chart)["format"]}
        | declared(Keywords("", fields(Style, "wording", "page", "look", "size")))
    )


@command(
    "Measure how well a model predicts a table.",
    "source table",
    lambda: declared(treeviz.score) | _confusion_options(),
    "target event tree lang output",
)
def score(source: str, table: str, **options: Any) -> None:
    """Score MODEL on TABLE: accuracy, AUC, precision, recall and the confusion matrix, or RMSE, MAE and R-squared.

    An ensemble is scored as a whole, unless --tree picks a member.

    \b
    treeviz score model.json test.csv
    treeviz score model.json test.csv --event bad -o confusion.pdf
    """
    from treeviz.options.given import Options
    from treeviz.options.naming import Opening
    from treeviz.options.style import Style
    from treeviz.reports.predictions import opened

    figure = {name: options.pop(name) for name in _confusion_options() if name in options}
    wording = {name: figure[name] for name in fields(Style, "wording") if name in figure}
    opening = {name: options.pop(name) for name in declared(Opening) if name in options}
    refuse_overwrite([path for path in figure.get("output", ()) if path != "-"], [source, table])
    model = opened(source, Options.of(opening, data=table))
    scores = treeviz.score(model, table, **options, **wording)
    click.echo(str(scores), err="-" in figure.get("output", ()))
    if "output" in figure:
        treeviz.chart("confusion", model, scores, **figure)
    else:
        warn_unused([name for name in figure if name not in wording], "without -o")


@command(
    "Show the calculation behind each split.",
    "source",
    lambda: _saving("DOCUMENTS") | declared(treeviz.explain),
    "data output node validation blank page lang",
)
def explain(**options: Any) -> None:
    """Work out, as a textbook would, why each split of MODEL won and why each leaf stopped.

    \b
    treeviz explain model.json --data table.csv --node 0
    treeviz explain model.json --data table.csv -o working.pdf
    """
    from treeviz.exporters.formats import DOCUMENTS

    if "data" not in options:
        raise OptionError(f"explain needs the rows: add {option('data', 'TABLE')}")
    _deliver(treeviz.explain, DOCUMENTS, options)


@command(
    "Set two trees side by side.",
    "first second",
    lambda: _saving("COMPARISONS") | declared(treeviz.compare),
    "data test output row labels width lang",
)
def compare(**options: Any) -> None:
    """Compare two models: their size, where they part and, on a table, why, and how well each does.

    A picture holds the figure, .md, .tex and .txt the text, and .html both. For two members of ensembles, name
    both: --tree 0,1.

    \b
    treeviz compare id3.json c45.json
    treeviz compare id3.json c45.json --data table.csv -o both.pdf
    """
    from treeviz.exporters.formats import COMPARISONS

    is_printed = "-" in options.get("output", ["-"])
    comparison = _deliver(treeviz.compare, COMPARISONS, options)
    if not is_printed:
        click.echo(str(comparison))


@command(
    "Chart ROC, calibration, stability, pruning, regions and more.",
    "kind source",
    lambda: declared(treeviz.chart),
    "data test output event node feature width lang",
)
def chart(kind: str, **options: Any) -> None:
    """Draw a chart about MODEL. Without -o it is written to KIND.pdf.

    KIND is one of these. {kind}

    \b
    treeviz chart roc model.json --data table.csv --test test.csv
    treeviz chart regions model.json --data table.csv -o regions.png
    """
    given: dict[str, Any] = {"kind": kind, "output": [f"{kind}.{options.get('format', 'pdf')}"]} | options
    made = treeviz.chart(**given)
    if made.is_evidence:
        click.echo(str(made), err="-" in given["output"])


def _gallery_options() -> Mapping[str, Option]:
    from treeviz.publish.gallery import build

    return declared(build)


@command("Build a static site from models or a gallery.toml.", "folder", _gallery_options, "output force")
def gallery(**options: Any) -> int:
    """Build a site from FOLDER: from its gallery.toml if it has one, or else from every model in it.

    Only what changed is rebuilt. A bad entry is reported, the others are built, and the exit code is 1.

    \b
    treeviz gallery models -o site
    treeviz gallery models -o site --force
    """
    from treeviz.publish.gallery import build

    if "output" not in options:
        raise OptionError("say where to build the site: add -o SITE")
    return 1 if build(**options).failed else 0
