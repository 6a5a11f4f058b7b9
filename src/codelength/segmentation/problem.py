"""One model, with its shared parameter and its outliers fixed: a problem to search exactly."""

import math
from typing import NamedTuple

import numpy as np

from codelength.data.long_batch import least_and_greatest
from codelength.numerics.arrays import Floats, Ints
from codelength.segmentation.encoding import AnyEncoding
from codelength.segmentation.proof import Cut, choice_length, next_price
from codelength.segmentation.search import Search, padded, unpadded
from codelength.series import constants
from codelength.series.costs import Cost
from codelength.series.costs.statistics import SegmentStatistics

NONE: Ints = np.zeros(0, np.int64)


class Settings(NamedTuple):
    penalty: float | None = None
    min_size: int | None = None


class Problem:
    """Edges count the values that are kept; `outliers` count all of the series' values."""

    def __init__(
        self, encoding: AnyEncoding, settings: Settings, shared: float | None, outliers: Ints = NONE
    ) -> None:
        self.encoding, self.settings = encoding, settings
        self.outliers, model, self.column = outliers, encoding.model, encoding.column
        if len(outliers):
            self.column = padded(np.delete(encoding.values, outliers))
        self.values = unpadded(self.column)
        self.ends = least_and_greatest(self.values)
        self.span = encoding.span(self.ends)
        times = level = self.column
        if (model.trend or model.out_of) and len(outliers):
            times, level = encoding.detrended(self.column, self.index(np.arange(len(self.values))))
        elif model.trend or model.out_of:
            times, level = encoding.all_detrended
        previous = level
        if model.ar1:
            previous = padded(np.append(unpadded(level)[0], unpadded(level)[:-1]))
        self._columns = level, times, previous
        self._share(shared)

    def sharing(self, shared: float | None) -> "Problem":
        """The same, with another value of the shared parameter."""
        if shared == self.shared:
            return self
        other = Problem.__new__(Problem)
        vars(other).update(vars(self))
        other._share(shared)
        return other

    def _share(self, shared: float | None) -> None:
        settings, model, coded = self.settings, self.encoding.model, self.settings.penalty is None
        self.shared, self._fixed_length = shared, math.nan
        self.cost: Cost[SegmentStatistics] = self.encoding.cost(self.ends, shared)
        # An AR(1) segment starts afresh, so that a jump into it is not read as noise.
        head = int(model.ar1 and coded)
        self.search: Search[SegmentStatistics] = Search(
            self.cost,
            self._columns,
            coded=coded,
            min_size=len(self.values)
            if model.power_law
            else model.min_size(settings.min_size, coded),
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

    def _length_without_cut(self) -> float:
        length = self.encoding.extra + self._base(self.values).sum()
        if len(self.outliers):
            length += self._alone(self.encoding.values[self.outliers]).sum()
        if self.search.coded:
            n = len(self.encoding.values)
            length += choice_length(n, len(self.outliers))
            length += (0.5 * math.log(n) + 1) * bool(self.shared)
        return float(length)

    def length(self, cut: Cut) -> float:
        if math.isnan(self._fixed_length):
            self._fixed_length = self._length_without_cut()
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
        sizes, last = edges[1:] - edges[:-1], len(edges) - 2
        if not (last or self.search.head):
            return NONE, np.zeros(0)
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

    def outliers_for(self, edges: Ints, stats: SegmentStatistics, savings: Floats) -> Ints:
        """The isolated values that these segments are shorter without."""
        savings += self._base(self.values)
        odd = np.flatnonzero(savings > math.log(2 * self.span) + 1)
        suspects = self._suspects(edges, stats)
        if not (len(odd) or len(self.outliers) or len(suspects[0])):
            return NONE
        found = [(self.index(odd), savings[odd] - self._alone(self.values[odd]))]
        found.append(suspects)
        if len(self.outliers):
            after = self.outliers - np.arange(len(self.outliers))
            beside = np.clip([after - 1, after], 0, self.search.n - 1)
            segments = np.searchsorted(edges, beside, side="right") - 1
            found.append(
                (self.outliers, self._gain_beside(self.outliers, after - 1, stats, *segments))
            )
        index, gains = map(np.concatenate, zip(*found, strict=True))
        if not (gains > 1).any():
            return NONE
        n = len(self.encoding.values)
        order = np.argsort(-gains)
        order = order[np.sort(np.unique(index[order], return_index=True)[1])][: n // 5]
        net = np.cumsum(gains[order] - next_price(n, np.arange(len(order))))
        return isolated(np.sort(index[order[: np.argmax(np.append(0, net))]]))


def isolated(odd: Ints) -> Ints:
    """Those of these rising indices that are in no long run."""
    run = np.cumsum(np.diff(odd, prepend=-2) > 1)
    lone: Ints = odd[np.bincount(run)[run] <= constants.LONGEST_SPIKE]
    return lone
