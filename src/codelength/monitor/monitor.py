"""Is this value unusual, and has the process changed?"""

from collections.abc import Callable
from math import nan

import numpy as np

from codelength.data.columns import UserColumn
from codelength.errors import BadValue, DataError
from codelength.families.base.catalogue import FamilyLike, resolve
from codelength.formatting import counted, number, parameters
from codelength.monitor import given, storage
from codelength.monitor.free import kernel as free
from codelength.monitor.free.start import free_memory
from codelength.monitor.holes import SPACING, find_holes
from codelength.monitor.kernel import ALARM, OUTLIER, REFUSED, one, until_alarm
from codelength.monitor.readings import Change, Reading, Readings
from codelength.monitor.settings import (
    LARGEST,
    Settings,
    estimates,
    level_of,
    new_memory,
)
from codelength.results.report import Plain, Report, Result, columns_of
from codelength.series.clock import Period
from codelength.series.times import index_of

# Skips the Python-level constructor, which takes as long as the mathematics.
_new_tuple = tuple.__new__
# Ctrl-C is noticed between blocks.
_BLOCK = 1 << 18


class Monitor(Result):
    """Judges each value by those before it, and raises an alarm at a lasting change.

    For independent values, the mean run to a false alarm is at least `false_alarm_every`. With no
    family they may have any distribution, and a stream that cycles, wanders or bursts must also go
    beyond what it has done before. It is not thread-safe.

    Args:
        family: For an exact rule: exponential, normal, lognormal, poisson, geometric or bernoulli,
            or `Gamma(shape=2)`, `NegativeBinomial(size=3)` or `Normal(sd=1)` with a known value.
        period: A cycle, in values or as a time such as `"1d"`. By default a day and a week.
        direction: `"up"` or `"down"` flags only rises or falls.
        min_change: The smallest change to flag, in the data's units or as in `"5%"`.
    """

    def __init__(
        self,
        family: FamilyLike | None = None,
        *,
        false_alarm_every: float = 10_000,
        period: Period | None = None,
        direction: str = "both",
        min_change: float | str | None = None,
    ) -> None:
        self.family = None if family is None else resolve(family)
        self.settings = Settings.of(false_alarm_every, period, direction, min_change)
        self._memory = (
            new_memory(self.family, self.settings) if self.family else free_memory(self.settings)
        )
        self._spacing = np.zeros(1, SPACING)
        self._needs_times = bool(self.settings.period and self.settings.period.timed)

    @property
    def false_alarm_every(self) -> float:
        return self.settings.false_alarm_every

    @property
    def n(self) -> int:
        """How many values it has seen."""
        return int(self._memory[0]["seen"])

    @property
    def start(self) -> int:
        """The index of the current segment's first value."""
        return int(self._memory[0]["began"])

    @property
    def params(self) -> dict[str, float]:
        """The current segment's parameters; empty before the first value."""
        if not self.n:
            return {}
        state = self._memory[0]
        return (
            estimates(self.family, state["segment"])
            if self.family
            else {"mean": float(state["level"])}
        )

    @property
    def possible_starts(self) -> list[int]:
        """The past indices that a later alarm could name as its start."""
        state = self._memory[0]
        if self.family is None:
            return [int(at) for at in np.unique(state["channels"]["tracks"]["calm"]) if at < self.n]
        starts = [int(start["index"]) for start in storage.live_starts(state)]
        return starts + [int(state["burst_began"])] * bool(state["wilds"])

    def update(
        self,
        value: float,
        time: UserColumn = None,
        *,
        exposure: float | None = None,
        trials: float | None = None,
    ) -> Reading:
        """Judge one value, then learn from it. A bad one raises `DataError` and changes nothing.

        `time` is a date or a number of seconds. A count may be out of an `exposure` or `trials`.
        """
        if type(value) is not float:
            value = self._as_float(value)
        second, size, hole = nan, 0.0, False
        if time is not None or self._needs_times:
            self._require_times(second := given.second(time))
        if exposure is not None or trials is not None:
            size = float(self._out_of(np.array([value]), exposure, trials)[0])
        if self.family is None:
            tail, lower, surprise, flags = free.one(self._memory, value, second, size)
        else:
            tail, lower, surprise, flags = one(self._memory, value)
        if flags == REFUSED:
            raise self._refusal(value, self.n)
        if time is not None:
            find_holes(self._spacing, np.array([second]), found := np.empty(1, bool))
            hole = found.item()
        if not flags:
            return _new_tuple(Reading, (tail, surprise, False, False, None, lower, hole))
        change = self._change() if flags & ALARM else None
        outlier = bool(flags & OUTLIER) and self._is_worth_a_flag(value, bool(flags & ALARM))
        return Reading(tail, surprise, change is not None, outlier, change, lower, hole)

    def update_many(
        self,
        values: UserColumn,
        times: UserColumn = None,
        *,
        exposure: UserColumn = None,
        trials: UserColumn = None,
    ) -> Readings:
        """As `update` on each value in turn. If any is bad, none is taken in.

        A pandas index of dates serves as the `times`.
        """
        index, column = (
            index_of(values) if times is None else times,
            given.numbers(values, "values"),
        )
        n, is_dated = (
            len(column),
            times is not None or getattr(getattr(index, "dtype", None), "kind", "") == "M",
        )
        inputs = np.empty((3, n))
        inputs[0], inputs[1] = column, given.seconds(index, n) if is_dated else nan
        self._require_times(inputs[1])
        has_sizes = exposure is not None or trials is not None
        inputs[2] = self._out_of(inputs[0], exposure, trials) if has_sizes else 0.0
        figures, (alarm, outlier, hole) = np.empty((3, n)), np.zeros((3, n), bool)
        shown = inputs[0] / inputs[2] if has_sizes else inputs[0].copy()
        readings = Readings(
            self.family,
            self.n,
            shown,
            figures[0],
            figures[2],
            alarm,
            outlier,
            [],
            figures[1],
            hole,
            index,
        )
        advance = until_alarm if self.family else free.until_alarm
        # A named family's outliers are weighed here, so it stops at each.
        filtered = self.family and (self.settings.direction != "both" or self.settings.min_change)
        backup, done = self._memory.tobytes(), 0
        try:
            while done < n:
                at, flags = advance(
                    self._memory,
                    inputs,
                    figures,
                    outlier,
                    done,
                    min(done + (1 if filtered else _BLOCK), n),
                )
                done = at + 1
                if flags == REFUSED:
                    raise self._refusal(inputs[0, at], at)
                if filtered and outlier[at]:
                    outlier[at] = self._is_worth_a_flag(inputs[0, at], bool(flags))
                if flags and (change := self._change()):
                    alarm[at] = True
                    readings.changes.append(change)
        except BaseException:
            self._memory[:] = np.frombuffer(backup, self._memory.dtype)
            raise
        if is_dated:
            find_holes(self._spacing, inputs[1], hole)
        return readings

    def peek(self, value: float, time: UserColumn = None) -> Reading:
        """The reading that `update` would give, without learning from the value.

        For gaps between events, the `tail` of the time since the last is the chance of so long a
        silence.
        """
        return self.__copy__().update(value, time)

    def _require_times(self, seconds: UserColumn) -> None:
        if self._needs_times and np.isnan(seconds).any():
            raise DataError("A period in units of time needs the time of each value.")

    def _out_of(self, counts: UserColumn, exposure: UserColumn, trials: UserColumn) -> UserColumn:
        if self.family is not None:
            raise ValueError("exposure and trials go with no family. Leave the family out.")
        return given.out_of(counts, exposure, trials)

    def _is_worth_a_flag(self, value: float, has_changed: bool) -> bool:
        if self.family is None:
            return True
        moments = self._memory[0]["ended" if has_changed else "segment"]
        return self.settings.matters(level_of(self.family, moments), value)

    def to_json(self) -> str:
        """The whole state, from which `from_json` carries on with identical readings."""
        return storage.dumps(self.to_dict())

    @classmethod
    def from_json(cls, text: str | bytes) -> "Monitor":
        """A saved monitor. Damaged text, or a later release's, raises `DataError`."""
        return cls.from_dict(storage.loads(text))

    @classmethod
    def from_dict(cls, saved: Plain) -> "Monitor":
        family, settings = storage.settings_of(saved)
        try:
            monitor = cls(family, **settings)
        except (ValueError, TypeError, OverflowError) as error:
            raise storage.damaged(f"its settings are unusable ({error!s:.200})") from None
        storage.restore(saved, monitor._memory, monitor._spacing, family is None)
        return monitor

    def to_dict(self) -> Plain:
        return storage.describe(self.family, self.settings, self._memory, self._spacing)

    def to_table(self) -> Plain:
        """One row, for the current segment."""
        figures = {
            "family": self.family and self.family.name,
            "n": self.n,
            "start": self.start,
            **self.params,
        }
        return columns_of([figures | {"false_alarm_every": self.false_alarm_every}])

    def report(self) -> Report:
        since = f"Since index {self.start:,}: {parameters(self.params)}."
        return Report(
            f"Monitor of {self.family.name + ' ' if self.family else ''}values, "
            f"after {counted(self.n, 'value')}",
            sentences=[
                *([since] if self.n else []),
                f"At most one false alarm in {number(self.false_alarm_every)} values, on average.",
            ],
        )

    def __copy__(self) -> "Monitor":
        twin = type(self).__new__(type(self))
        vars(twin).update(vars(self), _memory=self._memory.copy(), _spacing=self._spacing.copy())
        return twin

    def __reduce__(self) -> tuple[Callable[[str], "Monitor"], tuple[str]]:
        return type(self).from_json, (self.to_json(),)

    def _as_float(self, value: UserColumn) -> float:
        if isinstance(value, float) or (type(value) is int and abs(value) < 1e300):
            return float(value)
        if (
            isinstance(value, np.number | np.bool_ | bool)
            and np.asarray(value).dtype.kind in "iufb"
        ):
            return float(value)
        if np.ndim(value) if hasattr(value, "ndim") else isinstance(value, list | tuple):
            raise DataError("update takes one value. Give several to update_many.")
        try:
            return float(given.numbers([value], "The stream")[0])
        except BadValue as error:
            raise BadValue(error.what, self.n, error.cure) from None

    def _change(self) -> Change | None:
        """That of the alarm just raised, unless it is a named family's and does not matter."""
        state = self._memory[0]
        if self.family is None:
            name = "mean_step" if state["of_spread"] else "mean"
            return Change(
                self.n - 1, self.start, *({name: float(state[at])} for at in ("before", "after"))
            )
        if not self.settings.matters(
            *(level_of(self.family, state[at]) for at in ("ended", "segment"))
        ):
            return None
        return Change(self.n - 1, self.start, estimates(self.family, state["ended"]), self.params)

    def _refusal(self, value: float, index: int) -> BadValue:
        if np.isnan(value):
            return BadValue("A value is missing", index, "Leave it out, or fill it in.")
        if np.isinf(value) or self.family is None:
            cure = f"Leave it out, or give a finite value below {LARGEST:g}."
            return BadValue(f"The value is {value:.15g}", index, cure)
        state, support = self._memory[0], self.family.support._replace(open=False)
        if not support.holds(np.array(value)):
            cure = f"{self.family.name} takes {support}. Correct it, or use another family."
        elif abs(value) < state["finest"]:
            cure = f"Sizes start at {state['finest']:g}. Rescale the values, or round it to 0."
        else:
            cure = f"Sizes end at {state['highest']:g}. Rescale the values."
        return BadValue(f"The value is {value:.15g}", index, cure)
