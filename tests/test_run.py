"""`tests/run` on a machine that has no apt and none of the programs that the tests use."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parent.parent
SUITE = """
import subprocess
import pytest

@pytest.fixture(scope="module")
def laid_out():
    return subprocess.run(["dot", "-V"], check=True)

def test_sound(): pass
def test_first_user_of_a_fixture(laid_out): pass
def test_second_user_of_a_fixture(laid_out): pass
def test_passing_in_vain(): subprocess.run(["pdftotext"])
def test_through_another_process(): subprocess.run(["bash", "-c", "gs -v"], check=True)
def test_wrong(): assert 1 == 2
"""


@pytest.fixture
def run(tmp_path):
    for folder in ("bin", "venv/bin"):
        (tmp_path / folder).mkdir(parents=True)
    for program in ("bash", "dirname", "mktemp", "rm", "chmod"):
        (tmp_path / "bin" / program).symlink_to(shutil.which(program))
    for program, line in {"pip": "", "python": f'exec "{sys.executable}" "$@"'}.items():
        (tmp_path / "venv/bin" / program).write_text(f"#!/bin/sh\n{line}\n")
        (tmp_path / "venv/bin" / program).chmod(0o755)
    (tmp_path / "test_suite.py").write_text(SUITE)
    environment = os.environ | {"PATH": str(tmp_path / "bin"), "VENV": str(tmp_path / "venv")}
    environment |= {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    def call(*arguments):
        line = [ROOT / "tests" / "run", "-p", "xdist.plugin", "--rootdir", tmp_path, tmp_path, *arguments]
        return subprocess.run(line, capture_output=True, text=True, env=environment)

    return call


def test_what_can_run_does_and_the_rest_is_listed(run):
    done = run("--numprocesses", "1")
    assert "were not installed: graphviz" in done.stderr
    assert "1 failed, 1 passed, 4 skipped" in done.stdout
    for program, count in {"dot": 2, "gs": 1, "pdftotext": 1}.items():
        assert f"needs {program}\n     {count} in test_suite.py" in done.stdout


@pytest.mark.parametrize(("flags", "code"), [([], 0), (["--no-skips"], 1)])
def test_a_skip_fails_only_the_run_that_forbids_it(run, flags, code):
    assert run("--numprocesses", "0", "-k", "not wrong", *flags).returncode == code
