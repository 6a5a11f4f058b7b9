"""What a family sees of the data: many groups at once, with the group always on the last axis."""

from dataclasses import dataclass
from functools import reduce

import numpy as np

from codelength.data.incomplete import COMPLETE, Cells, Incomplete
from codelength.data.points import Points
from codelength.data.statistics import Statistics, Summarises
from codelength.data.step import Recording, recording_step
from codelength.data.support import Support
from codelength.errors import DataError
from codelength.numerics.arrays import Bools, Floats, Ints, anywhere


@dataclass
class Extent:
    """For each group: how many rows of each kind it has, and where its exact values lie."""

    n: Floats
    """The rows with a finite upper end, such as failures."""
    exact: Floats
    running: Floats
    least: Floats
    greatest: Floats
    lowest: Floats
    """The least of the exact values, upper ends and running ages together."""

    @classmethod
    def of(cls, exact: Floats, least: Floats, greatest: Floats, rest: Incomplete) -> "Extent":
        if rest is COMPLETE:
            return cls(exact, exact, 0 * exact, least, greatest, least)
        running, lowest = 0 * exact, np.where(exact > 0, least, np.inf)
        if rest.running:
            running, lowest = (
                np.rint(rest.running.n),
                np.minimum(lowest, rest.running.values.min(0)),
            )
        lowest = np.minimum(lowest, rest.least_upper())
        return cls(exact + rest.count_bounded(), exact, running, least, greatest, lowest)

    def take(self, groups: Ints) -> "Extent":
        return Extent(*(array[groups] for array in vars(self).values()))


class Batch:
    """Groups that are fitted together. They all have the same kinds of row."""

    def __init__(self, extent: Extent, events: Points | None, rest: Incomplete = COMPLETE) -> None:
        self.extent, self.n, self.rest, self.running = extent, extent.n, rest, rest.running
        self.complete = not any(rest)
        self._events = events
        self.known: dict[str, Statistics] = {}
        self._distinct: Incomplete | None = None
        self._recording: Recording | None = None
        self._tied: Bools | None = None

    @classmethod
    def of(cls, events: Points, rest: Incomplete = COMPLETE) -> "Batch":
        least, greatest = np.minimum.reduce(events.values), np.maximum.reduce(events.values)
        return cls(Extent.of(events.n, least, greatest, rest), events, rest)

    @classmethod
    def of_statistics(cls, family: Summarises, statistics: Statistics) -> "Batch":
        """Groups that are known by their statistics alone."""
        unknown, n = np.full(1, np.nan), statistics.n
        batch = cls(Extent(n, n, unknown, unknown, unknown, unknown), None)
        batch.known[family.name] = statistics
        return batch

    @property
    def has_exact(self) -> bool:
        return anywhere(self.extent.exact > 0)

    @property
    def has_values(self) -> bool:
        """Whether `events` is there, as it is not in a summary of statistics alone."""
        return self._events is not None

    @property
    def right_censored(self) -> bool:
        """Whether every row is exact or still running, and was watched from the start."""
        return not (self.rest.bounded or self.rest.entries)

    @property
    def events(self) -> Points:
        """The exact values, or a sketch of them that serves any smooth sum."""
        if self._events is None:
            raise DataError("This needs the values, and the summary holds only statistics of them.")
        return self._events

    def original(self) -> Points | None:
        """The exact values themselves, in their order. A summary no longer has them."""
        return self.events

    def every_pair(self) -> Incomplete | None:
        """`rest`, with the pairs that it has only a sketch of, if they are at hand."""
        return None

    def opportunities(self, each: float = 1.0) -> Floats:
        """How many counts the rows amount to, if one count is out of `each`."""
        rows = self.rest.out_of
        return rows.total(rows.values[1]) / each if rows else self.n

    def statistics(self, family: Summarises) -> Statistics:
        """Those of the exact values."""
        if family.name not in self.known:
            self.known[family.name] = self._statistics(family)
        return self.known[family.name]

    def _statistics(self, family: Summarises) -> Statistics:
        return family.statistics(self.events)

    def take(self, groups: Ints) -> "Batch":
        rest = COMPLETE if self.complete else self.rest.take(groups)
        taken = Batch(self.extent.take(groups), self._events and self._events.take(groups), rest)
        if not self.has_values:
            taken.known = {name: each.take(groups) for name, each in self.known.items()}
        return taken

    def distinct_rest(self) -> Incomplete:
        """`rest`, sorted and with equal rows joined."""
        if self._distinct is None:
            self._distinct = self.rest.distinct()
        return self._distinct

    def least_upper(self) -> Floats:
        """No distribution that fits can lie wholly above this."""
        least = np.where(self.extent.exact > 0, self.extent.least, np.inf)
        return np.minimum(least, self.rest.least_upper())

    def greatest_lower(self) -> Floats:
        """No distribution that fits can lie wholly below this."""
        greatest = np.where(self.extent.exact > 0, self.extent.greatest, -np.inf)
        return np.maximum(greatest, self.rest.greatest_lower())

    def stand_ins(self, support: Support, share: float = 0.5) -> Points | None:
        """A value for each row that is not exact, from which a search can start.

        That of an interval lies this `share` of the way along it.
        """
        rest, parts = self.rest, []

        def middles(
            rows: Points, lower: Floats | float, upper: Floats | float, along: float = share
        ) -> None:
            low, high = np.maximum(lower, support.low), np.minimum(upper, support.high)
            middle = np.where(np.isinf(low), high, low * (1 - along) + high * along)
            parts.append(rows.with_values(middle))

        if rest.running:
            ages = rest.running.values
            parts.append(
                rest.running.with_values(np.where(ages > support.low, ages, self.least_upper()))
            )
        if rates := rest.rates:
            parts.append(rates)
        if rest.below:
            middles(rest.below, -np.inf, rest.below.values)
        if rest.between:
            middles(rest.between, *rest.between.values)
        if rest.cells:
            recorded, step, _ = rest.cells
            middles(recorded, recorded.values - step / 2, recorded.values + step / 2, 0.5)
        for part in parts[1:]:
            parts[0] = parts[0].joined(part)
        return parts[0] if parts else None

    def representative(self, support: Support) -> Points:
        """Every row as one value. Without the exact values, their two ends stand for them."""
        others, extent = self.stand_ins(support), self.extent
        if others and not self.has_exact:
            return others
        own = self.events if self.has_values else Points(np.array([extent.least, extent.greatest]))
        return own.joined(others) if others else own

    def failures(self, support: Support) -> Points:
        """Every row with an upper end, as values. An interval is three, so as to be no spike."""
        events = self.events if self.has_exact else None
        ended = Batch(self.extent, events, self.rest._replace(running=None))
        if not (self.rest.below or self.rest.between):
            return ended.representative(support)
        thirds = (ended.stand_ins(support, share) for share in (1 / 6, 1 / 2, 5 / 6))
        parts = [Points(each.values, each.frequencies() / 3) for each in thirds if each]
        return reduce(Points.joined, [*parts, events] if events else parts)

    def whole(self) -> Bools:
        """Whether each group's exact values are all whole numbers."""
        values = self.events.values
        result: Bools = np.logical_and.reduce(values == np.floor(values))
        return result

    def zeros(self) -> Floats:
        """How many exact values in each group are 0."""
        return self.events.total((self.events.values == 0).astype(float))

    def recording(self) -> Recording:
        """The precision that each group was recorded to."""
        if self._recording is None:
            self._recording = recording_step(self.events.values)
        return self._recording

    def tied(self) -> Bools:
        """Whether a group may have a value twice. This is quick, unlike `recording`."""
        if self._tied is None:
            self._tied = self._find_ties()
        return self._tied

    def _find_ties(self) -> Bools:
        values, weights = self.events.values, self.events.weights
        if weights is not None:
            values = np.where(weights > 0, values, np.nan)
        ordered = np.sort(values, 0)
        tied: Bools = np.logical_or.reduce(ordered[1:] == ordered[:-1])
        return tied if weights is None else tied | (weights.max(0) > 1)

    def coarsest_step(self) -> Floats:
        """The recording step or, if that would take a long pass, a multiple of it."""
        return self.recording().divisor

    def with_cells(self, step: Floats, reach: Floats, gaps: bool) -> "Batch":
        """With the values below `reach` as cells. Either every group keeps others, or none does."""
        events = self.events
        rounded = events.values < reach
        rest = self.rest._replace(cells=Cells(events.where(rounded).distinct(), step, gaps))
        if not rounded.all():
            return Batch.of(events.where(~rounded), rest)
        extent = self.extent
        return Batch(Extent.of(0 * extent.n, extent.least, extent.greatest, rest), None, rest)
