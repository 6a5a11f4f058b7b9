"""The beta family, for shares strictly between 0 and 1."""

from collections.abc import Sequence

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.distributions.beta import SHARES, BetaLaw, logit_moves
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.exponential_family import ExponentialFamily, symmetric, vector
from codelength.families.base.parameters import Positive
from codelength.families.base.parametrisation import Parametrisation, Params
from codelength.families.gamma import STEP_GRID
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.quadrature import integrate
from codelength.numerics.special import digamma_gap, exp_gap, joining_gap, softplus, trigamma_gap


def _slopes(law: BetaLaw) -> tuple[Floats, ...]:
    """a and b as shares of their sum, then x·ψ′(x) − 1 at a, b and their sum."""
    a, b = law.shapes()
    return a / law.size, b / law.size, *(x * trigamma_gap(x) for x in (a, b, law.size))


def matching_law(centre: Floats, gap: Floats, other_gap: Floats) -> BetaLaw:
    """The ML fit, from the mean and the log gaps of x and of 1 − x, by Newton's method."""
    size = 0.5 / (centre * gap + (1 - centre) * other_gap)
    law = BetaLaw(centre, size, np.zeros_like(size))
    for _ in range(100):
        (a, b), (up, down), whole = (
            law.shapes(),
            logit_moves(centre, law.shift),
            digamma_gap(law.size),
        )
        first, second = up + gap + whole - digamma_gap(a), down + other_gap + whole - digamma_gap(b)
        p, q, at_a, at_b, at_size = _slopes(law)
        determinant = (at_a - at_size) * p * (1 + at_b) + (at_b - at_size) * q * (1 + at_a)
        growth = -(first * p * (1 + at_b) + second * q * (1 + at_a)) / determinant
        shift = (second * (at_a - at_size) - first * (at_b - at_size)) / determinant
        reach = np.maximum(np.abs(growth), np.abs(shift))
        damping = 1 / np.maximum(reach, 1.0)
        law = BetaLaw(centre, law.size * np.exp(growth * damping), law.shift + shift * damping)
        if not (reach > 1e-8).any():
            break
    return law


def _mean_log_density(law: BetaLaw, gap: Floats, other_gap: Floats) -> Floats:
    a, b = law.shapes()
    return law.log_density(law.centre) - (a - 1) * gap - (b - 1) * other_gap


class _SizeAndMean(Parametrisation):
    """The log of a + b, and the logit of the mean."""

    def __init__(self, pooled: Statistics) -> None:
        self.best = matching_law(pooled.centre, *pooled.gaps)
        a, b = self.best.shapes()
        self._narrow = 1 / np.sqrt(a * b / (a + b))

    def _stride(self, outer: Floats) -> Floats:
        return 1 / np.hypot(1.0, np.exp(outer / 2) / self._narrow)

    def member(self, *at: Floats) -> tuple[Params, Law]:
        law = self._law(*at)
        return dict(zip("ab", law.shapes(), strict=True)), law

    def _law(self, outer: Floats, inner: Floats) -> BetaLaw:
        shift = self.best.shift + self._stride(outer) * inner
        return BetaLaw(self.best.centre, self.best.size * np.exp(outer), shift)

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        return _log_prior(self._law(*at), predictive) + np.log(self._stride(at[0]))


def _log_prior(law: BetaLaw, predictive: bool) -> Floats:
    """Over log a and log b."""
    p, q, at_a, at_b, at_size = _slopes(law)
    information = p * at_a + q * at_b + at_a * at_b - at_size * (1 + q * at_a + p * at_b)
    information = information * p * q * law.size**2
    # As for the gamma, limits hold better with a prior that is flat in log(a + b).
    return 0.5 * np.log(information / (1 + law.size) if predictive else information)


class Beta(ExponentialFamily):
    """The beta family: h = 1, T = (log x, log(1 − x)) and η = (a − 1, b − 1)."""

    title = "beta"
    a, b = Positive(), Positive()
    predictive_has_mean = True
    support = SHARES
    # log(1 − x) is not smooth on the scale of a sketch's bins near 1.
    smooth = False
    domain = (-1.0, np.inf)
    regret_reach = 1
    most_regrets = 20_000

    def log_base(self, x: Floats) -> Floats:
        return np.zeros_like(x)

    def sufficient(self, x: Floats) -> Floats:
        return vector(np.log(x), np.log1p(-x))

    def log_partition(self, eta: Floats) -> Floats:
        return special.betaln(eta[..., 0] + 1, eta[..., 1] + 1)

    def to_natural(self, **params: Floats) -> Floats:
        return vector(params["a"], params["b"]) - 1

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"a": eta[..., 0] + 1, "b": eta[..., 1] + 1}

    def to_mean(self, eta: Floats) -> Floats:
        total: Floats = eta.sum(-1, keepdims=True) + 2
        return special.digamma(eta + 1) - special.digamma(total)

    def from_mean(self, mean: Floats) -> Floats:
        own, other = mean.reshape(-1, 2).T
        # Any centre will do, so it is kept clear of 0 and 1.
        centre = np.clip(special.expit(own - other), 1e-12, 1 - 1e-12)
        a, b = matching_law(centre, np.log(centre) - own, np.log1p(-centre) - other).shapes()
        return self.to_natural(a=a, b=b).reshape(mean.shape)

    def fisher(self, eta: Floats) -> Floats:
        a, b = self.from_natural(eta).values()
        shared = special.zeta(2.0, a + b)
        return symmetric(special.zeta(2.0, a) - shared, -shared, special.zeta(2.0, b) - shared)

    def law(self, **params: Floats) -> Law:
        size = np.atleast_1d(params["a"] + params["b"])
        return BetaLaw(params["a"] / size, size, np.zeros(()))

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().beta(params["a"], params["b"])

    def statistics(self, points: Points) -> Statistics:
        logs = np.log1p((points.mean - points.values) / (1 - points.mean))
        return Statistics(points.n, points.mean, (points.log_gap, points.average(exp_gap(logs))))

    def spread_cost(self, gaps: Sequence[Floats], params: Params) -> Floats:
        return (params["a"] - 1) * gaps[0] + (params["b"] - 1) * gaps[1]

    def log_prior(self, a: Floats, b: Floats, *, predictive: bool) -> Floats:
        return _log_prior(BetaLaw(a / (a + b), a + b, np.zeros(())), predictive) - np.log(a * b)

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        return _SizeAndMean(self.pooled(batch))

    def estimate(self, batch: Batch) -> Estimate:
        n, centre, gaps = batch.statistics(self)
        law = matching_law(centre, *gaps)
        params = dict(zip("ab", law.shapes(), strict=True))
        return Estimate(params, n * _mean_log_density(law, *gaps), law)

    def regret(self, given: Statistics, count: Floats) -> Floats:
        n, centre, gaps = given

        def height(centre: Floats, gap: Floats, other_gap: Floats) -> Floats:
            """Of the density of the logit."""
            law = matching_law(centre, gap, other_gap)
            jacobian = np.log(centre * (1 - centre)) - gap - other_gap
            return _mean_log_density(law, gap, other_gap) + jacobian

        def log_integrand(logit: Floats) -> Floats:
            pooled = []
            for share, gap, sign in zip((centre, 1 - centre), gaps, (-1, 1), strict=True):
                ratio = -softplus(sign * logit) - np.log(share)
                pooled.append((n * gap + joining_gap(n, ratio)) / (n + 1))
            mean = (n * centre + special.expit(logit)) / (n + 1)
            return (n + 1) * height(mean, *pooled) - before

        before = n * height(centre, *gaps)
        scale = np.sqrt(2 * np.minimum(gaps[0] + gaps[1] + 2 * np.sqrt(gaps[0] * gaps[1]), 2.0))
        return integrate(log_integrand, special.logit(centre), scale, STEP_GRID).log_total
