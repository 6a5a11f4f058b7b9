"""Quantiles of densities, and of functions of two normal scores, that are known on a grid.

A grid has the shape (inner, outer, groups). Node (j, i) has the outer coordinate of a posterior at
the quantile with score i and, given that, the inner one at the quantile with score j. So the two
scores are independent standard normals, whatever the family.
"""

from functools import lru_cache

import numpy as np

from codelength.numerics.arrays import Floats, anywhere
from codelength.numerics.deferred import special
from codelength.numerics.quadrature import GAUSSIAN_SIZE, Grid, Rule
from codelength.numerics.search import root

SCORES = np.linspace(-5.6, 5.6, 29)
OUTER, INNER = SCORES[:, None], SCORES[:, None, None]
SCORES_GRID = Grid(step=0.45, left=17, right=17, stretch=4.0, tolerance=1e-4, most_nodes=200)
"""For a rule whose quantiles are wanted."""
_LOG_RANGE = 800.0


@lru_cache(maxsize=64)
def _cubic(size: int, times: int) -> Floats:
    """The matrix that interpolates evenly spaced values, by the cubic through the nearest four."""
    at = np.arange((size - 1) * times + 1) / times
    first = np.clip(np.floor(at).astype(int) - 1, 0, size - 4)
    matrix = np.zeros((len(at), size))
    for node in range(4):
        factors = [(at - first - other) / (node - other) for other in range(4) if other != node]
        matrix[np.arange(len(at)), first + node] = np.prod(factors, 0)
    return matrix


def refined(values: Floats, times: int) -> Floats:
    return np.tensordot(_cubic(len(values), times), values, 1)


def finer(times: int) -> tuple[Floats, Floats]:
    """So many times the scores, and their weights."""
    scores = refined(SCORES, times)
    density = np.exp(-(scores**2) / 2)
    return scores, density / density.sum()


def _interpolate(x: Floats, knots: Floats, values: Floats) -> Floats:
    """`np.interp` along axis 0, for many sets of knots. `x` has a leading axis of its own."""
    shape = (len(x), *knots.shape[1:])
    flat, columns = knots.reshape(len(knots), -1), np.arange(knots[0].size)
    wanted = np.broadcast_to(x, shape).reshape(len(x), -1)
    low = np.zeros(wanted.shape, dtype=np.int64)
    for bit in reversed(range(len(knots).bit_length())):
        probe = np.minimum(low + (1 << bit), len(knots) - 2)
        low = np.where(flat[probe, columns] <= wanted, probe, low)
    left, right = flat[low, columns], flat[low + 1, columns]
    part = np.clip(np.nan_to_num((wanted - left) / (right - left)), 0.0, 1.0)
    if values.ndim == 1:
        start, end = values[low], values[low + 1]
    else:
        start, end = (values.reshape(flat.shape)[low + step, columns] for step in (0, 1))
    return (start + part * (end - start)).reshape(shape)


def quantiles(rule: Rule, scores: Floats) -> Floats:
    """Where a rule's density has these normal scores, which run along a new axis 0."""
    logs = np.log(rule.weights + 1e-40)
    density = np.exp(refined(logs, 8))
    left, right = density[:-1], density[1:]
    # The geometric and arithmetic means together are exact to third order in a tail.
    masses = left + right + 4 * np.sqrt(left * right)
    below = np.concatenate([0 * masses[:1], np.cumsum(masses, 0)])
    reached = np.clip(special.ndtri(below / below[-1]), -9.0, 9.0)
    return _interpolate(scores, reached, refined(np.broadcast_to(rule.nodes, logs.shape), 8))


def posterior_quantiles(rule: Rule, n: Floats) -> Floats:
    """At the outer scores. A rule for a capped size is wider, by a known factor."""
    return quantiles(rule, OUTER * np.sqrt(np.minimum(n, GAUSSIAN_SIZE) / n))


def gamma_quantiles(shape: Floats, scores: Floats = INNER) -> Floats:
    """Of the gamma with mean 1, at scores along axis 0, each from its own tail."""
    below = scores.ravel() < 0
    lower = special.gammaincinv(shape, special.ndtr(scores[below]))
    return (
        np.concatenate([lower, special.gammainccinv(shape, special.ndtr(-scores[~below]))]) / shape
    )


def weighted_limits(values: Floats, weights: Floats, tail: float) -> Floats:
    """Both tail quantiles of values of shape (size, groups), whose weights sum to 1."""
    order = values.argsort(0)
    below = np.cumsum(np.take_along_axis(weights + np.zeros(values.shape), order, 0), 0)
    places = np.array([(below[:-1] < share).sum(0) for share in (tail, 1 - tail)])
    return np.take_along_axis(values, np.take_along_axis(order, places, 0), 0)


def stepped_limits(values: Floats, tail: float) -> Floats:
    """Both tail quantiles among the grid's own values, as for a whole-numbered function."""
    flat = np.broadcast_to(values, (len(SCORES), len(SCORES), values.shape[-1]))
    weights = np.outer(finer(1)[1], finer(1)[1]).reshape(-1, 1)
    return weighted_limits(flat.reshape(-1, values.shape[-1]), weights, tail)


def _rising(lines: Floats) -> Floats:
    """Made monotone from the middle outwards, so that overflow at an end spoils only that end."""
    mid = len(lines) // 2
    return np.concatenate(
        [np.fmin.accumulate(lines[mid::-1])[:0:-1], np.fmax.accumulate(lines[mid:])]
    )


def limits(values: Floats, tail: float) -> tuple[Floats, Floats]:
    """Both tail quantiles of a smooth function on the grid (inner, outer, groups).

    The function must be monotone in the inner score or, if it hardly depends on that, in the
    outer. The chance of a value below a limit is exact along that score, and summed over the other.
    """
    mid, groups = len(SCORES) // 2, values.shape[-1]
    grid = np.broadcast_to(values, (len(SCORES), len(SCORES), groups))
    centre = grid[mid, mid]
    endless = centre == np.inf
    positive = ~(grid < 0).any((0, 1))
    unit = np.where((centre > 0) & (centre < np.inf), centre, 1.0)
    grid = np.where(positive, np.clip(np.log(grid / unit), -_LOG_RANGE, _LOG_RANGE), grid)
    centre = grid[mid, mid]
    inner, outer = grid[mid + 1, mid] - grid[mid - 1, mid], grid[mid, mid + 1] - grid[mid, mid - 1]
    scale = np.fmax(np.hypot(inner, outer) / (SCORES[2] - SCORES[0]), 1e-15 * positive + 1e-300)
    along_inner = np.abs(inner) >= 0.15 * np.abs(outer)
    lines = np.where(along_inner, grid, grid.swapaxes(0, 1))
    lines = np.where(np.where(along_inner, inner, outer) < 0, lines[::-1], lines)
    # This scale is nearly linear in the scores even where the tails are very heavy.
    lines = 4 * np.arcsinh((lines - centre) / (4 * scale))
    lines = refined(np.fmax(_rising(lines), -1e3).swapaxes(0, 1), 2).swapaxes(0, 1)
    lines, scores, weights = _rising(refined(lines, 3)), refined(SCORES, 3), finer(2)[1]
    goal = special.ndtri(np.array([[tail], [1 - tail]])) + np.zeros(groups)

    def excess(limit: Floats) -> Floats:
        chances = special.ndtr(_interpolate(limit[:, None], lines, scores))
        excess: Floats = special.ndtri((chances * weights[:, None]).sum(1)) - goal
        return excess

    ends = centre + 4 * scale * np.sinh(root(excess, goal, 1e-4) / 4)
    ends = np.where(positive, unit * np.exp(ends), ends)
    if anywhere(endless):
        # With no finite centre to interpolate about, the grid's own values must serve.
        ends = np.where(endless, stepped_limits(values, tail), ends)
    low, high = ends
    return low, high
