"""Distributions of counts, in saddle-point form so that large counts keep their digits."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import COUNTS
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.incomplete import incomplete_beta
from codelength.numerics.special import count_divergence, factorial_volume, stirling_gap


@dataclass
class PoissonLaw(Law):
    rate: Floats
    support = COUNTS

    def log_density(self, x: Floats) -> Floats:
        return -count_divergence(x, self.rate) - factorial_volume(x)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return (special.gammainc if upper else special.gammaincc)(x + 1, self.rate)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        # NumPy's sampler refuses larger rates, and there the noise is below one part in 10⁹.
        huge = self.rate > 1e18
        return np.where(huge, self.rate, rng.poisson(np.where(huge, 0.0, self.rate), shape))

    def over(self, size: Floats) -> Law:
        return PoissonLaw(self.rate * size)

    def mean(self) -> Floats:
        return self.rate

    def bulk(self) -> tuple[Floats, Floats]:
        return self.rate, np.sqrt(self.rate)


def negative_binomial_peak(size: Floats, x: Floats) -> Floats:
    """The log of the chance of x, at the mean x."""
    ways = stirling_gap(size + x) - stirling_gap(size) - 0.5 * np.log1p(x / size)
    return ways - factorial_volume(x)


@dataclass
class NegativeBinomialLaw(Law):
    """Mean `centre` and variance centre + centre²/size."""

    centre: Floats
    size: Floats
    support = COUNTS

    def log_density(self, x: Floats) -> Floats:
        size, trials = self.size, self.size + x
        stretch = trials / (size + self.centre)
        divergence = count_divergence(x, self.centre * stretch)
        divergence = divergence + count_divergence(size, size * stretch)
        return negative_binomial_peak(size, x) - divergence

    def tail(self, x: Floats, upper: bool) -> Floats:
        return incomplete_beta(self.size, x + 1, np.log(self.size / self.centre), upper)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        rates = rng.standard_gamma(self.size, shape) * (self.centre / self.size)
        return PoissonLaw(np.nan_to_num(rates)).sample(rng, shape)

    def over(self, size: Floats) -> Law:
        return NegativeBinomialLaw(self.centre * size, self.size)

    def mean(self) -> Floats:
        return self.centre

    def bulk(self) -> tuple[Floats, Floats]:
        return self.centre, np.sqrt(self.centre * (1 + self.centre / self.size))


@dataclass
class BetaGeometricLaw(Law):
    """Failures before a success, when its chance is Beta(successes, failures)."""

    successes: Floats
    failures: Floats
    support = COUNTS

    def _log_reaching(self, x: Floats) -> Floats:
        """log P(X ≥ x): a ratio of beta functions, with Stirling's terms cancelled by hand."""
        a, b = self.successes, self.failures
        main = (b - 0.5) * np.log1p(x / b * a / (a + b + x))
        main = main - x * np.log1p(a / (b + x)) - a * np.log1p(x / (a + b))
        rest = stirling_gap(b + x) - stirling_gap(b) - stirling_gap(a + b + x) + stirling_gap(a + b)
        return main + rest

    def log_density(self, x: Floats) -> Floats:
        return self._log_reaching(x) - np.log1p((self.failures + x) / self.successes)

    def tail(self, x: Floats, upper: bool) -> Floats:
        log_above = self._log_reaching(x + 1)
        return np.exp(log_above) if upper else -np.expm1(log_above)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        odds = rng.standard_gamma(self.failures, shape) / rng.standard_gamma(self.successes, shape)
        return NegativeBinomialLaw(odds, np.ones(())).sample(rng, shape)

    def mean(self) -> Floats:
        return self.failures / (self.successes - 1)

    def bulk(self) -> tuple[Floats, Floats]:
        return NegativeBinomialLaw(self.failures / self.successes, np.ones(())).bulk()
