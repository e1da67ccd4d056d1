import pytest

import treeviz
from tests.awkward import grown


@pytest.fixture
def explore(visit, tmp_path):
    def call(tree, settings=None, **options):
        page = visit(treeviz.render(tree, tmp_path / "tree.html", **options), **settings or {})
        page.wait_for_selector("body.ready")
        return page

    return call


@pytest.fixture(scope="session")
def large():
    return grown(5001)
