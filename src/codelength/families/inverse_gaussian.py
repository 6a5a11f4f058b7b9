"""The inverse Gaussian family: the time that a drifting random walk takes to reach a level."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import special

from codelength.families.batch import Batch, Points, Statistics
from codelength.families.censoring import Censored, Chart, flattened
from codelength.families.compound import POSTERIOR_GRID, Mixture
from codelength.families.family import Estimate, Family, Model, scipy_stats
from codelength.families.law import Law
from codelength.families.support import POSITIVE
from codelength.numerics.arrays import Floats
from codelength.numerics.quadrature import GAUSSIAN_SIZE, Grid, Rule, integrate
from codelength.numerics.special import LOG_2PI, exp_gap, half_gamma_volume

# Towards an infinite mean the integrand falls only as the square root of 1/mean.
_DRIFT_GRID = Grid(step=0.25, left=30, right=22, stretch=1.5)


@dataclass
class InverseGaussianLaw(Law):
    """The mean is unit/(1 + excess), and the shape is unit·precision."""

    unit: Floats
    excess: Floats
    precision: Floats
    support = POSITIVE

    def _scores(self, x: Floats) -> tuple[Floats, Floats]:
        """√(shape/2x)·(x/mean ∓ 1)."""
        gain = np.sqrt(self.precision * (self.unit / (2 * x)))
        near = gain * ((x - self.unit) / self.unit * (1 + self.excess) + self.excess)
        return near, near + 2 * gain

    def log_density(self, x: Floats) -> Floats:
        log_height = np.log(self.precision * self.unit) - LOG_2PI - 3 * np.log(x)
        return 0.5 * log_height - self._scores(x)[0] ** 2

    def tail(self, x: Floats, upper: bool) -> Floats:
        near, far = self._scores(x)
        reflected = np.exp(-near * near) * special.erfcx(far)
        if upper:
            return np.maximum(special.erfc(near) - reflected, 0.0) / 2
        return (special.erfc(-near) + reflected) / 2

    def log_survival(self, x: Floats) -> Floats:
        near, far = self._scores(x)
        reflected = special.erfcx(far) / special.erfcx(near)
        return special.log_ndtr(-np.sqrt(2) * near) + np.log1p(-reflected)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        # Michael, Schucany and Haas's two roots, written to allow an infinite mean.
        drift, half = 1 + self.excess, rng.standard_normal(shape) ** 2 / (2 * self.precision)
        early = 1 / (drift + half + np.sqrt(half * (half + 2 * drift)))
        is_early = rng.random(shape) * (1 + early * drift) <= 1
        return self.unit * np.where(is_early, early, 1 / (early * drift**2))

    def mean(self) -> Floats:
        return self.unit / (1 + self.excess)

    def bulk(self) -> tuple[Floats, Floats]:
        dispersion = 1 / (self.precision * (1 + self.excess))
        centre = self.mean() / (1 + dispersion / 2)
        return centre, centre * np.sqrt(np.minimum(np.log1p(dispersion), 4.0))


def _dispersion(statistics: Statistics) -> Floats:
    """mean/shape at the uncensored fit: the squared coefficient of variation."""
    return statistics.gaps[0] * statistics.centre


def _law_at(statistics: Statistics, drift: Floats, surplus: Floats) -> InverseGaussianLaw:
    """`drift` is log(x̄/mean), and `surplus` the log of the shape over its best at that mean."""
    excess = np.expm1(drift)
    precision = np.exp(surplus) / (_dispersion(statistics) + excess * excess)
    return InverseGaussianLaw(statistics.centre, excess, precision)


class InverseGaussianChart(Chart):
    """Outer is the log of 1/mean, and inner the log of the shape."""

    def __init__(self, events: Statistics, pooled: Statistics) -> None:
        super().__init__(events, pooled)
        self._stride = np.minimum(np.sqrt(_dispersion(pooled)), 1.0)
        self.floor = -12 / self._stride

    def law(self, outer: Floats, inner: Floats) -> InverseGaussianLaw:
        return _law_at(self.pooled, self._stride * outer, inner)

    def params(self, outer: Floats, inner: Floats) -> dict[str, Floats]:
        law = self.law(outer, inner)
        return {"mean": law.mean(), "shape": law.precision * law.unit}

    def spread_cost(self, outer: Floats, inner: Floats) -> Floats:
        reciprocal_gap, log_gap = self.events.gaps
        shape = self.law(outer, inner).precision * self.pooled.centre
        return shape * reciprocal_gap / 2 - 1.5 * log_gap

    def log_prior(self, outer: Floats, inner: Floats, predictive: bool) -> Floats:
        over_drift = self._stride * outer / 2 + np.log(self._stride)
        if predictive:
            return over_drift
        return over_drift + 0.5 * np.log(self.law(outer, inner).precision / 2)


class InverseGaussian(Family):
    """The inverse Gaussian family, by mean and shape; its variance is mean³/shape."""

    title = "inverse_gaussian"
    parameters = ("mean", "shape")
    support = POSITIVE
    takes_censoring = True
    unbounded_reason = "it has no finite fit: the likelihood keeps rising as its mean grows"

    def law(self, **params: Floats) -> Law:
        return InverseGaussianLaw(params["mean"], np.zeros(()), params["shape"] / params["mean"])

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().invgauss(params["mean"] / params["shape"], scale=params["shape"])

    def statistics(self, points: Points) -> Statistics:
        mean = points.mean
        deviations = points.values - mean
        reciprocal_gap = points.average(deviations / mean * (deviations / points.values)) / mean
        return Statistics(points.n, mean, (reciprocal_gap, points.log_gap))

    def model(self, batch: Batch) -> Model:
        return self if batch.running is None else Censored(self, InverseGaussianChart)

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, (reciprocal_gap, log_gap) = batch.statistics(self)
        params = {"mean": mean, "shape": 1 / reciprocal_gap}
        cost = 0.5 * (np.log(reciprocal_gap) + (LOG_2PI + 1)) + 1.5 * (np.log(mean) - log_gap)
        return Estimate(params, -n * cost, self.law(**params))

    @staticmethod
    def _drift_rule(dispersion: Floats, size: Floats, grid: Grid) -> Rule:
        """Over log(x̄/mean), with the shape integrated out."""
        power = size + 1
        excess = dispersion / (power + np.sqrt(power * power + (power + size) * dispersion))
        bend = power * (1 + excess) * (1 + 2 * excess) / (dispersion + excess**2) - 0.5 / power

        def log_integrand(t: Floats) -> Floats:
            return 0.5 * (t - power * np.log1p(np.expm1(t) ** 2 / dispersion))

        return integrate(log_integrand, np.log1p(excess), 1 / np.sqrt(bend), grid)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        dispersion = _dispersion(batch.statistics(self))
        over_drift = self._drift_rule(dispersion, size, _DRIFT_GRID).log_total
        return over_drift + half_gamma_volume(size / 2) - 0.5 * np.log(size * dispersion)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        # As for the normal, the prior has 1/shape in place of Jeffreys' 1/√shape.
        statistics, half = batch.statistics(self), np.minimum(batch.n, GAUSSIAN_SIZE) / 2
        grid = POSTERIOR_GRID._replace(step=0.7, left=9, right=8, tolerance=5e-3)
        drift = self._drift_rule(_dispersion(statistics), 2 * half - 1, grid._replace(stretch=3.0))
        surplus = integrate(lambda s: -half * exp_gap(s), np.zeros((1, 1)), half**-0.5, grid)
        weights, *nodes = flattened(drift, surplus)
        return Mixture(_law_at(statistics, *nodes), weights, estimate.law)
