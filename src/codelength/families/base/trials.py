"""What the Bernoulli and the binomial share."""

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.distributions.binomial import binomial_divergence, binomial_peak
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.counting import CountFamily
from codelength.families.base.family import known_value
from codelength.families.base.limits import chance_limits
from codelength.families.base.link import Link
from codelength.families.base.parameters import Parameter
from codelength.families.base.parametrisation import Params
from codelength.numerics.alphabet import alphabet_regret
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.special import factorial_volume, gamma_volume, half_gamma_volume, softplus


def checked_trials(trials: int | None) -> float:
    number = 1.0 if trials is None else known_value("number of trials", trials)
    if not number.is_integer() or number >= 1e15:
        raise ValueError(f"The number of trials is a whole number below 1e15, not {trials!r}.")
    return number


class Trials(CountFamily):
    """The successes in a known number of tries: h = C(trials, x), T = x and η = logit(p)."""

    p = Parameter(0.0, 1.0)
    link = Link("logit", "p")
    proper_prior = True
    trials = 1.0
    curvature = -1.0

    def linked(self, level: Floats, spread: Floats) -> Params:
        return {"p": special.expit(level)}

    def log_base(self, x: Floats) -> Floats:
        log_ways: Floats = -special.betaln(x + 1, self.trials - x + 1) - np.log1p(self.trials)
        return log_ways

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
        return binomial_divergence(self.trials, mean, other)

    def conjugate_volume(self, mean: Floats, size: Floats) -> Floats:
        ends = gamma_volume(size * mean) + gamma_volume(size * (self.trials - mean))
        return ends - gamma_volume(size * self.trials)

    def log_peak(self, count: Floats, total: Floats) -> Floats:
        return binomial_peak(count * self.trials, total)

    def regret(self, given: Statistics, count: Floats) -> Floats:
        alone = alphabet_regret(count * self.trials, 2)
        if not given.n.any():
            return alone
        some = given._replace(n=np.where(given.n > 0, given.n, 1.0))
        return np.where(given.n > 0, super().regret(some, count), alone)

    def first_statistics(self, batch: Batch, plugin: bool) -> Statistics:
        start, ones = super().first_statistics(batch, plugin), np.ones_like(batch.n)
        # The plug-in code starts from half a success and half a failure.
        return (
            start._replace(n=ones / self.trials, centre=ones * self.trials / 2) if plugin else start
        )

    def log_prior(self, p: Floats, *, predictive: bool) -> Floats:
        return 0.5 * np.log(self.trials / (p * (1 - p)))

    def start(self, data: Points) -> Params:
        return {"p": (data.mean + 0.5 / data.n) / (self.trials + 1 / data.n)}

    def parameter_limits(self, n: Floats, best: Floats, tail: float) -> Floats:
        tries = n * self.trials
        return chance_limits(np.rint(tries * best), np.rint(tries * (1 - best)), tail, False)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        tries = size * self.trials * (batch.opportunities(self.trials) / batch.n)
        ones = tries * estimate.params["p"]
        ends = half_gamma_volume(ones) + half_gamma_volume(tries - ones)
        volume: Floats = ends - factorial_volume(tries) + 0.5 * np.log(self.trials)
        return volume
