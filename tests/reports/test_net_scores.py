"""A score after C4.5's deduction has a name of its own."""

import pytest

import treeviz
from tests.reporting import prose


@pytest.fixture(scope="module")
def iris():
    from sklearn.datasets import load_iris

    found = load_iris()
    return dict(zip(["sl", "sw", "pl", "pw"], found.data.T, strict=True)) | {"kind": found.target_names[found.target]}


# At node 2 the test parts 49 + 5 rows from 1 + 45: a gain of 0.690 over a split information of 0.995.
# It is one of 14 cuts, so the deduction is log2(14) / 100, which leaves 0.652.
@pytest.mark.parametrize(
    ("lang", "plain", "net"), [("en", "gain ratio", "net gain ratio"), ("zh", "增益率", "扣除后增益率")]
)
def test_the_two_gain_ratios_have_two_names(iris, lang, plain, net):
    tree = treeviz.fit(iris)
    cards = str(treeviz.show(tree, lang=lang))
    assert plain in cards and "0.693" in cards and net not in cards
    text = prose(treeviz.explain(tree, iris, 2, lang=lang))
    assert "NetGainRatio(D, pw) = 0.652/0.995 = 0.655" in text
    assert (f"the largest {net}, 0.655" if lang == "en" else f"{net}最大") in text
    assert net in str(treeviz.chart("candidates", tree, iris, node=2, lang=lang))
