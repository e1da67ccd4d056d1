"""Tests of the installed `treeviz.exe`. `.ci/windows` runs them under Wine, in two code pages."""

import locale
import os
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest

import treeviz
from treeviz.cli.main import run

collect_ignore_glob = [] if os.name == "nt" else ["test_*.py"]
DATA = Path(__file__).parents[2] / "gallery" / "data"


class Result(NamedTuple):
    code: int
    out: str
    err: str


def pytest_sessionstart():
    """Wine falls back on code page 1252 in silence, which would leave the other untested."""
    if "CODE_PAGE" in os.environ:
        assert locale.getencoding() == f"cp{os.environ['CODE_PAGE']}"
        sys.__stdout__.reconfigure(encoding="utf-8")


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The working folder, with 眼镜.csv and 模型.json. Neither code page has all the letters of its name."""
    folder = tmp_path / "张三 José ß" / "实验 (1) & 报告"
    (folder / "临时").mkdir(parents=True)
    monkeypatch.chdir(folder)
    for name in ("TEMP", "TMP"):
        monkeypatch.setenv(name, str(folder / "临时"))
    monkeypatch.setattr(tempfile, "tempdir", None)  # so that this process reads them again
    shutil.copy(DATA / "glasses.csv", "眼镜.csv")
    treeviz.fit("眼镜.csv", algorithm="id3").save("模型.json")
    return folder


@pytest.fixture
def program():
    return str(Path(sysconfig.get_path("scripts"), "treeviz.exe"))


@pytest.fixture
def command(program):
    """Runs treeviz.exe. What it writes has to be UTF-8."""

    def call(*arguments, typed=b""):
        done = subprocess.run([program, *arguments], input=typed, capture_output=True, timeout=120)
        return Result(done.returncode, done.stdout.decode(), done.stderr.decode())

    return call


@pytest.fixture
def cli(capsys):
    """Runs a command in this process, which is quicker."""
    return lambda *arguments: Result(run(list(arguments)), *capsys.readouterr())
