"""The few kinds of PDF object that treeviz writes otherwise than pydyf would."""

import zlib
from typing import Any

import pydyf


def added(document: pydyf.PDF, part: Any) -> bytes:
    """Add an object to a document, and return the reference to it."""
    document.add_object(part)
    return bytes(part.reference)


def stream(data: bytes, **entries: object) -> pydyf.Stream:
    # pydyf's own compression is zlib's slowest, which would take longer than the rest of the painting.
    return pydyf.Stream([zlib.compress(data, 1)], entries | {"Filter": "/FlateDecode"})


def string(text: str) -> str:
    """In hexadecimal, so that no character needs an escape."""
    return f"<feff{text.encode('utf-16-be').hex()}>"
