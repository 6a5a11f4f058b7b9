"""A user's own one-parameter family, worked out numerically from h, T and A."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import Support
from codelength.distributions.law import Law
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.parameters import Parameter, Real
from codelength.families.base.parametrisation import Params
from codelength.numerics.arrays import Floats
from codelength.numerics.derivative import HIGHEST_ORDER, derivatives
from codelength.numerics.domain import Domain
from codelength.numerics.quadrature import Grid, integrate
from codelength.numerics.search import Peak, peak, root
from codelength.numerics.series import log_sum

_GRID = Grid(step=0.3, left=28, right=28, tolerance=1e-5, most_nodes=1000)
_TAIL_GRID = Grid(step=0.2, left=24, right=15, stretch=1.2, tolerance=1e-5, most_nodes=500)


class Custom(ExponentialFamily):
    """Subclass this, and give `title`, `support`, `domain` (the bounds of η), and the NumPy
    formulas `log_base`, `sufficient` and `log_partition`. Fits report the parameter `eta`.

    For counts, `log_base` must be smooth between whole numbers, as it is with `gammaln`.
    """

    eta = Real()
    smooth = False
    unbounded_reason = "it has no finite fit within its `domain`, which must be the bounds of η"
    predictive_has_mean = True
    regret_reach = 1
    most_regrets = 2_000

    def __init__(self) -> None:
        for trait in ("title", "support"):
            if not hasattr(self, trait):
                raise TypeError(f"{type(self).__name__} needs a {trait}.")
        if self.support.discrete and self.support.low == -np.inf:
            raise ValueError("A family of whole numbers needs a least value.")
        self.domains = {"eta": Parameter(*np.ravel(self.domain))}

    def to_natural(self, **params: Floats) -> Floats:
        return params["eta"]

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"eta": eta}

    def _derivatives(self, eta: Floats, highest: int) -> Floats:
        return derivatives(self.log_partition, eta, self.scalar_domain, highest)

    def derivative(self, eta: Floats, order: int) -> Floats:
        if order > HIGHEST_ORDER:
            raise ValueError(f"Numerical cumulants stop at order {HIGHEST_ORDER}.")
        derivative: Floats = self._derivatives(eta, order)[order]
        return derivative

    def to_mean(self, eta: Floats) -> Floats:
        return self.derivative(eta, 1)

    def from_mean(self, mean: Floats) -> Floats:
        domain = self.scalar_domain

        def excess(u: Floats) -> Floats:
            """Newton's step; where A's bend is lost in rounding, only its direction."""
            _, slope, bend = self._derivatives(domain.value(u), 2)
            step = (slope - mean.ravel()) / np.abs(bend) * np.exp(-domain.log_slope(u))
            damped: Floats = np.clip(np.arcsinh(step), -50.0, 50.0)
            return damped

        u = root(excess, np.zeros(mean.size), 1e-9)
        return np.where(np.abs(excess(u)) < 1e-5, domain.value(u), np.nan).reshape(mean.shape)

    def mean_log_base(self, eta: Floats) -> Floats:
        law = CustomLaw(self, eta.ravel())
        return law.expectation(self.log_base).reshape(eta.shape)

    def law(self, **params: Floats) -> Law:
        return CustomLaw(self, np.atleast_1d(params["eta"]))

    def statistics(self, points: Points) -> Statistics:
        """The mean of T, and that of log h."""
        centres, (log_base,) = self.singly(points.values)
        return Statistics(points.n, points.average(centres), (points.average(log_base),))

    def singly(self, values: Floats) -> tuple[Floats, tuple[Floats, ...]]:
        return self.sufficient(values), (self.log_base(values) + np.zeros_like(values),)

    def added_gaps(self, past: Statistics, centres: Floats, weights: Floats) -> list[Floats]:
        return [np.zeros_like(centres)]

    def merge(self, parts: Sequence[Statistics]) -> Statistics:
        sizes = np.array([part.n for part in parts])
        centre, log_base = (
            Points(np.where(sizes > 0, column, 0.0), sizes).mean
            for column in zip(*((part.centre, *part.gaps) for part in parts), strict=True)
        )
        return Statistics(sizes.sum(0), centre, (log_base,))

    def _height(self, mean: Floats, eta: Floats) -> Floats:
        return eta * mean - self.log_partition(eta)

    def mean_log_density(self, statistics: Statistics, law: Law, params: Params) -> Floats:
        return statistics.gaps[0] + self._height(statistics.centre, params["eta"])

    def log_prior(self, eta: Floats, *, predictive: bool) -> Floats:
        return 0.5 * np.log(self.derivative(eta, 2))

    def strides(self, **params: Floats) -> Params:
        if not self.domains["eta"].unbounded:
            return {}
        return {
            "eta": np.minimum(
                self.derivative(params["eta"], 2) ** -0.5, 1.0 + np.abs(params["eta"])
            )
        }

    def estimate(self, batch: Batch) -> Estimate:
        n, mean, (log_base,) = batch.statistics(self)
        eta, extent = self.from_mean(mean), batch.extent
        at_an_end = (extent.greatest == self.support.low) | (extent.least == self.support.high)
        log_likelihood = n * (log_base + self._height(mean, eta))
        law = CustomLaw(self, eta)
        return Estimate({"eta": eta}, log_likelihood, law, np.isnan(eta) | at_an_end)

    def regret(self, given: Statistics, count: Floats) -> Floats:
        n, mean, _ = given
        best = self.from_mean(mean)

        def log_gain(x: Floats) -> Floats:
            pooled = mean + (self.sufficient(x) - mean) / (n + 1)
            after = (n + 1) * self._height(pooled, self.from_mean(pooled))
            return self.log_base(x) + after - n * self._height(mean, best)

        return CustomLaw(self, best).log_integral(log_gain)


@dataclass
class CustomLaw(Law):
    family: Custom
    eta: Floats

    @property
    def support(self) -> Support:
        return self.family.support

    @property
    def _range(self) -> Domain:
        return Domain(self.support.low, self.support.high)

    def log_density(self, x: Floats) -> Floats:
        family = self.family
        return family.log_base(x) + self.eta * family.sufficient(x) - family.log_partition(self.eta)

    def _on_line(self, u: Floats, log_term: Callable[[Floats], Floats] | None = None) -> Floats:
        x = self._range.value(u)
        terms = (log_term or self.log_density)(x) + self._range.log_slope(u)
        return np.where((x > self.support.low) & (x < self.support.high), terms, -np.inf)

    def _peak(self) -> Peak:
        def soft(u: Floats) -> Floats:
            # Far from the peak the log-density can fall so steeply that Newton's steps would crawl.
            return np.arcsinh(self._on_line(u) / 50) * 50

        found = peak(soft, np.zeros_like(self.eta), tolerance=1e-2, turns=200)
        return peak(self._on_line, found.at, tolerance=1e-2)

    def bulk(self) -> tuple[Floats, Floats]:
        at, _, width = self._peak()
        return self._range.value(at), width * np.exp(self._range.log_slope(at))

    def _count_sum(
        self, log_term: Callable[[Floats], Floats], first: Floats | float, last: Floats | float
    ) -> Floats:
        centre, spread = self.bulk()
        top = None if np.isinf(last).all() else np.asarray(last - first)
        centre = centre - first + (0 if top is None else 0 * top)
        return log_sum(lambda s: np.fmax(log_term(first + s), -np.inf), centre, spread, top)

    def log_integral(self, log_term: Callable[[Floats], Floats]) -> Floats:
        """Over the support, of a function that lies about where this law does."""
        if self.support.discrete:
            return self._count_sum(log_term, self.support.low, self.support.high)
        at, _, width = self._peak()
        return integrate(lambda u: self._on_line(u, log_term), at, width, _GRID).log_total

    def expectation(self, function: Callable[[Floats], Floats]) -> Floats:
        if not self.support.discrete:
            at, _, width = self._peak()
            rule = integrate(self._on_line, at, width, _GRID._replace(tolerance=1e-7))
            terms = rule.weights * function(self._range.value(rule.nodes))
            expected: Floats = np.where(rule.weights > 0, terms, 0.0).sum(0)
            return expected

        def part(sign: float) -> Floats:
            def log_term(x: Floats) -> Floats:
                return self.log_density(x) + np.log(np.maximum(sign * function(x), 1e-300))

            return np.exp(self.log_integral(log_term))

        return part(1.0) - part(-1.0)

    def mean(self) -> Floats:
        return self.expectation(lambda x: x)

    def tail(self, x: Floats, upper: bool) -> Floats:
        if self.support.discrete:
            ends = (x + 1, self.support.high) if upper else (self.support.low, x)
            return np.exp(self._count_sum(self.log_density, *ends))
        # The integral runs away from the peak, on the scale at which the density falls there.
        at, _, width = self._peak()
        u = self._range.position(x)
        side, here = np.where(u > at, 1.0, -1.0), self._on_line(u)
        fall = (here - self._on_line(u + side * width * 1e-3)) * 1e3
        reach = np.log(width / np.fmax(np.minimum(fall, 1e12), 1.0))

        def log_integrand(w: Floats) -> Floats:
            return np.where(here > -800, self._on_line(u + side * np.exp(w)) + w, -np.inf)

        rule = integrate(log_integrand, reach, np.ones(1), _TAIL_GRID)
        outer = np.exp(np.fmax(rule.log_total, -np.inf))
        return np.where((side > 0) == upper, outer, 1 - outer)
