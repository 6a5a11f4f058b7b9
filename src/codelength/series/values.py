"""One series: its values in order, where and when each was recorded, and what they are like."""

import datetime
import math
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from codelength.data.columns import Column
from codelength.data.long_batch import least_and_greatest
from codelength.data.step import Recording, recording_step
from codelength.numerics.arrays import Floats, Ints
from codelength.series import ranks
from codelength.series.clock import Clock
from codelength.series.resolution import LeastChange, resolution_of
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
    out_of: Floats | None = None
    """The exposure or the trials of each count. The `values` are then the counts over these."""
    of_trials: bool = False
    least_change: LeastChange | None = None
    held: int = 0
    """How many rows were left out for repeating the reading before."""

    def __len__(self) -> int:
        return len(self.values)

    def detach(self) -> None:
        """Copy the values if they are a view, which may be of the caller's array."""
        if self.values.base is not None:
            self.values = self.values.copy()
            vars(self).pop("positive", None)

    @cached_property
    def end_row(self) -> int:
        """Just past the last value's."""
        return int(self.row(np.array(len(self) - 1))) + 1

    def take(self, index: Ints) -> "Series":
        """Some of the values, in their places."""
        out_of = None if self.out_of is None else self.out_of[index]
        part = replace(self, values=self.values[index], rows=self.row(index), out_of=out_of)
        vars(part).update(
            clock=self.clock._replace(places=self.clock.places[index]),
            step=self.step,
            end_row=self.end_row,
        )
        return part

    @cached_property
    def clock(self) -> Clock:
        rows = self.row(np.arange(len(self)))
        times = None if self.times is None or self.is_event_log else self.times[rows]
        return Clock.of(times, rows.astype(float))

    @cached_property
    def resolution(self) -> float:
        found = resolution_of(self.values)
        if self.least_change is None or not found:
            return found
        return min(found, float(self.least_change.at(np.abs(self.sample).mean())) / 2)

    @property
    def coded_step(self) -> float:
        """The step whose rounding error is that of the records and the resolution together."""
        return math.hypot(self.step, math.sqrt(12) * self.resolution)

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
        if self.out_of is not None:
            return float(np.exp(-np.log(self.out_of).mean()))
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

    @cached_property
    def zero_read_as(self) -> float | None:
        """What a zero is to a family that cannot hold one."""
        if self.ends[0] != 0:
            return None
        return (self.divisor or float(self.recording.least[0])) / 2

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
    def _order(self) -> Ints:
        return ranks.shuffled_order(self.values)

    @cached_property
    def scores(self) -> Floats:
        return ranks.normal_scores(self._order)

    @cached_property
    def unordered_length(self) -> float:
        return ranks.unordered_length(self.values[self._order], self.step)
