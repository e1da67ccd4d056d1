"""Telling what kind of model a file or an object is. Each reader is imported only once it is needed."""

import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path
from typing import Any

from treeviz.errors import ModelError, NotAModel
from treeviz.files import PathLike, decode_text, read_file
from treeviz.importers.common.source import OpenedModel, reading
from treeviz.importers.libraries import recognise as libraries
from treeviz.model import storage
from treeviz.model.tree import Tree
from treeviz.options.spelling import option

# A file's kind shows within this many bytes.
HEAD = 1 << 16
OWN = re.compile(r'\s*\{\s*"format"\s*:\s*"treeviz"')
# A dict, perhaps assigned to a name or below comments, as a tutorial's script has it.
DICT = re.compile(r"(?:\s++|#.*+)*+(?:\w++\s*+=\s*+)?(?=[{｛])")
JSON_LINES = re.compile(r"\{[^\n]*\}\r?\n\{")
DOT = re.compile(r"(?is)(?:\s++|(?://|#)[^\n]*+|/\*.*?\*/)*+(?:strict\s++)?(?:di)?graph\b[^{\n,;]*+\s*+\{")

RECORDS = re.compile(r"\s*\[\s*[{\"]")
PICKLE = re.compile(rb"\x80[\x02-\x05]|\(dp\d+\r?\n|ccopy_reg\r?\n|\}q[\x00\x01]")
PACKED = re.compile(rb"\x78[\x01\x9c\xda]|\x78\x5e[\x80-\xff]|\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x5d\x00\x00|\x04\x22\x4d\x18")
JAVA_OBJECT = b"\xac\xed\x00\x05"
FIGURE = re.compile(rb"%PDF|\x89PNG|<\?xml[^>]*>\s*<(?:!DOCTYPE )?svg|<svg|(?i:<!doctype html)")

UNTRUSTED = (
    "is a pickle, and reading one can run any code. If you trust it, add {trust}, or convert it in Python: "
    '`import joblib, treeviz` then `treeviz.from_model(joblib.load({path!r})).save("tree.json")`'
)
UNKNOWN = (
    "is not a model: not a library's model file, a nested dict or JSON, DOT, or the text that Weka, export_text or "
    "treeviz prints. If it is a table, learn a tree from it: `treeviz fit {path}`"
)


def open_path(path: PathLike, trust_pickle: bool = False) -> OpenedModel | Tree:
    """A Tree for treeviz's own model.json, which needs no converting. A pickle is opened only with `trust_pickle`."""
    name = str(path)
    if Path(path).is_dir():
        from treeviz.importers.libraries.spark import model as spark

        with _reading(name):
            if not Path(path, "metadata").is_dir():
                raise NotAModel("it is a folder, and not one that Spark saved a model in; name a model file")
            return spark.read(Path(path))
    data = read_file(path, storage.MAX_FILE_BYTES, ModelError).removeprefix(BOM_UTF8)
    if OWN.match(data[:HEAD].decode("latin-1")):
        return storage.decode(data, name)
    if not data.strip():
        raise NotAModel(f"{name} is empty")
    with _reading(name):
        if opened := libraries.open_bytes(data):
            return opened
    if PICKLE.match(data) or PACKED.match(data):
        if trust_pickle is True:
            return _open_pickle(data, name)
        packed = "is compressed. Unpack it; or, if joblib wrote it, it " if PACKED.match(data) else ""
        raise ModelError(f"{name} {packed}{UNTRUSTED.format(path=name, trust=option('trust_pickle', True))}")
    if FIGURE.match(data[:HEAD]):
        raise NotAModel(f"{name} is a figure; pass the model that it was drawn from")
    if data.startswith(JAVA_OBJECT):
        raise ModelError(f"{name} is a serialised Java object; pass the tree as Weka prints it, or as DOT with -g")
    if found := _open_text(decode_text(data, errors="replace")[0].decode(errors="replace"), name):
        return found
    raise NotAModel(f"{name} {UNKNOWN.format(path=name)}")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    """As `reading`, and what is no model is still said to be none."""
    kind = ModelError
    try:
        with reading(name):
            try:
                yield
            except NotAModel:
                kind = NotAModel
                raise
    except ModelError as error:
        raise kind(*error.args) from error.__cause__


def trusted_object(path: PathLike) -> Any:
    """What a file holds if it is a pickle, which the user must have said that they trust; otherwise its path."""
    data = read_file(path, storage.MAX_FILE_BYTES, ModelError)
    return _unpickled(data, str(path)) if PICKLE.match(data) or PACKED.match(data) else path


def _unpickled(data: bytes, name: str) -> Any:
    import pickle
    from importlib.util import find_spec
    from io import BytesIO

    # joblib reads plain pickles too, and is installed wherever scikit-learn is.
    load = import_module("joblib").load if find_spec("joblib") else pickle.load
    try:
        return load(BytesIO(data))
    except Exception as cause:  # a pickle runs code, which may raise anything
        detail = " ".join(str(cause).split())[:200]
        raise ModelError(f"cannot unpickle {name} ({detail}); the library that wrote it must be installed") from cause


def _open_pickle(data: bytes, name: str) -> OpenedModel | Tree:
    held = getattr(model := _unpickled(data, name), "model", model)
    return held if isinstance(held, Tree) else open_object(model, name)


def _open_text(text: str, name: str) -> OpenedModel | Tree | None:
    text = text.replace("\r\n", "\n") if "\r\n" in text[:HEAD] else text
    if (start := DICT.match(text)) and not JSON_LINES.match(text[:HEAD]):
        text = text[start.end() :]
        # Ours, with its keys in another order; storage also words the message if it is damaged.
        if re.search(r'"format"\s*:\s*"treeviz"', text):
            return storage.decode(text, name)
        with _reading(name):
            document, is_json = _parse(text)
        if isinstance(document.get("nodes"), list) and {"task", "features"} <= document.keys():
            return storage.decode(text, name)
        with _reading(name):
            return _open_document(document, is_json)
    with _reading(name):
        if opened := libraries.open_text(text):
            return opened
        if DOT.match(text[:HEAD]):
            from treeviz.importers.handmade.dot import model as dot

            return dot.read(text)
        if RECORDS.match(text):
            try:
                records = json.loads(text)
            except (ValueError, RecursionError):
                return None
            return _open_document(records, is_json=True)
        from treeviz.importers.handmade.printed import indented
        from treeviz.importers.handmade.printed import own as own_text

        return own_text.read(text) or indented.read(text)


def _parse(text: str) -> tuple[Any, bool]:
    """A document, and whether it was JSON rather than Python."""
    try:
        return json.loads(text), True
    except (ValueError, RecursionError) as cause:
        if isinstance(cause, ValueError) and re.match(r'\{\s*"(learner|name)"\s*:\s*("tree"|\{\s*"attributes")', text):
            raise
        from treeviz.importers.handmade.dicts import literals

        # JSON with a trailing comma may be settings all the same.
        return literals.parse(text), "'" not in text and "“" not in text and "‘" not in text


def _open_document(document: Any, is_json: bool = False) -> OpenedModel:
    if opened := libraries.open_document(document):
        return opened
    from treeviz.importers.handmade.dicts import nested

    return nested.read(document, is_json)


def open_object(model: Any, name: str | None = None) -> OpenedModel:
    modules = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    with _reading(name or describe(model)):
        if opened := libraries.open_object(model):
            return opened
        if isinstance(model, Mapping | list):
            return _open_document(model)
        if modules & {"pydot", "pydotplus", "graphviz"}:
            from treeviz.importers.handmade.dot import model as dot

            source = model.source if "graphviz" in modules else model.to_string()
            return libraries.open_text(source) or dot.read(source)
        if modules & {"pandas", "polars", "numpy"}:
            raise NotAModel("it is a table, not a model; treeviz.fit learns a tree from it")
        raise NotAModel(
            "it is not a library's tree model, a nested dict or a DOT graph; treeviz.from_nodes reads a node class"
        )


def open_string(text: str) -> OpenedModel | Tree | None:
    """The model in a string that is one, such as `export_graphviz` returns; None for what may be a path."""
    is_model = "\n" in text or DOT.match(text[:HEAD]) or re.match(r"\s*\[?[{｛][^:：]*[:：]|[^({]+\(\{", text)
    if not is_model or os.path.lexists(text):
        return None
    if opened := _open_text(text, describe(text)):
        return opened
    raise NotAModel(f"{describe(text)} {UNKNOWN.format(path='TABLE')}")


def describe(model: Any) -> str:
    """What a message calls a model that is not a file."""
    return "the text" if isinstance(model, str) else f"the {type(model).__name__}"
