"""Segments of negative binomial counts with one known size, and so of geometric counts."""

from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.compile import inlined
from codelength.numerics.deferred import special
from codelength.series.costs.bernoulli import split_cost
from codelength.series.costs.cost import LEAST_LOG_RANGE
from codelength.series.costs.poisson import precision_cost
from codelength.series.costs.statistics import TINY, Total


@inlined
class NegativeBinomialCost(NamedTuple):
    """The prior is flat in the log of the mean, and the length is Laplace's approximation."""

    size: float = 1.0
    log_range: float = LEAST_LOG_RANGE

    @property
    def statistics(self) -> type[Total]:
        return Total

    def single(self, value: Floats, time: Floats, previous: Floats) -> Total:
        return Total(0.0 * value + 1.0, value)

    def price(self, stats: Total, coded: float) -> Floats:
        stops = stats.n * self.size
        fit = split_cost(stats.total, stops)
        information = stats.total * stops / (stats.total + stops + TINY)
        return fit + precision_cost(information) if coded else fit

    def base(self, values: Floats) -> Floats:
        base: Floats = np.log(values + self.size)
        base += special.betaln(values + 1, self.size)
        return base

    def overhead(self, n: Floats) -> Floats:
        return np.full_like(n, np.log(self.log_range))

    def estimate(self, stats: Total) -> dict[str, Floats]:
        return {"mean": stats.total / stats.n}
