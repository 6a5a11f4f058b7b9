"""The gamma family, with its shape free or known."""

from collections.abc import Sequence

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import POSITIVE
from codelength.distributions.compound import Mixture
from codelength.distributions.gamma import BetaPrimeLaw, GammaLaw
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import Estimate, log_statistics
from codelength.families.base.exponential_family import ExponentialFamily, symmetric, vector
from codelength.families.base.family import Family, Known
from codelength.families.base.link import Link
from codelength.families.base.parameters import Positive
from codelength.families.base.parametrisation import Parametrisation, Params
from codelength.families.base.scale import ScaleFamily
from codelength.families.base.series_form import SeriesForm
from codelength.numerics.arrays import Floats, anywhere
from codelength.numerics.deferred import special
from codelength.numerics.quadrature import (
    GAUSSIAN_SIZE,
    POSTERIOR_GRID,
    Grid,
    Rule,
    heaviest,
    integrate,
    tempered,
)
from codelength.numerics.scores import SCORES_GRID, gamma_quantiles, posterior_quantiles
from codelength.numerics.special import (
    digamma_gap,
    gamma_volume,
    joining_gap,
    plain_gamma_volume,
    trigamma_gap,
)

# After few values, the chance of a far one falls only as a power of its log.
STEP_GRID = Grid(step=0.25, left=28, right=28, stretch=1.5, tolerance=1e-5)


def matching_shape(log_gap: Floats) -> Floats:
    """The shape α with log α − ψ(α) = `log_gap`."""
    # The start is within 1.5%, and the equation is nearly linear in 1/α.
    gap = log_gap[0] if log_gap.size == 1 else log_gap
    root = np.sqrt((gap - 3) ** 2 + 24 * gap)
    shape = 2 / (gap * (1 + (18 + gap) / (root + 3)))
    for _ in range(2):
        shape = shape / (1 + (gap - digamma_gap(shape)) / (shape * trigamma_gap(shape)))
    return np.reshape(shape, log_gap.shape)


def _log_shape_prior(shape: Floats, predictive: bool) -> Floats:
    """Over log α. Jeffreys' is √(α·ψ′(α) − 1) over α; the one that predicts has √α less."""
    information = shape * shape * trigamma_gap(shape)
    return 0.5 * np.log(information if predictive else information * shape)


class ShapeAndMean(Parametrisation):
    """The logs of both. At a small shape, the rate itself would underflow."""

    def __init__(self, pooled: Statistics) -> None:
        self.mean, self.shape = pooled.centre, matching_shape(pooled.gaps[0])

    def _shape_and_stride(self, outer: Floats) -> tuple[Floats, Floats]:
        shape = self.shape * np.exp(outer)
        return shape, (1 / shape + 1 / np.sqrt(shape) + 1 / np.sqrt(self.shape)) / 2

    def member(self, *at: Floats) -> tuple[Params, Law]:
        shape, stride = self._shape_and_stride(at[0])
        law = GammaLaw(shape, self.mean, stride * at[1])
        return {"shape": shape, "rate": shape / law.mean()}, law

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        shape, stride = self._shape_and_stride(at[0])
        return _log_shape_prior(shape, predictive) + np.log(stride)


def _log_likelihood(statistics: Statistics, shape: Floats) -> Floats:
    """At the best rate."""
    n, mean, (log_gap,) = statistics
    return -n * (gamma_volume(shape) + np.log(mean) + (shape - 1) * log_gap)


class Gamma(ExponentialFamily):
    """The gamma family, by shape and rate. `Gamma(shape=2)` fixes the shape.

    h = 1, T = (log x, x) and η = (shape − 1, −rate).
    """

    title, support = "gamma", POSITIVE
    shape, rate = Positive(), Positive()
    link = Link("log", "rate", "shape", -2.0)
    series_form = SeriesForm("gamma")
    domain = ((-1.0, -np.inf), (np.inf, 0.0))
    regret_reach = 1

    def fixing(self, **known: float) -> Family:
        return KnownShapeGamma(**known) if "shape" in known else super().fixing(**known)

    def linked(self, level: Floats, spread: Floats) -> Params:
        return {"shape": spread**-2, "rate": np.exp(-level) * spread**-2}

    def law(self, **params: Floats) -> Law:
        return GammaLaw(params["shape"], params["shape"] / params["rate"])

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().gamma(params["shape"], scale=1 / params["rate"])

    def log_prior(self, shape: Floats, rate: Floats, *, predictive: bool) -> Floats:
        return _log_shape_prior(shape, predictive) - np.log(shape * rate)

    def strides(self, **params: Floats) -> Params:
        return {"rate": 1 / np.sqrt(params["shape"])}

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        return ShapeAndMean(self.pooled(batch))

    def statistics(self, points: Points) -> Statistics:
        return log_statistics(points)

    def spread_cost(self, gaps: Sequence[Floats], params: Params) -> Floats:
        return (params["shape"] - 1) * gaps[0]

    def log_base(self, x: Floats) -> Floats:
        return np.zeros_like(x)

    def sufficient(self, x: Floats) -> Floats:
        return vector(np.log(x), x)

    def log_partition(self, eta: Floats) -> Floats:
        shape, rate = self.from_natural(eta).values()
        return special.gammaln(shape) - shape * np.log(rate)

    def to_natural(self, **params: Floats) -> Floats:
        return vector(params["shape"] - 1, -params["rate"])

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"shape": eta[..., 0] + 1, "rate": -eta[..., 1]}

    def to_mean(self, eta: Floats) -> Floats:
        shape, rate = self.from_natural(eta).values()
        return vector(special.digamma(shape) - np.log(rate), shape / rate)

    def from_mean(self, mean: Floats) -> Floats:
        log_gap = np.log(mean[..., 1]) - mean[..., 0]
        shape = matching_shape(log_gap.ravel()).reshape(log_gap.shape)
        return self.to_natural(shape=shape, rate=shape / mean[..., 1])

    def fisher(self, eta: Floats) -> Floats:
        shape, rate = self.from_natural(eta).values()
        return symmetric(special.zeta(2.0, shape), 1 / rate, shape / rate**2)

    def mean_log(self, eta: Floats) -> Floats:
        """E[log x]."""
        return self.to_mean(eta)[..., 0]

    def regret(self, given: Statistics, count: Floats) -> Floats:
        n, _, (log_gap,) = given

        def cost(log_gap: Floats) -> Floats:
            shape = matching_shape(log_gap)
            return gamma_volume(shape) + shape * log_gap

        def log_integrand(ratio: Floats) -> Floats:
            """Over the log of the new value's ratio to the old mean."""
            pooled = (n * log_gap + joining_gap(n, ratio)) / (n + 1)
            return before - (n + 1) * cost(pooled)

        before = n * cost(log_gap)
        scale = np.sqrt(2 * np.minimum(log_gap, 1.0))
        return integrate(log_integrand, np.zeros(1), scale, STEP_GRID).log_total

    def estimate(self, batch: Batch) -> Estimate:
        _, mean, (log_gap,) = batch.statistics(self)
        shape = matching_shape(log_gap)
        params = {"shape": shape, "rate": shape / mean}
        return Estimate(
            params, _log_likelihood(batch.statistics(self), shape), GammaLaw(shape, mean)
        )

    def shape_rule(
        self, batch: Batch, estimate: Estimate, size: Floats, grid: Grid, predictive: bool = False
    ) -> Rule:
        """Over log(α/α̂), with the rate integrated out."""
        best, log_gap = estimate.params["shape"], batch.statistics(self).gaps[0]
        volume = gamma_volume if anywhere(size * best > 1e5) else plain_gamma_volume
        least_cost = volume(best) + best * log_gap

        def log_integrand(t: Floats) -> Floats:
            shape = best * np.exp(t)
            profile = least_cost - volume(shape) - shape * log_gap
            return size * profile + volume(size * shape) + _log_shape_prior(shape, predictive)

        # The information in log α falls from 1 to ½ as α grows, and a small size skews the peak.
        scale = np.sqrt((2 - 1 / (1 + best * 2)) / (size + 2))
        return integrate(log_integrand, np.zeros(1), scale, grid)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return tempered(lambda size, grid: self.shape_rule(batch, estimate, size, grid), size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        size = np.minimum(batch.n, GAUSSIAN_SIZE)
        rule = self.shape_rule(batch, estimate, size, POSTERIOR_GRID, predictive=True)
        weights, t = heaviest(rule.weights, rule.nodes)
        shapes = estimate.params["shape"] * np.exp(t)
        components = BetaPrimeLaw(shapes, batch.n, batch.statistics(self).centre)
        return Mixture(components, weights, estimate.law)

    def posterior_grid(self, batch: Batch, estimate: Estimate) -> Params:
        n = batch.n
        rule = self.shape_rule(batch, estimate, np.minimum(n, GAUSSIAN_SIZE), SCORES_GRID, True)
        shape = estimate.params["shape"] * np.exp(posterior_quantiles(rule, n))
        rate = shape / batch.statistics(self).centre
        return {"shape": shape, "rate": rate * gamma_quantiles(n * shape)}


class KnownShapeGamma(ScaleFamily, Known):
    """h = x^(shape − 1)/Γ(shape), T = x and η = −rate."""

    def __init__(self, shape: float) -> None:
        super().__init__(Gamma(), shape=shape)
        self.shape = shape
        self.series_form = SeriesForm("gamma", self.shape)

    def log_base(self, x: Floats) -> Floats:
        return (self.shape - 1) * np.log(x) - special.gammaln(self.shape)

    def statistics(self, points: Points) -> Statistics:
        return log_statistics(points)

    def spread_cost(self, gaps: Sequence[Floats], params: Params) -> Floats:
        return (self.shape - 1) * gaps[0]

    def mean_log_base(self, eta: Floats) -> Floats:
        return (self.shape - 1) * self.mean_log(eta) - special.gammaln(self.shape)

    def estimate(self, batch: Batch) -> Estimate:
        shape, mean = np.full(1, self.known["shape"]), batch.statistics(self).centre
        log_likelihood = _log_likelihood(batch.statistics(self), shape)
        return Estimate({"rate": shape / mean}, log_likelihood, GammaLaw(shape, mean))

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        shape = np.full_like(batch.n, self.known["shape"])
        return BetaPrimeLaw(shape, batch.n, batch.statistics(self).centre)

    def log_step(self, past: Statistics, after: Statistics, x: Floats, plugin: bool) -> Floats:
        if self.shape < 1e3:
            return super().log_step(past, after, x, plugin)
        # At a large shape the quick form cancels.
        shape, (n, mean, _) = np.asarray(self.shape), past
        return (GammaLaw(shape, mean) if plugin else BetaPrimeLaw(shape, n, mean)).log_density(x)
