"""The inverse Gaussian family: the time that a drifting random walk takes to reach a level."""

from collections.abc import Sequence

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import POSITIVE
from codelength.distributions.compound import Mixture
from codelength.distributions.inverse_gaussian import InverseGaussianLaw, UnknownShapeLaw
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.exponential_family import ExponentialFamily, Ranges, symmetric, vector
from codelength.families.base.limits import chi_square_limits
from codelength.families.base.parameters import Positive
from codelength.families.base.parametrisation import Parametrisation, Params
from codelength.families.base.quantity import Quantity
from codelength.numerics.arrays import Floats, anywhere
from codelength.numerics.deferred import special
from codelength.numerics.exponential_integral import scaled_e1
from codelength.numerics.quadrature import Grid, Rule, heaviest, integrate
from codelength.numerics.scores import OUTER, SCORES_GRID, gamma_quantiles, quantiles
from codelength.numerics.special import LOG_2PI, gamma_volume, half_gamma_volume, softplus
from codelength.numerics.volumes import chi_square_regret

# Towards an infinite mean the integrand falls only as the square root of 1/mean.
_DRIFT_GRID = Grid(step=0.25, left=35, right=25, stretch=1.5)
_FIRST_DRIFT_GRID = _DRIFT_GRID._replace(refine=False)
_PREDICTIVE_GRID = Grid(step=0.4, left=23, right=12, stretch=2.0, tolerance=3e-3)
# Where the start lies on the softplus of `_DriftAndShape`, and how soon its tail is shortened.
_ORIGIN, _BEND = 3.0, 0.025
_ROOT = np.log1p(np.exp(_ORIGIN))


def _dispersion(statistics: Statistics) -> Floats:
    """mean/shape at the uncensored fit: the squared coefficient of variation."""
    return statistics.gaps[0] * statistics.centre


def _law_at(statistics: Statistics, drift: Floats, surplus: Floats | float) -> InverseGaussianLaw:
    """`drift` is log(x̄/mean), and `surplus` the log of the shape over its best at that mean."""
    excess = np.expm1(drift)
    precision = np.exp(surplus) / (_dispersion(statistics) + excess * excess)
    return InverseGaussianLaw(statistics.centre, excess, precision)


class _DriftAndShape(Parametrisation):
    """√(1/mean), in which the prior is flat, and the log of the shape.

    The first is bent away from 0, so that an infinite mean lies at the end of a short tail.
    """

    def __init__(self, pooled: Statistics) -> None:
        self.pooled = pooled
        self.stride = np.minimum(np.sqrt(_dispersion(pooled)), 1.0) * _ORIGIN / 2

    def _shift(self, outer: Floats) -> Floats:
        """√(1/mean) is in proportion to the softplus of `_ORIGIN` plus this."""
        move = self.stride * outer
        return move - _BEND * np.expm1(-move)

    def _drift(self, shift: Floats) -> Floats:
        near = np.log1p(np.log1p(special.expit(_ORIGIN) * np.expm1(shift)) / _ROOT)
        far = np.log(softplus(_ORIGIN + shift) / _ROOT)
        drift: Floats = 2 * np.where(np.abs(shift) < 1, near, far)
        return drift

    def member(self, *at: Floats) -> tuple[Params, Law]:
        law = _law_at(self.pooled, self._drift(self._shift(at[0])), at[1])
        return {"mean": law.mean(), "shape": law.precision * law.unit}, law

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        shift, bend = self._shift(at[0]), _BEND * np.exp(-self.stride * at[0])
        log_stride: Floats = np.log(2 * self.stride / _ROOT * (1 + bend))
        over_drift = log_stride - softplus(-_ORIGIN - shift)
        if predictive:
            return over_drift
        best = _law_at(self.pooled, self._drift(shift), np.zeros(1)).precision
        jeffreys: Floats = over_drift + (np.log(best / 2) + at[1]) / 2
        return jeffreys


class InverseGaussian(ExponentialFamily):
    """The inverse Gaussian family, by mean and shape; its variance is mean³/shape.

    h = 1/√(2πx³), T = (x, 1/x) and η = (−shape/2mean², −shape/2).
    """

    title = "inverse_gaussian"
    mean, shape = Positive(), Positive()
    support = POSITIVE
    unbounded_reason = "it has no finite fit: the likelihood keeps rising as its mean grows"
    domain = (-np.inf, 0.0)
    regret_reach = np.inf
    takes_ranges = True

    def log_base(self, x: Floats) -> Floats:
        return -LOG_2PI / 2 - 1.5 * np.log(x)

    def sufficient(self, x: Floats) -> Floats:
        return vector(x, 1 / x)

    def log_partition(self, eta: Floats) -> Floats:
        log_total: Floats = -2 * np.sqrt(eta[..., 0] * eta[..., 1]) - 0.5 * np.log(-2 * eta[..., 1])
        return log_total

    def to_natural(self, **params: Floats) -> Floats:
        return -vector(params["shape"] / params["mean"] ** 2, params["shape"]) / 2

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"mean": np.sqrt(eta[..., 1] / eta[..., 0]), "shape": -2 * eta[..., 1]}

    def to_mean(self, eta: Floats) -> Floats:
        mean, shape = self.from_natural(eta).values()
        return vector(mean, 1 / mean + 1 / shape)

    def from_mean(self, mean: Floats) -> Floats:
        return self.to_natural(mean=mean[..., 0], shape=1 / (mean[..., 1] - 1 / mean[..., 0]))

    def fisher(self, eta: Floats) -> Floats:
        mean, shape = self.from_natural(eta).values()
        return symmetric(mean**3 / shape, -mean / shape, (1 / mean + 2 / shape) / shape)

    def mean_log_base(self, eta: Floats) -> Floats:
        mean, shape = self.from_natural(eta).values()
        return self.log_base(mean) + 1.5 * scaled_e1(2 * shape / mean)

    def regret(self, given: Statistics, count: Floats) -> Floats:
        # The new values' mean and reciprocal gap are independent, and the gap integrates out.
        m, dispersion = given.n, _dispersion(given)

        def log_integrand(t: Floats) -> Floats:
            """Over the log of the new values' mean, in units of the old."""
            apart = -np.expm1(-t) * np.expm1(t) / (np.exp(t) + m / count)
            log_height: Floats = -t / 2 - (m + 1) / 2 * np.log1p(apart / dispersion)
            return log_height

        scale = np.minimum(np.sqrt(dispersion * (1 / m + 1 / count)), 1.0)
        grid = _DRIFT_GRID._replace(left=30, right=36, tolerance=1e-5)
        over_mean = integrate(log_integrand, np.zeros(1), scale, grid).log_total
        sizes = half_gamma_volume(m / 2) - gamma_volume((m + count) / 2)
        return over_mean + sizes + 0.5 * np.log(count / (np.pi * m * dispersion))

    def range_regret(self, n: Floats, ranges: Ranges) -> Floats:
        area = 4 * np.ptp(ranges["mean"] ** -0.5) * np.ptp(ranges["shape"] ** 0.5)
        regret: Floats = chi_square_regret(n) + np.log(area)
        return regret

    def law(self, **params: Floats) -> Law:
        return InverseGaussianLaw(params["mean"], np.zeros(()), params["shape"] / params["mean"])

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().invgauss(params["mean"] / params["shape"], scale=params["shape"])

    def statistics(self, points: Points) -> Statistics:
        mean = points.mean
        deviations = points.values - mean
        reciprocal_gap = points.average(deviations / mean * (deviations / points.values)) / mean
        return Statistics(points.n, mean, (reciprocal_gap, points.log_gap))

    def spread_cost(self, gaps: Sequence[Floats], params: Params) -> Floats:
        return params["shape"] * gaps[0] / 2 - 1.5 * gaps[1]

    def log_prior(self, mean: Floats, shape: Floats, *, predictive: bool) -> Floats:
        return -1.5 * np.log(mean) - (np.log(shape) if predictive else np.log(2 * shape) / 2)

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        return _DriftAndShape(self.pooled(batch))

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, (reciprocal_gap, log_gap) = batch.statistics(self)
        params = {"mean": mean, "shape": 1 / reciprocal_gap}
        cost = 0.5 * (np.log(reciprocal_gap) + (LOG_2PI + 1)) + 1.5 * (np.log(mean) - log_gap)
        return Estimate(params, -n * cost, self.law(**params))

    @staticmethod
    def drift_rule(dispersion: Floats, size: Floats, grid: Grid) -> Rule:
        """Over log(x̄/mean), with the shape integrated out."""
        power = size + 1
        excess = dispersion / (power + np.sqrt(power * power + (power + size) * dispersion))
        bend = power * (1 + excess) * (1 + 2 * excess) / (dispersion + excess**2) - 0.5 / power

        def log_integrand(t: Floats) -> Floats:
            log_height: Floats = 0.5 * (t - power * np.log1p(np.expm1(t) ** 2 / dispersion))
            return log_height

        # A wide peak ends in a wall on its right, which sets the spacing.
        return integrate(log_integrand, np.log1p(excess), np.minimum(bend**-0.5, 0.6), grid)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        dispersion = _dispersion(batch.statistics(self))
        over_drift = self.drift_rule(dispersion, size, _FIRST_DRIFT_GRID).log_total
        if anywhere(hard := np.isnan(over_drift)):
            # The few integrals that need a finer rule get it on their own.
            dispersions = np.broadcast_to(dispersion, hard.shape)[hard]
            over_drift[hard] = self.drift_rule(dispersions, size[hard], _DRIFT_GRID).log_total
        return over_drift + half_gamma_volume(size / 2) - 0.5 * np.log(size * dispersion)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        # As for the normal, the prior has 1/shape in place of Jeffreys' 1/√shape.
        statistics = batch.statistics(self)
        rule = self.drift_rule(_dispersion(statistics), batch.n - 1, _PREDICTIVE_GRID)
        weights, drift = heaviest(rule.weights, rule.nodes)
        components = UnknownShapeLaw(**vars(_law_at(statistics, drift, 0.0)), evidence=batch.n / 2)
        return Mixture(components, weights, estimate.law)

    def limits(
        self, batch: Batch, estimate: Estimate, quantity: Quantity, tail: float
    ) -> Floats | None:
        """Chhikara and Folks's. The mean has no upper limit if the values are too dispersed."""
        n, (mean, shape) = batch.n, estimate.params.values()
        if quantity.name == "shape":
            return shape * chi_square_limits((n - 1) / 2, tail) * (n - 1) / n
        reach = -special.stdtrit(n - 1, tail) * np.sqrt(mean / shape / (n - 1))
        return None if quantity.share else mean / np.array([1 + reach, np.maximum(1 - reach, 0.0)])

    def posterior_grid(self, batch: Batch, estimate: Estimate) -> Params:
        n, mean = batch.n, estimate.params["mean"]
        dispersion = mean / estimate.params["shape"]
        drift = quantiles(self.drift_rule(dispersion, n - 1, SCORES_GRID), OUTER)
        shape = mean / (dispersion + np.expm1(drift) ** 2) * gamma_quantiles(n / 2)
        return {"mean": mean * np.exp(-drift), "shape": shape}
