"""A batch whose values are gone: it has a sketch of them, or each family's statistics, or both."""

import numpy as np

from codelength.data.batch import Batch, Extent
from codelength.data.incomplete import COMPLETE, Cells, Incomplete
from codelength.data.points import Points
from codelength.data.statistics import Statistics, Summarises
from codelength.data.step import Recording, recording_step
from codelength.data.summary.tally import Tally
from codelength.numerics.arrays import Bools, Floats, Ints


class StoredBatch(Batch):
    """`stored` leaves the zeros out, since how they are read depends on who competes."""

    def __init__(
        self, tally: Tally, sketch: Points | None, rest: Incomplete, stored: dict[str, Statistics]
    ) -> None:
        self.tally, self.stored = tally, stored
        ends = (np.where(tally.events > 0, end, 0.0) for end in (tally.least, tally.greatest))
        super().__init__(Extent.of(tally.events, next(ends), next(ends), rest), sketch, rest)

    def original(self) -> None:
        return None

    def _statistics(self, family: Summarises) -> Statistics:
        if family.name not in self.stored:
            return family.statistics(self.events)._replace(n=self.tally.events)
        zeros = family.statistics(Points(np.zeros((1, len(self.n)))))
        return family.merge([self.stored[family.name], zeros._replace(n=self.tally.zeros)])

    def take(self, groups: Ints) -> Batch:
        return StoredBatch(
            self.tally.take(groups),
            self._events and self._events.take(groups),
            COMPLETE if self.complete else self.rest.take(groups),
            {name: statistics.take(groups) for name, statistics in self.stored.items()},
        )

    def whole(self) -> Bools:
        return self.tally.whole > 0

    def zeros(self) -> Floats:
        return self.tally.zeros

    def recording(self) -> Recording:
        if self._events and self._events.is_counted():
            return recording_step(self._events.values)
        return self.tally.recording

    def with_cells(self, step: Floats, reach: Floats, gaps: bool) -> Batch:
        if self.has_values:
            return super().with_cells(step, reach, gaps)
        # Of statistics, only the zeros can be told apart.
        tally = self.tally
        zeros = Points(np.zeros((1, len(step))), tally.zeros[None])
        rest = self.rest._replace(cells=Cells(zeros, step, gaps))
        extent = Extent.of(tally.events - tally.zeros, tally.least_size, tally.greatest, rest)
        batch = Batch(extent, None, rest)
        batch.known = dict(self.stored)
        return batch
