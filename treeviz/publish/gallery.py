"""Building a gallery: making the entries that changed, then the pages around them."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from hashlib import file_digest
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec.structs import replace

import treeviz
from treeviz import notes
from treeviz.api.site_text import site_language
from treeviz.errors import NotAModel, OptionError, TreevizError
from treeviz.files import PathLike, refuse_overwrite
from treeviz.options.declarations import Option, public
from treeviz.options.spelling import option
from treeviz.options.values import Value
from treeviz.publish import commands, pages
from treeviz.publish import markdown as markdown_pages
from treeviz.publish.entries import CONTENTS, Contents, Entry, read_gallery
from treeviz.publish.ledger import FIRST_PAGE, Ledger, digest
from treeviz.publish.making import BuiltEntry, make
from treeviz.publish.site import Item, Site
from treeviz.publish.sources import gathered_warnings

# Rasterising, zlib and scripts run outside Python's lock; more threads than this only wait for it.
MOST_THREADS = 4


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
    """Build a static site of figures. A bad entry is logged, and listed in the result."""
    contents, entries = read_gallery(Path(folder))
    if markdown is not None and Path(markdown).resolve() == Path(output).resolve():
        raise OptionError(f"{option('markdown')} needs a folder other than the site's, which has Markdown of its own")
    builder = Builder(Path(folder), Ledger(Path(output)), force, run_scripts)
    try:
        site = _site(contents, builder.update(entries))
        if not site.items and not builder.outcome.failed:
            raise OptionError(f"{folder} has no models and no {CONTENTS}")
        inputs = {Path(folder, name).resolve() for entry in entries for name in entry.files(Path(folder))}
        builder.publish(site, inputs)
    finally:
        builder.ledger.save()
    if markdown is not None:
        files = markdown_pages.single_page(site, Path(output))
        _write_alone(files, Ledger(Path(markdown)), not builder.outcome.failed, inputs)
    counts = ", ".join(f"{len(names)} {what}" for what, names in builder.outcome._asdict().items() if names)
    notes.note(f"wrote {Path(output, 'index.html')}: {counts}")
    return builder.outcome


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

    def update(self, entries: list[Entry]) -> list[Item]:
        """Bring every entry's own files up to date. Returns the entries that have them."""
        items = []
        pool = ThreadPoolExecutor(min(os.cpu_count() or 1, MOST_THREADS))
        try:
            with notes.progress("Building the gallery", len(entries)) as report:
                futures = [pool.submit(self._make, entry) for entry in entries][::-1]
                for done, entry in enumerate(entries, 1):
                    try:
                        items.append(self._store(entry, futures.pop().result()))
                    except (TreevizError, OSError) as error:
                        if isinstance(error, NotAModel) and entry.is_found and not self._was_cut_short(entry):
                            notes.note(f"skipped {entry.model}: {error}")
                        else:
                            self._fail(entry.name, str(error))
                    except Exception as error:  # a value of the wrong type in one entry must not stop the others
                        self._fail(entry.name, f"{type(error).__name__}: {error}")
                    report(done)
        finally:
            pool.shutdown(cancel_futures=True)
        return items

    def publish(self, site: Site, inputs: set[Path]) -> None:
        """Write the pages, and delete what is no longer wanted. A failed entry keeps its last good files."""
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
        shared = {"markdown/README.md": markdown_pages.index(site).encode(), "site.css": pages.css(site).encode()}
        self.ledger.write(shared)
        record, failed = self.ledger.record, self.outcome.failed.keys()
        owners = {name: name.removeprefix("markdown/").removesuffix(".md").partition("/")[0] for name in record.files}
        # A failed entry that has no files may be an old one whose name, or whose file's name, is now mistyped.
        kept = failed if failed <= {*owners.values()} else {*owners.values()} - {item.name for item in site.items}
        wanted |= {name for name, owner in owners.items() if owner in kept or owner in failed}
        self.ledger.keep_only({*wanted, *shared, FIRST_PAGE}, inputs)
        names = {*kept, *(item.name for item in site.items)}
        record.entries = {name: made for name, made in record.entries.items() if name in names}
        self.ledger.write_first_page(pages.index(site).encode())

    def _was_cut_short(self, entry: Entry) -> bool:
        """Whether a model that has been built is now an empty file, as when saving it failed."""
        path = self.folder / (entry.model or "")
        return entry.name in self.ledger.record.entries and path.is_file() and not path.stat().st_size

    def _make(self, entry: Entry) -> Result:
        if entry.fault:
            raise OptionError(entry.fault)
        key = self._key(entry)
        known = self.ledger.record.entries.get(entry.name)
        if not self.force and known and known.get("key") == key:
            made = msgspec.convert(known, BuiltEntry)
            if self.ledger.has([f"{entry.name}/{name}" for name in made.sizes]):
                return Result(made, None, [])
        if entry.script and not self.run_scripts:
            raise OptionError(f"it needs to run {entry.script}; if you trust that script, add {self._permission}")
        with gathered_warnings() as warnings:
            made, files = make(entry, self.folder)
        return Result(replace(made, key=key), files, warnings)

    def _store(self, entry: Entry, result: Result) -> Item:
        for warning in result.warnings:
            notes.warn(f"{entry.name}: {warning}")
        if result.files is None:
            self.outcome.unchanged.append(entry.name)
        else:
            files = {f"{entry.name}/{name}": data for name, data in result.files.items()}
            inputs = [self.folder / name for name in entry.files(self.folder)]
            refuse_overwrite((self.ledger.folder / name for name in files), inputs)
            self.ledger.record.entries.pop(entry.name, None)  # it is no longer true once a file has changed
            self.ledger.write(files)
            self.ledger.record.entries[entry.name] = msgspec.to_builtins(result.made)
            self.outcome.built.append(entry.name)
        return Item(entry, result.made, *self._commands(entry, result.made))

    def _commands(self, entry: Entry, made: BuiltEntry) -> tuple[str, str]:
        """Worded at every build, since the names that they may write depend on what else is in the folder."""
        entry = replace(entry, options={key: own for key, own in entry.options.items() if key not in made.idle})
        name = made.downloads.get("pdf" if made.pages or made.frames else "html" if made.document else "svg")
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
        drawn = replace(entry, title="", caption="", section="")
        inputs = [list(self._contents(self.folder / name)) for name in entry.files(self.folder)]
        return digest(msgspec.json.encode([treeviz.__version__, drawn, inputs]))

    def _contents(self, path: Path) -> Iterator[str]:
        for file in sorted(path.rglob("*")) if path.is_dir() else [path]:
            if file not in self._digests and file.is_file():
                with file.open("rb") as opened:
                    self._digests[file] = file_digest(opened, "sha256").hexdigest()
            yield self._digests.get(file, "")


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
