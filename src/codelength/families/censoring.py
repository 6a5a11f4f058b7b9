"""Two-parameter families under right-censoring, where nothing integrates in closed form."""

from abc import ABC, abstractmethod
from collections.abc import Callable

import numpy as np

from codelength.families.batch import Batch, Statistics
from codelength.families.compound import POSTERIOR_GRID, Mixture
from codelength.families.family import Estimate, Family, Model
from codelength.families.law import Law
from codelength.numerics.arrays import Floats
from codelength.numerics.quadrature import GAUSSIAN_SIZE, Grid, Rule, heaviest, integrate
from codelength.numerics.search import Peak, peak

_WIDE = Grid(step=0.5, left=15, right=13, stretch=2.5, tolerance=1.5e-3, most_nodes=150)
_NARROW = _WIDE._replace(step=0.7, left=7, right=7, stretch=4.0)
_FEW_FAILURES = POSTERIOR_GRID._replace(step=0.4, left=22, right=20)


class Chart(ABC):
    """Coordinates (outer, inner) for a family, in which the likelihood peaks within a few units
    of the origin. The origin is the fit that takes every unit as failed.
    """

    floor: Floats | float = -np.inf
    """An outer coordinate below which the fit is taken to have no finite maximum."""

    def __init__(self, events: Statistics, pooled: Statistics) -> None:
        self.events, self.pooled = events, pooled

    @abstractmethod
    def law(self, outer: Floats, inner: Floats) -> Law: ...

    @abstractmethod
    def params(self, outer: Floats, inner: Floats) -> dict[str, Floats]: ...

    @abstractmethod
    def spread_cost(self, outer: Floats, inner: Floats) -> Floats:
        """The log-density at the events' centre, less their mean log-density."""

    @abstractmethod
    def log_prior(self, outer: Floats, inner: Floats, predictive: bool) -> Floats:
        """Jeffreys' prior in these coordinates or, up to a constant, the one that predicts."""


class Surface:
    """The log-likelihood per event, over a chart."""

    def __init__(self, chart: Chart, batch: Batch) -> None:
        self.chart, self.batch = chart, batch

    def __call__(self, outer: Floats, inner: Floats) -> Floats:
        chart, running = self.chart, self.batch.running
        height = chart.law(outer, inner).log_density(chart.events.centre)
        height = height - chart.spread_cost(outer, inner)
        if running is None:
            return height
        survival = running.total_at(
            lambda outer, inner: chart.law(outer, inner).log_survival(running.values), outer, inner
        )
        return height + survival / self.batch.n

    def ridge(self, outer: Floats, start: Floats, tolerance: float, turns: int = 60) -> Peak:
        """The best inner coordinate for each outer one."""
        start = np.broadcast_to(start, outer.shape)
        return peak(lambda inner: self(outer, inner), start, tolerance=tolerance, turns=turns)

    def summit(self) -> tuple[Peak, Peak]:
        inner = np.zeros_like(self.batch.n)

        def profile(outer: Floats) -> Floats:
            nonlocal inner
            found = self.ridge(outer, inner, 1e-4)
            inner = np.where(np.isfinite(found.height[1]), found.at[1], 0.0)
            return found.height

        across = peak(profile, inner, floor=self.chart.floor)
        return across, self.ridge(across.at, inner, 1e-5)

    def rules(
        self, summit: tuple[Peak, Peak], size: Floats, grid: Grid, predictive: bool
    ) -> tuple[Rule, Rule]:
        """The outer rule, and the inner one at each of its nodes, for the tempered posterior."""
        across, along = summit
        inner_rules = []

        def marginal(outer: Floats) -> Floats:
            def log_posterior(inner: Floats) -> Floats:
                tempered = size * (self(outer, inner) - along.height)
                return tempered + self.chart.log_prior(outer, inner, predictive)

            ridge = self.ridge(outer, along.at, 0.3 / np.sqrt(size.max()), turns=8)
            scale = np.minimum(ridge.width / np.sqrt(size), 2.0)
            inner_rules.append(integrate(log_posterior, ridge.at, scale, grid, nested=True))
            return inner_rules[-1].log_total

        outer = integrate(marginal, across.at, np.minimum(across.width / np.sqrt(size), 1.0), grid)
        outer.log_total[np.isnan(inner_rules[-1].log_total).any(0)] = np.nan
        return outer, inner_rules[-1]


class Censored(Model):
    """Numerical ML and nested quadrature. The prior stays that of uncensored data."""

    def __init__(self, family: Family, chart: Callable[[Statistics, Statistics], Chart]) -> None:
        self.family, self.chart = family, chart

    def estimate(self, batch: Batch) -> Estimate:
        pooled = events = batch.statistics(self.family)
        if batch.running is not None:
            pooled = self.family.merge([events, self.family.statistics(batch.running)])
        chart = self.chart(events, pooled)
        surface = Surface(chart, batch)
        across, along = summit = surface.summit()
        at = across.at, along.at
        return Estimate(
            chart.params(*at),
            batch.n * along.height,
            chart.law(*at),
            across.at < chart.floor,
            (surface, summit),
        )

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        surface, summit = estimate.workings
        capped = np.minimum(size, GAUSSIAN_SIZE)
        volumes = [
            surface.rules(summit, row, _NARROW if row.min() > 200 else _WIDE, False)[0].log_total
            for row in capped
        ]
        return np.array(volumes) - np.log(size / capped)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        surface, summit = estimate.workings
        size = np.minimum(batch.n, GAUSSIAN_SIZE)
        grid = (_FEW_FAILURES if size.min() < 10 else POSTERIOR_GRID)._replace(most_nodes=150)
        weights, outer, inner = flattened(*surface.rules(summit, size, grid, True))
        return Mixture(surface.chart.law(outer, inner), weights, estimate.law)


def flattened(outer: Rule, inner: Rule) -> list[Floats]:
    """The weights and both coordinates of the nodes of a nested rule that matter."""
    arrays = np.broadcast_arrays(outer.weights * inner.weights, outer.nodes, inner.nodes)
    return heaviest(*(array.reshape(-1, array.shape[-1]) for array in arrays), loss=1e-9)
