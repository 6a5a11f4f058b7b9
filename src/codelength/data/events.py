"""Dates into the gaps between events, and durations into numbers."""

import numpy as np
from numpy.typing import ArrayLike

from codelength.data.columns import Column, as_numbers
from codelength.data.groups import Groups
from codelength.errors import DataError
from codelength.numerics.arrays import Floats

SECONDS = {
    "nanoseconds": 1e-9,
    "microseconds": 1e-6,
    "milliseconds": 1e-3,
    "seconds": 1.0,
    "minutes": 60.0,
    "hours": 3600.0,
    "days": 86400.0,
    "weeks": 7 * 86400.0,
    "years": 365.25 * 86400.0,
}
_SYMBOLS = {"ns": "nanoseconds", "us": "microseconds", "μs": "microseconds", "ms": "milliseconds"}
_SYMBOLS |= {"s": "seconds", "h": "hours", "d": "days", "w": "weeks", "y": "years"}
_ABBREVIATIONS = {"usec": "microseconds", "msec": "milliseconds", "sec": "seconds"}
_ABBREVIATIONS |= {"min": "minutes", "hr": "hours", "wk": "weeks", "yr": "years"}
# Fixed, so that a program's figures do not change their unit with the data.
DEFAULT_UNIT = "days"


def unit_of_time(text: str) -> str | None:
    """The full name of a unit such as ms, hrs or Days. A symbol's case matters."""
    stem = text.lower().removesuffix("s")
    name = _SYMBOLS.get(text.replace("µ", "μ")) or _ABBREVIATIONS.get(stem, stem + "s")
    return name if name in SECONDS else None


def unit_named(unit: str | None) -> str:
    name = unit_of_time((unit or DEFAULT_UNIT).strip().lower())
    if name is None:
        raise ValueError(f"Unknown unit of time {unit!r}. The units are {', '.join(SECONDS)}.")
    return name


def in_unit(durations: Column, unit: str) -> Floats:
    if np.datetime_data(durations.dtype)[0] in ("Y", "M"):
        raise DataError("Months and years have no fixed length. Give the durations in days.")
    if SECONDS[unit] < 1e-3:
        return durations / np.timedelta64(1, "us") * round(1e-6 / SECONDS[unit])
    return durations / np.timedelta64(round(SECONDS[unit] * 1000), "ms")


def in_own_unit(argument: ArrayLike, unit: str | None) -> Floats:
    """Numbers or durations of any shape, as numbers on the scale of a result."""
    given = np.asarray(argument)
    flat = as_numbers(given.ravel(), "The argument", times=unit in SECONDS)
    if flat.dtype.kind == "M":
        raise DataError("The result is about lengths of time, so give a duration and not a date.")
    numbers = in_unit(flat, unit) if unit and flat.dtype.kind == "m" else flat
    return numbers.astype(float, copy=False).reshape(given.shape)


def gaps_between(times: Column, groups: Groups | None) -> tuple[Column, Groups | None]:
    """The waits between successive events of each group, whatever the order of the rows."""
    if np.datetime_data(times.dtype)[0] in ("Y", "M"):
        times = times.astype("datetime64[D]")
    if groups is None:
        if len(times) < 2:
            raise DataError("An event log needs at least two events, to have a gap between them.")
        return np.diff(np.sort(times)), None
    order = np.lexsort((times, groups.codes))
    codes = groups.codes[order]
    within = codes[1:] == codes[:-1]
    return np.diff(times[order])[within], Groups(groups.labels, codes[1:][within])


def unit_of(values: Column, asked: str | None, own: str | None) -> str | None:
    """The unit of the results. Numbers that have their `own` are already in it."""
    if values.dtype.kind in "mM":
        return unit_named(asked)
    if asked is not None and unit_named(asked) != own:
        raise DataError(
            "A unit of time applies to dates and durations, but these are "
            + (f"in {own}." if own else "plain numbers.")
        )
    return own
