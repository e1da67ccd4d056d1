"""However a source breaks, the site stays as it was last published. A source that is removed takes its pages."""

import shutil

import pytest
from PIL import Image

import treeviz
from tests.publish.test_gallery import folder as folder
from tests.publish.test_gallery import site as site
from tests.publish.test_gallery import write_toml
from tests.publish.test_gallery_safety import contents, published
from treeviz.publish import ledger
from treeviz.publish.gallery import build

DICT = "{'Windy': {'yes': 'stay', 'no': 'go'}}"
DOT = 'digraph {\n a [label="Windy"]\n a -> stay [label="yes"]\n a -> go [label="no"]\n}\n'


def replaced_by(make):
    def damage(path):
        path.unlink()
        make(path)

    return damage


def conflicted(path):
    own = path.read_bytes()
    path.write_bytes(b"<<<<<<< HEAD\n%s\n=======\n%s\n>>>>>>> theirs\n" % (own, own))


DAMAGE = {
    "conflict": conflicted,
    "emptied": lambda path: path.write_text(""),
    "blank": lambda path: path.write_text("\n"),
    "cut short": lambda path: path.write_bytes(path.read_bytes()[:20]),
    "zeros": lambda path: path.write_bytes(bytes(500)),
    "LFS pointer": lambda path: path.write_text(
        "version https://git-lfs.github.com/spec/v1\noid sha256:4d7a\nsize 9\n"
    ),
    "error page": lambda path: path.write_text("<!doctype html><title>404</title>"),
    "error in JSON": lambda path: path.write_text('{"message": "Not Found", "status": 404}'),
    "dangling link": replaced_by(lambda path: path.symlink_to("nowhere")),
    "folder": replaced_by(lambda path: path.mkdir()),
}


def assert_all_stays(cli, folder, site, *flags):
    before = published(site)
    for _ in range(2):
        assert cli("gallery", folder, "-o", site, *flags).code == 1
        assert published(site) == before


@pytest.fixture(scope="module")
def models(tmp_path_factory, tennis):
    """A folder with a model of each kind that is found by itself, and its site."""
    both = tmp_path_factory.mktemp("models")
    tennis.save(both / "trees/learned.json")
    (both / "trees/nested.txt").write_text(DICT)
    (both / "trees/drawn.dot").write_text(DOT)
    assert len(build(both / "trees", both / "site").built) == 3
    return both


@pytest.mark.parametrize("damage", DAMAGE)
@pytest.mark.parametrize("name", ["learned.json", "nested.txt", "drawn.dot"])
def test_a_broken_model_keeps_its_pages_until_it_is_removed(cli, models, tmp_path, name, damage):
    shutil.copytree(models, tmp_path, dirs_exist_ok=True)
    path, site = tmp_path / "trees" / name, tmp_path / "site"
    DAMAGE[damage](path)
    assert_all_stays(cli, path.parent, site)
    path.rename(tmp_path / "removed")
    assert cli("gallery", path.parent, "-o", site).code == 0
    assert [
        file for file, data in contents(site).items() if path.stem in file or path.stem.encode() + b"/" in data
    ] == []


@pytest.mark.parametrize("name", ["learned.json", "nested.txt"])
def test_the_pages_stay_though_the_record_is_lost_too(models, tmp_path, name):
    shutil.copytree(models, tmp_path, dirs_exist_ok=True)
    path, site = tmp_path / "trees" / name, tmp_path / "site"
    (site / ledger.RECORD).unlink()
    DAMAGE["error page"](path)
    for _ in range(2):
        assert list(build(path.parent, site).failed) == [path.stem]
        assert contents(site / path.stem) == contents(models / "site" / path.stem)


@pytest.mark.parametrize("damage", ["conflict", "emptied"])
def test_a_broken_model_fails_a_first_build_too(folder, site, damage):
    DAMAGE[damage](folder / "tennis.json")
    assert list(build(folder, site).failed) == ["tennis"]


def test_one_model_breaks_while_another_is_removed_and_a_third_takes_its_name(folder, site):
    build(folder, site, markdown=site.parent / "md")
    before = contents(site / "tennis")
    conflicted(folder / "tennis.json")
    (folder / "lenses.json").unlink()
    (folder / "tennis.dot").write_text(DOT)
    assert build(folder, site, markdown=site.parent / "md").built == ["tennis-2"]
    assert (site / "tennis/tennis.svg").read_bytes() == before["tennis.svg"]
    assert "lenses" not in (site / "tennis/index.html").read_text("utf-8")
    assert not (site / "lenses").exists()
    assert "pictures/tennis.png" in (site.parent / "md/README.md").read_text("utf-8")


def test_a_removed_model_goes_though_files_with_its_name_remain(folder, site):
    treeviz.render(folder / "tennis.json", [folder / "tennis.txt", folder / "tennis.dot"])
    build(folder, site)
    (folder / "tennis.json").unlink()
    assert build(folder, site).failed == {}
    assert not (site / "tennis").exists()


ENTRIES = [
    'table = "tennis.csv"\nalgorithm = "id3"\nmax_depth = 1',
    'table = "tennis.csv"\nalgorithm = "cart"\nmax_depth = 1',
    'name = "saved"\nmodel = "lenses.json"\nsection = "Saved"',
    'name = "plot"\nfigure = "plot"',
    'script = "make.py"\nmodel = "made.txt"',
]
SCRIPT = f"open('made.txt', 'w').write({DICT!r})"


@pytest.fixture(scope="module")
def chosen(tmp_path_factory, data, tennis):
    """A folder with a gallery.toml, and its site."""
    both = tmp_path_factory.mktemp("chosen")
    treeviz.fit(data / "lenses.csv").save(both / "trees/lenses.json")
    shutil.copy(data / "tennis.csv", both / "trees")
    treeviz.render(tennis, [both / "trees/plot.svg", both / "trees/plot.pdf"])
    Image.effect_noise((60, 40), 50).save(both / "trees/plot.png")
    (both / "trees/make.py").write_text(SCRIPT)
    write_toml(both / "trees", *ENTRIES, top="[defaults]\ndigits = 2\n")
    assert len(build(both / "trees", both / "site", run_scripts=True).built) == len(ENTRIES)
    return both


@pytest.mark.parametrize("damage", [*DAMAGE, "gone"])
@pytest.mark.parametrize("name", ["gallery.toml", "tennis.csv", "lenses.json", "make.py"])
def test_a_broken_file_of_a_chosen_entry_changes_nothing(cli, chosen, tmp_path, name, damage):
    shutil.copytree(chosen, tmp_path, dirs_exist_ok=True)
    DAMAGE.get(damage, replaced_by(str))(tmp_path / "trees" / name)
    assert_all_stays(cli, tmp_path / "trees", tmp_path / "site", "--run-scripts")


@pytest.mark.parametrize("share", [0, 0.7])
@pytest.mark.parametrize("name", ["plot.svg", "plot.png", "plot.pdf"])
def test_a_picture_that_is_cut_short_does_not_replace_the_whole_one(cli, chosen, tmp_path, name, share):
    shutil.copytree(chosen, tmp_path, dirs_exist_ok=True)
    whole = (tmp_path / "trees" / name).read_bytes()
    (tmp_path / "trees" / name).write_bytes(whole[: int(share * len(whole))])
    assert_all_stays(cli, tmp_path / "trees", tmp_path / "site")


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"tennis.csv"', '"tenis.csv"'),  # the second entry of that table must not take the first one's address
        ('[[entry]]\nname = "saved"', ""),  # two entries run together
        ("[[entry]]", ""),  # the first entry falls into [defaults]
        ('name = "saved"', 'name = "plot"'),
        ('name = "saved"', 'nmae = "saved"'),
        ("digits", "digts"),
    ],
)
def test_a_slip_in_the_gallery_file_changes_nothing(cli, chosen, tmp_path, right, wrong):
    shutil.copytree(chosen, tmp_path, dirs_exist_ok=True)
    path = tmp_path / "trees/gallery.toml"
    path.write_text(path.read_text().replace(right, wrong, 1))
    assert_all_stays(cli, tmp_path / "trees", tmp_path / "site")


def test_a_column_added_to_a_table_becomes_the_target_only_when_it_is_named(cli, folder, site):
    write_toml(folder, 'table = "tennis.csv"')
    build(folder, site)
    head, *rows = (folder / "tennis.csv").read_text().splitlines()
    (folder / "tennis.csv").write_text(f"{head},Coach\n" + "".join(f"{row},{'AB'[len(row) % 2]}\n" for row in rows))
    assert_all_stays(cli, folder, site, "--force")
    write_toml(folder, 'table = "tennis.csv"\ntarget = "Coach"')
    assert build(folder, site).built == ["tennis"]


def test_a_removed_entry_goes_while_the_table_of_another_is_broken(chosen, tmp_path):
    shutil.copytree(chosen, tmp_path, dirs_exist_ok=True)
    (tmp_path / "trees/tennis.csv").write_text("")
    write_toml(tmp_path / "trees", *ENTRIES[:3], top="[defaults]\ndigits = 2\n")
    assert list(build(tmp_path / "trees", tmp_path / "site").failed) == ["tennis", "tennis-2"]
    assert {path.parent.name for path in (tmp_path / "site").glob("*/index.html")} == {"tennis", "tennis-2", "saved"}


def test_the_mend_for_a_gallery_file_that_is_meant_to_be_gone_works(cli, chosen, tmp_path):
    shutil.copytree(chosen, tmp_path, dirs_exist_ok=True)
    (tmp_path / "trees/gallery.toml").unlink()
    (tmp_path / cli("gallery", "trees", "-o", "site").err.split()[-1]).unlink()
    assert cli("gallery", "trees", "-o", "site").code == 0
    assert [path.parent.name for path in (tmp_path / "site").glob("*/index.html")] == ["lenses"]


def test_settings_that_look_like_one_split_are_passed_over(folder, site):
    (folder / "package.json").write_text('{"scripts": {"test": "jest", "build": "tsc"}}')
    assert not build(folder, site).failed
    assert (site / "tennis").exists()
    assert not (site / "package").exists()
