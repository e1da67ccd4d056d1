"""The `treeviz` directive for Sphinx: a model or a table, drawn as SVG for HTML and as PDF for LaTeX.

Both files are made while a document is read, and named after their content. Sphinx's own image handling then copies
the one that a builder needs, so this extension keeps no state for parallel builds to share.
"""

import os
from collections.abc import Callable
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar
from zlib import crc32

from docutils import nodes
from docutils.parsers.rst import directives
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.util import logging
from sphinx.util.docutils import SphinxDirective
from sphinx.util.typing import ExtensionMetadata

import treeviz
from treeviz.api.drawing import export
from treeviz.api.outputs import picture
from treeviz.api.subjects import Request
from treeviz.errors import OptionError, TreevizError
from treeviz.figure.compose import compose
from treeviz.figure.scene import Figure
from treeviz.figure.space import COLUMN_MARGIN, Space, given_space
from treeviz.files import write_file
from treeviz.options.style import MM
from treeviz.publish.sources import DRAWING, LEARNING, NAMING, READING, Source, gathered_warnings, named_files

LOGGER = logging.getLogger(__name__)

# With no size given, a figure fits the text of an A4 or letter page, so that LaTeX has no need to shrink it.
TEXT_AREA = Space(158 * MM, 200 * MM, COLUMN_MARGIN)
TABLE_SUFFIXES = (".csv", ".tsv", ".tab", ".data", ".xlsx", ".xlsm", ".xls", ".ods", ".parquet", ".arff")
# Each format, and the builders that get it.
FORMATS = {"svg": "not latex", "pdf": "latex"}


def _switch(text: str | None) -> bool:
    return directives.choice(text or "yes", ("yes", "true", "on", "no", "false", "off")) in ("yes", "true", "on")


def _list(text: str | None) -> list[str]:
    """One a line or, on a single line, parted by commas."""
    lines = directives.unchanged_required(text).strip().splitlines()
    return [one.strip() for one in (lines if lines[1:] else lines[0].split(","))]


def _pairs(texts: list[str]) -> dict[str, str]:
    if not all("=" in text for text in texts):
        raise ValueError("give NAME=VALUE pairs")
    return {name.strip(): value.strip() for name, _, value in (text.rpartition("=") for text in texts)}


def _class_weight(text: str | None) -> str | dict[str, float]:
    return text if text == "balanced" else {name: float(value) for name, value in _pairs(_list(text)).items()}


def _categories(text: str | None) -> dict[str, list[str]]:
    return {name: _list(names) for name, names in _pairs(directives.unchanged_required(text).splitlines()).items()}


KINDS: dict[Callable[[Any], Any], str] = {
    int: "max_depth max_leaves seed skip root digits output_index",
    float: "min_leaf min_share min_gain confidence",
    _switch: "prune header percentages node_ids legend path_only transparent",
    _list: "categorical numeric ignore names missing colors rename row feature_names class_names",
    _class_weight: "class_weight",
    _categories: "categories",
    (lambda text: text if text == "cv" else float(text)): "alpha",
}
# Those that mean nothing for a figure in a document are left out.
OPTIONS = dict.fromkeys(
    (LEARNING | READING | NAMING | DRAWING) - {"cv", "threads", "dpi", "pages"}, directives.unchanged_required
) | {key: kind for kind, keys in KINDS.items() for key in keys.split()}
OPPOSITES = {"no-prune": "prune", "no-legend": "legend", "no-header": "header"}


class TreeDirective(SphinxDirective):
    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec: ClassVar[dict[str, Callable[[Any], Any]]] = {
        **{key.replace("_", "-"): kind for key, kind in OPTIONS.items()},
        **dict.fromkeys([*OPPOSITES, "table"], directives.flag),
        **dict.fromkeys(("caption", "alt", "name"), directives.unchanged_required),
        "align": lambda text: directives.choice(text, ("left", "center", "right")),
        "class": directives.class_option,
    }

    def run(self) -> list[nodes.Node]:
        try:
            with gathered_warnings() as warnings:
                asked = self._source().request(Path(self.env.srcdir))
                pictures, folding = _pictures(asked)
                stem = self._store(pictures)
        except TreevizError as error:
            raise self.error(f"treeviz: {error}") from None
        for warning in warnings:
            LOGGER.warning("treeviz: %s", warning, location=self.get_location(), type="treeviz")
        if folding:
            LOGGER.info("treeviz: %s", folding, location=self.get_location())
        uri = Path(os.path.relpath(stem, self.env.doc2path(self.env.docname).parent)).as_posix()
        alt = self.options.get("alt") or asked.trees[0].wording.description()
        # Not one image named "stem.*": Sphinx finds no file for that if the project's path has a bracket in it.
        images = [addnodes.only("", nodes.image(uri=f"{uri}.{kind}", alt=alt), expr=by) for kind, by in FORMATS.items()]
        figure = nodes.figure("", *images, align=self.options.get("align", "center"))
        figure["classes"] += ["treeviz", *self.options.get("class", ())]
        if text := self.options.get("caption") or "\n".join(self.content):
            inline, messages = self.parse_inline(text, lineno=self.lineno)
            figure += [nodes.caption(text, "", *inline), *messages]
        for node in figure.findall(nodes.Element):
            self.set_source_info(node)
        self.add_name(figure)
        return [figure]

    def _source(self) -> Source:
        """Files are named as for an image: from the document, or from the top of the project after a slash."""
        own = {key.replace("-", "_"): value for key, value in self.options.items()}
        own = {key: value for key, value in own.items() if key in OPTIONS}
        own |= {key: False for flag, key in OPPOSITES.items() if flag in self.options}
        for key in own.keys() & {"data", "validation", "style", "font"}:
            path = self.env.relfn2path(own[key])[1]
            own[key] = path if key != "font" or Path(path).is_file() else own[key]
        path = self.env.relfn2path(self.arguments[0])[1]
        learning = LEARNING - NAMING - DRAWING
        is_table = path.lower().endswith(TABLE_SUFFIXES) or "table" in self.options or bool(own.keys() & learning)
        usual = {key.replace("-", "_"): value for key, value in self.config.treeviz_options.items()}
        options = {key: value for key, value in usual.items() if is_table or key not in learning} | own
        # Noted before they are read, so that mending a bad file rebuilds the page too.
        top = Path(self.env.srcdir)
        for name in (path, *named_files(options, top).values()):
            for file in (top / name).rglob("*") if (top / name).is_dir() else [top / name]:
                if not file.is_dir():
                    self.env.note_dependency(file)
        return Source(path, is_table, options)

    def _store(self, pictures: dict[str, bytes]) -> Path:
        stem = Path(self.env.doctreedir, "treeviz", f"treeviz-{sha256(pictures['svg']).hexdigest()[:16]}")
        for kind, data in pictures.items():
            # A file that is written again would make every other page that shows it look out of date.
            if not (path := stem.with_suffix(f".{kind}")).exists():
                write_file(path, data)
        return stem


def _pictures(asked: Request) -> tuple[dict[str, bytes], str | None]:
    """The file of each format and, if nodes had to be folded, a line on that."""
    styled, *others = asked.trees
    if others:
        raise OptionError("a figure holds one tree; give :tree: one number")
    if asked.style.engine != "native":
        made = {kind: export(asked, kind) for kind in FORMATS}
        return {kind: own.data for kind, own in made.items()}, made["svg"].summary if made["svg"].folded else None
    composed = compose(styled, space=given_space(asked.style) or TEXT_AREA)
    figure = Figure(composed.pages, styled.fonts, styled.wording.description())
    return {
        kind: picture(figure, kind, asked.style.dpi) for kind in FORMATS
    }, composed.summary if composed.folded else None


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
