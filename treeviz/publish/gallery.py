"""Building a gallery: making the entries that changed, then the pages around them."""

import os
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import file_digest
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec.structs import replace

import treeviz
from treeviz import notes
from treeviz.drawing.found_files import check_found
from treeviz.drawing.site_text import site_language
from treeviz.errors import NotAModel, OptionError, TreevizError
from treeviz.files import PathLike, refuse_overwrite
from treeviz.options.declarations import Option, public
from treeviz.options.spelling import option
from treeviz.options.values import Value
from treeviz.publish import commands, pages
from treeviz.publish import markdown as markdown_pages
from treeviz.publish.contents import Contents, has_contents, read_gallery
from treeviz.publish.entries import Entry
from treeviz.publish.finding import CONTENTS, without_models
from treeviz.publish.ledger import FIRST_PAGE, RECORD, Ledger, Listing, digest
from treeviz.publish.making import BuiltEntry, make
from treeviz.publish.site import Item, Site
from treeviz.publish.sources import files_in, gathered_warnings

# Rasterising, zlib and scripts run outside Python's lock; more threads than this only wait for it.
MOST_THREADS = 4
# A file that is empty, or that has a marker of a conflict in a merge.
BROKEN = re.compile(rb"\A\s*\Z|^(?:<{7}|={7}|>{7})(?:\s|$)", re.MULTILINE)


class BuildResult(NamedTuple):
    """The names of the entries, by what became of them."""

    built: list[str]
    unchanged: list[str]
    # With the reason for each.
    failed: dict[str, str]


@public()
def build(
    folder: Annotated[PathLike, Option("A folder of models, or one with a gallery.toml.", Value("FOLDER"))],
    output: Annotated[PathLike, Option("The folder to build the site in.", Value("SITE"))],
    *,
    force: Annotated[bool, Option("Whether to rebuild the entries that have not changed too.")] = False,
    run_scripts: Annotated[
        bool, Option("Whether to run the Python scripts that entries name. Only if you trust them.")
    ] = False,
    markdown: Annotated[
        PathLike | None, Option("Also write a single README.md with small pictures there.", Value("FOLDER"))
    ] = None,
) -> BuildResult:
    """Build a static site of figures. A bad entry is logged and listed in the result, and keeps its last good pages."""
    ledger = Ledger(Path(output))
    contents, entries = read_gallery(Path(folder), ledger.published())
    if markdown is not None and Path(markdown).resolve() == Path(output).resolve():
        raise OptionError(f"{option('markdown')} needs a folder other than the site's, which has Markdown of its own")
    _refuse_lost_contents(Path(folder), ledger, entries)
    builder = Builder(Path(folder), ledger, force, run_scripts)
    try:
        site = _site(contents, builder.update(entries))
        if not site.items and not builder.outcome.failed:
            raise without_models(Path(folder))
        inputs = {Path(folder, name).resolve() for entry in entries for name in entry.files(Path(folder))}
        builder.publish(site, inputs)
    finally:
        ledger.save()
    if markdown is not None:
        files = markdown_pages.single_page(site, Path(output))
        _write_alone(files, Ledger(Path(markdown)), not builder.outcome.failed, inputs)
    counts = ", ".join(f"{len(names)} {what}" for what, names in builder.outcome._asdict().items() if names)
    notes.note(f"wrote {Path(output, 'index.html')}: {counts}")
    return builder.outcome


def _refuse_lost_contents(folder: Path, ledger: Ledger, entries: list[Entry]) -> None:
    """Without its gallery.toml, a folder is read as one of models, and the site would lose all its other entries."""
    identities = {entry.identity for entry in entries}
    if ledger.record.has_contents and not has_contents(folder) and {*ledger.published().values()} - identities:
        raise OptionError(
            f"{ledger.folder} was built from a {CONTENTS}, and {folder} has none; restore it or, "
            f"to show the folder's models instead, delete {ledger.folder / RECORD}"
        )


class Result(NamedTuple):
    made: BuiltEntry
    # None for an entry that has not changed.
    files: dict[str, bytes] | None
    warnings: list[str]


class Builder:
    def __init__(self, folder: Path, ledger: Ledger, force: bool, run_scripts: bool) -> None:
        self.folder, self.ledger, self.force, self.run_scripts = folder, ledger, force, run_scripts
        self.outcome = BuildResult([], [], {})
        # Worded here, since the threads that make entries do not know how options are spelled.
        self._permission = option("run_scripts", True)
        self._digests: dict[Path, str] = {}
        # The entries whose published files stay, even if nothing was built for them.
        self._spared: set[str] = set()

    def update(self, entries: list[Entry]) -> list[Item]:
        """Bring every entry's own files up to date, and return what the site is to list."""
        published = self.ledger.published()
        # By the entry's place, since a faulty entry may have the name of a sound one.
        items: dict[int, Item] = {}
        failed: list[Entry] = []
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
        try:
            with notes.progress("Building the gallery", len(entries)) as report:
                futures = [pool.submit(self._make, entry) for entry in entries][::-1]
                for at, entry in enumerate(entries):
                    try:
                        items[at] = self._store(entry, futures.pop().result())
                    except Exception as error:  # a value of the wrong type in one entry must not stop the others
                        if self._is_no_model(entry, error):
                            notes.note(f"skipped {entry.model}: {error}")
                        else:
                            failed.append(entry)
                            self._fail(entry.name, _reason(error))
                    report(at + 1)
        finally:
            pool.shutdown(cancel_futures=True)
        self._spared = {entry.name for entry in failed}
        # A mistake in an entry's keys may hide which pages are its own, or swallow the entry beside it.
        if any(entry.fault or entry.identity not in published.values() for entry in failed):
            self._spared |= set(map(_owner, self.ledger.record.files))
        return self._with_last_good(list(items.values()), [entry.name for entry in entries])

    def publish(self, site: Site, inputs: set[Path]) -> None:
        """Write the pages, and delete those of the entries that were removed."""
        record = self.ledger.record
        wanted = {f"{item.name}/{name}" for item in site.items for name in item.made.sizes}
        for index, item in enumerate(site.items):
            own = {
                f"{item.name}/index.html": pages.entry_page(site, index).encode(),
                f"markdown/{item.name}.md": markdown_pages.entry_page(site, item).encode(),
            }
            wanted |= own.keys()
            try:
                self.ledger.write(own)
            except TreevizError as error:
                self._fail(item.name, str(error))
        listings = {item.name: _listing(item) for item in site.items}
        unlisted = self._spared - listings.keys()
        record.listings = listings | {name: own for name, own in record.listings.items() if name in unlisted}
        record.has_contents = has_contents(self.folder)
        shared = {"markdown/README.md": markdown_pages.index(site).encode(), "site.css": pages.css(site).encode()}
        self.ledger.write(shared)
        wanted |= {name for name in record.files if _owner(name) in unlisted}
        self.ledger.keep_only({*wanted, *shared, FIRST_PAGE}, inputs)
        record.entries = {name: made for name, made in record.entries.items() if name in listings or name in unlisted}
        self.ledger.write_first_page(pages.index(site).encode())

    def _is_no_model(self, entry: Entry, error: Exception) -> bool:
        """Whether a file that was found in the folder is something else, such as settings, and not a broken model."""
        if not entry.is_optional or not isinstance(error, NotAModel):
            return False
        path = self.folder / (entry.model or "")
        return not (path.is_file() and BROKEN.search(path.read_bytes()))

    def _with_last_good(self, items: list[Item], order: list[str]) -> list[Item]:
        """These items and, as they were last published, the spared entries. `order` has the names of the entries."""
        listed = {item.name: item for item in items}
        order = list(dict.fromkeys(order))
        for at, name in enumerate(self.ledger.record.listings):
            if name in listed or name not in self._spared:
                continue
            if name not in order:
                order.insert(at, name)
                notes.note(f"kept {name}, which no entry names now, until the failed entries are mended")
            if last := self._last_good(name):
                listed[name] = last
        return [listed[name] for name in order if name in listed]

    def _last_good(self, name: str) -> Item | None:
        made = self._made(name)
        if not made:
            return None
        listing = self.ledger.record.listings[name]
        entry = Entry(
            name=name,
            identity=listing.identity,
            title=listing.title,
            caption=listing.caption,
            section=listing.section,
            source=listing.source,
        )
        return Item(entry, made, listing.shell, listing.python)

    def _made(self, name: str) -> BuiltEntry | None:
        """What was last made for the entry with this name, if all its files are still there."""
        known = self.ledger.record.entries.get(name)
        if not known:
            return None
        made = msgspec.convert(known, BuiltEntry)
        return made if self.ledger.has([f"{name}/{file}" for file in made.sizes]) else None

    def _make(self, entry: Entry) -> Result:
        if entry.fault:
            raise OptionError(entry.fault)
        key = self._key(entry)
        last = None if self.force else self._made(entry.name)
        if last and last.key == key and not self.ledger.has_emptied([f"{entry.name}/{file}" for file in last.sizes]):
            return Result(last, None, [])
        if entry.script and not self.run_scripts:
            raise OptionError(f"it needs to run {entry.script}; if you trust that script, add {self._permission}")
        if entry.is_optional and entry.model:
            check_found(self.folder / entry.model)
        with gathered_warnings() as warnings:
            made, files = make(entry, self.folder)
        self._refuse_other_target(entry, made)
        return Result(replace(made, key=key), files, warnings)

    def _refuse_other_target(self, entry: Entry, made: BuiltEntry) -> None:
        """Refuse a table that no longer ends in the column that the same entry was published for.

        Text that a failed download leaves, such as a Git LFS pointer, can read as a table of a few rows.
        """
        listing = self.ledger.record.listings.get(entry.name)
        last = self._made(entry.name)
        if not last or not listing or listing.identity != entry.identity or "target" in entry.options:
            return
        if last.target and made.target != last.target:
            raise OptionError(
                f"the target of {entry.table} was {last.target!r}, and is now another column; "
                "restore the table or, if it is right, name the entry's `target`"
            )

    def _store(self, entry: Entry, result: Result) -> Item:
        for warning in result.warnings:
            notes.warn(f"{entry.name}: {warning}")
        if result.files is None:
            self.outcome.unchanged.append(entry.name)
        else:
            files = {f"{entry.name}/{name}": data for name, data in result.files.items()}
            inputs = [self.folder / name for name in entry.files(self.folder)]
            refuse_overwrite((self.ledger.folder / name for name in files), inputs)
            if last := self.ledger.record.entries.get(entry.name):
                last["key"] = ""  # if writing fails halfway, the entry must be made again
            self._remove_namesake(entry.name, {path.resolve() for path in inputs})
            self.ledger.write(files)
            self.ledger.record.entries[entry.name] = msgspec.to_builtins(result.made)
            self.outcome.built.append(entry.name)
        return Item(entry, result.made, *self._commands(entry, result.made))

    def _remove_namesake(self, name: str, inputs: set[Path]) -> None:
        """Delete the files of an entry whose name differed only in case. To Windows and macOS they are this one's."""
        owners = {file: _owner(file) for file in self.ledger.record.files if "/" in file}
        old = {file for file, owner in owners.items() if owner != name and owner.casefold() == name.casefold()}
        if old:
            self.ledger.keep_only(self.ledger.record.files.keys() - old, inputs)

    def _commands(self, entry: Entry, made: BuiltEntry) -> tuple[str, str]:
        """Worded at every build, since the names that they may write depend on what else is in the folder."""
        entry = replace(entry, options={key: own for key, own in entry.options.items() if key not in made.idle})
        name = made.downloads.get(made.main_format)
        output = commands.unused_name(self.folder, name) if name and not entry.figure else None
        script = (self.folder / entry.script).read_text("utf-8-sig", "replace") if entry.script else ""
        # Trees that their algorithms do not tell apart would be called after the files that the commands write.
        labels = [] if made.labels == [tree.get("algorithm") for tree in made.trees] or not entry.table else made.labels
        return commands.shell(entry, self.folder, output, labels), commands.python(entry, self.folder, output, script)

    def _fail(self, name: str, reason: str) -> None:
        self.outcome.failed[name] = reason
        notes.warn(f"{name} failed: {' '.join(reason.splitlines())}")

    def _key(self, entry: Entry) -> str:
        """A digest of all that the entry's files depend on. Its title, caption and section are only on pages."""
        drawn = replace(entry, title="", caption="", section="", is_optional=False)
        inputs = [list(self._contents(self.folder / name)) for name in entry.files(self.folder)]
        return digest(msgspec.json.encode([treeviz.__version__, drawn, inputs]))

    def _contents(self, path: Path) -> Iterator[str]:
        for file in files_in(path):
            if file not in self._digests and file.is_file():
                with file.open("rb") as opened:
                    self._digests[file] = file_digest(opened, "sha256").hexdigest()
            yield self._digests.get(file, "")


def _reason(error: Exception) -> str:
    return str(error) if isinstance(error, TreevizError | OSError) else f"{type(error).__name__}: {error}"


def _owner(file: str) -> str:
    """The name of the entry that a file of the site belongs to."""
    return file.removeprefix("markdown/").removesuffix(".md").partition("/")[0]


def _listing(item: Item) -> Listing:
    entry = item.entry
    return Listing(entry.identity, entry.title, entry.caption, entry.section, entry.source, item.shell, item.python)


def _site(contents: Contents, items: list[Item]) -> Site:
    lang = contents.lang or site_language(contents.title, {item.made.lang for item in items})
    return Site(contents.title, contents.description, lang, items)


def _write_alone(files: dict[str, bytes], ledger: Ledger, is_complete: bool, inputs: set[Path]) -> None:
    try:
        ledger.write(files)
        if is_complete:
            ledger.keep_only(files, inputs)
    finally:
        ledger.save()
