"""What a gallery holds: the entries of a gallery.toml, or one for each model in a folder."""

import re
from collections import Counter
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from treeviz.api.publishing import TREES, is_own_dot
from treeviz.errors import OptionError, listing
from treeviz.files import read_toml
from treeviz.notes import note
from treeviz.options.declarations import checked, refuse_unknown
from treeviz.options.style import WordingOptions
from treeviz.publish.sources import DRAWING, FITTING, LEARNING, REPORTS, Source, file_options, refuse_trust

CONTENTS = "gallery.toml"
MAX_BYTES = 8 << 20
MODEL_SUFFIXES = (".json", ".dot", ".gv")
# A name is a folder of the site, the stem of its files, and a word in a command.
NAME = re.compile(r"(?!(index|readme|markdown)$)\w[\w-]{0,79}", re.IGNORECASE)
# The key that asks for each of `REPORTS`. `leaves` is taken by an option of figures.
REPORT_KEYS = {"explain": "explain", "compare": "compare", "chart": "chart", "leaf_table": "leaves"}
READY_MADE = ("svg", "png", "pdf")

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
    # The options that it has from [defaults].
    defaults: tuple[str, ...] = ()
    # Why the entry cannot be built, if that showed on reading it.
    fault: str | None = None
    # Whether its file was found in the folder, and not named by the user.
    is_found: bool = False

    @property
    def report(self) -> str | None:
        """Which of `REPORTS` it shows, if any."""
        return next((name for key, name in REPORT_KEYS.items() if getattr(self, key)), None)

    @property
    def figure_stem(self) -> str:
        return re.sub(rf"\.({'|'.join(READY_MADE)})$", "", self.figure or "")

    @property
    def sources(self) -> list[Source]:
        if self.compare:
            shared = Source("", bool(self.table), self.options).fitting
            return [
                Source(one, False, {}) if isinstance(one, str) else Source(self.table or "", True, shared | _keyed(one))
                for one in self.compare
            ]
        return [] if self.figure else [Source(self.table or self.model or "", bool(self.table), self.options)]

    @property
    def report_options(self) -> dict[str, Any]:
        own = Source(self.table or "", bool(self.table), self.options)
        return own.reporting(self.report, self.chart) if self.report else {}

    def files(self, folder: Path) -> list[str]:
        """Every file that the entry reads, from the gallery's folder."""
        sources = [*self.sources, Source(self.table or "", False, self.options)]
        pictures = [f"{self.figure_stem}.{kind}" for kind in READY_MADE if self.figure and not self.script]
        named = [self.script, self.source, *self.inputs, *pictures]
        named += [name for source in sources for name in source.files(folder)]
        return list(dict.fromkeys(filter(None, named)))


class Contents(Struct, frozen=True, forbid_unknown_fields=True):
    """A gallery.toml."""

    title: str = ""
    description: str = ""
    lang: str | None = None
    defaults: dict[str, Any] = {}
    entry: list[dict[str, Any]] = []


def read_gallery(folder: Path) -> tuple[Contents, list[Entry]]:
    if not folder.is_dir():
        raise OptionError(f"{folder} is not a folder; name one that holds models or a {CONTENTS}")
    path = folder / CONTENTS
    contents = _contents(path) if path.exists() else Contents(entry=_models(folder))
    if not contents.entry:
        raise OptionError(f"{path} has no [[entry]]" if path.exists() else f"{folder} has no models and no {CONTENTS}")
    entries = [_entry(number, _keyed(given), contents.defaults) for number, given in enumerate(contents.entry, 1)]
    return contents, _named([replace(entry, is_found=not path.exists()) for entry in entries])


def _contents(path: Path) -> Contents:
    given = read_toml(path, MAX_BYTES)
    try:
        refuse_trust(given)
        return _converted(given | checked(WordingOptions, {"lang": given.get("lang")}), Contents)
    except OptionError as error:
        raise OptionError(f"in {path}: {error}; it takes title, description, lang, [defaults] and [[entry]]") from None


def _models(folder: Path) -> list[dict[str, Any]]:
    def is_model(path: Path) -> bool:
        if path.is_dir():
            return (path / "metadata").is_dir()  # saved by Spark
        if path.suffix.lower() != ".txt" or not path.is_file():
            return path.suffix.lower() in MODEL_SUFFIXES
        with path.open("rb") as file:
            return bool(re.match(rb"tree\r?\nversion=|\s*\{", file.read(64)))  # LightGBM's, or a nested dict

    def by_number(path: Path) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(12), path.name)

    found = sorted(
        (path for path in folder.iterdir() if not path.name.startswith(".") and is_model(path)), key=by_number
    )
    exports = [path for path in found if path.suffix.lower() in (".dot", ".gv") and is_own_dot(path)]
    if exports != found:  # alone, they are all that is left of their trees
        for path in exports:
            note(f"skipped {path.name}: it is a figure that treeviz drew; name it in a {CONTENTS} to show it")
            found.remove(path)
    return [{"model": path.name} for path in found]


def _entry(number: int, given: dict[str, Any], defaults: dict[str, Any]) -> Entry:
    fields = set(Entry.__struct_fields__) - {"options", "defaults", "fault", "is_found"}
    own = {key: value for key, value in given.items() if key in fields}
    if "downloads" in defaults and "figure" not in own:
        own.setdefault("downloads", defaults["downloads"])
    defaults = {key: value for key, value in defaults.items() if key != "downloads"}
    # A default for learning does not spoil an entry that has a model already.
    usual = {
        key: value for key, value in _keyed(defaults).items() if "table" in own or key not in LEARNING | {"max_depth"}
    }
    options = ({} if "figure" in own else usual) | {key: value for key, value in given.items() if key not in fields}
    if "figure_title" in options:
        options["title"] = options.pop("figure_title")  # `title` is the entry's own
    try:
        refuse_trust(options)
        entry = _converted(own | {"options": options, "defaults": [key for key in usual if key not in given]}, Entry)
        _check(entry, fields)
    except OptionError as error:
        # It keeps the name that it had when it was right, even if the key of its file is the one mistyped.
        texts = [given.get(key) for key in ("table", "model", "figure")]
        texts += ["comparison"] if "compare" in given else [own for own in given.values() if "." in str(own)]
        file = next((text for text in texts if isinstance(text, str)), f"entry-{number}")
        return Entry(name=name if isinstance(name := given.get("name"), str) else "", model=file, fault=str(error))
    return entry


def _check(entry: Entry, fields: set[str]) -> None:
    if entry.name and not NAME.fullmatch(entry.name):
        raise OptionError("a name is up to 80 letters, digits, - and _, and is not index, readme or markdown")
    if len(kinds := [name for name in (*REPORT_KEYS, "figure") if getattr(entry, name)]) > 1:
        raise OptionError(f"an entry shows one thing, so {kinds[0]} and {kinds[1]} need an entry each")
    if strange := [name for name in entry.downloads if name not in TREES]:
        raise OptionError(f"downloads has {strange[0]!r}; the formats are {listing(TREES, len(TREES))}")
    if entry.compare:
        if entry.model:
            raise OptionError("compare names both trees, so it goes with no model")
        if not entry.table and not all(isinstance(one, str) for one in entry.compare):
            raise OptionError("compare needs a table to learn from, or two model files")
    elif sum(map(bool, (entry.table, entry.model, entry.figure))) != 1:
        raise OptionError("give one of table, model and figure")
    if entry.figure and (stray := [*entry.options, *(["downloads"] if entry.downloads else [])]):
        refuse_unknown(stray, [*FITTING | DRAWING, *fields])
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
    refuse_unknown(given, [*FITTING | DRAWING | drawing, *fields])
    if not entry.table and (stray := [key for key in given if key in LEARNING and key not in drawing]):
        raise OptionError(f"{stray[0]} is for learning from a table, and this entry has a model")
    if entry.compare and (stray := [key for source in entry.sources for key in source.drawing]):
        raise OptionError(f"{stray[0]} is for both trees; put it beside compare, not inside it")


def _named(entries: list[Entry]) -> list[Entry]:
    """Entries with no name are called after their files. Names differ in more than case, as some disks need."""
    taken = {entry.name.casefold() for entry in entries}
    seen: Counter[str] = Counter()
    named = []
    for entry in entries:
        stem = Path(entry.table or entry.model or entry.figure or "comparison").stem
        name = entry.name
        if not name:
            name = base = re.sub(r"[^\w-]+", "-", stem).strip("-")[:70] or "tree"
            number = 1
            while name.casefold() in taken or not NAME.fullmatch(name):
                name = f"{base}-{(number := number + 1)}"
            taken.add(name.casefold())
        seen[name.casefold()] += 1
        fault = entry.fault or ("an earlier entry has this name" if seen[name.casefold()] > 1 else None)
        named.append(replace(entry, name=name, title=entry.title or entry.name or stem, fault=fault))
    return named


def _keyed(options: dict[str, Any]) -> dict[str, Any]:
    """`max-depth`, as on the command line, is `max_depth`."""
    return {key.replace("-", "_"): value for key, value in options.items()}


def _converted(given: dict[str, Any], kind: type[T]) -> T:
    try:
        return msgspec.convert(given, kind)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).partition(" - at `$.")
        raise OptionError(f"{f'bad value for {key}: ' if key else ''}{problem.lower()}".replace("`", "")) from None
