"""The fixed words. Each language is one TOML file in this folder, with the same sections and keys as the others."""

import re
import tomllib
from collections.abc import Mapping
from functools import cache
from pathlib import Path

Words = Mapping[str, str]


@cache
def words(lang: str, *sections: str) -> Words:
    """The words of these sections by key. Only they are parsed, since a whole file would slow every start."""
    parts = re.split(r"(?m)^\[(\w+)\]$", Path(__file__).with_name(f"{lang}.toml").read_text("utf-8"))
    texts = dict(zip(parts[1::2], parts[2::2], strict=True))
    return {key: text for section in sections for key, text in tomllib.loads(texts[section]).items()}
