"""Which files in a folder of models are something else: treeviz's own drawings, or settings."""

from treeviz.errors import ModelError
from treeviz.files import PathLike, read_file
from treeviz.importers.recognise import open_found
from treeviz.model.storage import MAX_FILE_BYTES


def is_own_dot(path: PathLike) -> bool:
    from treeviz.importers.handmade.dot.graph import parse
    from treeviz.importers.handmade.dot.own import wrote

    try:
        return wrote(parse(read_file(path, MAX_FILE_BYTES, ModelError).decode("utf-8-sig", "replace")))
    except ModelError:  # whoever opens it as a model says what is wrong
        return False


def check_found(path: PathLike) -> None:
    """Raise NotAModel for a file that was only found in a folder, and looks more like settings than like a tree."""
    open_found(path)
