"""Which differences between two pieces of text are only a matter of typing."""

import re
import unicodedata
from collections.abc import Collection
from functools import cache

SPREADSHEET_ERRORS = ("#N/A", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#CALC!")
# Spelled out, not folded: "Na" is sodium and "Nan" is a name.
MISSING_MARKERS = frozenset(
    {"?", "？", "NA", "na", "N/A", "n/a", "N/a", "<NA>", "NaN", "nan", "-nan", "NAN", "NaT", "null", "NULL", "Null"}
).union(SPREADSHEET_ERRORS)
# These could be values too, so the user is told when they are taken for missing.
PLACEHOLDERS = frozenset({".", "-", "--", "–", "—", "——", "－", "缺失", "缺失值"})

# Terminal colour codes, control characters, and spaces of no width. Joiners stay: some scripts need them.
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u2060\ufeff\ud800-\udfff]")
_PUNCTUATION = str.maketrans("‘’“”‐–—−", "''\"\"----")
_SHORT_WORDS = frozenset({"no", "ok", "on", "up", "hi", "ja", "si", "sí", "да"})
_YES_OR_NO = _SHORT_WORDS | set("yntf01是否") | {"yes", "off", "down", "true", "false"}
_INITIALS = ({"y", "n"}, {"t", "f"}, {"m", "f"})
# Doubled letters (genotypes), a few consonants (ratings), or letters mixed with digits (keys).
_CODE = re.compile(r"(?:([a-z])\1+)+[+-]?|[b-df-hj-np-tv-xz]{3,4}[+-]?|(?=.*\d)[a-z\d][a-z\d_.:/@-]*")
_PLUS = re.compile(r"[+＋]+|±|\+/?-")
_HAN_SPACE = re.compile(r"(?<=[\u3040-\u9fff]) (?=[\u3040-\u9fff])")


def tidy(text: str) -> str:
    """Text as it is shown: composed accents, single spaces, nothing invisible."""
    if not text.isprintable():
        text = _INVISIBLE.sub("", text)
    return " ".join(unicodedata.normalize("NFC", text).split())


def plain(text: str) -> str:
    """Tidy text, with full-width forms and a word processor's punctuation as a keyboard types them."""
    return text if text.isascii() else unicodedata.normalize("NFC", "".join(map(_keyed, text)))


@cache
def _keyed(character: str) -> str:
    """A raised, lowered or ringed character means something else than its plain form: 10² is not 102."""
    if unicodedata.decomposition(character).startswith(("<super>", "<sub>", "<fraction>", "<circle>", "<font>")):
        return character
    return unicodedata.normalize("NFKC", character).translate(_PUNCTUATION)


def name_key(name: str) -> str:
    """Equal for column names that differ only in case, spaces, underscores and hyphens."""
    return re.sub(r"[\s_-]+", "", plain(tidy(name)).casefold()) or name.strip()


def value_key(text: str, initials: Collection[str] = ()) -> str:
    """Equal for tidy texts that are one value. Case counts in codes: AA and Aa differ, as do BRCA1 and Brca1."""
    text = text if text.isascii() else _HAN_SPACE.sub("", plain(text))
    folded = text.casefold()
    if folded.endswith(".") and (folded[-3:-1].isalpha() or (len(text) > 4 and folded[-2].isalpha())):
        text, folded = text[:-1], folded[:-1]
    if folded == text or folded in _SHORT_WORDS or folded in initials:
        return folded
    return text if sum(map(str.isalpha, text)) <= 2 or _CODE.fullmatch(folded) else folded


def initials_among(texts: Collection[str]) -> Collection[str]:
    """The letters of a column that holds only Y and N, T and F, or M and F. They stand for words."""
    letters = {text.casefold() for text in texts} if len(texts) <= 4 else set()
    return letters if letters in _INITIALS else ()


def missing_markers(texts: Collection[str], chosen: Collection[str] | None) -> Collection[str]:
    """What marks a missing value in a column of these distinct texts."""
    if chosen is not None:
        return {tidy(marker) for marker in chosen}
    usual = MISSING_MARKERS - {marker for marker in ("NA", "na") if marker in texts and _among_codes(marker, texts)}
    dashes = PLACEHOLDERS.intersection(texts)
    if dashes and any(map(_PLUS.fullmatch, texts)):
        return usual | {marker for marker in dashes if marker.isalpha() or marker == "."}
    return usual | dashes


def is_yes_or_no(texts: Collection[str]) -> bool:
    return {text.casefold() for text in texts} <= _YES_OR_NO


def _among_codes(marker: str, texts: Collection[str]) -> bool:
    """Whether the column has another code of two letters in the marker's case, among values that are mostly short."""
    others = [text for text in texts if text and text not in MISSING_MARKERS]
    code = re.compile("[A-Z]{2,5}" if marker.isupper() else "[a-z]{2}")
    codes = list(filter(code.fullmatch, others))
    return 2 in map(len, codes) and 2 * len(codes) >= len(others) and not is_yes_or_no(others)
