"""One model, with its shared parameter and its outliers fixed: a problem to search exactly."""

import math
from functools import cached_property
from typing import NamedTuple

import numpy as np

from codelength.data.long_batch import least_and_greatest
from codelength.numerics.arrays import Floats, Ints
from codelength.segmentation.encoding import AnyEncoding
from codelength.segmentation.proof import Cut, choice_length, next_price
from codelength.segmentation.search import Search, padded, unpadded
from codelength.series.costs import Cost
from codelength.series.costs.statistics import SegmentStatistics

NONE: Ints = np.zeros(0, np.int64)
# A longer run of odd values is a segment.
_LONGEST_SPIKE = 2


class Settings(NamedTuple):
    penalty: float | None = None
    min_size: int | None = None


class Problem:
    """Edges count the values that are kept; `outliers` count all of the series' values."""

    def __init__(
        self, encoding: AnyEncoding, settings: Settings, shared: float | None, outliers: Ints = NONE
    ) -> None:
        self.encoding, self.settings = encoding, settings
        self.shared, self.outliers = shared, outliers
        model, coded = encoding.model, settings.penalty is None
        self.column = encoding.column
        if len(outliers):
            self.column = padded(np.delete(encoding.values, outliers))
        self.values = unpadded(self.column)
        self.ends = least_and_greatest(self.values)
        self.span = encoding.span(self.ends)
        self.cost: Cost[SegmentStatistics] = encoding.cost(self.ends, shared)
        times = level = self.column
        if model.trend and len(outliers):
            times, level = encoding.detrended(self.column, self.index(np.arange(len(self.values))))
        elif model.trend:
            times, level = encoding.all_detrended
        previous = level
        if model.ar1:
            previous = padded(np.append(unpadded(level)[0], unpadded(level)[:-1]))
        # An AR(1) segment starts afresh, so that a jump into it is not read as noise.
        head = int(model.ar1 and coded)
        self.search: Search[SegmentStatistics] = Search(
            self.cost,
            (level, times, previous),
            coded=coded,
            min_size=model.min_size(settings.min_size, coded),
            parameters=model.parameters,
            head=head,
            head_cost=math.log(self.span) - self._base(self.values[:1])[0] if head else 0.0,
        )

    def _base(self, values: Floats) -> Floats:
        return self.encoding.base(self.cost, values)

    def _alone(self, values: Floats) -> Floats:
        """The nats for a value that belongs to no segment: nearly flat over the others' range."""
        away = np.abs(values - (self.ends[0] + self.ends[1]) / 2)
        nats: Floats = math.log(2 * self.span) + 2 * np.log1p(away / self.span)
        return nats

    @cached_property
    def _fixed_length(self) -> float:
        length = self.encoding.extra + self._base(self.values).sum()
        if len(self.outliers):
            length += self._alone(self.encoding.values[self.outliers]).sum()
        if self.search.coded:
            n = len(self.encoding.values)
            length += choice_length(n, len(self.outliers))
            length += (0.5 * math.log(n) + 1) * bool(self.shared)
        return float(length)

    def length(self, cut: Cut) -> float:
        if self.settings.penalty is None:
            return self._fixed_length + self.search.total(cut)
        return self._fixed_length + cut.cost + self.settings.penalty * cut.changes

    def index(self, kept: Ints) -> Ints:
        """From a count of the values that are kept to a count of all."""
        if not len(self.outliers):
            return kept
        before = self.outliers - np.arange(len(self.outliers))
        return kept + np.searchsorted(before, kept, side="right")

    def shared_for(self, edges: Ints, stats: SegmentStatistics) -> float | None:
        if not self.encoding.model.shared:
            return None
        return self.encoding.shared_estimate(self.cost, stats, self.values, edges)

    def _gain_beside(
        self, index: Ints, before: Ints, stats: SegmentStatistics, *segments: Ints
    ) -> Floats:
        """The nats saved by coding these values alone, and not in the best of `segments`."""
        values = self.encoding.values[index]
        times = self.encoding.times(index)
        previous = unpadded(self.search.columns[0])[np.maximum(before, 0)]
        single = self.cost.single(values - self.encoding.slope * times, times, previous)
        added = []
        for segment in segments:
            host = type(stats)(*(field[segment] for field in stats))
            added.append(self.search.price(host.merged(single)) - self.search.price(host))
        gains: Floats = np.min(added, axis=0) + self._base(values) - self._alone(values)
        return gains

    def _suspects(self, edges: Ints, stats: SegmentStatistics) -> tuple[Ints, Floats]:
        """A spike can hide in a short segment of its own, or as the head of an AR(1) segment."""
        sizes, last = np.diff(edges), len(edges) - 2
        short = np.flatnonzero(sizes <= self.encoding.model.min_size(None, True) + 1)
        short = short if last else NONE
        if not (len(short) or (self.search.head and self.search.n > 2)):
            return NONE, np.zeros(0)
        owner = np.repeat(short, sizes[short])
        kept = edges[owner] + np.arange(len(owner)) - np.searchsorted(owner, owner)
        left, right = np.abs(owner - 1), last - np.abs(last - owner - 1)
        before = edges[owner] - 1
        if self.search.head:
            heads, segment = edges[:-1], np.arange(last + 1)
            # The first head has no value before it, so the next but one stands in.
            was = np.append(2, heads[1:] - 1)
            then = self.values[heads + 1]
            back = np.abs(then - self.values[was]) < np.abs(then - self.values[heads]) / 2
            host = np.maximum(segment[back] - 1, 0)
            kept, before = np.append(kept, heads[back]), np.append(before, was[back])
            left, right = np.append(left, host), np.append(right, host)
        if not len(kept):
            return NONE, np.zeros(0)
        index = self.index(kept)
        return index, self._gain_beside(index, before, stats, left, right)

    def outliers_for(
        self, edges: Ints, stats: SegmentStatistics, savings: Floats
    ) -> tuple[Ints, float]:
        """The isolated values that these segments are shorter without, and the nats at stake."""
        savings += self._base(self.values)
        odd = np.flatnonzero(savings > math.log(2 * self.span) + 1)
        found = [(self.index(odd), savings[odd] - self._alone(self.values[odd]))]
        found.append(self._suspects(edges, stats))
        if len(self.outliers):
            after = self.outliers - np.arange(len(self.outliers))
            beside = np.clip([after - 1, after], 0, self.search.n - 1)
            segments = np.searchsorted(edges, beside, side="right") - 1
            found.append(
                (self.outliers, self._gain_beside(self.outliers, after - 1, stats, *segments))
            )
        index, gains = map(np.concatenate, zip(*found, strict=True))
        if not (gains > 1).any():
            return NONE, float(np.abs(found[-1][1]).sum()) if len(self.outliers) else 0.0
        n = len(self.encoding.values)
        order = np.argsort(-gains)
        order = order[np.sort(np.unique(index[order], return_index=True)[1])][: n // 5]
        net = np.cumsum(gains[order] - next_price(n, np.arange(len(order))))
        chosen = np.sort(index[order[: np.argmax(np.append(0, net))]])
        run = np.cumsum(np.diff(chosen, prepend=-2) > 1)
        isolated = chosen[np.bincount(run)[run] <= _LONGEST_SPIKE]
        return isolated, float(
            np.abs(gains[np.isin(index, np.setxor1d(isolated, self.outliers))]).sum()
        )
