"""Dates into the gaps between events, and durations into numbers."""

import numpy as np

from codelength.data.columns import Column
from codelength.data.groups import Groups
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


def refuse_unit(unit: str | None) -> None:
    """For plain numbers."""
    if unit is not None:
        raise DataError(
            "A unit of time applies to dates and durations, but these are plain numbers."
        )
