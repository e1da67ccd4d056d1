import io
import os
import sys

import pytest

from treeviz.errors import OptionError, OutputError
from treeviz.files import decode_text, read_toml, refuse_overwrite


def test_the_file_behind_standard_input_is_not_overwritten(tmp_path, monkeypatch):
    table, other = tmp_path / "table.txt", tmp_path / "other.txt"
    table.write_text("a,b\n")
    other.write_text("old")
    with table.open() as stream:
        monkeypatch.setattr(sys, "stdin", stream)
        refuse_overwrite([other], ["-"])
        refuse_overwrite([table], [other])
        with pytest.raises(OutputError, match="would be overwritten"):
            refuse_overwrite([table], ["-"])


@pytest.mark.parametrize("source", ["digraph {" + "x" * 5000, "a\0b", "\ud800", "", "-", None])
@pytest.mark.parametrize("stdin", [None, io.StringIO()])
def test_an_input_that_names_no_file_is_passed_over(tmp_path, monkeypatch, source, stdin):
    monkeypatch.setattr(sys, "stdin", stdin)
    (old := tmp_path / "old.pdf").touch()
    refuse_overwrite([tmp_path / "new.pdf", old], [source])
    with pytest.raises(OutputError, match="would be overwritten"):
        refuse_overwrite([old], [source, old])


def test_a_device_may_be_both_read_and_written():
    assert refuse_overwrite([os.devnull], [os.devnull]) is None


def test_toml_may_begin_with_a_byte_order_mark(tmp_path):
    (path := tmp_path / "style.toml").write_text('title = "西瓜"', "utf-8-sig")
    assert read_toml(path, 100) == {"title": "西瓜"}


@pytest.mark.parametrize("data", [b"title = ", 'title = "西瓜"'.encode("gbk")])
def test_what_is_not_toml_in_utf8_is_refused(tmp_path, data):
    (path := tmp_path / "style.toml").write_bytes(data)
    with pytest.raises(OptionError, match=r"style\.toml is not a TOML file in UTF-8: "):
        read_toml(path, 100)


@pytest.mark.parametrize("text", ["é", "Temp (°C),n", "Genève,1\nParis,2", "是,否"])
def test_a_little_utf8_is_not_taken_for_a_code_page(text):
    assert decode_text(text.encode()) == (text.encode(), "utf-8")
