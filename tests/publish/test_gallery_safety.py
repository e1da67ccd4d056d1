"""A gallery recovers from a killed build or a lost record, and loses none of a user's files on the way."""

import pickle
import shutil

import pytest

import treeviz
from tests.publish.test_gallery import folder as folder
from tests.publish.test_gallery import site as site
from tests.publish.test_gallery import write_toml
from treeviz.errors import OptionError
from treeviz.publish import ledger
from treeviz.publish.gallery import build


def contents(site):
    return {path.relative_to(site).as_posix(): path.read_bytes() for path in site.rglob("*") if path.is_file()}


def published(site):
    return {name: data for name, data in contents(site).items() if name != ledger.RECORD}


def killed(folder, site, writes, monkeypatch):
    """A build that dies in the middle of a file, with no chance to save its record."""
    real, left = ledger.write_file, iter(range(writes))

    def write(path, data):
        if next(left, None) is None:
            path.parent.mkdir(exist_ok=True)
            path.with_name(".treeviz-0123456789ab.tmp").write_bytes(data[:10])
            raise KeyboardInterrupt
        real(path, data)

    with monkeypatch.context() as patch:
        patch.setattr(ledger, "write_file", write)
        patch.setattr(ledger.Ledger, "save", lambda self: None)
        with pytest.raises(KeyboardInterrupt):
            build(folder, site)


@pytest.mark.parametrize("is_first", [True, False])
@pytest.mark.parametrize("writes", [0, 3, 8])
def test_a_killed_build_is_taken_up_whatever_changes_next(folder, site, tmp_path, monkeypatch, writes, is_first):
    build(folder, whole := tmp_path / "whole")
    if not is_first:
        shutil.copytree(whole, site)
    before = (folder / "tennis.json").read_bytes()
    treeviz.fit(folder / "tennis.csv", algorithm="cart").save(folder / "tennis.json")
    killed(folder, site, writes, monkeypatch)
    (folder / "tennis.json").write_bytes(before)
    assert build(folder, site).failed == {}
    assert published(site) == published(whole)


@pytest.mark.parametrize("record", [None, b"", b'{"files": {"a'])
def test_a_lost_record_is_made_again(folder, site, tmp_path, record):
    build(folder, site)
    (site / ledger.RECORD).unlink() if record is None else (site / ledger.RECORD).write_bytes(record)
    (site / "lenses/lenses.dot").write_text("edited")
    (folder / "lenses.json").unlink()
    treeviz.fit(folder / "tennis.csv", algorithm="cart").save(folder / "tennis.json")
    assert build(folder, site).built == ["tennis"]
    build(folder, tmp_path / "fresh")
    assert published(site) == published(tmp_path / "fresh") | {"lenses/lenses.dot": b"edited"}


def test_an_edited_first_page_is_kept_though_the_record_is_lost(cli, folder, site):
    build(folder, site)
    (site / ledger.RECORD).unlink()
    edited = (site / "index.html").read_bytes().replace(b"<main>", b"<main>Mine")
    (site / "index.html").write_bytes(edited)
    assert "index.html has been edited" in cli("gallery", folder, "-o", site, "--force").err
    assert (site / "index.html").read_bytes() == edited


@pytest.mark.parametrize(
    "mistyped", ['model = "tennis.json"\nwidht = "85mm"', 'modle = "tennis.json"', 'model = "tenis.json"', "model = 3"]
)
def test_a_mistyped_entry_keeps_its_last_good_files(folder, site, mistyped):
    write_toml(folder, 'model = "tennis.json"', 'model = "lenses.json"')
    build(folder, site)
    before = contents(site / "tennis")
    write_toml(folder, mistyped, 'model = "lenses.json"')
    assert len(build(folder, site).failed) == 1
    assert contents(site / "tennis") == before
    assert (site / "markdown/tennis.md").exists()
    write_toml(folder, 'model = "lenses.json"')
    build(folder, site)
    assert not (site / "tennis").exists()


def test_a_built_file_that_became_an_input_is_not_deleted(folder, site):
    build(folder, site)
    write_toml(folder, 'name = "again"\nmodel = "../site/tennis/tennis.json"')
    assert build(folder, site).built == ["again"]
    assert list(contents(site / "tennis")) == ["tennis.json"]


def test_what_is_no_model_is_skipped_with_a_note(cli, folder, site):
    (folder / "metrics.json").write_text('{"accuracy": 0.9, "f1": {"yes": 0.8, "no": 0.7}}')
    (folder / "config.json").write_text('{"model": {"max_depth": 3, "criterion": "gini"}}')
    (folder / "mine.dot").write_text('digraph { a [label="Windy"]; a -> stay [label="yes"]; a -> go [label="no"] }')
    treeviz.render(folder / "tennis.json", [folder / "tennis.dot", folder / "figure.gv"])
    result = cli("gallery", folder, "-o", site)
    assert result.code == 0
    skipped = sorted(line.split(":")[0] for line in result.err.splitlines() if line.startswith("skipped"))
    assert skipped == [f"skipped {name}" for name in ("config.json", "figure.gv", "metrics.json", "tennis.dot")]
    assert sorted(path.name for path in site.iterdir() if path.is_dir()) == ["lenses", "markdown", "mine", "tennis"]
    (folder / "tennis.json").write_text("")
    assert list(build(folder, site).failed) == ["tennis"]
    assert (site / "tennis/tennis.svg").exists()


@pytest.mark.parametrize(
    ("top", "entry"),
    [
        ("", 'model = "tree.pkl"\ntrust_pickle = true'),
        ("", 'model = "tree.pkl"\ntrust-pickle = true'),
        ("", 'table = "tennis.csv"\nmimic = "tree.pkl"\ntrust_pickle = true'),
        ("[defaults]\ntrust_pickle = true", 'model = "tree.pkl"'),
        ("", 'model = "tree.pkl"\nstyle = "look.toml"'),
        ("", 'model = "tree.pkl"\nstyle = { trust_pickle = true }'),
        ("", 'table = "tennis.csv"\ncompare = ["tree.pkl", { trust_pickle = true }]'),
    ],
)
def test_no_file_can_trust_a_pickle(folder, site, top, entry):
    (folder / "tree.pkl").write_bytes(pickle.dumps({"Windy": {"yes": "stay", "no": "go"}}))
    (folder / "look.toml").write_text("trust_pickle = true")
    write_toml(folder, entry, top=top)
    (reason,) = build(folder, site, run_scripts=True).failed.values()
    assert "cannot give trust_pickle" in reason or "there is no option 'trust_pickle'" in reason
    write_toml(folder, entry, top="trust_pickle = true")
    with pytest.raises(OptionError, match="cannot give trust_pickle"):
        build(folder, site)
