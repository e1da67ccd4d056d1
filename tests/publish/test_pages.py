"""How a gallery's and Sphinx's pages look in Chromium and in Firefox, and that an EPUB's are XHTML."""

import base64
import io
import shutil
import zipfile
from xml.etree import ElementTree

import pytest
from PIL import Image

from tests.firefox import launched
from tests.publish.test_gallery import write_toml
from tests.publish.test_sphinx import project as project
from tests.publish.test_sphinx import sphinx, write
from treeviz.publish.gallery import build

PHONE = 390


@pytest.fixture(scope="module")
def firefox(tmp_path_factory):
    with launched(tmp_path_factory.mktemp("profile")) as running:
        yield running


@pytest.fixture(params=["Chromium", "Firefox"])
def opened(request):
    """Opens a page at a width. Gives a function that evaluates a script, and one that takes a picture of the window."""

    def in_chromium(path, width):
        page = request.getfixturevalue("visit")(path, viewport={"width": width, "height": 1400})
        return page.evaluate, page.screenshot

    def in_firefox(path, width):
        tab = request.getfixturevalue("firefox")
        tab.visit(path, width=width, height=1400)
        tabs = tab.send("browsingContext.getTree")["contexts"]
        (context,) = (own["context"] for own in tabs if own["url"].startswith("file:"))
        return tab.evaluate, lambda: base64.b64decode(
            tab.send("browsingContext.captureScreenshot", context=context)["data"]
        )

    return in_chromium if request.param == "Chromium" else in_firefox


@pytest.fixture(scope="module")
def site(tmp_path_factory, data):
    folder = tmp_path_factory.mktemp("captions")
    shutil.copy(data / "tennis.csv", folder)
    code = f"`treeviz fit {'long/' * 30}tennis.csv --algorithm id3` and " + " or ".join(["`--min-leaf`"] * 12)
    keys = f'title = "{"W" * 60}"\nsection = "{"W" * 60}"\ncaption = "{code}"\nmax_depth = 3\nmin_leaf = 1'
    write_toml(folder, f'table = "tennis.csv"\n{keys}', top=f'description = "{code}"')
    assert build(folder, folder / "site").failed == {}
    return folder / "site"


@pytest.mark.parametrize("page", ["index.html", "tennis/index.html"])
def test_long_code_in_a_caption_wraps_and_a_flag_does_not(opened, site, page):
    evaluate, _ = opened(site / page, PHONE)
    assert evaluate("document.documentElement.scrollWidth") <= PHONE
    boxes = "[...document.querySelectorAll('.lead code')].map(code => code.getBoundingClientRect().height)"
    command, *flags = evaluate(boxes)
    assert command > 3 * flags[0]
    assert max(flags) < 1.2 * min(flags)


def test_a_command_wraps_between_its_flags(opened, site):
    evaluate, _ = opened(site / "tennis/index.html", PHONE)
    assert evaluate("(box => box.scrollWidth <= box.clientWidth)(document.querySelector('.shell').parentNode)")
    lines = "[...document.querySelectorAll('.flag')].map(flag => [flag.textContent, flag.getClientRects().length])"
    assert evaluate(lines) == [["--max-depth", 1], ["--min-leaf", 1], ["-o", 1]]


@pytest.mark.parametrize("mode", ["dark", "light"])
def test_a_transparent_figure_is_readable_in_either_mode_of_pydata(opened, project, mode):
    with (project / "conf.py").open("a") as conf:
        conf.write('html_theme = "pydata_sphinx_theme"\nhtml_context = {"default_mode": "auto"}\n')
    clear = ".. treeviz:: tennis.csv\n   :max-depth: 1\n   :transparent:\n"
    write(project, index=f"{clear}\n{clear}   :theme: dark")
    out, _ = sphinx(project)
    evaluate, screenshot = opened(out / "index.html", 1000)
    evaluate(f"document.documentElement.dataset.theme = '{mode}'")
    boxes = evaluate(
        "[...document.querySelectorAll('figure img')].map(image => image.getBoundingClientRect().toJSON())"
    )
    window = Image.open(io.BytesIO(screenshot())).convert("L")
    # The first has dark ink and the second light ink, so each needs the opposite behind it.
    light, dark = (window.getpixel((box["right"] - 8, box["top"] + 2)) for box in boxes)
    assert light > 180 and dark < 60


def test_an_epub_has_a_whole_leaf_table_and_no_style_sheet_in_a_body(project):
    with (project / "conf.py").open("a") as conf:
        conf.write('version = copyright = "1"\n')
    options = ":algorithm: id3\n   :leaf-table:\n   :event: No\n   :test: tennis.csv\n   :rename: Wind=<a & b>"
    write(project, index=f".. treeviz:: tennis.csv\n   {options}\n\n.. treeviz:: model.json")
    out, _ = sphinx(project, "epub")
    body = ElementTree.fromstring(zipfile.ZipFile(out / "p.epub").read("index.xhtml")).find("{*}body")
    assert body.findall(".//{*}style") == []
    assert len(body.findall(".//{*}tbody/{*}tr")) == 5
    assert "<a & b> = Strong" in "".join(body.itertext())
    assert "<style>" in (sphinx(project)[0] / "index.html").read_text("utf-8").partition("<body")[2]
