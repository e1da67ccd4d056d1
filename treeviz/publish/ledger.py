"""A folder that a gallery writes in, with a record of what it wrote. No other file is replaced or deleted.

The record is saved when a build ends. Until then a journal names each file before it is written, so a build that is
killed is taken up by the next. A site's first page ends with a copy of the digests, in case the record is lost.
"""

import re
from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from treeviz.errors import OutputError
from treeviz.files import read_file, remove_drafts, write_file

RECORD, JOURNAL, FIRST_PAGE = ".treeviz-gallery.json", ".treeviz-gallery.journal", "index.html"
COPY = re.compile(rb"(?s)(.*)<!-- treeviz wrote (\{[^\n]*\}) -->\n")
MAX_BYTES = 1 << 30


class Listing(Struct, frozen=True):
    """What the site last said of an entry, which it goes on saying while the entry is broken."""

    # The digest of the entry's keys, by which it is known again whatever its name.
    identity: str
    title: str
    caption: str
    section: str
    source: str | None
    shell: str
    python: str


class Record(Struct):
    # The digest of each file as it was written, by its path in the folder.
    files: dict[str, str] = {}
    # What the builder wants to remember of each entry, by the name of the entry's own folder.
    entries: dict[str, Any] = {}
    # The entries that have pages, in the order of the index.
    listings: dict[str, Listing] = {}
    # Whether a gallery.toml chose them.
    has_contents: bool = False


class Ledger:
    def __init__(self, folder: Path) -> None:
        if folder.exists() and not folder.is_dir():
            raise OutputError(f"{folder} is a file; name a folder to build in")
        self.folder = folder
        try:
            self.record = msgspec.json.decode(self._read(RECORD) or b"", type=Record)
        except msgspec.DecodeError:
            self.record = Record(self._copied_digests())
        if (folder / JOURNAL).exists():
            self._take_up()

    def has(self, names: Collection[str]) -> bool:
        return all((self.folder / name).is_file() for name in names)

    def has_emptied(self, names: Collection[str]) -> bool:
        return not all((self.folder / name).stat().st_size for name in names)

    def published(self) -> dict[str, str | None]:
        """The identity of each entry that has a page, by its name. It is None where the record of it was lost."""
        paths = (name.partition("/") for name in self.record.files)
        names = [name for name, _, file in paths if file == FIRST_PAGE and self.has([f"{name}/{file}"])]
        identities = {name: listing.identity for name, listing in self.record.listings.items()}
        return {name: identities.get(name) for name in names}

    def write(self, files: Mapping[str, bytes]) -> None:
        """All of them or, if one would replace somebody else's work, none. A file that is right already is left be."""
        digests = {name: digest(data) for name, data in files.items()}
        changed = [name for name in files if self._digest(name) != digests[name]]
        for name in changed:
            if not self._is_replaceable(name, files[name]):
                why = "has been edited" if name in self.record.files else "was not written by treeviz"
                raise OutputError(f"{self.folder / name} {why}, so it is not replaced; move it, or build elsewhere")
        if news := {
            name: own for name, own in digests.items() if name in changed or own != self.record.files.get(name)
        }:
            self._announce(news)
        for name in news:
            if name in changed:
                write_file(self.folder / name, files[name])
            self.record.files[name] = digests[name]

    def write_first_page(self, page: bytes) -> None:
        """The last file of a build, since it ends with the digests of the others and of its own text."""
        digests = msgspec.json.encode(self.record.files | {FIRST_PAGE: digest(page)}, order="sorted")
        self.write({FIRST_PAGE: b"%s<!-- treeviz wrote %s -->\n" % (page, digests.replace(b">", b"\\u003e"))})

    def keep_only(self, names: Collection[str], inputs: Collection[Path]) -> None:
        """Delete the other files on record, unless they have been edited since or are among the resolved `inputs`."""
        for name in [name for name in self.record.files if name not in names]:
            path = self.folder / name
            is_spare = self._is_inside(name) and path.resolve() not in inputs
            if is_spare and path.is_file() and self._is_replaceable(name):
                path.unlink()
            del self.record.files[name]
            with suppress(OSError):
                if is_spare:
                    path.parent.rmdir()  # only if it is empty

    def save(self) -> None:
        data = msgspec.json.format(msgspec.json.encode(self.record), indent=1) + b"\n"
        if self.record.files and self._digest(RECORD) != digest(data):
            write_file(self.folder / RECORD, data)
        (self.folder / JOURNAL).unlink(missing_ok=True)

    def _is_replaceable(self, name: str, new: bytes = b"") -> bool:
        """Whether nobody's work is lost if this file is deleted, or replaced with `new`."""
        present = self._read(name)
        if present is None:
            return True
        if name not in self.record.files:
            return False
        # A full disk or a broken copy leaves nothing of a file, or stops within a line. An editor would end it.
        is_cut_short = new.startswith(present) and not present.endswith(b"\n")
        return is_cut_short or self.record.files[name] in (digest(present), digest(_with_unix_lines(present)))

    def _announce(self, digests: dict[str, str]) -> None:
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            with (self.folder / JOURNAL).open("ab") as journal:
                # The line break comes first, to end a line that a killed build left half written.
                journal.write(b"\n" + msgspec.json.encode(digests))
        except OSError as cause:
            raise OutputError(f"cannot write in {self.folder}: {cause.strerror or cause}") from cause

    def _take_up(self) -> None:
        """Put on record what an interrupted build wrote. An entry that it touched is made again."""
        folders = {self.folder}
        for line in (self._read(JOURNAL) or b"").splitlines():
            for name, own in _digests(line).items():
                if self._is_inside(name):
                    folders.add((self.folder / name).parent)
                    self.record.entries.pop(name.partition("/")[0], None)
                    if self._digest(name) == own:
                        self.record.files[name] = own
        for folder in folders:
            remove_drafts(folder)

    def _copied_digests(self) -> dict[str, str]:
        whole = _with_unix_lines(self._read(FIRST_PAGE) or b"")
        found = COPY.match(whole)
        if not found:
            return {}
        digests = _digests(found[2])
        is_unedited = found.end() == len(whole) and digests.get(FIRST_PAGE) == digest(found[1])
        return digests | {FIRST_PAGE: digest(whole)} if is_unedited else digests

    def _is_inside(self, name: str) -> bool:
        return self.folder.resolve() in (self.folder / name).resolve().parents

    def _read(self, name: str) -> bytes | None:
        path = self.folder / name
        return read_file(path, MAX_BYTES, OutputError) if path.is_file() else None

    def _digest(self, name: str) -> str | None:
        data = self._read(name)
        return None if data is None else digest(data)


def _with_unix_lines(data: bytes) -> bytes:
    """Git on Windows changes the line ends of the text that it checks out, which is no edit."""
    return data.replace(b"\r\n", b"\n")


def _digests(text: bytes) -> dict[str, str]:
    try:
        return msgspec.json.decode(text, type=dict[str, str])
    except msgspec.DecodeError:
        return {}


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:24]
