"""One group's data as a frequency table of bounded size, for checks and pictures."""

from typing import NamedTuple

import numpy as np

from codelength.data.batch import Points
from codelength.data.long_batch import LongBatch
from codelength.data.step import recording_step
from codelength.errors import DataError
from codelength.numerics.arrays import Floats
from codelength.selection.lengths import BatchLengths

# Longer data is sampled. This many values show a misfit of half a percentage point.
MOST_ROWS = 1 << 17
_FEWEST_FAILURES = 4000
_SKETCH_WORTH = 1000

Rows = tuple[Floats, Floats | None]


class Frequencies(NamedTuple):
    """Distinct values in order, and how often each occurred."""

    values: Floats
    counts: Floats

    @classmethod
    def of(cls, values: Floats, weights: Floats | None) -> "Frequencies":
        if weights is None:
            distinct, counts = np.unique(values, return_counts=True)
        else:
            distinct, places = np.unique(values, return_inverse=True)
            counts = np.bincount(places, weights, len(distinct))
        return cls(distinct[counts > 0].astype(float), counts[counts > 0].astype(float))

    @property
    def total(self) -> float:
        return float(self.counts.sum())

    def up_to(self, x: Floats, *, inclusive: bool = True) -> Floats:
        """How many are at most `x`, or below it."""
        places = self.values.searchsorted(x, "right" if inclusive else "left")
        return np.append(0.0, np.cumsum(self.counts))[places]


class Empirical(NamedTuple):
    """Failures (or plain values) and the ages of units still running. Zeros are as recorded."""

    events: Frequencies
    running: Frequencies
    sampled: bool
    """Whether these are a random part of longer data."""
    sketched: bool
    """Whether these are a summary's stand-ins for the values."""
    given_step: float | None

    @classmethod
    def of(cls, coded: BatchLengths, row: int) -> "Empirical | None":
        """None for a summary that kept only statistics."""
        batch, nothing = coded.batch, (np.empty(0), None)
        if isinstance(batch, LongBatch):
            parts: list[Rows] = [batch.rows, batch.running_rows or nothing]
        else:
            try:
                parts = [_column(batch.events, row)]
            except DataError:
                return None
            parts.append(nothing if batch.running is None else _column(batch.running, row))
        if sum(len(values) for values, _ in parts) > MOST_ROWS:
            n, censored = float(batch.extent.n[row]), float(batch.extent.running[row])
            # Scarce failures carry all the information, so they are thinned less than the rest.
            rest = MOST_ROWS / (n + censored)
            share = min(1.0, max(rest, _FEWEST_FAILURES / n))
            events, running = _thinned(*parts[0], share), _thinned(*parts[1], rest)
            running = running._replace(counts=running.counts * (share / rest))
            return cls(events, running, True, False, coded.data.step)
        events, running = (Frequencies.of(*part) for part in parts)
        counts = np.append(events.counts, running.counts)
        sketched = bool((np.abs(counts - np.rint(counts)) > 1e-6).any())
        return cls(events, running, False, sketched, coded.data.step)

    @property
    def n(self) -> float:
        return self.events.total + self.running.total

    def spread_out(self) -> "Empirical":
        """Evenly spaced quantiles of a sketch: as many as it gives reliably, without its lumps."""
        size = min(_SKETCH_WORTH, round(self.events.total))
        share = size / self.events.total

        def quantiles(part: Frequencies, count: int) -> Frequencies:
            if not part.total:
                return part
            middles = (np.cumsum(part.counts) - part.counts / 2) / part.total
            values = np.interp((np.arange(count) + 0.5) / count, middles, part.values)
            return Frequencies.of(values, np.full(count, part.total * share / count))

        events = quantiles(self.events, size)
        events = events._replace(counts=np.rint(events.counts))
        return self._replace(events=events, running=quantiles(self.running, _SKETCH_WORTH))

    def step(self) -> float:
        """The spacing that the values were rounded to; 0 if no tie shows any rounding."""
        values = self.events.values
        if self.given_step or self.events.counts.max() < 2 or self.sketched:
            return self.given_step or 0.0
        if len(values) == 1 and not self.running.total:
            return 0.0
        if len(values) > 4:
            # This also finds steps that single precision or a change of unit has blurred.
            gaps = np.diff(values)
            multiples = gaps / gaps.min()
            whole = np.rint(multiples)
            if (np.abs(multiples - whole) < 0.01).all():
                return float((values[-1] - values[0]) / whole.sum())
        return float(np.nan_to_num(recording_step(values[:, None]).divisor[0], posinf=0.0))

    def survival(self) -> Floats:
        """Kaplan and Meier's estimate of the share that outlasts each distinct event."""
        values, counts = self.events
        gone = np.cumsum(counts) - counts + self.running.up_to(values, inclusive=False)
        return np.cumprod(np.maximum(1 - counts / (self.n - gone), 0.0))


def single_numbers(coded: BatchLengths) -> bool:
    """Whether the values lie on one axis, as labels and vectors do not: their fits have arrays."""
    estimates = (entry.estimate for entry in coded.entries.values())
    return all(value.ndim == 1 for each in estimates for value in each.params.values())


def _column(points: Points, row: int) -> Rows:
    return points.values[:, row], None if points.weights is None else points.weights[:, row]


def _thinned(values: Floats, weights: Floats | None, share: float) -> Frequencies:
    """One unit at random from each run of 1/share, so that no order or period misleads."""
    reach = None if weights is None else np.cumsum(weights)
    total = len(values) if reach is None else int(reach[-1])
    starts = np.linspace(0, total, round(total * share) + 1).astype(np.int64)
    units = np.random.default_rng(0).integers(starts[:-1], starts[1:])
    return Frequencies.of(
        values[units if reach is None else reach.searchsorted(units, "right")], None
    )
