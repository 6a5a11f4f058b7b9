"""A table of any format, and the kind that is read row by row."""

from abc import ABC, abstractmethod
from array import array
from collections import deque
from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from codelength.errors import DataError
from codelength.tables.cells import Cell, Row, quoted
from codelength.tables.layout import (
    HEAD_ROWS,
    Layout,
    filled,
    find_footer,
    find_layout,
    is_comment,
    refuse_subtotal,
)
from codelength.tables.readers import Reader
from codelength.tables.spec import Array, Source

Wanted = list[tuple[int, Reader]]


class Cells(NamedTuple):
    """Part of a column: each of `rows` holds `distinct[code]`; the others are read, in `plain`."""

    distinct: list[Cell]
    codes: NDArray[np.int64]
    rows: NDArray[np.int64]
    plain: Array | None = None


class Table(ABC):
    names: list[str]
    head: list[Row]
    notes: list[str]
    # The decimal mark to assume for 1.234, where the format leaves little doubt.
    usual_mark: str | None = "."
    may_end_in_total = False
    progress: Callable[[float], None] | None = None
    """Told the share that has been read."""
    piece: range | None = None
    """The only rows to read, in a format that allows it."""

    @abstractmethod
    def blocks(self, wanted: Wanted) -> Iterator[list[Cells]]:
        """The wanted columns, a block of rows at a time."""

    @abstractmethod
    def column(self, index: int) -> Iterator[Cell]:
        """Every cell of one column."""

    @abstractmethod
    def row_number(self, position: int) -> int:
        """The number that a spreadsheet gives to a data row."""


def is_data(row: Row, width: int) -> bool:
    """Whether a row under the header counts. A blank line is an empty cell of a lone column."""
    if not row:
        return width == 1
    first = row[0]
    return not (isinstance(first, str) and first[:1] == "#" and is_comment(row))


def padded(row: Row, width: int, number: int) -> Row:
    if len(row) > width and (extra := filled(row[width:])):
        raise DataError(
            f"Row {number} has more cells than there are column names, from {quoted(extra[0])}. "
            "Put quotes round cells that contain the delimiter, or give --delimiter."
        )
    return row + [""] * (width - len(row))


class RowTable(Table):
    """A table whose rows can be gone through again and again."""

    def __init__(self, source: Source, asked: set[str]) -> None:
        top = list(islice(self.rows(), source.skip_rows, source.skip_rows + HEAD_ROWS))
        layout: Layout = find_layout(top, source, asked)
        self.names, self.start = layout.names, source.skip_rows + layout.start
        self.footer, closing = find_footer(self.tail(), source)
        self.notes = layout.notes + closing
        self.minds_totals = source.footer_rows is None
        self.may_end_in_total = self.minds_totals and not closing
        self.head = [row for _, row in islice(self.body(), HEAD_ROWS)]
        self._numbers = array("q")

    @abstractmethod
    def rows(self) -> Iterator[Row]:
        """Every row of the file, blank ones included."""

    def tail(self) -> list[Row]:
        """The last data rows that hold anything, then the empty ones after them."""
        rows: deque[Row] = deque(maxlen=HEAD_ROWS)
        empty = 0
        for _, row in self._data():
            if row[0] != "" or filled(row):
                rows.extend([[]] * empty + [row])
                empty = 0
            else:
                empty += 1
        return [*rows, *[[]] * empty]

    def _data(self) -> Iterator[tuple[int, Row]]:
        width = len(self.names)
        for number, row in enumerate(islice(self.rows(), self.start, None), self.start + 1):
            if is_data(row, width):
                yield number, row if len(row) == width else padded(row, width, number)

    def body(self) -> Iterator[tuple[int, Row]]:
        """The data rows, each with its number."""
        rows = self._data()
        held = deque(islice(rows, self.footer))
        for later in rows:
            held.append(later)
            number, row = held.popleft()
            if self.minds_totals:
                refuse_subtotal(number, row)
            yield number, row

    def column(self, index: int) -> Iterator[Cell]:
        return (row[index] for _, row in self.body())

    def blocks(self, wanted: Wanted) -> Iterator[list[Cells]]:
        body = ([row[index] for index, _ in wanted] for _, row in self.body())
        while rows := list(islice(body, 100_000)):
            yield [_encoded(column) for column in zip(*rows, strict=True)]

    def row_number(self, position: int) -> int:
        if position >= len(self._numbers):
            self._numbers = array("q", (n for n, _ in islice(self.body(), 2 * position + 1)))
        return self._numbers[min(position, len(self._numbers) - 1)]


def _encoded(column: tuple[Cell, ...]) -> Cells:
    seen: dict[Cell, int] = {}
    codes = np.array([seen.setdefault(cell, len(seen)) for cell in column], np.int64)
    return Cells(list(seen), codes, np.arange(len(codes)))
