"""A message names an option as the user would type it."""

import pytest

import treeviz

CASES = [
    ("v,y\n1,a\n2,b\n-inf,a\n", "missing='-inf'", "--missing '-inf'"),
    ("ID,y\n1,a\n2,b\nabout 3,a\n4,b\n", "categorical='ID'", "--categorical ID"),
    ("v,y\n01/02/2024,a\n03/04/2024,b\n", "date_order='dmy'", "--date-order dmy"),
    ("v,w,y\n1,2,a\n3,4\n5,6,b\n7,8,a\n", "ragged='pad'", "--ragged pad"),
]


@pytest.mark.parametrize(("text", "keyword", "flag"), CASES)
def test_python_reads_the_keyword_and_the_command_the_flag(tmp_path, cli, text, keyword, flag):
    (path := tmp_path / "table.csv").write_text(text)
    with pytest.raises(treeviz.TreevizError) as caught:
        treeviz.fit(path)
    assert keyword in str(caught.value) and " --" not in str(caught.value)
    assert flag in cli("fit", path).err


def test_a_marker_that_begins_with_a_dash_is_taken_as_the_message_gives_it(tmp_path, cli):
    (path := tmp_path / "table.csv").write_text(CASES[0][0])
    assert cli("fit", path, "--missing", "-inf").code == 0
