"""Segments of Poisson counts."""

from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.compile import inlined
from codelength.numerics.special import count_divergence, factorial_volume
from codelength.series.costs.cost import LEAST_LOG_RANGE
from codelength.series.costs.statistics import TINY, Total


@inlined
def precision_cost(information: Floats) -> Floats:
    """The nats to state a log mean within a unit range. Few counts earn no refund."""
    return 0.5 * np.log(np.maximum(information * (0.5 / np.pi), 1.0))


@inlined
class PoissonCost(NamedTuple):
    """The prior is flat in the log of the rate, and the length is Laplace's approximation.

    Prices are measured from the rate `typical`, which keeps them small when counts are large.
    """

    typical: float = 1.0
    log_range: float = LEAST_LOG_RANGE

    @property
    def statistics(self) -> type[Total]:
        return Total

    def single(self, value: Floats, time: Floats, previous: Floats) -> Total:
        return Total(0.0 * value + 1.0, value)

    def price(self, stats: Total, coded: float) -> Floats:
        expected = stats.n * self.typical
        fit = stats.total - expected - stats.total * np.log(stats.total / (expected + TINY) + TINY)
        return fit + precision_cost(stats.total) if coded else fit

    def base(self, values: Floats) -> Floats:
        typical = np.full_like(values, self.typical)
        return factorial_volume(values) + count_divergence(values, typical)

    def overhead(self, n: Floats) -> Floats:
        return np.full_like(n, np.log(self.log_range))

    def estimate(self, stats: Total) -> dict[str, Floats]:
        return {"rate": stats.total / stats.n}
