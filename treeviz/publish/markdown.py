"""A gallery as Markdown, in the part of the language that GitHub and MkDocs share.

The pages have a folder of their own, since MkDocs drops a README.md that stands beside an index.html.
"""

import io
import re
from pathlib import Path
from urllib.parse import quote

from treeviz.publish.pictures import Picture
from treeviz.publish.site import CODE_SPAN, Item, Site

COLUMNS = 3
# A small picture's greatest width and height in pixels, and its colours.
SMALL, COLOURS = (1200, 800), 96
MARKUP = re.compile(r"[\\`*_\[\]<>&|#~$!{}]|^[-+=]|(?<=^\d)[.)]|(?<=^\d\d)[.)]")


def index(site: Site) -> str:
    """Thumbnails, each leading to its entry's page."""
    blocks = _opening(site)
    for name, items in site.sections.items():
        cells = [
            f"[![{_text(item.alt)}]({_file(item, item.made.picture.file)})]({quote(item.name)}.md)"
            f"<br>[{_text(item.entry.title)}]({quote(item.name)}.md)"
            for item in items
        ]
        cells += [""] * (-len(cells) % COLUMNS)
        rows = [cells[start : start + COLUMNS] for start in range(0, len(cells), COLUMNS)]
        blocks += [f"## {_text(name)}" if name else "", _table([[""] * COLUMNS, *rows], ":-:")]
    return _joined(blocks)


def entry_page(site: Site, item: Item) -> str:
    words, summary = site.words, site.summary(item)
    rows = [[_text(cell) for cell in row] for row in zip(*summary, strict=True)]
    return _joined(
        [
            f"# {_text(item.entry.title)}",
            _prose(item.caption),
            f"![{_text(item.alt)}]({_file(item, item.made.picture.file)})",
            site.note(item),
            _table(rows, "---") if rows else "",
            f"## {words['make']}" if item.python else "",
            words["where"] if item.shell else "",
            _fenced("sh", item.shell),
            _fenced("python", item.python),
            f"## {words['source_text']}" if item.made.source else "",
            _fenced(item.source_language, item.made.source),
            f"## {words['downloads']}",
            " · ".join(f"[{kind}]({_file(item, name)})" for kind, name, _ in item.downloads()),
            f"[← {_text(site.title)}](README.md)",
        ]
    )


def single_page(site: Site, built: Path) -> dict[str, bytes]:
    """One README.md and its pictures, small enough to keep in a repository. `built` is the site's folder."""
    blocks, files = _opening(site), {}
    for name, items in site.sections.items():
        blocks += [f"## {_text(name)}"] if name else []
        for item in items:
            path = built / item.name / item.made.bitmap
            picture = f"pictures/{item.name}{path.suffix}"
            files[picture] = _small(path, item.made.picture) if path.suffix == ".png" else path.read_bytes()
            blocks += [f"{'###' if name else '##'} {_text(item.entry.title)}", _prose(item.caption)]
            blocks += [f"![{_text(item.alt)}]({quote(picture)})", _fenced("sh", item.shell)]
    return files | {"README.md": _joined(blocks).encode()}


def _small(path: Path, shown: Picture) -> bytes:
    from PIL import Image

    # Not Image.open, which takes a large figure for a decompression bomb.
    from PIL.PngImagePlugin import PngImageFile

    with PngImageFile(path) as opened:
        opened.thumbnail((min(shown.width, SMALL[0]), min(shown.height, SMALL[1])), Image.Resampling.LANCZOS)
        flat = Image.alpha_composite(Image.new("RGBA", opened.size, "white"), opened.convert("RGBA"))
    data = io.BytesIO()
    flat.convert("RGB").quantize(COLOURS, Image.Quantize.MAXCOVERAGE, kmeans=1).save(data, "png", optimize=True)
    return data.getvalue()


def _file(item: Item, name: str) -> str:
    return quote(f"../{item.name}/{name}")


def _opening(site: Site) -> list[str]:
    return [f"# {_text(site.title)}", _prose(site.description)]


def _text(text: str) -> str:
    """Character references, since Markdown's dialects differ in what a backslash escapes."""
    return MARKUP.sub(lambda found: f"&#{ord(found[0])};", re.sub(r"\s+", " ", text))


def _prose(text: str) -> str:
    return "\n\n".join(map(_paragraph, text.splitlines()))


def _paragraph(text: str) -> str:
    """Plain text, but for `code` in backticks."""
    pieces = CODE_SPAN.split(text)
    if not all(pieces[2:-1:2]):
        return _text(text)  # code spans that touch would read as another delimiter
    return "".join(f"`{piece}`" if odd % 2 else _text(piece) for odd, piece in enumerate(pieces))


def _fenced(language: str, code: str) -> str:
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return f"{fence}{language}\n{code}\n{fence}" if code else ""


def _table(rows: list[list[str]], rule: str) -> str:
    head, *body = rows
    return "\n".join(f"| {' | '.join(row)} |" for row in (head, [rule] * len(head), *body))


def _joined(blocks: list[str]) -> str:
    return "\n\n".join(filter(None, blocks)) + "\n"
