"""The normal scores of a series' ranks, and the nats that turn them back into its values."""

import math

import numpy as np

from codelength.inference.flexible import tree
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.deferred import special
from codelength.series import constants

_STRENGTHS = 2.0 ** np.arange(-2, 24)


def shuffled_order(values: Floats) -> Ints:
    """Sorts them, with ties broken at random, or they would be a trend."""
    order = values.argsort()
    ordered = values[order]
    if (ordered[1:] != ordered[:-1]).all():
        return order
    shuffled = np.random.default_rng(0).permutation(len(values))
    return shuffled[values[shuffled].argsort(kind="stable")]


def normal_scores(order: Ints) -> Floats:
    scores = np.empty(len(order))
    scores[order] = special.ndtri((np.arange(len(order)) + 0.5) / len(order))
    return scores


def unordered_length(ordered: Floats, step: float) -> float:
    """The nats for these sorted values in any order, as a density, under no family.

    Ties are either spread over their step, or coded as copies of an earlier value.
    """
    n, starts = len(ordered), np.flatnonzero(np.diff(ordered, prepend=-np.inf))
    if len(starts) == n:
        return _flexible_length(ordered)
    counts = np.diff(starts, append=n)
    within = (np.arange(n) - np.repeat(starts, counts) + 0.5) / np.repeat(counts, counts) - 0.5
    spread = _flexible_length(np.sort(ordered + step * within))
    copying = special.gammaln(_STRENGTHS + n) - special.gammaln(_STRENGTHS)
    copying = (copying - len(starts) * np.log(_STRENGTHS)).min() - special.gammaln(counts).sum()
    copying += (n - len(starts)) * math.log(step) + math.log(math.log(n) + 1)
    distinct = _flexible_length(ordered[starts]) if len(starts) > 2 else math.inf
    return min(spread, float(copying) + distinct) + math.log(2)


def _flexible_length(ordered: Floats) -> float:
    """A logistic on whichever scale suits it, as corrected by the Pólya tree."""
    n, best = len(ordered), (math.inf, ordered)
    lower, middle, upper = ordered[[n // 4, n // 2, 3 * n // 4]]
    # The values; their logs from just under the least, or both ways from the middle, or from 0.
    above = np.log(ordered - ordered[0] + max((lower - ordered[0]) / math.sqrt(n), 1e-150))
    spread = (upper - lower) / 2 or 1e-150
    both_ways = np.arcsinh((ordered - middle) / spread)
    stretch = n * math.log(spread / 2) + np.logaddexp(both_ways, -both_ways).sum()
    scales = [(ordered, 0.0), (above, above.sum() + 1), (both_ways, stretch + 1)]
    scales += [(logs := np.log(ordered), logs.sum())] if ordered[0] > 0 else []
    for scale, length in scales:
        z = scale - scale[n // 2]
        sizes = np.abs(z)
        width = float(sizes.sum()) / n / math.log(4) or 1e-300
        length += n * math.log(4 * width) + 2 * np.log1p(np.exp(sizes / -width)).sum()
        best = (length, z / width) if length < best[0] else best
    depth = int(tree.depth_for(np.array(float(n))))
    counts = np.searchsorted(best[1], special.logit(tree.edges_at(depth))).astype(float)
    # The centre and the width cost what they do in a normal model.
    return best[0] + math.log(n) + 2 - float(tree.nats_saved(counts, depth)[0])


def lone_shift(scores: Floats, fewest: int) -> tuple[int, float]:
    """The median place of one change of level, and the nats that it saves at any place.

    A faint change has no sharp place, so to state one exactly would waste nats. Nor can it be
    seen near an end, so the prior favours the middle.
    """
    n = len(scores)
    left = np.arange(fewest, n - fewest + 1)
    weight = left * (n - left) / n
    sums = np.cumsum(scores - scores.sum() / n)[left - 1]
    shrunk = weight + 1 / constants.SHIFT_SD**2
    explained = sums * sums / (shrunk * n * scores.var())
    saved = -(n - 1) / 2 * np.log1p(-explained) - 0.5 * np.log(shrunk * constants.SHIFT_SD**2)
    mass = np.cumsum(weight * np.exp(saved - saved.max()))
    return int(left[mass.searchsorted(mass[-1] / 2)]), float(
        saved.max() + np.log(mass[-1] / weight.sum())
    )
