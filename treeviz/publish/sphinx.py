"""The `treeviz` directive for Sphinx: a model or a table, drawn as SVG for HTML and as PDF for LaTeX.

Both files are made while a document is read, and named after their content. Sphinx's own image handling then copies
the one that a builder needs, so this extension keeps no state for parallel builds to share.
"""

import os
import re
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar, NamedTuple
from zlib import crc32

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

import treeviz
from treeviz.drawing.edition import background, edition
from treeviz.errors import OptionError, TreevizError
from treeviz.exporters.formats import TABLES
from treeviz.files import write_file
from treeviz.fitting.figures import with_answers
from treeviz.options.declarations import refuse_unknown, warn_unused
from treeviz.options.spelling import flag, option, speaking
from treeviz.options.style import make_style
from treeviz.options.values import Switch, Value
from treeviz.publish.pictures import measured
from treeviz.publish.sources import (
    DRAWING,
    EDITS,
    FILES,
    FITTING,
    LEARNING,
    TRUST,
    Source,
    file_options,
    files_in,
    gathered_warnings,
    is_share,
    located,
    refuse_edits,
    refuse_trust,
)

LOGGER = logging.getLogger(__name__)
CHARTING = file_options(treeviz.chart)
# Those that mean nothing for a figure in a document are left out.
OPTIONS = {
    name: about.value
    for name, about in (CHARTING | FITTING | DRAWING).items()
    if about.value and name not in ("threads", "dpi", "pages", "template")
}
# Sphinx themes shrink an image to the page. This lets it shrink to a least width, and then scroll.
SCROLLING = (
    '<div class="treeviz-frames" tabindex="0"'
    ' style="display:flex;flex-wrap:wrap;gap:1em;max-width:min(100%,95vw);overflow-x:auto">'
)
# Paper cannot scroll, so there it shrinks all the way.
ON_PAPER = "<style>@media print{.treeviz-frames>div{min-width:0!important;print-color-adjust:exact}}</style>"
FRAME = '<div style="min-width:{width}px;margin:auto;{mat}">'
STYLE_SHEET = re.compile(r"<style>.*?</style>", re.DOTALL)
# In its dark mode, PyData's theme puts white behind any image that lacks this class.
OWN_BACKGROUND = "dark-light"
OPPOSITES = {flag(name, False): name for name, value in OPTIONS.items() if isinstance(value, Switch)}


def _parsed(name: str, value: Value, text: str | None) -> Any:
    """What a flag would repeat stands one a line or, on a single line, is parted by commas."""
    if isinstance(value, Switch):
        return directives.choice(text or "yes", ("yes", "true", "on", "no", "false", "off")) in ("yes", "true", "on")
    texts = [directives.unchanged_required(text).strip()]
    if value.repeats:
        # A comma that starts no new pair is part of a text, as in "3=Rare, but costly".
        comma = ",(?=[^,]*=)" if "=" in value.metavar else ","
        texts = texts[0].splitlines() if "\n" in texts[0] or "," in value.metavar else re.split(comma, texts[0])
    with speaking("sphinx"):
        return value.parse(name, [one.strip() for one in texts])


class Drawn(NamedTuple):
    # One for each step, or a single one.
    svgs: list[bytes]
    pdf: bytes
    description: str
    # What had to be folded, if anything.
    folds: str = ""


def _chart(source: Source, top: Path) -> Drawn:
    options = source.report_keywords("chart", top)
    warn_unused(source.unused_by("chart"), f"on the {source.chart} chart")
    charting: Any = partial(treeviz.chart, source.chart, source.opened(top))
    made = charting(**options)
    on_paper = _on_paper(options)
    printed = charting(**options | on_paper) if on_paper else made
    return Drawn([made.export("svg")], printed.export("pdf"), str(made).partition("\n")[0])


def _tree(source: Source, top: Path) -> Drawn:
    if stray := [name for name in source.drawing if name not in DRAWING]:
        raise OptionError(f"{option(stray[0])} is for a chart; add {option('chart', ...)}")
    tree = source.opened(top)
    options = with_answers(tree, located(source.rendering(top, ["svg"]), top))
    options["defaults"] = source.defaults
    own = edition(tree, ["svg", "pdf"], options, in_text=True)
    on_paper = _on_paper(options)
    printed = edition(tree, ["pdf"], options | on_paper, in_text=True) if on_paper else own
    svg = own.files["svg"]
    return Drawn(own.steps or [svg.data], printed.files["pdf"].data, own.description, svg.summary if svg.folded else "")


def _on_paper(options: dict[str, Any]) -> dict[str, Any]:
    """What the PDF needs otherwise. Paper is white, where a dark figure needs its own background."""
    style = make_style(**options)
    return {"transparent": False} if style.theme == "dark" and style.transparent else {}


def _mat(options: dict[str, Any]) -> str:
    """CSS that gives a transparent figure its background back, on a page of the other brightness alone.

    The page's text tells its brightness. A browser that cannot work that out always shows the background.
    """
    style = make_style(**options)
    colour = background(options)
    channels = " ".join(map(str, bytes.fromhex(colour[1:])))
    alpha = "128 - g" if style.theme == "dark" else "g - 128"
    mat = f"background:{colour};background:rgb(from currentColor {channels} / calc({alpha}))"
    return mat if style.transparent else ""


def _html(text: str) -> nodes.raw:
    return nodes.raw("", text, format="html")


def _outside_epub(style_sheet: str) -> nodes.Element:
    """EPUB allows no style sheet within a page."""
    return addnodes.only("", _html(style_sheet), expr="html and not epub")


class TreeDirective(SphinxDirective):
    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec: ClassVar[dict[str, Callable[[Any], Any]]] = {
        **{flag(name): partial(_parsed, name, value) for name, value in OPTIONS.items()},
        **dict.fromkeys([*OPPOSITES, "table", "leaf-table"], directives.flag),
        **dict.fromkeys(("caption", "alt", "name", "chart"), directives.unchanged_required),
        # These are known only so that they are refused with a reason.
        **dict.fromkeys([flag(TRUST), *EDITS], directives.unchanged),
        "align": lambda text: directives.choice(text, ("left", "center", "right")),
        "class": directives.class_option,
    }

    def run(self) -> list[nodes.Node]:
        try:
            with speaking("sphinx"), gathered_warnings() as warnings:
                source = self._source()
                top = Path(self.env.srcdir)
                element = self._leaf_table(source, top) if "leaf-table" in self.options else self._figure(source, top)
        except TreevizError as error:
            raise self.error(f"treeviz: {error}") from None
        for warning in warnings:
            LOGGER.warning("treeviz: %s", warning, location=self.get_location(), type="treeviz")
        element["classes"] += ["treeviz", *self.options.get("class", ())]
        for node in element.findall(nodes.Element):
            if node.line is None:
                self.set_source_info(node)
        self.add_name(element)
        return [element]

    def _figure(self, source: Source, top: Path) -> nodes.Element:
        drawn = _chart(source, top) if source.chart else _tree(source, top)
        if drawn.folds:
            LOGGER.info("treeviz: %s", drawn.folds, location=self.get_location())
        # One child, since docutils takes any other child of a figure for its caption, and closes that.
        images = nodes.compound("", *self._images(drawn, _mat(located(source.drawing, top))))
        return nodes.figure("", images, *self._caption(nodes.caption), align=self.options.get("align", "center"))

    def _leaf_table(self, source: Source, top: Path) -> nodes.Element:
        """Not a float, since a long table has to break between pages."""
        of_figures = [name for name in ("chart", "alt", "align") if name in self.options]
        warn_unused([*source.unused_by("leaves"), *of_figures], "on a leaf table")
        table = treeviz.leaves(source.opened(top), **source.report_keywords("leaves", top))
        printed = nodes.raw("", table.to_latex(), format="latex")
        page = table._repr_html_()
        styles = _outside_epub("".join(STYLE_SHEET.findall(page)))
        return nodes.container("", *self._caption(nodes.paragraph), styles, _html(STYLE_SHEET.sub("", page)), printed)

    def _images(self, drawn: Drawn, mat: str) -> list[nodes.Element]:
        """Steps follow each other, side by side where there is room."""
        alt = self.options.get("alt") or drawn.description
        screen: list[nodes.Node] = [_html(SCROLLING)]
        for svg in drawn.svgs:
            width = measured(".svg", svg).least_width
            image = self._image(svg, "svg", alt)
            image["classes"] += [OWN_BACKGROUND] if mat else []
            screen += [_html(FRAME.format(width=width, mat=mat)), image, _html("</div>")]
        # Not one image named "stem.*": Sphinx finds no file for that if the project's path has a bracket in it.
        paper = self._image(drawn.pdf, "pdf", alt)
        return [
            _outside_epub(ON_PAPER),
            addnodes.only("", *screen, _html("</div>"), expr="not latex"),
            addnodes.only("", paper, expr="latex"),
        ]

    def _caption(self, kind: type[nodes.TextElement]) -> list[nodes.Node]:
        """As in `figure`, the first paragraph is the caption and the rest are its legend."""
        rest = self.parse_content_to_nodes() if self.content else []
        caption: list[nodes.Node] = []
        if text := self.options.get("caption"):
            inline, messages = self.parse_inline(text, lineno=self.lineno)
            caption = [kind(text, "", *inline), *messages]
        elif rest and isinstance(rest[0], nodes.paragraph):
            caption, rest = [kind(rest[0].rawsource, "", *rest[0].children)], rest[1:]
        return [*caption, nodes.legend("", *rest)] if rest and kind is nodes.caption else [*caption, *rest]

    def _source(self) -> Source:
        """Files are named as for an image: from the document, or from the top of the project after a slash."""
        own = {key.replace("-", "_"): value for key, value in self.options.items()}
        own = {key: value for key, value in own.items() if key in OPTIONS}
        own |= {key: False for field, key in OPPOSITES.items() if field in self.options}
        for key in [key for key in own if key in FILES and not is_share(key, own[key])]:
            path = self.env.relfn2path(own[key])[1]
            own[key] = path if key != "font" or Path(path).is_file() else own[key]
        path = self.env.relfn2path(self.arguments[0])[1]
        learning = own.keys() & LEARNING - {*(CHARTING if "chart" in self.options else ())}
        is_table = Path(path).suffix.lower()[1:] in (*TABLES, "data") or "table" in self.options or bool(learning)
        usual = {key.replace("-", "_"): value for key, value in self.config.treeviz_options.items()}
        refuse_trust([*self.options, *usual])
        refuse_edits([*self.options, *usual])
        refuse_unknown(usual, [*CHARTING | FITTING | DRAWING])
        taken = ({*CHARTING, "test"} if "chart" in self.options else {*DRAWING}) | {*(FITTING if is_table else ())}
        if not is_table:  # a model has held out its rows already
            taken -= {key for key, value in usual.items() if is_share(key, value)}
        options = {key: value for key, value in usual.items() if key in taken} | own
        # Noted before they are read, so that mending a bad file rebuilds the page too.
        top = Path(self.env.srcdir)
        chart = None if "leaf-table" in self.options else self.options.get("chart")
        source = Source(path, is_table, options, chart, [key for key in options if key not in own])
        for name in source.files(top):
            for file in files_in(top / name):
                self.env.note_dependency(file)
        return source

    def _image(self, data: bytes, kind: str, alt: str) -> nodes.image:
        path = Path(self.env.doctreedir, "treeviz", f"treeviz-{sha256(data).hexdigest()[:16]}.{kind}")
        # A file that is written again would make every other page that shows it look out of date.
        if not path.exists():
            write_file(path, data)
        folder = self.env.doc2path(self.env.docname).parent
        if path.drive != folder.drive:  # no relative path leads from one of Windows' drives to another
            return nodes.image(uri=path.as_posix(), alt=alt)
        return nodes.image(uri=Path(os.path.relpath(path, folder)).as_posix(), alt=alt)


def setup(app: Sphinx) -> ExtensionMetadata:
    app.add_directive("treeviz", TreeDirective)
    app.add_config_value("treeviz_options", {}, "env", dict)
    return {
        "version": treeviz.__version__,
        # Another version of treeviz draws every figure again.
        "env_version": crc32(treeviz.__version__.encode()),
        "parallel_read_safe": True,
        "parallel_write_safe": True,
    }
