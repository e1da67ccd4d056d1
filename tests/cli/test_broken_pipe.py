"""A reader that stops early, as `head` does, ends the command with 141 and no message."""

import os
import subprocess
import sys

import pytest

import treeviz

COMMAND = [sys.executable, "-m", "treeviz"]


@pytest.fixture(params=["", "1"], ids=["buffered", "unbuffered"])
def environment(request):
    return os.environ | {"PYTHONUNBUFFERED": request.param}


@pytest.fixture
def dead_pipe():
    reader, writer = os.pipe()
    os.close(reader)
    yield writer
    os.close(writer)


def test_predictions_into_head(tmp_path, steps, environment):
    steps.save(tmp_path / "model.json")
    (tmp_path / "rows.csv").write_text("x\n" + "1\n4\n" * 100_000)
    line = [*COMMAND, "predict", tmp_path / "model.json", tmp_path / "rows.csv"]
    with subprocess.Popen(line, stdout=subprocess.PIPE, stderr=subprocess.PIPE, env=environment) as process:
        assert process.stdout.readline().startswith(b"prediction")
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 141)


@pytest.mark.parametrize("arguments", ["--help", "fit --help", "show MODEL", "show MODEL -o /dev/stdout"])
def test_any_output_into_a_closed_pipe(model, environment, dead_pipe, arguments):
    line = [*COMMAND, *(model if word == "MODEL" else word for word in arguments.split())]
    done = subprocess.run(line, stdout=dead_pipe, stderr=subprocess.PIPE, env=environment)
    assert (done.stderr, done.returncode) == (b"", 141)


def test_files_are_written_though_the_output_and_the_notes_have_no_reader(data, tmp_path, environment, dead_pipe):
    line = [*COMMAND, "fit", data / "tennis.csv", "--format", "txt", "-o", "-", "-o", tmp_path / "model.json"]
    assert subprocess.run(line, stdout=dead_pipe, stderr=dead_pipe, env=environment).returncode == 141
    assert len(treeviz.load(tmp_path / "model.json").nodes) == 8
