"""The likelihood of a two-parameter family as a surface, to climb and to integrate."""

from abc import ABC, abstractmethod

import numpy as np

from codelength.data.batch import CACHE_BLOCK, Points, Statistics
from codelength.distributions.law import Law
from codelength.numerics import search
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.quadrature import Grid, Rule, integrate
from codelength.numerics.search import Peak

Summit = tuple[Peak, Peak]
"""The peak across the outer coordinate, and along the inner one."""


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

    rough: tuple["Surface", Summit]
    """A cheaper surface of nearly the same shape, and its summit."""

    def __init__(self, chart: Chart, running: Points | None) -> None:
        self.chart, self.running, self.n = chart, running, chart.events.n
        self.levels_off = bool(np.isfinite(chart.floor).all())

    def __call__(self, outer: Floats, inner: Floats) -> Floats:
        chart, running = self.chart, self.running
        law = chart.law(outer, inner)
        height = law.log_density(chart.events.centre) - chart.spread_cost(outer, inner)
        if running is None:
            return height
        if height.size * len(running.values) <= 4 * CACHE_BLOCK:
            # With the ages on a leading axis, the same law serves for them.
            shape = (-1,) + (1,) * (height.ndim - 1) + running.values.shape[1:]
            terms = law.log_survival(running.values.reshape(shape))
            if running.weights is not None:
                terms *= running.weights.reshape(shape)
            return height + np.add.reduce(terms) / self.n
        survival = running.total_at(
            lambda outer, inner: chart.law(outer, inner).log_survival(running.values), outer, inner
        )
        return height + survival / self.n

    def take(self, groups: Ints) -> "Surface":
        chart = type(self.chart)(self.chart.events.take(groups), self.chart.pooled.take(groups))
        return Surface(chart, self.running and self.running.take(groups))

    def ridge(self, outer: Floats, start: Floats, tolerance: float, turns: int = 60) -> Peak:
        """The best inner coordinate for each outer one."""
        start = np.broadcast_to(start, outer.shape)
        return search.peak(
            lambda inner: self(outer, inner), start, tolerance=tolerance, turns=turns
        )

    def summit(self, near: Summit | None = None) -> Summit:
        start = (0 * self.n, 0 * self.n) if near is None else (near[0].at, near[1].at)
        across, along, settled = search.summit(self, *start, self.chart.floor)
        if not settled.all():
            groups = np.flatnonzero(~settled)
            for peak, better in zip((across, along), self.take(groups)._sure_summit(), strict=True):
                for field, values in zip(peak, better, strict=True):
                    field[groups] = values
        return across, along

    def _sure_summit(self) -> Summit:
        inner = 0 * self.n

        def profile(outer: Floats) -> Floats:
            nonlocal inner
            found = self.ridge(outer, inner, 1e-4)
            inner = np.where(np.isfinite(found.height[1]), found.at[1], 0.0)
            return found.height

        across = search.peak(profile, inner, floor=self.chart.floor)
        return across, self.ridge(across.at, inner, 1e-5)

    def rules(
        self,
        summit: Summit,
        size: Floats,
        grid: Grid,
        predictive: bool,
        inner_grid: Grid | None = None,
    ) -> tuple[Rule, Rule]:
        """The outer rule, and the inner one at each of its nodes, for the tempered posterior."""
        across, along = summit
        inner_rules = []

        def marginal(outer: Floats) -> Floats:
            def log_posterior(inner: Floats) -> Floats:
                tempered = size * (self(outer, inner) - along.height)
                return tempered + self.chart.log_prior(outer, inner, predictive)

            centre, width = self._near_ridge(outer, along, size)
            scale = np.minimum(width / np.sqrt(size), 2.0)
            inner_rules.append(
                integrate(log_posterior, centre, scale, inner_grid or grid, nested=True)
            )
            return inner_rules[-1].log_total

        centre, scale = across.at, across.width / np.sqrt(size)
        if self.levels_off:
            # The likelihood is then near Gaussian in e^outer, and the prior pushes the mass up.
            ratio = (1 + np.sqrt(1 + 2 * scale**2)) / 2
            centre, scale = centre + np.log(ratio), scale / np.sqrt(ratio * (2 * ratio - 1))
        outer = integrate(marginal, centre, np.minimum(scale, 1.0), grid)
        outer.log_total[np.isnan(inner_rules[-1].log_total).any(0)] = np.nan
        return outer, inner_rules[-1]

    def _near_ridge(self, outer: Floats, along: Peak, size: Floats) -> tuple[Floats, Floats]:
        """The ridge and its width, to within the tempered posterior's width where that has mass."""
        at, h = along.at + 0 * outer, 1e-3
        stencil = np.array([-h, 0, h]).reshape((3,) + (1,) * at.ndim)
        for turn in range(12):
            left, middle, right = self(outer, at + stencil)
            bend = np.fmax((2 * middle - left - right) / h**2, 1e-3)
            step = (right - left) / (2 * h * bend)
            step = np.fmin(np.fmax(step, -1.0 - turn), 1.0 + turn)
            at = at + step
            gain = size * bend * step * step
            if not ((gain > 2) & (size * (middle - along.height) + gain > -20)).any():
                break
        return at, bend**-0.5
