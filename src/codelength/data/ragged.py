"""Groups of unequal size, laid end to end, and how they are cut into batches."""

from collections.abc import Hashable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from codelength.data.groups import Groups
from codelength.data.incomplete import Incomplete
from codelength.data.out_of import sketch_counts
from codelength.data.points import CACHE_BLOCK, Points
from codelength.numerics.arrays import Bools, Floats, Ints, totals_at
from codelength.numerics.coarse_sketch import coarse_sketch
from codelength.numerics.interval_sketch import COARSE, sketch_intervals
from codelength.numerics.parallel import in_parallel
from codelength.numerics.sketch import sketch

# A longer group is sketched, and fitted on its own.
LONG = 2048
_VALUES_PER_BATCH = 1 << 15
# Every group in a batch pays for the finest rule that any of them needs.
INCOMPLETE_GROUPS_PER_BATCH = 128


class Ragged(NamedTuple):
    """Group g has the rows from `starts[g]` up to `starts[g + 1]`, on the last axis."""

    values: Floats
    weights: Floats | None
    starts: Ints

    @classmethod
    def of(cls, values: Floats, weights: Floats | None, groups: Groups | None) -> "Ragged":
        if groups is None:
            return cls(values, weights, np.array([0, values.shape[-1]]))
        order = groups.order()
        if order is not None:
            values, weights = values[..., order], None if weights is None else weights[order]
        sizes = np.bincount(groups.codes, minlength=len(groups.labels))
        return cls(values, weights, np.append(0, np.cumsum(sizes)))

    @property
    def sizes(self) -> Ints:
        return self.starts[1:] - self.starts[:-1]

    def frequencies(self) -> Floats:
        return np.ones(self.starts[-1]) if self.weights is None else self.weights

    def rows(self, group: int) -> tuple[Floats, Floats | None]:
        part = slice(self.starts[group], self.starts[group + 1])
        return self.values[..., part], None if self.weights is None else self.weights[part]

    def where(self, kept: Bools) -> "Ragged":
        starts = np.append(0, np.cumsum(kept))[self.starts]
        weights = None if self.weights is None else self.weights[kept]
        return Ragged(self.values[..., kept], weights, starts)

    def totals(self) -> Floats:
        """The weight of each group."""
        sizes = self.sizes
        return totals_at(np.repeat(np.arange(len(sizes)), sizes), self.frequencies(), len(sizes))

    def points(self, groups: Ints) -> Points:
        """A padded copy of these groups. An empty one holds a 0 at no weight."""
        if len(groups) == 1:
            values, weights = self.rows(groups[0])
            if values.size:
                return column_points(
                    values.astype(float), weights if weights is None else weights.copy()
                )
        starts = self.starts[groups]
        sizes = self.starts[groups + 1] - starts
        if not sizes.any():
            return Points(np.zeros((1, len(groups))), np.zeros((1, len(groups))))
        rank = np.arange(sizes.max())[:, None]
        rows = np.minimum(rank, sizes - 1) + starts
        values = self.values[..., rows].astype(float, copy=False)
        values[..., sizes == 0] = 0.0
        if self.weights is None:
            return Points(
                values, None if sizes.min() == len(rank) else (rank < sizes).astype(float)
            )
        return Points(values, self.weights[rows] * (rank < sizes))

    def sketched(self, longer_than: int = LONG, counts: bool = False) -> "Ragged":
        """With each long group replaced by its sketch."""
        sizes, parts, done = self.sizes, [], 0
        long = np.flatnonzero(sizes > longer_than).tolist()
        sketches = in_parallel(lambda group: sketch_of(*self.rows(group), counts), long)
        for group, sketched in zip(long, sketches, strict=True):
            parts += [self._span(done, self.starts[group]), sketched]
            sizes[group], done = len(parts[-1][1]), self.starts[group + 1]
        parts.append(self._span(done, self.starts[-1]))
        values, weights = (np.concatenate(each, -1) for each in zip(*parts, strict=True))
        return Ragged(values, weights, np.append(0, np.cumsum(sizes)))

    def coarsened(self, most: int, counts: bool = False) -> "Ragged":
        """With about `most` points for each group that has more."""
        sizes, weights = self.sizes, self.frequencies()
        long, codes = np.flatnonzero(sizes > most), np.repeat(np.arange(len(sizes)), sizes)
        if not len(long):
            return Ragged(self.values.astype(float), weights.copy(), self.starts)

        def sketches(some: Ints) -> list[tuple[Floats, Floats, Ints]]:
            if self.values.ndim > 1:
                sketch = sketch_counts if counts else sketch_intervals
                parts = (sketch(*self.rows(group), COARSE, most) for group in some)
                return [(*p, np.full(len(p[1]), g)) for p, g in zip(parts, some, strict=True)]
            rows = np.concatenate(
                [self.rows(g)[0].argsort() + self.starts[g] for g in some.tolist()]
            )
            return [
                coarse_sketch(self.values[rows].astype(float), weights[rows], codes[rows], most)
            ]

        runs = np.array_split(long, min(len(long), sizes[long].sum() // CACHE_BLOCK + 1))
        short = sizes[codes] <= most
        parts = [part for found in in_parallel(sketches, runs) for part in found]
        parts.append((self.values[..., short], weights[short], codes[short]))
        values, weights, codes = (np.concatenate(each, -1) for each in zip(*parts, strict=True))
        return Ragged.of(values, weights, Groups([None] * len(sizes), codes))

    def _span(self, start: int, stop: int) -> tuple[Floats, Floats]:
        weights = np.ones(stop - start) if self.weights is None else self.weights[start:stop]
        return self.values[..., start:stop].astype(float), weights

    @classmethod
    def pooled(cls, placed: Sequence[tuple["Ragged", Ints]], labels: list[Hashable]) -> "Ragged":
        """Join parts, each given with the places of its groups among `labels`."""
        codes = np.concatenate([np.repeat(places, part.sizes) for part, places in placed])
        values = np.concatenate([part.values for part, _ in placed], -1)
        weights = np.concatenate([part.frequencies() for part, _ in placed])
        return cls.of(values, weights, Groups(labels, codes))


def no_rows(groups: int) -> Ragged:
    return Ragged(np.empty(0), None, np.zeros(groups + 1, dtype=np.int64))


def column_points(values: Floats, weights: Floats | None) -> Points:
    """One group."""
    values = values.astype(float, copy=False)
    return Points(values[..., None], None if weights is None else weights[:, None])


def sketch_of(
    values: Floats, weights: Floats | None, counts: bool = False
) -> tuple[Floats, Floats]:
    """Of values, of intervals, or of `counts` with what they are out of."""
    if values.ndim == 1:
        return sketch(values, weights)
    return (sketch_counts if counts else sketch_intervals)(values, weights)


class RowsByKind(NamedTuple):
    """The exact values, and then the kinds of `Incomplete`, of every group."""

    events: Ragged
    running: Ragged | None = None
    below: Ragged | None = None
    between: Ragged | None = None
    entries: Ragged | None = None
    out_of: Ragged | None = None

    def shortened(self, most: int) -> "RowsByKind":
        """With a sketch of each longer group; a coarse one if `most` is below the usual."""

        def short(rows: Ragged) -> Ragged:
            counts = rows is self.out_of
            return rows.coarsened(most, counts) if 0 < most < LONG else rows.sketched(most, counts)

        return RowsByKind(short(self.events), *(rows and short(rows) for rows in self[1:]))

    def as_one_group(self) -> "RowsByKind":
        def whole(rows: Ragged) -> Ragged:
            return rows._replace(starts=rows.starts[[0, -1]])

        return RowsByKind(whole(self.events), *(rows and whole(rows) for rows in self[1:]))

    def incomplete(self, groups: Ints) -> Incomplete:
        """For groups that have the same kinds of row."""
        first = groups[0]
        parts = [
            rows.points(groups) if rows and rows.starts[first + 1] > rows.starts[first] else None
            for rows in self[1:]
        ]
        return Incomplete.of(parts)

    def similar_groups(self) -> Iterator[Ints]:
        """Sets of groups to fit together: of like size, and with the same kinds of row."""
        events = self.events.sizes
        if len(events) <= 1:
            yield from np.zeros((len(events), 1), dtype=np.int64)
            return
        parts = [rows.sizes for rows in self if rows]
        sizes = np.sum(parts, 0)
        kinds = np.ceil(np.log(np.maximum(sizes, 1)) / np.log(1.3)).astype(np.int64)
        for part in parts:
            kinds = 2 * kinds + (part > 0)
        order = np.lexsort((events, kinds)) if len(parts) > 1 else np.argsort(kinds, kind="stable")
        for alike in np.split(order, np.flatnonzero(np.diff(kinds[order])) + 1):
            largest = int(sizes[alike].max())
            limit = 1 if largest > LONG else _VALUES_PER_BATCH // max(largest, 32)
            if sizes[alike[0]] > events[alike[0]]:
                # Even a hundred such groups are worth sharing among the cores.
                limit = min(limit, INCOMPLETE_GROUPS_PER_BATCH, max(len(events) // 4, 16))
            yield from np.array_split(alike, -(-len(alike) // limit))
