"""The successes in one try, or in many."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import Support
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.incomplete import incomplete_beta
from codelength.numerics.special import count_divergence, factorial_volume, gamma_volume, softplus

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
        count = np.minimum(x, self.trials)
        logs = binomial_peak(self.trials, count) - binomial_divergence(
            self.trials, count, self.centre
        )
        return np.where(x > count, -np.inf, logs)

    def tail(self, x: Floats, upper: bool) -> Floats:
        logit = np.log(self.centre) - np.log(self.trials - self.centre)
        tail = incomplete_beta(x + 1, np.maximum(self.trials - x, 1.0), logit, not upper)
        return np.where(x < self.trials, tail, not upper)

    def over(self, size: Floats) -> Law:
        return BinomialLaw(size, size * (self.centre / self.trials))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        trials = np.asarray(self.trials, dtype=np.int64)
        return np.asarray(rng.binomial(trials, self.centre / trials, shape), dtype=float)

    def mean(self) -> Floats:
        return self.centre

    def bulk(self) -> tuple[Floats, Floats]:
        return self.centre, np.sqrt(self.centre * (1 - self.centre / self.trials))


_STEPS = np.arange(-21, 22) * 0.33
_OFFSETS, _WIDTHS = 3 * np.sinh(_STEPS / 3), np.cosh(_STEPS / 3)


@dataclass
class BetaBinomialLaw(Law):
    """A binomial whose chance is drawn from Beta(size·p, size·(1 − p))."""

    trials: Floats | float
    p: Floats
    size: Floats

    @property
    def support(self) -> Support:
        return Support(0.0, float(np.max(self.trials)), discrete=True)

    def log_density(self, x: Floats) -> Floats:
        # By Bayes' rule at the posterior's mean, where no term is large.
        size, trials = self.size, self.trials
        a, b, count = size * self.p, size * (1 - self.p), np.minimum(x, trials)
        chance = (a + count) / (size + trials)
        prior = _log_beta(a, b) + binomial_divergence(size, a, size * chance)
        likelihood = BinomialLaw(trials, trials * chance).log_density(x)
        return likelihood - prior + _log_beta(a + count, b + trials - count)

    def tail(self, x: Floats, upper: bool) -> Floats:
        """X ≤ x when the chance is below a Beta(x + 1, trials − x). Sum over the narrower beta."""
        pairs = (
            self.size * self.p,
            self.size * (1 - self.p),
            x + 1,
            np.maximum(self.trials - x, 1.0),
        )
        shapes = np.array(np.broadcast_arrays(*pairs))
        own = (1 / shapes[:2]).sum(0) < (1 / shapes[2:]).sum(0)
        a, b, c, d = np.where(own, shapes, shapes[[2, 3, 0, 1]])[..., None]
        logits = np.log(a / b) + np.sqrt(1 / a + 1 / b) * _OFFSETS
        weights = (
            np.exp(-binomial_divergence(a + b, a, (a + b) * np.exp(-softplus(-logits)))) * _WIDTHS
        )
        below = (own == upper)[..., None]
        tails = incomplete_beta(
            np.where(below, c, d), np.where(below, d, c), np.where(below, logits, -logits), False
        )
        return np.where(x < self.trials, (weights * tails).sum(-1) / weights.sum(-1), not upper)

    def over(self, size: Floats) -> Law:
        return BetaBinomialLaw(size, self.p, self.size)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        chances = rng.beta(self.size * self.p, self.size * (1 - self.p), shape)
        return BinomialLaw(self.trials, self.trials * chances).sample(rng, shape)

    def mean(self) -> Floats:
        return self.trials * self.p

    def bulk(self) -> tuple[Floats, Floats]:
        return self.mean(), np.sqrt(
            self.mean() * (1 - self.p) * (self.size + self.trials) / (self.size + 1)
        )


def _log_beta(a: Floats, b: Floats) -> Floats:
    """log B(a, b), less the terms that Stirling's formula makes large."""
    return gamma_volume(a) + gamma_volume(b) - gamma_volume(a + b)


def binomial_peak(trials: Floats | float, count: Floats) -> Floats:
    return factorial_volume(trials) - factorial_volume(count) - factorial_volume(trials - count)


def binomial_divergence(trials: Floats | float, count: Floats, expected: Floats) -> Floats:
    failures = np.maximum(trials - expected, 0.0)
    return count_divergence(count, expected) + count_divergence(trials - count, failures)
