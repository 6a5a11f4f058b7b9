"""One long group, read in blocks so that no full-size work array is made."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from codelength.data.batch import Batch, Extent, Points, Statistics, Summarises
from codelength.data.ragged import column_points
from codelength.data.step import Recording, recording_step
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.numerics.parallel import in_parallel
from codelength.numerics.sketch import sketch

BLOCK = 1 << 17
# A pass over fewer values than this is over before a second thread has started.
_PIECE = 1 << 21


def blocks(length: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, length, BLOCK))


def least_and_greatest(values: Floats) -> tuple[float, float]:
    """Both in one pass over memory; NaN if any value is."""
    if len(values) <= BLOCK:
        return float(values.min()), float(values.max())

    def ends_of(piece: Floats) -> list[tuple[float, float]]:
        return [(piece[part].min(), piece[part].max()) for part in blocks(len(piece))]

    ends = np.concatenate(in_parallel(ends_of, np.array_split(values, 1 + len(values) // _PIECE)))
    return float(ends.min()), float(ends.max())


class LongBatch(Batch):
    """With `shared_sketch`, some family needs the sketch, and so all take their sums from it."""

    def __init__(
        self,
        extent: Extent,
        rows: tuple[Floats, Floats | None],
        running: Points | None,
        running_rows: tuple[Floats, Floats | None] | None,
        shared_sketch: bool,
        zero: float = 0.0,
    ) -> None:
        super().__init__(extent, None, running)
        self.rows, self.running_rows = rows, running_rows
        self.shared_sketch, self.zero = shared_sketch, zero

    def _points(self, values: Floats, weights: Floats | None) -> Points:
        return column_points(
            np.where(values == 0, self.zero, values) if self.zero else values, weights
        )

    def _parts(self) -> Iterator[tuple[Floats, Floats | None]]:
        values, weights = self.rows
        for part in blocks(len(values)):
            yield values[part], None if weights is None else weights[part]

    @property
    def events(self) -> Points:
        if self._events is None:
            self._events = self._points(*sketch(*self.rows))
        return self._events

    def original(self) -> Points:
        return self._points(*self.rows)

    def _statistics(self, family: Summarises) -> Statistics:
        extent = self.extent
        # Among negative values no family needs the sketch, and one sum is quicker than making it.
        at_hand = self.shared_sketch and extent.lowest[0] >= 0
        # Far from zero, blocks merge through centres that have lost the digits that matter.
        tight = (extent.greatest - extent.least < 1e-6 * np.abs(extent.greatest))[0]
        if family.smooth and (at_hand or tight):
            return family.statistics(self.events)._replace(n=self.n)
        return family.merge([family.statistics(self._points(*part)) for part in self._parts()])

    def take(self, groups: Ints) -> Batch:
        return self

    def whole(self) -> Bools:
        if self.rows[0].dtype.kind != "f":
            return np.array([True])
        return np.array([all((values == np.floor(values)).all() for values, _ in self._parts())])

    def zeros(self) -> Floats:
        counts = (
            np.count_nonzero(values == 0) if weights is None else weights[values == 0].sum()
            for values, weights in self._parts()
        )
        return np.array([float(sum(counts))])

    def recording(self) -> Recording:
        found = recording_step(self.rows[0][:, None])
        if self.running_rows is None:
            return found
        return found.joined(recording_step(self.running_rows[0][:, None]))

    def reading_zeros_as(self, value: Floats) -> Batch:
        others = (values[values != 0] for values, _ in self._parts())
        least = np.array([min([value[0], *(part.min() for part in others if len(part))])])
        lowest = (
            least if self.running_rows is None else np.minimum(least, self.running_rows[0].min())
        )
        greatest = np.maximum(value, self.extent.greatest)
        extent = replace(self.extent, least=least, greatest=greatest, lowest=lowest)
        return LongBatch(
            extent, self.rows, self.running, self.running_rows, self.shared_sketch, value[0]
        )
