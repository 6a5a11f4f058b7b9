"""Each value's length, coded with what came before it.

The statistics before each value become the groups of one batch, so that the family's own fit
serves every step at once.
"""

from typing import Protocol

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import Support
from codelength.distributions.transforms import Transform
from codelength.families.base.closed_forms import ClosedForms, Estimate
from codelength.numerics.arrays import Floats

_CLOSED_FORM_BLOCK = 1 << 14
_QUADRATURE_BLOCK = 1 << 8


class Steps(Protocol):
    """An exponential family, as far as the running sums need to know it."""

    support: Support
    order_free: bool

    def singly(self, values: Floats) -> tuple[Floats, tuple[Floats, ...]]: ...

    def added_gaps(self, past: Statistics, centres: Floats, weights: Floats) -> list[Floats]: ...

    def log_step(self, past: Statistics, after: Statistics, x: Floats, plugin: bool) -> Floats: ...


def fitted(family: ClosedForms, statistics: Statistics) -> tuple[Batch, Estimate]:
    """The fit to groups that are known by their statistics alone."""
    batch = Batch.of_statistics(family, statistics)
    return batch, family.estimate(batch)


def _sums(first: Floats, terms: Floats) -> Floats:
    """`first`, and then its sum with each run of terms, along the last axis but one."""
    sums = np.concatenate([first[..., None, :], terms], -2)
    return np.cumsum(sums, -2, out=sums)


def flat(array: Floats) -> Floats:
    return array.reshape(*array.shape[:-2], -1)


def _rows(statistics: Statistics, rows: slice) -> Statistics:
    n, centre, *gaps = (flat(a[..., rows, :]) for a in (*statistics[:2], *statistics.gaps))
    return Statistics(n, centre, tuple(gaps))


def running_lengths(
    family: Steps,
    start: Statistics,
    points: Points,
    plugin: bool,
    change: Transform | None = None,
) -> Floats:
    """The plug-in or SNML length of each value, of shape (size, groups). Weights are 0 or 1.

    With a `change`, the family codes the changed values.
    """
    size, groups = points.values.shape[-2:]
    lengths = np.empty((size, groups))
    # Sums of counts are exact as they stand; other values are summed about their centre.
    origin = np.zeros_like(start.centre) if family.support.discrete else start.centre
    count, total = start.n, start.n * (start.centre - origin)
    spreads = [start.n * gap for gap in start.gaps]
    origin = origin[..., None, :]
    block = _CLOSED_FORM_BLOCK if plugin or family.order_free else _QUADRATURE_BLOCK
    rows = max(1, block // (groups * (start.centre.size // groups) ** 2))
    ranks = np.arange(min(rows, size) + 1.0)[:, None]
    for at in range(0, size, rows):
        given = points.values[..., at : at + rows, :]
        values = given if change is None else change.forward(given)
        centres, own_gaps = family.singly(values)
        if points.weights is None:
            weights = np.ones(1)
            counts, totals = count + ranks[: values.shape[-2] + 1], _sums(total, centres - origin)
        else:
            weights = points.weights[at : at + rows]
            counts, totals = _sums(count, weights), _sums(total, (centres - origin) * weights)
        count, total = counts[-1], totals[..., -1, :]
        divisor = counts if counts[0].all() else np.where(counts > 0, counts, 1.0)
        means = totals / divisor
        means += origin
        if divisor is not counts:
            means = np.where(counts > 0, means, centres[..., :1, :])
        gaps = []
        if spreads:
            past = Statistics(counts[:-1], means[..., :-1, :])
            for index, added in enumerate(family.added_gaps(past, centres, weights)):
                if own_gaps:
                    added = added + own_gaps[index] * weights
                sums = _sums(spreads[index], added)
                spreads[index] = sums[..., -1, :]
                gaps.append(sums / divisor)
        running = Statistics(counts, means, tuple(gaps))
        past, after = _rows(running, slice(-1)), _rows(running, slice(1, None))
        steps = family.log_step(past, after, flat(values), plugin).reshape(-1, groups)
        if change is not None:
            steps += change.log_slope(given)
        np.negative(steps, out=lengths[at : at + rows])
    return lengths if points.weights is None else np.where(points.weights > 0, lengths, 0.0)
