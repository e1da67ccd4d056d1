"""An entry of a gallery: its keys, and what they ask for."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from treeviz.errors import OptionError, listing
from treeviz.exporters.formats import DOCUMENTS, LEAF_TABLES, TREES
from treeviz.files import name_fault
from treeviz.options.declarations import refuse_unknown
from treeviz.publish.ledger import digest
from treeviz.publish.sources import (
    DRAWING,
    FITTING,
    LEARNING,
    REPORTS,
    Source,
    file_options,
    is_share,
    refuse_edits,
    refuse_trust,
)

# A name is a folder of the site, the stem of its files, and a word in a command.
NAME = re.compile(r"(?!(index|readme|markdown)$)\w[\w-]{0,79}", re.IGNORECASE)
# The key that asks for each of `REPORTS`. `leaves` is taken by an option of figures.
REPORT_KEYS = {"explain": "explain", "compare": "compare", "chart": "chart", "leaf_table": "leaves"}
READY_MADE = ("svg", "png", "pdf")
DOWNLOADS = TREES | DOCUMENTS | LEAF_TABLES
EVERY_OPTION = FITTING | DRAWING | file_options(*REPORTS.values())

T = TypeVar("T")


class Entry(Struct, frozen=True, kw_only=True):
    name: str = ""
    title: str = ""
    caption: str = ""
    section: str = ""
    table: str | None = None
    model: str | None = None
    explain: bool = False
    chart: str | None = None
    leaf_table: bool = False
    # For each of two trees, a model's file or the options that learn it from the table.
    compare: tuple[str | dict[str, Any], str | dict[str, Any]] | None = None
    # A program that writes the table, the model or `figure`, and the files that it reads.
    script: str | None = None
    inputs: tuple[str, ...] = ()
    # A picture that treeviz does not draw, and the file of text that it was made from.
    figure: str | None = None
    source: str | None = None
    # Formats to offer besides the usual ones.
    downloads: tuple[str, ...] = ()
    options: dict[str, Any] = {}
    # The keys that it leaves to [defaults].
    defaults: tuple[str, ...] = ()
    # Why the entry cannot be built, if that showed on reading it.
    fault: str | None = None
    # See `identity_of`.
    identity: str = ""
    # Whether it is passed over if its file is no model: one that was found in the folder, and has never had a page.
    is_optional: bool = False

    @property
    def report(self) -> str | None:
        """Which of `REPORTS` it shows, if any."""
        return next((name for key, name in REPORT_KEYS.items() if getattr(self, key)), None)

    @property
    def figure_stem(self) -> str:
        return re.sub(rf"\.({'|'.join(READY_MADE)})$", "", self.figure or "")

    @property
    def whole(self) -> Source:
        """The entry's table or model, with all of the entry's options."""
        return Source(self.table or self.model or "", bool(self.table), self.options, self.chart, self.defaults)

    @property
    def sources(self) -> list[Source]:
        """One for each tree that it shows."""
        if self.compare:
            return [self._compared(one) for one in self.compare]
        return [] if self.figure else [self.whole]

    def _compared(self, one: str | dict[str, Any]) -> Source:
        if isinstance(one, str):
            return Source(one, False, {})
        return self.whole._replace(options=self.whole.fitting | _keyed(one))

    @property
    def report_options(self) -> dict[str, Any]:
        return self.whole.reporting(self.report) if self.report else {}

    def files(self, folder: Path) -> list[str]:
        """Every file that the entry reads, from the gallery's folder."""
        sources = [*self.sources, self.whole]
        pictures = [f"{self.figure_stem}.{kind}" for kind in READY_MADE if self.figure and not self.script]
        named = [self.script, self.source, *self.inputs, *pictures]
        named += [name for source in sources for name in source.files(folder)]
        return list(dict.fromkeys(filter(None, named)))


# Those that a gallery.toml may give, beside the options.
KEYS = set(Entry.__struct_fields__) - {"options", "defaults", "fault", "identity", "is_optional"}


def identity_of(given: dict[str, Any]) -> str:
    """A digest of the keys that say what an entry shows."""
    shown = {key: value for key, value in given.items() if key not in ("title", "caption", "section")}
    return digest(json.dumps(shown, sort_keys=True, default=str).encode())


def read_entry(number: int, given: dict[str, Any], defaults: dict[str, Any]) -> Entry:
    """The entry with these keys and [defaults]. If they are wrong, it has a `fault`."""
    given = _keyed(given)
    try:
        entry = _checked_entry(given, _keyed(defaults))
    except OptionError as error:
        name = given.get("name")
        entry = Entry(name=name if isinstance(name, str) else "", model=_likely_file(number, given), fault=str(error))
    return replace(entry, identity=identity_of(given))


def _likely_file(number: int, given: dict[str, Any]) -> str:
    """The file that a faulty entry was named after when it was right, even if that file's key is the one mistyped."""
    texts = [given.get(key) for key in ("table", "model", "figure")]
    texts += ["comparison"] if "compare" in given else [own for own in given.values() if "." in str(own)]
    return next((text for text in texts if isinstance(text, str)), f"entry-{number}")


def _checked_entry(given: dict[str, Any], defaults: dict[str, Any]) -> Entry:
    refuse_trust([*given, *defaults])
    refuse_unknown(defaults, [*EVERY_OPTION, "downloads", "figure_title"])
    own = {key: value for key, value in given.items() if key in KEYS}
    options = _titled({key: value for key, value in given.items() if key not in KEYS})
    usable = _usable_defaults(converted(own, Entry))
    if "table" not in own:  # a model has held out its rows already
        usable -= {key for key, value in defaults.items() if is_share(key, value)}
    usual = {key: value for key, value in _titled(defaults).items() if key in usable and key not in options}
    if "downloads" in usual:
        downloads = usual.pop("downloads")
        own.setdefault("downloads", downloads)
    inherited = [*usual, *([] if "downloads" in given else ["downloads"])]
    entry = converted(own | {"options": usual | options, "defaults": inherited}, Entry)
    _check(entry)
    return entry


def _titled(options: dict[str, Any]) -> dict[str, Any]:
    """`figure_title` is a figure's `title`, since that key is the entry's own."""
    return {"title" if key == "figure_title" else key: value for key, value in options.items()}


def _usable_defaults(entry: Entry) -> set[str]:
    """The keys of [defaults] that this kind of entry takes. The rest are for other entries."""
    if entry.figure:
        return set()
    usable = {*DRAWING, "downloads"}
    if entry.report:
        usable |= file_options(REPORTS[entry.report]).keys()
    # In [defaults], `max_depth` is a limit on learning.
    return usable | FITTING.keys() if entry.table else usable - LEARNING - {"max_depth"}


def _check(entry: Entry) -> None:
    if entry.name and not NAME.fullmatch(entry.name):
        raise OptionError("a name is up to 80 letters, digits, - and _, and is not index, readme or markdown")
    if fault := name_fault(entry.name):
        raise OptionError(f"{fault}; choose another name")
    if len(kinds := [name for name in (*REPORT_KEYS, "figure") if getattr(entry, name)]) > 1:
        raise OptionError(f"an entry shows one thing, so {kinds[0]} and {kinds[1]} need an entry each")
    if strange := [name for name in entry.downloads if name not in DOWNLOADS]:
        raise OptionError(f"downloads has {strange[0]!r}; the formats are {listing(DOWNLOADS, len(DOWNLOADS))}")
    if entry.compare:
        if entry.model:
            raise OptionError("compare names both trees, so it goes with no model")
        if not entry.table and not all(isinstance(one, str) for one in entry.compare):
            raise OptionError("compare needs a table to learn from, or two model files")
    elif sum(map(bool, (entry.table, entry.model, entry.figure))) != 1:
        raise OptionError("give one of table, model and figure")
    if entry.figure and (stray := [*entry.options, *(["downloads"] if entry.downloads else [])]):
        refuse_unknown(stray, [*FITTING | DRAWING, *KEYS])
        raise OptionError(f"a figure is shown as it is, so it takes no {stray[0]}")
    if entry.source and not entry.figure:
        raise OptionError("`source` is the text behind a ready-made `figure`; a tree's file is its `model` or `table`")
    if entry.explain and not (entry.table or "data" in entry.options):
        raise OptionError("explain needs the rows: add `data`")
    if entry.table and "data" in entry.options and not entry.chart:
        raise OptionError("`data` goes with a model; a table is its own data")
    drawing = file_options(REPORTS[entry.report]) if entry.report else DRAWING
    given = [*entry.options, *(key for source in entry.sources for key in source.options)]
    refuse_trust(given)
    refuse_edits(given)
    refuse_unknown(given, [*FITTING | DRAWING | drawing, *KEYS])
    if not entry.table and (stray := [key for key in given if key in LEARNING and key not in drawing]):
        raise OptionError(f"{stray[0]} is for learning from a table, and this entry has a model")
    inner = [key for one in entry.compare or () if not isinstance(one, str) for key in _keyed(one)]
    if stray := [key for key in inner if key not in FITTING or key == "test"]:
        raise OptionError(f"{stray[0]} is for both trees; put it beside compare, not inside it")


def _keyed(options: dict[str, Any]) -> dict[str, Any]:
    """`max-depth`, as on the command line, is `max_depth`."""
    return {key.replace("-", "_"): value for key, value in options.items()}


def converted(given: dict[str, Any], kind: type[T]) -> T:
    """The struct with these keys. Raises OptionError for a key or a value that it does not take."""
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        raise OptionError(f"{f'bad value for {key}: ' if key else ''}{problem.lower()}".replace("`", "")) from None
