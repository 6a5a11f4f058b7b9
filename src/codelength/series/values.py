"""One series: its values in order, where and when each was recorded, and what they are like."""

import datetime
import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtri

from codelength.data.columns import Column
from codelength.data.long_batch import least_and_greatest
from codelength.data.step import Recording, recording_step
from codelength.numerics.arrays import Floats, Ints
from codelength.series.times import Time

LARGEST = 1e150
_SAMPLE = 1 << 14


@dataclass
class Series:
    """`rows` says where each value stood, unless none was skipped. `times` has one for each row."""

    values: Floats
    rows: Ints | None = None
    times: Column | None = None
    zone: datetime.tzinfo | None = None
    given_step: float | None = None
    unit: str | None = None
    omitted: int = 0
    is_event_log: bool = False
    was_sorted: bool = False
    tied: int = 0
    """How many events of a log have the time of the one before."""

    def __len__(self) -> int:
        return len(self.values)

    def detach(self) -> None:
        """Copy the values if they are a view, which may be of the caller's array."""
        if self.values.base is not None:
            self.values = self.values.copy()
            vars(self).pop("positive", None)

    def row(self, index: Ints) -> Ints:
        return index if self.rows is None else self.rows[index]

    def times_at(self, rows: Ints) -> list[Time]:
        if self.times is None:
            return [None] * len(rows)
        times: list[Time] = self.times[rows].tolist()
        if self.zone is None:
            return times
        return [time.replace(tzinfo=datetime.UTC).astimezone(self.zone) for time in times]

    @cached_property
    def ends(self) -> tuple[float, float]:
        return least_and_greatest(self.values)

    @cached_property
    def recording(self) -> Recording:
        return recording_step(self.values[:, None], through_zero=True)

    @cached_property
    def divisor(self) -> float:
        """A step that every value is a multiple of, or 0."""
        found = self.given_step or float(self.recording.divisor[0])
        return found if math.isfinite(found) else 1.0

    @cached_property
    def whole(self) -> bool:
        return all(bool((part == np.floor(part)).all()) for part in (self.values[:64], self.values))

    @cached_property
    def step(self) -> float:
        """The precision of the records, wherever their zero lies. Unrounded, it is negligible."""
        least, greatest = self.ends
        if self.given_step or least == greatest:
            return self.divisor or abs(least)
        sample = np.sort(self.sample)
        gaps = np.diff(sample)
        real = gaps[gaps > 4e-16 * np.abs(sample[1:])]
        gap = float(real.min(initial=greatest - least))
        if self.divisor:
            return min(gap, self.divisor)
        return gap if len(real) < len(gaps) else min(gap, 1e-6 * (greatest - least))

    @property
    def sample(self) -> Floats:
        return self.values[:: len(self) // _SAMPLE + 1]

    @cached_property
    def percentiles(self) -> Floats:
        """The 5th, 50th and 95th."""
        found: Floats = np.sort(self.sample)[
            (len(self.sample) * np.array([0.05, 0.5, 0.95])).astype(int)
        ]
        return found

    @property
    def is_skewed(self) -> bool:
        shorter, longer = sorted(np.diff(self.percentiles))
        return bool(longer > 1.5 * shorter)

    @cached_property
    def is_coarse(self) -> bool:
        """Whether rounding makes ties so common that a density is no probability."""
        ties = np.count_nonzero(self.values[1:] == self.values[:-1])
        return bool(self.divisor and ties > 0.1 * len(self))

    @cached_property
    def has_atom(self) -> bool:
        """Whether one value, such as 0 or a cap, keeps turning up alone among the others."""
        distinct, counts = np.unique(self.sample, return_counts=True)
        if len(counts) < 2 or counts.max() < 5 * np.partition(counts, -2)[-2]:
            return False
        edges = np.flatnonzero(
            np.diff(self.values == distinct[counts.argmax()], prepend=0, append=0)
        )
        runs = edges[1::2] - edges[::2]
        return bool(np.count_nonzero(runs == 1) >= max(3, len(runs) / 20))

    @cached_property
    def zero_read_as(self) -> float | None:
        """What a zero is to a family that cannot hold one."""
        if self.ends[0] != 0:
            return None
        return (self.divisor or float(self.recording.least[0])) / 2

    @property
    def zero_stands_apart(self) -> bool:
        """Whether zeros are too far below the other values to be small ones, rounded down."""
        if self.zero_read_as is None or self.divisor:
            return False
        return bool(self.zero_read_as > 0.05 * np.median(self.values[self.values > 0]))

    @cached_property
    def positive(self) -> Floats:
        if self.zero_read_as is None:
            return self.values
        return np.where(self.values == 0, self.zero_read_as, self.values)

    @property
    def is_minute(self) -> bool:
        """Whether a positive value is so small that its ratio to the others could underflow."""
        return bool(0 < (self.ends[0] or self.recording.least[0]) < 1 / LARGEST)

    @cached_property
    def logs(self) -> Floats:
        return np.log(self.positive)

    @cached_property
    def scores(self) -> Floats:
        """The normal scores of the ranks. Ties are broken at random, or they would be a trend."""
        n, scores = len(self), np.empty(len(self))
        shuffled = np.random.default_rng(0).permutation(n)
        scores[shuffled[self.values[shuffled].argsort(kind="stable")]] = ndtri(
            (np.arange(n) + 0.5) / n
        )
        return scores
