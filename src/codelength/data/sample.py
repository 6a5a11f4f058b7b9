"""Checked input, from which batches are cut."""

import math
import numbers
from abc import ABC, abstractmethod
from collections.abc import Hashable, Iterator
from typing import TypedDict

import numpy as np

from codelength.data.batch import Batch
from codelength.data.columns import (
    FILL_IN,
    Column,
    Measured,
    UserColumn,
    as_flags,
    as_frequencies,
    as_numbers,
    check_same_order,
    refuse,
)
from codelength.data.events import gaps_between, in_unit, unit_named, unit_of
from codelength.data.groups import as_groups
from codelength.data.long_batch import batch_of, least_and_greatest
from codelength.data.observations import Observations, ends_of, from_entry
from codelength.data.out_of import OutOf, check_counts, checked_sizes, given_sizes
from codelength.data.ragged import RowsByKind
from codelength.data.support import Support
from codelength.errors import DataError
from codelength.numerics.arrays import Bools, Floats, Ints

COLUMNS = ("censored", "upper", "below", "entry", "weights", "exposure", "trials", "by")


class Options(TypedDict, total=False):
    """What every question takes beside the values and their groups. `rank` describes each."""

    censored: UserColumn
    upper: UserColumn
    below: UserColumn
    entry: UserColumn
    weights: UserColumn
    exposure: UserColumn
    trials: UserColumn
    nan_policy: str
    step: float | None
    unit: str | None


class Data(ABC):
    """A sample or a summary of one: groups that can be cut into batches."""

    rows: RowsByKind
    labels: list[Hashable] | None
    """None without groups."""
    unit: str | None
    """That of time, if the values came from dates or durations; or any that a file named."""
    column: str | None
    """The name of the values' column, if it had one."""
    event_log: bool
    """Whether the values are the gaps between dated events."""
    lifetimes: bool
    """Whether a column said how far each row was observed."""
    out_of: OutOf | None
    """What each count came with, if anything."""
    step: float | None
    """The recording step, if the user gave it."""
    omitted: int
    """Rows left out for a missing value, each counted by its weight."""
    unstarted: Floats
    """For each group, the units still running at 0, which say nothing about a lifetime."""

    def similar_groups(self) -> Iterator[Ints]:
        return self.rows.similar_groups()

    @abstractmethod
    def batch(self, groups: Ints, needs_values: bool) -> Batch: ...

    def spread_ties(self) -> Floats:
        """For each group, the ties that a summary of format 1 had spread over their step."""
        return np.zeros_like(self.unstarted)

    def refuse_outside(self, support: Support, family: str, zero_is_cell: bool) -> None:  # noqa: B027
        """Name the first row that the family cannot hold, if the rows are still at hand."""


def checked_step(step: object) -> float | None:
    if step is None:
        return None
    if not isinstance(step, numbers.Real) or not 0 <= float(step) < math.inf:
        raise ValueError(
            f"step is the precision of the records: a positive number, or 0 for exact values, "
            f"not {step!r}."
        )
    return float(step)


def omits_missing(nan_policy: str) -> bool:
    if nan_policy not in ("raise", "omit"):
        raise ValueError(f"nan_policy is 'raise' or 'omit', not {nan_policy!r}.")
    return nan_policy == "omit"


class Sample(Data):
    """With `allow_empty`, a part of a larger data set, which need not hold a value.

    Results look at their data again later, so it is copied unless it is only `passing` through.
    """

    _ends: tuple[float, float] | None = None
    period: tuple[int, int] | None = None
    """The first and last of an event log's times, in microseconds since 1970."""

    def __init__(
        self,
        x: UserColumn,
        *,
        censored: UserColumn = None,
        upper: UserColumn = None,
        below: UserColumn = None,
        entry: UserColumn = None,
        weights: UserColumn = None,
        exposure: UserColumn = None,
        trials: UserColumn = None,
        by: UserColumn = None,
        nan_policy: str = "raise",
        step: float | None = None,
        unit: str | None = None,
        allow_empty: bool = False,
        passing: bool = False,
    ) -> None:
        self.step = checked_step(step)
        self.lifetimes = any(each is not None for each in (censored, upper, below, entry))
        x, self.column, own_unit, skipped = Measured.of(x)
        values = as_numbers(x, "x", times=True)
        self.out_of, sizes = given_sizes(exposure, trials)
        check_same_order(x, exposure=exposure, trials=trials)
        check_same_order(
            x, censored=censored, upper=upper, below=below, entry=entry, weights=weights, by=by
        )
        self.event_log, size = values.dtype.kind == "M", len(values)
        if self.event_log and (self.lifetimes or weights is not None):
            raise DataError(
                "Dates are read as an event log, whose gaps take no censoring or weights. "
                "For lifetimes, give each unit's age."
            )
        self.unit, self._timed = unit_of(values, unit, own_unit), values.dtype.kind in "mM"
        values = self._own(values, upper is None, passing)
        if self.out_of:
            if self.lifetimes or self._timed:
                raise DataError(
                    f"{self.out_of} goes with exact counts, not with times or censoring."
                )
            sizes = checked_sizes(sizes, self.out_of, size)
            check_counts(values, sizes, self.out_of)
        running = None if censored is None else as_flags(censored, "censored", size, _RUNNING)
        under = None if below is None else as_flags(below, "below", size, _UNDER)
        lower, ends = ends_of(values, self._ages(upper, "upper", size), running, under)
        ages = self._ages(entry, "entry", size)
        given = self._given = Observations(
            lower if ages is None else from_entry(lower, ends, ages),
            ends,
            None if weights is None else as_frequencies(weights, size).copy(),
            ages,
            None if by is None else as_groups(by, size),
            sizes,
        )

        kept = self._usable_rows(given, running, under, omits_missing(nan_policy))
        self.omitted += skipped
        observations = given if kept is None else given.take(kept)
        if not (allow_empty or len(observations.lower)):
            why = (
                "every row is missing a value or has weight 0" if size or skipped else "x is empty"
            )
            raise DataError(f"There is no data: {why}. Give at least one value.")
        if self.event_log:
            times = observations.lower.astype("datetime64[us]").astype(np.int64)
            self.period = (int(times.min()), int(times.max())) if len(times) else None
            gaps, groups = gaps_between(observations.lower, observations.groups)
            gaps = in_unit(gaps, unit_named(unit))
            observations = Observations(gaps, gaps, groups=groups)
        if kept is not None or ends is not lower or by is not None:
            self._ends = None
        self.labels = observations.groups and observations.groups.labels
        self.rows, self.unstarted = observations.by_kind()

    def _own(self, values: Column, must_be_finite: bool, passing: bool) -> Column:
        """The values in an array that the caller cannot change, with durations as numbers."""
        if self.unit and values.dtype.kind == "m":
            values, passing = in_unit(values, self.unit), True
        if self.event_log or not len(values):
            return values
        copy = None if passing else np.empty(len(values), values.dtype)
        least, greatest = least_and_greatest(values, copy)
        if math.isfinite(greatest - least):
            self._ends = least, greatest
        elif must_be_finite:
            cure = "Remove it or, if the unit has not failed, give its age as censored."
            refuse(np.isinf(values), values, "x has the infinite value {}", cure)
        return values if copy is None else copy

    def _ages(self, column: UserColumn, name: str, size: int) -> Floats | None:
        """A column on the same scale as the values."""
        if column is None:
            return None
        ages = as_numbers(column, name, size, times=True)
        if self.unit and ages.dtype.kind == "m":
            return in_unit(ages, self.unit)
        if ages.dtype.kind in "mM" or (self._timed and np.isfinite(ages).any()):
            raise DataError(f"x and {name} must both hold numbers, or both durations.")
        return ages.astype(float)

    def _usable_rows(
        self, given: Observations, running: Column | None, under: Column | None, omit: bool
    ) -> Bools | None:
        """The rows to keep, or None for all."""
        columns = {
            "time" if self._timed else "value": None if self._ends else given.lower,
            "censoring flag": running,
            "flag for below": under,
            "entry age": given.entry,
            "weight": given.weights,
            self.out_of or "": given.out_of,
        }
        missing = {
            name: np.isnan(column)
            for name, column in columns.items()
            if column is not None and column.dtype.kind in "fM"
        }
        if given.groups is not None:
            missing["group label"] = given.groups.codes < 0
        dropped = None
        for name, absent in missing.items():
            if not omit:
                refuse(absent, absent, f"The {name} is missing (NaN)", FILL_IN)
            dropped = absent if dropped is None else dropped | absent
        if given.out_of is not None:
            # Nothing out of nothing is as good as missing.
            dropped = (given.out_of == 0) | (False if dropped is None else dropped)
        self.omitted = 0 if dropped is None else int(dropped.sum())
        if self.omitted and given.weights is not None:
            self.omitted = int(np.nan_to_num(given.weights[dropped], nan=1.0).sum())
        if given.weights is not None:
            dropped = (given.weights == 0) if dropped is None else dropped | (given.weights == 0)
        return None if dropped is None or not dropped.any() else ~dropped

    def batch(self, groups: Ints, needs_values: bool) -> Batch:
        return batch_of(self.rows, groups, self._ends, needs_values)

    def refuse_outside(self, support: Support, family: str, zero_is_cell: bool) -> None:
        if not self.event_log:
            self._given.refuse_outside(support, family, zero_is_cell)


_RUNNING, _UNDER = "a unit still running", "a value known only to be below x"
