"""The negative binomial family, which is an exponential family only once its size is fixed."""

from dataclasses import dataclass

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import COUNTS
from codelength.distributions.compound import Mixture
from codelength.distributions.counts import NegativeBinomialLaw, negative_binomial_peak
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import ClosedForms, Estimate
from codelength.families.base.counting import CountFamily, density_gap
from codelength.families.base.family import Family, Known
from codelength.families.base.limits import chance_limits
from codelength.families.base.link import Link
from codelength.families.base.parameters import Positive
from codelength.families.base.parametrisation import Parametrisation, Params
from codelength.families.base.series_form import SeriesForm
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.numerics.quadrature import (
    ALONE,
    GAUSSIAN_SIZE,
    POSTERIOR_GRID,
    Grid,
    Rule,
    flattened,
    heaviest,
    integrate,
    scaled_up,
)
from codelength.numerics.scores import INNER, SCORES_GRID, posterior_quantiles
from codelength.numerics.search import peak
from codelength.numerics.special import exp_gap, gamma_volume, half_gamma_volume, joining_gap

# The integrand over the log of the size has a plateau, and then tails as slow as e^(t/2).
_SIZE_GRID = Grid(step=0.26, left=31, right=32, stretch=2.5)
# At a tiny size, most counts are 0 even at this mean. One that overflowed would make none so.
_MOST_LOG_MEAN = 500.0


def volume_at_size(size: Floats, mean: Floats, count: Floats) -> Floats:
    """The log volume over the mean, for `count` values of a known size."""
    ends = gamma_volume(count * size) + half_gamma_volume(count * mean)
    return 0.5 * np.log(size) + ends - half_gamma_volume(count * (size + mean))


def _mean_rule(
    size: Floats, mean: Floats, n: Floats, grid: Grid, log_weights: Floats | None = None
) -> Rule:
    """Jeffreys' posterior over the log of the mean, at one size or at weighted sizes."""
    a, b = n * size, n * mean + 0.5
    centre = np.log(b / n) + np.zeros_like(a)
    log_height = gamma_volume(a + b) - gamma_volume(a) - gamma_volume(b)
    if log_weights is not None:
        log_height = log_height + log_weights

    def log_posterior(log_mean: Floats) -> Floats:
        return log_height - b * joining_gap(a / b, log_mean - centre)

    scale = np.minimum(np.sqrt(1 / a + 1 / b), 2.0)
    return integrate(
        log_posterior, centre, scale, grid, whole=None if log_weights is None else ALONE
    )


def _log_size_prior(size: Floats, sample_mean: Floats, predictive: bool) -> Floats:
    """Over log(size)."""
    prior = -np.log1p(1 / size) - np.log1p(size / sample_mean)
    # As for the gamma, limits hold better without the √size of the mean's prior.
    return prior + 0.5 * np.log(1 / size + 1 / sample_mean) if predictive else prior


def _log_mean_prior(mean: Floats, size: Floats) -> Floats:
    return -0.5 * np.log(mean * (1 + mean / size))


class _SizeAndMean(Parametrisation):
    """The logs of both. With an `exposure`, the data are rates and it is their mean exposure."""

    def __init__(self, data: Points, exposure: Floats | float = 1.0) -> None:
        self.mean, self.exposure = data.mean * exposure, exposure
        excess = np.maximum((data.sd * exposure) ** 2 / self.mean - 1, 0.2)
        self.size = self.mean / excess

    def _stride(self, outer: Floats) -> Floats:
        return np.sqrt(1 / (1 + self.mean) + np.exp(-outer) / self.size)

    def member(self, *at: Floats) -> tuple[Params, Law]:
        mean, size = self.mean * np.exp(at[1] * self._stride(at[0])), self.size * np.exp(at[0])
        mean = mean / self.exposure
        return {"mean": mean, "size": size}, NegativeBinomialLaw(mean, size)

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        mean, size = self.params(*at).values()
        mean = mean * self.exposure
        over_mean = _log_mean_prior(mean, size) + np.log(mean * self._stride(at[0]))
        return over_mean + _log_size_prior(size, self.mean, predictive)


@dataclass(kw_only=True)
class _SizeEstimate(Estimate):
    width: Floats
    """That of the profile likelihood over log(size), for one value."""


class NegativeBinomial(ClosedForms):
    """Counts with variance mean + mean²/size. `NegativeBinomial(size=3)` fixes the size.

    The prior is Jeffreys' for the mean at each size. For the size it is flat in log(size) between
    1 and the sample mean, as the gamma's is for its shape: x̄/((1 + size)·(x̄ + size)).
    """

    title, support = "negative_binomial", COUNTS
    mean, size = Positive(), Positive()
    link = Link("log", "mean", "size", -2.0)
    series_form = SeriesForm("negative_binomial")
    needs_values = True
    unbounded_reason = "it has no finite fit: the counts vary no more than a Poisson's would"
    predicts_unbounded = True
    not_jeffreys = "its prior on the size is not Jeffreys', which has no closed form"

    def fixing(self, **known: float) -> Family:
        return KnownSizeNegativeBinomial(**known) if "size" in known else super().fixing(**known)

    def linked(self, level: Floats, spread: Floats) -> Params:
        return {"mean": np.exp(level), "size": spread**-2}

    def law(self, **params: Floats) -> Law:
        return NegativeBinomialLaw(params["mean"], params["size"])

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().nbinom(params["size"], 1 / (1 + params["mean"] / params["size"]))

    def start(self, data: Points) -> Params:
        return _SizeAndMean(data).params(np.zeros(1), np.zeros(1))

    def log_prior(self, mean: Floats, size: Floats, *, predictive: bool) -> Floats:
        return _log_mean_prior(mean, size) + _log_size_prior(size, mean, False) - np.log(size)

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        return _SizeAndMean(data, batch.opportunities() / batch.n)

    @staticmethod
    def _profile(events: Points, log_size: Floats) -> Floats:
        def term(log_size: Floats) -> Floats:
            return NegativeBinomialLaw(events.mean, np.exp(log_size)).log_density(events.values)

        return events.total_at(term, log_size) / events.n

    def estimate(self, batch: Batch) -> Estimate:
        events = batch.events
        mean = events.mean
        # The variance's excess over a Poisson's, as a share of it.
        excess = events.average((events.values - mean) ** 2) / mean - 1
        unbounded = ~(excess > 1e-9)
        start = np.log(mean / np.maximum(excess, 1e-9))
        # Where the profile is too flat for finite differences, the moments' answer is as good.
        flat = ~(excess > 1e-3)

        def profile(log_size: Floats) -> Floats:
            return np.where(flat, -((log_size - start) ** 2), self._profile(events, log_size))

        found = peak(profile, start)
        height = self._profile(events, found.at) if flat.any() else found.height
        params = {"mean": mean, "size": np.exp(found.at)}
        width = np.where(flat, 1 / np.maximum(excess, 1e-9), found.width)
        return _SizeEstimate(params, batch.n * height, self.law(**params), unbounded, width=width)

    def size_rule(
        self, batch: Batch, estimate: Estimate, count: Floats, grid: Grid, predictive: bool = False
    ) -> Rule:
        """Over the log of the size, with the mean integrated out."""
        mean, height = estimate.params["mean"], estimate.log_likelihood / batch.n

        def log_integrand(log_size: Floats) -> Floats:
            size = np.exp(log_size)
            prior = _log_size_prior(size, mean, predictive)
            fit = count * (self._profile(batch.events, log_size) - height)
            return fit + volume_at_size(size, mean, count) + prior

        # Near the Poisson limit the mass lies where an excess variance could just be seen.
        centre = np.log(np.minimum(estimate.params["size"], mean * np.sqrt(count / 2)))
        assert isinstance(estimate, _SizeEstimate)
        scale = np.minimum(estimate.width / np.sqrt(count), 1.0)
        return integrate(log_integrand, centre, scale, grid)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return scaled_up(lambda n: self.size_rule(batch, estimate, n, _SIZE_GRID).log_total, size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        n = np.minimum(batch.n, GAUSSIAN_SIZE)
        grid = POSTERIOR_GRID._replace(stretch=4.0, tolerance=3e-3, most_nodes=100)
        sizes = self.size_rule(batch, estimate, n, grid, predictive=True)
        means = _mean_rule(
            np.exp(sizes.nodes), estimate.params["mean"], batch.n, grid, np.log(sizes.weights)
        )
        weights, log_size, log_mean = flattened(sizes, means)
        components = NegativeBinomialLaw(
            np.exp(np.minimum(log_mean, _MOST_LOG_MEAN)), np.exp(log_size)
        )
        return Mixture(components, weights, estimate.law)

    def posterior_grid(self, batch: Batch, estimate: Estimate) -> Params:
        n = batch.n
        rule = self.size_rule(batch, estimate, np.minimum(n, GAUSSIAN_SIZE), SCORES_GRID, True)
        size = np.exp(posterior_quantiles(rule, n))
        events, stops = n * estimate.params["mean"] + 0.5, n * size
        # mean/(size + mean) is beta. Its complement is found apart, since either may be near 1.
        low, high = special.ndtr(INNER), special.ndtr(-INNER)
        odds = special.betaincinv(events, stops, low) / special.betaincinv(stops, events, high)
        return {"mean": size * odds, "size": size}


class AtKnownSize(CountFamily):
    """h = C(x + size − 1, x), T = x and η = log(mean/(mean + size))."""

    size = curvature = 1.0
    domain = (-np.inf, 0.0)

    def log_base(self, x: Floats) -> Floats:
        # The stubs allow a float32 result, which float64 arguments never give.
        return -special.betaln(self.size, x + 1) - np.log(self.size + x)  # type: ignore[return-value]

    def log_partition(self, eta: Floats) -> Floats:
        return self.size * np.log1p(1 / np.expm1(-eta))

    def to_mean(self, eta: Floats) -> Floats:
        return self.size / np.expm1(-eta)

    def from_mean(self, mean: Floats) -> Floats:
        return -np.log1p(self.size / mean)

    def divergence(self, mean: Floats, other: Floats) -> Floats:
        # Each ratio is taken from its departure from 1, which a long tail would round away.
        size, apart = self.size, (other - mean) / (self.size + other)
        stretch = (size + mean) / (size + other)

        def term(weight: Floats | float, change: Floats, ratio: Floats) -> Floats:
            return weight * exp_gap(np.where(change > -0.5, np.log1p(change), np.log(ratio)))

        counted = term(mean, apart * size / mean, other / mean * stretch)
        return np.where(mean > 0, counted, other * stretch) + term(size, -apart, stretch)

    def conjugate_volume(self, mean: Floats, size: Floats) -> Floats:
        a, b = size * mean, size * self.size
        return gamma_volume(a) + gamma_volume(b) - gamma_volume(a + b) - np.log1p(a / b)

    def log_peak(self, count: Floats, total: Floats) -> Floats:
        return negative_binomial_peak(count * self.size, total)


class KnownSizeNegativeBinomial(AtKnownSize, Known):
    def __init__(self, size: float) -> None:
        super().__init__(NegativeBinomial(), size=size)
        self.size, self.curvature = size, 1 / size
        self.series_form = SeriesForm("negative_binomial", self.size)

    def to_natural(self, **params: Floats) -> Floats:
        return self.from_mean(params["mean"])

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"mean": self.to_mean(eta)}

    def log_prior(self, mean: Floats, *, predictive: bool) -> Floats:
        return _log_mean_prior(mean, np.asarray(self.size))

    def parameter_limits(self, n: Floats, best: Floats, tail: float) -> Floats:
        chances = chance_limits(n * self.size, np.rint(n * best), tail, True)
        return self.size * (1 - chances[::-1]) / chances[::-1]

    def statistics(self, points: Points) -> Statistics:
        return density_gap(self.law(mean=points.mean), points)

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, (gap,) = batch.statistics(self)
        law = self.law(mean=mean)
        return Estimate({"mean": mean}, n * (law.log_density(mean) + gap), law)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        return volume_at_size(np.asarray(self.known["size"]), estimate.params["mean"], size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        n, mean, size = batch.n, estimate.params["mean"], np.asarray(self.known["size"])
        grid = Grid(step=0.3, left=30, right=30, stretch=10.0, tolerance=1e-6)
        rule = _mean_rule(size, mean, n, grid)
        weights, log_mean = heaviest(rule.weights, rule.nodes, loss=1e-14)
        expectation = np.where(n * size > 1, size * (n * mean + 0.5) / (n * size - 1), np.inf)
        components = NegativeBinomialLaw(np.exp(np.minimum(log_mean, _MOST_LOG_MEAN)), size)
        return Mixture(components, weights, estimate.law, expectation)
