"""A table's bytes as UTF-8, with a word on any other encoding, and a refusal where a file has two."""

import re

from treeviz.errors import TableError
from treeviz.files import decode_text
from treeviz.notes import warn
from treeviz.options.spelling import option
from treeviz.tables.raw import brief

_NOT_ASCII = re.compile(rb"[\x80-\xff]+")
# In a double-byte encoding some characters are valid UTF-8 by chance, as 女 is in GBK. In a single-byte one, none are.
SOUND_FOR_EACH_BROKEN = {"single-byte": 0.1, "double-byte": 8.0}
JUDGED_BYTES = 1 << 22


def as_utf8(data: bytes, source: str, chosen: str | None) -> bytes:
    """The text in the `chosen` encoding, or else in the likeliest."""
    text, encoding = decode_text(data, chosen)
    if chosen or encoding.lower().startswith(("ascii", "utf")):
        return text
    if _is_largely_utf8(data[:JUDGED_BYTES], encoding):
        raise not_text(data, source, None)
    example = re.search(r"\w*[^\0-\x7f]+\w*", text[:JUDGED_BYTES].decode(errors="ignore"))
    as_in = f", as in {brief(example[0])}" if example else ""
    warn(f"read {source} as {encoding}{as_in}; {option('encoding', ...)} names another")
    return text


def not_text(data: bytes, source: str, chosen: str | None) -> TableError:
    """The error for bytes that cannot be decoded. It names the first row at fault in a file that is otherwise UTF-8."""
    mend = f"name its encoding with {option('encoding', ...)}"
    try:
        data.decode(chosen or "utf-8")
    except UnicodeDecodeError as cause:
        row = data.count(b"\n", 0, cause.start) + 1
        if chosen:
            return TableError(f"row {row} of {source} is not text in {chosen}; mend that row, or {mend}")
        sound, _ = _sound_and_broken(data)
        if sound and b"\0" not in data:
            return TableError(f"row {row} of {source} is not UTF-8, as other rows are; retype that row, or {mend}")
    return TableError(f"{source} is not text in any encoding that was recognised; if it is a table, {mend}")


def _is_largely_utf8(data: bytes, guess: str) -> bool:
    sound, broken = _sound_and_broken(data)
    is_single_byte = len(data.decode(guess, "replace")) == len(data)
    return sound > broken * SOUND_FOR_EACH_BROKEN["single-byte" if is_single_byte else "double-byte"]


def _sound_and_broken(data: bytes) -> tuple[int, int]:
    """How many of the characters beyond ASCII are valid UTF-8, and how many are not."""
    text = b" ".join(_NOT_ASCII.findall(data)).decode(errors="replace").replace(" ", "")
    broken = text.count("\ufffd")
    return len(text) - broken, broken
