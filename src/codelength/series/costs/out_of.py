"""Segments of counts that are each out of an exposure, or out of a number of trials."""

from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.compile import inlined
from codelength.numerics.special import LOG_2PI
from codelength.series.costs.bernoulli import split_cost
from codelength.series.costs.cost import LEAST_LOG_RANGE, everywhere
from codelength.series.costs.poisson import precision_cost
from codelength.series.costs.statistics import TINY, Shares


@inlined
class OutOfCost(NamedTuple):
    """The Poisson's or binomial's deviance over a shared `dispersion`: a quasi-likelihood.

    A value is its rate over `unit`, and its `time` is what it is out of.
    """

    unit: float = 1.0
    binomial: float = 0.0
    dispersion: float = 1.0
    log_range: float = LEAST_LOG_RANGE

    @property
    def statistics(self) -> type[Shares]:
        return Shares

    def fitted(self, count: Floats, out_of: Floats) -> Floats:
        if self.binomial > 0:
            return split_cost(count, np.maximum(out_of - count, 0.0))
        return 0.0 - count * np.log(np.maximum(count, 0.0) / (out_of * self.unit + TINY) + TINY)

    def single(self, value: Floats, time: Floats, previous: Floats) -> Shares:
        count = value * time * self.unit
        return Shares(0.0 * value + 1.0, count, time, self.fitted(count, time))

    def price(self, stats: Shares, coded: float) -> Floats:
        fit = (self.fitted(stats.total, stats.out_of) - stats.saturated) / self.dispersion
        information = stats.total * (1.0 - self.binomial * stats.total / (stats.out_of + TINY))
        return fit + precision_cost(information / self.dispersion) if coded else fit

    def base(self, values: Floats) -> Floats:
        return everywhere((LOG_2PI + np.log(self.dispersion)) / 2, values)

    def overhead(self, n: Floats) -> Floats:
        return np.full_like(n, np.log(self.log_range))

    def estimate(self, stats: Shares) -> dict[str, Floats]:
        return {"p" if self.binomial else "rate": stats.total / stats.out_of}
