"""The Poisson family."""

from typing import Any

import numpy as np

from codelength.families.batch import Batch, Points, Statistics
from codelength.families.count_laws import NegativeBinomialLaw, PoissonLaw
from codelength.families.family import Estimate, Family, scipy_stats
from codelength.families.law import Law
from codelength.families.support import COUNTS
from codelength.numerics.arrays import Floats
from codelength.numerics.special import half_gamma_volume


def density_gap(law: Law, points: Points) -> Statistics:
    """The mean, and the gap of the log-density under a `law` in which T(x) = x.

    That is the gap of the base measure, taken where it does not cancel.
    """
    gap = points.average(law.log_density(points.values)) - law.log_density(points.mean)
    return Statistics(points.n, points.mean, (gap,))


class Poisson(Family):
    """Counts of events that come independently, `rate` of them on average."""

    title = "poisson"
    parameters = ("rate",)
    support = COUNTS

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
