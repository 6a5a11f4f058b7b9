"""The Laplace family, which is an exponential family only once its location is fixed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import REAL
from codelength.distributions.compound import Mixture
from codelength.distributions.exponential import ExponentialLaw, LomaxLaw
from codelength.distributions.laplace import StretchLaw, TwoSidedLaw, power_integral
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.families.base.closed_forms import ClosedForms, Estimate
from codelength.families.base.family import Family, Known
from codelength.families.base.parameters import Positive, Real
from codelength.families.base.parametrisation import Params
from codelength.families.base.scale import ScaleFamily
from codelength.numerics.arrays import Floats
from codelength.numerics.quadrature import Grid, heaviest, integrate
from codelength.numerics.scores import OUTER, gamma_quantiles, quantiles
from codelength.numerics.special import gamma_volume

# In a long sample, a run of values is pooled if it is this many times shorter than its distance in
# rank from the median and from the ends. That leaves the fit exact and moves a length by < 1e-6.
_POOLING = 512


def _in_order(points: Points) -> tuple[Floats, Floats]:
    """The sorted values and their weights."""
    if points.weights is not None:
        order = points.values.argsort(0)
        return np.take_along_axis(points.values, order, 0), np.take_along_axis(
            points.weights, order, 0
        )
    values = np.sort(points.values, 0)
    size, half = len(values), len(values) // 2
    if size < 16 * _POOLING:
        return values, np.ones((size, 1))
    ranks = np.exp(np.arange(0, np.log(size / 4), 1 / _POOLING)).astype(np.int64)
    starts = np.unique([0, half, *ranks, *(half - ranks), *(half + ranks), *(size - ranks)])
    counts = np.diff(starts, append=size)[:, None].astype(float)
    median = values[half].copy()
    values -= median
    return median + np.add.reduceat(values, starts) / counts, counts


class Distances:
    """The values' total distance from a location, which is linear between neighbouring values."""

    def __init__(self, points: Points) -> None:
        self.values, weights = values, weights = _in_order(points)
        below = np.cumsum(weights, 0)
        # The slope before the first value, in each gap, and after the last.
        self.slopes = slopes = np.concatenate([-below[-1:], 2 * below - below[-1]])
        self.gaps = values[1:] - values[:-1]
        level = 1e-12 * below[-1]
        groups = np.arange(values.shape[1])
        low, high = ((slopes[1:] > edge).argmax(0) for edge in (-level, level))
        self.median = values[low, groups] / 2 + values[high, groups] / 2
        self.least = np.add.reduce(weights * np.abs(values - self.median))
        # Summed outwards from the median, so that small excesses keep their digits.
        rises, excess = slopes[1:-1] * self.gaps, np.zeros(values.shape)
        np.cumsum(np.maximum(rises, 0.0), 0, out=excess[1:])
        excess[:-1] -= np.cumsum(np.minimum(rises, 0.0)[::-1], 0)[::-1]
        self.excess = self._at_inner_end(excess)
        far = np.full((1, len(groups)), np.inf)
        self.widths = np.concatenate([far, self.gaps, far])

    def _at_inner_end(self, column: Floats) -> Floats:
        """For each stretch, the entry of its end that is nearer the median."""
        padded = np.concatenate([column[:1], column, column[-1:]])
        return np.where(self.slopes < 0, padded[1:], padded[:-1])

    def masses(self, power: Floats) -> Floats:
        """∫ (total/least)^(−power) over each stretch, in units of the least total."""
        excess, widths = self.excess / self.least, self.widths / self.least
        return power_integral(excess, np.abs(self.slopes), widths, power)

    def stretches(self) -> list[Floats]:
        """The fields of each one's `StretchLaw`."""
        total = self.least + self.excess
        unit = np.where(self.slopes < 0, -total, total)
        slopes = np.abs(self.slopes) + np.zeros_like(total)
        return [self._at_inner_end(self.values), unit, self.widths / total, slopes]


@dataclass(kw_only=True)
class _LaplaceEstimate(Estimate):
    distances: Distances


class Laplace(ClosedForms):
    """Density exp(−|x − location|/scale)/2·scale. `Laplace(location=0)` fixes the location."""

    title, support = "laplace", REAL
    location, scale = Real(), Positive()
    needs_values = has_corners = predictive_has_mean = True
    smooth = False

    def fixing(self, **known: float) -> Family:
        return KnownLocationLaplace(**known) if "location" in known else super().fixing(**known)

    def law(self, **params: Floats) -> Law:
        return TwoSidedLaw(params["location"], ExponentialLaw(1 / params["scale"]))

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().laplace(params["location"], params["scale"])

    def log_prior(self, location: Floats, scale: Floats, *, predictive: bool) -> Floats:
        return -np.log(scale) * (1 if predictive else 2)

    def estimate(self, batch: Batch) -> Estimate:
        distances = Distances(batch.original() or batch.events)
        params = {"location": distances.median, "scale": distances.least / batch.n}
        log_likelihood = -batch.n * (np.log(2 * params["scale"]) + 1)
        return _LaplaceEstimate(params, log_likelihood, self.law(**params), distances=distances)

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        assert isinstance(estimate, _LaplaceEstimate)
        over_location = estimate.distances.masses(size[:, None] + 1).sum(1)
        volume: Floats = gamma_volume(size) + np.log(batch.n * over_location)
        return volume

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        # The prior is 1/scale, under which the limits are exact.
        assert isinstance(estimate, _LaplaceEstimate)
        distances, n = estimate.distances, batch.n
        masses = distances.masses(n)
        weights, *fields = heaviest(masses / masses.sum(0), *distances.stretches(), loss=1e-14)
        origin, unit, width, slope = fields
        components = StretchLaw(origin, unit, width, slope, n)
        means = np.where(weights > 0, weights * (components.mean() - distances.median), 0.0)
        mean = np.where(n > 2, distances.median + means.sum(0), np.nan)
        return Mixture(components, weights, estimate.law, mean)

    def posterior_grid(self, batch: Batch, estimate: Estimate) -> Params:
        assert isinstance(estimate, _LaplaceEstimate)
        n, distances = batch.n, estimate.distances
        points, best = (
            Points(distances.values, np.diff(distances.slopes, axis=0) / 2),
            distances.median,
        )

        def excess(location: Floats) -> Floats:
            """The total distance from a location, over the least total, less 1."""
            gaps = np.abs(points.values - best)
            rise = points.total_at(lambda at: np.abs(points.values - at) - gaps, location)
            relative_rise: Floats = rise / distances.least
            return relative_rise

        # The density has a corner at each value, so the rule is fine and evenly spaced.
        grid = Grid(step=0.06, left=110, right=110, stretch=3.0, tolerance=1e-2, most_nodes=500)
        scale = estimate.params["scale"]
        rule = integrate(lambda at: -n * np.log1p(excess(at)), best, scale / np.sqrt(n), grid)
        location = quantiles(rule, OUTER)
        return {"location": location, "scale": scale * (1 + excess(location)) / gamma_quantiles(n)}


class KnownLocationLaplace(ScaleFamily, Known):
    """h = ½, T = |x − location| and η = −1/scale."""

    power = -1.0
    smooth = False
    unbounded_reason = "every value equals the known location, so the scale would be 0"

    def __init__(self, location: float) -> None:
        super().__init__(Laplace(), location=location)
        self.has_corners = False

    def log_base(self, x: Floats) -> Floats:
        return np.full_like(x, -np.log(2))

    def sufficient(self, x: Floats) -> Floats:
        return np.abs(x - self.known["location"])

    def to_natural(self, **params: Floats) -> Floats:
        return -1 / params["scale"]

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"scale": -1 / eta}

    def statistics(self, points: Points) -> Statistics:
        gap = points.average(self.sufficient(points.values)) - self.sufficient(points.mean)
        return Statistics(points.n, points.mean, (gap,))

    def spread_cost(self, gaps: Sequence[Floats], params: Params) -> Floats:
        return gaps[0] / params["scale"]

    def estimate(self, batch: Batch) -> Estimate:
        n, centre, (gap,) = batch.statistics(self)
        scale, location = self.sufficient(centre) + gap, self.known["location"]
        constant = (batch.extent.least == location) & (batch.extent.greatest == location)
        log_likelihood = -n * (np.log(2 * scale) + 1)
        return Estimate({"scale": scale}, log_likelihood, self.law(scale=scale), constant)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        location = np.full_like(batch.n, self.known["location"])
        return TwoSidedLaw(location, LomaxLaw(batch.n, batch.n * estimate.params["scale"]))
