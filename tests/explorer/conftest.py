import pytest

import treeviz
from tests.awkward import grown
from tests.firefox import launched


@pytest.fixture
def explore(visit, tmp_path):
    def call(tree, settings=None, **options):
        page = visit(treeviz.render(tree, tmp_path / "tree.html", **options), **settings or {})
        page.wait_for_selector("body.ready")
        return page

    return call


@pytest.fixture(scope="session")
def large():
    return grown(1201)


@pytest.fixture(scope="package")
def running(tmp_path_factory):
    with launched(tmp_path_factory.mktemp("profile")) as firefox:
        yield firefox


@pytest.fixture
def firefox(running):
    running.faults.clear()
    yield running
    assert running.faults == []
