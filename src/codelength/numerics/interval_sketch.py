"""Replace many intervals by a few weighted ones that give nearly the same sum of a smooth function.

They are binned by their lower end and by their width. Each bin becomes the four intervals that have
its first three moments of the lower end, and its mean, variance and covariance of the log width.
"""

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.sketch import EXACT_UP_TO, bin_starts

# Bins to each octave, and to each logit of rank.
FINE, COARSE = 3.0, 0.7


def sketch_intervals(
    ends: Floats, weights: Floats | None, fineness: float = FINE, exact_up_to: int | None = None
) -> tuple[Floats, Floats]:
    """Stand-ins for intervals of shape (2, size), and their weights."""
    weights = np.ones(ends.shape[1]) if weights is None else weights
    # Any key that keeps equal intervals together will do.
    order = np.argsort(ends[0] / np.pi + ends[1] / 2)
    is_new = np.diff(ends[:, order], prepend=np.nan).any(0)
    if np.count_nonzero(is_new) <= (exact_up_to or EXACT_UP_TO * (fineness == FINE)):
        return ends[:, order[is_new]], np.add.reduceat(weights[order], np.flatnonzero(is_new))

    order = np.argsort(ends[0])
    order = order[weights[order] > 0]
    (lower, upper), weights = ends[:, order], weights[order]
    starts, log_width = bin_starts(lower, weights, fineness, fineness), np.log(upper - lower)
    by_lower = np.repeat(np.arange(len(starts)), np.diff(starts, append=len(lower)))
    by_width = ((log_width - log_width.min()) * (fineness / np.log(2))).astype(np.int64)
    bins = by_width * len(starts) + by_lower
    occupied = np.bincount(bins) > 0
    bins = (np.cumsum(occupied) - 1)[bins]
    totals, few = np.bincount(bins, weights), np.bincount(bins) <= 4

    def mean(terms: Floats) -> Floats:
        return np.bincount(bins, weights * terms) / totals

    # Counted from a member, so that a bin of equal lower ends keeps that end exactly.
    member = np.empty(len(totals))
    member[bins] = lower
    offset = lower - member[bins]
    centre, width = mean(offset), mean(log_width)
    offset, excess = offset - centre[bins], log_width - width[bins]
    sd = np.sqrt(mean(offset * offset))
    scores = offset / np.where(sd > 0, sd, 1.0)[bins]
    skew, slope = mean(scores * scores * scores), mean(scores * excess)
    scatter = np.sqrt(np.maximum(mean(excess * excess) - slope * slope, 0.0))
    nodes = skew / 2 + np.array([[-1.0], [1.0]]) * np.sqrt(1 + skew * skew / 4)
    shares = np.abs(nodes[::-1]) / (nodes[1] - nodes[0])
    new_lower = member + (centre + sd * nodes)
    new_upper = new_lower + np.exp(width + slope * nodes + np.array([[[-1.0]], [[1.0]]]) * scatter)
    columns = np.array(np.broadcast_arrays(new_lower, new_upper, shares * totals / 2))
    kept = np.array([lower, upper, weights])[:, few[bins]]
    joined = np.concatenate([columns[..., ~few].reshape(3, -1), kept], 1)
    return joined[:2], joined[2]
