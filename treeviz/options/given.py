"""All the options of one call, checked and typed."""

from collections.abc import Iterable
from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from treeviz.options.declarations import Given, declared, filled, warn_unused
from treeviz.options.learning import Learning
from treeviz.options.naming import Opening
from treeviz.options.reading import Reading, Tables
from treeviz.options.style import Style, make_style


class Options(Struct, frozen=True):
    """A group that the call does not take has its defaults."""

    style: Style
    reading: Reading
    tables: Tables
    opening: Opening
    learning: Learning
    # The keywords that the user gave, in their order.
    given: tuple[str, ...]

    @classmethod
    def of(cls, given: Given | None = None, **more: Any) -> "Options":
        """From a public function's keywords, and those of its parameters that are options too."""
        given = {name: value for name, value in {**(given or {}), **more}.items() if value is not None}
        style = make_style(**{name: value for name, value in given.items() if name in (*declared(Style), "defaults")})
        groups = filled(Reading, given), filled(Tables, given), filled(Opening, given), filled(Learning, given)
        return cls(style, *groups, tuple(given))

    def with_tables(self, **changes: object) -> "Options":
        return replace(self, tables=replace(self.tables, **changes))

    def among(self, names: Iterable[str]) -> list[str]:
        """Those of these options that were given."""
        wanted = set(names)
        return [name for name in self.given if name in wanted]

    def warn_unused(self, names: Iterable[str], where: str) -> None:
        """Report those of these options that were given. `where` ends the sentence."""
        warn_unused(self.among(names), where)

    def warn_unread(self) -> None:
        """Report the options for reading a table, in a call that has none."""
        self.warn_unused(["y", "time", "exposure", *declared(Reading)], "without a table")
