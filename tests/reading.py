"""Reading figures back with tools that share no code with treeviz."""

import io
import json
import subprocess
from xml.etree import ElementTree

from pdfminer.converter import PDFPageAggregator
from pdfminer.layout import LTChar
from pdfminer.pdfinterp import PDFPageInterpreter, PDFResourceManager
from pdfminer.pdfpage import PDFPage

MM = 72 / 25.4


def pdf_pages(data):
    """Each page as pdfminer lays it out: its `width`, its `height`, and its glyphs in the order of drawing."""
    resources = PDFResourceManager()
    for page in PDFPage.get_pages(io.BytesIO(data)):
        device = PDFPageAggregator(resources)
        PDFPageInterpreter(resources, device).process_page(page)
        yield device.get_result()


def glyphs(data):
    return [item for page in pdf_pages(data) for item in page if isinstance(item, LTChar)]


def pdf_text(data):
    """Without spaces, which a PDF need not hold."""
    return squeezed("".join(glyph.get_text() for glyph in glyphs(data)))


def squeezed(text):
    return "".join(text.split()).replace("\u200e", "")


def svg_texts(data):
    return ["".join(text.itertext()) for text in ElementTree.fromstring(data).iterfind(".//{*}text")]


def dot_layout(source):
    done = subprocess.run(["dot", "-Tjson"], input=source.encode(), capture_output=True, check=True)
    assert not done.stderr
    return json.loads(done.stdout)


def drawn_texts(part):
    """The texts of a node or an edge in `dot_layout`."""
    return [step["text"].strip() for step in part.get("_ldraw_", ()) if step["op"] == "T" and step["text"].strip()]
