"""The `treeviz` directive for Sphinx: a model or a table, drawn as SVG for HTML and as PDF for LaTeX.

Both files are made while a document is read, and named after their content. Sphinx's own image handling then copies
the one that a builder needs, so this extension keeps no state for parallel builds to share.
"""

import os
from collections.abc import Callable
from functools import partial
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
from treeviz.api.publishing import TABLES, edition
from treeviz.errors import TreevizError
from treeviz.files import write_file
from treeviz.options.spelling import flag, speaking
from treeviz.options.values import Switch, Value
from treeviz.publish.sources import DRAWING, FILES, FITTING, LEARNING, Source, gathered_warnings, located, named_files

LOGGER = logging.getLogger(__name__)
# Each format, and the builders that get it.
FORMATS = {"svg": "not latex", "pdf": "latex"}
# Those that mean nothing for a figure in a document are left out.
OPTIONS = {
    name: about.value
    for name, about in (FITTING | DRAWING).items()
    if about.value and name not in ("cv", "threads", "dpi", "pages")
}
OPPOSITES = {flag(name, False): name for name, value in OPTIONS.items() if isinstance(value, Switch)}


def _parsed(name: str, value: Value, text: str | None) -> Any:
    """What a flag would repeat stands one a line or, on a single line, is parted by commas."""
    if isinstance(value, Switch):
        return directives.choice(text or "yes", ("yes", "true", "on", "no", "false", "off")) in ("yes", "true", "on")
    texts = [directives.unchanged_required(text).strip()]
    if value.repeats:
        texts = texts[0].splitlines() if "\n" in texts[0] or "," in value.metavar else texts[0].split(",")
    with speaking("sphinx"):
        return value.parse(name, [one.strip() for one in texts])


class TreeDirective(SphinxDirective):
    required_arguments = 1
    final_argument_whitespace = True
    has_content = True
    option_spec: ClassVar[dict[str, Callable[[Any], Any]]] = {
        **{flag(name): partial(_parsed, name, value) for name, value in OPTIONS.items()},
        **dict.fromkeys([*OPPOSITES, "table"], directives.flag),
        **dict.fromkeys(("caption", "alt", "name"), directives.unchanged_required),
        "align": lambda text: directives.choice(text, ("left", "center", "right")),
        "class": directives.class_option,
    }

    def run(self) -> list[nodes.Node]:
        try:
            with speaking("sphinx"), gathered_warnings() as warnings:
                source, top = self._source(), Path(self.env.srcdir)
                options = located(source.rendering(top, FORMATS), top) | {"pages": False}
                options["defaults"] = [name for name in options if flag(name) not in self.options]
                drawn = edition(source.opened(top), FORMATS, options, in_text=True)
                stem = self._store({kind: own.data for kind, own in drawn.files.items()})
        except TreevizError as error:
            raise self.error(f"treeviz: {error}") from None
        for warning in warnings:
            LOGGER.warning("treeviz: %s", warning, location=self.get_location(), type="treeviz")
        if drawn.files["svg"].folded:
            LOGGER.info("treeviz: %s", drawn.files["svg"].summary, location=self.get_location())
        uri = Path(os.path.relpath(stem, self.env.doc2path(self.env.docname).parent)).as_posix()
        alt = self.options.get("alt") or drawn.description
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
        own |= {key: False for field, key in OPPOSITES.items() if field in self.options}
        for key in own.keys() & FILES:
            path = self.env.relfn2path(own[key])[1]
            own[key] = path if key != "font" or Path(path).is_file() else own[key]
        path = self.env.relfn2path(self.arguments[0])[1]
        is_table = (
            Path(path).suffix.lower()[1:] in (*TABLES, "data") or "table" in self.options or bool(own.keys() & LEARNING)
        )
        usual = {key.replace("-", "_"): value for key, value in self.config.treeviz_options.items()}
        options = {key: value for key, value in usual.items() if is_table or key not in LEARNING} | own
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
