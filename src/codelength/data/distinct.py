"""Each group's exact values in order, with their counts and the cells that tied ones stand for."""

from typing import NamedTuple

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.numerics.arrays import Bools, Floats, Ints, anywhere
from codelength.numerics.interpolation import interleaved, interpolate, rows_at, segments

# A tie among unrounded values has a cell of this share of the usual gap.
_TIE_WIDTH = 1e-3


def usual_gap(distinct: Points) -> Floats:
    """The median gap between distinct values in order; 0 if there is only one."""
    gaps = np.sort(np.diff(distinct.values, axis=0, prepend=distinct.values[:1]), 0)
    middle = len(gaps) - 1 - np.count_nonzero(gaps, 0) // 2
    gap: Floats = gaps[middle, np.arange(gaps.shape[1])]
    return gap


def spaced_ranks(n: Floats, most: int) -> Floats:
    """All the ranks from 1 to n or, past `most`, so many that are evenly spaced in standard errors.

    Groups of one size share a column, and a smaller group repeats its last rank.
    """
    size = int(min(n.max(), most))
    places, n = np.arange(1.0, size + 1)[:, None], n[:1] if n.min() == n.max() else n
    others = np.maximum(n - size, 0.0) * np.sin(np.pi / 2 * (places - 1) / max(size - 1, 1)) ** 2
    ranks: Floats = np.minimum(places + others, n)
    return ranks


def are_real(counts: Floats) -> Bools:
    """False for a sketch's stand-ins, whose counts are fractions."""
    real: Bools = (np.abs(counts - np.rint(counts)) < 1e-6) & ((counts > 0.5) | (counts == 0))
    return real


def heaviest_stand_in(counts: Floats) -> Floats:
    heaviest: Floats = np.where(are_real(counts), 0.0, counts).max(0, initial=0.0)
    return heaviest


def cumulative_knots(
    lower: Floats, upper: Floats, counts: Floats, sketched: Bools
) -> tuple[Floats, Floats]:
    """Of the count up to a point, for rows in order that are each spread evenly between two ends.

    A sketch's stand-in is spread out to its neighbours.
    """
    through, inset = np.cumsum(counts, 0), np.where(sketched & ~are_real(counts), counts / 2, 0.0)
    ends = np.maximum.accumulate(interleaved(lower, upper))
    return ends, np.maximum.accumulate(interleaved(through - counts + inset, through - inset))


def excess(counts: Floats) -> Floats:
    """Each count in order, over twice the larger of its neighbours'. Above 1 it is a spike."""
    padded = np.pad(counts, [(1, 1), (0, 0)])
    ratios: Floats = counts / (2 * np.maximum(padded[:-2], padded[2:]))
    return ratios


def may_repeat(batch: Batch) -> bool:
    """Whether any group may have a tie. One 0 counts, since no continuous law would give it."""
    return anywhere(batch.tied()) or anywhere(batch.extent.least == 0)


class Distinct(NamedTuple):
    """Arrays of shape (size, groups). A short group repeats its last value, with a count of 0."""

    values: Floats
    counts: Floats
    real: Bools
    step: Floats
    """For each group: the step that its ties were rounded to, or 0."""
    width: Floats
    """For each group: that of its cells, which is 0 without ties."""

    @classmethod
    def of(cls, batch: Batch, given_step: float | None) -> "Distinct":
        none = np.zeros(len(batch.n))
        if batch.events.weights is None and not may_repeat(batch):
            values = np.sort(batch.events.values, 0)
            return cls(values, np.ones(values.shape), np.ones(values.shape, bool), none, none)
        points = batch.events.distinct()
        counts = points.frequencies()
        real = are_real(counts)
        tied = np.logical_or.reduce(real & (counts > 1.5)) | (batch.extent.least == 0)
        if not anywhere(tied):
            return cls(points.values, counts, real, none, none)
        if given_step is None:
            # Any two values lie on some lattice.
            step = np.where(
                np.count_nonzero(counts, 0) > 2, batch.recording().divisor, batch.whole()
            )
        else:
            step = none + given_step
        step = np.where(tied & (step < np.inf), step, 0.0)
        gap = usual_gap(points)
        gap = np.where(gap > 0, gap, _TIE_WIDTH * np.abs(points.values[0]))
        width = np.where(step > 0, step, _TIE_WIDTH * gap * tied)
        return cls(points.values, counts, real, step, width)

    def take(self, groups: Ints) -> "Distinct":
        if len(groups) == len(self.step):
            return self
        values, counts, real, step, width = self
        return Distinct(
            values[:, groups], counts[:, groups], real[:, groups], step[groups], width[groups]
        )

    @property
    def n(self) -> Floats:
        n: Floats = np.rint(self.counts.sum(0))
        return n

    @property
    def sketched(self) -> Bools:
        real: Bools = np.logical_and.reduce(self.real)
        return ~real

    def cells(self) -> tuple[Floats, Floats]:
        """Each value's lower and upper end. With no negative value, none reaches below 0."""
        half = self.width / 2 * self.real
        lower = np.maximum(self.values - half, np.where(self.values[0] < 0, -np.inf, 0.0))
        return lower, self.values + half

    def cumulative(self) -> tuple[Floats, Floats]:
        return cumulative_knots(*self.cells(), self.counts, self.sketched)

    def at_ranks(self, ranks: Floats) -> Floats:
        """The order statistics, from rank 1."""
        ends, counts = self.cumulative()
        return interpolate(ranks - 0.5, counts, ends)

    def spike_spans(self, ranks: Floats) -> Floats:
        """For each rank that is in a spike, how far that reaches in log-odds; 0 for the others."""
        through = np.cumsum(np.pad(self.counts, [(1, 0), (0, 0)]), 0)
        spans = np.diff(np.log((through + 0.5) / (through[-1] - through + 0.5)), axis=0)
        return rows_at(
            spans * (self.real & (excess(self.counts + 2) > 1)), segments(through, ranks - 0.5)
        )
