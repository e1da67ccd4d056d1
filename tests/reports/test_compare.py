import io
from xml.etree import ElementTree

import pytest
from hypothesis import given, settings

import treeviz
from tests.reading import MM, pdf_pages, pdf_text, svg_texts
from tests.reporting import assert_printable, columns, noisy, prose, with_id
from tests.trees import chain, trees


@pytest.fixture(scope="module")
def both(data):
    return [treeviz.fit(with_id(data), algorithm=name, categorical="ID") for name in ("id3", "c45")]


def groups(svg, role):
    return [one for one in ElementTree.fromstring(svg).iterfind(".//{*}g") if one.get("class") == f"treeviz-{role}"]


def test_an_id_parts_id3_from_c45_at_the_root(both, data):
    found = treeviz.compare(*both, with_id(data))
    text = prose(found)
    assert found.partings == [(0, 0)]
    assert "Nodes 15 8 Leaves 14 5 Depth 1 2" in text
    assert "node 0 tests ID node 0 tests Outlook" in text
    assert "ID3: ID wins with the largest gain, 0.940" in text
    assert "ID, with a gain of 0.940 and a gain ratio of 0.247, is not allowed" in text


def test_the_command_prints_the_table_and_draws_both(cli, both, tmp_path):
    for tree, name in zip(both, ("a.json", "b.json"), strict=True):
        tree.save(name)
    row = ["--row", "ID=D1", "--row", "Outlook=Sunny", "--row", "Humidity=High"]
    done = cli("compare", "a.json", "b.json", *row, "-o", "both.svg", "-o", "both.png")
    assert "ID --(D1)--> No" in done.out
    assert "Outlook --(Sunny)--> Humidity --(High)--> No" in done.out
    svg = (tmp_path / "both.svg").read_bytes()
    assert {"ID3", "C4.5", "ID = D14", "Outlook = Overcast"} <= set(svg_texts(svg))
    assert [badge.get("data-node") for badge in groups(svg, "parting")] == ["0", "0"]


def test_accuracy_and_agreement(data):
    table = columns(data / "tennis.csv")
    stump, full = (treeviz.fit(table, algorithm="id3", max_depth=depth) for depth in (1, None))
    found = treeviz.compare(stump, full, io.StringIO((data / "tennis.csv").read_text()), row=9)
    assert [own.correct for own in found.scores] == [10, 14]
    assert found.agreement == 10 / 14
    assert found.partings == [(1, 1), (3, 5)]
    assert "Outlook --(Sunny)--> Humidity --(Normal)--> Yes" in str(found)
    assert "depth limit of 1" in prose(found)
    del table["PlayTennis"]
    unlabelled = treeviz.compare(stump, full, table)
    assert (unlabelled.scores, unlabelled.agreement) == (None, 10 / 14)


def test_branch_and_class_order_do_not_part_trees(data):
    table = columns(data / "tennis.csv")
    backwards = treeviz.fit({name: cells[2:] + cells[:2] for name, cells in table.items()})
    found = treeviz.compare(treeviz.fit(table, algorithm="id3"), backwards, table)
    assert (found.partings, found.agreement) == ([], 1)


def test_thresholds_in_one_gap_are_mentioned_but_do_not_part_trees():
    table = {"x": [1, 2, 3, 4, 11, 12, 13, 14], "y": list("aaaabbbb")}
    found = treeviz.compare(treeviz.fit(table), treeviz.fit(table, algorithm="id3"))
    assert found.partings == []
    assert "such as x ≤ 4 and x ≤ 7," in prose(found)
    other = treeviz.fit(table | {"y": list("aabbbbbb")}, algorithm="id3")
    assert treeviz.compare(treeviz.fit(table), other).partings == [(0, 0)]


def test_a_row_may_have_a_column_that_one_tree_lacks(both, data):
    found = treeviz.compare(both[0], treeviz.fit(data / "tennis.csv"), row={"ID": "D3", "Outlook": "Overcast"})
    assert "Outlook --(Overcast)--> Yes" in str(found)
    with pytest.raises(treeviz.TreevizError, match="no column 'Sky'"):
        treeviz.compare(*both, row={"Sky": "blue"})


def test_a_class_has_one_colour_though_only_one_tree_has_the_others():
    few = treeviz.fit({"x": list("pq"), "y": ["b", "c"]}, algorithm="id3")
    many = treeviz.fit({"x": list("pqr"), "y": ["b", "c", "a"]}, algorithm="id3")
    fills = {}
    for leaf in groups(treeviz.compare(few, many).export("svg"), "leaf"):
        fills.setdefault(leaf.find("{*}text").text, []).append(leaf.find("{*}rect").get("fill"))
    assert {name: (len(own), len(set(own))) for name, own in fills.items()} == {"a": (1, 1), "b": (2, 1), "c": (2, 1)}
    assert len({own[0] for own in fills.values()}) == 3


@pytest.mark.parametrize(("width", "lang"), [(85, "en"), (170, "zh")])
def test_the_figure_keeps_its_width_and_is_fit_to_print(both, data, width, lang):
    pdf = treeviz.compare(*both, with_id(data), 1, width=f"{width}mm", lang=lang).export("pdf")
    assert next(pdf_pages(pdf)).width == pytest.approx(width * MM, abs=0.1)
    assert_printable(pdf)


def test_large_trees_fold_and_say_so(caplog):
    found = treeviz.compare(chain(5000), chain(4000), height="90mm")
    assert found.partings == [(8000, 8000)]
    assert "nodesarefolded" in pdf_text(found.export("pdf"))
    assert "folded" in caplog.text


@settings(max_examples=12)
@given(trees(6), trees(6))
def test_any_two_trees_stay_apart_and_on_the_page(first, second):
    (page,) = treeviz.compare(first, second)._pair.figure()[0].pages
    cards = [one for one in page.groups if one.role in ("split", "leaf", "fold")]
    for at, one in enumerate(cards):
        assert 0 <= one.x <= page.width - one.width
        assert 0 <= one.y <= page.height - one.height
        for other in cards[:at]:
            across = min(one.x + one.width, other.x + other.width) - max(one.x, other.x)
            assert min(across, min(one.y + one.height, other.y + other.height) - max(one.y, other.y)) < 0.01
    assert treeviz.compare(first, first).partings == []


def test_regression_trees_compare_only_with_their_kind(both):
    table = noisy()
    deep, shallow = (treeviz.fit(table, target="a", max_depth=depth) for depth in (3, 1))
    found = treeviz.compare(deep, shallow, table, labels=["deep", "shallow"])
    assert found.scores[0].rmse == treeviz.score(deep, table).rmse
    assert "<svg" in found._repr_html_()
    with pytest.raises(treeviz.TreevizError, match="classes and the other numbers"):
        treeviz.compare(both[0], deep)
