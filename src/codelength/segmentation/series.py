"""Checked input: values in order, with where and when each was recorded."""

import datetime
import math
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import ndtri

from codelength.data.columns import (
    FILL_IN,
    Column,
    as_column,
    as_numbers,
    is_missing,
    readable,
    refuse,
)
from codelength.data.events import gaps_between, in_unit, refuse_unit, unit_named
from codelength.data.long_batch import least_and_greatest
from codelength.data.step import Recording, recording_step
from codelength.errors import DataError
from codelength.numerics.arrays import Floats, Ints

_LARGEST = 1e150
_SAMPLE = 1 << 14


@dataclass
class Series:
    """`rows` says where each value stood, unless none was skipped. `times` has one for each row."""

    values: Floats
    rows: Ints | None = None
    times: Column | None = None
    zone: datetime.tzinfo | None = None
    given_step: float | None = None
    unit: str | None = None
    omitted: int = 0
    is_event_log: bool = False
    was_sorted: bool = False
    tied: int = 0
    """How many events of a log have the time of the one before."""

    def __len__(self) -> int:
        return len(self.values)

    def row(self, index: Ints) -> Ints:
        return index if self.rows is None else self.rows[index]

    def times_at(self, rows: Ints) -> list[Any]:
        if self.times is None:
            return [None] * len(rows)
        times: list[Any] = self.times[rows].tolist()
        if self.zone is None:
            return times
        return [time.replace(tzinfo=datetime.UTC).astimezone(self.zone) for time in times]

    @cached_property
    def ends(self) -> tuple[float, float]:
        return least_and_greatest(self.values)

    @cached_property
    def recording(self) -> Recording:
        return recording_step(self.values[:, None])

    @cached_property
    def divisor(self) -> float:
        """A step that every value is a multiple of, or 0."""
        found = self.given_step or float(self.recording.divisor[0])
        return found if math.isfinite(found) else 1.0

    @cached_property
    def whole(self) -> bool:
        return all(bool((part == np.floor(part)).all()) for part in (self.values[:64], self.values))

    @cached_property
    def step(self) -> float:
        """The precision of the records, wherever their zero lies. Unrounded, it is negligible."""
        least, greatest = self.ends
        if self.given_step or least == greatest:
            return self.divisor or abs(least)
        sample = np.sort(self.sample)
        gaps = np.diff(sample)
        real = gaps[gaps > 4e-16 * np.abs(sample[1:])]
        gap = float(real.min(initial=greatest - least))
        if self.divisor:
            return min(gap, self.divisor)
        return gap if len(real) < len(gaps) else min(gap, 1e-6 * (greatest - least))

    @property
    def sample(self) -> Floats:
        return self.values[:: len(self) // _SAMPLE + 1]

    @cached_property
    def percentiles(self) -> Floats:
        """The 5th, 50th and 95th."""
        return np.sort(self.sample)[(len(self.sample) * np.array([0.05, 0.5, 0.95])).astype(int)]

    @property
    def is_skewed(self) -> bool:
        shorter, longer = sorted(np.diff(self.percentiles))
        return bool(longer > 1.5 * shorter)

    @cached_property
    def is_coarse(self) -> bool:
        """Whether rounding makes ties so common that a density is no probability."""
        ties = np.count_nonzero(self.values[1:] == self.values[:-1])
        return bool(self.divisor and ties > 0.1 * len(self))

    @cached_property
    def has_atom(self) -> bool:
        """Whether one value, such as 0 or a cap, keeps turning up alone among the others."""
        distinct, counts = np.unique(self.sample, return_counts=True)
        if len(counts) < 2 or counts.max() < 5 * np.partition(counts, -2)[-2]:
            return False
        edges = np.flatnonzero(
            np.diff(self.values == distinct[counts.argmax()], prepend=0, append=0)
        )
        runs = edges[1::2] - edges[::2]
        return bool(np.count_nonzero(runs == 1) >= max(3, len(runs) / 20))

    @cached_property
    def zero_read_as(self) -> float | None:
        """What a zero is to a family that cannot hold one."""
        if self.ends[0] != 0:
            return None
        return (self.divisor or float(self.recording.least[0])) / 2

    @property
    def zero_stands_apart(self) -> bool:
        """Whether zeros are too far below the other values to be small ones, rounded down."""
        if self.zero_read_as is None or self.divisor:
            return False
        return bool(self.zero_read_as > 0.05 * np.median(self.values[self.values > 0]))

    @cached_property
    def positive(self) -> Floats:
        if self.zero_read_as is None:
            return self.values
        return np.where(self.values == 0, self.zero_read_as, self.values)

    @property
    def is_minute(self) -> bool:
        """Whether a positive value is so small that its ratio to the others could underflow."""
        return bool(0 < (self.ends[0] or self.recording.least[0]) < 1 / _LARGEST)

    @cached_property
    def logs(self) -> Floats:
        return np.log(self.positive)

    @cached_property
    def scores(self) -> Floats:
        """The normal scores of the ranks. Ties are broken at random, or they would be a trend."""
        n, scores = len(self), np.empty(len(self))
        shuffled = np.random.default_rng(0).permutation(n)
        scores[shuffled[self.values[shuffled].argsort(kind="stable")]] = ndtri(
            (np.arange(n) + 0.5) / n
        )
        return scores


@dataclass
class Rows:
    """Every row that was given, checked. `absent` marks those to skip."""

    values: Column
    times: Column | None
    absent: Column | None
    zone: datetime.tzinfo | None
    step: float | None
    unit: str | None
    sorts: bool

    @classmethod
    def of(cls, x: Any, times: Any, omit: bool, step: float | None, unit: str | None) -> "Rows":
        values = as_numbers(x, "x", times=True)
        absent: Column | None
        kind, sorts = values.dtype.kind, times is not None
        if kind in "mM":
            unit, absent = unit_named(unit), np.isnat(values)
        else:
            refuse_unit(unit)
            values = values.astype(float, copy=False)
            absent = _missing_numbers(values)
        if absent is not None and not omit:
            refuse(absent, values, "The value is missing (NaN)", FILL_IN)
        if kind == "M":
            if times is not None:
                raise DataError("Dates are read as an event log, which takes no other times.")
            return cls(values, readable(values), absent, _zone(x), step, unit, True)
        if kind == "m":
            values = in_unit(values, unit_named(unit))
        times = _index_of(x) if times is None else times
        if times is None:
            return cls(values, None, absent, None, step, unit, False)
        column = _time_column(times, len(values))
        undated = column != column if column.dtype != object else np.zeros(len(column), bool)
        if not omit:
            refuse(undated, column, "The time is missing", FILL_IN)
        absent = undated if absent is None else absent | undated
        # An index of numbers may be mere labels, left over from a filter or a shuffle.
        sorts = column.dtype.kind in ("iufmM" if sorts else "mM")
        return cls(values, column, absent, _zone(times), step, unit, sorts)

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
        gaps = in_unit(gaps_between(values, None)[0], unit_named(self.unit))
        tied = np.count_nonzero(gaps == 0)
        if 0 < tied < len(gaps):
            gaps = _untied(gaps, self.step or float(recording_step(gaps[:, None]).step[0]))
        return replace(
            series, values=gaps, is_event_log=True, was_sorted=was_sorted, tied=int(tied)
        )


def _untied(gaps: Floats, tick: float) -> Floats:
    """Spread the events of one time evenly over its tick, which leaves the rate as it was."""
    moment = np.append(0, np.cumsum(gaps > 0))
    rank = np.arange(len(moment)) - np.searchsorted(moment, moment)
    return gaps + min(tick, gaps[gaps > 0].min()) * np.diff(
        (rank + 0.5) / np.bincount(moment)[moment]
    )


def _missing_numbers(values: Floats) -> Column | None:
    if not len(values) or all(abs(end) < _LARGEST for end in least_and_greatest(values)):
        return None
    refuse(np.isinf(values), values, "x has the infinite value {}", "Correct or remove it.")
    refuse(np.abs(values) >= _LARGEST, values, "x has the huge value {}", "Rescale the data.")
    return np.isnan(values)


def _index_of(x: Any) -> Any:
    """A pandas index, if it says more than the position does."""
    index = getattr(x, "index", None)
    if index is None or callable(index) or getattr(index, "nlevels", 1) > 1:
        return None
    if (getattr(index, "start", None), getattr(index, "step", None)) == (0, 1):
        return None
    return index


def _zone(times: Any) -> datetime.tzinfo | None:
    return getattr(getattr(times, "dtype", None), "tz", None)


def _time_column(times: Any, length: int) -> Column:
    if str(getattr(times, "dtype", "")).startswith("period"):
        times = getattr(times, "dt", times).to_timestamp()
    column = as_column(times, "times", length)
    if column.dtype == object:
        first = next((time for time in column if not is_missing(time)), None)
        if isinstance(first, datetime.date | datetime.timedelta | int | float):
            column = as_numbers(column, "times", times=True)
    return readable(column.copy())
