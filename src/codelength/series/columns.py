"""The caller's values and times, checked, from which each series is taken."""

import datetime
from dataclasses import dataclass, replace

import numpy as np

from codelength.data.columns import (
    FILL_IN,
    Column,
    Measured,
    UserColumn,
    as_numbers,
    readable,
    refuse,
)
from codelength.data.events import in_unit, unit_named, unit_of
from codelength.data.frames import zone_of
from codelength.data.long_batch import least_and_greatest
from codelength.errors import DataError
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.series.event_log import event_gaps
from codelength.series.times import index_of, time_column
from codelength.series.values import LARGEST, Series


@dataclass
class SeriesColumns:
    """Every row that was given, checked. `absent` marks those to skip."""

    values: Column
    times: Column | None
    absent: Bools | None
    zone: datetime.tzinfo | None
    step: float | None
    unit: str | None
    sorts: bool

    @classmethod
    def of(
        cls, x: UserColumn, times: UserColumn, omit: bool, step: float | None, unit: str | None
    ) -> "SeriesColumns":
        x, _, own_unit = Measured.of(x)
        values = as_numbers(x, "x", times=True)
        unit = unit_of(values, unit, own_unit)
        absent: Bools | None
        kind, sorts = values.dtype.kind, times is not None
        if kind in "mM":
            absent = np.isnat(values)
        else:
            values = values.astype(float, copy=False)
            absent = _missing_numbers(values)
        if absent is not None and not omit:
            refuse(absent, values, "The value is missing (NaN)", FILL_IN)
        if kind == "M":
            if times is not None:
                raise DataError("Dates are read as an event log, which takes no other times.")
            return cls(values, readable(values.copy()), absent, zone_of(x), step, unit, True)
        if kind == "m":
            values = in_unit(values, unit_named(unit))
        times = index_of(x) if times is None else times
        if times is None:
            return cls(values, None, absent, None, step, unit, False)
        column = time_column(times, len(values))
        undated = column != column if column.dtype != object else np.zeros(len(column), bool)
        if not omit:
            refuse(undated, column, "The time is missing", FILL_IN)
        absent = undated if absent is None else absent | undated
        # An index of numbers may be mere labels, left over from a filter or a shuffle.
        sorts = column.dtype.kind in ("iufmM" if sorts else "mM")
        return cls(values, column, absent, zone_of(times), step, unit, sorts)

    def series(self, chosen: Ints | slice = slice(None)) -> Series:
        values = self.values[chosen]
        times = None if self.times is None else self.times[chosen]
        absent = None if self.absent is None else self.absent[chosen]
        omitted = 0 if absent is None else int(absent.sum())
        if omitted == len(values):
            why = "every row is missing a value" if omitted else "x is empty"
            raise DataError(f"There is no data: {why}. Give at least one value.")
        rows = np.flatnonzero(~absent) if absent is not None and omitted else None
        was_sorted = False
        if self.sorts and times is not None:
            present = times if rows is None else times[rows]
            if was_sorted := bool((present[1:] < present[:-1]).any()):
                order = np.argsort(times, kind="stable")
                values, times = values[order], times[order]
                rows = np.flatnonzero(~absent[order]) if absent is not None and omitted else None
        values = values if rows is None else values[rows]
        series = Series(values, rows, times, self.zone, self.step, self.unit, omitted)
        if values.dtype.kind != "M":
            return replace(series, was_sorted=was_sorted)
        gaps, tied = event_gaps(values, self.unit, self.step)
        return replace(series, values=gaps, is_event_log=True, was_sorted=was_sorted, tied=tied)


def _missing_numbers(values: Floats) -> Bools | None:
    if not len(values) or all(abs(end) < LARGEST for end in least_and_greatest(values)):
        return None
    refuse(np.isinf(values), values, "x has the infinite value {}", "Correct or remove it.")
    refuse(np.abs(values) >= LARGEST, values, "x has the huge value {}", "Rescale the data.")
    return np.isnan(values)
