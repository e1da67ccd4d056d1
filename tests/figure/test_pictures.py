"""Six figures, pixel by pixel.

After a change that is meant, run `python -m tests.figure.test_pictures` and look at the pictures that it writes.
"""

import io
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageFilter

import treeviz
from tests.figure.test_risk import patients

DATA = Path(__file__).parents[2] / "gallery" / "data"
PICTURES = Path(__file__).with_name("pictures")


def learned(depth):
    return treeviz.fit(patients(1), algorithm="cart", criterion="entropy", max_depth=depth, prune=False)


FIGURES = {
    "top-down": lambda: (treeviz.fit(DATA / "tennis.csv", algorithm="id3"), {}),
    "left-to-right": lambda: (learned(4), {"width": "180mm", "height": "130mm"}),
    "rates": lambda: (learned(3), {"event": "yes", "test": patients(2), "sort": True}),
    "rates-in-a-column": lambda: (learned(3), {"event": "yes", "width": "85mm"}),
    "outline": lambda: (learned(3), {"layout": "outline", "width": "85mm"}),
    "chinese": lambda: (treeviz.fit(DATA / "oranges.csv", algorithm="id3"), {"layout": "right"}),
}


def drawn(name):
    tree, options = FIGURES[name]()
    return Image.open(io.BytesIO(treeviz.render(tree, format="png", dpi=120, **options))).convert("RGB")


@pytest.mark.parametrize("name", FIGURES)
def test_a_figure_looks_as_it_did(name):
    """Both are blurred a little, since releases of PDFium smooth edges differently."""
    pictures = drawn(name), Image.open(PICTURES / f"{name}.png").convert("RGB")
    new, old = (np.asarray(own.filter(ImageFilter.GaussianBlur(1)), dtype=int) for own in pictures)
    assert new.shape == old.shape
    assert np.abs(new - old).max() < 40


if __name__ == "__main__":
    for name in FIGURES:
        drawn(name).save(PICTURES / f"{name}.png", optimize=True)
