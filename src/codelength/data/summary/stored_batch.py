"""A batch whose values are gone: it has a sketch of them, or each family's statistics."""

import numpy as np

from codelength.data.batch import Batch, Extent, Points, Statistics, Summarises
from codelength.data.step import Recording
from codelength.data.summary.tally import Tally
from codelength.errors import DataError
from codelength.numerics.arrays import Bools, Floats, Ints


class StoredBatch(Batch):
    """`stored` leaves the zeros out, since how they are read depends on who competes."""

    def __init__(
        self,
        tally: Tally,
        sketch: Points | None,
        running: Points | None,
        stored: dict[str, Statistics],
        zero: Floats,
    ) -> None:
        self.tally, self.sketch, self.stored, self.zero = tally, sketch, stored, zero
        least, greatest = (
            np.where(tally.events > 0, end, 0.0) for end in (tally.least, tally.greatest)
        )
        if zero.any():
            least = np.where(zero > 0, np.minimum(zero, tally.least_size), least)
            greatest = np.where(zero > 0, np.maximum(zero, greatest), greatest)
            sketch = sketch and sketch.with_values(
                np.where(sketch.values == 0, zero, sketch.values)
            )
        lowest = least if running is None else np.minimum(least, running.values.min(0))
        super().__init__(
            Extent(tally.events, tally.running, least, greatest, lowest), sketch, running
        )

    @property
    def events(self) -> Points:
        if self._events is None:
            raise DataError("This needs the values, and the summary holds only statistics of them.")
        return self._events

    def original(self) -> None:
        return None

    def _statistics(self, family: Summarises) -> Statistics:
        if self.sketch is not None:
            return family.statistics(self.events)._replace(n=self.n)
        zeros = family.statistics(Points(self.zero[None]))._replace(n=self.tally.zeros)
        return family.merge([self.stored[family.name], zeros])

    def take(self, groups: Ints) -> Batch:
        return StoredBatch(
            self.tally.take(groups),
            self.sketch and self.sketch.take(groups),
            self.running and self.running.take(groups),
            {name: statistics.take(groups) for name, statistics in self.stored.items()},
            self.zero[groups],
        )

    def whole(self) -> Bools:
        whole: Bools = self.tally.whole > 0
        return whole

    def zeros(self) -> Floats:
        return self.tally.zeros

    def recording(self) -> Recording:
        return self.tally.recording

    def reading_zeros_as(self, value: Floats) -> Batch:
        return StoredBatch(self.tally, self.sketch, self.running, self.stored, value)
