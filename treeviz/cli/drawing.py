"""The options shared by every command that draws, and writing what they ask for."""

import sys
from collections.abc import Callable, Mapping, Sequence
from typing import Any

import click

from treeviz.cli.options import Command, option_group
from treeviz.errors import OptionError
from treeviz.files import refuse_overwrite

# Each is a keyword of treeviz.render.
LOOK: dict[str, dict[str, Any]] = {
    "--width": {"metavar": "85mm", "help": "The figure's width, in mm, cm, in or pt."},
    "--height": {"metavar": "120mm", "help": "The most height that it may take."},
    "--page": {"metavar": "a4|letter|slide", "help": "Fill a page of this size."},
    "--orientation": {"metavar": "portrait|landscape", "help": "Of the page."},
    "--dpi": {"metavar": "N", "type": float, "help": "Of a PNG; 300 by default."},
    "--style": {"metavar": "FILE.toml", "help": "A file of these options; flags override it."},
    "--theme": {"metavar": "default|greyscale|dark", "help": "For screen and print, grey print, or slides."},
    "--colors": {"metavar": "CLASS=COLOUR", "multiple": True, "help": "A class's colour, such as bad=red."},
    "--rename": {"metavar": "OLD=NEW", "multiple": True, "help": "Show a feature, class or category by another name."},
    "--title": {"metavar": "TEXT", "help": "A heading above the figure."},
    "--lang": {"metavar": "en|zh", "help": "Of the captions; by default that of the tree's names."},
    "--digits": {"metavar": "N", "type": int, "help": "Decimals in statistics; 3 by default."},
    "--font": {"metavar": "NAME|FILE", "help": "An installed font, or a font file."},
    "--font-size": {"metavar": "PT", "help": "The text's size, which is then never reduced."},
    "--transparent/--opaque": {"help": "Whether the background is left out."},
}
TREE: dict[str, dict[str, Any]] = {
    "--layout": {"metavar": "auto|down|right|outline", "help": "By default the most tree-like one that fits."},
    "--cards": {"metavar": "full|compact|distribution", "help": "By default full, or compact where room is short."},
    "--stats": {"metavar": "A,B,...", "help": "Which to show, of samples, counts, entropy, gain, gain_ratio, gini..."},
    "--percentages/--no-percentages": {"help": "Show percentages beside the counts."},
    "--node-ids/--no-node-ids": {"help": "Number the nodes."},
    "--legend/--no-legend": {"help": "Show the legend, as by default."},
    "--pages/--no-pages": {"help": "Whether a PDF that does not fit takes more pages, as by default, or folds."},
    "--root": {"metavar": "NODE", "type": int, "help": "Draw only this node's subtree."},
    "--row": {"metavar": "COL=VALUE|N", "multiple": True, "help": "Mark a row's path: its values, or its number."},
    "--path-only/--whole-tree": {"help": "Draw the row's path alone."},
    "--engine": {"metavar": "native|graphviz", "help": "What places and paints a PDF, PNG or SVG."},
}


def drawing_options(options: Mapping[str, Mapping[str, Any]], formats: str) -> Callable[[Command], Command]:
    """A decorator that adds -o as the keyword `outputs`, and --format and `options` as one dict, `figure`."""
    flags = {"--format": {"metavar": "EXT", "help": "The format for -o -, which is standard output."}, **options}

    text = f"A file to write: {formats}. May be repeated."
    output = click.option("-o", "--output", "outputs", metavar="FILE", multiple=True, help=text)
    return lambda command: output(option_group("figure", flags)(command))


figure_options = drawing_options(LOOK | TREE, ".pdf .png .svg .html .dot .json or .txt")


def check_outputs(outputs: Sequence[str], figure: Mapping[str, Any], inputs: Sequence[object]) -> None:
    """Refuse a bad output or style before any slow work."""
    from treeviz.api.outputs import format_of
    from treeviz.options.style import make_style

    if figure and not outputs:
        raise OptionError(f"--{next(iter(figure)).replace('_', '-')} is for a figure; name one, as in -o tree.pdf")
    for output in outputs:
        format_of(output, figure.get("format"))
    refuse_overwrite(outputs, [*inputs, figure.get("style"), figure.get("font")])
    make_style(**{key: value for key, value in figure.items() if key not in ("format", "row")})


def write_outputs(
    tree: Any,
    outputs: Sequence[str],
    figure: Mapping[str, Any],
    inputs: Sequence[object],
    data: Any = None,
    reading: Mapping[str, Any] | None = None,
) -> None:
    """Write a tree to each output. `data` is the table that it has just been learned from."""
    from treeviz.api.drawing import export, report, write_all
    from treeviz.api.outputs import format_of
    from treeviz.api.subjects import Data, request

    options = dict(figure)
    given = options.pop("format", None)
    if data is not None:
        options["data"] = Data(data, reading=reading or {}, is_training=True)
    asked = request(tree, **options)
    write_all(asked, [output for output in outputs if output != "-"], given, inputs)
    if "-" in outputs:
        exported = export(asked, format_of("-", given))
        write_stdout(exported.data)
        if exported.summary:
            report("the figure", exported)


def write_stdout(data: bytes) -> None:
    sys.stdout.flush()
    sys.stdout.buffer.write(data)
    sys.stdout.flush()
