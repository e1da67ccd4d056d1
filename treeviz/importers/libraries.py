"""Telling which library's model a file or an object is. Each function gives None for what is no library's.

A reader is imported only once it is needed.
"""

import re
from collections.abc import Mapping
from typing import Any

from treeviz.errors import ModelError
from treeviz.importers.source import OpenedModel, is_a

LIGHTGBM = re.compile(r"tree\r?\nversion=")


def open_bytes(data: bytes) -> OpenedModel | None:
    """A binary or XML file, which must not be decoded as text first."""
    return None


def open_text(text: str) -> OpenedModel | None:
    """A text that is not one JSON object. Ask before reading it as anyone's DOT."""
    if LIGHTGBM.match(text):
        from treeviz.importers import lightgbm

        return lightgbm.from_text(text)
    return None


def open_document(document: Any) -> OpenedModel | None:
    """Parsed JSON, or a dict or a list in memory."""
    if not isinstance(document, Mapping):
        return None
    learner = document.get("learner")
    if isinstance(learner, Mapping) and "gradient_booster" in learner:
        from treeviz.importers import xgboost

        return xgboost.read(document)
    if "tree_info" in document and len(document) > 1:
        from treeviz.importers import lightgbm

        return lightgbm.from_dump(document)
    if "oblivious_trees" in document:
        raise ModelError("CatBoost models are not supported")
    return None


def open_object(model: Any) -> OpenedModel | None:
    libraries = {base.__module__.partition(".")[0] for base in type(model).__mro__}
    if "xgboost" in libraries and is_a(model, "Booster", "XGBModel"):
        from treeviz.importers import xgboost

        return xgboost.from_object(model)
    if "lightgbm" in libraries and is_a(model, "Booster", "LGBMModel"):
        from treeviz.importers import lightgbm

        return lightgbm.from_object(model)
    if "sklearn" in libraries and is_a(model, "BaseEstimator"):
        from treeviz.importers import sklearn

        return sklearn.read(model)
    if "pyspark" in libraries:
        raise ModelError('save it first, with model.save("folder"), and pass the folder')
    return None
