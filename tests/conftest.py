import logging
import shutil
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, settings
from playwright.sync_api import sync_playwright

import treeviz
from treeviz.cli.main import run

settings.register_profile(
    "seeded", derandomize=True, database=None, deadline=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
PHONE = {"viewport": {"width": 390, "height": 800}, "has_touch": True, "is_mobile": True}


def pytest_make_parametrize_id(val, argname):
    """Bytes are left out of a test's name. A gzip or zip file holds the time, and workers must agree on the names."""
    return argname if isinstance(val, bytes) else None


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


# Not for the whole session: Playwright holds the thread's event loop, which a notebook's kernel client needs.
@pytest.fixture(scope="module")
def browser():
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    assert program, "these tests need Chromium on PATH"
    with sync_playwright() as playwright:
        launched = playwright.chromium.launch(executable_path=program, args=[*QUIET, "--disable-gpu", "--no-first-run"])
        yield launched
        launched.close()


@pytest.fixture
def visit(browser):
    """Opens a file. The test fails on any console error, dialog, or request for something not on the disk."""
    contexts, faults = [], []

    def call(path, phone=False, fragment="", **settings):
        contexts.append(browser.new_context(offline=True, **(PHONE if phone else {}), **settings))
        page = contexts[-1].new_page()
        page.set_default_timeout(10_000)
        page.requested = []
        page.on("console", lambda message: message.type in ("error", "warning") and faults.append(message.text))
        page.on("pageerror", lambda error: faults.append(str(error)))
        page.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
        page.on("request", lambda request: page.requested.append(request.url))
        page.on("request", lambda request: request.url.startswith(("file:", "data:")) or faults.append(request.url))
        page.goto(path.as_uri() + fragment)
        return page

    yield call
    for context in contexts:
        context.close()
    assert faults == []
