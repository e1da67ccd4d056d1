"""Arguments, pipes and the names of files."""

import os
import subprocess
import sys
from pathlib import Path

import pytest


def is_one_line(result, words):
    return result.code == 1 and len(result.err.splitlines()) == 1 and words in result.err


def test_arguments_arrive_as_typed(command):
    Path("stars.csv").write_text("x,y\n" + "1,a\n2,a\n8,b\n9,b\n" * 2 + "*,a\n")
    done = command("fit", "stars.csv", "--missing", "*", "--title", "5%% or %OS% 树", "--format", "svg", "-o", "-")
    assert "5%% or %OS% 树" in done.out
    assert "≤" in done.out  # with the star as a value, x would be categories


def test_a_path_may_start_at_the_home_folder(command, folder, monkeypatch):
    monkeypatch.setenv("USERPROFILE", str(folder.parent))
    assert command("show", "模型.json", "-o", "~\\树.txt").code == 0
    assert (folder.parent / "树.txt").is_file()


def test_a_pipe_gets_utf8_for_notes_and_errors_too(command):
    done = command("fit", "-", "--cv", "2", typed=Path("眼镜.csv").read_text("utf-8").encode("gbk"))
    assert "target: 性别" in done.err
    assert "是否戴眼镜" in done.out
    assert "\r" not in done.out + done.err
    assert is_one_line(command("show", "没有 ß.json"), "cannot read 没有 ß.json")


def test_redirection_and_pipes_in_cmd(program):
    fit = f'"{program}" fit 眼镜.csv --algorithm id3 --format json -o - 2>NUL >m.json'
    predict = f'"{program}" predict m.json - <眼镜.csv >out.txt 2>&1'
    subprocess.run(f"{fit} && {predict}", shell=True, check=True, timeout=120)
    assert Path("m.json").read_bytes() == Path("模型.json").read_bytes()
    assert Path("out.txt").read_text("utf-8").startswith("prediction,P(女),P(男),leaf\n")


@pytest.mark.parametrize("line", ["--help", "show 模型.json", "fit 眼镜.csv"], ids=["help", "show", "fit"])
def test_a_reader_that_has_gone(program, line):
    reader, writer = os.pipe()
    os.close(reader)
    done = subprocess.run([program, *line.split()], stdout=writer, stderr=writer, timeout=120)
    os.close(writer)
    assert done.returncode == 141


def test_nul_takes_any_output(cli, folder):
    before = set(folder.iterdir())
    assert cli("show", "模型.json", "-o", "NUL").code == 0
    assert cli("render", "模型.json", "-o", "nul", "--format", "svg").code == 0
    assert set(folder.iterdir()) == before


@pytest.mark.parametrize(
    ("name", "words"),
    [
        ("con.txt", "keeps the name 'con'"),
        ("nul.txt", "keeps the name 'nul'"),
        ("COM1.txt", "keeps the name 'COM1'"),
        ("aux\\tree.txt", "keeps the name 'aux'"),
        ("at 10:30.txt", "allows no ':'"),
        ("why?.txt", "allows no '?'"),
    ],
)
def test_a_name_that_windows_forbids(cli, folder, name, words):
    before = set(folder.iterdir())
    assert is_one_line(cli("show", "模型.json", "-o", name), words)
    assert set(folder.iterdir()) == before


def test_a_wildcard_that_the_shell_left(cli):
    assert is_one_line(cli("show", "*.json"), "allows no '*'")


def test_an_output_that_another_program_holds_open(cli, folder):
    Path("树.pdf").write_text("old")
    with Path("树.pdf").open():
        assert is_one_line(cli("render", "模型.json", "-o", "树.pdf"), "open in another program")
    assert Path("树.pdf").read_text() == "old"
    assert not list(folder.glob("*.tmp"))
    assert cli("render", "模型.json", "-o", "树.pdf").code == 0


def test_a_table_that_another_program_has_locked(cli):
    import _winapi

    handle = _winapi.CreateFile("眼镜.csv", _winapi.GENERIC_READ, 0, 0, _winapi.OPEN_EXISTING, 0, 0)
    try:
        assert is_one_line(cli("fit", "眼镜.csv"), "open in another program")
    finally:
        _winapi.CloseHandle(handle)


def test_an_input_is_not_overwritten_under_another_spelling(cli, folder):
    Path("模型.json").rename("model.json")
    for name in ("MODEL.JSON", f"{folder}\\临时\\..\\Model.json"):
        assert is_one_line(cli("render", "model.json", "-o", name), "is an input")


STUCK = """
import hashlib, signal, threading
from treeviz.cli import main

def run():
    threading.Timer(0.1, signal.raise_signal, [signal.SIGINT]).start()
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)  # many minutes outside Python

main.run = run
main.main()
"""


def test_ctrl_c_ends_a_command_that_is_inside_a_library():
    done = subprocess.run([sys.executable, "-c", STUCK], capture_output=True, timeout=30)
    assert (done.returncode, done.stderr) == (130, b"treeviz: interrupted\n")
