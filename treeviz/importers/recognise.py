"""Telling what kind of model a file or an object is. Each reader is imported only once it is needed."""

import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Mapping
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
from treeviz.tables.signatures import is_r_data, statistical_format

# A file's kind shows within this many bytes.
HEAD = 1 << 16
OWN = re.compile(r'\s*\{\s*"format"\s*:\s*"treeviz"')
# A dict, perhaps assigned to a name or below comments, as a tutorial's script has it.
DICT = re.compile(r"(?:\s++|#.*+|//.*+)*+(?:\w++\s*+=\s*+)?(?=[{｛])")
JSON_LINES = re.compile(r"\{[^\n]*\}\r?\n\{")
DOT = re.compile(r"(?is)(?:\s++|(?://|#)[^\n]*+|/\*.*?\*/)*+(?:strict\s++)?(?:di)?graph\b[^{\n,;]*+\s*+\{")

# How XGBoost's and LightGBM's JSON start.
LIBRARY_JSON = re.compile(r'\{\s*"(learner|name)"\s*:\s*("tree"\s*,\s*"version"|\{\s*"attributes")')
RECORDS = re.compile(r"\s*\[\s*[{\"]")
PICKLE = re.compile(rb"\x80[\x02-\x05]|\(dp\d+\r?\n|ccopy_reg\r?\n|\}q[\x00\x01]")
PACKED = re.compile(rb"\x78[\x01\x9c\xda]|\x78\x5e[\x80-\xff]|\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x5d\x00\x00|\x04\x22\x4d\x18")
FIGURE = re.compile(rb"%PDF|\x89PNG|<\?xml[^>]*>\s*<(?:!DOCTYPE )?svg|<svg|(?i:<!doctype html)")

# Files that may hold a tree in a form that only their own program reads, each with what to pass instead.
UNREADABLE = {
    rb"\xac\xed\x00\x05": "is a serialised Java object; pass the tree as Weka prints it, or as DOT with -g",
    rb"PK\x03\x04.{26}outputViewer": "is SPSS's output; in the tree's dialog, choose Save, and export the model as XML",
    rb"\x08[\x01-\x20]\x12.*TreeEnsemble": "is an ONNX model; pass the model that it was converted from",
}
R_DATA = (
    "is in R's own format. In R, open it with readRDS or load, and then pass the file that "
    'capture.output(print(fit), file = "tree.txt") writes. For C5.0 write summary(fit), and for a forest export PMML'
)
UNTRUSTED = (
    "is a pickle, and reading one can run any code. If you trust it, add {trust}, or convert it in Python: "
    '`import joblib, treeviz` then `treeviz.from_model(joblib.load({path!r})).save("tree.json")`'
)
UNKNOWN = (
    "is not a model: not a library's model file, a nested dict or JSON, DOT, or a tree as R, C4.5, C5.0, Weka, Spark, "
    "export_text or treeviz prints it. If it is a table, learn a tree from it: `treeviz fit {path}`"
)


def open_path(path: PathLike, trust_pickle: bool = False) -> OpenedModel | Tree:
    """The model in a file or a folder that the user named. A pickle is opened only with `trust_pickle`.

    treeviz's own model.json gives a Tree, which needs no converting. What is no model at all raises NotAModel.
    """
    return _open_file(path, trust_pickle, is_found=False)


def open_found(path: PathLike) -> OpenedModel | Tree:
    """As `open_path`, for a file that was only found in a folder, and so may be settings with the shape of a tree.

    JSON in the textbook's notation also raises NotAModel, unless it has several splits or a condition, its answers are
    yes and no, or it is wrapped as {"tree": ...}.
    """
    return _open_file(path, trust_pickle=False, is_found=True)


def _open_file(path: PathLike, trust_pickle: bool, is_found: bool) -> OpenedModel | Tree:
    name = str(path)
    if Path(path).is_dir():
        from treeviz.importers.libraries.spark import model as spark

        with reading(name):
            if not Path(path, "metadata").is_dir():
                raise NotAModel("it is a folder, and not one that Spark saved a model in; name a model file")
            return spark.read(Path(path))
    data = read_file(path, storage.MAX_FILE_BYTES, ModelError).removeprefix(BOM_UTF8)
    if OWN.match(data[:HEAD].decode("latin-1")):
        return storage.decode(data, name)
    if not data.strip():
        raise NotAModel(f"{name} is empty")
    with reading(name):
        if opened := libraries.open_bytes(data):
            return opened
    _refuse_other_programs_files(data, name)
    if PICKLE.match(data) or PACKED.match(data):
        if trust_pickle is True:
            return _open_pickle(data, name)
        packed = "is compressed. Unpack it; or, if joblib wrote it, it " if PACKED.match(data) else ""
        raise ModelError(f"{name} {packed}{UNTRUSTED.format(path=name, trust=option('trust_pickle', True))}")
    if FIGURE.match(data[:HEAD]):
        raise NotAModel(f"{name} is a figure; pass the model that it was drawn from")
    if found := _open_text(decode_text(data, errors="replace")[0].decode(errors="replace"), name, is_found):
        return found
    raise NotAModel(f"{name} {UNKNOWN.format(path=name)}")


def _refuse_other_programs_files(data: bytes, name: str) -> None:
    if is_r_data(data):
        raise ModelError(f"{name} {R_DATA}")
    if form := statistical_format(data):
        raise NotAModel(f"{name} is a table of {form.program}, not a model; learn a tree from it: `treeviz fit {name}`")
    for start, advice in UNREADABLE.items():
        if re.match(start, data[:HEAD], re.DOTALL):
            raise ModelError(f"{name} {advice}")


def trusted_object(path: PathLike) -> Any:
    """The object in a pickle, or the path itself for any other file. The user must have said that they trust it."""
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
    model = _unpickled(data, name)
    held = getattr(model, "model", model)
    return held if isinstance(held, Tree) else open_object(model, name)


def _open_text(text: str, name: str, is_found: bool = False) -> OpenedModel | Tree | None:
    """The model in a text, or None if it is of no kind that treeviz reads."""
    text = text.removeprefix("\ufeff")
    if "\r" in text:
        text = re.sub(r"\r\r?\n|\r", "\n", text)
    if (start := DICT.match(text)) and not JSON_LINES.match(text[:HEAD]):
        return _open_dict(text[start.end() :], name, is_found)
    with reading(name):
        if opened := libraries.open_text(text):
            return opened
        if DOT.match(text[:HEAD]):
            from treeviz.importers.handmade.dot import model as dot

            return dot.read(text)
        if RECORDS.match(text) and (records := _json(text)) is not None:
            return libraries.open_document(records) or _open_handmade_json(text, is_found)
        return _open_printed(text)


def _open_dict(text: str, name: str, is_found: bool) -> OpenedModel | Tree:
    # Ours, with its keys in another order; storage also words the message if it is damaged.
    if re.search(r'"format"\s*:\s*"treeviz"', text):
        return storage.decode(text, name)
    document = _json(text)
    if document and isinstance(document.get("nodes"), list) and {"task", "features"} <= document.keys():
        return storage.decode(text, name)
    with reading(name):
        if document is not None:
            return libraries.open_document(document) or _open_handmade_json(text, is_found)
        if LIBRARY_JSON.match(text):
            raise ModelError("it is damaged or incomplete, since it is not valid JSON; save it again")
        from treeviz.importers.handmade.dicts import literals, nested

        document = literals.parse(text)
        # No program keeps its settings as Python prints them, but JSON with a comment or a last comma may be some.
        is_json = not re.match(r"""[^"]*?['‘“]""", text)
        return libraries.open_document(document) or nested.read(document, must_be_evident=is_found and is_json)


def _json(text: str) -> Any:
    """The value in a text, or None if it is not JSON that Python's parser takes."""
    try:
        return json.loads(text)
    except (ValueError, RecursionError):
        return None


def _open_handmade_json(text: str, is_found: bool) -> OpenedModel:
    from treeviz.importers.handmade.dicts import literals, nested

    # It is parsed again, since looking for repeated keys would slow down the libraries' large files.
    try:
        document = json.loads(text, object_pairs_hook=literals.without_repeats)
    except RecursionError:
        document = literals.parse(text)
    return nested.read(document, must_be_evident=is_found)


def _open_printed(text: str) -> OpenedModel | None:
    from treeviz.importers.handmade.printed import recognise as printed

    return printed.read(text)


def open_object(model: Any, name: str | None = None) -> OpenedModel:
    modules = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    with reading(name or describe(model)):
        if opened := libraries.open_object(model):
            return opened
        if isinstance(model, Mapping | list):
            from treeviz.importers.handmade.dicts import nested

            return libraries.open_document(model) or nested.read(model)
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
