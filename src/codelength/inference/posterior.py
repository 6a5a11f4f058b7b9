"""A power of the likelihood times a prior, as weighted points over a family's coordinates."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from codelength.distributions.law import Law
from codelength.families.base.cutoff import Cutoff
from codelength.inference.likelihood import Likelihood
from codelength.numerics.arrays import Floats, Ints, anywhere
from codelength.numerics.hermite import hermite_integral
from codelength.numerics.importance import sampled
from codelength.numerics.maximising import Mode, Surface, by_newton
from codelength.numerics.nested import inner_rule, integrate_nested, ridge
from codelength.numerics.quadrature import Grid, Rule, integrate
from codelength.numerics.scores import INNER, OUTER, SCORES_GRID, quantiles

_SINGLE = Grid(step=0.3, left=28, right=28, stretch=4.0, tolerance=1e-5, most_nodes=1000)
# Outer and inner grids, for a posterior as wide as the prior and for a nearly Gaussian one.
_OUTER = Grid(tolerance=6e-2, end_weight=1e-4, most_nodes=100)
_INNER = Grid(tolerance=6e-2, end_weight=5e-4, most_nodes=60)
_WIDE = (
    _OUTER._replace(step=0.6, left=10, right=10, stretch=2.5),
    _INNER._replace(step=0.9, left=5, right=5, stretch=2.5),
)
_NARROW = (
    _OUTER._replace(step=0.8, left=7, right=7, stretch=2.5),
    _INNER._replace(step=1.0, left=4, right=4, stretch=3.0),
)
_NEARLY_GAUSSIAN = 10
# With this few terms in all, the cost is in the calls and not in the nodes.
_FEW_TERMS = 10
_FINE = (
    Grid(step=0.4, left=18, right=18, stretch=2.5, tolerance=1e-2, end_weight=1e-6, most_nodes=150),
    Grid(
        step=0.55, left=10, right=10, stretch=3.0, tolerance=1e-2, end_weight=1e-6, most_nodes=100
    ),
)
_FOR_LIMITS = SCORES_GRID._replace(step=0.6, left=12, right=12, tolerance=1e-3, most_nodes=150)
# Three points that have the first five moments of a normal score.
_ANCHOR_SHARES, _ANCHOR_WEIGHTS = np.array([0.0416323, 0.5, 0.9583677]), np.array([1, 4, 1]) / 6


class Anchor(NamedTuple):
    """Artificial exact values from the fit, for data whose likelihood does not fall to 0.

    Rows that are open below, or that entered late, cannot rule out an ever wider distribution. With
    too few others, no prior here would give a finite integral.
    """

    values: Floats
    height: Floats

    @classmethod
    def of(cls, law: Law) -> "Anchor":
        values = law.inverse(_ANCHOR_SHARES[:, None], False)
        return cls(values, _ANCHOR_WEIGHTS @ law.logpdf(values))

    def divergence(self, law: Law) -> Floats:
        """From the fit to a law whose parameters have an axis for the values."""
        divergence: Floats = self.height - _ANCHOR_WEIGHTS @ law.logpdf(self.values)
        return divergence


@dataclass(slots=True)
class Density:
    """The log of (L/L̂)^(size/n) times a prior, with `anchored` artificial values."""

    likelihood: Likelihood
    mode: Mode
    size: Floats
    predictive: bool
    anchor: Anchor | None
    anchored: Floats
    cutoff: Cutoff | None

    def __call__(self, *at: Floats) -> Floats:
        return self.given(self.likelihood(*at), *at)

    def given(self, heights: Floats, *at: Floats) -> Floats:
        coordinates = self.likelihood.coordinates
        # At a size of 0, even a likelihood of 0 must count for nothing.
        tempered = self.size * np.maximum(heights - self.mode.height, -1e300)
        total = tempered + coordinates.log_prior(*at, predictive=self.predictive)
        if self.cutoff:
            total = total + self.cutoff.log_factor(coordinates.law(*at))
        if self.anchor is None:
            return total
        divergence = self.anchor.divergence(coordinates.law(*(each[..., None, :] for each in at)))
        if self.predictive:
            # Flat near the fit, so that it narrows no limit that the data itself has set.
            divergence = np.hypot(divergence, 1.0) - 1
        return total - np.where(self.anchored > 0, self.anchored * divergence, 0.0)

    def if_gaussian(self) -> Floats | None:
        """The log of the integral, if a quick rule about the mode settles it."""
        # One group that fails wastes the try for all, so several must be larger.
        mode, least = self.mode, _NEARLY_GAUSSIAN * min(len(self.size), 4)
        if len(mode.at) > 2 or self.size.min() <= least or not self.likelihood.smooth:
            return None
        total = hermite_integral(self, mode.at, mode.axes / np.sqrt(self.size)[:, None, None])
        return None if anywhere(np.isnan(total) | mode.levels_off | ~mode.found) else total

    def bulk(self, nudge: Floats) -> tuple[Floats, Floats]:
        """A centre and a covariance: the likelihood's own, unless it leaves much to the prior."""
        mode, size = self.mode, np.maximum(self.size + self.anchored * (not self.predictive), 0.25)
        centre, covariance = mode.at, mode.axes @ mode.axes.mT / size[:, None, None]
        vague = ~mode.found | mode.levels_off | (covariance[:, 0, 0] > 4)
        if len(centre) > 2 or anywhere(vague):
            start = np.where(vague, np.where(mode.found, np.clip(centre, -2, 2), 0.0), centre)
            if self.likelihood.smooth:
                own = by_newton(lambda *at: self(*at) / size, start, nudge)
                wanted = own.found & ~own.levels_off & (vague | (len(centre) > 2))
                own_covariance = own.axes @ own.axes.mT / size[:, None, None]
                covariance = np.where(wanted[:, None, None], own_covariance, covariance)
                start, vague = np.where(wanted, own.at, start), vague & ~wanted
            centre = start
            covariance[vague] = np.eye(len(centre)) / size[vague, None, None]
        return centre, covariance


class Nodes(NamedTuple):
    """Points of shape (coordinates, points, groups), whose weights sum to 1."""

    at: Floats
    weights: Floats
    heights: Floats
    """The likelihood at each."""
    log_total: Floats

    def take(self, groups: Ints) -> "Nodes":
        return Nodes(*(field[..., groups] for field in self))

    def replacing(self, groups: Ints, own: "Nodes") -> "Nodes":
        size = max(len(self.weights), len(own.weights))
        fields = []
        for name, whole, part in zip(self._fields[:3], self, own, strict=False):
            whole, part = (_padded(each, size, name != "weights") for each in (whole, part))
            whole[..., groups] = part
            fields.append(whole)
        self.log_total[groups] = own.log_total
        return Nodes(fields[0], fields[1], fields[2], self.log_total)


def _padded(array: Floats, size: int, repeat: bool) -> Floats:
    widths = [(0, 0)] * (array.ndim - 2) + [(size - array.shape[-2], 0), (0, 0)]
    return np.pad(array, widths, "edge" if repeat else "constant")


def nodes_of(density: Density, centre: Floats, covariance: Floats, refine: bool) -> Nodes:
    """By quadrature for one or two coordinates, and by importance sampling for more.

    Unless it may `refine` an inner rule, an integral that needs that is NaN.
    """
    heights = np.empty(0)

    def remembering(*at: Floats) -> Floats:
        nonlocal heights
        heights = density.likelihood(*at)
        return density.given(heights, *at)

    if len(centre) > 2:
        at, weights, log_total = sampled(remembering, centre, covariance)
        return Nodes(at, weights, heights, log_total)
    if len(centre) == 1:
        rule = _single_rule(remembering, centre, covariance)
        return Nodes(rule.nodes[None], rule.weights, heights, rule.log_total)
    grids = _NARROW if density.size.min() > _NEARLY_GAUSSIAN else _WIDE
    grids = grids if density.likelihood.terms * len(density.size) > _FEW_TERMS else _FINE
    kept: list[Floats] = []
    grids = grids[0], grids[1]._replace(refine=refine)
    outer, parts = integrate_nested(
        remembering, centre, covariance, grids, lambda: kept.append(heights)
    )
    columns = [
        np.broadcast_arrays(
            outer.weights[rows] * inner.weights, outer.nodes[rows], inner.nodes, own
        )
        for (rows, inner), own in zip(parts, kept, strict=True)
    ]
    flat = np.concatenate([np.reshape(each, (4, -1, len(density.size))) for each in columns], 1)
    return Nodes(flat[1:3], flat[0], flat[3], outer.log_total)


def _single_rule(log_density: Surface, centre: Floats, covariance: Floats) -> Rule:
    return integrate(log_density, centre[0], np.sqrt(np.minimum(covariance[:, 0, 0], 1.0)), _SINGLE)


def at_scores(density: Density, centre: Floats, covariance: Floats, scores: Floats) -> Floats:
    """One coordinate at these normal scores of its posterior."""
    return quantiles(_single_rule(density, centre, covariance), scores)


def on_grid(density: Density, centre: Floats, covariance: Floats) -> list[Floats]:
    """Two coordinates on the grid of normal scores."""
    rule, parts = integrate_nested(density, centre, covariance, (_FOR_LIMITS, _WIDE[1]))
    outer, (rows, inner) = quantiles(rule, OUTER), parts[0]
    nearest = np.abs(outer - rule.nodes[rows, None]).argmin(0), np.arange(outer.shape[1])
    middle = len(inner.nodes) // 2
    start, width = inner.nodes[middle], inner.nodes[middle + 1] - inner.nodes[middle]
    at, width, _ = ridge(density, outer, start[nearest], width[nearest], None)
    return [outer, quantiles(inner_rule(density, outer, at, width, _FOR_LIMITS, None), INNER)]
