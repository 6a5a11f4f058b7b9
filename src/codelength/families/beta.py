"""The beta family, for shares strictly between 0 and 1."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from codelength.data.batch import Batch, Points, Statistics
from codelength.data.support import Support
from codelength.distributions.gamma import GammaLaw
from codelength.distributions.law import Law
from codelength.families.base.censoring import Censored
from codelength.families.base.exponential_family import ExponentialFamily, symmetric, vector
from codelength.families.base.family import Estimate, scipy_stats
from codelength.families.base.surface import Chart, Surface
from codelength.families.gamma import STEP_GRID
from codelength.numerics.arrays import Floats
from codelength.numerics.incomplete import incomplete_beta
from codelength.numerics.quadrature import Grid, integrate, scaled_up
from codelength.numerics.search import Peak
from codelength.numerics.special import (
    digamma_gap,
    exp_gap,
    gamma_volume,
    joining_gap,
    softplus,
    trigamma_gap,
)

SHARES = Support(0.0, 1.0, open=True)
_GRID = Grid(step=0.45, left=14, right=14, tolerance=3e-4, most_nodes=300)


def _moves(centre: Floats, shift: Floats) -> tuple[Floats, Floats]:
    """The logs of the factors on `centre` and on 1 − `centre`, when its logit moves by `shift`."""

    def move(own: Floats, other: Floats, shift: Floats) -> Floats:
        change = other * np.expm1(-shift)
        return -np.where(change > -0.5, np.log1p(change), np.log(own + other * np.exp(-shift)))

    return move(centre, 1 - centre, shift), move(1 - centre, centre, -shift)


@dataclass
class BetaLaw(Law):
    """a + b is `size`, and the logit of the mean is that of `centre` plus `shift`."""

    centre: Floats
    size: Floats
    shift: Floats
    support = SHARES

    def shapes(self) -> tuple[Floats, Floats]:
        logit = special.logit(self.centre) + self.shift
        return self.size * special.expit(logit), self.size * special.expit(-logit)

    def log_density(self, x: Floats) -> Floats:
        (a, b), centre = self.shapes(), self.centre
        apart = np.log1p((x - centre) / (centre * (1 - x)))
        apart = np.where(np.abs(apart) < 1, apart, special.logit(x) - special.logit(centre))
        up, down = _moves(x, self.shift - apart)
        volume = gamma_volume(self.size) - gamma_volume(a) - gamma_volume(b)
        return volume - a * exp_gap(-up) - b * exp_gap(-down) - np.log(x * (1 - x))

    def tail(self, x: Floats, upper: bool) -> Floats:
        return incomplete_beta(*self.shapes(), special.logit(x), upper)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        own, other = (GammaLaw(each, each).sample(rng, shape) for each in self.shapes())
        return np.where(own + other > 0, own / (own + other), rng.random(shape) < self.mean())

    def mean(self) -> Floats:
        return special.expit(special.logit(self.centre) + self.shift)

    def bulk(self) -> tuple[Floats, Floats]:
        mean = self.mean()
        return mean, np.sqrt(mean * (1 - mean) / (1 + self.size))


def _slopes(law: BetaLaw) -> tuple[Floats, ...]:
    """a and b as shares of their sum, then x·ψ′(x) − 1 at a, b and their sum."""
    a, b = law.shapes()
    return a / law.size, b / law.size, *(x * trigamma_gap(x) for x in (a, b, law.size))


def matching_law(centre: Floats, gap: Floats, other_gap: Floats) -> BetaLaw:
    """The ML fit, from the mean and the log gaps of x and of 1 − x, by Newton's method."""
    size = 0.5 / (centre * gap + (1 - centre) * other_gap)
    law = BetaLaw(centre, size, np.zeros_like(size))
    for _ in range(100):
        (a, b), (up, down), whole = law.shapes(), _moves(centre, law.shift), digamma_gap(law.size)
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


class BetaChart(Chart):
    """Outer is the log of a + b, and inner moves the logit of the mean."""

    def __init__(self, events: Statistics, pooled: Statistics) -> None:
        super().__init__(events, pooled)
        self.best = matching_law(pooled.centre, *pooled.gaps)
        a, b = self.best.shapes()
        self._narrow = 1 / np.sqrt(a * b / (a + b))

    def _stride(self, outer: Floats) -> Floats:
        return 1 / np.hypot(1.0, np.exp(outer / 2) / self._narrow)

    def law(self, outer: Floats, inner: Floats) -> BetaLaw:
        best = self.best
        shift = best.shift + self._stride(outer) * inner
        return BetaLaw(best.centre, best.size * np.exp(outer), shift)

    def params(self, outer: Floats, inner: Floats) -> dict[str, Floats]:
        return dict(zip("ab", self.law(outer, inner).shapes(), strict=True))

    def spread_cost(self, outer: Floats, inner: Floats) -> Floats:
        (a, b), (gap, other_gap) = self.law(outer, inner).shapes(), self.events.gaps
        return (a - 1) * gap + (b - 1) * other_gap

    def log_prior(self, outer: Floats, inner: Floats, predictive: bool) -> Floats:
        law = self.law(outer, inner)
        p, q, at_a, at_b, at_size = _slopes(law)
        information = p * at_a + q * at_b + at_a * at_b - at_size * (1 + q * at_a + p * at_b)
        information = information * p * q * law.size**2
        # As for the gamma, limits hold better with a prior that is flat in log(a + b).
        information = information / (1 + law.size) if predictive else information
        return 0.5 * np.log(information) + np.log(self._stride(outer))


class Beta(ExponentialFamily):
    """The beta family: h = 1, T = (log x, log(1 − x)) and η = (a − 1, b − 1)."""

    title = "beta"
    parameters = ("a", "b")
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
        return special.digamma(eta + 1) - special.digamma(eta.sum(-1, keepdims=True) + 2)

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

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().beta(params["a"], params["b"])

    def statistics(self, points: Points) -> Statistics:
        logs = np.log1p((points.mean - points.values) / (1 - points.mean))
        return Statistics(points.n, points.mean, (points.log_gap, points.average(exp_gap(logs))))

    def estimate(self, batch: Batch) -> Estimate:
        statistics, origin = batch.statistics(self), np.zeros_like(batch.n)
        chart = BetaChart(statistics, statistics)
        height = _mean_log_density(chart.best, *statistics.gaps)
        summit = Peak(origin, height, origin + 1.3), Peak(origin, height, origin + 1)
        workings = Surface(chart, None), summit
        return Estimate(chart.params(origin, origin), batch.n * height, chart.best, None, workings)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        surface, summit = estimate.workings

        def log_volume(size: Floats) -> Floats:
            return np.array([surface.rules(summit, row, _GRID, False)[0].log_total for row in size])

        return scaled_up(log_volume, size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return Censored(self, BetaChart).predictive(batch, estimate)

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
