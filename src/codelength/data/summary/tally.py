"""What a summary knows exactly about each group, whatever the families."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from codelength.data.batch import Batch
from codelength.data.step import Recording, spacing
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
    """The tied events that format 1 had spread over their step."""
    bounded: Floats
    """The rows that have an upper end but are not exact."""

    @classmethod
    def empty(cls, groups: int) -> "Tally":
        nothing = (0, 0, 0, 0, np.inf, -np.inf, 1, np.inf, np.inf, 0, 0)
        return cls(*(np.full(groups, value, dtype=float) for value in nothing))

    @classmethod
    def of(cls, batch: Batch, unstarted: Floats) -> "Tally":
        extent, none = batch.extent, np.zeros_like(unstarted)
        if not batch.has_exact:
            return cls.empty(len(none))._replace(
                running=extent.running, unstarted=unstarted, bounded=extent.n
            )
        return cls(
            extent.exact,
            batch.zeros() if (extent.least <= 0).any() else none,
            extent.running,
            unstarted,
            extent.least,
            extent.greatest,
            batch.whole().astype(float),
            *batch.recording(),
            none,
            extent.n - extent.exact,
        )

    @property
    def has_rows(self) -> bool:
        return bool((self.events + self.bounded + self.running + self.unstarted).any())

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
            *self._joined_recording(other),
            self.spread + other.spread,
            self.bounded + other.bounded,
        )

    def _joined_recording(self, other: "Tally") -> Recording:
        """From three values of each, which have its lattice."""
        values = np.array(
            [
                value
                for part in (self, other)
                for value in (part.least, np.minimum(part.least + part.divisor, part.greatest))
            ]
            + [self.greatest, other.greatest]
        )
        least = np.minimum(self.least, other.least)
        values = np.where(np.isfinite(values), values, np.where(least < np.inf, least, 0.0))
        rounded = (self.divisor > 0) & (other.divisor > 0)
        steps = np.where(rounded, spacing(values), 0.0) if rounded.any() else 0 * self.events
        return Recording.of(np.minimum(self.least_size, other.least_size), steps)

    def put(self, places: Ints, part: "Tally") -> None:
        for field, values in zip(self, part, strict=True):
            field[places] = values

    @classmethod
    def pooled(cls, parts: Sequence["Tally"], places: Sequence[Ints], groups: int) -> "Tally":
        total = cls.empty(groups)
        for part, place in zip(parts, places, strict=True):
            total.put(place, total.take(place).joined(part))
        return total
