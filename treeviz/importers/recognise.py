"""Telling what kind of model a file or an object is. Each reader is imported only once it is needed."""

import json
import os
import re
from codecs import BOM_UTF8
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from treeviz.errors import ModelError
from treeviz.files import PathLike, decode_text, read_file
from treeviz.importers.source import OpenedModel, is_a, reading, single
from treeviz.model import storage
from treeviz.model.tree import Tree

# A file's kind shows within this many bytes.
HEAD = 1 << 16
OWN = re.compile(r'\s*\{\s*"format"\s*:\s*"treeviz"')
# A dict, perhaps assigned to a name or below comments, as a tutorial's script has it.
DICT = re.compile(r"(?:\s++|#.*+)*+(?:\w++\s*+=\s*+)?(?=\{)")
JSON_LINES = re.compile(r"\{[^\n]*\}\r?\n\{")
DOT = re.compile(r"(?is)(?:\s++|(?://|#)[^\n]*+|/\*.*?\*/)*+(?:strict\s++)?(?:di)?graph\b[^{\n,;]*+\s*+\{")
LIGHTGBM = re.compile(r"tree\r?\nversion=")

PICKLE = (
    "is a pickle, and reading one can run any code. If you trust it, convert it in Python: "
    '`import joblib, treeviz` then `treeviz.from_model(joblib.load({path!r})).save("tree.json")`'
)
SAVE_JSON = 'save it as JSON in Python: `xgboost.Booster(model_file={path!r}).save_model("booster.json")`'
TABLE = "is not a model. If it is a table, learn a tree from it: `treeviz fit {path}`"
REFUSED = {
    rb"\x80[\x02-\x05]|\(dp\d+\r?\n|ccopy_reg\r?\n|\}q[\x00\x01]": PICKLE,
    rb"\x78[\x01\x9c\xda]|\x78\x5e[\x80-\xff]|\x1f\x8b|BZh\d1AY|\xfd7zXZ|\x5d\x00\x00|\x04\x22\x4d\x18": (
        "is compressed. Unpack it; or, if joblib wrote it, it " + PICKLE
    ),
    rb"\{[LlIiU][\x00-\x1f]|binf": "is in XGBoost's binary format; " + SAVE_JSON,
    rb"(?:booster\[0\]:\s+)?0:(?:\[|leaf=)|\[\s*\"?\s*\{\s*\\?\"nodeid": (
        "is an XGBoost dump, which lacks the objective and the classes; pass the file that save_model writes"
    ),
    rb"\xac\xed\x00\x05": "is a serialised Java object; have Weka print the tree as DOT, with -g",
    rb"CBM1": "is a CatBoost model, which is not supported",
    rb"(?s).{0,400}<PMML": "is PMML, which is not supported",
    rb"\|--- ": "is export_text's output, which is not supported; pass the model, or export_graphviz's DOT",
    rb"%PDF|\x89PNG|<\?xml[^>]*>\s*<(?:!DOCTYPE )?svg|<svg|(?i:<!doctype html)": (
        "is a figure; pass the model that it was drawn from"
    ),
}


def open_path(path: PathLike) -> OpenedModel | Tree:
    """A Tree for treeviz's own model.json, which needs no converting."""
    name = str(path)
    if Path(path).is_dir():
        from treeviz.importers import spark

        with reading(name):
            if not Path(path, "metadata").is_dir():
                raise ModelError("it is a folder, and not one that Spark saved a model in; name a model file")
            return spark.read(Path(path))
    data = read_file(path, storage.MAX_FILE_BYTES, ModelError).removeprefix(BOM_UTF8)
    if OWN.match(data[:HEAD].decode("latin-1")):
        return storage.decode(data, name)
    if not data.strip():
        raise ModelError(f"{name} is empty")
    for signature, message in REFUSED.items():
        if re.match(signature, data[:HEAD]):
            raise ModelError(f"{name} {message.format(path=name)}")
    text, _ = decode_text(data, errors="replace")
    return _open_text(text.decode(errors="replace"), name)


def _open_text(text: str, name: str) -> OpenedModel | Tree:
    if (start := DICT.match(text)) and not JSON_LINES.match(text[:HEAD]):
        text = text[start.end() :]
        # Ours, with its keys in another order; storage also words the message if it is damaged.
        if re.search(r'"format"\s*:\s*"treeviz"', text):
            return storage.decode(text, name)
        with reading(name):
            document = _parse(text)
        if isinstance(document.get("nodes"), list) and "task" in document:
            return storage.decode(text, name)
        with reading(name):
            return _open_document(document)
    with reading(name):
        if source := _open_dot_or_lightgbm(text):
            return source
    raise ModelError(f"{name} {TABLE.format(path=name)}")


def _open_dot_or_lightgbm(text: str) -> OpenedModel | None:
    if LIGHTGBM.match(text):
        from treeviz.importers import lightgbm

        return lightgbm.from_text(text)
    if DOT.match(text[:HEAD]):
        from treeviz.importers import dot

        return dot.read(text)
    return None


def _parse(text: str) -> Any:
    try:
        return json.loads(text)
    except (ValueError, RecursionError) as cause:
        if isinstance(cause, ValueError) and re.match(r'\{\s*"(learner|name)"\s*:\s*("tree"|\{\s*"attributes")', text):
            raise
        from treeviz.importers import literals

        return literals.parse(text)


def _open_document(document: Mapping[Any, Any]) -> OpenedModel:
    learner = document.get("learner")
    if isinstance(learner, Mapping) and "gradient_booster" in learner:
        from treeviz.importers import xgboost

        return xgboost.read(document)
    if "tree_info" in document and len(document) > 1:
        from treeviz.importers import lightgbm

        return lightgbm.from_dump(document)
    if "oblivious_trees" in document:
        raise ModelError("CatBoost models are not supported")
    from treeviz.importers import nested

    return single(nested.read(document))


def open_object(model: Any) -> OpenedModel:
    libraries = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    with reading(describe(model)):
        if isinstance(model, Mapping):
            return _open_document(model)
        if "xgboost" in libraries and is_a(model, "Booster", "XGBModel"):
            from treeviz.importers import xgboost

            return xgboost.from_object(model)
        if "lightgbm" in libraries and is_a(model, "Booster", "LGBMModel"):
            from treeviz.importers import lightgbm

            return lightgbm.from_object(model)
        if "sklearn" in libraries and is_a(model, "BaseEstimator"):
            from treeviz.importers import sklearn

            return sklearn.read(model)
        if libraries & {"pydot", "pydotplus", "graphviz"}:
            from treeviz.importers import dot

            return dot.read(model.source if "graphviz" in libraries else model.to_string())
        if "pyspark" in libraries:
            raise ModelError('save it first, with model.save("folder"), and pass the folder')
        if libraries & {"pandas", "polars", "numpy"}:
            raise ModelError("it is a table, not a model; treeviz.fit learns a tree from it")
        raise ModelError("it is not a scikit-learn, XGBoost or LightGBM tree model, a nested dict or a DOT graph")


def open_string(text: str) -> OpenedModel | Tree | None:
    """The model in a string that is one, such as `export_graphviz` returns; None for what may be a path."""
    is_model = DOT.match(text[:HEAD]) or LIGHTGBM.match(text) or re.match(r"\s*\{[^:]*:", text)
    return _open_text(text, describe(text)) if is_model and not os.path.lexists(text) else None


def describe(model: Any) -> str:
    """What a message calls a model that is not a file."""
    return "the text" if isinstance(model, str) else f"the {type(model).__name__}"
