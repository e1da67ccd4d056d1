"""PDF, PNG and SVG drawn by Graphviz's `dot`, with treeviz's fonts."""

import os
import re
import shutil
import subprocess
from html import escape
from pathlib import Path

import uharfbuzz as hb

from treeviz.errors import OutputError
from treeviz.exporters import dot
from treeviz.exporters.fontfiles import font_folder
from treeviz.exporters.pdf import check_pixels, with_dpi
from treeviz.exporters.svg import font_faces
from treeviz.figure.content import StyledTree
from treeviz.figure.view import View
from treeviz.model.tree import Tree
from treeviz.notes import warn
from treeviz.options.spelling import option
from treeviz.options.values import MAX_SIDE

TIME_LIMIT = 60.0
# Cairo stamps a PDF with the time. Spaces in its place keep the file's offsets and make the bytes repeat.
CREATED = re.compile(rb"/CreationDate \([^)]*\)")


def render(styled: StyledTree, view: View, kind: str) -> bytes:
    """`kind` is "pdf", "png" or "svg"."""
    program = shutil.which("dot")
    if program is None:
        raise OutputError(
            f"{option('engine', 'graphviz')} needs Graphviz's dot on PATH. Install it (apt install graphviz, "
            "brew install graphviz or winget install graphviz), or leave the option out: treeviz draws without it"
        )
    _report_lost_styling(styled.tree)
    texts = [(text, bold) for text in dot.Writer(styled).graph(view).texts for bold in (False, True)]
    with font_folder(styled.fonts, texts) as (folder, families):
        settings = folder / "fonts.conf"
        place = escape(str(folder))
        settings.write_text(f"<fontconfig><dir>{place}</dir><cachedir>{place}/cache</cachedir></fontconfig>", "utf-8")
        if styled.fonts.script in ("zh", "ko"):
            for file in folder.glob("*.otf"):
                _fix_forms(file, styled.fonts.language)
        environment = {"FONTCONFIG_FILE": str(settings)}
        source = dot.to_graphviz(dot.Writer(styled, ",".join(families)).graph(view)).source.encode()
        drawn = _run([program, "-Tsvg"], source, environment, folder)
        if kind == "svg":
            return _with_fonts(drawn.decode(), styled.fonts.language, *font_faces(styled.fonts, texts)).encode()
        # dot shrinks a large PNG and writes a PDF that viewers refuse, both without failing.
        found = re.search(rb'<svg width="(\d+)pt" height="(\d+)pt"', drawn)
        width, height = map(float, found.groups()) if found else (1.0, 1.0)
        if kind == "png":
            dpi = styled.style.dpi
            check_pixels(width, height, dpi)
            return with_dpi(_run([program, "-Tpng", f"-Gdpi={dpi}"], source, environment, folder), dpi)
        if max(width, height) > MAX_SIDE:
            raise _too_much("Graphviz's page is too large for PDF viewers")
        return CREATED.sub(lambda date: b" " * len(date[0]), _run([program, "-Tpdf"], source, environment, folder))


def _report_lost_styling(tree: Tree) -> None:
    """Whoever hands a DOT file to Graphviz through treeviz may expect to see the file's own look."""
    if tree.origin and not {tree.origin.library, tree.origin.model}.isdisjoint(("DOT", "export_graphviz")):
        warn(
            "only the tree was read from the DOT, so its colours, shapes, clusters and rankdir are not kept. "
            f"To keep them, run `dot -Tpdf FILE -o tree.pdf`; or restyle with {option('colors')} and {option('layout')}"
        )


def _fix_forms(file: Path, language: str) -> None:
    """Make a language's forms of Han characters the font's own. Graphviz cannot be told the language of its text."""
    from fontTools.ttLib import TTFont

    shaper = hb.Font(hb.Face(file.read_bytes()))
    font = TTFont(file, recalcTimestamp=False)
    for table in font["cmap"].tables:
        for code in [code for code in table.cmap if code >= 0x2E80]:
            buffer = hb.Buffer()
            buffer.add_codepoints([code])
            buffer.script, buffer.direction, buffer.language = "Hani", "ltr", language
            hb.shape(shaper, buffer)
            table.cmap[code] = font.getGlyphName(buffer.glyph_infos[0].codepoint)
    font.save(file)


def _run(command: list[str], source: bytes, environment: dict[str, str], folder: Path) -> bytes:
    try:
        done = subprocess.run(
            command, input=source, capture_output=True, timeout=TIME_LIMIT, env=os.environ | environment, cwd=folder
        )
    except subprocess.TimeoutExpired:
        raise _too_much(f"Graphviz took over {TIME_LIMIT:g} s") from None
    except OSError as error:
        raise OutputError(f"cannot run {command[0]}: {error.strerror}") from error
    if done.returncode or not done.stdout:
        raise OutputError(f"Graphviz failed: {done.stderr.decode(errors='replace').strip()[:300]}")
    return done.stdout


def _too_much(problem: str) -> OutputError:
    return OutputError(f"{problem}; use {option('max_depth', ...)} or the native engine")


def _with_fonts(image: str, language: str, css: str, families: str) -> str:
    image = re.sub(r'(<text [^>]*?font-family=")[^"]*', lambda found: found[1] + families, image)
    return re.sub(
        r"<svg [^>]*>", lambda found: f'{found[0][:-1]} xml:lang="{language}">\n<style>{css}</style>', image, count=1
    )
