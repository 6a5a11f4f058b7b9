"""The next value with no family: it is equally likely to fall in each gap between the others.

The order statistics are smoothed, and each tail continues the outermost gaps. A value may also be
a copy of an earlier one, as often as the ties suggest.
"""

import numpy as np

from codelength.data.distinct import Distinct, spaced_ranks
from codelength.distributions.tabulated import Tabulated
from codelength.inference.flexible import urn
from codelength.inference.flexible.constants import Constants
from codelength.numerics.arrays import Floats, anywhere
from codelength.numerics.deferred import special
from codelength.numerics.interpolation import interpolate, moving_average

_MOST_RANKS = 1024
# The knots of a tail, in log-odds past the outermost value.
_BEYOND = np.array([0.4, 0.8, 1.3, 1.9, 2.6, 3.5, 4.6, 6.0, 8.0, 11.0, 15.0, 20.0])[:, None]
# The prior sd of a tail's shape, which is 0 for an exponential and ⅓ for Student's t on 3 degrees.
_SHAPE_SD = 0.17
# The powers of n by which a tail takes in more gaps, and the smoothing narrows.
_TAIL_GROWTH, _SMOOTHING_DECAY = 0.7, 0.6
# Past so many gaps from an end, one counts for at most so many times the mean of those outside it.
_TRUSTED_GAPS, _WIDEST_GAP = 5, 1.7
# The wider average outgrows the other by this power of n, and may move the limits by so many
# squared standard errors.
_WIDE_FROM, _WIDE_GROWTH, _TOLERATED = 10, 0.35, 0.2
_HEAVIEST_SHAPE, _SHAPE_ROUNDS, _STEEPEST = 1.0, 3, 10.0


def _tail(
    x: Floats, depths: Floats, ranks: Floats, gaps: Floats, usual: float, doubt: float
) -> Floats:
    """How far past an end each knot lies. The values run inwards, at these depths in log-odds.

    The slope of x on log-odds grows as exp(shape·distance), as in a generalised Pareto tail.
    """
    widths = depths[1:] - depths[:-1]
    slopes = np.abs(x[1:] - x[:-1]) / np.maximum(widths, 1e-300)
    # A wide gap further in, as between two modes, says nothing of the tail.
    outer = np.abs(x[:-1] - x[0]) / np.maximum(depths[:-1], 1e-300)
    slopes = np.where(ranks[:-1] > _TRUSTED_GAPS, np.minimum(slopes, _WIDEST_GAP * outer), slopes)
    middles, fading = depths[1:] - widths / 2, np.exp(-ranks / gaps)
    weights = fading[:-1] - fading[1:]
    total = np.add.reduce(weights)
    weights, count = weights / total, total * gaps
    offsets = np.add.reduce(weights * middles) - middles
    weighted, prior = weights * slopes, 1 / (count * _SHAPE_SD**2)
    # Fisher scoring for the shape, with each slope exponential about its expected size.
    information, shape, tilted = np.add.reduce(weights * offsets**2) + prior, np.zeros(()), weighted
    for _ in range(_SHAPE_ROUNDS):
        score = np.add.reduce(tilted * offsets) / (np.add.reduce(tilted) + 1e-300)
        step = np.minimum((score + prior * (usual - shape)) / information, 0.5)
        shape = np.minimum(shape + step, _HEAVIEST_SHAPE)
        tilted = weighted * np.exp(shape * middles)
    scale = np.add.reduce(tilted)
    shape = np.maximum(shape + doubt / np.sqrt(count), 1e-6)
    distances: Floats = scale / shape * np.expm1(shape * _BEYOND)
    return distances


def _smoother_where_it_can_be(
    logits: Floats, x: Floats, smooth: Floats, ranks: Floats, reach: Floats
) -> Floats:
    """A wider average has a better density. It is used as far as it leaves the limits in place."""
    n, inside = ranks[-1], slice(len(_BEYOND), -len(_BEYOND))
    wide = moving_average(
        logits, x, reach * np.maximum(n / _WIDE_FROM, 1.0) ** _WIDE_GROWTH, passes=2
    )
    shifts = interpolate(smooth[inside], np.maximum.accumulate(wide), logits) - logits[inside]
    once = np.diff(ranks, axis=0, prepend=0.0) > 0
    errors = (shifts**2 * ranks * (1 - ranks / (n + 1)) * once).sum(0) / once.sum(0)
    blended: Floats = smooth + (wide - smooth) / (1 + (errors / _TOLERATED) ** 2)
    return blended


def _smoothed(data: Distinct, even: Floats, constants: Constants) -> tuple[Floats, Floats]:
    n = data.n
    ranks = spaced_ranks(n, _MOST_RANKS)
    plain = len(data.values) == len(ranks) == n.min() == n.max() and not anywhere(data.width > 0)
    x, n = data.values if plain else data.at_ranks(ranks), ranks[-1]
    logits = np.log(ranks / (n + 1 - ranks))
    gaps = constants.tail_gaps * (n / 30) ** _TAIL_GROWTH
    below = _tail(x, logits - logits[0], ranks, gaps, 0.0, constants.lower_doubt)[::-1]
    above = _tail(
        x[::-1],
        logits[-1] - logits[::-1],
        n + 1 - ranks[::-1],
        gaps,
        constants.upper_shape,
        constants.upper_doubt,
    )
    bounded, gap = special.expit(even), (x[-1] - x[0]) / (n - 1) * _BEYOND
    below, above = (
        below ** (1 - bounded) * gap[::-1] ** bounded,
        above ** (1 - bounded) * gap**bounded,
    )
    # With no negative value, the lower tail closes in on 0, at most as a power.
    lower = np.where(
        x[0] < 0, x[0] - below, x[0] * np.exp(-np.fmin(below / x[0], _STEEPEST * _BEYOND[::-1]))
    )
    x = np.concatenate([lower, x, x[-1] + above])
    logits = np.concatenate([logits[0] - _BEYOND[::-1], logits, logits[-1] + _BEYOND])
    reach = constants.smoothing * np.minimum(30 / n, 1.0) ** _SMOOTHING_DECAY
    origin = np.where(x[0] < 0, data.values[len(data.values) // 2], x[0])
    smooth = moving_average(logits, x - origin, reach, passes=2)
    if n.max() > _WIDE_FROM:
        smooth = _smoother_where_it_can_be(logits, x - origin, smooth, ranks, reach)
    smooth = np.maximum(smooth + origin, x[0])
    if anywhere(data.width > 0):
        # A spike keeps its share, and zeros keep the share below the first rank.
        kept = np.pad(data.spike_spans(ranks) > reach, [(len(_BEYOND),) * 2, (0, 0)])
        kept[: len(_BEYOND)] = data.values[0] == 0
        ceiling = np.minimum.accumulate(np.where(kept, x, np.inf)[::-1])[::-1]
        smooth = np.where(kept, x, np.minimum(smooth, ceiling))
    return np.maximum.accumulate(smooth), logits


def flexible_law(data: Distinct, even: Floats, constants: Constants) -> Tabulated:
    """For complete data, with at least three values in each group."""
    x, logits = _smoothed(data, even, constants)
    if not anywhere(data.width > 0):
        return Tabulated(x, logits)
    lower, upper = special.expit(interpolate(np.array(data.cells()), x, logits))
    copied = urn.copying(data, upper - lower)[1]
    ends, counts = data.cumulative()
    knots = np.sort(np.concatenate([x, ends]), 0)
    smooth, seen = interpolate(knots, x, logits), interpolate(knots, ends, counts / counts[-1])
    below = (1 - copied) * special.expit(smooth) + copied * seen
    above = (1 - copied) * special.expit(-smooth) + copied * (1 - seen)
    return Tabulated(knots, np.maximum.accumulate(np.log(below / above)))
