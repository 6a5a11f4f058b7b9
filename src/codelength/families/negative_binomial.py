"""The negative binomial family, which is an exponential family only once its size is fixed."""

from typing import Any

import numpy as np
from scipy import special

from codelength.data.batch import Batch, Points, Statistics
from codelength.data.support import COUNTS
from codelength.distributions.compound import POSTERIOR_GRID, Mixture
from codelength.distributions.counts import NegativeBinomialLaw, negative_binomial_peak
from codelength.distributions.law import Law
from codelength.families.base.counting import CountFamily, density_gap
from codelength.families.base.family import Estimate, Family, known_value, scipy_stats
from codelength.families.base.series_form import SeriesForm
from codelength.numerics.arrays import Floats
from codelength.numerics.quadrature import (
    GAUSSIAN_SIZE,
    Grid,
    Rule,
    flattened,
    heaviest,
    integrate,
    scaled_up,
)
from codelength.numerics.search import peak
from codelength.numerics.special import (
    exp_gap,
    gamma_volume,
    half_gamma_volume,
    joining_gap,
)

# The integrand over the log of the size has a plateau, and then tails as slow as e^(t/2).
_SIZE_GRID = Grid(step=0.26, left=31, right=32, stretch=2.5)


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
    return integrate(log_posterior, centre, scale, grid, nested=log_weights is not None)


class _NegativeBinomialBase(Family):
    title = "negative_binomial"
    support = COUNTS

    def law(self, **params: Floats) -> Law:
        size = np.asarray(params.get("size", self.known.get("size")))
        return NegativeBinomialLaw(params["mean"], size)

    def to_scipy(self, **params: float) -> Any:
        size = (self.known | params)["size"]
        return scipy_stats().nbinom(size, size / (size + params["mean"]))


class NegativeBinomial(_NegativeBinomialBase):
    """Counts with variance mean + mean²/size. `NegativeBinomial(size=3)` fixes the size.

    The prior is Jeffreys' for the mean at each size. For the size it is flat in log(size) between
    1 and the sample mean, as the gamma's is for its shape: x̄/((1 + size)·(x̄ + size)).
    """

    parameters = ("mean", "size")
    series_form = SeriesForm("negative_binomial")
    needs_values = True
    unbounded_reason = "it has no finite fit: the counts vary no more than a Poisson's would"
    predicts_unbounded = True
    not_jeffreys = "its prior on the size is not Jeffreys', which has no closed form"

    def __new__(cls, size: float | None = None) -> Any:
        return super().__new__(cls) if size is None else KnownSizeNegativeBinomial(size)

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
        return Estimate(params, batch.n * height, self.law(**params), unbounded, width)

    def size_rule(
        self, batch: Batch, estimate: Estimate, count: Floats, grid: Grid, predictive: bool = False
    ) -> Rule:
        """Over the log of the size, with the mean integrated out."""
        mean, height = estimate.params["mean"], estimate.log_likelihood / batch.n

        def log_integrand(log_size: Floats) -> Floats:
            size = np.exp(log_size)
            prior = -np.log1p(1 / size) - np.log1p(size / mean)
            if predictive:
                # As for the gamma, limits hold better without the √size of the mean's prior.
                prior = prior + 0.5 * np.log(1 / size + 1 / mean)
            fit = count * (self._profile(batch.events, log_size) - height)
            return fit + volume_at_size(size, mean, count) + prior

        # Near the Poisson limit the mass lies where an excess variance could just be seen.
        centre = np.log(np.minimum(estimate.params["size"], mean * np.sqrt(count / 2)))
        scale = np.minimum(estimate.workings / np.sqrt(count), 1.0)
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
        components = NegativeBinomialLaw(np.exp(log_mean), np.exp(log_size))
        return Mixture(components, weights, estimate.law)


class AtKnownSize(CountFamily):
    """h = C(x + size − 1, x), T = x and η = log(mean/(mean + size))."""

    size = curvature = 1.0
    domain = (-np.inf, 0.0)

    def log_base(self, x: Floats) -> Floats:
        return -special.betaln(self.size, x + 1) - np.log(self.size + x)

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

        def term(weight: Floats, change: Floats, ratio: Floats) -> Floats:
            return weight * exp_gap(np.where(change > -0.5, np.log1p(change), np.log(ratio)))

        counted = term(mean, apart * size / mean, other / mean * stretch)
        return np.where(mean > 0, counted, other * stretch) + term(size, -apart, stretch)

    def conjugate_volume(self, mean: Floats, size: Floats) -> Floats:
        a, b = size * mean, size * self.size
        return gamma_volume(a) + gamma_volume(b) - gamma_volume(a + b) - np.log1p(a / b)

    def log_peak(self, count: Floats, total: Floats) -> Floats:
        return negative_binomial_peak(count * self.size, total)


class KnownSizeNegativeBinomial(_NegativeBinomialBase, AtKnownSize):
    parameters = ("mean",)

    def __init__(self, size: float) -> None:
        self.size = known_value("size", size)
        self.known, self.curvature = {"size": self.size}, 1 / self.size
        self.series_form = SeriesForm("negative_binomial", self.size)

    def to_natural(self, **params: Floats) -> Floats:
        return self.from_mean(params["mean"])

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"mean": self.to_mean(eta)}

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
        components = NegativeBinomialLaw(np.exp(log_mean), size)
        return Mixture(components, weights, estimate.law, expectation)
