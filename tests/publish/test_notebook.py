import re
from xml.etree import ElementTree

import nbformat
from nbclient import NotebookClient

import treeviz
from tests.awkward import FEATURE, chain, grown, write_awkward_table


def texts(html):
    return [text.text for text in ElementTree.fromstring(html).iter("{http://www.w3.org/2000/svg}text")]


def test_a_tree_an_explanation_and_a_comparison_display(data, tmp_path):
    cells = [
        f"import treeviz\ntable = {str(data / 'tennis.csv')!r}\ntree = treeviz.fit(table, algorithm='id3')\ntree",
        f"treeviz.fit({str(data / 'glasses.csv')!r}, algorithm='id3')",
        "treeviz.explain(tree, data=table)",
        "treeviz.compare(tree, treeviz.fit(table, algorithm='cart'), data=table)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, timeout=120, extra_arguments=["--HistoryManager.enabled=False"]).execute(cwd=tmp_path)
    assert [[output.output_type for output in cell.outputs] for cell in notebook.cells] == [["execute_result"]] * 4
    tree, chinese, explanation, comparison = shown = [cell.outputs[0].data["text/html"] for cell in notebook.cells]
    assert {"Outlook", "0.940", "0.247"} <= set(texts(tree))
    assert "是否戴眼镜" in texts(chinese)
    assert "Temperature" in explanation
    assert "ID3" in comparison
    assert "CART" in comparison
    # Nothing that one output could take from another: no ids, no scripts, and one name for one font.
    page = "".join(shown)
    assert not re.search(r"<script|<[^>]*\sid=", page)
    faces = set(re.findall(r'font-family:"([^"]+)";font-weight:(\d+);src:(url\([^)]*\))', page))
    assert len({face[:2] for face in faces}) == len(faces) > 2


def test_a_large_tree_folds_to_a_cell():
    for tree in (grown(2001), chain(5000)):
        html = tree._repr_html_()
        width, height = map(float, re.search(r'viewBox="0 0 (\S+) (\S+)"', html).groups())
        assert width <= 700
        assert height <= 600
        assert len(html) < 300_000
        assert f"of {len(tree.nodes):,} nodes are folded" in " ".join(texts(html))


def test_names_stay_text(tmp_path):
    assert FEATURE in texts(treeviz.fit(write_awkward_table(tmp_path / "table.csv"))._repr_html_())
