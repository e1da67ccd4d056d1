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
IS_WINDOWS = os.name == "nt"
# Windows refuses each of these in a name but the colon, after which it writes to a hidden part of another file.
_FORBIDDEN = re.compile(r'[<>:"|?*\0-\x1f]')


def read_file(path: PathLike, limit: int, error: type[TreevizError]) -> bytes:
    """The file's bytes. Raises `error` if it cannot be read or holds more than `limit` bytes."""
    try:
        with Path(path).open("rb") as file:
            size = os.fstat(file.fileno()).st_size
            # A pipe has no size to check first, so the read itself is bounded.
            data = b"" if size > limit else file.read(size or limit + 1)
    except OSError as cause:
        raise error(f"cannot read {path}: {_reason(path, cause)}") from cause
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
        is_escape = "Unescaped" in str(error) or "hex value" in str(error)
        mend = "; write a path with / in place of \\" if is_escape else ""
        raise OptionError(f"{path} is not a TOML file in UTF-8: {error}{mend}") from None


def write_file(path: PathLike, data: bytes) -> None:
    """Write `data`, creating folders as needed. On any failure an existing file stays as it was."""
    is_windows_device = IS_WINDOWS and str(path).upper() in ("NUL", "CON")
    if not is_windows_device and (fault := name_fault(path)):
        raise OutputError(f"cannot write {path}: {fault}; choose another name")
    try:
        if is_windows_device or (Path(path).exists() and not Path(path).is_file()):
            Path(path).write_bytes(data)  # a device or a pipe must not be replaced
        else:
            _replace(Path(os.path.realpath(path)), data)
    except OSError as cause:
        raise OutputError(f"cannot write {path}: {_reason(path, cause)}") from cause


def _replace(target: Path, data: bytes) -> None:
    draft = target.with_name(f".treeviz-{os.urandom(6).hex()}.tmp")
    target.parent.mkdir(parents=True, exist_ok=True)
    try:
        draft.write_bytes(data)
        # The only mode that Windows has is read-only, and a draft with that could not be deleted.
        if target.exists() and not IS_WINDOWS:
            draft.chmod(target.stat().st_mode)
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def name_fault(path: PathLike) -> str | None:
    """Why no file on this system can have this path, if that is so."""
    if not IS_WINDOWS:
        return None
    for part in Path(path).parts[1 if Path(path).anchor else 0 :]:
        if found := _FORBIDDEN.search(part):
            return f"Windows allows no {found[0]!r} in a name"
        # Which names are devices depends on the version of Windows, so it is asked.
        if os.path.abspath(part).startswith("\\\\.\\"):  # noqa: PTH100
            return f"Windows keeps the name {part.partition('.')[0]!r} for a device"
    return None


def _reason(path: PathLike, cause: OSError) -> str:
    """Why a file could not be read or written. Windows says only "access is denied" of one that is in use."""
    if not IS_WINDOWS or not isinstance(cause, PermissionError):
        return name_fault(path) or cause.strerror or str(cause)
    with suppress(OSError):
        if Path(path).is_dir():
            return "it is a folder"
        if Path(path).is_file() and cause.filename2 and not os.access(path, os.W_OK):
            return "it is read-only"
        if Path(path).is_file():
            return "it is open in another program, or not yours to use; close it there, and try again"
    return cause.strerror or str(cause)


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
