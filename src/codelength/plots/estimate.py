"""Kaplan and Meier's estimate, or Turnbull's, laid out for drawing."""

from typing import NamedTuple

import numpy as np

from codelength.data.empirical import Empirical, Frequencies, Spans
from codelength.data.product_limit import product_limit
from codelength.distributions.law import Law
from codelength.formatting import number
from codelength.numerics.arrays import Floats
from codelength.numerics.deferred import special
from codelength.plots.charts import Curve
from codelength.plots.scale import spread_out

# One failure among this many moves the estimate by only a few points.
_ENOUGH_WATCHED = 30


class Estimate(NamedTuple):
    """The share of `data` that outlasts each of the `times`, falling from `reached` at `start`."""

    data: Empirical
    start: float
    reached: float
    times: Floats
    survival: Floats

    @classmethod
    def of(cls, data: Empirical, law: Law) -> "Estimate":
        """Late entrants say nothing of the share that reaches `start`, so that is the law's."""
        start = _steady_start(data)
        if not (later := _after(data, start) if start > -np.inf else data).failures:
            start, later = data.first_entry, data
        reached = float(law.beyond(np.full(1, start), True)[0])
        times, survival = product_limit(later)
        return cls(later, start, reached, times, reached * survival)

    @property
    def qualifier(self) -> str:
        """What follows its name in a legend."""
        return f" from {number(self.start)}" if self.start > -np.inf else ""

    def curve(self, left: float) -> Curve:
        """The corners of the steps. Turnbull's also has the point at which each fall may begin."""
        kept = spread_out(-self.survival)
        times, levels = self.times[kept], np.append(self.reached, self.survival[kept])
        first, last = max(left, self.start), self.data.running.values.max(initial=times[-1])
        if not self.data.spans.total:
            x = np.concatenate([[first], times, [last]])
            return Curve("Kaplan-Meier" + self.qualifier, x, np.append(levels, levels[-1]))
        falls = np.column_stack([np.maximum(self._earliest(times), first), times]).ravel()
        x = np.concatenate([[first], falls, [last]])
        return Curve("Turnbull" + self.qualifier, x, np.repeat(levels, 2))

    def _earliest(self, times: Floats) -> Floats:
        """Each fall is at an exact value, or else anywhere since the last lower end."""
        data = self.data
        lowers = np.sort(np.concatenate([[-np.inf], data.spans.lower, data.running.values]))
        return np.where(
            np.isin(times, data.events.values), times, lowers[lowers.searchsorted(times) - 1]
        )

    def running_marks(self) -> Curve:
        ages = self.data.running.values
        ages, levels = ages[spread_out(ages, 60)], np.append(self.reached, self.survival)
        return Curve("still running", ages, levels[self.times.searchsorted(ages, "right")])

    def plotting_positions(self, step: float) -> tuple[Floats, Floats]:
        """Exact values, each at the middle of its step; without censoring, (i − ½)/n.

        The end of an interval, or of a cell of width `step`, is at the top of its step: that is all
        that the data says.
        """
        middles = (self.survival + np.append(self.reached, self.survival[:-1])) / 2
        exact = np.isin(self.times, self.data.events.values)
        shares = 1 - np.where(exact & (step == 0), middles, self.survival)
        kept = spread_out(special.ndtri(np.clip(shares, 1e-9, 1 - 1e-9)))
        return (self.times + exact * step / 2)[kept], shares[kept]


def _steady_start(data: Empirical) -> float:
    """The age from which enough units were watched.

    A failure among the first few to enter would pull all the rest of the estimate down with it.
    """
    if not data.entries.total:
        return -np.inf
    ages = np.append(-np.inf, data.entries.values)
    gone = data.events, data.running, Frequencies.of(data.spans.upper, data.spans.counts)
    watched = data.n - data.entries.total + data.entries.up_to(ages)
    for part in gone:
        watched -= part.up_to(ages)
    return float(ages[np.argmax(watched >= min(_ENOUGH_WATCHED, watched.max() / 5))])


def _after(data: Empirical, age: float) -> Empirical:
    """The units that outlasted an age. An interval across it counts by its share beyond."""

    def later(part: Frequencies) -> Frequencies:
        return Frequencies(*(column[part.values > age] for column in part))

    lower, upper, counts = (column[data.spans.upper > age] for column in data.spans)
    beyond = np.where(lower > -np.inf, np.minimum((upper - age) / (upper - lower), 1.0), 0.5)
    return data._replace(
        events=later(data.events),
        running=later(data.running),
        spans=Spans(np.maximum(lower, age), upper, counts * beyond),
        entries=later(data.entries),
    )
