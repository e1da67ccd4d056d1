"""A folder that a gallery writes in, with a record of what it wrote. No other file is replaced or deleted."""

from collections.abc import Collection, Mapping
from contextlib import suppress
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from treeviz.errors import OutputError
from treeviz.files import read_file, write_file

RECORD = ".treeviz-gallery.json"
MAX_BYTES = 1 << 30


class Record(Struct):
    # The digest of each file as it was written, by its path in the folder.
    files: dict[str, str] = {}
    # What the builder wants to remember of each entry.
    entries: dict[str, Any] = {}


class Ledger:
    def __init__(self, folder: Path) -> None:
        self.folder, self.record = folder, Record()
        if folder.exists() and not folder.is_dir():
            raise OutputError(f"{folder} is a file; name a folder to build in")
        if (folder / RECORD).exists():
            try:
                self.record = msgspec.json.decode(read_file(folder / RECORD, MAX_BYTES, OutputError), type=Record)
            except msgspec.DecodeError:
                raise OutputError(f"{folder / RECORD} is damaged; delete it, or build in a new folder") from None

    def has(self, names: Collection[str]) -> bool:
        return all((self.folder / name).is_file() for name in names)

    def write(self, files: Mapping[str, bytes]) -> None:
        """All of them or, if one would replace somebody else's work, none. A file that is right already is left be."""
        present = {name: self._digest(name) for name in files}
        changed = {name: data for name, data in files.items() if present[name] != digest(data)}
        for name in changed:
            if present[name] not in (None, self.record.files.get(name)):
                why = "has been edited" if name in self.record.files else "was not written by treeviz"
                raise OutputError(f"{self.folder / name} {why}, so it is not replaced; move it, or build elsewhere")
        for name, data in changed.items():
            write_file(self.folder / name, data)
            self.record.files[name] = digest(data)

    def keep_only(self, names: Collection[str]) -> None:
        """Delete the other files on record, unless they have been edited since."""
        for name in [name for name in self.record.files if name not in names]:
            path = self.folder / name
            if self.record.files.pop(name) == self._digest(name) and self.folder.resolve() in path.resolve().parents:
                path.unlink()
                with suppress(OSError):
                    path.parent.rmdir()  # only if it is empty

    def save(self) -> None:
        data = msgspec.json.format(msgspec.json.encode(self.record), indent=1) + b"\n"
        if self._digest(RECORD) != digest(data):
            write_file(self.folder / RECORD, data)

    def _digest(self, name: str) -> str | None:
        path = self.folder / name
        return digest(read_file(path, MAX_BYTES, OutputError)) if path.is_file() else None


def digest(data: bytes) -> str:
    return sha256(data).hexdigest()[:24]
