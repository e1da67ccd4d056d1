"""The command as a whole: outputs, faults, and what it loads."""

import errno
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.reading import pdf_text, svg_texts
from tests.trees import grow


@pytest.fixture
def model(cli, tennis):
    tennis.save("model.json")
    return "model.json"


def process(*arguments, **options):
    return subprocess.Popen(
        [sys.executable, "-m", "treeviz", *map(str, arguments)],
        **{"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | options,
    )


def test_the_main_job(cli, data):
    assert cli("fit", data / "tennis.csv", "--algorithm", "id3", "-o", "model.json").code == 0
    done = cli("render", "model.json")
    assert (done.code, done.out) == (0, "")
    assert done.err.startswith("wrote model.pdf: 8 nodes")
    assert "entropy0.940gain0.247gainratio0.156" in pdf_text(Path("model.pdf").read_bytes())
    assert cli("render", "model.json", "-o", "t.dot", "-o", "t.png", "-o", "new/T.SVG").code == 0
    assert Path("t.dot").read_text().startswith("digraph")
    assert Path("t.png").read_bytes().startswith(b"\x89PNG")
    assert "0.940" in svg_texts(Path("new/T.SVG").read_bytes())
    assert cli("fit", data / "glasses.csv", "--algorithm", "id3", "-o", "glasses.pdf").code == 0
    assert "是否戴眼镜34样本数7信息熵0.985信息增益0.292" in pdf_text(Path("glasses.pdf").read_bytes())


def test_standard_output(cli, model):
    assert cli("render", model, "-o", "-", "--format", "dot").out.startswith("digraph")
    assert sorted(path.name for path in Path().iterdir()) == [model]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["render", "absent.json"], "absent.json"),
        (["render", "model.json", "-o", "model.json"], "would be overwritten"),
        (["render", "model.json", "-o", "t.svg", "-o", "t.odt"], "'odt' is not a format"),
        (["render", "model.json", "-o", "-"], "--format"),
        (["render", "model.json", "-o", "model.json/t.pdf"], "cannot write"),
        (["render", "model.json", "--widht", "85mm"], "--width"),
        (["draw"], "No such command"),
    ],
)
def test_a_mistake_is_one_line_and_writes_nothing(cli, model, arguments, message):
    before = Path(model).read_bytes()
    done = cli(*arguments)
    assert done.code != 0
    assert message in done.err
    assert len(done.err.splitlines()) == 1
    assert {path.name: path.read_bytes() for path in Path().iterdir()} == {model: before}


@pytest.mark.parametrize("fault", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_leaves_the_old_file_whole(cli, model, monkeypatch, fault):
    Path("t.svg").write_text("old")

    def half_written(path, data):
        path.write_text("half")
        raise fault

    monkeypatch.setattr(Path, "write_bytes", half_written)
    done = cli("render", model, "-o", "t.svg")
    assert done.code != 0
    assert done.err.strip() in ("treeviz: cannot write t.svg: No space left on device", "treeviz: interrupted")
    assert Path("t.svg").read_text() == "old"
    assert sorted(path.name for path in Path().iterdir()) == [model, "t.svg"]


def test_a_closed_pipe_is_quiet(tmp_path):
    grow(3000).save(tmp_path / "big.json")
    with process("render", tmp_path / "big.json", "-o", "-", "--format", "dot") as running:
        running.stdout.read(10)
        running.stdout.close()
        assert running.stderr.read() == b""


def test_ctrl_c_prints_no_traceback(tmp_path):
    os.mkfifo(tmp_path / "slow.csv")
    with process("fit", tmp_path / "slow.csv") as running, (tmp_path / "slow.csv").open("w"):
        running.send_signal(signal.SIGINT)
        assert running.stderr.read().strip() == b"treeviz: interrupted"
    assert running.returncode == 130


def test_chinese_survives_a_console_that_is_not_utf_8(data):
    environment = os.environ | {"PYTHONIOENCODING": "cp1252", "LC_ALL": "C"}
    out, err = process("fit", data / "glasses.csv", "--algorithm", "id3", env=environment).communicate()
    assert "是否戴眼镜" in out.decode()
    assert b"Traceback" not in err


@pytest.mark.parametrize("engine", ["native", "graphviz"])
def test_separate_processes_write_the_same_bytes(model, engine):
    for seed in "12":
        outputs = [part for kind in ("pdf", "png", "svg", "dot") for part in ("-o", f"{seed}.{kind}")]
        process("render", model, "--engine", engine, *outputs, env=os.environ | {"PYTHONHASHSEED": seed}).communicate()
    for kind in ("pdf", "png", "svg", "dot"):
        assert Path(f"1.{kind}").read_bytes() == Path(f"2.{kind}").read_bytes()


@pytest.mark.parametrize("arguments", [["--help"], ["render", "model.json"]])
def test_help_and_drawing_load_no_heavy_library(model, arguments):
    done = subprocess.run([sys.executable, "-X", "importtime", "-m", "treeviz", *arguments], capture_output=True)
    loaded = {line.rpartition("|")[2].strip() for line in done.stderr.decode().splitlines()}
    assert "click" in loaded
    assert not loaded & {"numpy", "polars", "matplotlib", "rich", "sklearn", "graphviz", "pydot"}


def test_score_draws_its_confusion_matrix(cli, model, data):
    assert "accuracy" in cli("score", model, data / "tennis.csv", "-o", "confusion.svg").out
    assert {"predicted", "5", "9"} <= set(svg_texts(Path("confusion.svg").read_bytes()))


def test_standard_input_serves_learning_and_plotting(tmp_path):
    running = process("fit", "-", "--cards", "distribution", "-o", tmp_path / "t.svg", stdin=subprocess.PIPE)
    _, err = running.communicate(b"Marks\nscore,y\n10%,a\n20%,a\n30%,b\n40%,b\n")
    assert {"10", "40"} <= set(svg_texts((tmp_path / "t.svg").read_bytes()))
    assert err.count(b"as numbers, in %") == 1


def test_a_misspelled_column_gets_a_suggestion(cli, data):
    assert "did you mean 'PlayTennis'?" in cli("fit", data / "tennis.csv", "--target", "PlayTenis").err


def test_text_output_follows_the_style(cli, model):
    text = cli("render", model, "-o", "-", "--format", "txt", "--lang", "zh", "--digits", "1").out
    assert "信息熵" in text
    assert "0.9 " in text
