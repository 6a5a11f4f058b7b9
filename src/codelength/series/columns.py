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
from codelength.data.events import SECONDS, gaps_between, in_unit, unit_named, unit_of
from codelength.data.frames import zone_of
from codelength.data.long_batch import least_and_greatest
from codelength.data.out_of import OutOf, check_counts, checked_sizes
from codelength.errors import DataError
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.series.event_log import untied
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
    out_of: Floats | None = None
    of_trials: bool = False
    cumulative: bool = False

    @classmethod
    def of(
        cls, x: UserColumn, times: UserColumn, omit: bool, step: float | None, unit: str | None
    ) -> "SeriesColumns":
        x, _, own_unit, _ = Measured.of(x)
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

    def counted_out_of(self, sizes: UserColumn, name: OutOf, omit: bool) -> "SeriesColumns":
        """As rates or shares. A row with no exposure says nothing, and is skipped."""
        counts, of_trials = self.values, name == "trials"
        if counts.dtype.kind != "f" or self.unit in SECONDS:
            raise DataError(f"{name} goes with counts, but these are times.")
        out_of = checked_sizes(sizes, name, len(counts))
        check_counts(counts, out_of, name)
        if not omit:
            refuse(np.isnan(out_of), out_of, f"{name} is missing", FILL_IN)
        absent = ~(out_of > 0) if self.absent is None else self.absent | ~(out_of > 0)
        rates = counts / np.where(out_of > 0, out_of, np.nan)
        return replace(self, values=rates, absent=absent, out_of=out_of, of_trials=of_trials)

    def as_running_times(self) -> "SeriesColumns":
        if self.values.dtype.kind != "f" or self.out_of is not None:
            raise DataError(
                "cumulative is for the running time at each event, and takes no dates or counts."
            )
        refuse(self.values < 0, self.values, "The running time is {}", "Count from 0.")
        return replace(self, cumulative=True)

    def _events_from_zero(self, times: Floats, omitted: int) -> Series:
        times = np.sort(times)
        times = np.append(0.0, times) if times[0] else times
        if len(times) < 2 or not times[-1]:
            raise DataError("An event log needs an event after the time 0.")
        gaps, tied = untied(np.diff(times), self.step)
        return Series(gaps, None, times, None, self.step, self.unit, omitted, True, tied=tied)

    def series(self, chosen: Ints | slice = slice(None)) -> Series:
        values = self.values[chosen]
        times = None if self.times is None else self.times[chosen]
        absent = None if self.absent is None else self.absent[chosen]
        omitted = 0 if absent is None else int(absent.sum())
        if omitted == len(values):
            why = "every row is missing a value" if omitted else "x is empty"
            raise DataError(f"There is no data: {why}. Give at least one value.")
        rows = np.flatnonzero(~absent) if absent is not None and omitted else None
        if self.cumulative:
            return self._events_from_zero(values if rows is None else values[rows], omitted)
        was_sorted, out_of = False, None if self.out_of is None else self.out_of[chosen]
        if self.sorts and times is not None:
            present = times if rows is None else times[rows]
            if was_sorted := bool((present[1:] < present[:-1]).any()):
                order = np.argsort(times, kind="stable")
                values, times = values[order], times[order]
                out_of = None if out_of is None else out_of[order]
                rows = np.flatnonzero(~absent[order]) if absent is not None and omitted else None
        values = values if rows is None else values[rows]
        series = Series(values, rows, times, self.zone, self.step, self.unit, omitted)
        series.was_sorted, series.of_trials = was_sorted, self.of_trials
        series.out_of = out_of if out_of is None or rows is None else out_of[rows]
        if values.dtype.kind != "M":
            return series
        gaps, tied = untied(
            in_unit(gaps_between(values, None)[0], unit_named(self.unit)), self.step
        )
        return replace(series, values=gaps, is_event_log=True, tied=tied)


def _missing_numbers(values: Floats) -> Bools | None:
    if not len(values) or all(abs(end) < LARGEST for end in least_and_greatest(values)):
        return None
    refuse(np.isinf(values), values, "x has the infinite value {}", "Correct or remove it.")
    refuse(np.abs(values) >= LARGEST, values, "x has the huge value {}", "Rescale the data.")
    return np.isnan(values)
