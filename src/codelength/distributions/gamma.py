"""The gamma distribution, and its predictive when the rate is integrated out."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import POSITIVE
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.incomplete import LEADING_TERM, NEAR_NORMAL, incomplete_beta, upper_gamma
from codelength.numerics.special import exp_gap, gamma_volume, joining_gap, log_ratio


@dataclass
class GammaLaw(Law):
    """The mean is unit·e^shift, which may be far outside the range of a float."""

    shape: Floats
    unit: Floats
    shift: Floats | float = 0.0
    support = POSITIVE

    def _log_ratio(self, x: Floats) -> Floats:
        return log_ratio(x, self.unit) - self.shift

    def log_density(self, x: Floats) -> Floats:
        return -self.shape * exp_gap(self._log_ratio(x)) - gamma_volume(self.shape) - np.log(x)

    def tail(self, x: Floats, upper: bool) -> Floats:
        shape, ratio = self.shape, self._log_ratio(x)
        log_y = ratio + np.log(shape)
        incomplete = upper_gamma if upper else special.gammainc
        tail = incomplete(np.minimum(shape, NEAR_NORMAL), np.exp(log_y))
        if (log_y < LEADING_TERM).any():
            log_lower = shape * log_y - special.gammaln(shape + 1)
            tail = np.where(log_y < LEADING_TERM, _from_log_lower(log_lower, upper), tail)
        if np.any(shape > NEAR_NORMAL):
            score = 3 * np.sqrt(shape) * (np.expm1(ratio / 3) + 1 / (9 * shape))
            tail = np.where(shape > NEAR_NORMAL, special.ndtr(-score if upper else score), tail)
        return tail

    def log_survival(self, x: Floats) -> Floats:
        tail = self.tail(x, True)
        if tail.min(initial=1.0) > 1e-290:
            return np.log(tail)
        # Two terms of Legendre's continued fraction, which is quick this far out.
        shape = self.shape
        excess = shape * np.expm1(self._log_ratio(x))
        far = self.log_density(x) + np.log(x / (excess + 1 + (shape - 1) / (excess + 3)))
        return np.where(tail > 1e-290, np.log(tail), far)

    def log_cdf(self, x: Floats) -> Floats:
        tail = self.tail(x, False)
        if tail.min(initial=1.0) > 1e-290:
            return np.log(tail)
        # The series is nearly geometric this far in.
        rest = 1 + self.shape - self.shape * np.exp(self._log_ratio(x))
        far = self.log_density(x) + np.log(x * (1 + 1 / self.shape) / rest)
        return np.where(tail > 1e-290, np.log(tail), far)

    def quantile(self, p: Floats, upper: bool) -> Floats:
        if np.any(self.shape > NEAR_NORMAL):
            return super().quantile(p, upper)
        inverse = special.gammainccinv if upper else special.gammaincinv
        return self.mean() * (inverse(self.shape, p) / self.shape)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return self.unit * np.exp(self.shift + _log_gamma_draws(rng, self.shape, shape))

    def mean(self) -> Floats:
        return self.unit * np.exp(self.shift)

    def bulk(self) -> tuple[Floats, Floats]:
        return self.mean(), self.mean() / np.sqrt(self.shape)


def _from_log_lower(log_lower: Floats, upper: bool) -> Floats:
    return -np.expm1(log_lower) if upper else np.exp(log_lower)


def _log_gamma_draws(rng: np.random.Generator, alpha: Floats, shape: tuple[int, ...]) -> Floats:
    """Logs of gamma draws of mean 1. Drawing at shape + 1 keeps a small shape from giving 0."""
    boosted = rng.standard_gamma(alpha + 1, shape) / alpha
    return np.log(boosted) - rng.standard_exponential(shape) / alpha


@dataclass
class BetaPrimeLaw(Law):
    """The next value after n gamma values of this shape and mean. At shape 1 it is the Lomax."""

    shape: Floats
    n: Floats
    unit: Floats
    support = POSITIVE

    def log_density(self, x: Floats) -> Floats:
        a, n, ratio = self.shape, self.n, log_ratio(x, self.unit)
        volume = gamma_volume(a * (n + 1)) - gamma_volume(a) - gamma_volume(a * n)
        return volume - a * joining_gap(n, ratio) - np.log(x)

    def tail(self, x: Floats, upper: bool) -> Floats:
        logit = log_ratio(x, self.unit) - np.log(self.n)
        return incomplete_beta(self.shape, self.shape * self.n, logit, upper)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        own, past = (_log_gamma_draws(rng, a, shape) for a in (self.shape, self.shape * self.n))
        return self.unit * np.exp(own - past)

    def mean(self) -> Floats:
        past = self.shape * self.n
        return np.where(past > 1, self.unit * past / (past - 1), np.inf)

    def bulk(self) -> tuple[Floats, Floats]:
        return self.unit, self.unit * np.sqrt((1 + 1 / self.n) / self.shape)
