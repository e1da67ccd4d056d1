"""A font's name gives that family's regular and bold faces, whatever is installed beside it."""

from pathlib import Path

import matplotlib
import pytest
import typst
from fontTools.ttLib import TTFont

import treeviz
from tests.reading import glyphs
from treeviz.figure import fonts

SOURCE = Path(matplotlib.get_data_path(), "fonts/ttf/DejaVuSansMono.ttf")
# Each file's family, its name in a menu, its weight and its width class, where 5 is normal.
# The condensed ones sort first and claim the normal width, as Roboto's do.
FILES = {
    "ACondensed-Regular": ("Sample Condensed", "Sample Condensed", 400, 5),
    "ACondensed-Semibold": ("Sample Condensed", "Sample Condensed", 600, 5),
    "BNarrow-Regular": ("Sample", "Sample Narrow", 400, 3),
    "CMedium": ("Sample", "Sample Medium", 500, 5),
    "Sample-Bold": ("Sample", "Sample", 700, 5),
    "Sample-Regular": ("Sample", "Sample", 400, 5),
}


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("fonts")
    for stem, (family, menu_name, weight, width) in FILES.items():
        font = TTFont(SOURCE)
        font["name"].names = []
        for number, text in {1: menu_name, 2: "Regular", 4: stem, 6: stem, 16: family}.items():
            font["name"].setName(text, number, 3, 1, 0x409)
        font["name"].setName(menu_name.replace("Sample", "样本"), 1, 3, 1, 0x804)
        font["OS/2"].usWeightClass = weight
        font["OS/2"].usWidthClass = width
        font.save(folder / f"{stem}.ttf")
    return folder


@pytest.fixture(autouse=True)
def installed(folder, monkeypatch):
    found = typst.Fonts(False, False, [folder])
    monkeypatch.setattr(typst, "Fonts", lambda *_: found)
    fonts._installed.cache_clear()
    yield
    fonts._installed.cache_clear()


@pytest.mark.parametrize(
    ("name", "faces"),
    [
        ("Sample", {"Sample-Regular", "Sample-Bold"}),
        ("sample condensed", {"ACondensed-Regular", "ACondensed-Semibold"}),
        ("样本", {"Sample-Regular", "Sample-Bold"}),
        ("Sample Narrow", {"BNarrow-Regular"}),
    ],
)
def test_a_name_gives_its_own_faces(tennis, name, faces):
    pdf = treeviz.render(tennis, format="pdf", font=name)
    assert {glyph.fontname.partition("+")[2] for glyph in glyphs(pdf)} == faces


def test_a_width_that_is_not_installed_is_refused(cli, model):
    result = cli("render", model, "--font", "Sample Expanded")
    assert result.code == 1
    assert "no font is called 'Sample Expanded'" in result.err
