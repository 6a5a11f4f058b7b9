"""One-parameter families of counts, in which T(x) = x and a sum of values keeps its form."""

import math
from abc import abstractmethod
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import COUNTS, Support
from codelength.distributions.law import Law
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.exponential_family import ExponentialFamily, Ranges
from codelength.families.base.parametrisation import Params
from codelength.numerics.arrays import Floats
from codelength.numerics.series import log_sum


def _tallied(points: Points) -> Points:
    """A long run of counts as its distinct values, where they are few."""
    size, groups = points.values.shape
    if size < 10_000 or groups > 1 or points.weights is not None:
        return points
    least, values = points.values.min(), points.values[:, 0]
    if not points.values.max() - least < size:
        return points
    offsets = (values - least).astype(np.int64)
    if (offsets + least != values).any():
        return points
    counts = np.bincount(offsets)
    present = np.flatnonzero(counts)[:, None]
    return Points(present + least, counts[present].astype(float))


def density_gap(law: Law, points: Points) -> Statistics:
    """The mean, and the gap of the log-density under a `law` in which T(x) = x.

    That is the gap of the base measure, taken where it does not cancel.
    """
    mean, points = points.mean, _tallied(points)
    gap = points.average(law.log_density(points.values)) - law.log_density(mean)
    return Statistics(points.n, mean, (gap,))


class CountFamily(ExponentialFamily):
    """The variance is μ + curvature·μ²."""

    support = COUNTS
    curvature = 0.0
    regret_reach = math.inf
    takes_ranges = True
    predicts_by_snml = True

    @abstractmethod
    def log_peak(self, count: Floats, total: Floats) -> Floats:
        """The log of the chance that `count` values sum to `total`, at the mean that suits it."""

    def _log_chance(self, count: Floats, total: Floats, mean: Floats) -> Floats:
        divergence: Floats = self.divergence(total / count, mean)
        return self.log_peak(count, total) - count * divergence

    def sufficient(self, x: Floats) -> Floats:
        return x

    def variance(self, mean: Floats) -> Floats:
        return mean * (1 + self.curvature * mean)

    def spread_cost(self, gaps: Sequence[Floats], params: Params) -> Floats | float:
        return -sum(gaps)

    def derivative(self, eta: Floats, order: int) -> Floats:
        # Each cumulant is the variance times the slope of the one before, as a polynomial in μ.
        from numpy.polynomial import Polynomial

        cumulant, variance = Polynomial([0, 1]), Polynomial([0, 1, self.curvature])
        for _ in range(order - 1):
            cumulant = cumulant.deriv() * variance
        return cumulant(self.to_mean(eta))

    def top(self, count: Floats) -> Floats | None:
        """The greatest sum of `count` values, if there is one."""
        return None if math.isinf(self.support.high) else count * self.support.high

    def entropy(self, eta: Floats) -> Floats:
        mean = np.atleast_1d(self.to_mean(self.checked(eta)))

        def log_term(x: Floats) -> Floats:
            log_p = self._log_chance(np.ones(1), x, mean)
            return np.fmax(log_p + np.log(-log_p), -np.inf)

        total = log_sum(log_term, mean, np.sqrt(self.variance(mean)), self.top(np.ones(1)))
        return np.exp(total).reshape(eta.shape)[()]

    def log_gain(self, given: Statistics, count: Floats, total: Floats) -> Floats:
        """What `count` more values with this total add to the maximised log-likelihood."""
        mean = (given.n * given.centre + total) / (given.n + count)
        loss = np.where(given.n > 0, given.n * self.divergence(given.centre, mean), 0.0)
        return self._log_chance(count, total, mean) - loss

    def gain_bulk(self, given: Statistics, count: Floats) -> tuple[Floats, Floats]:
        variance = self.variance(given.centre) + 1 / given.n
        spread = np.sqrt(count * (1 + count / given.n) * variance)
        return count * given.centre + count / (given.n + 1), spread

    def regret(self, given: Statistics, count: Floats) -> Floats:
        centre, spread = self.gain_bulk(given, count)
        return log_sum(lambda s: self.log_gain(given, count, s), centre, spread, self.top(count))

    def range_regret(self, n: Floats, ranges: Ranges) -> Floats:
        low, high = np.sort(self.to_mean(self.to_natural(**ranges)))
        # The slack keeps a total that lies on an end of the range.
        first, last = np.ceil(n * low * (1 - 1e-14)), np.floor(n * high * (1 + 1e-14))

        top = np.maximum(last - first, 0.0)
        total = log_sum(lambda step: self.log_peak(n, first + step), top / 2, top, top)
        return np.where(last < first, -np.inf, total)

    def snml_predictive(self, batch: Batch, estimate: Estimate) -> Law:
        past = batch.statistics(self)
        return SequentialCountLaw(self, past, self.regret(past, np.ones(1)))


@dataclass
class SequentialCountLaw(Law):
    """The next count, with a chance in proportion to the maximised likelihood that it leads to."""

    family: CountFamily
    past: Statistics
    regret: Floats

    @property
    def support(self) -> Support:
        return self.family.support

    def log_density(self, x: Floats) -> Floats:
        return self.family.log_gain(self.past, np.ones(1), x) - self.regret

    def tail(self, x: Floats, upper: bool) -> Floats:
        centre, spread = self.bulk()
        x = x + np.zeros_like(centre)
        if not upper:
            return np.exp(log_sum(self.log_density, centre + 0 * x, spread, x))
        top = self.family.top(np.ones(1))
        rest = None if top is None else top - x - 1
        return np.exp(log_sum(lambda s: self.log_density(x + 1 + s), centre - x, spread, rest))

    def mean(self) -> Floats:
        top = self.family.top(np.ones(1))
        total = log_sum(lambda x: self.log_density(x) + np.log(x), *self.bulk(), top)
        # With a positive curvature, the chance of x falls only as x^(−1 − n/curvature).
        return np.where(self.past.n > self.family.curvature, np.exp(total), np.inf)

    def bulk(self) -> tuple[Floats, Floats]:
        return self.family.gain_bulk(self.past, np.ones(1))


def pooled_rate(batch: Batch, member: Callable[[Floats], Law]) -> tuple[Floats, Floats]:
    """The total count over the total size, and the log-likelihood of the `member` at that rate."""
    rows = (batch.every_pair() or batch.rest).out_of
    assert rows is not None
    counts, sizes = rows.values
    rate = rows.total(counts) / rows.total(sizes)
    return rate, rows.total(member(rate).over(sizes).log_density(counts))
