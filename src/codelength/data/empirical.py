"""One group's data as frequency tables of bounded size, for checks and pictures."""

from typing import NamedTuple

import numpy as np

from codelength.data.batch import Batch
from codelength.data.distinct import cumulative_knots
from codelength.data.long_batch import LongBatch
from codelength.data.points import Points
from codelength.data.step import spacing
from codelength.numerics.arrays import Floats

# Longer data is sampled. This many values show a misfit of half a percentage point.
MOST_ROWS = 1 << 17
_FEWEST_FAILURES = 4000
_SKETCH_QUANTILES = 1 << 16

_Weighted = tuple[Floats, Floats | None]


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

    def times(self, factor: float) -> "Frequencies":
        kept = slice(None if factor else 0)
        return Frequencies(self.values[kept], self.counts[kept] * factor)

    def up_to(self, x: Floats, *, inclusive: bool = True) -> Floats:
        """How many are at most `x`, or below it."""
        places = self.values.searchsorted(x, "right" if inclusive else "left")
        return np.append(0.0, np.cumsum(self.counts))[places]


class Spans(NamedTuple):
    """Rows that lie above `lower`, which may be −∞, and at or below `upper`."""

    lower: Floats
    upper: Floats
    counts: Floats

    @classmethod
    def of(cls, below: _Weighted, between: _Weighted) -> "Spans":
        open_below = np.array([np.full_like(below[0], -np.inf), below[0]])
        ends = np.concatenate([open_below, between[0].reshape(2, -1)], 1)
        counts = np.concatenate([_counts(*below), _counts(*between)])
        if not len(counts):
            return cls(counts, counts, counts)
        rows = Points(ends[..., None], counts[:, None]).distinct()
        return cls(rows.values[0, :, 0], rows.values[1, :, 0], rows.frequencies()[:, 0])

    @property
    def total(self) -> float:
        return float(self.counts.sum())


class Empirical(NamedTuple):
    """The rows of each kind. Rounded values, and zeros, are as they were recorded."""

    events: Frequencies
    running: Frequencies
    spans: Spans
    entries: Frequencies
    sampled: bool
    """Whether these are a random part of longer data."""
    sketched: bool
    """Whether these are a summary's stand-ins for the values."""
    given_step: float | None

    @classmethod
    def of(cls, batch: Batch, row: int, step: float | None) -> "Empirical | None":
        """None for a summary that kept only statistics."""
        if not batch.has_values:
            return None
        nothing = np.empty(0), None
        if isinstance(batch, LongBatch):
            parts = [each or nothing for each in (batch.rows, *batch.other_rows[:4])]
        else:
            kinds = batch.events, *batch.rest.plain
            parts = [_column(each, row) if each else nothing for each in kinds]
        events, running, below, between, entries = parts
        share = rest = 1.0
        if sampled := sum(values.shape[-1] for values, _ in parts[:4]) > MOST_ROWS:
            n, censored = float(batch.extent.n[row]), float(batch.extent.running[row])
            # Scarce failures carry all the information, so they are thinned less than the rest.
            rest = MOST_ROWS / (n + censored)
            share = min(1.0, max(rest, _FEWEST_FAILURES / n))
            events, below, between = (_thinned(*each, share) for each in (events, below, between))
            running = _thinned(*running, rest)
        found = cls(
            Frequencies.of(*events),
            Frequencies.of(*running).times(share / rest),
            Spans.of(below, between),
            Frequencies.of(*entries).times(share),
            sampled,
            False,
            step,
        )
        counts = np.concatenate([found.events.counts, found.running.counts, found.spans.counts])
        fractional = bool((np.abs(counts - np.rint(counts)) > 1e-6).any())
        if not fractional or sampled:
            return found
        if step is None and batch.has_exact:
            step = float(np.nan_to_num(batch.recording().divisor[row], posinf=0.0))
        return found._replace(sketched=True, given_step=step)

    @property
    def failures(self) -> float:
        """The rows with an upper end."""
        return self.events.total + self.spans.total

    @property
    def n(self) -> float:
        return self.failures + self.running.total

    @property
    def complete(self) -> bool:
        return not (self.running.total or self.spans.total or self.entries.total)

    @property
    def first_entry(self) -> float:
        """The age from which any unit was watched; −∞ if one was from the start."""
        return float(self.entries.values[0]) if self.entries.total > self.n - 0.5 else -np.inf

    def spread_out(self) -> "Empirical":
        """Evenly spaced quantiles of a sketch: up to a fixed number of failures."""
        share = min(_SKETCH_QUANTILES / self.failures, 1.0)
        step = self.given_step

        def quantiles(part: Frequencies, count: int) -> Frequencies:
            if not (part.total and count):
                return part.times(0.0)
            column, counts = part.values[:, None], part.counts[:, None]
            knots, through = cumulative_knots(column, column, counts, np.ones(1, bool))
            values = np.interp(
                (np.arange(count) + 0.5) / count * part.total, through[:, 0], knots[:, 0]
            )
            if step and part is self.events:
                values = part.values[0] + step * np.rint((values - part.values[0]) / step)
            return Frequencies.of(values, np.full(count, part.total * share / count))

        events = quantiles(self.events, round(self.events.total * share))
        whole_spans = np.diff(np.rint(np.cumsum(self.spans.counts) * share), prepend=0.0)
        return self._replace(
            events=events._replace(counts=np.rint(events.counts)),
            running=quantiles(self.running, _SKETCH_QUANTILES),
            spans=self.spans._replace(counts=whole_spans),
            entries=quantiles(self.entries, _SKETCH_QUANTILES),
        )

    def step(self) -> float:
        """The spacing that the exact values were rounded to; 0 if no tie shows any rounding."""
        values = self.events.values
        if self.given_step is not None or self.events.counts.max(initial=0) < 2 or self.sketched:
            return self.given_step or 0.0
        if len(values) == 1 and self.complete:
            return 0.0
        # Any two values lie on some lattice, so fewer than three are taken with 0.
        step = spacing((values if len(values) > 2 else np.append(values, 0.0))[:, None])[0]
        return float(step) if step < np.inf else 0.0


def _column(points: Points, row: int) -> _Weighted:
    return points.values[..., row], None if points.weights is None else points.weights[:, row]


def _counts(values: Floats, weights: Floats | None) -> Floats:
    return np.ones(values.shape[-1]) if weights is None else weights


def _thinned(values: Floats, weights: Floats | None, share: float) -> _Weighted:
    """One unit at random from each run of 1/share, so that no order or period misleads."""
    if not values.size:
        return values, None
    reach = None if weights is None else np.cumsum(weights)
    total = values.shape[-1] if reach is None else int(reach[-1])
    starts = np.linspace(0, total, round(total * share) + 1).astype(np.int64)
    units = np.random.default_rng(0).integers(starts[:-1], starts[1:])
    return values[..., units if reach is None else reach.searchsorted(units, "right")], None
