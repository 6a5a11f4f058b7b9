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
    kept, counts, (lower, width, shares) = sketch_pairs(
        ends, ends[0], ends[1] - ends[0], weights, fineness, exact_up_to
    )
    return np.hstack([[lower, lower + width], kept]), np.append(shares, counts)


def sketch_pairs(
    ends: Floats,
    lower: Floats,
    widths: Floats,
    weights: Floats,
    fineness: float,
    exact_up_to: int | None,
) -> tuple[Floats, Floats, Floats]:
    """The pairs that stay as they are, and their weights; then stand-ins for the others.

    Those are rows of a place such as `lower`, a positive size such as the width, and a weight.
    """
    # Any key that keeps equal pairs together will do.
    order = np.argsort(ends[0] / np.pi + ends[1] / 2)
    is_new = np.diff(ends[:, order], prepend=np.nan).any(0)
    if np.count_nonzero(is_new) <= (exact_up_to or EXACT_UP_TO * (fineness == FINE)):
        return (
            ends[:, order[is_new]],
            np.add.reduceat(weights[order], np.flatnonzero(is_new)),
            np.empty((3, 0)),
        )

    order = np.argsort(lower)
    order = order[weights[order] > 0]
    lower, weights = lower[order], weights[order]
    starts, log_width = bin_starts(lower, weights, fineness, fineness), np.log(widths[order])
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
    new_width = np.exp(width + slope * nodes + np.array([[[-1.0]], [[1.0]]]) * scatter)
    columns = np.array(np.broadcast_arrays(new_lower, new_width, shares * totals / 2))
    return ends[:, order[few[bins]]], weights[few[bins]], columns[..., ~few].reshape(3, -1)
