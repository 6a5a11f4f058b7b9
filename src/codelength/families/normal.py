"""The normal family, with both parameters free or one of them known."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import REAL
from codelength.distributions.law import Law
from codelength.distributions.normal import NormalLaw, StudentLaw
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.exponential_family import ExponentialFamily, Ranges, symmetric, vector
from codelength.families.base.family import Family, Known
from codelength.families.base.limits import chi_square_limits
from codelength.families.base.link import Link
from codelength.families.base.parameters import Positive, Real
from codelength.families.base.parametrisation import Parametrisation, Params, SpreadAndShift
from codelength.families.base.quantity import Quantity
from codelength.families.base.scale import ScaleFamily
from codelength.families.base.series_form import SeriesForm
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.scores import INNER, OUTER, gamma_quantiles
from codelength.numerics.special import LOG_2PI, gamma_volume
from codelength.numerics.volumes import chi_square_regret, wishart_volume


class _NormalBase(ExponentialFamily):
    support = REAL
    order_free = takes_ranges = predictive_has_mean = True
    regret_reach = np.inf

    def spread_cost(self, gaps: Sequence[Floats], params: Params) -> Floats:
        return gaps[0] / (2 * params.get("sd", self.known.get("sd", 1.0)) ** 2)

    def statistics(self, points: Points) -> Statistics:
        deviations = points.values - points.mean
        deviations *= deviations
        return Statistics(points.n, points.mean, (points.average(deviations),))

    def added_gaps(self, past: Statistics, centres: Floats, weights: Floats) -> list[Floats]:
        added = centres - past.centre
        added *= added
        added *= past.n * weights / (past.n + weights)
        return [added]


def _fitted_log_likelihood(n: Floats, variance: Floats) -> Floats:
    return -0.5 * n * (np.log(variance) + (LOG_2PI + 1))


def _member(centre: Floats, shift: Floats, sd: Floats) -> tuple[Params, Law]:
    return {"mean": centre + shift, "sd": sd}, NormalLaw(centre, sd, shift)


def _snml_law(past: Statistics) -> StudentLaw:
    n, mean, (variance,) = past
    return StudentLaw(n, mean, np.sqrt(variance + variance / n))


class Normal(_NormalBase):
    """The normal family. `Normal(mean=0)` and `Normal(sd=1)` fix one parameter.

    h = 1/√2π, T = (x, x²) and η = (mean/sd², −1/2sd²).
    """

    title = "normal"
    mean, sd = Real(), Positive()
    link = Link("identity", "mean", "sd")
    series_form = SeriesForm("normal")
    domain = (-np.inf, (np.inf, 0.0))

    def fixing(self, **known: float) -> Family:
        return KnownMeanNormal(**known) if "mean" in known else KnownSdNormal(**known)

    def linked(self, level: Floats, spread: Floats) -> Params:
        return {"mean": level, "sd": spread}

    def law(self, **params: Floats) -> Law:
        return NormalLaw(params["mean"], params["sd"])

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().norm(params["mean"], params["sd"])

    def log_prior(self, mean: Floats, sd: Floats, *, predictive: bool) -> Floats:
        return -np.log(sd) if predictive else np.log(2) / 2 - 2 * np.log(sd)

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        _, mean, (variance,) = self.pooled(batch)
        return SpreadAndShift(partial(_member, mean), np.sqrt(variance), 2.0)

    def strides(self, **params: Floats) -> Params:
        return {"mean": params["sd"]}

    def log_base(self, x: Floats) -> Floats:
        return np.full_like(x, -LOG_2PI / 2)

    def sufficient(self, x: Floats) -> Floats:
        return vector(x, x * x)

    def log_partition(self, eta: Floats) -> Floats:
        return -(eta[..., 0] ** 2) / (4 * eta[..., 1]) - 0.5 * np.log(-2 * eta[..., 1])

    def to_natural(self, **params: Floats) -> Floats:
        return vector(params["mean"] / params["sd"] ** 2, -0.5 / params["sd"] ** 2)

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"mean": -eta[..., 0] / (2 * eta[..., 1]), "sd": (-2 * eta[..., 1]) ** -0.5}

    def to_mean(self, eta: Floats) -> Floats:
        mean, sd = self.from_natural(eta).values()
        return vector(mean, mean * mean + sd * sd)

    def from_mean(self, mean: Floats) -> Floats:
        return self.to_natural(mean=mean[..., 0], sd=np.sqrt(mean[..., 1] - mean[..., 0] ** 2))

    def fisher(self, eta: Floats) -> Floats:
        mean, sd = self.from_natural(eta).values()
        return symmetric(sd**2, 2 * mean * sd**2, 2 * sd**2 * (sd**2 + 2 * mean**2))

    def entropy(self, eta: Floats) -> Floats:
        return np.log(self.from_natural(self.checked(eta))["sd"]) + (LOG_2PI + 1) / 2

    def conjugate_volume(self, mean: Floats, size: Floats) -> Floats:
        return wishart_volume(size, np.log(mean[..., 1] - mean[..., 0] ** 2), 1)

    def range_regret(self, n: Floats, ranges: Ranges) -> Floats:
        log_area: float = np.log(2 * np.ptp(ranges["mean"]) * np.ptp(1 / ranges["sd"]))
        return chi_square_regret(n) + log_area

    def snml_predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return _snml_law(batch.statistics(self))

    def log_step(self, past: Statistics, after: Statistics, x: Floats, plugin: bool) -> Floats:
        return super().log_step(past, after, x, True) if plugin else _snml_law(past).log_density(x)

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, (variance,) = batch.statistics(self)
        sd = np.sqrt(variance)
        params = {"mean": mean, "sd": sd}
        return Estimate(params, _fitted_log_likelihood(n, variance), NormalLaw(mean, sd))

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return gamma_volume(size / 2) + 0.5 * np.log(np.pi / size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        # The prior is 1/sd, not Jeffreys' 1/sd², whose limits are too narrow.
        n, params = batch.n, estimate.params
        return StudentLaw(n - 1, params["mean"], params["sd"] * np.sqrt((n + 1) / (n - 1)))

    def limits(
        self, batch: Batch, estimate: Estimate, quantity: Quantity, tail: float
    ) -> Floats | None:
        n, (mean, sd) = batch.n, estimate.params.values()
        if quantity.name == "sd":
            return sd * np.sqrt(n / (n - 1) / chi_square_limits((n - 1) / 2, tail)[::-1])
        # Past this size the non-central t is slow and no better than the grid.
        if n.max() > 1e4:
            return None
        sizes, places = np.unique(n, return_inverse=True)
        chances = np.array([[tail], [1 - tail]])
        if quantity.share in (None, 0.5):
            t = special.stdtrit(sizes - 1, chances)
        else:
            t = special.nctdtrit(sizes - 1, special.ndtri(quantity.share) * np.sqrt(sizes), chances)
        return None if np.isnan(t).any() else mean + t[:, places] * sd / np.sqrt(n - 1)

    def posterior_grid(self, batch: Batch, estimate: Estimate) -> Params:
        n, params = batch.n, estimate.params
        sd = params["sd"] * np.sqrt(n / (n - 1) / gamma_quantiles((n - 1) / 2, OUTER))
        return {"mean": params["mean"] + INNER * sd / np.sqrt(n), "sd": sd}


class KnownMeanNormal(_NormalBase, ScaleFamily, Known):
    """h = 1/√π, T = (x − mean)² and η = −1/2sd²."""

    shape, power = 0.5, -2.0
    unbounded_reason = "every value equals the known mean, so the sd would be 0"

    def __init__(self, mean: float) -> None:
        super().__init__(Normal(), mean=mean)
        self.series_form = SeriesForm("normal", mean=self.known["mean"])

    def log_base(self, x: Floats) -> Floats:
        return np.full_like(x, -np.log(np.pi) / 2)

    def sufficient(self, x: Floats) -> Floats:
        return (x - self.known["mean"]) ** 2

    def to_natural(self, **params: Floats) -> Floats:
        return -0.5 / params["sd"] ** 2

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"sd": (-2 * eta) ** -0.5}

    def estimate(self, batch: Batch) -> Estimate:
        n, centre, (variance,) = batch.statistics(self)
        mean = self.known["mean"]
        variance = variance + (centre - mean) ** 2
        params = {"sd": np.sqrt(variance)}
        constant = (batch.extent.least == mean) & (batch.extent.greatest == mean)
        return Estimate(params, _fitted_log_likelihood(n, variance), self.law(**params), constant)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return StudentLaw(batch.n, np.full_like(batch.n, self.known["mean"]), estimate.params["sd"])


class KnownSdNormal(_NormalBase, Known):
    """h is the density at mean 0, T = x and η = mean/sd²."""

    def __init__(self, sd: float) -> None:
        super().__init__(Normal(), sd=sd)
        self.sd = sd
        self.series_form = SeriesForm("normal", self.sd)

    def log_base(self, x: Floats) -> Floats:
        return self.law(mean=np.zeros(())).log_density(x)

    def sufficient(self, x: Floats) -> Floats:
        return x

    def log_partition(self, eta: Floats) -> Floats:
        return (self.sd * eta) ** 2 / 2

    def to_natural(self, **params: Floats) -> Floats:
        return self.from_mean(params["mean"])

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"mean": self.to_mean(eta)}

    def to_mean(self, eta: Floats) -> Floats:
        return eta * self.sd**2

    def from_mean(self, mean: Floats) -> Floats:
        return mean / self.sd**2

    def derivative(self, eta: Floats, order: int) -> Floats:
        return self.to_mean(eta) if order == 1 else 0 * eta + (order == 2) * self.sd**2

    def divergence(self, mean: Floats, other: Floats) -> Floats:
        return ((mean - other) / self.sd) ** 2 / 2

    def entropy(self, eta: Floats) -> Floats:
        entropy: Floats = 0 * self.checked(eta) + np.log(self.sd) + (LOG_2PI + 1) / 2
        return entropy

    def conjugate_volume(self, mean: Floats, size: Floats) -> Floats:
        volume: Floats = 0.5 * np.log(2 * np.pi / size) - np.log(self.sd)
        return volume

    def range_regret(self, n: Floats, ranges: Ranges) -> Floats:
        regret: Floats = np.log(np.ptp(ranges["mean"]) / self.sd) + 0.5 * (np.log(n) - LOG_2PI)
        return regret

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, (variance,) = batch.statistics(self)
        law = self.law(mean=mean)
        log_likelihood = n * (law.log_density(mean) - variance / (2 * self.known["sd"] ** 2))
        return Estimate({"mean": mean}, log_likelihood, law)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return 0.5 * np.log(2 * np.pi / size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        return NormalLaw(estimate.params["mean"], self.known["sd"] * np.sqrt(1 + 1 / batch.n))

    def log_prior(self, mean: Floats, *, predictive: bool) -> float:
        return -float(np.log(self.sd))

    def parameter_limits(self, n: Floats, best: Floats, tail: float) -> Floats:
        limits: Floats = best + special.ndtri(np.array([[tail], [1 - tail]])) * self.sd / np.sqrt(n)
        return limits

    def first_statistics(self, batch: Batch, plugin: bool) -> Statistics:
        return super().first_statistics(batch, plugin)._replace(gaps=())

    def log_step(self, past: Statistics, after: Statistics, x: Floats, plugin: bool) -> Floats:
        sd = self.fixed["sd"] if plugin else self.sd * np.sqrt(after.n / past.n)
        return NormalLaw(past.centre, sd).log_density(x)
