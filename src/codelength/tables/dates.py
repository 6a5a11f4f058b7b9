"""The readers of dates and times, as text and as numbers."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from codelength.errors import DataError
from codelength.numerics.arrays import Ints
from codelength.tables.amounts import Amounts
from codelength.tables.cells import Cell, amount, moment, text_of
from codelength.tables.readers import BadCell, Conventional, Sides
from codelength.tables.spec import Array, Source
from codelength.tables.table import PER_SECOND, Cells

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)
_ISO = r"^\d{4}-\d\d-\d\d([T ]\d\d:\d\d(:\d\d(\.\d{1,%d})?)?%s)%s$"
SERIAL, COMPACT = "serial", "yyyymmdd"
_COMPACT = re.compile(r"(19|20)\d\d(0\d|1[0-2])[0-3]\d")
# A spreadsheet's serial number for the start of 1970.
_SERIAL_1970 = 25_569
# Seconds since 1970. A column of numbers may be times if it starts between 1990 and 2060,
# and a time cannot be mistaken for one in another unit between 1973 and 2255.
_LIKELY, _POSSIBLE = (6.3e8, 2.84e9), (1e8, 9e9)


def zone_of(source: Source) -> ZoneInfo | None:
    try:
        return ZoneInfo(source.time_zone) if source.time_zone else None
    except (KeyError, ValueError, OSError):
        raise DataError(
            f"There is no time zone {source.time_zone!r}. Give a name such as Europe/Paris."
        ) from None


class Dates(Conventional):
    """In UTC where the zone is known."""

    blank = None
    unreadable = (
        "is not a date written like the others ({way}, or 2020-12-31 23:59). "
        "Correct the cell, or give --date-order."
    )
    ambiguous = (
        "could have the day or the month first, and the column does not settle which. "
        "Give --date-order dmy or --date-order mdy."
    )

    def __init__(self, source: Source, first: list[Cell], fine: bool = True) -> None:
        super().__init__([source.date_order] if source.date_order else ["dmy", "mdy"])
        when = next((when for c in first for way in self.ways if (when := moment(c, way))), None)
        self.has_offsets = when is not None and when.tzinfo is not None
        self.zone = zone_of(source)
        is_fine = any(re.search(r":\d\d[.,]\d{6}(\d{3}|0?[1-9])", text_of(c)) for c in first)
        self.tick = "ns" if fine and is_fine else "us"
        self.dtype = f"datetime64[{self.tick}]"

    def parse(self, cell: Cell, way: str) -> datetime | None:
        text = text_of(cell)
        return moment(
            f"{text[:4]}-{text[4:6]}-{text[6:]}" if _COMPACT.fullmatch(text) else cell, way
        )

    def read(self, cell: Cell) -> int | None:
        when = super().read(cell)
        if not isinstance(when, datetime):
            return None
        if self.zone is None and self.has_offsets != (when.tzinfo is not None):
            raise BadCell(
                "mixes times with and without a time zone. "
                "Give the zone of those without one, as in --time-zone Europe/Paris."
            )
        ticks = (when.replace(tzinfo=when.tzinfo or self.zone or UTC) - _EPOCH) // _MICROSECOND
        if self.tick == "ns":
            finer = re.search(r":\d\d[.,]\d{6}(\d{1,3})", text_of(cell))
            ticks = 1000 * ticks + (int(finer[1].ljust(3, "0")) if finer else 0)
        if abs(ticks) >= 2**63:
            raise BadCell("is too far from the others. Correct it, or name it with --missing.")
        return ticks

    def plain(self, column: Cells) -> Array | None:
        if self.missing_words:
            return None
        if pa.types.is_string(column.type):
            digits = 9 if self.tick == "ns" else 6
            form = (digits, r"(Z|[-+]\d\d:\d\d)", "") if self.has_offsets else (digits, "", "?")
            column = pc.if_else(pc.match_substring_regex(column, _ISO % form), column, None)
        elif not (pa.types.is_timestamp(column.type) or pa.types.is_date(column.type)):
            return None
        with suppress(pa.ArrowInvalid):
            typed = column.cast(pa.timestamp(self.tick, "UTC" if self.has_offsets else None))
            times: Array = typed.to_numpy(False)
            return times if self.has_offsets else _from_local(times, self.zone)
        return None


def epoch_unit(cells: list[Cell]) -> str | None:
    """The unit of Unix time, or SERIAL or COMPACT, in which these would be recent dates."""
    amounts = [found for cell in cells if (found := amount(cell, ".") or amount(cell, ","))]
    if not amounts or any(found.unit for found in amounts):
        return None
    if all(_COMPACT.fullmatch(text_of(found.value)) for found in amounts):
        return COMPACT
    values = np.array([found.value for found in amounts])
    return next((u for u in (*PER_SECOND, SERIAL) if _within(values, u, _LIKELY).all()), None)


def _within(values: Array, unit: str, span: tuple[float, float]) -> Array:
    seconds = (values - _SERIAL_1970) * 86400 if unit == SERIAL else values / PER_SECOND[unit]
    return np.asarray((span[0] < seconds) & (seconds < span[1]))


class EpochTimes(Amounts):
    """Unix times, or a spreadsheet's serial numbers, which are local."""

    def __init__(self, name: str, first: list[Cell], source: Source, epoch: str) -> None:
        super().__init__(name, first, source, ".", None)
        self.epoch, self.zone = epoch, zone_of(source)

    def read_all(self, column: Cells, marks: bool = False) -> tuple[Array, Sides | None]:
        values = np.asarray(super().read_all(column)[0], float)
        if (stray := ~_within(values, self.epoch, _POSSIBLE) & (values == values)).any():
            problem = BadCell(
                "is not a time like the others. Correct it, or name it with --missing."
            )
            problem.index = int(stray.argmax())
            raise problem
        if self.epoch == SERIAL:
            times = np.rint((values - _SERIAL_1970) * 86400e3).astype("datetime64[ms]")
            return _from_local(times.astype("datetime64[us]"), self.zone), None
        if self.epoch != "ns":
            return np.rint(values * (1e6 / PER_SECOND[self.epoch])).astype("datetime64[us]"), None
        # A float is too short for them.
        times = values.astype("datetime64[ns]")
        with suppress(pa.ArrowException):
            known = np.flatnonzero(values == values)
            times[known] = pa.array(column.take(known)).cast(pa.int64()).to_numpy()
        return times, None


def _by_quarter_hour(times: Array, shift_at: Callable[[datetime], timedelta | None]) -> Array:
    """Clocks change on the quarter of an hour, so a zone is asked once for each."""
    quarters, codes = np.unique(times.astype("datetime64[15m]"), return_inverse=True)
    starts = quarters.astype("datetime64[us]").tolist()
    shifts = [isinstance(t, datetime) and 1 < t.year < 9999 and shift_at(t) for t in starts]
    return np.array([shift or 0 for shift in shifts], "timedelta64[us]")[codes]


def _from_local(times: Array, zone: ZoneInfo | None) -> Array:
    return times if zone is None else times - _by_quarter_hour(times, zone.utcoffset)


def with_repeated_hours(times: Array, groups: Ints | None, zone: ZoneInfo) -> Array:
    """Local times that occur twice were read as the first. The rows' order shows the second.

    It starts where the rows step back within that hour, further than they ever do elsewhere.
    """

    def repeat(utc: datetime) -> timedelta:
        local = utc.replace(tzinfo=UTC).astimezone(zone)
        return local.replace(fold=1).astimezone(UTC) - local.astimezone(UTC)

    shifts = _by_quarter_hour(times, repeat)
    if not shifts.any():
        return times
    times, rows = times.copy(), np.flatnonzero(~np.isnat(times))
    codes = np.zeros(len(times), int) if groups is None else groups
    rows = rows[np.argsort(codes[rows], kind="stable")]
    for group in np.split(rows, np.flatnonzero(np.diff(codes[rows])) + 1):
        group = group if times[group[0]] <= times[group[-1]] else group[::-1]
        steps, twice = np.diff(times[group]).astype(np.int64), shifts[group].astype(bool)
        inside = twice[1:] & twice[:-1]
        least = steps[~inside].min(initial=1)
        for hour in np.split(at := np.flatnonzero(inside), np.flatnonzero(np.diff(at) > 1) + 1):
            if len(hour) and steps[hour].min() < least:
                second = group[hour[steps[hour].argmin()] + 1 : hour[-1] + 2]
                times[second] += shifts[second]
    return times
