"""Universal Binary JSON, as XGBoost writes it. The libraries for it publish no wheels."""

from struct import calcsize, unpack
from typing import Any

from treeviz.errors import ModelError

# Each marker's `struct` format.
NUMBERS = {b"i": "b", b"U": "B", b"I": "h", b"l": "i", b"L": "q", b"d": "f", b"D": "d"}
CONSTANTS = {b"Z": None, b"T": True, b"F": False}
DAMAGED = "it is damaged or cut short; save it again"
# XGBoost's documents are some ten levels deep, whatever their trees are.
MAX_NESTING = 50


def decode(data: bytes) -> Any:
    return _Reader(data).value(0)


class _Reader:
    def __init__(self, data: bytes) -> None:
        self._data, self._at = data, 0

    def value(self, depth: int) -> Any:
        if depth > MAX_NESTING:
            raise ModelError(DAMAGED)
        if self._skip(b"{"):
            members = {}
            while not self._skip(b"}"):
                key = self._text()
                members[key] = self.value(depth + 1)
            return members
        if self._skip(b"[$"):
            marker = self._take(1)
            if not self._skip(b"#"):
                raise ModelError(DAMAGED)
            return self._numbers(marker, self._count())
        if self._skip(b"[#"):
            return [self.value(depth + 1) for _ in range(self._count())]
        if self._skip(b"["):
            items = []
            while not self._skip(b"]"):
                items.append(self.value(depth + 1))
            return items
        if self._skip(b"S"):
            return self._text()
        marker = self._take(1)
        return CONSTANTS[marker] if marker in CONSTANTS else self._numbers(marker, 1)[0]

    def _text(self) -> str:
        try:
            return self._take(self._count()).decode()
        except UnicodeDecodeError:
            raise ModelError(DAMAGED) from None

    def _count(self) -> int:
        (count,) = self._numbers(self._take(1), 1)
        if not isinstance(count, int) or count < 0:
            raise ModelError(DAMAGED)
        return count

    def _numbers(self, marker: bytes, count: int) -> list[Any]:
        if marker not in NUMBERS:
            raise ModelError(DAMAGED)
        packed = self._take(count * calcsize(f">{NUMBERS[marker]}"))
        return list(unpack(f">{count}{NUMBERS[marker]}", packed))

    def _skip(self, markers: bytes) -> bool:
        if found := self._data.startswith(markers, self._at):
            self._at += len(markers)
        return found

    def _take(self, size: int) -> bytes:
        if self._at + size > len(self._data):
            raise ModelError(DAMAGED)
        self._at += size
        return self._data[self._at - size : self._at]
