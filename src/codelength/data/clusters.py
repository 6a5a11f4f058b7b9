"""A rough split of each group's values into populations, by EM on normals. Mixtures start here."""

from typing import NamedTuple

import numpy as np

from codelength.data.distinct import excess, spaced_ranks, usual_gap
from codelength.data.points import Points
from codelength.data.support import Support
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.deferred import special
from codelength.numerics.interpolation import rows_at, segments

_MOST_POINTS = 128


class Clusters(NamedTuple):
    """In rising order. Arrays have the cluster first, and the group last."""

    members: Floats
    """Each point's weight in each cluster."""
    resolution: Floats
    """The finest detail that the cluster's own values can show."""
    places: Floats
    """How many of its sds the data spans: the choices for where it lies."""
    length: Floats
    """Roughly, the message for the scaled values; infinite if a cluster has collapsed."""


def _resolutions(distinct: Points) -> Floats:
    """The gap between values near each, and more for a spike: what its ties would fill."""
    values, counts = distinct.values, distinct.frequencies()
    ranks, last = np.arange(len(values))[:, None], np.count_nonzero(counts, 0) - 1
    sides = np.clip([ranks - 3, ranks + 3], 0, last)
    nearby = np.fmin(*((rows_at(values, sides) - values) / (sides - ranks)))
    gaps = np.fmin(nearby, usual_gap(distinct)) * np.fmax(excess(counts), 1.0)
    resolutions: Floats = np.fmin(gaps, distinct.sd / 2)
    return resolutions


class Clustering:
    """On the logs of positive values, the roots of counts, and any others as they are."""

    def __init__(self, values: Points, support: Support) -> None:
        distinct = values.distinct()
        ranks = spaced_ranks(np.maximum(np.rint(distinct.n), 2.0), _MOST_POINTS)
        edges = np.concatenate([0 * ranks[:1], (ranks[1:] + ranks[:-1] - 1) / 2, ranks[-1:]])
        # A repeated last rank would otherwise share that rank's weight with its copies.
        edges[1:-1] = np.where(ranks[1:] > ranks[:-1], edges[1:-1], ranks[-1])
        through = np.cumsum(np.pad(distinct.frequencies(), [(1, 0), (0, 0)]), 0)
        chosen = segments(through, ranks - 0.5)
        x = rows_at(distinct.values, chosen)
        self.points = Points(x, np.diff(edges, axis=0) + np.zeros_like(x))
        self._resolutions = rows_at(_resolutions(distinct), chosen)
        if support.discrete:
            scaled, self._floors = np.sqrt(x + 0.375), np.full_like(x, 0.25)
        elif support.low == 0:
            scaled, self._floors = np.log(x), np.log1p(self._resolutions / x) ** 2
        else:
            scaled, self._floors = x, self._resolutions**2
        on_scale = self.points.with_values(scaled)
        self._x, self._floors = (
            (scaled - on_scale.mean) / on_scale.sd,
            self._floors / on_scale.sd**2,
        )
        self._each_value = np.log(on_scale.sd * np.sqrt(2 * np.pi))
        self._may_collapse = not support.discrete

    def _first_splits(self, size: int) -> Ints:
        """Several ways to label the points: by rank, by value, at gaps, and from the middle."""
        x, weights = self._x, self.points.frequencies()
        shares = (np.cumsum(weights, 0) - weights / 2) / self.points.n
        gaps = np.diff(x, axis=0, prepend=x[:1]) * np.sqrt(shares * (1 - shares))
        wide = np.cumsum(gaps >= np.sort(gaps, 0)[-min(size - 1, len(gaps))], 0) / size
        ways = [
            shares,
            shares**4,
            shares**0.3,
            (x - x[0]) / (x[-1] - x[0]),
            wide,
            np.abs(2 * shares - 1) ** 2,
        ]
        return np.minimum(np.nan_to_num(ways) * size + 1e-9, size - 1).astype(np.int64)

    def into(self, size: int, rounds: int = 30) -> Clusters:
        """The best of several starts, and always the same."""
        x, weights, n = self._x, self.points.frequencies(), self.points.n
        labels = self._first_splits(size)[: 1 if size == 1 else None, None]
        members = (0.99 * (labels == np.arange(size)[:, None, None]) + 0.01 / size) * weights
        for _ in range(1 if size == 1 else rounds):
            counts = members.sum(-2, keepdims=True) + 1e-9
            means = (members * x).sum(-2, keepdims=True) / counts
            squares = (x - means) ** 2
            floors = (members * self._floors).sum(-2, keepdims=True) / counts
            variances = np.maximum((members * squares).sum(-2, keepdims=True) / counts, floors / 4)
            densities = np.exp(squares / (-2 * variances)) * (counts / n / np.sqrt(variances))
            totals = densities.sum(1, keepdims=True) + 1e-300
            members = densities * (weights / totals)
        places = np.maximum((x[-1] - x[0]) / np.sqrt(variances), 4.0)
        stating = np.log(places * 4 * counts / (2 * np.pi)) + np.log(counts / (2 * np.pi)) / 2 * (
            size > 1
        )
        lengths = np.maximum(stating, 1.0).sum((1, 2)) - (weights * np.log(totals)).sum((1, 2))
        lengths = lengths + n * self._each_value - special.gammaln(size + 1)
        collapsed = (((variances < floors) & self._may_collapse) | (counts < 2)).any((1, 2))
        best = np.nan_to_num(lengths + 1e12 * collapsed, nan=np.inf).argmin(0), np.arange(len(n))
        order = means[best[0], :, 0, best[1]].argsort(1).T
        members = np.moveaxis(members[best[0], order, :, best[1]], -1, 1) + 1e-12 * weights
        resolution = np.sqrt((members * self._resolutions**2).sum(1) / members.sum(1))
        length = np.where(collapsed[best], np.inf, lengths[best])
        return Clusters(members, resolution, places[best[0], order, 0, best[1]], length)
