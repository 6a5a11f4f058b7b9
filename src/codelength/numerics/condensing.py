"""A few dozen values with nearly the same sum of any smooth function: Gauss rules by rank.

This is far coarser than the sketch, and works on many groups at once.
"""

import numpy as np

from codelength.numerics.arrays import Floats
from codelength.numerics.gauss import NODES, gauss_rule

# Edges between bins, as logits of the rank.
_BIN_EDGES = np.arange(-4.5, 12, 1.5)


def condensed(values: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """Stand-ins and their weights, for columns of shape (size, groups)."""
    order = np.argsort(values, axis=0)
    values, weights = (np.take_along_axis(a, order, 0) for a in (values, weights))
    positive = values.min() > 0
    top = values[-1]
    values = np.log(values / top) if positive else values - top
    share = (np.cumsum(weights, 0) - weights / 2) / weights.sum(0)
    bins = np.searchsorted(1 / (1 + np.exp(-_BIN_EDGES)), share)
    member = bins == np.unique(bins)[:, None, None]
    mass = np.where(member, weights, 0.0)
    totals = mass.sum(1)
    low, high = (
        np.where(member, values, values[-1]).min(1),
        np.where(member, values, values[0]).max(1),
    )
    middle, radius = (low + high) / 2, np.maximum(np.abs(high - low) / 2, 1e-300)
    offsets = np.where(member, (values - middle[:, None]) / radius[:, None], 0.0)
    moments = np.ones((2 * NODES, *totals.shape))
    for moment in moments[1:]:
        mass *= offsets
        moment[...] = mass.sum(1) / np.maximum(totals, 1e-300)
    nodes, shares = (
        a.T.reshape(NODES, *totals.shape) for a in gauss_rule(moments.reshape(2 * NODES, -1))
    )
    nodes = (middle + radius * np.clip(nodes, -1, 1)).reshape(-1, len(top))
    return top * np.exp(nodes) if positive else top + nodes, (shares * totals).reshape(nodes.shape)
