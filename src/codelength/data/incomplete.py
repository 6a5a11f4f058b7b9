"""The rows of a batch that are not exact values, sorted by the term that each adds."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from codelength.data.out_of import sketch_counts
from codelength.data.points import Points
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.condensing import condensed
from codelength.numerics.interval_sketch import COARSE, sketch_intervals

# Fewer rows than these cost no more than their stand-ins would.
_FEW_VALUES, _FEW_INTERVALS = 40, 300


def few_values(points: Points) -> Points:
    """A few dozen values, in order, with nearly the same sum of any smooth function."""
    if len(points.values) <= _FEW_VALUES:
        return points
    return Points(*condensed(points.values, points.frequencies())).distinct()


class Cells(NamedTuple):
    """Values that were rounded to each group's `step`."""

    recorded: Points
    step: Floats
    gaps: bool
    """Whether each is the gap between two rounded times, and so off by up to a whole step."""

    def ends(self) -> tuple[Floats, Floats]:
        """The lower ends and the upper ends, of shape (2, phases, size, groups), and the chance
        of each phase. For a gap, the phase is where in its step the earlier event fell.
        """
        phases, chances = np.full(1, 0.5), np.ones(1)
        if self.gaps:
            # With many events to a step, only one just before its end can start a gap of a step.
            crowded = (self.recorded.mean < self.step / 5).any()
            count, power = (24, 4) if crowded else (6, 2)
            nodes, weights = np.polynomial.legendre.leggauss(count)
            nodes = (nodes + 1) / 2
            phases, chances = nodes**power, weights / 2 * power * nodes ** (power - 1)
        offsets = np.array([phases - 1, phases])[..., None, None]
        return self.recorded.values + offsets * self.step, chances

    def take(self, groups: Ints) -> "Cells":
        return Cells(self.recorded.take(groups), self.step[groups], self.gaps)


class Incomplete(NamedTuple):
    """Each kind is None, or else every group has some."""

    running: Points | None = None
    """Lower ends, of values with no upper one."""
    below: Points | None = None
    """Upper ends, of values with no lower one."""
    between: Points | None = None
    """Both ends, on a leading axis."""
    entries: Points | None = None
    """The ages at which units came under observation, if they came late."""
    cells: Cells | None = None
    out_of: Points | None = None
    """Counts and what each is out of, on a leading axis. No other kind goes with these."""

    @staticmethod
    def of(parts: "list[Points | None]") -> "Incomplete":
        """From the kinds of `RowsByKind` that follow its events."""
        running, below, between, entries, out_of = parts
        return (
            Incomplete(running, below, between, entries, None, out_of) if any(parts) else COMPLETE
        )

    @property
    def bounded(self) -> bool:
        """Whether any has an upper end."""
        return bool(self.below or self.between or self.cells or self.out_of)

    @property
    def rates(self) -> Points | None:
        """Each count over what it is out of."""
        return self.out_of and self.out_of.with_values(np.divide(*self.out_of.values))

    def count_bounded(self) -> Floats | float:
        parts = self.below, self.between, self.cells and self.cells.recorded, self.out_of
        # A sketch's weights sum to a whole number only up to rounding.
        return sum(np.rint(part.n) for part in parts if part)

    def count_open_below(self, low: float) -> Floats | float:
        """The rows that reach down to this end of a support."""
        count: Floats | float = self.below.n if self.below else 0.0
        if self.between:
            count = count + self.between.total((self.between.values[0] <= low).astype(float))
        if self.cells:
            recorded, step, _ = self.cells
            count = count + recorded.total((recorded.values - step / 2 <= low).astype(float))
        return count

    def least_upper(self) -> Floats | float:
        least: Floats | float = rates.values.min(0) if (rates := self.rates) else np.inf
        if self.below:
            least = self.below.values.min(0)
        if self.between:
            least = np.minimum(least, self.between.values[1].min(0))
        if self.cells:
            least = np.minimum(least, self.cells.recorded.values.min(0) + self.cells.step / 2)
        return least

    def greatest_lower(self) -> Floats | float:
        greatest: Floats | float = rates.values.max(0) if (rates := self.rates) else -np.inf
        if self.running:
            greatest = self.running.values.max(0)
        if self.between:
            greatest = np.maximum(greatest, self.between.values[0].max(0))
        if self.cells:
            greatest = np.maximum(greatest, self.cells.recorded.values.max(0) - self.cells.step / 2)
        return greatest

    def take(self, groups: Ints) -> "Incomplete":
        running, below, between, entries = (part and part.take(groups) for part in self.plain)
        cells, out_of = (
            self.cells and self.cells.take(groups),
            self.out_of and self.out_of.take(groups),
        )
        return Incomplete(running, below, between, entries, cells, out_of)

    @property
    def plain(self) -> tuple[Points | None, ...]:
        return self.running, self.below, self.between, self.entries

    def distinct(self) -> "Incomplete":
        running, below, between, entries = (part and part.distinct() for part in self.plain)
        return Incomplete(
            running, below, between, entries, self.cells, self.out_of and self.out_of.distinct()
        )

    def condensed(self) -> "Incomplete":
        """Few rows, whose likelihood has nearly the same shape."""
        cells = self.cells
        return Incomplete(
            self.running and few_values(self.running),
            self.below and few_values(self.below),
            self.between and _few_pairs(self.between, sketch_intervals),
            self.entries and few_values(self.entries),
            cells and cells._replace(recorded=few_values(cells.recorded)),
            self.out_of and _few_pairs(self.out_of, sketch_counts),
        )


def _few_pairs(
    pairs: Points, sketch: Callable[[Floats, Floats, float], tuple[Floats, Floats]]
) -> Points:
    if pairs.values.shape[1] <= _FEW_INTERVALS:
        return pairs
    groups = zip(np.moveaxis(pairs.values, -1, 0), pairs.frequencies().T, strict=True)
    columns = [sketch(values, weights, COARSE) for values, weights in groups]
    size = max(len(weights) for _, weights in columns)
    ends = [np.pad(each, [(0, 0), (0, size - each.shape[1])], "edge") for each, _ in columns]
    weights = [np.pad(each, (0, size - len(each))) for _, each in columns]
    return Points(np.stack(ends, -1), np.stack(weights, -1))


COMPLETE = Incomplete()
