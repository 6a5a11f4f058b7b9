"""The Poisson family."""

from typing import Any

import numpy as np
from scipy import special

from codelength.families.batch import Batch, Points, Statistics
from codelength.families.count_laws import NegativeBinomialLaw, PoissonLaw
from codelength.families.counting import CountFamily
from codelength.families.family import Estimate, scipy_stats
from codelength.families.law import Law
from codelength.numerics.arrays import Floats
from codelength.numerics.special import (
    count_divergence,
    factorial_volume,
    gamma_volume,
    half_gamma_volume,
)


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


class Poisson(CountFamily):
    """Counts of events that come independently, `rate` of them on average.

    h = 1/x!, T = x and η = log(rate).
    """

    title = "poisson"
    parameters = ("rate",)

    def log_base(self, x: Floats) -> Floats:
        return -special.gammaln(x + 1)

    def log_partition(self, eta: Floats) -> Floats:
        return np.exp(eta)

    def to_natural(self, **params: Floats) -> Floats:
        return np.log(params["rate"])

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"rate": np.exp(eta)}

    def to_mean(self, eta: Floats) -> Floats:
        return np.exp(eta)

    def from_mean(self, mean: Floats) -> Floats:
        return np.log(mean)

    def divergence(self, mean: Floats, other: Floats) -> Floats:
        return count_divergence(mean, other)

    def conjugate_volume(self, mean: Floats, size: Floats) -> Floats:
        return gamma_volume(size * mean)

    def log_peak(self, count: Floats, total: Floats) -> Floats:
        return -factorial_volume(total)

    def law(self, **params: Floats) -> Law:
        return PoissonLaw(params["rate"])

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().poisson(params["rate"])

    def statistics(self, points: Points) -> Statistics:
        return density_gap(PoissonLaw(points.mean), points)

    def estimate(self, batch: Batch) -> Estimate:
        n, rate, (gap,) = batch.statistics(self)
        law = PoissonLaw(rate)
        return Estimate({"rate": rate}, n * (law.log_density(rate) + gap), law)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return half_gamma_volume(size * estimate.params["rate"]) - 0.5 * np.log(size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        events = batch.n * estimate.params["rate"] + 0.5
        return NegativeBinomialLaw(events / batch.n, events)
