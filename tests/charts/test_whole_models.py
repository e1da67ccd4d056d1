import lightgbm
import numpy as np
import pytest
import xgboost
from sklearn import ensemble
from sklearn.metrics import confusion_matrix

import treeviz
from tests.reading import svg_texts
from treeviz.charts.canvas import chart_words
from treeviz.model.ensemble import Importance

RNG = np.random.default_rng(0)
X = RNG.normal(size=(300, 4))
Y = np.digitize(X[:, 0] + X[:, 1] * X[:, 2] + RNG.normal(size=300), [-0.7, 0.7])
MODELS = [
    ensemble.RandomForestClassifier(7, max_depth=3, random_state=0),
    ensemble.GradientBoostingClassifier(n_estimators=4, random_state=0),
    xgboost.XGBClassifier(n_estimators=4, max_depth=3, n_jobs=1),
    lightgbm.LGBMClassifier(n_estimators=4, verbose=-1, n_jobs=1),
]


@pytest.fixture(scope="module", params=MODELS, ids=lambda model: type(model).__name__)
def model(request):
    return request.param.fit(X, Y)


@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_the_confusion_matrix_is_the_whole_models(model):
    chart = treeviz.chart("confusion", model, X, y=Y)
    cells = [[int(cell) for cell in line.split()[1:]] for line in str(chart).splitlines()[3:]]
    assert cells == confusion_matrix(Y, model.predict(X)).tolist()
    assert any("trees together" in text for text in svg_texts(chart.export("svg")))


def test_the_importances_are_the_librarys(model):
    lines = str(treeviz.chart("importances", model, feature_names=list("abcd"))).splitlines()
    shares = dict(line.rstrip("%").split() for line in lines[3:])
    wanted = 100 * model.feature_importances_ / model.feature_importances_.sum()
    assert [float(shares[name]) for name in "abcd"] == pytest.approx(wanted, abs=0.051)


def test_a_member_is_charted_when_asked_for_and_says_so(caplog):
    forest = MODELS[0].fit(X, Y)
    chart = treeviz.chart("importances", forest, tree=2)
    assert f"{forest.estimators_[2].feature_importances_.max():.1%}" in str(chart)
    assert "tree 2 of 7" in " ".join(svg_texts(chart.export("svg")))
    assert "tree 0 of 7" in str(treeviz.chart("regions", forest, X, y=Y))
    assert "this is tree 0 alone" in caplog.text


def test_a_table_is_not_silently_ignored(caplog):
    treeviz.chart("importances", MODELS[0].fit(X, Y), X)
    assert "no effect on a whole model's importances" in caplog.text


@pytest.mark.parametrize("lang", ["en", "zh"])
def test_every_kind_of_importance_has_its_own_caption(lang):
    words = chart_words(treeviz.chart("importances", MODELS[0].fit(X, Y), lang=lang)._styled)
    assert len({words[f"model {kind}"] for kind in Importance.__args__}) == len(Importance.__args__)
