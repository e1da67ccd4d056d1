"""The project's own gallery builds, and what each page shows makes its figure."""

import html
import re
import runpy
import shlex
import shutil
import tomllib
from pathlib import Path

import pytest
from matplotlib import pyplot

from treeviz.publish.gallery import build

GALLERY = Path(__file__).parents[2] / "gallery"
NAMES = [entry["name"] for entry in tomllib.loads((GALLERY / "gallery.toml").read_text("utf-8"))["entry"]]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("gallery")
    assert build(GALLERY, folder / "site", run_scripts=True, markdown=folder / "markdown").failed == {}
    return folder


@pytest.mark.parametrize("language", ["shell", "python"])
@pytest.mark.parametrize("name", NAMES)
def test_what_a_page_shows_makes_its_figure(built, cli, tmp_path, name, language):
    shutil.copytree(GALLERY, tmp_path, dirs_exist_ok=True)
    page = (built / "site" / name / "index.html").read_text("utf-8")
    code = html.unescape(re.sub("<[^>]*>", "", re.search(f'(?s)<code class="{language}">(.*?)</code>', page)[1]))
    if language == "python":
        exec(code, {})
    else:
        for program, *arguments in map(shlex.split, code.replace("\\\n", "").splitlines()):
            if program == "python":
                runpy.run_path(*arguments)
            else:
                assert (program, cli(*arguments).code) == ("treeviz", 0)
    pyplot.close("all")
    # matplotlib dates its SVG and PDF files, so its figure is judged by the PNG.
    figure = next(path for kind in ("png", "svg", "pdf", "html") if (path := tmp_path / f"{name}.{kind}").exists())
    assert figure.read_bytes() == (built / "site" / name / figure.name).read_bytes()


def test_the_committed_index_is_the_one_that_the_gallery_writes(built):
    assert (GALLERY / "README.md").read_text("utf-8") == (built / "markdown/README.md").read_text("utf-8")
    assert sorted(path.stem for path in (GALLERY / "pictures").iterdir()) == sorted(NAMES)
