"""Our DOT in Graphviz users' hands."""

import json
import subprocess
from itertools import combinations, product

import pytest

import treeviz
from tests.awkward import grown
from treeviz.errors import ModelError
from treeviz.exporters import dot
from treeviz.figure.content import StyledTree
from treeviz.options.style import Style
from treeviz.outcomes.kinds import outcome_of


def laid_out(source, engine="dot"):
    done = subprocess.run(["dot", f"-K{engine}", "-Tjson0"], input=source.encode(), capture_output=True, check=True)
    return json.loads(done.stdout)


def plain(tree):
    styled = StyledTree(tree.model, Style(cards="plain"))
    return dot.to_graphviz(dot.Writer(styled).graph(styled.views.view(styled.scope))).source


@pytest.mark.filterwarnings("ignore:.*setParseAction")
def test_the_plain_look_is_a_short_line_for_each_node_and_edge(tennis):
    source = plain(tennis)
    assert len(source) < 2500 and "<" not in source
    assert (len(source.splitlines()), source.count("shape=ellipse")) == (5 + 8 + 7, 5)
    assert r'"Outlook?\nsamples = 14\nNo: 5, Yes: 9\nentropy = 0.940\ngain = 0.247\ngain ratio = 0.156"]' in source
    assert [node.counts for node in treeviz.from_model(source).nodes] == [node.counts for node in tennis.nodes]


def test_defaults_apply_and_a_cluster_has_no_legend(tennis):
    graph = treeviz.to_graphviz(tennis)
    graph.node_attr["color"], graph.edge_attr["color"] = "red", "green"
    with graph.subgraph(name="cluster_a") as cluster:
        cluster.node("n1")
    drawn = laid_out(graph.source)
    objects = {one["name"]: one for one in drawn["objects"]}
    assert "PlayTennis" in drawn["label"] and not objects["cluster_a"].get("label")
    assert (objects["n0"]["color"], {edge["color"] for edge in drawn["edges"]}) == ("red", {"green"})


def test_a_clusters_label_keeps_the_legend_and_the_graphs_replaces_it(tennis):
    graph = treeviz.to_graphviz(tennis)
    with graph.subgraph(name="cluster_a") as cluster:
        cluster.attr(label="Sunny days")
        cluster.node("n1")
    assert "PlayTennis" in laid_out(graph.source)["label"]
    graph.attr(fontsize="20", label="Mine")
    assert laid_out(graph.source)["label"] == "Mine"


@pytest.fixture(scope="module")
def bushy():
    return grown(21)


def box_of(node):
    """The middle, and half the width and the height."""
    return (*map(float, node["pos"].split(",")), float(node["width"]) * 36, float(node["height"]) * 36)


def overlap(one, other):
    return abs(one[0] - other[0]) < one[2] + other[2] and abs(one[1] - other[1]) < one[3] + other[3]


def test_siblings_are_level(tennis):
    boxes = list(map(box_of, laid_out(treeviz.to_dot(tennis))["objects"]))
    tops = [boxes[node][1] + boxes[node][3] for node in (1, 4, 5)]
    assert max(tops) - min(tops) < 1


@pytest.mark.parametrize("layout", ["down", "right"])
@pytest.mark.parametrize(("rankdir", "axis", "sign"), [("TB", 1, -1), ("BT", 1, 1), ("LR", 0, 1), ("RL", 0, -1)])
def test_edges_run_straight_on_in_every_rank_direction(bushy, layout, rankdir, axis, sign):
    graph = treeviz.to_graphviz(bushy, layout=layout)
    graph.attr(rankdir=rankdir)
    drawn = laid_out(graph.source)
    boxes = list(map(box_of, drawn["objects"]))
    for edge in drawn["edges"]:
        way = [sign * float(point.split(",")[axis]) for point in edge["pos"].split() if not point.startswith("e")]
        assert sign * boxes[edge["tail"]][axis] < min(way) and max(way) < sign * boxes[edge["head"]][axis]


@pytest.mark.parametrize("cards", [None, "plain"])
@pytest.mark.parametrize("engine", ["neato", "twopi"])
def test_engines_without_ranks_keep_cards_and_labels_apart(bushy, engine, cards):
    drawn = laid_out(treeviz.to_dot(bushy, cards=cards), engine)
    boxes = list(map(box_of, drawn["objects"]))
    labels = [(*map(float, edge["lp"].split(",")), 10, 5) for edge in drawn["edges"]]
    assert not any(overlap(*pair) for pair in (*combinations(boxes, 2), *product(boxes, labels)))
    # Scaling the picture up would part them too, and leave nothing to read.
    width, height = map(float, drawn["bb"].split(",")[2:])
    assert sum(4 * box[2] * box[3] for box in boxes) > 0.04 * width * height


def test_a_long_condition_has_its_feature_on_a_line_of_its_own_and_reads_back():
    tree = treeviz.from_model({"years at this address": {"<= 12.5": {"b": {"x": "p", "y": "q"}}, "> 12.5": "q"}})
    source = treeviz.to_dot(tree)
    assert r'label=" years at this address \n ≤ 12.5 "' in source
    assert treeviz.show(source, "dict") == treeviz.show(tree, "dict")


STYLED = """digraph { rankdir=LR; a [label="size", color=red]; b [label="no"]; c [label="yes"];
a -> b [label="<4"]; a -> c [label=">=4"]; }"""


def test_styling_that_is_not_kept_is_reported(tennis, caplog):
    caplog.set_level("INFO", "treeviz")
    treeviz.render(STYLED, format="svg")
    assert "not its styling (rankdir, color)" in caplog.text
    for source in (STYLED, plain(tennis).replace("n4 [", "n4 [color=red "), treeviz.to_dot(tennis), tennis):
        caplog.clear()
        treeviz.render(source, format="svg", engine="graphviz")
        warned = [record.message for record in caplog.records if record.levelname == "WARNING"]
        assert ["rankdir are not kept" in message for message in warned] == [True] * (source is not tennis)


SHIPS = {"kind": list("ab" * 20), "months": [1000.0] * 40, "y": [1, 5] * 20}


@pytest.mark.parametrize("cards", [None, "plain"])
def test_medians_and_rates_read_back_as_what_they_are(cards):
    medians = treeviz.fit(SHIPS, ignore="months", task="regression", criterion="absolute-error")
    back = treeviz.from_model(treeviz.to_dot(medians, cards=cards))
    assert [outcome_of(back.model).median(node) for node in back.model.nodes[1:]] == [1, 5]
    rates = treeviz.from_model(treeviz.to_dot(treeviz.fit(SHIPS, exposure="months"), cards=cards))
    assert list(rates.predict({"kind": ["a", "b"]})) == pytest.approx([0.001, 0.005], rel=0.05)
    assert "CI" not in str(rates)


@pytest.mark.parametrize("cards", [None, "plain"])
def test_a_survival_tree_is_refused_and_not_read_as_another_kind(cards):
    tree = treeviz.fit({"kind": list("ab" * 20), "days": [10, 90] * 20, "died": [1, 1, 1, 0] * 10}, time="days")
    with pytest.raises(ModelError, match="too little of survival trees"):
        treeviz.from_model(treeviz.to_dot(tree, cards=cards))
