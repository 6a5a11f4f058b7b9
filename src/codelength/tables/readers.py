"""Readers turn the cells of one column into values, under one convention for all of it."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from typing import ClassVar
from zoneinfo import ZoneInfo

from codelength.data.groups import MOST_GROUPS
from codelength.errors import DataError
from codelength.tables.cells import Cell, duration, is_missing, moment, number, quoted, text_of
from codelength.tables.spec import Source

# What a cell says. NumPy turns None into NaT.
Meaning = float | str | datetime | None

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_MICROSECOND = timedelta(microseconds=1)


class BadCell(Exception):
    """A cell cannot be used. The argument completes a sentence that starts with the cell."""

    def at(self, cell: Cell, column: str, place: str) -> DataError:
        shown = quoted(cell) if text_of(cell) else "The empty cell"
        return DataError(f"{shown} in column {quoted(column)} at {place} {self}")


class Reader:
    """Reads cells as text. Subclasses read them as something more."""

    dtype: ClassVar[str] = "object"
    blank: ClassVar[Meaning] = ""

    def read(self, cell: Cell) -> Meaning:
        return text_of(cell)

    def settle(self, cells: Iterable[Cell]) -> None:
        """Learn the column's conventions from some of its cells."""


class Conventional(Reader):
    """Reads cells that are written in one of several ways, such as with either decimal mark."""

    unreadable: ClassVar[str]
    ambiguous: ClassVar[str]

    def __init__(self, ways: list[str], usual: str | None = None) -> None:
        self.ways, self.usual = ways, usual
        # The whole column, consulted only on meeting a cell that can be read two ways.
        self.look_ahead: Callable[[], Iterable[Cell]] = tuple

    def parse(self, cell: Cell, way: str) -> Meaning:
        raise NotImplementedError

    def settle(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            if len(self.ways) == 1:
                break
            self.ways = [way for way in self.ways if self.parse(cell, way) is not None] or self.ways

    def read(self, cell: Cell) -> Meaning:
        value = self.parse(cell, self.ways[0])
        if len(self.ways) > 1 and value != self.parse(cell, self.ways[1]):
            self.settle([cell])
            if len(self.ways) > 1:
                self.settle(self.look_ahead())
            if len(self.ways) > 1:
                if self.usual is None or not self.is_usual(cell):
                    raise BadCell(self.ambiguous)
                self.ways = [self.usual]
            return self.read(cell)
        if value is not None:
            return value
        if is_missing(cell):
            return self.blank
        raise BadCell(self.why_unreadable(cell))

    def why_unreadable(self, cell: Cell) -> str:
        return self.unreadable.format(way=self.ways[0])

    def is_usual(self, cell: Cell) -> bool:
        return "," not in text_of(cell)


class Numbers(Conventional):
    dtype, blank = "float64", float("nan")
    unreadable = (
        "is not a finite number with the decimal mark '{way}'. Correct the cell, or empty it."
    )
    ambiguous = (
        "could have decimals or thousands, and the column does not settle which. "
        "Give the decimal mark: --decimal . or --decimal ,"
    )

    def __init__(self, source: Source, usual: str | None) -> None:
        super().__init__([source.decimal] if source.decimal else [".", ","], usual)

    def parse(self, cell: Cell, way: str) -> float | None:
        return number(cell, way)

    def why_unreadable(self, cell: Cell) -> str:
        text, reason = text_of(cell), super().why_unreadable(cell)
        if re.search(r"\d:\d\d", text):
            return f"{reason} Write a time zone as an offset, such as -05:00."
        if re.search(r"[>+*]|inf|run|susp|cens", text, re.IGNORECASE):
            cure = "For a unit still running, give its age, and a flag in a column for --censored."
            return f"{reason} {cure}"
        return reason

    def may_assume_point(self) -> bool:
        """Whether a point is a decimal mark, provided that the column holds no comma."""
        return self.ways == ["."] or (self.usual == "." and "." in self.ways)


class Dates(Conventional):
    """Microseconds since 1970, in UTC where the zone is known."""

    dtype, blank = "datetime64[us]", None
    unreadable = (
        "is not a date written like the others ({way}, or 2020-12-31 23:59). "
        "Correct the cell, or give --date-order."
    )
    ambiguous = (
        "could have the day or the month first, and the column does not settle which. "
        "Give --date-order dmy or --date-order mdy."
    )

    def __init__(self, source: Source, head: list[Cell]) -> None:
        super().__init__([source.date_order] if source.date_order else ["dmy", "mdy"])
        first = next((when for c in head for way in self.ways if (when := moment(c, way))), None)
        self.has_offsets = first is not None and first.tzinfo is not None
        try:
            self.zone = ZoneInfo(source.time_zone) if source.time_zone else None
        except (KeyError, ValueError, OSError):
            raise DataError(
                f"There is no time zone {source.time_zone!r}. Give a name such as Europe/Paris."
            ) from None

    def parse(self, cell: Cell, way: str) -> datetime | None:
        return moment(cell, way)

    def read(self, cell: Cell) -> int | None:
        when = super().read(cell)
        if not isinstance(when, datetime):
            return None
        if self.zone is None and self.has_offsets != (when.tzinfo is not None):
            raise BadCell(
                "mixes times with and without a time zone. "
                "Give the zone of those without one, as in --time-zone Europe/Paris."
            )
        return (when.replace(tzinfo=when.tzinfo or self.zone or UTC) - _EPOCH) // _MICROSECOND


class Durations(Reader):
    dtype, blank = "timedelta64[us]", None

    def read(self, cell: Cell) -> int | None:
        length = duration(cell)
        if length is None and not is_missing(cell):
            raise BadCell("is not a duration such as 01:30:00. Correct the cell, or empty it.")
        return None if length is None else length // _MICROSECOND


_YES, _NO = {"true", "t", "yes", "y"}, {"false", "no", "n"}
_FAILED = {"f", "failed", "failure", "fail", "event", "dead", "died", "broken", "uncensored"}
_RUNNING = {"s", "c", "suspended", "suspension", "censored", "right censored", "right-censored"}
_RUNNING |= {"running", "still running", "alive", "survived", "working", "in service"}


class Flags(Conventional):
    """1 where a unit was still running. F is a failure beside S, and false beside T."""

    dtype, blank = "float64", float("nan")
    unreadable = (
        "does not say whether the unit failed. "
        "Use 1 and 0, yes and no, true and false, or failed and suspended."
    )
    ambiguous = "could mean false or failed. Write the word out."

    def __init__(self, true_means_running: bool) -> None:
        super().__init__(["truth", "status"])
        self.yes = float(true_means_running)

    def parse(self, cell: Cell, way: str) -> float | None:
        word, digit = text_of(cell).lower(), number(text_of(cell).replace(",", "."), ".")
        if word == "t" and way == "status":
            return None
        if digit == 1 or word in _YES:
            return self.yes
        if digit == 0 or word in _NO or (word == "f" and way == "truth"):
            return 1 - self.yes
        if word in _FAILED | _RUNNING and (way == "status" or len(word) > 1):
            return float(word in _RUNNING)
        return None


class Labels(Reader):
    """Numbers the groups in order of first appearance."""

    dtype, blank = "int64", -1

    def __init__(self) -> None:
        self.codes: dict[str, int] = {}

    def read(self, cell: Cell) -> int:
        code = self.codes.setdefault(text_of(cell) or "(blank)", len(self.codes))
        if code >= MOST_GROUPS:
            raise BadCell(f"is past the limit of {MOST_GROUPS:,} groups. Use a coarser --by.")
        return code
