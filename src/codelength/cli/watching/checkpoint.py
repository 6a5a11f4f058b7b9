"""What a run keeps for the next: the monitor, and how far the input had got."""

import hashlib
import os
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from codelength.atomic import replacing
from codelength.data.columns import Column
from codelength.errors import DataError
from codelength.monitor import Monitor, storage

# Microseconds from 1970 to beyond the year 9999.
_LATEST = 2**58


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
        earlier = np.flatnonzero(clock < last)
        tied = min(np.count_nonzero(clock == last), self.at_last)
        return int(earlier[-1] + 1 + tied) if len(earlier) else 0

    def advance(self, values: Column, clock: NDArray[np.datetime64] | None, judged: int) -> None:
        self.run = 0 if self._hash is None else self.run + judged
        if clock is not None and len(known := clock[~np.isnat(clock)].astype(np.int64)):
            before = self.at_last if known[-1] == self.last_time else 0
            self.last_time, self.at_last = int(known[-1]), before + int((known == known[-1]).sum())
            if values.dtype.kind == "M":
                self.last_event = self.last_time
        self.pass_over(values)

    def pass_over(self, values: Column) -> None:
        if self._hash is not None:
            self._hash.update(values.tobytes())
            self.count, self.digest = self.count + len(values), self._hash.hexdigest()


def save(path: Path, monitor: Monitor, position: InputPosition) -> None:
    kept = {name: value for name, value in vars(position).items() if not name.startswith("_")}
    with replacing(path) as draft:
        draft.write_text(storage.dumps(monitor.to_dict() | {"input": kept}), encoding="utf-8")


def load(path: Path) -> tuple[Monitor, InputPosition]:
    try:
        if not path.is_file():
            raise DataError("It is not an ordinary file.")
        with path.open("rb") as file:
            text = file.read(storage.MOST_BYTES + 1)
        return Monitor.from_json(text), _position(storage.loads(text).get("input"))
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
