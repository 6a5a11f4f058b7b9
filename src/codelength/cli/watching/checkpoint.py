"""What a run keeps for the next: the monitor, and how far the input had got."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np
from filelock import FileLock, Timeout
from numpy.typing import NDArray

from codelength.atomic import replacing
from codelength.data.columns import Column
from codelength.errors import DataError
from codelength.monitor import Monitor, Monitors, monitors, storage

# Microseconds from 1970 to beyond the year 9999.
_LATEST = 2**58
# A time that is about a year out is more likely mistyped than real.
YEAR_DAYS = 300


def _ends_in_a_leap(times: NDArray[np.int64]) -> bool:
    """No row has yet confirmed such a time. To judge its row twice is safer than to trust it."""
    return len(times) >= 10 and times[-1] - times[-2] > max(times[-2] - times[0], 0) / 2


@dataclass
class InputPosition:
    """`count` values with this digest have been taken from the top of a file.

    The digest covers the file's path too. `last_event` is in microseconds since 1970.
    The monitor's latest `run` values are the last of those `count`, with no other input between.
    `at_last` of the values taken had the latest time, `last_time`.
    """

    unit: str | None = None
    last_event: int | None = None
    count: int = 0
    digest: str = ""
    run: int = 0
    last_time: int | None = None
    at_last: int = 0
    _hash: "hashlib._Hash | None" = field(default=None, repr=False)

    def open_file(self, name: str, values: Column) -> int:
        """How many values at the top of this file were taken before."""
        self._hash = hashlib.sha256(os.fsencode(os.path.realpath(name)))
        same = self._hash.copy()
        same.update(values[: self.count].tobytes())
        if self.count <= len(values) and same.hexdigest() == self.digest:
            self._hash = same
        else:
            self.count, self.digest, self.run = 0, "", 0
        return self.count

    def overlap(self, clock: NDArray[np.datetime64] | None) -> int:
        """How many rows at the top of another file go back over times that were taken before."""
        if clock is None or self.last_time is None:
            return 0
        last = np.datetime64(self.last_time, "us")
        if (last - clock > np.timedelta64(YEAR_DAYS, "D")).all():
            return 0
        earlier = np.flatnonzero(clock < last)
        tied = min(np.count_nonzero(clock == last), self.at_last)
        return int(earlier[-1] + 1 + tied) if len(earlier) else 0

    def advance(self, values: Column, clock: NDArray[np.datetime64] | None, judged: int) -> None:
        self.run = 0 if self._hash is None else self.run + judged
        if clock is not None and len(known := clock[~np.isnat(clock)].astype(np.int64)):
            if values.dtype.kind != "M" and _ends_in_a_leap(known):
                known = known[:-1]
            before = self.at_last if known[-1] == self.last_time else 0
            self.last_time, self.at_last = int(known[-1]), before + int((known == known[-1]).sum())
            if values.dtype.kind == "M":
                self.last_event = self.last_time
        self.pass_over(values)

    def pass_over(self, values: Column) -> None:
        if self._hash is not None:
            self._hash.update(values.tobytes())
            self.count, self.digest = self.count + len(values), self._hash.hexdigest()


class Saved(NamedTuple):
    """`source` has the options that chose the values."""

    monitors: Monitor | Monitors
    positions: dict[str | None, InputPosition]
    source: dict[str, object]


@contextmanager
def locked(path: Path | None) -> Iterator[None]:
    if path is None or not path.parent.is_dir():
        yield
        return
    try:
        lock = FileLock(f"{os.path.realpath(path)}.lock").acquire(blocking=False)
    except Timeout:
        raise DataError(f"Another monitor is using {path}. Give each its own state file.") from None
    with lock:
        yield


def save(path: Path, saved: Saved) -> None:
    kept = [
        {k: v for k, v in vars(each).items() if k[0] != "_"} for each in saved.positions.values()
    ]
    inputs = (
        {"input": kept[0]}
        if None in saved.positions
        else {"inputs": dict(zip(saved.positions, kept, strict=True))}
    )
    with replacing(path) as draft:
        text = storage.dumps(saved.monitors.to_dict() | inputs | {"source": saved.source})
        draft.write_text(text, encoding="utf-8")


def load(path: Path) -> Saved:
    try:
        if not path.is_file():
            raise DataError("It is not an ordinary file.")
        with path.open("rb") as file:
            is_many = monitors.FORMAT.encode() + b'"' in file.read(100)
            form, most = (
                (monitors.FORMAT, monitors.MOST_BYTES)
                if is_many
                else (storage.FORMAT, storage.MOST_BYTES)
            )
            file.seek(0)
            saved = storage.loads(file.read(min(most, path.stat().st_size) + 1), form, most)
        source, inputs = saved.get("source", {}), saved.get("inputs", {})
        if not (isinstance(source, dict) and isinstance(inputs, dict)):
            raise storage.damaged("its source is unreadable")
        if is_many:
            return Saved(
                Monitors.from_dict(saved), {k: _position(v) for k, v in inputs.items()}, source
            )
        return Saved(Monitor.from_dict(saved), {None: _position(saved.get("input"))}, source)
    except DataError as error:
        raise DataError(f"Cannot resume from {path}, which is left as it is. {error}") from None


def _position(saved: object) -> InputPosition:
    if saved is None:
        return InputPosition()
    match {"run": 0, "last_time": None, "at_last": 0} | (saved if isinstance(saved, dict) else {}):
        case {
            "unit": None | str() as unit,
            "last_event": None | int() as last,
            "count": int(count),
            "digest": str(digest),
            "run": int(run),
            "last_time": None | int() as time,
            "at_last": int(tied),
        } if max(abs(last or 0), abs(time or 0)) < _LATEST:
            if 0 <= run <= count <= 2**53 and 0 <= tied <= 2**53:
                return InputPosition(unit, last, count, digest, run, time, tied)
    raise storage.damaged("its place in the input is unreadable")
