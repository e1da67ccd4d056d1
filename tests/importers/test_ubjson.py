import json

import numpy as np
import pytest
import xgboost

from treeviz.errors import ModelError
from treeviz.importers.libraries.xgboost import ubjson

WHOLE = b"{i\x01a[$I#i\x02\x01\x00\xff\xffi\x01b[#U\x02TSi\x03\xe6\x98\xafi\x01c[Zd\x3f\xc0\x00\x00]}"


def test_each_kind_of_value():
    assert ubjson.decode(WHOLE) == {"a": [256, -1], "b": [True, "是"], "c": [None, 1.5]}


def test_a_file_cut_anywhere_is_refused():
    for size in range(len(WHOLE)):
        with pytest.raises(ModelError, match="cut short"):
            ubjson.decode(WHOLE[:size])


def test_it_holds_what_xgboost_writes_as_json():
    X = np.random.default_rng(0).normal(size=(50, 3))
    booster = xgboost.train({"max_depth": 3}, xgboost.DMatrix(X, X[:, 0]), 2)
    as_json = json.loads(booster.save_raw("json"), parse_float=lambda text: float(np.float32(text)))
    assert ubjson.decode(bytes(booster.save_raw("ubj"))) == as_json
