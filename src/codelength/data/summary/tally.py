"""What a summary knows exactly about each group, whatever the families."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from codelength.data.batch import Batch
from codelength.data.step import Recording
from codelength.numerics.arrays import Floats, Ints


class Tally(NamedTuple):
    """One entry for each group in every field."""

    events: Floats
    zeros: Floats
    running: Floats
    unstarted: Floats
    least: Floats
    greatest: Floats
    whole: Floats
    least_size: Floats
    divisor: Floats
    spread: Floats

    @classmethod
    def empty(cls, groups: int) -> "Tally":
        nothing = (0, 0, 0, 0, np.inf, -np.inf, 1, np.inf, np.inf, 0)
        return cls(*(np.full(groups, value, dtype=float) for value in nothing))

    @classmethod
    def of(cls, batch: Batch, unstarted: Floats, spread: Floats) -> "Tally":
        extent = batch.extent
        zeros = batch.zeros() if (extent.least <= 0).any() else 0 * extent.n
        least = np.where(extent.n > 0, extent.least, np.inf)
        greatest = np.where(extent.n > 0, extent.greatest, -np.inf)
        return cls(
            extent.n,
            zeros,
            extent.running,
            unstarted,
            least,
            greatest,
            batch.whole(),
            *batch.recording(),
            spread,
        )

    @property
    def recording(self) -> Recording:
        return Recording(self.least_size, self.divisor)

    def take(self, groups: Ints) -> "Tally":
        return Tally(*(field[groups] for field in self))

    def joined(self, other: "Tally") -> "Tally":
        return Tally(
            self.events + other.events,
            self.zeros + other.zeros,
            self.running + other.running,
            self.unstarted + other.unstarted,
            np.minimum(self.least, other.least),
            np.maximum(self.greatest, other.greatest),
            np.minimum(self.whole, other.whole),
            *self.recording.joined(other.recording),
            self.spread + other.spread,
        )

    def put(self, places: Ints, part: "Tally") -> None:
        for field, values in zip(self, part, strict=True):
            field[places] = values

    @classmethod
    def pooled(cls, parts: Sequence["Tally"], places: Sequence[Ints], groups: int) -> "Tally":
        total = cls.empty(groups)
        for part, place in zip(parts, places, strict=True):
            total.put(place, total.take(place).joined(part))
        return total
