"""Reading a file within a size limit, turning its bytes into text, and replacing a file whole or not at all."""

import os
from collections.abc import Iterable
from pathlib import Path

from treeviz.errors import OutputError, TreevizError

PathLike = str | os.PathLike[str]


def read_file(path: PathLike, limit: int, error: type[TreevizError]) -> bytes:
    """The file's bytes. Raises `error` if it cannot be read or holds more than `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe has no size to check first, so the read itself is bounded.
            data = b"" if size > limit else file.read(size or limit + 1)
    except OSError as cause:
        raise error(f"cannot read {path}: {cause.strerror or cause}") from cause
    if max(size, len(data)) > limit:
        raise error(f"{path} is larger than the limit of {limit / 2**20:,.0f} MB")
    return data


def write_file(path: PathLike, data: bytes) -> None:
    """Write `data`, creating folders as needed. On any failure an existing file stays as it was."""
    target = Path(os.path.realpath(path))
    draft = target.with_name(f".treeviz-{os.urandom(6).hex()}.tmp")
    try:
        if Path(path).exists() and not Path(path).is_file():
            Path(path).write_bytes(data)  # a device or a pipe must not be replaced
            return
        target.parent.mkdir(parents=True, exist_ok=True)
        try:
            draft.write_bytes(data)
            if target.exists():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except OSError as cause:
        raise OutputError(f"cannot write {path}: {cause.strerror or cause}") from cause


def refuse_overwrite(outputs: Iterable[PathLike], inputs: Iterable[object]) -> None:
    """Raise if an output is one of the inputs, under any name. Inputs that are not paths are passed over."""
    sources = [Path(source) for source in inputs if isinstance(source, str | os.PathLike) and Path(source).exists()]
    for output in map(Path, outputs):
        if output.exists() and any(output.samefile(source) for source in sources):
            raise OutputError(f"{output} is an input and would be overwritten; choose another output name")
