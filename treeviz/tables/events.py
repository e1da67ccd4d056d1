"""Targets that take two columns: an event flag with its times, and counts with their exposures."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from treeviz.errors import TableError, listing
from treeviz.model.notation import Notation
from treeviz.model.segments import Bools, Floats
from treeviz.notes import warn
from treeviz.options.spelling import option
from treeviz.outcomes.rates.target import RateTarget, counts_of
from treeviz.outcomes.survival.target import SurvivalTarget, times_of
from treeviz.tables.categories import as_categories
from treeviz.tables.columns import ColumnTyper
from treeviz.tables.frames import from_values
from treeviz.tables.raw import RawColumn, brief
from treeviz.tables.table import MISSING, Column
from treeviz.tables.text import name_key, tidy

# The flags that need no explaining, for a censored row and for an event.
CENSORED = frozenset({"0", "false", "f", "no", "n", "否", "alive", "censored", "存活", "删失"})
HAPPENED = frozenset({"1", "true", "t", "yes", "y", "是", "dead", "died", "death", "event", "死亡"})
# As R's survival package reads them.
ONE_AND_TWO = ("1", "2")


def paired_target(y: Any) -> tuple[RawColumn, RawColumn] | None:
    """The flags and the times of scikit-survival's `y`, which is an array of records; None for any other."""
    names = getattr(getattr(y, "dtype", None), "names", None)
    if not names or len(names) != 2 or y.dtype[0].kind != "b":
        return None
    return from_values(names[0], y[names[0]]), from_values(names[1], y[names[1]])


def survival_target(
    flag: RawColumn, time: RawColumn, typer: ColumnTyper, flags: tuple[str, ...] = (), unit: Notation | None = None
) -> Column:
    """`flags` and `unit` are a tree's own. A row that lacks its flag or its time has no value."""
    times = typer.finite(time, typer.measured(time, "numeric", notation=unit))
    _refuse(times.values < 0, time, typer, "a time must be 0 or more")
    events, flags = _events(flag, typer, flags)
    known = ~np.isnan(events) & ~np.isnan(times.values)
    y = times_of(np.where(known, times.values + 0.0, 0.0), np.where(known, events, 0.0), known)
    y["events"][~known] = np.nan
    return Column(
        tidy(flag.name), "numeric", y, notation=times.notation, outcome=SurvivalTarget(tidy(time.name), flags)
    )


def count_target(count: RawColumn, exposure: RawColumn | None, typer: ColumnTyper) -> Column:
    """Without exposures, each row has 1. A row that lacks its count or its exposure has no value."""
    counts = typer.finite(count, typer.measured(count, "numeric"))
    _refuse(counts.values < 0, count, typer, "a count must be 0 or more")
    y = counts_of(counts.values, 1.0)
    if exposure is not None:
        y["exposure"] = typer.finite(exposure, typer.measured(exposure, "numeric")).values
        _refuse(y["exposure"] <= 0, exposure, typer, "an exposure must be more than 0")
        y["events"][np.isnan(y["exposure"])] = np.nan
    known = y[~np.isnan(y["events"])]
    overall = float(known["events"].sum() / (known["exposure"].sum() or 1.0))
    outcome = RateTarget(tidy(exposure.name) if exposure else None, overall)
    return Column(counts.name, "numeric", y, notation=counts.notation, outcome=outcome)


def _refuse(bad: Bools, raw: RawColumn, typer: ColumnTyper, rule: str) -> None:
    if bad.any():
        row = int(bad.argmax())
        raise TableError(f"{typer.table.where(raw, row)} is {raw.text_at(row)}; {rule}")


def _events(raw: RawColumn, typer: ColumnTyper, flags: tuple[str, ...]) -> tuple[Floats, tuple[str, ...]]:
    """1 for an event, 0 for a censored row and NaN for neither; and the two flags, unless they need no explaining."""
    column = as_categories(raw.as_cells(), typer.reading)
    keys = list(map(_key, column.categories))
    orders = (order for name, order in typer.reading.ordered.items() if name_key(name) == name_key(raw.name))
    flags = next(orders, flags)
    used = [keys[code] for code in _used(column.values)]
    if not flags and sorted(used) == list(ONE_AND_TWO):
        flags = ONE_AND_TWO
        warn(f"{brief(tidy(raw.name))} is read as in R, with 2 as the event; if 1 is, add {_ordering(raw, '2', '1')}")
    if flags and len(flags) != 2:
        raise TableError(f"{option('ordered')} gives {len(flags)} values for the event flag {brief(raw.name)}, not 2")
    meanings = dict.fromkeys(CENSORED, 0.0) | dict.fromkeys(HAPPENED, 1.0)
    if flags:
        meanings = {_key(flags[0]): 0.0, _key(flags[1]): 1.0}
    events = np.array([*(meanings.get(key, -1.0) for key in keys), np.nan])[column.values]
    if flags:
        _refuse(events < 0, raw, typer, f"the event flag is {brief(flags[1])}, or {brief(flags[0])} if censored")
    elif len(used) > 2:
        rule = f"an event flag has two values, such as 1 for an event and 0 if censored, and this has {len(used):,}"
        _refuse(events < 0, raw, typer, f"{rule}: {listing(used, 4)}")
    else:
        names = sorted(column.categories, key=lambda name: meanings.get(_key(name), 0.5))
        mend = _ordering(raw, *(names if len(names) == 2 else ("CENSORED", "EVENT")))
        _refuse(events < 0, raw, typer, f"use 1 for an event and 0 if censored, or name the event last, as in {mend}")
    return events, flags


def _ordering(raw: RawColumn, *flags: str) -> str:
    return option("ordered", f"{tidy(raw.name)}={','.join(flags)}")


def _key(text: str) -> str:
    return text.casefold().removesuffix(".0")


def _used(codes: NDArray[Any]) -> list[int]:
    return [code for code in np.unique(codes).tolist() if code != MISSING]
