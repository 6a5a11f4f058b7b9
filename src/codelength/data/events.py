"""Dates into the gaps between events, and durations into numbers."""

import numpy as np

from codelength.data.columns import Column
from codelength.data.groups import Groups
from codelength.data.step import recording_step
from codelength.errors import DataError
from codelength.numerics.arrays import Floats

SECONDS = {
    "milliseconds": 1e-3,
    "seconds": 1.0,
    "minutes": 60.0,
    "hours": 3600.0,
    "days": 86400.0,
    "weeks": 7 * 86400.0,
    "years": 365.25 * 86400.0,
}
_SHORT = {"ms": "milliseconds", "s": "seconds", "min": "minutes", "h": "hours", "d": "days"}
# Fixed, so that a program's figures do not change their unit with the data.
DEFAULT_UNIT = "days"
# Ties are spread if there are this many, and half a step for each would add this share to the time.
_FEWEST_TIES, _TOLERATED = 5, 0.03


def unit_named(unit: str | None) -> str:
    name = (unit or DEFAULT_UNIT).strip().lower()
    name = _SHORT.get(name, name.removesuffix("s") + "s")
    if name not in SECONDS:
        raise ValueError(f"Unknown unit of time {unit!r}. The units are {', '.join(SECONDS)}.")
    return name


def in_unit(durations: Column, unit: str) -> Floats:
    if np.datetime_data(durations.dtype)[0] in ("Y", "M"):
        raise DataError("Months and years have no fixed length. Give the durations in days.")
    return durations / np.timedelta64(round(SECONDS[unit] * 1000), "ms")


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


def spread_ties(gaps: Floats, groups: Groups | None, step: float | None) -> tuple[Floats, Floats]:
    """The gaps of a log whose clock is too coarse for them, and each group's ties that were spread.

    Half a step for each tie would add time that never passed. So each event moves to a random place
    within its step, which is just how a Poisson process had them, and the total stays as it was.
    """
    codes = np.zeros(len(gaps), np.int64) if groups is None else groups.codes
    size = 1 if groups is None else len(groups.labels)
    ties, totals = (np.bincount(codes, each, size) for each in (gaps == 0, gaps))
    ties[(ties < _FEWEST_TIES) | (totals == 0)] = 0
    if not ties.any():
        return gaps, ties
    step = step or float(recording_step(gaps[:, None]).step[0])
    ties[ties * step / 2 <= _TOLERATED * totals] = 0
    gaps, starts = gaps.copy(), codes.searchsorted(np.arange(size + 1))
    moves = step * np.random.default_rng(0).random(np.diff(starts).max() + 1)
    for group in np.flatnonzero(ties):
        own = gaps[starts[group] : starts[group + 1]]
        spread = np.diff(np.sort(np.append(0, np.cumsum(own)) + moves[: len(own) + 1]))
        own[:] = spread * (totals[group] / spread.sum())
    return gaps, ties


def refuse_unit(unit: str | None) -> None:
    """For plain numbers."""
    if unit is not None:
        raise DataError(
            "A unit of time applies to dates and durations, but these are plain numbers."
        )
