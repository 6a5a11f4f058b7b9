"""Two-parameter families under right-censoring, where nothing integrates in closed form."""

from collections.abc import Callable

import numpy as np

from codelength.data.batch import Batch, Points, Statistics
from codelength.distributions.compound import POSTERIOR_GRID, Mixture
from codelength.distributions.law import Law
from codelength.families.base.family import Estimate, Family, Model
from codelength.families.base.surface import Chart, Summit, Surface
from codelength.numerics.arrays import Floats
from codelength.numerics.gauss import NODES, gauss_rule
from codelength.numerics.quadrature import GAUSSIAN_SIZE, Grid, flattened, scaled_up
from codelength.numerics.search import Peak

# Outer and inner grids, for a posterior as wide as the prior and for a nearly Gaussian one.
_WIDE = (
    Grid(step=0.55, left=13, right=11, stretch=2.5, tolerance=5e-3, most_nodes=150),
    Grid(step=0.7, left=8, right=8, stretch=2.5, tolerance=1e-2, most_nodes=150),
)
_NARROW = (
    Grid(step=0.7, left=8, right=7, stretch=2.5, tolerance=1e-2, most_nodes=150),
    Grid(step=0.8, left=6, right=6, stretch=3.5, tolerance=1e-2, most_nodes=150),
)
# A likelihood that levels off leaves only the prior to end the tail.
_TOWARDS_A_FLOOR = Grid(step=0.42, left=19, right=11, stretch=1.8, tolerance=5e-3, most_nodes=150)
_FEW_FAILURES = POSTERIOR_GRID._replace(step=0.4, left=22, right=20)
_INNER_POSTERIOR = Grid(step=0.7, left=9, right=9, stretch=5.0, tolerance=5e-3, most_nodes=150)
# Edges between bins of the ages, as logits of their rank.
_BIN_EDGES = np.arange(-4.5, 12, 1.5)
_CONDENSE_FROM = 40


class Censored(Model):
    """Numerical ML and nested quadrature. The prior stays that of uncensored data."""

    def __init__(self, family: Family, chart: Callable[[Statistics, Statistics], Chart]) -> None:
        self.family, self.chart = family, chart

    def estimate(self, batch: Batch) -> Estimate:
        running = batch.running
        pooled = events = batch.statistics(self.family)
        if running is not None:
            pooled = self.family.merge([events, self.family.statistics(running)])
        chart = self.chart(events, pooled)
        surface = rough = Surface(chart, running)
        if running is not None and len(running.values) > _CONDENSE_FROM:
            rough = Surface(chart, _condensed(running))
        summit = rough_summit = rough.summit()
        if rough is not surface:
            summit = surface.summit(rough_summit)
            if np.nanmax(np.abs(summit[1].height - rough_summit[1].height), initial=0) > 1e-4:
                rough, rough_summit = surface, summit
        across, along = summit
        at = across.at, along.at
        surface.rough = rough, rough_summit
        return Estimate(
            chart.params(*at),
            batch.n * along.height,
            chart.law(*at),
            across.at < chart.floor,
            (surface, summit),
        )

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        # A volume depends on the likelihood's shape and not its height, so few ages are enough.
        surface, summit = estimate.workings[0].rough
        return scaled_up(lambda size: np.array([_volume(surface, summit, s) for s in size]), size)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        surface, summit = estimate.workings
        size = np.minimum(batch.n, GAUSSIAN_SIZE)
        grid = (_FEW_FAILURES if size.min() < 8 else POSTERIOR_GRID)._replace(most_nodes=150)
        if surface.levels_off:
            grid = _TOWARDS_A_FLOOR._replace(step=0.3, left=32, right=18, stretch=2.2)
        weights, outer, inner = flattened(
            *surface.rules(summit, size, grid, True, _INNER_POSTERIOR)
        )
        return Mixture(surface.chart.law(outer, inner), weights, estimate.law)


def _volume(surface: Surface, summit: Summit, size: Floats) -> Floats:
    outer, inner = _NARROW if size.min() > 10 else _WIDE
    if surface.levels_off:
        outer, inner = (
            _TOWARDS_A_FLOOR,
            inner if size.min() > 10 else inner._replace(step=0.5, left=11, right=8),
        )
    if len(size) == 1:
        return surface.rules(summit, size, outer, False, inner)[0].log_total
    # The few groups that need a finer rule get it on their own.
    first, first_inner = (grid._replace(refine=False) for grid in (outer, inner))
    totals = surface.rules(summit, size, first, False, first_inner)[0].log_total
    groups = np.flatnonzero(np.isnan(totals))
    if len(groups):
        across, along = (Peak(*(field[groups] for field in peak)) for peak in summit)
        rule, _ = surface.take(groups).rules((across, along), size[groups], outer, False, inner)
        totals[groups] = rule.log_total
    return totals


def _condensed(ages: Points) -> Points:
    """A few dozen ages with nearly the same sum of any smooth function: Gauss rules by rank."""
    order = np.argsort(ages.values, axis=0)
    values, weights = (np.take_along_axis(a, order, 0) for a in (ages.values, ages.frequencies()))
    positive = values.min() > 0
    top = values[-1]
    values = np.log(values / top) if positive else values - top
    share = (np.cumsum(weights, 0) - weights / 2) / ages.n
    bins = np.searchsorted(1 / (1 + np.exp(-_BIN_EDGES)), share)
    member = bins == np.unique(bins)[:, None, None]
    mass = np.where(member, weights, 0.0)
    totals = mass.sum(1)
    low, high = (
        np.where(member, values, values[-1]).min(1),
        np.where(member, values, values[0]).max(1),
    )
    middle, radius = (low + high) / 2, np.maximum(np.abs(high - low) / 2, 1e-300)
    offsets = np.where(member, (values - middle[:, None]) / radius[:, None], 0.0)
    moments = np.ones((2 * NODES, *totals.shape))
    for moment in moments[1:]:
        mass *= offsets
        moment[...] = mass.sum(1) / np.maximum(totals, 1e-300)
    nodes, shares = (
        a.T.reshape(NODES, *totals.shape) for a in gauss_rule(moments.reshape(2 * NODES, -1))
    )
    nodes = (middle + radius * np.clip(nodes, -1, 1)).reshape(-1, len(top))
    return Points(
        top * np.exp(nodes) if positive else top + nodes, (shares * totals).reshape(nodes.shape)
    )
