"""The Bernoulli family."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from codelength.data.batch import Batch, Statistics
from codelength.data.support import Support
from codelength.distributions.law import Law
from codelength.families.base.counting import CountFamily
from codelength.families.base.family import Estimate, scipy_stats
from codelength.families.base.series_form import SeriesForm
from codelength.numerics.alphabet import alphabet_regret
from codelength.numerics.arrays import Floats
from codelength.numerics.incomplete import incomplete_beta
from codelength.numerics.special import (
    count_divergence,
    factorial_volume,
    gamma_volume,
    half_gamma_volume,
    softplus,
)

ZERO_OR_ONE = Support(0.0, 1.0, discrete=True)


@dataclass
class BernoulliLaw(Law):
    p: Floats
    support = ZERO_OR_ONE

    def log_density(self, x: Floats) -> Floats:
        return special.xlogy(x, self.p) + special.xlog1py(1 - x, -self.p)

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

    trials: Floats
    centre: Floats

    @property
    def support(self) -> Support:
        return Support(0.0, float(np.max(self.trials)), discrete=True)

    def log_density(self, x: Floats) -> Floats:
        return _log_peak(self.trials, x) - _two_sided(self.trials, x, self.centre)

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


def _log_peak(trials: Floats, count: Floats) -> Floats:
    return factorial_volume(trials) - factorial_volume(count) - factorial_volume(trials - count)


def _two_sided(trials: Floats, count: Floats, expected: Floats) -> Floats:
    failures = np.maximum(trials - expected, 0.0)
    return count_divergence(count, expected) + count_divergence(trials - count, failures)


class Trials(CountFamily):
    """The successes in a known number of tries: h = C(trials, x), T = x and η = logit(p)."""

    parameters = ("p",)
    proper_prior = True
    trials = 1.0
    curvature = -1.0

    def log_base(self, x: Floats) -> Floats:
        return -special.betaln(x + 1, self.trials - x + 1) - np.log1p(self.trials)

    def log_partition(self, eta: Floats) -> Floats:
        return self.trials * softplus(eta)

    def to_natural(self, **params: Floats) -> Floats:
        return special.logit(params["p"])

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"p": special.expit(eta)}

    def to_mean(self, eta: Floats) -> Floats:
        return self.trials * special.expit(eta)

    def from_mean(self, mean: Floats) -> Floats:
        return special.logit(mean / self.trials)

    def derivative(self, eta: Floats, order: int) -> Floats:
        # By symmetry, so that a p near 1 keeps its digits.
        sign = np.where(eta > 0, -1.0, 1.0)
        mirrored = super().derivative(sign * eta, order) * sign**order
        return self.to_mean(eta) if order == 1 else mirrored

    def divergence(self, mean: Floats, other: Floats) -> Floats:
        return _two_sided(self.trials, mean, other)

    def conjugate_volume(self, mean: Floats, size: Floats) -> Floats:
        ends = gamma_volume(size * mean) + gamma_volume(size * (self.trials - mean))
        return ends - gamma_volume(size * self.trials)

    def log_peak(self, count: Floats, total: Floats) -> Floats:
        return _log_peak(count * self.trials, total)

    def regret(self, given: Statistics, count: Floats) -> Floats:
        alone = alphabet_regret(count * self.trials, 2)
        if not given.n.any():
            return alone
        some = given._replace(n=np.where(given.n > 0, given.n, 1.0))
        return np.where(given.n > 0, super().regret(some, count), alone)

    def start(self, batch: Batch, plugin: bool) -> Statistics:
        start, ones = super().start(batch, plugin), np.ones_like(batch.n)
        # The plug-in code starts from half a success and half a failure.
        return (
            start._replace(n=ones / self.trials, centre=ones * self.trials / 2) if plugin else start
        )

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        tries = size * self.trials
        ones = tries * estimate.params["p"]
        ends = half_gamma_volume(ones) + half_gamma_volume(tries - ones)
        return ends - factorial_volume(tries) + 0.5 * np.log(self.trials)


class Bernoulli(Trials):
    """Values that are 1 with chance `p`, and otherwise 0."""

    title = "bernoulli"
    series_form = SeriesForm("bernoulli")
    support = ZERO_OR_ONE

    def law(self, **params: Floats) -> Law:
        return BernoulliLaw(params["p"])

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().bernoulli(params["p"])

    def estimate(self, batch: Batch) -> Estimate:
        n, p, _ = batch.statistics(self)
        law = BernoulliLaw(p)
        return Estimate({"p": p}, n * law.log_density(p), law)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return BernoulliLaw((batch.n * estimate.params["p"] + 0.5) / (batch.n + 1))
