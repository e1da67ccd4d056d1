"""CSV cells that a spreadsheet opens without running anything."""

import re

# A spreadsheet whose delimiter is the semicolon or tab starts a cell after those too.
_FORMULA = re.compile(r"(^|[;\t\r\n])(?=[\s\"]*[=+\-@＝＋－＠])")
# Numbers, and the classes "+" and "-", start like formulas and are none.
_NUMBER = re.compile(r"[+-](?:(?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?)?")
# A spreadsheet shows "+ve" as an error, but without brackets or a link it can call nothing.
_WORDS = re.compile(r"[+-][\w +\-./%]*")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


def cell(text: str, is_piped: bool = False) -> str:
    """One cell, with an apostrophe before what a spreadsheet takes for a formula. In a pipe, only if it could run."""
    if not (_WORDS if is_piped else _NUMBER).fullmatch(text):
        text = _FORMULA.sub(r"\1'", text)
    return '"' + text.replace('"', '""') + '"' if _NEEDS_QUOTES.search(text) else text
