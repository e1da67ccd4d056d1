"""An SVG's text keeps to its place, whether or not the viewer reads the embedded fonts."""

import io
import shutil
import subprocess

import numpy as np
import pytest
from PIL import Image
from playwright.sync_api import sync_playwright

from treeviz.exporters.svg import svg
from treeviz.figure.fonts import Fonts
from treeviz.figure.scene import Figure, Group, Scene, Text

TEXTS = [("gain ratio", False, "start"), ("0.156", False, "end"), ("Humidity", True, "middle"), ("≤ 12", False, "end")]
FONTS, SIZE, LEFT, ROW = Fonts(), 30, 20, 50
MARKS = [
    Text(LEFT, ROW * row + 35, text, SIZE, "#000000", bold, SIZE * FONTS.width(text, bold), anchor)
    for row, (text, bold, anchor) in enumerate(TEXTS)
]
DRAWING = svg(Figure([Scene(300, 200, "#ffffff", [Group(0, 0, 0, 0, MARKS)])], FONTS, ""))


def test_librsvg_keeps_each_text_to_its_measured_width():
    painted = subprocess.check_output(["rsvg-convert", "--width", "300"], input=DRAWING.encode())
    ink = np.asarray(Image.open(io.BytesIO(painted)).convert("L")) < 128
    for row, mark in enumerate(MARKS):
        columns = np.flatnonzero(ink[ROW * row : ROW * (row + 1)].any(axis=0))
        assert LEFT - 1 <= columns[0] < LEFT + 5
        assert LEFT + mark.width - 5 < columns[-1] <= LEFT + mark.width + 1


def test_a_browser_draws_the_embedded_font_unsqueezed():
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=shutil.which("chromium")).new_page()
        page.set_content(f"<body style='margin:0'>{DRAWING}")
        page.evaluate("document.fonts.ready")
        boxes = page.evaluate("[...document.querySelectorAll('text')].map(t => t.getBoundingClientRect().toJSON())")
    for box, mark in zip(boxes, MARKS, strict=True):
        assert (box["left"] * 0.75, box["width"] * 0.75) == pytest.approx((LEFT, mark.width), abs=1)
