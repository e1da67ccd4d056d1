import subprocess
import sys

import pytest

SCRIPT = """
import multiprocessing, sys
import treeviz

tree = treeviz.fit({"x": [1, 2, 3, 4], "y": list("aabb")})

def made(kind):
    if kind == "report":
        return treeviz.explain(tree, data={"x": [1, 2, 3, 4], "y": list("aabb")}).export("pdf")
    return treeviz.render(tree, format=kind, font="DejaVu Sans" if kind == "png" else None)

kinds = ["pdf", "png", "tiff", "report"]
first = list(map(made, kinds))
with multiprocessing.get_context("fork").Pool(2) as pool:
    assert pool.map_async(made, kinds).get(60) == first
"""


@pytest.mark.skipif(sys.platform == "win32", reason="Windows does not fork")
def test_a_forked_process_paints_what_its_parent_has_painted():
    subprocess.run([sys.executable, "-c", SCRIPT], check=True, timeout=120)
