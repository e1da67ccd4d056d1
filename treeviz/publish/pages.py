"""A gallery's web pages. They need no server, and ask nothing of the network."""

import re
from functools import cache
from html import escape
from pathlib import Path
from string import Template, printable
from urllib.parse import quote

from pygments import highlight
from pygments.formatters.html import HtmlFormatter
from pygments.lexers import get_lexer_by_name

import treeviz
from treeviz.exporters.svg import font_faces
from treeviz.figure.fonts import LANGUAGE_TAGS, Fonts
from treeviz.publish.site import Item, Site
from treeviz.publish.sources import gathered_warnings
from treeviz.wording.nodes import script

CODE_SPAN = re.compile(r"`([^`]+)`")


def index(site: Site) -> str:
    body = [f'<header class="intro"><h1>{escape(site.title)}</h1>{_paragraph(site.description, "lead")}</header>']
    for name, items in site.sections.items():
        heading = f"<h2>{escape(name)}</h2>" if name else ""
        body.append(f'<section>{heading}<ul class="tiles">\n{"".join(map(_tile, items))}</ul></section>')
    return _page(site, site.title, site.description, "\n".join(body), "")


def entry_page(site: Site, position: int) -> str:
    item, words = site.items[position], site.words
    entry, made = item
    section = f"<span>{escape(entry.section)}</span>" if entry.section else ""
    note = f"<figcaption>{note}</figcaption>" if (note := site.sheets_note(item)) else ""
    whole = f"{entry.name}.pdf" if made.pages else made.picture
    body = [
        f'<nav class="crumbs"><a href="../index.html">{escape(site.title)}</a>{section}</nav>',
        f"<header{_lang(entry.title)}><h1>{escape(entry.title)}</h1>{_paragraph(item.caption, 'lead')}</header>",
        f'<div class="top{" wide" * (made.size[0] > 900)}">',
        f'<figure><a class="mat" href="{quote(whole)}">{_image(item, "")}</a>{note}</figure>',
        f"<aside>{_summary(site, item)}{_downloads(site, item)}</aside></div>",
        f"<section><h2>{words['make']}</h2><p>{words['where']}</p>",
        _code(site, "shell", made.shell),
        _code(site, "python", made.python),
        "</section>",
        *(_explorer(site, item, number) for number in range(len(made.explorers))),
        _neighbours(site, position),
    ]
    return _page(site, f"{entry.title} · {site.title}", item.caption, "\n".join(body), "../")


def css(site: Site) -> str:
    """The style, with the figures' own fonts for the text that the site has, so that Chinese shows anywhere."""
    texts = [site.title, site.description, *site.words.values()]
    for entry, made in site.items:
        texts += [entry.title, entry.caption, entry.section, made.description, made.shell, made.python]
        texts += [text for tree in made.trees for text in tree.values()]
    characters = "".join(filter(str.isprintable, {*"".join(texts), *printable, *"·–›←→↗"}))
    with gathered_warnings():  # a browser has fonts of its own for what these lack
        faces, families = font_faces(Fonts(script=site.lang), [(characters, False), (characters, True)])
    return f"{_asset('site.css')}\n:root {{ --fonts: {families}; }}\n{faces}\n"


def _page(site: Site, title: str, description: str, body: str, top: str) -> str:
    return Template(_asset("page.html")).substitute(
        lang=LANGUAGE_TAGS.get(site.lang, site.lang),
        title=escape(title),
        description=escape(description),
        top=top,
        body=body,
        built=site.words["built"].format(treeviz.__version__),
    )


def _tile(item: Item) -> str:
    folder = f"{quote(item.name)}/"
    picture = f'<div class="mat">{_image(item, folder)}</div>'
    text = f"<h3>{escape(item.entry.title)}</h3>{_paragraph(item.caption)}"
    return f'<li{_lang(item.entry.title + item.caption)}><a href="{folder}index.html">{picture}{text}</a></li>\n'


def _image(item: Item, folder: str) -> str:
    (width, height), lazy = item.made.size, ' loading="lazy"' * bool(folder)
    source = f"{folder}{quote(item.made.picture)}"
    return f'<img src="{source}" width="{width}" height="{height}" alt="{escape(item.alt)}"{lazy}>'


def _summary(site: Site, item: Item) -> str:
    rows = [
        f"<tr><th>{caption}</th>{''.join(f'<td>{escape(text)}</td>' for text in texts)}</tr>"
        for caption, *texts in site.summary(item)
    ]
    return f"<div><h2>{site.words['summary']}</h2><table>{''.join(rows)}</table></div>" if rows else ""


def _downloads(site: Site, item: Item) -> str:
    links = [
        f'<li><a href="{quote(name)}" download>{kind} <small>{_size(item.made.sizes[name])}</small></a></li>'
        for kind, name in item.downloads().items()
    ]
    return f'<div><h2>{site.words["downloads"]}</h2><ul class="downloads">{"".join(links)}</ul></div>'


def _code(site: Site, language: str, text: str) -> str:
    words = site.words
    marked = highlight(text, get_lexer_by_name(language), HtmlFormatter(nowrap=True)).rstrip("\n")
    button = f'<button data-copied="{words["copied"]}" hidden>{words["copy"]}</button>'
    code = f'<pre tabindex="0"><code class="{language}">{marked}</code></pre>'
    return f'<div class="code"{_lang(text)}><div>{words[language]}{button}</div>{code}</div>'


def _explorer(site: Site, item: Item, number: int) -> str:
    words, made = site.words, item.made
    title, source = words["explore"], quote(made.explorers[number])
    if made.explorers[1:]:
        title += f" · {made.trees[number].get('algorithm') or number + 1}"
    head = f'<div class="heading"><h2>{title}</h2><a href="{source}">{words["full"]} ↗</a></div>'
    return f'<section>{head}<iframe src="{source}" title="{title}" loading="lazy"></iframe></section>'


def _neighbours(site: Site, position: int) -> str:
    links = []
    for key, other in (("before", position - 1), ("after", position + 1)):
        if 0 <= other < len(site.items):
            entry = site.items[other].entry
            text = f"<small>{site.words[key]}</small>{escape(entry.title)}"
            links.append(f'<a class="{key}" href="../{quote(entry.name)}/index.html"{_lang(entry.title)}>{text}</a>')
    return f'<nav class="neighbours">{"".join(links)}</nav>'


def _paragraph(text: str, kind: str = "text") -> str:
    """Plain text, but for `code` in backticks."""
    marked = CODE_SPAN.sub(r"<code>\1</code>", escape(text))
    return f'<p class="{kind}"{_lang(text)}>{marked}</p>' if text else ""


def _lang(text: str) -> str:
    """Han characters have other forms in each language, and a browser needs to be told which."""
    return "" if (own := script([text])) == "en" else f' lang="{LANGUAGE_TAGS.get(own, own)}"'


def _size(count: int) -> str:
    return f"{count / 1e6:.1f} MB" if count >= 1e6 else f"{max(1, round(count / 1e3))} kB"


@cache
def _asset(name: str) -> str:
    return Path(__file__).with_name(name).read_text(encoding="utf-8")
