"""Is this value unusual, and has the process changed?"""

from collections.abc import Callable

import numpy as np

from codelength.data.columns import Column, UserColumn, as_numbers
from codelength.errors import BadValue, DataError
from codelength.families.base.catalogue import FamilyLike, resolve
from codelength.formatting import counted, number, parameters
from codelength.monitor import storage
from codelength.monitor.kernel import ALARM, OUTLIER, REFUSED, one, until_alarm
from codelength.monitor.readings import Change, Reading, Readings
from codelength.monitor.settings import estimates, new_memory
from codelength.results.report import Plain, Report, Result, columns_of
from codelength.series.times import index_of

# Skips the Python-level constructor, which takes as long as the mathematics.
_new_tuple = tuple.__new__
# Ctrl-C is noticed between blocks.
_BLOCK = 1 << 18


def _numbers(values: UserColumn, name: str) -> Column:
    column = as_numbers(values, name, times=True)
    if column.dtype.kind == "M":
        raise DataError(
            "A monitor takes numbers, not dates. Give the gaps between the events in one unit, "
            'such as np.diff(dates) / np.timedelta64(1, "D").'
        )
    if column.dtype.kind == "m":
        raise DataError(
            "A monitor takes numbers, not durations. Divide them by a unit, "
            'such as durations / np.timedelta64(1, "s").'
        )
    return column


class Monitor(Result):
    """Judges each value by those before it, and raises an alarm at a lasting change.

    With no change, the mean run to an alarm is at least `false_alarm_every` values. The family is
    exponential, normal, lognormal, poisson, geometric or bernoulli, or one with a known parameter:
    `Gamma(shape=2)`, `NegativeBinomial(size=3)` or `Normal(sd=1)`. It is not thread-safe.
    """

    def __init__(self, family: FamilyLike, *, false_alarm_every: float = 10_000) -> None:
        self.family = resolve(family)
        self._memory = new_memory(self.family, false_alarm_every)

    @property
    def false_alarm_every(self) -> float:
        return float(self._memory[0]["false_alarm_every"])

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
        return estimates(self.family, self._memory[0]["segment"]) if self.n else {}

    @property
    def possible_starts(self) -> list[int]:
        """The past indices that a later alarm could name as its start."""
        return [int(start["index"]) for start in storage.live_starts(self._memory[0])]

    def update(self, value: float) -> Reading:
        """Judge one value, then learn from it. A bad one raises `DataError` and changes nothing."""
        if type(value) is not float:
            value = self._as_float(value)
        tail, surprise, flags = one(self._memory, value)
        if not flags:
            return _new_tuple(Reading, (tail, surprise, False, False, None))
        if flags == REFUSED:
            raise self._refusal(value, self.n)
        change = self._change() if flags & ALARM else None
        return Reading(tail, surprise, change is not None, bool(flags & OUTLIER), change)

    def update_many(self, values: UserColumn) -> Readings:
        """As `update` on each value in turn. If any is bad, none is taken in."""
        times, values = index_of(values), np.array(_numbers(values, "values"), dtype=float)
        tail, surprise = np.empty((2, len(values)))
        alarm, outlier = np.zeros((2, len(values)), bool)
        readings = Readings(self.family, self.n, values, tail, surprise, alarm, outlier, [], times)
        backup, done = self._memory.tobytes(), 0
        try:
            while done < len(values):
                block = slice(done, done + _BLOCK)
                place, flags = until_alarm(
                    self._memory, values[block], tail[block], surprise[block], outlier[block]
                )
                done += place + 1
                if flags == REFUSED:
                    raise self._refusal(values[done - 1], done - 1)
                if flags:
                    alarm[done - 1] = True
                    readings.changes.append(self._change())
        except BaseException:
            self._memory[:] = np.frombuffer(backup, self._memory.dtype)
            raise
        return readings

    def peek(self, value: float) -> Reading:
        """The reading that `update` would give, without learning from the value.

        For gaps between events, the `tail` of the time since the last is the chance of so long a
        silence.
        """
        return self.__copy__().update(value)

    def to_json(self) -> str:
        """The whole state, from which `from_json` carries on with identical readings."""
        return storage.dumps(self.to_dict())

    @classmethod
    def from_json(cls, text: str | bytes) -> "Monitor":
        """A saved monitor. Damaged text, or a later release's, raises `DataError`."""
        monitor = cls.__new__(cls)
        monitor.family, monitor._memory = storage.restore(storage.loads(text))
        return monitor

    def to_dict(self) -> Plain:
        return storage.describe(self.family, self._memory[0])

    def to_table(self) -> Plain:
        """One row, for the current segment."""
        figures = {"family": self.family.name, "n": self.n, "start": self.start, **self.params}
        return columns_of([figures | {"false_alarm_every": self.false_alarm_every}])

    def report(self) -> Report:
        since = f"Since index {self.start:,}: {parameters(self.params)}."
        return Report(
            f"Monitor of {self.family.name} values, after {counted(self.n, 'value')}",
            sentences=[
                *([since] if self.n else []),
                f"At most one false alarm in {number(self.false_alarm_every)} values, on average.",
            ],
        )

    def __copy__(self) -> "Monitor":
        twin = type(self).__new__(type(self))
        twin.family, twin._memory = self.family, self._memory.copy()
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
            return float(_numbers([value], "The stream")[0])
        except BadValue as error:
            raise BadValue(error.what, self.n, error.cure) from None

    def _change(self) -> Change:
        before = estimates(self.family, self._memory[0]["ended"])
        return Change(self.n - 1, self.start, before, self.params)

    def _refusal(self, value: float, index: int) -> BadValue:
        state, support = self._memory[0], self.family.support._replace(open=False)
        if np.isnan(value):
            return BadValue("A value is missing", index, "Leave it out, or fill it in.")
        if np.isinf(value):
            cure = "Leave it out, or give a finite value."
        elif not support.holds(np.array(value)):
            cure = f"{self.family.name} takes {support}. Correct it, or use another family."
        elif abs(value) < state["finest"]:
            cure = f"Sizes start at {state['finest']:g}. Rescale the values, or round it to 0."
        else:
            cure = f"Sizes end at {state['highest']:g}. Rescale the values."
        return BadValue(f"The value is {value:.15g}", index, cure)
