"""Exact reading never makes one value of two texts."""

import pandas as pd
import pytest

from treeviz.sklearn import TreeClassifier


@pytest.mark.parametrize("codes", [["1.1", "1.10", "2"], ["1000", "1E3", "7"], ["5", "5.0", "6"]], ids=str)
def test_texts_of_one_number_stay_apart_in_an_estimator(codes):
    table, y = pd.DataFrame({"code": codes * 4}), [0, 1, 2] * 4
    fitted = TreeClassifier("id3").fit(table, y)
    assert fitted.predict(table).tolist() == y


def test_other_numbers_in_text_are_cut_as_numbers():
    fitted = TreeClassifier("id3").fit(pd.DataFrame({"size": ["1.5", "2.5", "8.5", "9.5"]}), [0, 0, 1, 1])
    assert fitted.tree_.root.threshold == 5.5
