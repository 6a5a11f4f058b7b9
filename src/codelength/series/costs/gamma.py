"""Segments of gamma values with one known shape, and so of exponential values."""

from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.compile import inlined
from codelength.numerics.special import gamma_volume
from codelength.series.costs.cost import LEAST_LOG_RANGE, everywhere
from codelength.series.costs.statistics import TINY, Total


@inlined
class GammaCost(NamedTuple):
    """The prior is flat in the log of the rate, over `log_range`."""

    shape: float = 1.0
    log_range: float = LEAST_LOG_RANGE

    @property
    def statistics(self) -> type[Total]:
        return Total

    def single(self, value: Floats, time: Floats, previous: Floats) -> Total:
        return Total(0.0 * value + 1.0, value)

    def price(self, stats: Total, coded: float) -> Floats:
        return self.shape * stats.n * np.log(np.maximum(stats.total / (stats.n + TINY), 1e-300))

    def base(self, values: Floats) -> Floats:
        volume = gamma_volume(np.array([self.shape]))[0]
        if self.shape == 1:
            return everywhere(volume, values)
        base: Floats = volume - (self.shape - 1) * np.log(values)
        return base

    def overhead(self, n: Floats) -> Floats:
        overhead: Floats = np.log(self.log_range) - gamma_volume(self.shape * n)
        return overhead

    def estimate(self, stats: Total) -> dict[str, Floats]:
        return {"rate": self.shape * stats.n / stats.total}
