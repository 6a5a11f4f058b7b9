"""The exponential distribution, and its predictives."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import NON_NEGATIVE, REAL
from codelength.distributions.law import HazardLaw
from codelength.numerics.arrays import Floats


@dataclass
class ExponentialLaw(HazardLaw):
    rate: Floats
    support = NON_NEGATIVE

    def log_density(self, x: Floats) -> Floats:
        return np.log(self.rate) - self.rate * x

    def log_survival(self, x: Floats) -> Floats:
        return -self.rate * x

    def at_hazard(self, hazard: Floats) -> Floats:
        return hazard / self.rate

    def mean(self) -> Floats:
        return 1 / self.rate


@dataclass
class LomaxLaw(HazardLaw):
    """The paper's (6): the next value after n events in a total time."""

    n: Floats
    total: Floats
    support = NON_NEGATIVE

    def log_density(self, x: Floats) -> Floats:
        return np.log(self.n / (self.total + x)) + self.log_survival(x)

    def log_survival(self, x: Floats) -> Floats:
        return -self.n * np.log1p(x / self.total)

    def at_hazard(self, hazard: Floats) -> Floats:
        return self.total * np.expm1(hazard / self.n)

    def mean(self) -> Floats:
        return self.total / (self.n - 1)


@dataclass
class UnknownStartLaw(HazardLaw):
    """The next exponential value, counted from the least of n whose excesses sum to `total`."""

    n: Floats
    total: Floats
    support = REAL

    def _decay(self, x: Floats) -> Floats:
        return np.log1p(np.where(x < 0, -self.n * x, x) / self.total)

    def log_density(self, x: Floats) -> Floats:
        n = self.n
        return np.log(n * (n - 1) / (n + 1) / self.total) - n * self._decay(x)

    def log_survival(self, x: Floats) -> Floats:
        n, beyond = self.n, (1 - self.n) * self._decay(x)
        return np.where(x < 0, np.log1p(-np.exp(beyond) / (n + 1)), beyond - np.log1p(1 / n))

    def at_hazard(self, hazard: Floats) -> Floats:
        n, start = self.n, np.log1p(1 / self.n)
        below = -np.expm1(np.log(-np.expm1(-hazard) * (n + 1)) / (1 - n)) / n
        return self.total * np.where(hazard < start, below, np.expm1((hazard - start) / (n - 1)))

    def mean(self) -> Floats:
        n = self.n
        return np.where(n > 2, self.total * (n - 1) / (n * (n - 2)), np.nan)

    def bulk(self) -> tuple[Floats, Floats]:
        return self.total / self.n, self.total / self.n
