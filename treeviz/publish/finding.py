"""Which files of a folder with no gallery.toml are its models."""

import re
from collections.abc import Collection
from pathlib import Path

from treeviz.drawing.found_files import holds_model, is_own_figure
from treeviz.errors import OptionError, listing
from treeviz.exporters.formats import TABLES, extension
from treeviz.notes import note
from treeviz.publish.sources import gathered_warnings

CONTENTS = "gallery.toml"
MODELS = ("json", "dot", "gv", "ubj", "pmml", "cbm")
# Extensions that models share with other files.
SHARED = ("txt", "xml", "model", "bst")
PICKLES = ("pkl", "pickle", "joblib")
# The start of LightGBM's text or of a nested dict, which saves reading a large file to the end.
MODEL_START = re.compile(rb"tree\r?\nversion=|\s*\{")


def files_of(folder: Path) -> list[Path]:
    """In the order of their names and the numbers in them. Hidden files, and Office's locks, are left out."""
    return sorted((path for path in folder.iterdir() if not path.name.startswith((".", "~$"))), key=_by_number)


def _by_number(path: Path) -> str:
    return re.sub(r"\d+", lambda digits: digits[0].zfill(12), path.name)


def is_known_by_content(path: Path) -> bool:
    return path.is_dir() or extension(path) in SHARED


def looks_like_model(path: Path) -> bool:
    if not is_known_by_content(path):
        return extension(path) in MODELS
    if not path.is_file():
        return (path / "metadata").is_dir()  # saved by Spark
    with path.open("rb") as file, gathered_warnings():
        return bool(MODEL_START.match(file.read(64))) or holds_model(path)


def without_exports(paths: list[Path], published: Collection[Path]) -> list[Path]:
    """These models, less the DOT and text that treeviz drew. Alone, those are all that is left of their trees."""
    candidates = [path for path in paths if path not in published and extension(path) in ("dot", "gv", "txt")]
    exports = [path for path in candidates if is_own_figure(path)]
    if exports == paths:
        return paths
    for path in exports:
        note(f"skipped {path.name}: it is a figure that treeviz drew; name it in a {CONTENTS} to show it")
    return [path for path in paths if path not in exports]


def note_pickles(paths: list[Path]) -> None:
    if pickles := [path.name for path in paths if extension(path) in PICKLES]:
        mend = "convert each with `treeviz render FILE --trust-pickle -o model.json`"
        note(f"skipped {listing(pickles, 3)}: a gallery opens no pickle; {mend}")


def without_models(folder: Path) -> OptionError:
    """The error for a folder that gives no entry."""
    tables = [path.name for path in files_of(folder) if extension(path) in TABLES]
    mend = f"; to learn from {listing(tables, 3)}, name each as the `table` of an [[entry]] in one" if tables else ""
    return OptionError(f"{folder} has no models and no {CONTENTS}{mend}")
