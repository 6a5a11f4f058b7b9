"""The one likelihood, for every family and every kind of observation.

A row that lies in (l, u] adds log(F(u) − F(l)), or the log-density if it is exact. A unit that came
under observation at the age e takes off log S(e). A cell's probability is divided by its step, so
that it compares with a density.
"""

import math

import numpy as np

from codelength.data.batch import Batch
from codelength.data.incomplete import Cells, Incomplete, few_values
from codelength.data.points import CACHE_BLOCK, Points
from codelength.distributions.law import Law
from codelength.families.base.closed_forms import ClosedForms
from codelength.families.base.family import Family
from codelength.families.base.parametrisation import Parametrisation
from codelength.numerics.arrays import Floats, Ints, anywhere
from codelength.numerics.special import log_difference, log_sum_exp

# An interval this much narrower than the data has the density for its probability, to 1e-9, while
# a difference of tails would have lost more than that.
_NARROW = 1e-4


def row_terms(kind: str, law: Law, values: Floats) -> Floats:
    """What each row of a kind in `RowsByKind` adds. The two figures of a pair lead `values`."""
    if kind == "events":
        return law.logpdf(values)
    if kind == "out_of":
        return law.over(values[1]).log_density(values[0])
    if kind != "between":
        logs = law.log_beyond(values, kind != "below")
        return -logs if kind == "entries" else logs
    start, end = (law.log_beyond(each, True) for each in values)
    logs = log_difference(start, end)
    if anywhere(low := ~(end < -1e-5)):
        logs = np.where(low, law.log_mass(values[0], values[1], False), logs)
    return logs


def _from_below(uppers: Floats, median: Floats, spread: Floats, low: float) -> int:
    """How many of the first rows are differences of the lower tail, which there keeps its digits.

    One number serves every group, since near its middle either tail will do.
    """
    far = (uppers < median - 2 * spread) | (uppers - low < (median - low) / 20)
    return int(max((uppers < median).sum(0).min(), far.sum(0).max()))


class _Intervals:
    """Rows of two ends, of shape (2, phases, size, groups), in order of their upper ends."""

    def __init__(
        self, ends: Floats, chances: Floats, rows: Points, data: Points, low: float
    ) -> None:
        self.ends, self.rows, self.log_chances = ends, rows, np.log(chances)
        median, spread = data.centre_and_spread()
        self.split = _from_below(ends[1, -1], median, spread, low)
        self.terms, width = ends[..., 0].size, ends[1] - ends[0]
        self.narrow = width < _NARROW * np.minimum(spread, ends[0] - low)
        self.middle, self.log_width = ends[0] + width / 2, np.log(width)

    def total(self, law: Law, axes: int) -> Floats:
        """The law's parameters have this many axes, and the phases go in front of them."""
        shape = (len(self.log_chances), *(1,) * (axes - 2), *self.ends.shape[2:])
        lower, upper = self.ends.reshape(2, *shape)
        parts = [
            law.log_mass(lower[..., rows, :], upper[..., rows, :], from_above)
            for rows, from_above in ((slice(self.split), False), (slice(self.split, None), True))
            if lower[..., rows, :].size
        ]
        logs = np.concatenate(parts, -2) if len(parts) > 1 else parts[0]
        if anywhere(self.narrow):
            density = law.logpdf(self.middle.reshape(shape)) + self.log_width.reshape(shape)
            logs = np.where(self.narrow.reshape(shape), density, logs)
        if len(logs) == 1:
            return self.rows.total(logs[0])
        logs = np.fmax(logs, -np.inf) + self.log_chances.reshape(-1, *(1,) * axes)
        return self.rows.total(log_sum_exp(logs, 0))


class _Lattice:
    """Cells that mostly adjoin, so that each edge serves two of them."""

    def __init__(self, cells: Cells, places: Ints, data: Points, low: float) -> None:
        recorded, step, size = cells.recorded, cells.step, places.max() + 1
        groups = np.arange(len(step))
        self.counts = np.zeros((size, len(step)))
        np.add.at(self.counts, (places, groups), recorded.frequencies())
        self.edges = recorded.values[0] + step * (np.arange(size + 1)[:, None] - 0.5)
        self.split = _from_below(self.edges[1:], *data.centre_and_spread(), low)
        self.terms = size + 2

    def total(self, law: Law, axes: int) -> Floats:
        below = law.log_beyond(self.edges[: self.split + 1], False) if self.split else None
        above = law.log_beyond(self.edges[self.split :], True)
        logs = log_difference(above[..., :-1, :], above[..., 1:, :])
        if below is not None:
            logs = np.concatenate([log_difference(below[..., 1:, :], below[..., :-1, :]), logs], -2)
        total: Floats = np.add.reduce(np.where(self.counts > 0, logs, 0.0) * self.counts, -2)
        return total


def _of_cells(cells: Cells, data: Points, low: float) -> _Intervals | _Lattice:
    values = cells.recorded.values
    places = (values - values[0]) / cells.step
    whole = np.rint(places)
    if not cells.gaps and whole.max() < 1.7 * len(values) and np.abs(places - whole).max() < 1e-5:
        return _Lattice(cells, whole.astype(np.int64), data, low)
    return _Intervals(*cells.ends(), cells.recorded, data, low)


class Likelihood:
    """The log-likelihood over a family's coordinates, for each row that has an upper end."""

    def __init__(
        self,
        family: Family,
        batch: Batch,
        coordinates: Parametrisation,
        data: Points,
        rest: Incomplete,
        condensed: bool = False,
    ) -> None:
        self.coordinates, self.n, self.rest = coordinates, batch.n, rest
        self.smooth = not family.has_corners
        self.events = self.summarised = None
        if batch.has_exact and isinstance(family, ClosedForms) and not family.needs_values:
            self.summarised = family, batch.statistics(family)
        elif batch.has_exact:
            self.events = few_values(batch.events) if condensed else batch.events
        low = family.support.low if not family.support.discrete else np.inf
        self.intervals: list[_Intervals | _Lattice] = []
        self.offset: Floats | float = 0.0
        if rest.between:
            ends = rest.between.values[:, None]
            self.intervals.append(_Intervals(ends, np.ones(1), rest.between, data, low))
        if rest.cells:
            self.intervals.append(_of_cells(rest.cells, data, low))
            self.offset = -rest.cells.recorded.n * np.log(rest.cells.step)
        kinds = rest._asdict() | {"events": self.events, "between": None, "cells": None}
        self.singles: dict[str, Points] = {kind: rows for kind, rows in kinds.items() if rows}
        self.terms = sum(rows.values.shape[-2] for rows in self.singles.values())
        """How many formulas it works out at each point, for each group."""
        self.terms += sum(part.terms for part in self.intervals)

    def __call__(self, *at: Floats) -> Floats:
        """At coordinates that broadcast to the shape (..., groups)."""
        shape = np.broadcast(*at).shape
        if len(shape) > 1 and math.prod(shape) * self.terms <= CACHE_BLOCK:
            return self._block(*(each[..., None, :] for each in at))
        # They are not broadcast here, so that what depends on one alone is worked out once.
        at = tuple(
            each.reshape((1,) * (max(len(shape), 2) - each.ndim) + each.shape) for each in at
        )
        full = np.broadcast_shapes(*(each.shape for each in at))
        rows = max(1, CACHE_BLOCK * full[0] // (math.prod(full) * max(self.terms, 1)))
        heights = np.empty(full)
        for start in range(0, full[0], rows):
            part = slice(start, start + rows)
            block = (each[part] if len(each) > 1 else each for each in at)
            heights[part] = self._block(*(each[..., None, :] for each in block))
        return heights.reshape(shape)

    def _block(self, *at: Floats) -> Floats:
        (params, law), total = self.coordinates.member(*at), self.offset
        if self.summarised:
            family, statistics = self.summarised
            mean = family.mean_log_density(statistics, law, params)
            total = total + statistics.n * mean[..., 0, :]
        for kind, rows in self.singles.items():
            total = total + rows.total(row_terms(kind, law, rows.values))
        for part in self.intervals:
            total = total + part.total(law, max(each.ndim for each in at))
        # Far from the data the terms overflow, either way, where the likelihood is nil.
        heights = np.asarray(total / self.n)
        return np.where(heights < np.inf, heights, -np.inf)
