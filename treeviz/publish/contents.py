"""What a gallery holds: the entries of a gallery.toml, or one for each model in a folder; and their names."""

import os
import re
from collections.abc import Mapping
from itertools import count
from pathlib import Path
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from treeviz.errors import OptionError
from treeviz.files import name_fault, read_toml
from treeviz.options.declarations import checked
from treeviz.options.style import Style
from treeviz.publish.entries import NAME, Entry, converted, identity_of, read_entry
from treeviz.publish.finding import (
    CONTENTS,
    files_of,
    is_known_by_content,
    looks_like_model,
    note_pickles,
    without_exports,
    without_models,
)
from treeviz.publish.sources import refuse_trust

MAX_BYTES = 8 << 20

# As `Ledger.published` gives it.
Published = Mapping[str, str | None]


class Contents(Struct, frozen=True, forbid_unknown_fields=True):
    """A gallery.toml."""

    title: str = ""
    description: str = ""
    lang: str | None = None
    defaults: dict[str, Any] = {}
    entry: list[dict[str, Any]] = []


def has_contents(folder: Path) -> bool:
    """Whether there is a gallery.toml. A link to one that is gone counts, so that reading it fails."""
    return os.path.lexists(folder / CONTENTS)


def read_gallery(folder: Path, published: Published) -> tuple[Contents, list[Entry]]:
    if not folder.is_dir():
        raise OptionError(f"{folder} is not a folder; name one that holds models or a {CONTENTS}")
    if not has_contents(folder):
        return Contents(), _found_entries(folder, published)
    contents = _contents(folder / CONTENTS)
    if not contents.entry:
        raise OptionError(f"{folder / CONTENTS} has no [[entry]]")
    entries = [read_entry(number, given, contents.defaults) for number, given in enumerate(contents.entry, 1)]
    return contents, _named(entries, published)


def _contents(path: Path) -> Contents:
    given = read_toml(path, MAX_BYTES)
    try:
        refuse_trust(given)
        return converted(given | checked(Style, {"lang": given.get("lang")}), Contents)
    except OptionError as error:
        raise OptionError(f"in {path}: {error}; it takes title, description, lang, [defaults] and [[entry]]") from None


def _found_entries(folder: Path, published: Published) -> list[Entry]:
    """An entry for each file that looks like a model, and for each that has a page, whatever it holds now."""
    paths = files_of(folder)
    sources = {path for path in paths if identity_of({"model": path.name}) in published.values()}
    models = {path for path in paths if path in sources or looks_like_model(path)}
    # Where the record of a page's source is lost, a text file or a folder with the page's name may be that source.
    unclaimed = {name for name, identity in published.items() if identity is None}
    unclaimed -= {_plain_name(path.stem) for path in models}
    sources |= {path for path in paths if _plain_name(path.stem) in unclaimed and is_known_by_content(path)}
    found = without_exports([path for path in paths if path in models or path in sources], sources)
    note_pickles(paths)
    if not found:
        raise without_models(folder)
    entries = _named([read_entry(0, {"model": path.name}, {}) for path in found], published)
    return [replace(entry, is_optional=not _has_page(entry, published)) for entry in entries]


def _has_page(entry: Entry, published: Published) -> bool:
    return entry.name in published and published[entry.name] in (entry.identity, None)


def _named(entries: list[Entry], published: Published) -> list[Entry]:
    """The entries with their names and titles. Names differ in more than case, as some disks need.

    An entry with no name keeps the one that it was published under, or else is called after its file.
    """
    taken = {entry.name.casefold() for entry in entries}
    names = [entry.name for entry in entries]
    for name, identity in published.items():
        unnamed = (at for at, entry in enumerate(entries) if not names[at] and entry.identity == identity)
        at = next(unnamed, None)
        if at is not None and name.casefold() not in taken:
            names[at] = name
            taken.add(name.casefold())
    named = []
    for entry, name in zip(entries, names, strict=True):
        stem = Path(entry.table or entry.model or entry.figure or "comparison").stem
        name = name or _free_name(_plain_name(stem), taken)
        taken.add(name.casefold())
        named.append(replace(entry, name=name, title=entry.title or entry.name or stem))
    return _without_twins(named, published)


def _plain_name(stem: str) -> str:
    return re.sub(r"[^\w-]+", "-", stem).strip("-")[:70] or "tree"


def _free_name(base: str, taken: set[str]) -> str:
    names = (f"{base}-{number}" if number > 1 else base for number in count(1))
    return next(
        name for name in names if name.casefold() not in taken and NAME.fullmatch(name) and not name_fault(name)
    )


def _without_twins(entries: list[Entry], published: Published) -> list[Entry]:
    """Of entries with one name, all get a fault but the one whose page it is, or else the first."""
    owners: dict[str, int] = {}
    for at, entry in sorted(enumerate(entries), key=lambda pair: published.get(pair[1].name) != pair[1].identity):
        owners.setdefault(entry.name.casefold(), at)
    checked_entries = []
    for at, entry in enumerate(entries):
        owner = owners[entry.name.casefold()]
        if at != owner and not entry.fault:
            entry = replace(entry, fault=f"{'an earlier' if owner < at else 'a later'} entry has this name")
        checked_entries.append(entry)
    return checked_entries
