"""The normal distribution, and its predictive when the sd is integrated out."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import REAL
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.special import LOG_2PI, gamma_volume, half_gamma_volume


@dataclass
class NormalLaw(Law):
    """`shift` adds to the mean, and keeps digits that a large mean would round away."""

    centre: Floats
    sd: Floats
    shift: Floats | float = 0.0
    support = REAL

    def _score(self, x: Floats) -> Floats:
        return (x - self.centre - self.shift) / self.sd

    def log_density(self, x: Floats) -> Floats:
        return -0.5 * (self._score(x) ** 2 + LOG_2PI) - np.log(self.sd)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return special.ndtr(-self._score(x) if upper else self._score(x))

    def log_survival(self, x: Floats) -> Floats:
        return special.log_ndtr(-self._score(x))

    def log_cdf(self, x: Floats) -> Floats:
        return special.log_ndtr(self._score(x))

    def quantile(self, p: Floats, upper: bool) -> Floats:
        return self.mean() + (-self.sd if upper else self.sd) * special.ndtri(p)

    def mean(self) -> Floats:
        return self.centre + self.shift

    def bulk(self) -> tuple[Floats, Floats]:
        return self.mean(), self.sd


@dataclass
class StudentLaw(Law):
    degrees: Floats
    centre: Floats
    scale: Floats
    support = REAL

    def log_density(self, x: Floats) -> Floats:
        half = self.degrees / 2
        if half.min() > 1e4:
            peak = -0.125 / half - LOG_2PI / 2  # the next term is below 1e-14
        else:
            peak = half_gamma_volume(half) - gamma_volume(half) - 0.5 * np.log(2 * np.pi * half)
        squared = ((x - self.centre) / self.scale) ** 2 / self.degrees
        return peak - np.log(self.scale) - (half + 0.5) * np.log1p(squared)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return special.stdtr(
            self.degrees, (x - self.centre) / (-self.scale if upper else self.scale)
        )

    def quantile(self, p: Floats, upper: bool) -> Floats:
        return self.centre + (-self.scale if upper else self.scale) * special.stdtrit(
            self.degrees, p
        )

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return self.centre + self.scale * rng.standard_t(self.degrees, shape)

    def mean(self) -> Floats:
        return np.where(self.degrees > 1, self.centre, np.nan)

    def bulk(self) -> tuple[Floats, Floats]:
        return self.centre, self.scale
