"""The Poisson family."""

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.distributions.counts import NegativeBinomialLaw, PoissonLaw
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.counting import CountFamily, density_gap, pooled_rate
from codelength.families.base.link import Link
from codelength.families.base.parameters import Positive
from codelength.families.base.parametrisation import Params
from codelength.families.base.series_form import SeriesForm
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.special import (
    count_divergence,
    factorial_volume,
    gamma_volume,
    half_gamma_volume,
)


class Poisson(CountFamily):
    """Counts of events that come independently, `rate` of them on average.

    h = 1/x!, T = x and η = log(rate).
    """

    title = "poisson"
    series_form = SeriesForm("poisson")
    rate = Positive()
    link = Link("log", "rate")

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

    def linked(self, level: Floats, spread: Floats) -> Params:
        return {"rate": np.exp(level)}

    def log_kernel(self, counts: Floats, level: Floats, size: Floats | float) -> Floats:
        return counts * level - size * np.exp(level)

    def law(self, **params: Floats) -> Law:
        return PoissonLaw(params["rate"])

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().poisson(params["rate"])

    def statistics(self, points: Points) -> Statistics:
        return density_gap(PoissonLaw(points.mean), points)

    def serves(self, batch: Batch) -> bool:
        return batch.complete or batch.rest.out_of is not None

    def estimate(self, batch: Batch) -> Estimate:
        if batch.rest.out_of:
            rate, log_likelihood = pooled_rate(batch, PoissonLaw)
            return Estimate({"rate": rate}, log_likelihood, PoissonLaw(rate))
        n, rate, (gap,) = batch.statistics(self)
        law = PoissonLaw(rate)
        return Estimate({"rate": rate}, n * (law.log_density(rate) + gap), law)

    def log_prior(self, rate: Floats, *, predictive: bool) -> Floats:
        return -np.log(rate) / 2

    def strides(self, **params: Floats) -> Params:
        return {"rate": 1 / np.sqrt(1 + params["rate"])}

    def parameter_limits(self, n: Floats, best: Floats, tail: float) -> Floats:
        events = np.rint(n * best)
        low = np.where(events > 0, special.gammaincinv(events, tail), 0.0)
        limits: Floats = np.array([low, special.gammainccinv(events + 1, tail)]) / n
        return limits

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        size = size * (batch.opportunities() / batch.n)
        return half_gamma_volume(size * estimate.params["rate"]) - 0.5 * np.log(size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        n = batch.opportunities()
        events = n * estimate.params["rate"] + 0.5
        return NegativeBinomialLaw(events / n, events)
