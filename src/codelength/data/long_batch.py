"""One long group, read in blocks so that no full-size work array is made."""

from collections.abc import Iterator

import numpy as np

from codelength.data.batch import Batch, Extent
from codelength.data.incomplete import Incomplete
from codelength.data.points import Points
from codelength.data.ragged import LONG, RowsByKind, column_points, sketch_of
from codelength.data.statistics import Statistics, Summarises
from codelength.data.step import Recording, recording_step, sample_of, spacing
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.numerics.parallel import in_parallel
from codelength.numerics.sketch import EXACT_UP_TO, sketch

BLOCK = 1 << 17
# A pass over fewer values than this is over before a second thread has started.
_PIECE = 1 << 21


def blocks(length: int) -> Iterator[slice]:
    return (slice(start, start + BLOCK) for start in range(0, length, BLOCK))


def least_and_greatest(values: Floats, copy: Floats | None = None) -> tuple[float, float]:
    """Both in one pass over memory, which also fills `copy`; NaN if any value is."""

    def ends_of(part: slice) -> tuple[float, float]:
        block = values[part]
        if copy is not None:
            copy[part] = block
            block = copy[part]
        return float(block.min()), float(block.max())

    if len(values) <= BLOCK:
        return ends_of(slice(None))
    parts, count = list(blocks(len(values))), _PIECE // BLOCK
    pieces = [parts[at : at + count] for at in range(0, len(parts), count)]
    ends = np.concatenate(in_parallel(lambda piece: list(map(ends_of, piece)), pieces))
    return float(ends.min()), float(ends.max())


class LongBatch(Batch):
    """With `shared_sketch`, some family needs the sketch, and so all take their sums from it."""

    _coarsest_step: Floats | None = None

    def __init__(
        self, rows: RowsByKind, group: int, ends: tuple[float, float] | None, shared_sketch: bool
    ) -> None:
        self.rows, self.shared_sketch = rows.events.rows(group), shared_sketch
        self.other_rows = [each and each.rows(group) for each in rows[1:]]
        """In the order of `RowsByKind`."""
        parts = [
            column_points(*sketch_of(*each, each is self.other_rows[-1]))
            if each and each[0].size
            else None
            for each in self.other_rows
        ]
        rest = Incomplete.of(parts)
        values, weights = self.rows
        ends = (ends or least_and_greatest(values)) if len(values) else (0.0, 0.0)
        exact = len(values) if weights is None else weights.sum()
        count, least, greatest = np.array([[exact, *ends]], dtype=float).T
        events = None if len(values) else rows.events.points(np.array([group]))
        super().__init__(Extent.of(count, least, greatest, rest), events, rest)

    def _parts(self) -> Iterator[tuple[Floats, Floats | None]]:
        values, weights = self.rows
        for part in blocks(len(values)):
            yield values[part], None if weights is None else weights[part]

    @property
    def has_values(self) -> bool:
        return True

    @property
    def events(self) -> Points:
        if self._events is None:
            self._events = column_points(*sketch(*self.rows))
        return self._events

    def original(self) -> Points:
        return column_points(*self.rows)

    def every_pair(self) -> Incomplete | None:
        between, out_of = (
            column_points(*each) if each and each[0].size else None
            for each in self.other_rows[2::2]
        )
        return self.rest._replace(between=between, out_of=out_of) if between or out_of else None

    def _statistics(self, family: Summarises) -> Statistics:
        extent = self.extent
        # Among negative values no family needs the sketch, and one sum is quicker than making it.
        at_hand = self.shared_sketch and extent.lowest[0] >= 0
        # Far from zero, blocks merge through centres that have lost the digits that matter.
        tight = (extent.greatest - extent.least < 1e-6 * np.abs(extent.greatest))[0]
        if not len(self.rows[0]) or (family.smooth and (at_hand or tight)):
            return family.statistics(self.events)._replace(n=extent.exact)
        return family.merge([family.statistics(column_points(*part)) for part in self._parts()])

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
        if self._recording is None:
            table = self._events
            counted = table and len(table.values) <= EXACT_UP_TO and table.is_counted()
            self._recording = recording_step(
                table.values if table and counted else self.rows[0][:, None]
            )
        return self._recording

    def tied(self) -> Bools:
        # So many values on a step that matters must have ties.
        return self.coarsest_step() > 0

    def coarsest_step(self) -> Floats:
        if self._coarsest_step is None:
            ends = [self.extent.least, self.extent.greatest]
            self._coarsest_step = spacing(np.concatenate([sample_of(self.rows[0]), ends]))
        return self._coarsest_step


def batch_of(
    rows: RowsByKind,
    groups: Ints,
    ends: tuple[float, float] | None = None,
    needs_values: bool = True,
) -> Batch:
    group = int(groups[0])
    length = sum(each.starts[group + 1] - each.starts[group] for each in rows if each)
    if len(groups) > 1 or length <= LONG:
        return Batch.of(rows.events.points(groups), rows.incomplete(groups))
    return LongBatch(rows, group, ends, needs_values)
