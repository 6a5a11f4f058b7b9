"""Where each value of a series lies in time, in steps of its usual spacing."""

import datetime
import re
from collections.abc import Sequence
from numbers import Real
from typing import NamedTuple

import numpy as np

from codelength.data.columns import Column
from codelength.data.events import SECONDS, unit_of_time
from codelength.formatting import listing, number
from codelength.numerics.arrays import Floats

Period = float | str | datetime.timedelta | np.timedelta64
"""A number of steps, or a length of time such as "1w"."""
CALENDAR = {"hour": 3600.0, "day": 86400.0, "week": SECONDS["weeks"], "year": SECONDS["years"]}


class Length(NamedTuple):
    """In seconds if it is `timed`, and otherwise in steps."""

    size: float
    timed: bool

    @classmethod
    def of(cls, period: Period) -> "Length":
        found = None
        if isinstance(period, datetime.timedelta | np.timedelta64):
            found = cls(float(np.timedelta64(period, "us") / np.timedelta64(1, "s")), True)
        elif isinstance(period, Real):
            found = cls(float(period), False)
        elif match := re.fullmatch(r"(\d*\.?\d*) *([a-z]*)", str(period).strip().lower()):
            name = {"m": "min", "daily": "d"}.get(match[2], match[2].removesuffix("ly"))
            unit, size = unit_of_time(name), float((match[1].strip(".") and match[1]) or 1)
            if unit or (match[1] and not name):
                found = cls(size * SECONDS.get(unit or "", 1), bool(unit))
        if found is None or not (0 if found.timed else 1.99) < found.size < np.inf:
            raise ValueError(
                f"period is a number of rows from 2, or a time such as '1d', not {period!r}."
            )
        return found


class Clock(NamedTuple):
    """`places` are counted from the first value. `seconds` is the length of a step, if known."""

    places: Floats
    seconds: float | None = None

    @classmethod
    def of(cls, times: Column | None, rows: Floats) -> "Clock":
        """By the rows, unless the times are in order and mostly distinct."""
        if times is None or times.dtype.kind not in "Mmfiu" or len(times) < 3:
            return cls(rows)
        timed = times.dtype.kind in "Mm"
        if timed and np.datetime_data(times.dtype)[0] in ("Y", "M"):
            times = times.astype(f"{times.dtype.kind}8[s]")
        since = (times - times[0]) / (np.timedelta64(1, "s") if timed else 1)
        gaps = np.diff(since)
        if not (gaps >= 0).all() or not (step := np.median(gaps[:: len(gaps) // 1000 + 1])) > 0:
            return cls(rows)
        # Months, and clocks that jitter, are regular but for small errors.
        counts = np.rint(gaps / step)
        if np.mean(np.abs(gaps / step - counts) < 0.2) > 0.9:
            step = since[-1] / counts.sum()
            places = np.append(0, np.cumsum(counts))
            if np.abs(places - since / step).max() < 1:
                return cls(places, float(step) if timed else None)
            step = np.median(gaps)
        return cls(since / step, float(step) if timed else None)

    def steps(self, length: Length) -> float:
        if not length.timed:
            return length.size
        if self.seconds is None:
            raise ValueError(
                "A period in units of time needs dates. Give times, or a number of rows."
            )
        steps = length.size / self.seconds
        # The mean month of a few years is not quite a twelfth of the mean year.
        return float(round(steps)) if abs(steps - round(steps)) < 1e-3 * min(steps, 20) else steps

    def describe_cycles(self, periods: Sequence[float]) -> str:
        lengths = listing(list(map(self._describe, periods)))
        return f"{'a cycle' if len(periods) == 1 else 'cycles'} of {lengths}"

    def _describe(self, period: float) -> str:
        """Such as `a week` or `12 rows`."""
        if self.seconds is None:
            return f"{number(period)} rows"
        for name, seconds in CALENDAR.items():
            if self.steps(Length(seconds, True)) == period:
                return f"{'an' if name == 'hour' else 'a'} {name}"
        seconds = period * self.seconds
        unit = max(
            (u for u in SECONDS if SECONDS[u] <= seconds / 2),
            key=SECONDS.__getitem__,
            default="seconds",
        )
        return f"{number(seconds / SECONDS[unit])} {unit}"
