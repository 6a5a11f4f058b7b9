"""Which values are read as cells of their recording step. This is decided nowhere else.

Published fits take values as exact, so that is the rule until it would change the answer.
"""

from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from codelength.data.batch import Batch
from codelength.data.ragged import INCOMPLETE_GROUPS_PER_BATCH
from codelength.data.support import Support
from codelength.numerics.arrays import Bools, Floats, Ints, anywhere

# Shifts of an estimate, in standard errors. The first lowers the cover of a 95% interval by a tenth
# of a point. Once cells are in use, the values that together shift it by less than the second stay
# exact, since they then cost nothing to sum.
NOTICEABLE, NEGLIGIBLE = 0.1, 0.01


class Rounding(NamedTuple):
    """For each group: the step, and the value below which values are cells (−∞ for none)."""

    step: Floats
    reach: Floats

    def take(self, groups: Ints) -> "Rounding":
        return Rounding(self.step[groups], self.reach[groups])


def rounding_of(
    batch: Batch, supports: tuple[Support, ...], given: float | None, gaps: bool, counts: bool
) -> Rounding | None:
    """For the continuous families with these supports. None if every value is exact.

    With `counts`, families of counts are candidates too.
    """
    if given == 0 or not (supports and batch.has_exact):
        return None
    extent = batch.extent
    if given and batch.has_values:
        return Rounding(np.full(len(extent.n), given), np.full(len(extent.n), np.inf))
    low, refuses_zero, open_top = _edges(supports)
    zero, top = extent.least == (0.0 if refuses_zero else np.nan), extent.greatest == open_top
    edge = zero | top
    suspect = batch.tied() if batch.has_values else np.zeros_like(edge)
    if not (anywhere(suspect) or anywhere(edge)):
        return None
    edge &= extent.lowest >= low
    if not batch.has_values:
        step = np.full(len(edge), given) if given else batch.recording().step
        return Rounding(step, np.where(zero & edge & (step < np.inf), step / 2, -np.inf))

    shift = _Shift(batch, low, gaps)
    if not anywhere(edge | (suspect & (shift.of_all(batch.coarsest_step()) > NOTICEABLE))):
        return None
    recording = batch.recording()
    step, rounded = recording.step, (recording.divisor > 0) & (recording.divisor < np.inf)
    # Any two values lie on some lattice, so it takes a third step, the edge or counts to show one.
    shown = (extent.greatest - extent.least > 1.5 * step) | (extent.least == low)
    if counts:
        shown |= (step == 1) & (extent.lowest >= 0) & batch.whole()
    used = rounded & (edge | (suspect & shown & (shift.of_all(step) > NOTICEABLE)))
    reach = np.where(top, np.inf, np.maximum(shift.reach(step), extent.least + step / 2))
    # A zero among unrounded values is below the least of the others, exact or not.
    step = np.where(step < np.inf, step, batch.rest.least_upper())
    zero &= step > 0
    only_zeros = np.where(zero & edge & (step < np.inf), step / 2, -np.inf)
    return Rounding(step, np.where(used, reach, only_zeros))


@lru_cache(maxsize=64)
def _edges(supports: tuple[Support, ...]) -> tuple[float, bool, float]:
    """The least finite lower end, whether one is open at 0, and the least open upper end."""
    return (
        min((each.low for each in supports if each.low > -np.inf), default=-np.inf),
        any(each.open and each.low == 0 for each in supports),
        min(each.high if each.open else np.inf for each in supports),
    )


class _Shift:
    """How far rounding moves an estimate of spread, by Sheppard's correction, in standard errors.

    Families that end at `low` measure spread on the log of the distance from there.
    """

    def __init__(self, batch: Batch, low: float, gaps: bool) -> None:
        self.events, self.low = batch.events, low
        self.bounded: Bools = (batch.extent.lowest >= low) & (low > -np.inf)
        # A gap has the errors of both its ends.
        self.factor = np.sqrt(2 * batch.extent.exact) / (12 if gaps else 24)
        self.sd = self.events.sd

    def _distances(self, step: Floats) -> tuple[Floats, Floats]:
        """From the edge in steps, and the sd of their logs."""
        distances = np.maximum((self.events.values - self.low) / step, 0.5)
        return distances, self.events.with_values(np.log(distances)).sd

    def of_all(self, step: Floats) -> Floats:
        distances, sd = self._distances(step)
        relative = np.where(self.bounded, self.events.average(distances**-2) / sd**2, 0.0)
        return self.factor * np.fmax((step / self.sd) ** 2, relative)

    def reach(self, step: Floats) -> Floats:
        """The value past which rounding is negligible."""
        steps = np.sqrt(self.factor / NEGLIGIBLE)
        far = self.low + step * steps / self._distances(step)[1]
        return np.where(self.sd < steps * step, np.inf, np.where(self.bounded, far, -np.inf))


def read_alike(batch: Batch, rounding: Rounding) -> Iterator[tuple[Ints, Rounding | None]]:
    """The groups with no cells, with some, and with nothing but cells."""
    extent = batch.extent
    kinds = (rounding.reach > extent.least).astype(int) + (rounding.reach > extent.greatest)
    for kind in np.unique(kinds).tolist():
        rows = np.flatnonzero(kinds == kind)
        if not kind:
            yield rows, None
            continue
        # Cells need the engine, whose batches are small.
        for part in np.array_split(rows, -(-len(rows) // INCOMPLETE_GROUPS_PER_BATCH)):
            yield part, rounding.take(part)
