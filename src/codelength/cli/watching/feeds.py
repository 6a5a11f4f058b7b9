"""A file or a live pipe, as batches of rows."""

import io
import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from itertools import groupby
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codelength.cli.output import note
from codelength.cli.watching.checkpoint import YEAR_DAYS
from codelength.data.columns import Column, readable
from codelength.data.groups import Groups
from codelength.errors import DataError
from codelength.numerics.arrays import Bools, Ints
from codelength.tables import Columns, Request, Source, follow_columns, read_series
from codelength.tables.choice import NoColumn
from codelength.tables.joining import joined
from codelength.tables.opening import standard_input

BATCH_ROWS = 1 << 15
# The longest that a quiet pipe delays a signal or a save, in seconds.
_TICK = 0.1
_MOST_WAITING = 8
_JUST_NOW = 60


class NumberedValues(NamedTuple):
    """Numbers or the times of events, each with the row that it came from."""

    values: Column
    times: Column | None
    rows: Ints
    unit: str | None
    name: str
    out_of: Column | None
    codes: Ints | None
    labels: list[str] | None

    @classmethod
    def of(cls, data: Columns) -> "NumberedValues":
        for sentence in data.notes:
            note(sentence)
        times = None if data.times is None else readable(data.times)
        out_of = data.trials if data.exposure is None else data.exposure
        groups = data.by_codes, data.by_labels
        return cls(readable(data.values), times, data.rows, data.unit, data.name, out_of, *groups)

    def take(self, which: slice | list[int] | Ints | Bools) -> "NumberedValues":
        columns = {
            name: getattr(self, name) for name in ("values", "times", "rows", "out_of", "codes")
        }
        return self._replace(
            **{name: each[which] for name, each in columns.items() if each is not None}
        )

    def streams(self) -> Iterator[tuple[str | None, "NumberedValues"]]:
        if self.codes is None or self.labels is None:
            yield None, self
        else:
            groups = Groups.sorting(self.labels, self.codes).rows()
            yield from ((str(label), self.take(rows)) for label, rows in groups)

    def where(self, index: int) -> str:
        return f"row {self.rows[index]}"

    def present(self) -> "NumberedValues":
        missing = np.isnan(self.values)
        if self.out_of is not None:
            missing |= np.isnan(self.out_of) | ((self.out_of == 0) & (self.values == 0))
        return self.take(~missing) if missing.any() else self

    @property
    def are_events(self) -> bool:
        return self.values.dtype.kind == "M"

    @property
    def when(self) -> Column | None:
        """The time of each row, in any form."""
        return self.values if self.are_events else self.times

    @property
    def clock(self) -> NDArray[np.datetime64] | None:
        """When each row was, if that is known as a date."""
        times = self.when
        return times if times is not None and times.dtype.kind == "M" else None


def is_pipe(name: str) -> bool:
    return name == "-" or (
        os.path.exists(name) and not (os.path.isfile(name) or os.path.isdir(name))
    )


def is_being_written(name: str) -> bool:
    """Whether a file has just changed, and ends in the middle of a line of text."""
    if not os.path.isfile(name) or time.time() - os.path.getmtime(name) > _JUST_NOW:
        return False
    with open(name, "rb") as file:
        start = file.read(4096)
        file.seek(max(file.seek(0, os.SEEK_END) - 1, 0))
        return b"\n" in start and b"\0" not in start and file.read() not in b"\r\n"


def _is_in_order(clock: NDArray[np.datetime64]) -> bool:
    return bool((clock[1:] >= clock[:-1]).all() or (clock[1:] <= clock[:-1]).all())


def _without_stray_times(rows: NumberedValues) -> NumberedValues:
    """A mistyped date would put its row last, and make every later file seem old."""
    clock = rows.clock
    if clock is None or rows.are_events or len(clock) < 10 or np.isnat(clock).any():
        return rows
    few = max(len(clock) // 100, 1)
    first, last = np.sort(clock)[[few, -1 - few]]
    reach = max(np.timedelta64(YEAR_DAYS, "D"), 2 * (last - first))
    stray = (clock < first - reach) | (clock > last + reach)
    # Less distance is needed where the rows around it show that it is out of place.
    apart = (clock < first - (last - first) / 10) | (clock > last + (last - first) / 10)
    if not _is_in_order(clock) and _is_in_order(clock[~apart]):
        inner = np.flatnonzero(~apart)
        stray[inner[0] : inner[-1]] |= apart[inner[0] : inner[-1]]
    if not stray.any():
        return rows
    note(
        f"The time at {rows.where(int(stray.argmax()))} is far from all the others, "
        "so the row keeps its place."
    )
    before = np.maximum.accumulate(np.where(stray, stray.argmin(), np.arange(len(clock))))
    return rows._replace(times=clock[np.where(stray, before, np.arange(len(clock)))])


def read_file(name: str, request: Request, source: Source) -> tuple[NumberedValues, int]:
    """The rows that have a value, oldest first, and how many had none."""
    data = read_series(name, request, source)
    rows = _without_stray_times(NumberedValues.of(data).present())
    clock = rows.when
    if clock is not None and clock.dtype.kind in "Mf" and (clock[1:] < clock[:-1]).any():
        if np.isnan(clock).any():
            place = rows.where(int(np.isnan(clock).argmax()))
            raise ValueError(f"The rows need sorting, but {place} has no time. Fill it in.")
        note(f"The rows of {name} are taken in order of time.")
        newest_first = (clock[1:] <= clock[:-1]).all()
        rows = rows.take(
            slice(None, None, -1) if newest_first else np.argsort(clock, kind="stable")
        )
    return rows, len(data.values) - len(rows.values)


class Pipe:
    """Reads in a thread, so that signals and saves need not wait for the next line."""

    def __init__(self, name: str, request: Request, source: Source) -> None:
        self._waiting: deque[Columns] = deque()
        self._arrived = threading.Event()
        self._ended = False
        self._error: Exception | None = None
        threading.Thread(target=self._read, args=(name, request, source), daemon=True).start()

    def _read(self, name: str, request: Request, source: Source) -> None:
        try:
            # A buffer of its own: Python aborts at exit if a thread is waiting in stdin's.
            raw = standard_input().raw if name == "-" else io.FileIO(name)
            for columns in follow_columns(io.BufferedReader(raw), request, source):
                self._waiting.append(columns)
                if not self._arrived.is_set():
                    self._arrived.set()
                while len(self._waiting) > _MOST_WAITING:
                    time.sleep(0.005)
        except Exception as error:
            self._error = error
        finally:
            self._ended = True
            self._arrived.set()

    def batches(self, stopping: Callable[[], bool]) -> Iterator[NumberedValues | None]:
        """What has come since the last batch; None after a short wait for nothing."""
        last = False
        while not last:
            self._arrived.wait(_TICK)
            self._arrived.clear()
            last = self._ended or stopping()
            taken = [self._waiting.popleft() for _ in range(len(self._waiting))]
            # Times may turn into labels on the way.
            for _, alike in groupby(taken, lambda each: getattr(each.times, "dtype", None)):
                yield NumberedValues.of(joined(list(alike)))
            if not taken:
                yield None
        if isinstance(self._error, NoColumn):
            raise DataError(
                f"{self._error} If the pipe has no header, give the column's number, or send the "
                "header first: (head -n 1 FILE; tail -n 0 -F FILE) | codelength monitor - ..."
            )
        if self._error:
            raise self._error
