"""Telling what kind of model a file or an object is."""

from codecs import BOM_UTF8

from treeviz.errors import ModelError
from treeviz.files import PathLike, read_file
from treeviz.importers.source import Source, single
from treeviz.model import storage


def open_path(path: PathLike) -> Source:
    data = read_file(path, storage.MAX_FILE_BYTES, ModelError).removeprefix(BOM_UTF8)
    if not data.lstrip().startswith(b"{"):
        raise ModelError(f"{path} is not a model; if it is a table, learn a tree from it with `treeviz fit {path}`")
    return single(storage.decode(data, str(path)))


def open_object(model: object) -> Source:
    if not hasattr(model, "tree_"):
        raise ModelError(f"a {type(model).__name__} is not a tree model that treeviz reads")
    from treeviz.importers import sklearn

    return sklearn.read(model)
