"""The successes in one try, or in many."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import Support
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.incomplete import incomplete_beta
from codelength.numerics.special import count_divergence, factorial_volume

ZERO_OR_ONE = Support(0.0, 1.0, discrete=True)


@dataclass
class BernoulliLaw(Law):
    p: Floats
    support = ZERO_OR_ONE

    def log_density(self, x: Floats) -> Floats:
        # The stubs allow a float32 result, which float64 arguments never give.
        return special.xlogy(x, self.p) + special.xlog1py(1 - x, -self.p)  # type: ignore[return-value]

    def tail(self, x: Floats, upper: bool) -> Floats:
        return np.where(x < 1, self.p if upper else 1 - self.p, float(not upper))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return (rng.random(shape) < self.p).astype(float)

    def mean(self) -> Floats:
        return self.p

    def bulk(self) -> tuple[Floats, Floats]:
        return self.p, np.sqrt(self.p * (1 - self.p))


@dataclass
class BinomialLaw(Law):
    """The successes in `trials` tries, `centre` of them on average."""

    trials: Floats | float
    centre: Floats

    @property
    def support(self) -> Support:
        return Support(0.0, float(np.max(self.trials)), discrete=True)

    def log_density(self, x: Floats) -> Floats:
        return binomial_peak(self.trials, x) - binomial_divergence(self.trials, x, self.centre)

    def tail(self, x: Floats, upper: bool) -> Floats:
        logit = np.log(self.centre) - np.log(self.trials - self.centre)
        return incomplete_beta(x + 1, self.trials - x, logit, not upper)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        trials = np.asarray(self.trials, dtype=np.int64)
        return np.asarray(rng.binomial(trials, self.centre / trials, shape), dtype=float)

    def mean(self) -> Floats:
        return self.centre

    def bulk(self) -> tuple[Floats, Floats]:
        return self.centre, np.sqrt(self.centre * (1 - self.centre / self.trials))


def binomial_peak(trials: Floats | float, count: Floats) -> Floats:
    return factorial_volume(trials) - factorial_volume(count) - factorial_volume(trials - count)


def binomial_divergence(trials: Floats | float, count: Floats, expected: Floats) -> Floats:
    failures = np.maximum(trials - expected, 0.0)
    return count_divergence(count, expected) + count_divergence(trials - count, failures)
