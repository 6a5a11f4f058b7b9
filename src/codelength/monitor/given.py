"""The values, times and exposures that a monitor is given, checked."""

import datetime
import math
from numbers import Real

import numpy as np

from codelength.data.columns import Column, UserColumn, as_numbers, refuse
from codelength.data.out_of import checked_sizes, given_sizes
from codelength.errors import DataError
from codelength.monitor.settings import LARGEST
from codelength.numerics.arrays import Floats
from codelength.series.times import time_column

_EPOCH, _SECOND = np.datetime64(0, "s"), np.timedelta64(1, "s")


def numbers(values: UserColumn, name: str) -> Column:
    column = as_numbers(values, name, times=True)
    if column.dtype.kind == "M":
        raise DataError(
            "A monitor takes numbers, not dates. Give the gaps between the events in one unit, "
            'such as np.diff(dates) / np.timedelta64(1, "D").'
        )
    if column.dtype.kind == "m":
        raise DataError(
            "A monitor takes numbers, not durations. Divide them by a unit, "
            'such as durations / np.timedelta64(1, "s").'
        )
    return column


def seconds(times: UserColumn, length: int) -> Floats:
    """Since 1970. Numbers are taken to be seconds already, and labels are no times."""
    column = time_column(times, length)
    if column.dtype.kind in "mM":
        found: Floats = (column - _EPOCH if column.dtype.kind == "M" else column) / _SECOND
        return found
    if column.dtype.kind not in "fiu":
        return np.full(length, np.nan)
    refuse(
        np.abs(column) > LARGEST, column, "The time is {}", "Give a date, or a number of seconds."
    )
    return column.astype(float)


def second(time: UserColumn) -> float:
    if type(time) is datetime.datetime:
        return (time if time.tzinfo else time.replace(tzinfo=datetime.UTC)).timestamp()
    if isinstance(time, Real) and abs(float(time)) <= LARGEST:
        return float(time)
    if isinstance(time, str):
        raise DataError(f"time is a date or a number of seconds, not the text {time!r:.40}.")
    return math.nan if time is None else float(seconds(np.array([time]), 1)[0])


def out_of(counts: Floats, exposure: UserColumn, trials: UserColumn) -> Floats:
    """Trials are negated, which is how the compiled code tells them from exposures."""
    name, given = given_sizes(exposure, trials)
    assert name is not None
    sizes = checked_sizes(given, name, len(counts))
    refuse(
        ~((sizes >= 1e-50) & (sizes <= 1e50)),
        sizes,
        name + " is {}",
        "Give a positive number, or leave the row out.",
    )
    bad = (counts < 0) | (counts > (1e15 if trials is None else sizes))
    refuse(bad, counts, "The count is {}", "Give one from 0 up to any trials.")
    return sizes if trials is None else -sizes
