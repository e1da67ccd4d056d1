"""PDF, written directly: pages, links and bookmarks."""

import io

import pydyf
from pydyf import Array, Dictionary

from treeviz.exporters.operators import operators
from treeviz.exporters.pdf_objects import added, stream, string
from treeviz.exporters.pdf_text import Lettering
from treeviz.figure.scene import Figure, Scene
from treeviz.notes import progress

# pdfLaTeX warns when it includes a version later than 1.5, and some publishers take none later than this.
VERSION = "1.4"


def pdf(figure: Figure) -> bytes:
    document = pydyf.PDF()
    lettering = Lettering(figure)
    resources = added(document, Dictionary({"Font": Dictionary(lettering.embed(document))}))
    pages = []
    with progress("Painting pages", len(figure.pages)) as report:
        for scene in figure.pages:
            contents = added(document, stream(operators(scene, lettering.written).encode()))
            sheet = Array([0, 0, scene.width, scene.height])
            page = {"Type": "/Page", "Parent": document.pages.reference, "MediaBox": sheet}
            pages.append(Dictionary(page | {"Resources": resources, "Contents": contents}))
            document.add_page(pages[-1])
            report(len(pages))
    _navigation(document, list(zip(figure.pages, pages, strict=True)))
    document.info["Title"] = string(figure.description)
    document.catalog["Lang"] = string(figure.fonts.language)
    file = io.BytesIO()
    document.write(file, version=VERSION.encode())
    return file.getvalue()


def _navigation(document: pydyf.PDF, pages: list[tuple[Scene, Dictionary]]) -> None:
    def destination(number: int, y: float) -> Array:
        scene, page = pages[number - 1]
        return Array([page.reference, "/XYZ", 0, scene.height - y, 0])

    bookmarks = []
    for number, (scene, page) in enumerate(pages, 1):
        for group in scene.groups:
            if group.link:
                top = scene.height - group.y
                area = Array([group.x, top - group.height, group.x + group.width, top])
                link = {"Type": "/Annot", "Subtype": "/Link", "Rect": area, "Border": Array([0, 0, 0])}
                annotation = added(document, Dictionary(link | {"Dest": destination(*group.link)}))
                page.setdefault("Annots", Array()).append(annotation)
        for bookmark in scene.bookmarks:
            bookmarks.append(Dictionary({"Title": string(bookmark.title), "Dest": destination(number, bookmark.y)}))
    if bookmarks:
        references = [added(document, bookmark) for bookmark in bookmarks]
        outline = {"Type": "/Outlines", "First": references[0], "Last": references[-1], "Count": len(bookmarks)}
        document.catalog["Outlines"] = added(document, Dictionary(outline))
        for index, bookmark in enumerate(bookmarks):
            bookmark["Parent"] = document.catalog["Outlines"]
            if index:
                bookmark["Prev"], bookmarks[index - 1]["Next"] = references[index - 1], references[index]
