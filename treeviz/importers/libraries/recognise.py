"""Telling which library's model a file or an object is. Each function gives None for what is no library's.

A reader is imported only once it is needed.
"""

import re
from collections.abc import Mapping
from typing import Any

from treeviz.errors import ModelError
from treeviz.files import decode_text
from treeviz.importers.common.checked import parsed_json
from treeviz.importers.common.source import OpenedModel, is_a

# A file's kind shows within this many bytes.
HEAD = 1 << 16
LIGHTGBM = re.compile(r"tree\r?\nversion=")
XGBOOST_DUMP = re.compile(r"\s*+(?:booster\[\d+\]:\s++)?0:(?:\[|leaf=)")
XGBOOST_NODE = re.compile(r'\s*+\{\s*+"nodeid"')
XGBOOST_LIST = re.compile(r'\s*+\[\s*+(?:"\s*+)?(?:\{\s*+\\?"nodeid|0:(?:\[|leaf=))')
XGBOOST_DOT = re.compile(
    r'\s*+digraph \{[^"]*+(?:"[^"]*+"[^"]*+){0,20}?(?<=0 \[ label=)"(?:leaf=|[^"]*+"[^>]*+> \d+ \[label="(?:yes|no))'
)
UBJSON = re.compile(rb"\{[LlIiU][\x00-\x1f]")
PMML = r"\s*+(?:<\?.*?\?>\s*+|<!--.*?-->\s*+)*+<(?:!DOCTYPE\s++)?(?:\w++:)?PMML\b"


def open_bytes(data: bytes) -> OpenedModel | None:
    """A binary or XML file, which must not be decoded as text first."""
    if UBJSON.match(data):
        from treeviz.importers.libraries.xgboost import model as xgboost

        return xgboost.from_ubjson(data)
    if re.match(PMML.encode(), data[:HEAD], re.DOTALL):
        from treeviz.importers.libraries.pmml import model as pmml

        # The XML parser knows UTF-8 and single-byte encodings alone.
        if declared := re.match(rb"[^>]*encoding=.((?i:gb|big5|euc|shift|ms9|cp9)[\w-]*)", data[:200]):
            return pmml.read(decode_text(data, declared[1].decode(), "replace")[0].decode().lstrip())
        return pmml.read(data.lstrip())
    if data.startswith(b"CBM1"):
        from treeviz.importers.libraries import catboost

        return catboost.from_binary(data)
    if data.startswith(b"binf"):
        raise ModelError('it is in XGBoost\'s old binary format; have XGBoost 3.0 or older save it as "model.json"')
    return None


def open_text(text: str) -> OpenedModel | None:
    """A text that is not one JSON object. Ask before reading it as anyone's DOT."""
    head = text[:HEAD]
    if LIGHTGBM.match(head):
        from treeviz.importers.libraries.lightgbm import model as lightgbm

        return lightgbm.from_text(text)
    if re.match(PMML, head, re.DOTALL):
        from treeviz.importers.libraries.pmml import model as pmml

        return pmml.read(text.lstrip())
    if XGBOOST_LIST.match(head):
        return open_document(parsed_json(text))
    if XGBOOST_DUMP.match(head) or XGBOOST_DOT.match(head):
        from treeviz.importers.libraries.xgboost import dumps as xgboost_dumps

        return xgboost_dumps.from_text(text) if XGBOOST_DUMP.match(head) else xgboost_dumps.from_dot(text)
    return None


def open_document(document: Any) -> OpenedModel | None:
    """Parsed JSON, or a dict or a list in memory."""
    members = document if isinstance(document, list) else [document]
    if members and _is_dumped(members[0]):
        from treeviz.importers.libraries.xgboost import dumps as xgboost_dumps

        return xgboost_dumps.from_list(members)
    if not isinstance(document, Mapping):
        return None
    learner = document.get("learner")
    if isinstance(learner, Mapping) and "gradient_booster" in learner:
        from treeviz.importers.libraries.xgboost import model as xgboost

        return xgboost.read(document)
    if "tree_info" in document and len(document) > 1:
        from treeviz.importers.libraries.lightgbm import model as lightgbm

        return lightgbm.from_dump(document)
    if "oblivious_trees" in document or ("features_info" in document and "trees" in document):
        from treeviz.importers.libraries import catboost

        return catboost.read(document)
    return None


def _is_dumped(tree: Any) -> bool:
    if isinstance(tree, str):
        return bool(XGBOOST_DUMP.match(tree) or XGBOOST_NODE.match(tree))
    return isinstance(tree, Mapping) and "nodeid" in tree and ("leaf" in tree or "yes" in tree)


def open_object(model: Any) -> OpenedModel | None:
    libraries = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    if "xgboost" in libraries and is_a(model, "Booster", "XGBModel"):
        from treeviz.importers.libraries.xgboost import model as xgboost

        return xgboost.from_object(model)
    if "lightgbm" in libraries and is_a(model, "Booster", "LGBMModel"):
        from treeviz.importers.libraries.lightgbm import model as lightgbm

        return lightgbm.from_object(model)
    if "catboost" in libraries and is_a(model, "CatBoost"):
        from treeviz.importers.libraries import catboost

        return catboost.from_object(model)
    if "econml" in libraries:
        from treeviz.importers.libraries import econml

        return econml.read(model)
    if "graphviz" in libraries and is_a(model, "Source"):
        return open_text(model.source)
    if isinstance(model, list):
        return open_document(model)
    if "sklearn" in libraries and is_a(model, "BaseEstimator"):
        from treeviz.importers.libraries.sklearn import model as sklearn

        return sklearn.read(model)
    if "pyspark" in libraries:
        raise ModelError('save it first, with model.save("folder"), and pass the folder')
    return None
