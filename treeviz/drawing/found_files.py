"""Which files in a folder of models are something else: treeviz's own drawings, or settings."""

from pathlib import Path

from treeviz.errors import ModelError, NotAModel
from treeviz.files import PathLike, read_file
from treeviz.importers.recognise import DOT, HEAD, open_found
from treeviz.model.storage import MAX_FILE_BYTES


def is_own_figure(path: PathLike) -> bool:
    """Whether treeviz wrote this DOT, or printed this text."""
    from treeviz.importers.handmade.dot.graph import parse
    from treeviz.importers.handmade.dot.own import wrote
    from treeviz.importers.handmade.printed.own_table import HEADING, RULES

    try:
        text = read_file(path, MAX_FILE_BYTES, ModelError).decode("utf-8-sig", "replace").replace("\r\n", "\n")
        return bool(HEADING.match(text) or RULES.match(text) or (DOT.match(text[:HEAD]) and wrote(parse(text))))
    except ModelError:  # whoever opens it as a model says what is wrong
        return False


def check_found(path: PathLike) -> None:
    """Raise NotAModel for a file that was only found in a folder, and looks more like settings than like a tree."""
    open_found(path)


def holds_model(path: Path) -> bool:
    """Whether a file that was only found in a folder is a model of any kind, whole or damaged."""
    if path.stat().st_size > MAX_FILE_BYTES:
        return False
    try:
        open_found(path)
    except ModelError as error:
        return not isinstance(error, NotAModel)
    return True
