"""Readers turn the cells of one column into values, under one convention for all of it."""

import math
from collections import Counter
from collections.abc import Callable, Iterable
from datetime import datetime
from itertools import islice
from typing import ClassVar, cast

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from codelength.data.events import SECONDS
from codelength.data.groups import MOST_GROUPS
from codelength.formatting import listing
from codelength.tables.cells import (
    BELOW,
    TRUTHS,
    Amount,
    Cell,
    Mark,
    folded,
    infinite_side,
    is_missing,
    mark_of,
    number,
    quoted,
    text_of,
)
from codelength.tables.spec import Array
from codelength.tables.table import Block, Cells, RowError, cells_of, distinct

# What a cell says. NumPy turns None into NaT.
Meaning = float | str | datetime | Amount | None
# For each row, BELOW or ABOVE if its value has a mark, and otherwise 0.
Sides = NDArray[np.int8]
# Where a convention is usual, so many cells that do not contradict it are enough.
_USUAL_AFTER = 10_000


class BadCell(Exception):
    """A cell cannot be used. The argument completes a sentence that starts with the cell."""

    index = 0
    """Its place in the column that was being read."""

    def at(self, block: Block, column: Cells, name: str) -> RowError:
        (cell,), row = cells_of(column[self.index : self.index + 1]), int(block.rows[self.index])
        shown = quoted(cell) if text_of(cell) else "The empty cell"
        return RowError(f"{shown} in column {quoted(name)} at row {row} {self}", row, name)


class MarkedCell(BadCell):
    """A cell such as <5. It is an error unless the caller has a use for the mark."""

    def __init__(self, mark: Mark) -> None:
        super().__init__(
            "is a limit, not an exact value. "
            "Only the column of values can hold limits, and not in a series."
        )
        self.mark = mark


class Reader:
    """Reads cells as text. Subclasses read them as something more."""

    dtype = "object"
    unreadable: ClassVar[str]
    blank: ClassVar[Meaning] = ""

    unit: str | None = None
    missing_words: frozenset[str] = frozenset()
    open_side: int | None = None
    """In a column of lower or of upper ends, the infinity that says the same as an empty cell."""
    look_ahead: Callable[[], Iterable[Cell]] = tuple
    """The whole column, consulted only on meeting a cell that can be read two ways."""

    def read_all(self, column: Cells, marks: bool = False) -> tuple[Array, Sides | None]:
        """The values, and their marks if any. Each distinct cell that is not plain is read once."""
        values = self.plain(column) if isinstance(column, pa.Array) else None
        rest = None if values is None else np.flatnonzero(np.isnan(values))
        if values is not None and rest is not None and len(rest) == column.null_count:
            return values, None
        cells, codes = distinct(column if rest is None else column.take(rest))
        meanings, sides = [self.blank] * len(cells), np.zeros(len(cells), np.int8)
        try:
            for code, cell in enumerate(cells):
                try:
                    if not (self.missing_words and folded(cell) in self.missing_words):
                        meanings[code] = self.read(cell)
                except MarkedCell as marked:
                    if not marks:
                        raise
                    sides[code], meanings[code] = marked.mark.side, self._limit(marked.mark)
        except BadCell as problem:
            first = int((codes == code).argmax())
            problem.index = first if rest is None else int(rest[first])
            raise
        read = np.array(meanings, self.dtype)[codes]
        if values is None:
            return read, sides[codes] if sides.any() else None
        values, all_sides = values.copy(), np.zeros(len(values), np.int8)
        values[rest], all_sides[rest] = read, sides[codes]
        return values, all_sides if sides.any() else None

    def _limit(self, mark: Mark) -> Meaning:
        """At least 3 is above the float before 3. A unit that is running at 0 stays there."""
        limit = self.read(mark.limit)
        may_be_count = isinstance(limit, float) and self.unit not in SECONDS
        if mark.inclusive and may_be_count and (limit or mark.side == BELOW):
            return math.nextafter(cast(float, limit), -mark.side * math.inf)
        return limit

    def plain(self, column: Cells) -> Array | None:
        """What `read` gives for the cells that Arrow can read, and NaN or NaT for the rest."""
        return None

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

    ambiguous: str

    def __init__(self, ways: list[str], usual: str | None = None) -> None:
        self.ways, self.usual = ways, usual

    def parse(self, cell: Cell, way: str) -> Meaning:
        raise NotImplementedError

    def settle(self, cells: Iterable[Cell]) -> None:
        for cell in cells:
            if len(self.ways) == 1:
                break
            self.ways = [way for way in self.ways if self.parse(cell, way) is not None] or self.ways

    def decide(self) -> None:
        """Settle the way, as far as the whole column can."""
        cells, self.look_ahead = self.look_ahead(), tuple
        if self.usual:
            cells = list(islice(cells, _USUAL_AFTER))
        self.settle(cells)
        if self.usual and len(self.ways) > 1:
            self.ways = [self.usual] if self.is_usual(list(cells)) else self.ways
            self.usual = None

    def is_usual(self, cells: list[Cell]) -> bool:
        return True

    def read(self, cell: Cell) -> Meaning:
        value = self.parse(cell, self.ways[0])
        if len(self.ways) > 1 and value != self.parse(cell, self.ways[1]):
            self.settle([cell])
            if len(self.ways) > 1:
                self.decide()
            if len(self.ways) > 1:
                raise BadCell(self.ambiguous)
            value = self.parse(cell, self.ways[0])
        return self.read_other(cell) if value is None else value

    def why_unreadable(self, cell: Cell) -> str:
        return self.unreadable.format(way=self.ways[0])


class Truths(Reader):
    dtype, blank = "float64", math.nan
    unreadable = (
        "is not true or false, or yes or no, like the others. Correct the cell, or empty it."
    )

    def read(self, cell: Cell) -> Meaning:
        value = TRUTHS.get(text_of(cell).lower(), number(cell, "."))
        return value if value in (0, 1) else self.read_other(cell)


class Labels(Reader):
    """Numbers the groups in order of first appearance."""

    dtype, blank = "int64", -1

    def __init__(self, exact: bool = False) -> None:
        self.exact = exact
        self.labels: list[str] = []
        self.notes: list[str] = []
        self._by_spelling: dict[Cell, int] = {}
        self._by_key: dict[str, tuple[int, Cell]] = {}
        self._preferred: dict[str, str] = {}

    def settle(self, cells: Iterable[Cell]) -> None:
        for text, _ in Counter(map(text_of, cells)).most_common():
            self._preferred.setdefault(folded(text), text)

    def read(self, cell: Cell) -> int:
        if cell in self._by_spelling:
            return self._by_spelling[cell]
        text = (cell if self.exact and isinstance(cell, str) else text_of(cell)) or "(blank)"
        key = text if self.exact else folded(text)
        code, first = self._by_key.setdefault(key, (len(self.labels), cell))
        if code >= MOST_GROUPS:
            raise BadCell(f"is past the limit of {MOST_GROUPS:,} groups. Use a coarser --by.")
        if code == len(self.labels):
            self.labels.append(text if self.exact else self._preferred.get(key, text))
        elif not self.notes and isinstance(cell, str) and isinstance(first, str):
            self.notes.append(
                "Labels that differ only in case, spaces or Unicode form are one group, such as "
                f"{listing([repr(first[:60]), repr(cell[:60])])}. --exact-labels keeps them apart."
            )
        self._by_spelling[cell] = code
        return code


class Levels(Labels):
    """The labels of a covariate. An empty cell is missing, but `None` may be a treatment."""

    def read(self, cell: Cell) -> int:
        return (
            -1 if is_missing(cell) and folded(cell) not in ("none", "nil") else super().read(cell)
        )
