"""Segments of zeros and ones."""

from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.compile import inlined
from codelength.series.costs.statistics import TINY, Total


@inlined
def split_cost(some: Floats, others: Floats) -> Floats:
    """The cost of outcomes of two kinds, at their own frequencies."""
    each = 1.0 / (some + others + TINY)
    return 0.0 - some * np.log(some * each + TINY) - others * np.log(others * each + TINY)


@inlined
class BernoulliCost(NamedTuple):
    """The length is normalised maximum likelihood, by three terms of Szpankowski's series."""

    trials: float = 1.0
    """How many outcomes each value counts."""

    @property
    def statistics(self) -> type[Total]:
        return Total

    def single(self, value: Floats, time: Floats, previous: Floats) -> Total:
        return Total(0.0 * value + 1.0, value)

    def price(self, stats: Total, coded: float) -> Floats:
        return split_cost(stats.total, stats.n * self.trials - stats.total)

    def base(self, values: Floats) -> Floats:
        return np.zeros_like(values)

    def overhead(self, n: Floats) -> Floats:
        root = np.sqrt(np.pi / 2 * self.trials * n)
        regret: Floats = np.log(root + 2 / 3 + np.pi / (24 * root))
        return regret

    def estimate(self, stats: Total) -> dict[str, Floats]:
        return {"p": stats.total / (stats.n * self.trials)}
