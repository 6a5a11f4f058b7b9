"""Readers turn the cells of one column into values, under one convention for all of it."""

import re
from collections.abc import Callable, Iterable
from datetime import UTC, datetime, timedelta
from typing import ClassVar
from zoneinfo import ZoneInfo

from codelength.data.groups import MOST_GROUPS
from codelength.errors import DataError
from codelength.tables.cells import (
    Cell,
    Mark,
    duration,
    infinite_side,
    is_missing,
    mark_of,
    moment,
    number,
    quoted,
    text_of,
    unmarked,
)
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


class MarkedCell(BadCell):
    """A cell such as <5. It is an error unless the caller has a use for the mark."""

    def __init__(self, mark: Mark) -> None:
        super().__init__(
            "is a limit, not an exact value. "
            "Only the column of values in rank, predict, codes and summarize can hold limits."
        )
        self.mark = mark


class Reader:
    """Reads cells as text. Subclasses read them as something more."""

    dtype: ClassVar[str] = "object"
    unreadable: ClassVar[str]
    blank: ClassVar[Meaning] = ""

    open_side: int | None = None
    """In a column of lower or of upper ends, the infinity that says the same as an empty cell."""

    def read(self, cell: Cell) -> Meaning:
        if mark := mark_of(cell):
            raise MarkedCell(mark)
        return text_of(cell)

    def read_other(self, cell: Cell) -> Meaning:
        """Read a cell that holds no plain value. Coming last, this costs clean columns nothing."""
        if is_missing(cell):
            return self.blank
        if mark := mark_of(cell):
            raise MarkedCell(mark)
        if self.open_side and (side := infinite_side(cell)):
            if side != self.open_side:
                raise BadCell("has the wrong sign. An open end is -inf below, and inf above.")
            return self.blank
        raise BadCell(self.why_unreadable(cell))

    def why_unreadable(self, cell: Cell) -> str:
        return self.unreadable

    def settle(self, cells: Iterable[Cell]) -> None:
        """Learn the column's conventions from some of its cells."""


class Conventional(Reader):
    """Reads cells that are written in one of several ways, such as with either decimal mark."""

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
        return self.read_other(cell) if value is None else value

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

    def settle(self, cells: Iterable[Cell]) -> None:
        super().settle(map(unmarked, cells))

    def why_unreadable(self, cell: Cell) -> str:
        text, reason = text_of(cell), super().why_unreadable(cell)
        if re.search(r"\d:\d\d", text):
            return f"{reason} Write a time zone as an offset, such as -05:00."
        # To empty such a cell would bias the fit.
        cause = reason.removesuffix(" Correct the cell, or empty it.")
        if re.search(r"<|^n\W?d\W?$|bdl|lo[dq]|detect", text, re.IGNORECASE):
            return f"{cause} For a non-detect, give its limit, as in <0.5."
        if re.search(r"[>+*]|inf|run|susp|cens", text, re.IGNORECASE):
            return f"{cause} For a unit still running, give its age, as in >1000."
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
    unreadable = "is not a duration such as 01:30:00. Correct the cell, or empty it."

    def read(self, cell: Cell) -> Meaning:
        length = duration(cell)
        return self.read_other(cell) if length is None else length // _MICROSECOND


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
