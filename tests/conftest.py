from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings

import treeviz
from treeviz.cli.main import run

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture(scope="session")
def data():
    """The folder of the shipped tables: tennis, lenses, glasses and dating."""
    return Path(__file__).parent.parent / "gallery" / "data"


@pytest.fixture(scope="session")
def tennis(data):
    return treeviz.fit(data / "tennis.csv", algorithm="id3")


@pytest.fixture
def cli(capsys, tmp_path, monkeypatch):
    """Runs `treeviz` with these arguments, in this process and in an empty folder."""
    monkeypatch.chdir(tmp_path)

    def call(*arguments):
        code = run([str(argument) for argument in arguments])
        return Result(code, *capsys.readouterr())

    return call
