"""What a family sees of the data: many groups at once, with the group always on the last axis."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from codelength.data.step import Recording, recording_step
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.numerics.special import exp_gap, log_ratio

# Work arrays of this many values stay in the processor's cache.
CACHE_BLOCK = 1 << 16


class Points:
    """Values of shape (size, groups) with their frequencies.

    A short group is padded with copies of one of its values, at weight 0. What several families
    need is worked out once. (`functools.cached_property` takes a global lock in Python 3.11.)
    """

    def __init__(self, values: Floats, weights: Floats | None = None) -> None:
        self.values, self.weights = values, weights
        self.n: Floats = (
            np.full(values.shape[-1], float(values.shape[-2]))
            if weights is None
            else weights.sum(0)
        )
        self._mean: Floats | None = None
        self._logs: Floats | None = None
        self._log_gap: Floats | None = None

    def total(self, terms: Floats) -> Floats:
        """The weighted sum of terms of shape (..., size, groups)."""
        return np.add.reduce(terms if self.weights is None else terms * self.weights, -2)

    def average(self, terms: Floats) -> Floats:
        return self.total(terms) / self.n

    def total_at(self, term: Callable[..., Floats], *nodes: Floats) -> Floats:
        """The weighted sum of `term(*nodes)`, for nodes of shape (..., groups), in small blocks.

        `term` gets nodes of shape (..., 1, groups), to broadcast against the values.
        """
        if len(nodes) == 1 and nodes[0].size * len(self.values) <= CACHE_BLOCK:
            return self.total(term(nodes[0][..., None, :]))
        shaped = np.broadcast_arrays(*nodes) if len(nodes) > 1 else nodes
        flat = [array.reshape(-1, 1, array.shape[-1]) for array in shaped]
        block = max(1, CACHE_BLOCK // self.values.size)
        totals = np.empty((len(flat[0]), self.values.shape[-1]))
        for start in range(0, len(totals), block):
            part = slice(start, start + block)
            totals[part] = self.total(term(*[array[part] for array in flat]))
        return totals.reshape(shaped[0].shape)

    @property
    def mean(self) -> Floats:
        if self._mean is None:
            self._mean = self.average(self.values)
        return self._mean

    @property
    def logs(self) -> Floats:
        """log(value/mean)."""
        if self._logs is None:
            self._logs = log_ratio(self.values, self.mean)
        return self._logs

    @property
    def log_gap(self) -> Floats:
        """log(mean) − mean(log)."""
        if self._log_gap is None:
            self._log_gap = self.average(exp_gap(self.logs))
        return self._log_gap

    def with_values(self, values: Floats) -> "Points":
        return Points(values, self.weights)

    def take(self, groups: Ints) -> "Points":
        return Points(
            self.values[..., groups], None if self.weights is None else self.weights[:, groups]
        )

    def frequencies(self) -> Floats:
        return np.ones(self.values.shape) if self.weights is None else self.weights

    def joined(self, other: "Points") -> "Points":
        weights = np.concatenate([self.frequencies(), other.frequencies()])
        return Points(np.concatenate([self.values, other.values]), weights)


class Statistics(NamedTuple):
    """Sufficient statistics, centred so that nothing cancels.

    `centre` is a mean, on the scale of the data. Each gap is mean(f(x)) − f(centre) for some f,
    such as the variance. So the gap of pooled parts is their mean gap plus that of their centres.
    """

    n: Floats
    centre: Floats
    gaps: tuple[Floats, ...] = ()

    def take(self, groups: Ints) -> "Statistics":
        gaps = tuple(gap[..., groups] for gap in self.gaps)
        return Statistics(self.n[groups], self.centre[..., groups], gaps)


class Summarises(Protocol):
    """A family, as far as a batch needs to know it."""

    @property
    def name(self) -> str: ...

    @property
    def smooth(self) -> bool: ...

    def statistics(self, points: Points) -> Statistics: ...

    def merge(self, parts: Sequence[Statistics]) -> Statistics: ...


@dataclass
class Extent:
    """For each group: how many events and units still running, and where the events lie."""

    n: Floats
    running: Floats
    least: Floats
    greatest: Floats
    lowest: Floats
    """The least of the events and the running ages together."""

    def take(self, groups: Ints) -> "Extent":
        return Extent(*(array[groups] for array in vars(self).values()))


class Batch:
    """Groups that are fitted together. Either all have units still running, or none has."""

    def __init__(self, extent: Extent, events: Points | None, running: Points | None) -> None:
        self.extent, self.n, self.running = extent, extent.n, running
        self._events = events
        self.known: dict[str, Statistics] = {}

    @classmethod
    def of(cls, events: Points, running: Points | None = None) -> "Batch":
        least, greatest = np.minimum.reduce(events.values), np.maximum.reduce(events.values)
        if running is None:
            return cls(Extent(events.n, 0 * events.n, least, greatest, least), events, None)
        extent = Extent(
            events.n, running.n, least, greatest, np.minimum(least, running.values.min(0))
        )
        return cls(extent, events, running)

    @property
    def events(self) -> Points:
        """The observed values, or a sketch of them that serves any smooth sum."""
        assert self._events is not None
        return self._events

    def original(self) -> Points | None:
        """The observed values themselves, in their order. A summary no longer has them."""
        return self.events

    def statistics(self, family: Summarises) -> Statistics:
        if family.name not in self.known:
            self.known[family.name] = self._statistics(family)
        return self.known[family.name]

    def _statistics(self, family: Summarises) -> Statistics:
        return family.statistics(self.events)

    def take(self, groups: Ints) -> "Batch":
        running = self.running and self.running.take(groups)
        return Batch(self.extent.take(groups), self.events.take(groups), running)

    def whole(self) -> Bools:
        """Whether each group's events are all whole numbers."""
        values = self.events.values
        result: Bools = np.logical_and.reduce(values == np.floor(values))
        return result

    def zeros(self) -> Floats:
        """How many events in each group are 0."""
        return self.events.total((self.events.values == 0).astype(float))

    def recording(self) -> Recording:
        """The precision that each group was recorded to."""
        values = self.events.values
        if self.running is not None:
            values = np.concatenate([values, self.running.values])
        return recording_step(values)

    def reading_zeros_as(self, value: Floats) -> "Batch":
        values = self.events.values
        return Batch.of(self.events.with_values(np.where(values == 0, value, values)), self.running)
