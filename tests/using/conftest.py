import logging

import pytest

import treeviz


@pytest.fixture(scope="session")
def tennis(data):
    return treeviz.fit(data / "tennis.csv", algorithm="id3")


@pytest.fixture(scope="session")
def glasses(data):
    return treeviz.fit(data / "glasses.csv", algorithm="id3")


@pytest.fixture(scope="session")
def steps():
    """A regression tree: y is 1.5 up to x = 2.5, then 10 and 20, with a mean of 15."""
    return treeviz.fit({"x": [1, 2, 3, 4], "y": [1.5, 1.5, 10, 20]}, max_depth=1, min_leaf=2)


@pytest.fixture
def model(tennis, tmp_path):
    tennis.save(tmp_path / "tennis.json")
    return tmp_path / "tennis.json"


@pytest.fixture
def notes(caplog):
    caplog.set_level(logging.INFO, "treeviz")
    return caplog
