"""Remake docs/pictures by running the examples of the pages that show them. It needs Graphviz and LibreOffice."""

import contextlib
import re
import shutil
import subprocess
import tempfile
from pathlib import Path

import pypdfium2
from PIL import Image, ImageChops, ImageOps

DOCS = Path(__file__).resolve().parent
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```$", re.MULTILINE | re.DOTALL)
WIDEST, GAP, PAGE_SCALE = 1400, 40, 2

# For each page, each picture and the files that it shows side by side. A document comes with its page, from 0.
PICTURES = {
    "zh.md": {
        "zh-id3": ["橘子.png"],
        "zh-plain": ["教材样式.png"],
        "zh-regions": ["分类边界.png"],
        "zh-missing": ["缺失.png"],
        "zh-regression": ["回归.png"],
        "zh-compare": ["对比.png"],
        "zh-word": [("3-计算过程.docx", 0), ("3-计算过程.docx", 1)],
        "zh-steps": [("课件.pdf", 1)],
    },
    "graphviz.md": {"directions": ["sideways.png", "upwards.png"], "radial": ["neato.png", "twopi.png"]},
    "scikit-learn.md": {"plot-tree": ["iris.png"]},
}


def run_examples(page: str) -> None:
    names: dict[str, object] = {}
    for language, code in BLOCK.findall((DOCS / page).read_text("utf-8")):
        if language == "python":
            exec(code, names)
        else:
            subprocess.run(["bash", "-euc", code], check=True)


def opened(source: str | tuple[str, int]) -> Image.Image:
    """A picture without its white margin, or a document's page with a line round it."""
    if isinstance(source, str):
        image = Image.open(source).convert("RGB")
        return ImageOps.expand(image.crop(ImageChops.invert(image).getbbox()), 8, "white")
    file, number = source
    pdf = Path(file).with_suffix(".pdf")
    if not pdf.exists():
        subprocess.run(["soffice", "--headless", "--convert-to", "pdf", file], check=True)
    page = pypdfium2.PdfDocument(pdf)[number].render(PAGE_SCALE).to_pil().convert("RGB")
    return ImageOps.expand(page, 2, "#b3bdc9")


def side_by_side(images: list[Image.Image]) -> Image.Image:
    height = max(image.height for image in images)
    whole = Image.new("RGB", (sum(image.width + GAP for image in images) - GAP, height), "white")
    left = 0
    for image in images:
        whole.paste(image, (left, (height - image.height) // 2))
        left += image.width + GAP
    whole.thumbnail((WIDEST, WIDEST), Image.Resampling.LANCZOS)
    return whole.quantize(128, Image.Quantize.FASTOCTREE)


if __name__ == "__main__":
    (DOCS / "pictures").mkdir(exist_ok=True)
    for page, pictures in PICTURES.items():
        with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
            shutil.copytree(DOCS.parent / "gallery" / "data", "gallery/data")
            run_examples(page)
            for name, sources in pictures.items():
                side_by_side(list(map(opened, sources))).save(DOCS / "pictures" / f"{name}.png", optimize=True)
