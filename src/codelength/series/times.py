"""When the values of a series were recorded: reading the times, and writing them out."""

import datetime
from typing import Any

import numpy as np

from codelength.data.columns import Column, UserColumn, as_column, as_numbers, is_missing, readable

Time = Any
"""One of the caller's times: a date, a duration, a number or any label."""


def index_of(x: UserColumn) -> UserColumn:
    """A pandas index, if it says more than the position does."""
    index = getattr(x, "index", None)
    if index is None or callable(index) or getattr(index, "nlevels", 1) > 1:
        return None
    if (getattr(index, "start", None), getattr(index, "step", None)) == (0, 1):
        return None
    return index


def time_column(times: UserColumn, length: int) -> Column:
    if str(getattr(times, "dtype", "")).startswith("period"):
        times = (times.dt if hasattr(times, "dt") else times).to_timestamp()
    column = as_column(times, "times", length)
    if column.dtype == object:
        first = next((time for time in column if not is_missing(time)), None)
        if isinstance(first, datetime.date | datetime.timedelta | int | float):
            column = as_numbers(column, "times", times=True)
    return readable(column.copy())


def in_order(times: Column) -> bool:
    """Whether they can serve as an axis."""
    return times.dtype.kind in "Mfiu" and bool((np.diff(times).astype(float) >= 0).all())


def written(times: list[Time]) -> list[str]:
    """Times with no more detail than some of them have."""
    if not all(isinstance(time, datetime.datetime) for time in times):
        return [f"{time:.12g}" if isinstance(time, float) else str(time) for time in times]
    if any(time.second or time.microsecond for time in times):
        return [time.isoformat(" ") for time in times]
    if any(time.hour or time.minute for time in times):
        return [time.isoformat(" ", "minutes") for time in times]
    return [time.date().isoformat() for time in times]
