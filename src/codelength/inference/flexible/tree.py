"""A Pólya tree: the nats saved by correcting a distribution's shares, split by split.

The probability scale is halved again and again. Each split's two counts are coded by a
beta-binomial that is centred on the distribution's own shares, and a branch may stop for good.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Floats, Ints, anywhere
from codelength.numerics.deferred import special
from codelength.numerics.special import log_sum_exp, softplus

_CONCENTRATIONS = np.array([1.0, 4.0, 16.0, 64.0])[:, None, None]
# Halves are taken under a normal this much wider, so that the tails get their share of the splits.
_WIDENING = 2.0
_LEAST_DEPTH, _MOST_DEPTH = 2, 8


class _Splits(NamedTuple):
    """Level by level from the leaves, with each split's three edges by their places."""

    edges: Floats
    places: Ints
    shares: Floats
    """Of the left side and the right."""


@cache
def _splits(depth: int) -> _Splits:
    edges = special.ndtr(_WIDENING * special.ndtri(np.linspace(0, 1, 2**depth + 1)))
    strides = [1 << level for level in range(depth)]
    places = np.concatenate(
        [np.arange(0, 2**depth, 2 * each) + each * np.arange(3)[:, None] for each in strides], 1
    )
    sides = np.diff(edges[places], axis=0)
    return _Splits(edges[:, None], places, (sides / sides.sum(0))[..., None])


def depth_for(n: Floats) -> Ints:
    return np.minimum(np.maximum(np.log2(n + 0.5), _LEAST_DEPTH), _MOST_DEPTH).astype(np.int64)


def edges_at(depth: int) -> Floats:
    """The leaves' edges on the probability scale, as a column."""
    return _splits(depth).edges


def _saved_at_splits(counts: Floats, shares: Floats) -> Floats:
    prior = shares[:, None] * _CONCENTRATIONS
    sides = special.gammaln(prior + counts[:, None]) - special.gammaln(prior)
    both = special.gammaln(_CONCENTRATIONS + (counts[0] + counts[1])) - special.gammaln(
        _CONCENTRATIONS
    )
    plain = counts * np.log(shares)
    coded = log_sum_exp(sides[0] + sides[1] - both, 0) - np.log(len(_CONCENTRATIONS))
    saved: Floats = coded - plain[0] - plain[1]
    return saved


def _saved_once_each(counts: Floats, shares: Floats) -> Floats:
    """The same where many small groups have the same few pairs of counts."""
    size = int(counts.max()) + 1
    shape = counts.shape[1], size, size
    if np.prod(shape, dtype=float) > 4 * counts.size or anywhere(counts != np.rint(counts)):
        return _saved_at_splits(counts, shares)
    keys = ((np.arange(shape[0])[:, None] * size + counts[0]) * size + counts[1]).astype(np.int64)
    saved = np.bincount(keys.ravel()).astype(float)
    present = np.flatnonzero(saved)
    split, *sides = np.unravel_index(present, shape)
    saved[present] = _saved_at_splits(np.array(sides, float)[..., None], shares[:, split])[:, 0]
    each: Floats = saved[keys]
    return each


def nats_saved(cumulative: Floats, depth: int) -> Floats:
    """From each group's count up to each of `edges_at`. Right shares make it negative."""
    _, places, shares = _splits(depth)
    ends = cumulative[places]
    counts = ends[1:] - ends[:-1]
    saved = (_saved_at_splits if counts.shape[-1] == 1 else _saved_once_each)(counts, shares)
    start, below = 0, saved[:0]
    for level in range(depth):
        here = saved[start : (start := start + (1 << depth - level - 1))]
        below = here + below[::2] + below[1::2] if level else here
        # The top two levels never stop, so the tree always differs from the distribution.
        if level < depth - _LEAST_DEPTH:
            below = softplus(below) - math.log(2)
    total: Floats = below[0]
    return total
