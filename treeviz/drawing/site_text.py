"""The words, languages and fonts of a gallery's pages, which are those of its figures."""

from treeviz.exporters.svg import font_faces
from treeviz.figure.fonts import LANGUAGE_TAGS, Fonts
from treeviz.wording.catalogue import Words, language_for, words
from treeviz.wording.nodes import script


def site_words(lang: str) -> Words:
    sizes = {key: words(lang, "explorer")[key] for key in ("nodes", "leaves", "depth")}
    return {**words(lang, "gallery"), **sizes, "samples": words(lang, "figure")["samples"]}


def site_language(title: str, tree_languages: set[str]) -> str:
    """That of the title or, with no title, the one that all the trees share."""
    return next(iter(tree_languages)) if len(tree_languages) == 1 and not title else language_for(script([title]))


def language_tag(lang: str) -> str:
    return LANGUAGE_TAGS.get(lang, lang)


def script_tag(text: str) -> str | None:
    """The language tag of Chinese, Japanese or Korean text, since Han characters have other forms in each."""
    own = script([text])
    return language_tag(own) if own != script([]) else None


def embedded_fonts(lang: str, characters: str) -> tuple[str, str]:
    """`@font-face` rules for these characters, plain and bold, and the `font-family` value that uses them."""
    return font_faces(Fonts(script=lang), [(characters, False), (characters, True)])
