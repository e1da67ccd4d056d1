"""Running the script of an entry, on copies of its files."""

import os
import subprocess
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from shutil import copyfile, copytree
from tempfile import TemporaryDirectory

from treeviz.errors import OptionError, OutputError
from treeviz.publish.entries import Entry

SCRIPT_SECONDS = 600


@contextmanager
def prepared(entry: Entry, folder: Path) -> Iterator[Path]:
    """The folder that holds the entry's files. A script runs on copies, so it leaves nothing in the gallery's."""
    if not entry.script:
        yield folder
        return
    with TemporaryDirectory(prefix="treeviz-") as name:
        for file in entry.files(folder):
            source, copy = folder / file, Path(name, file)
            if Path(file).anchor or ".." in Path(file).parts:
                raise OptionError(f"{file} is outside the gallery's folder, where a script's files have to be")
            if source.exists():
                copy.parent.mkdir(parents=True, exist_ok=True)
                if source.is_dir():
                    copytree(source, copy, dirs_exist_ok=True)
                else:
                    copyfile(source, copy)
            elif file == entry.script or file in entry.inputs:
                raise OptionError(f"there is no file {source}")
        _run(entry.script, Path(name))
        yield Path(name)


def _run(script: str, folder: Path) -> None:
    command = [sys.executable, str(folder / script)]
    # Windows' code pages cannot print a tree, and on a desktop `plt.show()` would wait for its window to be closed.
    environment = os.environ | {"PYTHONIOENCODING": "utf-8", "MPLBACKEND": "agg"}
    try:
        done = subprocess.run(
            command, cwd=folder, env=environment, input=b"", capture_output=True, timeout=SCRIPT_SECONDS
        )
    except subprocess.TimeoutExpired:
        raise OutputError(f"{script} was stopped after {SCRIPT_SECONDS} seconds") from None
    if done.returncode:
        said = done.stderr.decode(errors="replace").strip().splitlines() or [f"exit code {done.returncode}"]
        raise OutputError(f"{script} failed: {said[-1]}")
