"""Replace many values by a few weighted ones that give the same sum of any smooth function.

The sorted values are cut into narrow bins, and each bin is replaced by its own four-point Gauss
rule, which keeps its first eight moments. A sketch is itself a weighted sample, so sketches merge
by joining them and sketching again.
"""

from functools import cache

import numpy as np

from codelength.numerics.arrays import Floats, Ints, anywhere
from codelength.numerics.gauss import NODES, gauss_rule, weights_at
from codelength.numerics.parallel import in_parallel

BLOCK = 1 << 19
# Up to this many distinct values are kept as they are.
EXACT_UP_TO = 1024


def count_error(n: Floats | float, share: Floats, heaviest: Floats | float) -> Floats:
    """The most by which a sketch miscounts the values up to a point, when read between its nodes.

    It is a fifth of a bin, as measured on sketches that were merged up to 200 times. The weight of
    the `heaviest` node that is no real value shows when the bins are coarser than usual.
    """
    error: Floats = np.maximum(0.055 * n, 2.5 * heaviest) * share * (1 - share) + 5
    return error


def sketch(values: Floats, weights: Floats | None = None) -> tuple[Floats, Floats]:
    """Stand-ins for the values, and their weights."""

    def of_block(start: int) -> tuple[Floats, Floats]:
        part = slice(start, start + BLOCK)
        return _of_block(values[part], None if weights is None else weights[part])

    parts = in_parallel(of_block, range(0, len(values), BLOCK))
    if len(parts) == 1:
        return parts[0]
    return sketch(*map(np.concatenate, zip(*parts, strict=True)))


def _of_block(values: Floats, weights: Floats | None) -> tuple[Floats, Floats]:
    if weights is None:
        values = np.sort(values).astype(float, copy=False)
    else:
        order = np.argsort(values)
        values, weights = values[order].astype(float, copy=False), weights[order]
    is_new = values[1:] != values[:-1]
    if np.count_nonzero(is_new) < EXACT_UP_TO:
        starts = np.append(0, np.flatnonzero(is_new) + 1)
        return values[starts], _bin_totals(weights, starts, len(values))
    return gauss_rules(values, weights, bin_starts(values, weights))[:2]


def _bin_totals(weights: Floats | None, starts: Ints, size: int) -> Floats:
    if weights is None:
        return np.diff(starts, append=size).astype(float)
    return np.add.reduceat(weights, starts)


@cache
def _octave_edges(per_octave: float) -> Floats:
    positive = np.exp2(np.arange(-1074, 1024, 1 / per_octave))
    return np.concatenate([-positive[::-1], [0.0], positive])


def bin_starts(
    values: Floats, weights: Floats | None, per_octave: float = 8, per_logit: float = 4
) -> Ints:
    """Bins of sorted values, narrow both against the value itself and against the local spread."""
    edges = _octave_edges(per_octave)
    edges = edges[slice(*np.searchsorted(edges, values[[0, -1]], side="right"))]
    logits = np.arange(-30, 30, 1 / per_logit)
    shares = 1 / (1 + np.exp(logits))
    if weights is None:
        by_rank = (shares * len(values)).astype(np.int64)
    else:
        cumulative = np.cumsum(weights)
        by_rank = np.searchsorted(cumulative, shares * cumulative[-1])
    cuts = np.concatenate([[0], np.searchsorted(values, edges), by_rank])
    # Ties stay together, so that a bin of one repeated value keeps it exactly.
    at = values[np.minimum(cuts, len(values) - 1)]
    starts, stops = np.searchsorted(values, at), np.searchsorted(values, at, side="right")
    # A spike, which spans two cuts by rank, has a bin to itself.
    ranked = stops[-len(by_rank) :]
    spikes = ranked[1:][(ranked[1:] == ranked[:-1]) & (ranked[1:] < len(values))]
    return np.unique(np.concatenate([starts, spikes]))


def gauss_rules(
    values: Floats, weights: Floats | None, starts: Ints
) -> tuple[Floats, Floats, Ints]:
    """Nodes and weights for bins of sorted values, and the place of a value in each's bin."""
    counts = np.diff(starts, append=len(values))
    low, high = values[starts], values[starts + counts - 1]
    radius = (high - low) / 2
    middle = low + radius
    offset = values - np.repeat(middle, counts)
    offset /= np.repeat(np.where(radius > 0, radius, 1.0), counts)
    totals = _bin_totals(weights, starts, len(values))
    moments = np.ones((2 * NODES, len(starts)))
    power = offset.copy() if weights is None else offset * weights
    for order in range(1, 2 * NODES):
        if order > 1:
            power *= offset
        moments[order] = np.add.reduceat(power, starts) / totals
    # A bin with no more values than nodes keeps them, which spares most of a sparse tail's work.
    full = counts > NODES
    nodes, shares = gauss_rule(moments[:, full])
    middle, radius, low, high, totals = (a[full, None] for a in (middle, radius, low, high, totals))
    nodes = np.clip(middle + radius * nodes, low, high)
    if anywhere(narrow := radius < 1e-6 * np.abs(middle)):
        # Far from zero a node's own rounding would show, so the weights make up for it.
        exact = weights_at((nodes - middle) / radius, moments[:, full])
        usable = narrow & (np.abs(exact - shares) < shares / 2).all(1, keepdims=True)
        shares = np.where(usable, exact, shares)
    kept = shares > 1e-20
    rank = np.arange(NODES)
    few = (starts[~full, None] + rank)[rank < counts[~full, None]]
    few_weights = np.ones(len(few)) if weights is None else weights[few]
    places = np.append(np.repeat(starts[full], kept.sum(1)), few)
    return (
        np.append(nodes[kept], values[few]),
        np.append((shares * totals)[kept], few_weights),
        places,
    )
