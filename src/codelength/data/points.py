"""Weighted values of many groups at once, with the group always on the last axis."""

from collections.abc import Callable

import numpy as np

from codelength.numerics.arrays import Bools, Floats, Ints, totals_at
from codelength.numerics.special import exp_gap, log_ratio

# Work arrays of this many values stay in the processor's cache.
CACHE_BLOCK = 1 << 16


class Points:
    """Values of shape (size, groups) with their frequencies.

    A short group is padded with copies of one of its values, at weight 0. What several families
    need is worked out once. (`functools.cached_property` takes a global lock in Python 3.11.)
    """

    def __init__(self, values: Floats, weights: Floats | None = None) -> None:
        self.values, self.weights = values, weights
        self.n: Floats = (
            np.full(values.shape[-1], float(values.shape[-2]))
            if weights is None
            else weights.sum(0)
        )
        self._mean: Floats | None = None
        self._logs: Floats | None = None
        self._log_gap: Floats | None = None

    def total(self, terms: Floats) -> Floats:
        """The weighted sum of terms of shape (..., size, groups)."""
        total: Floats = np.add.reduce(terms if self.weights is None else terms * self.weights, -2)
        return total

    def average(self, terms: Floats) -> Floats:
        return self.total(terms) / self.n

    def total_at(self, term: Callable[..., Floats], *nodes: Floats) -> Floats:
        """The weighted sum of `term(*nodes)`, for nodes of shape (..., groups), in small blocks.

        `term` gets nodes of shape (..., 1, groups), to broadcast against the values.
        """
        if len(nodes) == 1 and nodes[0].size * len(self.values) <= CACHE_BLOCK:
            return self.total(term(nodes[0][..., None, :]))
        shaped = np.broadcast_arrays(*nodes) if len(nodes) > 1 else nodes
        flat = [array.reshape(-1, 1, array.shape[-1]) for array in shaped]
        block = max(1, CACHE_BLOCK // self.values.size)
        totals = np.empty((len(flat[0]), self.values.shape[-1]))
        for start in range(0, len(totals), block):
            part = slice(start, start + block)
            totals[part] = self.total(term(*[array[part] for array in flat]))
        return totals.reshape(shaped[0].shape)

    @property
    def mean(self) -> Floats:
        if self._mean is None:
            self._mean = self.average(self.values)
        return self._mean

    @property
    def sd(self) -> Floats:
        return np.sqrt(self.average((self.values - self.mean) ** 2))

    def quantile(self, *shares: float) -> Floats:
        """For each share, the least value that has so much of the weight at or below it."""
        order = self.values.argsort(0)
        groups = np.arange(order.shape[1])
        below = np.cumsum(self.frequencies()[order, groups], 0)
        places = (below < np.array(shares)[:, None, None] * below[-1]).sum(1)
        quantiles: Floats = self.values[order[places, groups], groups]
        return quantiles

    def centre_and_spread(self) -> tuple[Floats, Floats]:
        """The median and half the interquartile range; where ties make that 0, the sd."""
        low, median, high = self.quantile(0.25, 0.5, 0.75)
        return median, np.where(high > low, (high - low) / 2, self.sd)

    @property
    def logs(self) -> Floats:
        """log(value/mean)."""
        if self._logs is None:
            self._logs = log_ratio(self.values, self.mean)
        return self._logs

    @property
    def log_gap(self) -> Floats:
        """log(mean) − mean(log)."""
        if self._log_gap is None:
            self._log_gap = self.average(exp_gap(self.logs))
        return self._log_gap

    def with_values(self, values: Floats) -> "Points":
        return Points(values, self.weights)

    def take(self, groups: Ints) -> "Points":
        return Points(
            self.values[..., groups], None if self.weights is None else self.weights[:, groups]
        )

    def frequencies(self) -> Floats:
        return np.ones(self.values.shape[-2:]) if self.weights is None else self.weights

    def is_counted(self) -> bool:
        """Whether the weights are whole numbers, as a sketch's are not once it stands in."""
        weights = self.frequencies()
        return bool((np.abs(weights - np.rint(weights)) < 1e-6).all())

    def joined(self, other: "Points") -> "Points":
        weights = np.concatenate([self.frequencies(), other.frequencies()])
        return Points(np.concatenate([self.values, other.values]), weights)

    def where(self, kept: Bools) -> "Points":
        """Only these values. Every group must keep one."""
        kept = kept & (self.frequencies() > 0)
        return self._gathered(np.argsort(~kept, 0, "stable"), kept.sum(0), self.frequencies())

    def distinct(self) -> "Points":
        """In rising order, with equal values joined. A value may be a pair, on a leading axis."""
        keys = self.values.reshape(-1, *self.values.shape[-2:])
        order, groups = np.lexsort(keys, 0), np.arange(len(self.n))
        ordered, weights = keys[:, order, groups], self.frequencies()[order, groups]
        is_new = np.ones(order.shape, dtype=bool)
        is_new[1:] = (ordered[:, 1:] != ordered[:, :-1]).any(0)
        if is_new.all():
            return Points(self.values[..., order, groups], weights)
        first = np.maximum.accumulate(is_new * np.arange(len(order))[:, None])
        totals = totals_at((first * len(groups) + groups).ravel(), weights.ravel(), order.size)
        return Points(self.values[..., order, groups], totals.reshape(order.shape)).where(is_new)

    def _gathered(self, order: Ints, sizes: Ints, weights: Floats) -> "Points":
        rank, groups = np.arange(sizes.max())[:, None], np.arange(len(sizes))
        rows = order[np.minimum(rank, sizes - 1), groups]
        return Points(self.values[..., rows, groups], weights[rows, groups] * (rank < sizes))
