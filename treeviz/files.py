"""Reading a file within a size limit, turning its bytes into text, and replacing a file whole or not at all."""

import codecs
import os
import re
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from stat import S_ISDIR, S_ISREG
from typing import Any

from treeviz.errors import OptionError, OutputError, TreevizError

PathLike = str | os.PathLike[str]

HEAD_BYTES, EVIDENCE_BYTES, EVIDENCE_WORDS = 4096, 1 << 17, 2000
# No byte of these is part of a longer character, in the encodings that tables come in.
_GAP = re.compile(rb"[\0-/;]+")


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


def decode_text(data: bytes, encoding: str | None = None, errors: str = "strict") -> tuple[bytes, str]:
    """The text in `data`, and the encoding that it was in: the one named, or else the likeliest.

    The text comes in UTF-8 without a byte order mark. Data that is already so is neither copied nor checked.
    """
    encoding = encoding or _likeliest_encoding(data)
    try:
        if codecs.lookup(encoding).name not in ("ascii", "utf-8"):
            data = data.decode(encoding, errors).encode(errors=errors)
    except LookupError:
        raise OptionError(f"there is no encoding {encoding!r}; try utf-8, gbk, big5, shift_jis or cp1252") from None
    return data.removeprefix(codecs.BOM_UTF8), encoding


def _likeliest_encoding(data: bytes) -> str:
    import chardet

    return chardet.detect(_evidence(data), encoding_era=chardet.EncodingEra.MODERN_WEB)["encoding"] or "utf-8"


def _evidence(data: bytes) -> bytes:
    """The part of a file that tells its encoding: each word that is not ASCII, once.

    The first such word may be on the last line, and in a whole file chardet takes a column of 是 and 否 for Arabic.
    """
    if data.count(0, 0, 32) > 3:  # the zeros of UTF-16 say enough
        return data[:HEAD_BYTES]
    if data.isascii():
        return b""
    pieces = range(0, len(data), EVIDENCE_BYTES)
    start = next(start for start in pieces if not data[start : start + EVIDENCE_BYTES].isascii())
    end = _GAP.search(data, start + 2 * EVIDENCE_BYTES)
    words = _GAP.split(data[start : end.start() if end else None])
    return b"".join([word + b"\t" for word in dict.fromkeys(words) if not word.isascii()][:EVIDENCE_WORDS])


def read_toml(path: PathLike, limit: int) -> dict[str, Any]:
    """The keys of a TOML file of at most `limit` bytes. Raises OptionError for any other file."""
    import tomllib

    try:
        return tomllib.loads(read_file(path, limit, OptionError).decode("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeError) as error:
        raise OptionError(f"{path} is not a TOML file in UTF-8: {error}") from None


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


def remove_drafts(folder: Path) -> None:
    """Delete the unfinished files that `write_file` leaves when its process is killed."""
    for draft in folder.glob(f".treeviz-{'[0-9a-f]' * 12}.tmp"):
        draft.unlink(missing_ok=True)


def refuse_overwrite(outputs: Iterable[PathLike], inputs: Iterable[object]) -> None:
    """Raise if an output is one of the inputs, under any name. Inputs that name no file are passed over.

    The input "-" is also the file that standard input is redirected from.
    """
    sources = [source for source in inputs if isinstance(source, str | os.PathLike)]
    files = {_identity(source) for source in sources}
    if "-" in sources:
        with suppress(AttributeError, OSError, ValueError):  # standard input may be absent, closed or in memory
            files.add(_identity(sys.stdin.fileno()))
    for output in outputs:
        if _identity(output) in files - {None}:
            raise OutputError(f"{output} is an input and would be overwritten; choose another output name")


def _identity(file: PathLike | int) -> tuple[int, int] | None:
    """What all the names of a file share. None for a terminal or a pipe, where writing loses nothing."""
    try:
        status = os.fstat(file) if isinstance(file, int) else Path(file).stat()
    except (OSError, ValueError):  # it does not exist, or is text that could be no path
        return None
    return (status.st_dev, status.st_ino) if S_ISREG(status.st_mode) or S_ISDIR(status.st_mode) else None
