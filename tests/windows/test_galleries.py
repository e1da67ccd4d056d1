"""A gallery that is built on Windows."""

import re
import subprocess
from pathlib import Path

from treeviz.publish.gallery import build


def built(*entries, **options):
    Path("gallery.toml").write_text("".join(f"[[entry]]\n{entry}\n" for entry in entries), "utf-8-sig")
    return build(".", "网站", **options)


def test_a_script_may_print_its_tree_and_fail_in_chinese():
    Path("好.py").write_text(
        "import treeviz\nprint('→ ß', tree := treeviz.load('模型.json'))\ntree.save('新.json')", "utf-8"
    )
    Path("坏.py").write_text("raise ValueError('没有 ß')", "utf-8")
    good = 'script = "好.py"\ninputs = ["模型.json"]\nmodel = "新.json"'
    result = built(good, 'script = "坏.py"\nmodel = "无.json"', run_scripts=True)
    assert (result.built, result.failed) == (["新"], {"无": "坏.py failed: ValueError: 没有 ß"})


def test_an_entry_with_the_name_of_a_device_fails_alone():
    result = built('name = "con"\nmodel = "模型.json"', 'model = "模型.json"')
    assert result.built == ["模型"]
    assert result.failed == {"con": "Windows keeps the name 'con' for a device; choose another name"}
    assert "\\" not in Path("网站/index.html").read_text("utf-8")


def test_renaming_an_entry_to_another_case_keeps_its_pages():
    built('name = "Tree"\nmodel = "模型.json"')
    before = {path.name.lower() for path in Path("网站/Tree").iterdir()}
    assert built('name = "tree"\nmodel = "模型.json"').failed == {}
    assert "tree" in [path.name for path in Path("网站").iterdir()]
    assert {path.name for path in Path("网站/tree").iterdir()} == before


def test_a_download_that_is_open_fails_its_entry_until_it_is_closed():
    built('name = "a"\nmodel = "模型.json"')
    changed = 'name = "a"\nmodel = "模型.json"\ndigits = 1'
    with Path("网站/a/a.pdf").open():
        assert "open in another program" in built(changed).failed["a"]
    assert built(changed).built == ["a"]


def test_the_command_on_a_page_runs_in_cmd(program, monkeypatch):
    monkeypatch.setenv("PATH", str(Path(program).parent), prepend=";")
    built(f'name = "a"\nmodel = "模型.json"\nfigure_title = "男 & 女 <= 2"\nnote = {{ 1 = "{"long " * 20}" }}')
    line = re.search(r"(?s)```sh\n(.*?)\n```", Path("网站/markdown/a.md").read_text("utf-8"))[1]
    subprocess.run(line, shell=True, check=True, timeout=120)
    assert Path("a.svg").read_bytes() == Path("网站/a/a.svg").read_bytes()
