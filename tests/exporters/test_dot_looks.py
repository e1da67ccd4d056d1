"""Our DOT in Graphviz users' hands."""

import json
import shutil
import subprocess

import pytest

import treeviz
from treeviz.exporters import dot
from treeviz.figure.content import StyledTree
from treeviz.options.style import Style

needs_dot = pytest.mark.skipif(not shutil.which("dot"), reason="needs Graphviz")


def laid_out(source):
    return json.loads(subprocess.run(["dot", "-Tjson0"], input=source.encode(), capture_output=True, check=True).stdout)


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


@needs_dot
def test_defaults_apply_and_a_cluster_has_no_legend(tennis):
    graph = treeviz.to_graphviz(tennis)
    graph.node_attr["color"], graph.edge_attr["color"] = "red", "green"
    with graph.subgraph(name="cluster_a") as cluster:
        cluster.node("n1")
    drawn = laid_out(graph.source)
    objects = {one["name"]: one for one in drawn["objects"]}
    assert "PlayTennis" in drawn["label"] and not objects["cluster_a"].get("label")
    assert (objects["n0"]["color"], {edge["color"] for edge in drawn["edges"]}) == ("red", {"green"})


@needs_dot
def test_a_clusters_label_keeps_the_legend_and_the_graphs_replaces_it(tennis):
    graph = treeviz.to_graphviz(tennis)
    with graph.subgraph(name="cluster_a") as cluster:
        cluster.attr(label="Sunny days")
        cluster.node("n1")
    assert "PlayTennis" in laid_out(graph.source)["label"]
    graph.attr(fontsize="20", label="Mine")
    assert laid_out(graph.source)["label"] == "Mine"


@needs_dot
def test_siblings_are_level_and_edges_leave_the_foot(tennis):
    drawn = laid_out(treeviz.to_dot(tennis))
    middles = [float(one["pos"].split(",")[1]) for one in drawn["objects"]]
    halves = [float(one["height"]) * 36 for one in drawn["objects"]]
    tops = [middles[node] + halves[node] for node in (1, 4, 5)]
    assert max(tops) - min(tops) < 1
    for edge in drawn["edges"]:
        assert float(edge["pos"].split()[0].split(",")[1]) <= middles[edge["tail"]] - halves[edge["tail"]] + 1
