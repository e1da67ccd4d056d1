"""The user's own words in place of the catalogue's."""

import re
from collections.abc import Mapping
from itertools import count
from string import Formatter

from treeviz.errors import OptionError
from treeviz.options.spelling import option
from treeviz.wording import catalogue
from treeviz.wording.catalogue import Words
from treeviz.wording.names import UNPRINTABLE

SECTIONS = ("terms", "figure", "conditions", "text")
FOOTNOTES = (
    "folded", "paged", "subtree", "path only", "row", "fractions", "weighted", "recounted", "rounded", "truncated",
    "merged", "short key", "strip", "drawn intervals", "drawn quartiles", "drawn test", "drawn overall",
    "drawn curves", "drawn bare curves", "drawn test curves", "not reached means",
    "weighted curves", "weighted rates", "class weighted", "hidden rules",
    "does not hold", "mimicked folds", "clipped values", "back-transformed values", "transformed values",
)  # fmt: skip
PLACEHOLDER = re.compile(r"\{([^{}]*)\}")


def reworded(lang: str, captions: Mapping[str, str], *sections: str) -> Words:
    """The words of these sections, which start with "terms". A statistic's new caption is its short one too."""
    words = catalogue.words(lang, *sections)
    if not captions:
        return words
    known = catalogue.words(lang, *SECTIONS)
    keys = {_loose(key): key for key in known}
    given = {}
    for typed, text in captions.items():
        if (key := keys.get(_loose(typed))) is None:
            from difflib import get_close_matches

            near = get_close_matches(typed, list(known), 1)
            advice = f"did you mean {near[0]!r}?" if near else "the keys are such as 'samples', 'gain' and 'weighted'"
            raise OptionError(f"{option('captions')} has no key {typed!r}; {advice}")
        if not text.strip() and key not in FOOTNOTES:
            raise OptionError(f"{option('captions')} gives no text for {key!r}; only a footnote can be removed")
        given[key] = _pattern(key, UNPRINTABLE.sub(" ", text) if text.strip() else "", known[key])
    given = {f"short {key}": text for key, text in given.items() if f"short {key}" in known} | given
    # Another section may use the same key for another phrase.
    own = catalogue.words(lang, *(section for section in sections if section in SECTIONS))
    return {**words, **{key: text for key, text in given.items() if key in own}}


def _loose(key: str) -> str:
    return re.sub("[-_]", " ", key.strip().lower())


def _pattern(key: str, text: str, original: str) -> str:
    """A format string in which nothing is active but the original's own placeholders."""
    places = count()
    fields = ((name, spec) for _, name, spec, _ in Formatter().parse(original) if name is not None)
    specs = {name or str(next(places)): spec for name, spec in fields}
    if not specs:
        # Such a phrase may be used as it stands or be formatted, and only a text without braces serves both.
        if "{" in text or "}" in text:
            raise OptionError(f"{option('captions')}: {key!r} has no placeholders, so its text can have no braces")
        return text
    places = count()
    parts = PLACEHOLDER.split(text)
    parts[::2] = [literal.replace("{", "{{").replace("}", "}}") for literal in parts[::2]]
    for at in range(1, len(parts), 2):
        if (name := parts[at] or str(next(places))) not in specs:
            allowed = ", ".join(f"{{{own}}}" for own in specs)
            raise OptionError(f"{option('captions')}: {key!r} has no placeholder {{{name}}}, only {allowed}")
        parts[at] = f"{{{name}:{specs[name]}}}"
    return "".join(parts)
