"""A gallery's web pages. They need no server, and ask nothing of the network."""

import re
from string import printable

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name

import treeviz
from treeviz.drawing.site_text import embedded_fonts, language_tag, script_tag
from treeviz.publish.site import CODE_SPAN, Site
from treeviz.publish.sources import gathered_warnings
from treeviz.templates import asset, fill

# In a highlighted command. A line that wraps would otherwise break after one of its hyphens.
FLAG = re.compile(r"(?<=</span>)--?[a-z][a-z-]*")


def index(site: Site) -> str:
    return _page("publish/index.html", site)


def entry_page(site: Site, position: int) -> str:
    item, last = site.items[position], len(site.items) - 1
    neighbours = {"before": position - 1, "after": position + 1}
    return _page(
        "publish/entry.html",
        site,
        item=item,
        neighbours={side: site.items[other].entry for side, other in neighbours.items() if 0 <= other <= last},
        highlighted=_highlighted,
        file_size=_file_size,
    )


def css(site: Site) -> str:
    """The style, with the figures' own fonts for the text that the site has, so that Chinese shows anywhere."""
    texts = [site.title, site.description, *site.words.values()]
    for entry, made, *commands in site.items:
        texts += [entry.title, entry.caption, entry.section, made.description, made.source, *made.labels, *commands]
        texts += [text for tree in made.trees for text in tree.values()]
    characters = "".join(filter(str.isprintable, {*"".join(texts), *printable, *"·–›←→↗"}))
    with gathered_warnings():  # a browser has fonts of its own for what these lack
        faces, families = embedded_fonts(site.lang, characters)
    return f"{asset('publish/site.css')}\n:root {{ --fonts: {families}; }}\n{faces}\n"


def _page(template: str, site: Site, **values: object) -> str:
    values |= {"site": site, "words": site.words, "site_lang": language_tag(site.lang), "version": treeviz.__version__}
    return fill(template, **values, script_tag=script_tag, split_code=CODE_SPAN.split) + "\n"


def _highlighted(code: str, language: str) -> str:
    marked = str(highlight(code, get_lexer_by_name(language), HtmlFormatter(nowrap=True))).rstrip("\n")
    return FLAG.sub(r'<span class="flag">\g<0></span>', marked) if language == "shell" else marked


def _file_size(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 1e6 else f"{max(1, round(count / 1e3))} kB"
