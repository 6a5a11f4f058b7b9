"""The doubt in one model's coefficients: a normal for them at each of a few spreads.

That is exact for the normal and lognormal. Otherwise each normal is moved to the posterior's mean.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.special import log_sum_exp
from codelength.regression.blocks import Block, Blocks, Point
from codelength.regression.optimum import Optimum, climb, inverted

# Rules over the log of the spread, as offsets in its sd and their log widths. With few rows it has
# a long upper tail. With many, Gauss and Hermite's three points will do.
_STEPS = np.arange(-6, 10) * 0.25
_WIDE = 3 * np.sinh(_STEPS), np.log(np.cosh(_STEPS))
_NARROW = np.sqrt(3) * np.array([-1.0, 0, 1]), np.array([1.5, np.log(4), 1.5])
_SETTLED_SPREAD, _ROUNDS = 2e-4, 6


class Posterior(NamedTuple):
    """`means` has a point for each weight."""

    weights: Floats
    means: Point
    covariances: Floats
    mode: Optimum

    @classmethod
    def of(cls, blocks: Blocks, best: Optimum) -> "Posterior":
        size, model, data, mode = len(best.point.columns), best.point.model, blocks, best
        doubt = best.covariance[0, -1, -1] if model.free_spread else 0.0
        if size * best.widest < 0.1 and doubt < _SETTLED_SPREAD:
            return cls._of_many_rows(best)
        # Where the data is separated, the leverages must come from a fit that is finite.
        for _ in range(_ROUNDS if best.is_separated else 1):
            at = mode.point
            blocks = data.mapped(partial(Block.with_prior, at=at, covariance=mode.at_its_spread()))
            if model.of_counts:
                at = at._replace(log_spread=np.maximum(at.log_spread, -4.0))
            mode = climb(blocks, at, model.free_spread, posterior=True)
        nodes, log_weights = mode, np.zeros(1)
        if model.free_spread:
            start, log_widths = _across_spreads(mode)
            nodes = climb(blocks, start, False)
            log_weights = nodes.height + np.linalg.slogdet(nodes.covariance)[1] / 2 + log_widths
            log_weights += model.log_spread_prior(start.log_spread[:, 0])
            log_weights = np.where(nodes.found, log_weights, -np.inf)
        weights = np.exp(log_weights - log_sum_exp(log_weights, 0))
        kept = weights > 1e-9
        points, covariances = nodes.point, nodes.covariance[kept, :size, :size]
        points = points._replace(
            coefficients=points.coefficients[kept], log_spread=points.log_spread[kept]
        )
        (skews,) = blocks.total(partial(Block.skews, at=points, covariance=covariances))
        means = points.coefficients + (covariances @ np.nan_to_num(skews)[..., None])[..., 0]
        points = points._replace(coefficients=means)
        if not best.is_separated:
            # Where the likelihood is skewed, its curvature at the mean gives the truer variance.
            bends = blocks.total(partial(Block.derivatives, at=points, with_spread=False))[2]
            covariances = inverted(bends, model.stride(points.log_spread).repeat(size, 1))
        return cls(weights[kept], points, covariances, mode)

    @classmethod
    def _of_many_rows(cls, best: Optimum) -> "Posterior":
        """The prior and the skew would move no limit by a twentieth of a standard error."""
        covariance = best.at_its_spread()[None]
        if not best.point.model.free_spread:
            return cls(np.ones(1), best.point, covariance, best)
        return cls(np.array([1, 4, 1]) / 6, _across_spreads(best)[0], covariance.repeat(3, 0), best)

    def along(self, directions: Floats) -> tuple[Floats, Floats]:
        """The mean and sd of each column's product with the coefficients, at each spread."""
        variances = ((self.covariances @ directions) * directions).sum(1)
        return self.means.coefficients @ directions, np.sqrt(np.maximum(variances, 0.0))


def _across_spreads(mode: Optimum) -> tuple[Point, Floats]:
    at, covariance, size = mode.point, mode.covariance[0], len(mode.point.columns)
    variance = min(covariance[size, size], 1.0)
    # Fitted coefficients make the spread look smaller, as with a divisor of n in place of n − k.
    left = max(1 - 2 * size * variance, 0.1) if not at.model.of_counts else 1.0
    offsets, log_widths = _WIDE if variance > _SETTLED_SPREAD else _NARROW
    moves = (np.sqrt(variance / left) * offsets - np.log(left) / 2)[:, None]
    # On the scale of the levels, survivors stay a set number of spreads from them.
    stretches = np.expm1(moves) * (not at.model.of_counts)
    coefficients = at.coefficients + stretches * covariance[size, :size] / covariance[size, size]
    return at._replace(coefficients=coefficients, log_spread=at.log_spread + moves), log_widths
