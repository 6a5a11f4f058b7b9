"""How many of a fleet fail in a period, when the chance of each failure is itself in doubt."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from codelength.data.support import Support
from codelength.distributions.binomial import BinomialLaw
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats, totals_at

# Bins are this share of the count's own sd, so joining their scenarios loses 1% of its variance.
_BIN = 0.3
_DRAWS = 1 << 14


class Scenarios(NamedTuple):
    """Weighted values of the parameters, each known by the mean and variance that it gives."""

    weights: Floats
    means: Floats
    variances: Floats

    def binned(self, units: float) -> "Scenarios":
        scores = stabilised(self.means, units) / _BIN
        bins = (scores - scores.min()).astype(np.int64)
        weights, means, variances = (
            totals_at(bins, self.weights * each, 0) for each in (1.0, self.means, self.variances)
        )
        kept = weights > 1e-12 * weights.sum()
        weights = weights[kept]
        return Scenarios(weights / weights.sum(), means[kept] / weights, variances[kept] / weights)

    @classmethod
    def summed(cls, parts: "list[Scenarios]") -> "Scenarios":
        """Of independent fleets, by a Latin hypercube with a fixed seed."""
        rng, totals = np.random.default_rng(0), np.zeros((2, _DRAWS))
        for weights, means, variances in parts:
            shares = (rng.permutation(_DRAWS) + rng.random()) / _DRAWS
            drawn = np.cumsum(weights[:-1]).searchsorted(shares)
            totals += means[drawn], variances[drawn]
        return cls(np.full(_DRAWS, 1 / _DRAWS), *totals)


def stabilised(means: Floats, units: Floats | float) -> Floats:
    """The scale on which a binomial count has an sd of 1, whatever its mean."""
    scores: Floats = 2 * np.sqrt(units) * np.arcsin(np.sqrt(np.fmin(means / units, 1.0)))
    return scores


@dataclass
class FleetLaw(Law):
    """For one group. In each scenario the count is the binomial of that mean and variance.

    That is exact for units of one age.
    """

    scenarios: Scenarios
    units: float

    def __post_init__(self) -> None:
        _, means, variances = self.scenarios
        trials = np.ceil(np.fmin(means**2 / np.maximum(means - variances, 0.0), self.units) - 1e-3)
        trials = np.maximum(trials, np.maximum(np.ceil(means - 1e-9), 1.0))
        self._binomials = BinomialLaw(trials, np.minimum(means, trials))

    @property
    def support(self) -> Support:
        return Support(0.0, self.units, discrete=True)

    def log_density(self, x: Floats) -> Floats:
        return np.log(self._mixed(np.exp(self._binomials.log_density(x))))

    def tail(self, x: Floats, upper: bool) -> Floats:
        return self._mixed(self._binomials.tail(x, upper))

    def _mixed(self, values: Floats) -> Floats:
        return (values @ self.scenarios.weights)[..., None]

    def mean(self) -> Floats:
        return self._mixed(self.scenarios.means)

    def bulk(self) -> tuple[Floats, Floats]:
        _, means, variances = self.scenarios
        return self.mean(), np.sqrt(self._mixed(variances + (means - self.mean()) ** 2))
