"""Distributions whose units are of several kinds."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import reduce

import numpy as np

from codelength.data.support import Support
from codelength.distributions.compound import mean_unless_infinite
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats


@dataclass
class Populations(Law):
    """A value comes from each law with the chance of its weight."""

    laws: list[Law]
    weights: list[Floats]

    @property
    def support(self) -> Support:
        return Support.spanning([law.support for law in self.laws])

    def _mixed(self, figures: Iterable[Floats]) -> Floats:
        total: Floats = reduce(np.add, map(np.multiply, figures, self.weights))
        return total

    def log_density(self, x: Floats) -> Floats:
        terms = [
            law.logpdf(x) + np.log(weight)
            for law, weight in zip(self.laws, self.weights, strict=True)
        ]
        top = np.maximum(reduce(np.maximum, terms), -1e300)
        log_density: Floats = top + np.log(sum(np.exp(term - top) for term in terms))
        return log_density

    def tail(self, x: Floats, upper: bool) -> Floats:
        return self._mixed(law.beyond(x, upper) for law in self.laws)

    def mean(self) -> Floats:
        return self._mixed(law.mean() for law in self.laws)

    def bulk(self) -> tuple[Floats, Floats]:
        centres, spreads = zip(*(law.bulk() for law in self.laws), strict=True)
        centre = self._mixed(centres)
        return centre, self._mixed(
            s + np.abs(c - centre) for c, s in zip(centres, spreads, strict=True)
        )


@dataclass
class DefectiveLaw(Law):
    """A `fraction` of the units have this law, and the rest never fail."""

    law: Law
    fraction: Floats

    @property
    def support(self) -> Support:
        return self.law.support

    def log_density(self, x: Floats) -> Floats:
        return self.law.log_density(x) + np.log(self.fraction)

    def log_cdf(self, x: Floats) -> Floats:
        return self.law.log_cdf(x) + np.log(self.fraction)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return self.fraction * self.law.tail(x, upper) + (1 - self.fraction) * upper

    def quantile(self, p: Floats, upper: bool) -> Floats:
        share = (1 - p if upper else p) / self.fraction
        return np.where(share < 1, self.law.inverse(np.minimum(share, 1.0), False), np.inf)

    def mean(self) -> Floats:
        return np.inf + self.fraction

    def bulk(self) -> tuple[Floats, Floats]:
        return self.law.bulk()


@dataclass
class SpikedLaw(Law):
    """A `share` of the values are exactly `at`. The rest have the law, cut to one side of that.

    As a density, the spike counts for its share over `width`.
    """

    law: Law
    share: Floats
    at: float
    is_cap: bool
    width: Floats

    def __post_init__(self) -> None:
        edge = self.at - (self.is_cap and self.law.support.discrete)
        self._scale = (1 - self.share) / self.law.beyond(np.full(1, edge), not self.is_cap)

    @property
    def support(self) -> Support:
        return self.law.support.with_spike(self.at, self.is_cap)

    def log_density(self, x: Floats) -> Floats:
        others = self.law.logpdf(x) + np.log(self._scale)
        return np.where(x == self.at, np.log(self.share / self.width), others)

    def tail(self, x: Floats, upper: bool) -> Floats:
        away = np.minimum(self.law.beyond(x, not self.is_cap) * self._scale, 1 - self.share)
        return 1 - away if upper == self.is_cap else away

    def quantile(self, p: Floats, upper: bool) -> Floats:
        away = 1 - p if upper == self.is_cap else p
        found = self.law.inverse(np.minimum(away / self._scale, 1.0), not self.is_cap)
        return np.where(away < 1 - self.share, found, self.at)

    def mean(self) -> Floats:
        if self.at == self.law.support.low == 0:
            return self.law.mean() * self._scale
        whole = np.zeros(1) if self.is_cap else self.law.mean()
        return mean_unless_infinite(self, whole + 0 * self._scale)

    def bulk(self) -> tuple[Floats, Floats]:
        one, middle, other = (
            self.quantile(p * (1 - self.share), not self.is_cap) for p in (0.16, 0.5, 0.84)
        )
        return middle, np.abs(other - one) / 2 + self.support.discrete
