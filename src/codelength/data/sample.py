"""Checked input: values with their censoring, weights and groups."""

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator
from numbers import Real
from typing import Any

import numpy as np

from codelength.data.batch import Batch, Extent
from codelength.data.columns import (
    FILL_IN,
    Column,
    as_flags,
    as_frequencies,
    as_numbers,
    check_same_order,
    refuse,
)
from codelength.data.events import gaps_between, in_unit, refuse_unit, spread_ties, unit_named
from codelength.data.groups import Groups, as_groups
from codelength.data.long_batch import LongBatch, least_and_greatest
from codelength.data.ragged import LONG, Ragged, column_points, similar_groups
from codelength.data.support import Support
from codelength.errors import DataError
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.numerics.sketch import sketch


class Data(ABC):
    """A sample or a summary of one: groups that can be cut into batches."""

    labels: list[Any] | None
    """None without groups."""
    unit: str | None
    """The unit of time, if the values came from dates or durations."""
    step: float | None
    """The recording step, if the user gave it."""
    omitted: int
    """Rows left out for a missing value."""
    unstarted: Floats
    """For each group, the units still running at 0, which say nothing about a lifetime."""

    spread: Floats
    """For each group of an event log, the ties that were spread over their step."""

    @abstractmethod
    def similar_groups(self) -> Iterator[Ints]: ...

    @abstractmethod
    def batch(self, groups: Ints, needs_values: bool) -> Batch: ...

    def refuse_outside(self, support: Support, family: str) -> None:  # noqa: B027
        """Name the first value that the family cannot hold, if the values are still at hand."""


def checked_step(step: object) -> float | None:
    if step is None:
        return None
    if not isinstance(step, Real) or not 0 < float(step) < math.inf:
        raise ValueError(f"step is the precision of the records: a positive number, not {step!r}.")
    return float(step)


def omits_missing(nan_policy: str) -> bool:
    if nan_policy not in ("raise", "omit"):
        raise ValueError(f"nan_policy is 'raise' or 'omit', not {nan_policy!r}.")
    return nan_policy == "omit"


class Sample(Data):
    """With `allow_empty`, a part of a larger data set, which need not hold a value."""

    def __init__(
        self,
        x: Any,
        *,
        censored: Any = None,
        weights: Any = None,
        by: Any = None,
        nan_policy: str = "raise",
        step: float | None = None,
        unit: str | None = None,
        allow_empty: bool = False,
    ) -> None:
        self.step, self.unit, self.omitted = checked_step(step), None, 0
        values = self._given = as_numbers(x, "x", times=True)
        check_same_order(x, censored=censored, weights=weights, by=by)
        flags = None if censored is None else as_flags(censored, len(values))
        counts = None if weights is None else as_frequencies(weights, len(values))
        groups = None if by is None else as_groups(by, len(values))

        kept = self._kept = self._usable_rows(
            values, flags, counts, groups, omits_missing(nan_policy)
        )
        if kept is not None:
            values, flags, counts = values[kept], _rows(flags, kept), _rows(counts, kept)
            groups = groups and Groups(groups.labels, groups.codes[kept])
        if not (allow_empty or len(values)):
            why = (
                "every row is missing a value or has weight 0" if len(self._given) else "x is empty"
            )
            raise DataError(f"There is no data: {why}. Give at least one value.")
        if is_log := values.dtype.kind == "M":
            if flags is not None or counts is not None:
                raise DataError(
                    "Dates are read as an event log, whose gaps take no censoring or weights. "
                    "For lifetimes, give each unit's age."
                )
            values, groups = gaps_between(values, groups)
        if values.dtype.kind == "m":
            self.unit = unit_named(unit)
            values = in_unit(values, self.unit)
        else:
            refuse_unit(unit)
        self.labels = groups and groups.labels
        self.spread = np.zeros(1 if groups is None else len(groups.labels))
        if is_log:
            values, self.spread = spread_ties(values, groups, self.step)
        self._split(values, flags, counts, groups)

    def _usable_rows(
        self,
        values: Column,
        flags: Column | None,
        counts: Floats | None,
        groups: Groups | None,
        omit: bool,
    ) -> Bools | None:
        """The rows to keep, or None for all."""
        self._ends = None
        missing = []
        if values.dtype.kind in "mM":
            missing.append(("The time", values, np.isnat(values)))
        elif len(values):
            self._ends = least, greatest = least_and_greatest(values)
            if not math.isfinite(greatest - least):
                cure = "Remove it or, if the unit has not failed, give its age as censored."
                refuse(np.isinf(values), values, "x has the infinite value {}", cure)
                missing.append(("The value", values, np.isnan(values)))
        for name, column in (("The censoring flag", flags), ("The weight", counts)):
            if column is not None and column.dtype.kind == "f":
                missing.append((name, column, np.isnan(column)))
        if groups is not None:
            missing.append(("The group label", groups.codes, groups.codes < 0))
        dropped = None
        for name, column, absent in missing:
            if not omit:
                refuse(absent, column, f"{name} is missing (NaN)", FILL_IN)
            dropped = absent if dropped is None else dropped | absent
        self.omitted = 0 if dropped is None else int(dropped.sum())
        if counts is not None:
            dropped = (counts == 0) if dropped is None else dropped | (counts == 0)
        if dropped is None or not dropped.any():
            return None
        self._ends = None
        return ~dropped

    def _split(
        self, values: Floats, flags: Column | None, counts: Floats | None, groups: Groups | None
    ) -> None:
        def ragged(rows: Bools) -> Ragged:
            within = groups and Groups(groups.labels, groups.codes[rows])
            return Ragged.of(values[rows], _rows(counts, rows), within)

        self.running = None
        self.unstarted = np.zeros(1 if groups is None else len(groups.labels))
        if flags is None or not flags.any():
            self.events = Ragged.of(values, counts, groups)
            return
        running = flags.astype(bool)
        self.events, self._ends = ragged(~running), None
        unstarted = running & (values == 0)
        if unstarted.any():
            codes, size = (
                np.zeros(len(values), np.int64) if groups is None else groups.codes,
                len(self.unstarted),
            )
            # Among signed values, 0 is a level like any other.
            unstarted &= (np.bincount(codes[values < 0], minlength=size) == 0)[codes]
            self.unstarted += np.bincount(codes[unstarted], _rows(counts, unstarted), size)
            running &= ~unstarted
        self.running = ragged(running)

    def similar_groups(self) -> Iterator[Ints]:
        sizes = self.events.sizes
        return similar_groups(sizes, 0 * sizes if self.running is None else self.running.sizes)

    def batch(self, groups: Ints, needs_values: bool) -> Batch:
        rows = self.events.rows(groups[0])
        running_rows = None if self.running is None else self.running.rows(groups[0])
        if running_rows is not None and not len(running_rows[0]):
            running_rows = None
        length = len(rows[0]) + (0 if running_rows is None else len(running_rows[0]))
        if len(groups) > 1 or length <= LONG or not len(rows[0]):
            running = self.running.points(groups) if self.running and running_rows else None
            return Batch.of(self.events.points(groups), running)
        running = running_rows and column_points(*sketch(*running_rows))
        least, greatest = (
            self.labels is None and self.unit is None and self._ends
        ) or least_and_greatest(rows[0])
        counts = [_count(*part) if part else 0.0 for part in (rows, running_rows)]
        lowest = least if running_rows is None else min(least, running_rows[0].min())
        extent = Extent(*np.array([[*counts, least, greatest, lowest]]).T)
        return LongBatch(extent, rows, running, running_rows, needs_values)

    def refuse_outside(self, support: Support, family: str) -> None:
        if self._given.dtype.kind in "mM":
            return
        with np.errstate(invalid="ignore"):
            outside = ~support.holds(self._given.astype(float))
        if support.low == 0:
            outside &= self._given != 0
        if self._kept is not None:
            outside &= self._kept
        cure = "Correct the value, or use another family."
        refuse(
            outside, self._given, f"The {family} family needs {support}, but there is {{}}", cure
        )


def _rows(column: Column | None, rows: Bools) -> Column | None:
    return None if column is None else column[rows]


def _count(values: Floats, weights: Floats | None) -> float:
    return len(values) if weights is None else weights.sum()
