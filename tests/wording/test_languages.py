"""A language is one file, with the same keys and placeholders as every other."""

import re
import shutil
import tomllib
from itertools import count
from string import Formatter

import pytest

import treeviz
from treeviz.exporters.svg import svg
from treeviz.figure.compose import compose
from treeviz.figure.content import StyledTree
from treeviz.figure.scene import Figure
from treeviz.options.style import LANGUAGES, Style
from treeviz.reports.sections.explanation import Explainer
from treeviz.wording import catalogue


def sections(lang):
    return tomllib.loads((catalogue.FOLDER / f"{lang}.toml").read_text("utf-8"))


def placeholders(text):
    position = count()
    fields = ((name, spec) for _, name, spec, _ in Formatter().parse(text) if name is not None)
    return {(name or str(next(position)), spec) for name, spec in fields}


def shape(lang):
    return {(name, key): placeholders(text) for name, own in sections(lang).items() for key, text in own.items()}


@pytest.mark.parametrize("lang", [lang for lang in LANGUAGES if lang != "en"])
def test_a_language_has_the_keys_and_placeholders_of_english(lang):
    assert shape(lang) == shape("en")


@pytest.mark.parametrize("lang", LANGUAGES)
def test_reading_one_section_agrees_with_parsing_the_file(lang):
    assert {name: catalogue.words(lang, name) for name in sections(lang)} == sections(lang)


@pytest.mark.parametrize(
    "together",
    ["figure", "conditions", "text", "charts", "reports opening working verdicts", "reports description",
     "reports comparison"],
)  # fmt: skip
def test_no_key_hides_another(together):
    keys = [key for name in ("terms", *together.split()) for key in sections("en")[name]]
    assert sorted(keys) == sorted(set(keys))


@pytest.mark.parametrize("lang", LANGUAGES)
def test_no_phrase_spells_a_flag(lang):
    assert [text for own in sections(lang).values() for text in own.values() if re.search(r"--\w", text)] == []


@pytest.fixture
def invented(tmp_path, monkeypatch):
    """A language "xx", which is English with a few words of its own."""
    folder = shutil.copytree(catalogue.FOLDER, tmp_path / "wording")
    text = (folder / "en.toml").read_text("utf-8")
    for english, own in {'= "gain"': '= "profito"', '= "samples"': '= "specimenoj"', "worked out": "kalkulita"}.items():
        text = text.replace(english, own)
    (folder / "xx.toml").write_text(text, "utf-8")
    monkeypatch.setattr(catalogue, "FOLDER", folder)
    yield Style(lang="xx")
    catalogue.words.cache_clear()


def test_a_new_language_is_one_file(invented, data, monkeypatch):
    tree = treeviz.fit(data / "tennis.csv", algorithm="id3")
    styled = StyledTree(tree.model, invented)
    image = svg(Figure(compose(styled).pages, styled.fonts, ""))
    assert "specimenoj" in image and "profito" in image
    # The options list the languages that were there at import, so the style goes in beneath them.
    start = Explainer.__init__
    monkeypatch.setattr(Explainer, "__init__", lambda self, audit, *_: start(self, audit, invented))
    text = str(treeviz.explain(tree, data / "tennis.csv"))
    assert "PlayTennis, kalkulita" in text and "Outlook wins with the largest profito, 0.247" in text
