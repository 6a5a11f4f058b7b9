"""Each group's best fit against the flexible code."""

from collections.abc import Iterable

import numpy as np

from codelength.data.batch import Batch
from codelength.data.distinct import Distinct, may_repeat
from codelength.data.long_batch import LongBatch
from codelength.data.points import Points
from codelength.data.sample import Data
from codelength.distributions.law import Law
from codelength.inference.flexible import evidence
from codelength.inference.flexible.evidence import Saving
from codelength.numerics.arrays import Bools, Floats, Ints

# A fit that leaves more nats than this is in doubt. A true family does so in under 1% of samples.
DOUBTFUL = 1.5


class Unexplained:
    """Until a group's fit is measured, the flexible code saves nothing on it."""

    def __init__(self, data: Data, batch: Batch) -> None:
        self._data, self._batch = data, batch
        self.saving = Saving(*np.full((2, len(batch.n)), -np.inf))
        self._distinct: Distinct | None = None

    @property
    def distinct(self) -> Distinct:
        if self._distinct is None:
            self._distinct = Distinct.of(self._batch, self._data.step)
        return self._distinct

    def exact(self, rows: Ints) -> Distinct | None:
        return self.distinct.take(rows) if self._batch.has_exact else None

    @property
    def nats(self) -> Floats:
        return np.fmax(np.fmax(*self.saving), 0.0)

    def leaves_room(self, allowing: float = 0.0) -> Bools:
        """Where a richer family may do better, or would with so many more nats unexplained.

        The tree pays for more splits on more values, so there it need not win to show that.
        """
        shape, ties = self.saving
        needed = np.minimum(np.maximum(4 - 1.85 * np.log(self._batch.n / 30), -2.5), 4)
        room: Bools = (shape + allowing > needed) | (ties > 4)
        return room

    def measure(self, fits: Iterable[tuple[Ints, Law]]) -> None:
        """From each law, with the rows that it is the fit of."""
        batch, (shape, ties) = self._batch, self.saving
        untied: list[tuple[Ints, Floats]] = []
        for rows, law in fits:
            if not batch.complete:
                shape[rows] = evidence.of_incomplete(self.exact(rows), batch.rest.take(rows), law)
            elif law.support.discrete or isinstance(batch, LongBatch) or may_repeat(batch):
                shape[rows], ties[rows] = evidence.of_complete(
                    self.distinct.take(rows), law, self._data.event_log
                )
            else:
                untied.append((rows, law.beyond(batch.events.values[:, rows], False)))
        if untied:
            rows, shares = (np.concatenate(each, -1) for each in zip(*untied, strict=True))
            weights = batch.events.weights
            shape[rows] = evidence.of_untied(
                Points(shares, None if weights is None else weights[:, rows])
            )
