"""A closed standard output, and Ctrl-C."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="needs a POSIX shell and signals")
TENNIS = Path(__file__).parents[1] / "fixtures" / "version-1" / "tennis.json"


def without_output(*arguments):
    line = ["sh", "-c", 'exec "$@" >&-', "sh", sys.executable, "-m", "treeviz", *arguments]
    return subprocess.run(line, capture_output=True, text=True, check=False)


def test_closed_output_fails_only_what_writes_to_it(tmp_path):
    done = without_output("show", TENNIS)
    assert (done.returncode, len(done.stderr.splitlines())) == (1, 1)
    assert "standard output" in done.stderr
    assert without_output("show", TENNIS, "-o", tmp_path / "tree.txt").returncode == 0
    assert "Outlook" in (tmp_path / "tree.txt").read_text("utf-8")


STUCK = """
import hashlib, os, signal, tempfile, threading
from treeviz.cli import main

def run():
    with tempfile.TemporaryDirectory():
        threading.Timer(0.1, os.kill, [os.getpid(), signal.SIGINT]).start()
        hashlib.pbkdf2_hmac("sha256", b"", b"", 2**31 - 1)  # many minutes outside Python, as Typst can be

main.run = run
main.main()
"""


def test_ctrl_c_ends_a_command_that_is_inside_a_library(tmp_path):
    environment = os.environ | {"TMPDIR": str(tmp_path)}
    script = "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)" + STUCK
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, env=environment, timeout=60, check=False)
    assert (done.returncode, done.stderr, list(tmp_path.iterdir())) == (130, b"treeviz: interrupted\n", [])
