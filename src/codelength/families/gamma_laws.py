"""The gamma distribution, and its predictive when the rate is integrated out."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from codelength.families.law import Law
from codelength.families.support import POSITIVE
from codelength.numerics.arrays import Floats
from codelength.numerics.special import exp_gap, gamma_volume, log_ratio, softplus

# Past this shape x's own rounding spoils the incomplete gamma and beta functions, while the normal
# approximation to the cube root has an error below 1e-8.
_NEAR_NORMAL = 1e7
# Below this log of its argument, such a function is the first term of its series.
_LEADING_TERM = -600.0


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
        incomplete = _upper_gamma if upper else special.gammainc
        tail = incomplete(np.minimum(shape, _NEAR_NORMAL), np.exp(log_y))
        if (log_y < _LEADING_TERM).any():
            log_lower = shape * log_y - special.gammaln(shape + 1)
            tail = np.where(log_y < _LEADING_TERM, _from_log_lower(log_lower, upper), tail)
        if np.any(shape > _NEAR_NORMAL):
            score = 3 * np.sqrt(shape) * (np.expm1(ratio / 3) + 1 / (9 * shape))
            tail = np.where(shape > _NEAR_NORMAL, special.ndtr(-score if upper else score), tail)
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

    def quantile(self, p: Floats, upper: bool) -> Floats:
        if np.any(self.shape > _NEAR_NORMAL):
            return super().quantile(p, upper)
        inverse = special.gammainccinv if upper else special.gammaincinv
        return self.mean() * (inverse(self.shape, p) / self.shape)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return self.unit * np.exp(self.shift + _log_gamma_draws(rng, self.shape, shape))

    def mean(self) -> Floats:
        return self.unit * np.exp(self.shift)

    def bulk(self) -> tuple[Floats, Floats]:
        return self.mean(), self.mean() / np.sqrt(self.shape)


def _upper_gamma(shape: Floats, y: Floats) -> Floats:
    """SciPy's upper function is several times slower for small y, so it is kept for far tails."""
    upper = np.asarray(1 - special.gammainc(shape, y))
    far = upper < 1e-3
    if far.any():
        upper[far] = special.gammaincc(*(np.broadcast_to(a, far.shape)[far] for a in (shape, y)))
    return upper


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
        # The divergences of x and of the old mean from the new mean.
        moved = np.log1p(np.expm1(ratio) / (n + 1))
        divergence = a * (exp_gap(ratio - moved) + n * exp_gap(-moved))
        volume = gamma_volume(a * (n + 1)) - gamma_volume(a) - gamma_volume(a * n)
        return volume - divergence - np.log(x)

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


def incomplete_beta(a: Floats, b: Floats, logit: Floats, upper: bool) -> Floats:
    """A tail of Beta(a, b) at the point with this logit, so that both ends keep their digits."""
    if upper:
        a, b, logit = b, a, -logit
    a, b, logit = np.broadcast_arrays(a, b, logit)
    huge = np.minimum(a, b) > _NEAR_NORMAL
    if huge.any():
        # Paulson's normal approximation to the cube root of an F ratio.
        own, other, third = 1 / (9 * a), 1 / (9 * b), np.minimum(logit - np.log(a / b), 300) / 3
        score = (np.expm1(third) + own - other * np.exp(third)) / np.sqrt(
            own + other * np.exp(2 * third)
        )
        rest = incomplete_beta(np.where(huge, 1.0, a), np.where(huge, 1.0, b), logit, False)
        return np.where(huge, special.ndtr(score), rest)
    tail = np.asarray(special.betainc(a, b, special.expit(logit)))
    # Near 1 the point has lost digits. The complement is ten times slower, so it is kept for there.
    rounded = logit > 11
    if rounded.any():
        tail[rounded] = special.betaincc(b[rounded], a[rounded], special.expit(-logit[rounded]))
    far = np.abs(logit) > -_LEADING_TERM
    if far.any():
        a, b, logit = a[far], b[far], logit[far]
        near_end = np.where(logit < 0, a, b)
        log_mass = -near_end * softplus(np.abs(logit)) - np.log(near_end) - special.betaln(a, b)
        tail[far] = np.where(logit < 0, np.exp(log_mass), -np.expm1(log_mass))
    return tail
