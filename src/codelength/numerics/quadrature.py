"""Many one-dimensional integrals at once, each centred and scaled on its own integrand."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats, anywhere

# A log-likelihood times N carries rounding noise in proportion to N. At this N the noise and the
# departure from a Gaussian are both near 1e-7, so larger samples are scaled from here.
GAUSSIAN_SIZE = 1e7


ALONE = np.full(1, -np.inf)
"""The `whole` of nested integrals that are all the terms there are."""


class Grid(NamedTuple):
    """The first rule to try: nodes at stretch·sinh(j·step/stretch) scales from the centre.

    j runs from −left to right. The trapezoid rule's error squares when its step halves, so the
    result is good to about `tolerance` squared, where the rule on every other node must agree to
    `tolerance`.
    """

    step: float = 0.5
    left: int = 16
    right: int = 16
    stretch: float = 3.0
    tolerance: float = 1e-4
    most_nodes: int = 5000
    refine: bool = True
    """If false, an integral that this rule does not settle is NaN at once."""
    end_weight: float = 0.0
    """The most that the first or last node may weigh, if that is not `tolerance` squared."""


# Tails of a predictive rest on far nodes of the posterior, so these are spaced almost evenly.
POSTERIOR_GRID = Grid(step=0.6, left=12, right=11, stretch=6.0, tolerance=1e-3, most_nodes=400)


class Rule(NamedTuple):
    """Nodes and weights along axis 0. The weights sum to 1, and `log_total` is the integral."""

    nodes: Floats
    weights: Floats
    log_total: Floats


@lru_cache(maxsize=256)
def _offsets(grid: Grid, ndim: int) -> tuple[Floats, Floats]:
    u = np.arange(-grid.left, grid.right + 1).reshape((-1,) + (1,) * ndim) * grid.step
    u /= grid.stretch
    return grid.stretch * np.sinh(u), np.log(grid.step * np.cosh(u))


def integrate(
    log_integrand: Callable[[Floats], Floats],
    centre: Floats,
    scale: Floats,
    grid: Grid,
    *,
    whole: Floats | None = None,
    skew: Floats | None = None,
) -> Rule:
    """Integrate exp(`log_integrand`) over the real line, widening and refining as needed.

    An integral that does not settle is NaN. With `whole`, the integrals along the first axis of
    `centre` are terms of an outer integral, and each one's error is judged against the greatest of
    them, or against e^`whole` if that is more.
    A `skew` between −1 and 1 stretches the rule to that side, and shortens it on the other.
    """
    nested = whole is not None
    end_weight = grid.end_weight or grid.tolerance**2
    while True:
        offsets, log_widths = _offsets(grid, max(centre.ndim, scale.ndim))
        if skew is not None:
            cosh = np.exp(log_widths) / grid.step
            log_widths = np.log(grid.step * (cosh + skew * offsets / grid.stretch))
            offsets = offsets + skew * grid.stretch * (cosh - 1)
        nodes = centre + scale * offsets
        # Far nodes can overflow to NaN where the integrand is nil.
        terms = np.fmax(log_integrand(nodes) + log_widths, -1e300)
        top = np.maximum.reduce(terms)
        weights = np.exp(terms - top)
        total = np.add.reduce(weights)
        weights /= total
        log_total = np.log(total * scale) + top
        ripple, ends = np.abs(np.add.reduce(weights[::2]) - 0.5), weights[:: len(weights) - 1]
        rough = anywhere(ripple > grid.tolerance / 2) or anywhere(ends > end_weight)
        if not (nested or rough):
            break
        errors = np.array([2 * ripple, *ends])
        errors[1:] *= grid.tolerance / end_weight
        if whole is not None:
            log_total = np.fmax(log_total, -1e300)
            errors *= np.exp(log_total - np.maximum(log_total.max(0), whole))
        failed = (errors > grid.tolerance) & (top > -1e299)
        if not anywhere(failed):
            break
        if not grid.refine:
            log_total[failed.any(0)] = np.nan
            break
        if len(nodes) > grid.most_nodes:
            # Slow convergence still gives a usable value, but a divergent integral must not.
            hopeless = (errors[0] > 0.05) | (errors[1:].max(0) * end_weight > 1e-3 * grid.tolerance)
            log_total[hopeless] = np.nan
            break
        _, left, right = failed.reshape(3, -1).any(1).tolist()
        more = round(0.5 * grid.stretch / grid.step)
        if left or right:
            grid = grid._replace(left=grid.left + more * left, right=grid.right + more * right)
        # A cut-off tail shows as a ripple no larger than its last weight.
        ripples = failed[0] & (errors[0] > grid.tolerance * (1 + errors[1] + errors[2]))
        if anywhere(ripples) or not (left or right):
            grid = grid._replace(step=grid.step / 2, left=2 * grid.left, right=2 * grid.right)
    if not nested and anywhere(nowhere := top < -1e299):
        log_total[nowhere] = np.nan
    return Rule(nodes, weights, log_total)


def heaviest(weights: Floats, *arrays: Floats, loss: float = 1e-11) -> list[Floats]:
    """Drop the lightest nodes along axis 0, up to a total weight of `loss` in each column."""
    order = np.argsort(weights, axis=0)
    light = np.cumsum(np.take_along_axis(weights, order, 0), axis=0) <= loss
    kept = order[int(light.all(1).sum()) :]
    weights, *rest = (np.take_along_axis(array, kept, 0) for array in (weights, *arrays))
    return [weights / weights.sum(0), *rest]


def flattened(outer: Rule, inner: Rule) -> list[Floats]:
    """The weights and both coordinates of the nodes of a nested rule that matter."""
    arrays = np.broadcast_arrays(outer.weights * inner.weights, outer.nodes, inner.nodes)
    return heaviest(*(array.reshape(-1, array.shape[-1]) for array in arrays), loss=1e-9)


_FINE = Grid(step=0.375, left=24, right=15)
_WIDE = Grid(step=0.36, left=20, right=12, stretch=2.6, tolerance=3e-4)
_NARROW = Grid(step=0.6, left=10, right=9, stretch=4.0, tolerance=3e-4)


def scaled_up(log_volume: Callable[[Floats], Floats], size: Floats, dimension: int = 2) -> Floats:
    """A log volume at any size, though it is worked out at no more than `GAUSSIAN_SIZE`."""
    capped = np.minimum(size, GAUSSIAN_SIZE)
    return log_volume(capped) - dimension / 2 * np.log(size / capped)


def tempered(rule: Callable[[Floats, Grid], Rule], size: Floats) -> Floats:
    """The log integral of a two-parameter likelihood at sizes of shape (any, groups)."""

    def log_volume(size: Floats) -> Floats:
        if size.shape[1] < 16:
            # For a few groups the cost is in the calls, not in the nodes.
            return rule(size, _FINE).log_total
        return np.array([rule(row, _NARROW if row.min() > 14 else _WIDE).log_total for row in size])

    return scaled_up(log_volume, size)
