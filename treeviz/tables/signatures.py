"""How the files of statistical programs start. Neither NumPy nor a reader is loaded to tell them."""

import re
from importlib import import_module
from io import BytesIO
from typing import Literal, NamedTuple

# How the files of each of Python's own compression modules start.
COMPRESSED = {"gzip": rb"\x1f\x8b\x08", "bz2": rb"BZh[1-9]1AY&SY", "lzma": rb"\xfd7zXZ\0"}
R_DATA = re.compile(rb"(?:RD[XA][23]\n)?(?:X\n\0\0\0[\x02\x03]|A\n[23]\n\d+\n\d+\n)")


class Format(NamedTuple):
    program: Literal["SPSS", "Stata", "SAS"]
    # pyreadstat's function for it.
    reader: str
    names_its_encoding: bool


FORMATS = {
    rb"\$FL[23]@\(#\)": Format("SPSS", "read_sav", True),
    rb".{40}ASCII SPSS PORT FILE": Format("SPSS", "read_por", True),
    rb"<stata_dta><header><release>1(?:1[89]|2\d)": Format("Stata", "read_dta", True),
    rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01\0": Format("Stata", "read_dta", False),
    rb"\0{12}\xc2\xea\x81\x60\xb3\x14\x11\xcf": Format("SAS", "read_sas7bdat", True),
    rb"HEADER RECORD\*{7}LIB(?:RARY|V8)": Format("SAS", "read_xport", False),
}


def statistical_format(data: bytes) -> Format | None:
    """The format of an SPSS, Stata or SAS table; None for any other file."""
    return next((own for start, own in FORMATS.items() if re.match(start, data, re.DOTALL)), None)


def compression_of(data: bytes) -> str | None:
    """The module that unpacks a file, if one of Python's does."""
    return next((name for name, start in COMPRESSED.items() if re.match(start, data)), None)


def is_r_data(data: bytes) -> bool:
    """Whether R's `saveRDS` or `save` wrote the file, which they usually compress."""
    if module := compression_of(data):
        try:
            data = import_module(module).open(BytesIO(data)).read(64)
        except Exception:  # each module has errors of its own
            return False
    return bool(R_DATA.match(data))
