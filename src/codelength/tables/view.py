"""A table as the options see it: the rows that they keep, and the kind of each column."""

import copy
import re
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice
from typing import Protocol

import pyarrow as pa
import pyarrow.compute as pc

from codelength.tables.amounts import Amounts, scale_of, units_in
from codelength.tables.cells import (
    Cell,
    Kind,
    amount,
    folded,
    is_missing,
    is_value,
    text_of,
    usual_kind,
)
from codelength.tables.dates import COMPACT, Dates, EpochTimes, epoch_unit
from codelength.tables.decoding import ignore
from codelength.tables.readers import Reader, Truths
from codelength.tables.spec import HEAD_ROWS, Source
from codelength.tables.table import PER_SECOND, Block, Cells, Table, cells_of, distinct

_DATE_WORDS = "date|day|datum|tag|fecha|jour|data"
_CLOCK_WORDS = "time|hour|clock|uhrzeit|zeit|heure|hora|ora"
_TIME_OF_DAY = re.compile(r"([01]?\d|2[0-3]):[0-5]\d(:[0-5]\d([.,]\d+)?)? ?([ap]m)?", re.I)
_NAMES_A_DATE = re.compile(r"date(?!d)|epoch|stamp|unix|^day$|(^|[ _.])(ts|at|when)$")
_MAY_NAME_A_DATE = re.compile(r"time|^t$")


class RowFilter(Protocol):
    index: int

    def kept(self, block: Block, column: Cells) -> Block: ...


class View:
    """A date column and its time of day are joined in one more column, after the table's own."""

    def __init__(self, table: Table, source: Source) -> None:
        self.table, self.source, self.names = table, source, list(table.names)
        self.missing_words = frozenset(map(folded, source.missing_words))
        self.filters: tuple[RowFilter, ...] = ()
        self._samples: dict[int, list[Cell]] = {}
        self._kinds: dict[int, Kind | None] = {}
        self.rows_read = self.rows_kept = 0
        """By the last reading that reached the end."""
        self.parts: dict[int, tuple[int, int]] = {}
        """For each joined column, those of its date and its time."""
        for date, clock in self._pairs() if source.durations is None else ():
            self.parts[len(self.names)] = date, clock
            self.names.append(f"{self.names[date]} + {self.names[clock]}")

    def filtered(self, by: RowFilter) -> "View":
        view = copy.copy(self)
        view.filters, view._samples, view._kinds = (*self.filters, by), {}, {}
        return view

    def _pairs(self) -> Iterator[tuple[int, int]]:
        def by_stem(words: str) -> dict[str, int]:
            spare = re.compile(
                rf"{words}|(?<![a-z])(of day|of|on|at|utc|local)(?![a-z])|\(.*\)|[\W_]"
            )
            named = (at for at, name in enumerate(self.names) if re.search(words, folded(name)))
            return {spare.sub("", folded(self.names[at])): at for at in named}

        dates, clocks = by_stem(_DATE_WORDS), by_stem(_CLOCK_WORDS)
        pairs = [(dates[stem], clocks[stem]) for stem in dates if stem in clocks]
        for date, clock in pairs:
            days, times = (
                [text_of(c) for c in self.sample(at) if not is_missing(c)] for at in (date, clock)
            )
            is_day = usual_kind(days) == "date" and not any(
                re.search(r"\d:\d", _day(d)) for d in days
            )
            if is_day and 2 * sum(bool(_TIME_OF_DAY.fullmatch(t)) for t in times) > len(times):
                yield date, clock

    def whole(self, index: int) -> int:
        """The joined column that this one is part of, or else itself."""
        return next((at for at, parts in self.parts.items() if index in parts), index)

    def blocks(
        self, wanted: list[int], done: Callable[[float], None] = ignore, piece: range | None = None
    ) -> Iterator[Block]:
        needed = [*wanted, *(each.index for each in self.filters)]
        stored = list(dict.fromkeys(part for at in needed for part in self.parts.get(at, [at])))

        def column(block: Block, at: int) -> Cells:
            parts = [block.columns[stored.index(part)] for part in self.parts.get(at, [at])]
            return _joined(*parts) if at in self.parts else parts[0]

        read = kept = 0
        for block in (self.table.piece(piece) if piece else self.table).blocks(stored, done):
            read += len(block.rows)
            for each in self.filters:
                block = each.kept(block, column(block, each.index))
            if len(block.rows):
                kept += len(block.rows)
                yield Block(block.rows, [column(block, at) for at in wanted])
        self.rows_read, self.rows_kept = read, kept

    def is_empty(self) -> bool:
        return next(self.blocks([] if self.table.by_column else [0]), None) is None

    def cells(self, index: int) -> Iterator[Cell]:
        """Those of a whole column, with few repeats. A live table shows only its first."""
        if self.table.live:
            return iter(self.sample(index))
        cells = (cell for block in self.blocks([index]) for cell in distinct(block.columns[0])[0])
        return self._present(cells)

    def _present(self, cells: Iterable[Cell]) -> Iterator[Cell]:
        return (c for c in cells if not (self.missing_words and folded(c) in self.missing_words))

    def sample(self, index: int) -> list[Cell]:
        """The first cells of a column."""
        if index not in self._samples:
            alone = self.table.by_column or index in self.parts
            wanted = [index] if alone else list(range(len(self.table.names)))
            rows: list[tuple[Cell, ...]] = []
            for block in self.blocks(wanted):
                rows += zip(*(cells_of(c[:HEAD_ROWS]) for c in block.columns), strict=True)
                valued = (at for at, row in enumerate(rows, 1) if any(map(is_value, row)))
                if len(rows) >= (
                    enough := next(valued, HEAD_ROWS) if self.table.live else HEAD_ROWS
                ):
                    del rows[enough:]
                    break
            for place, at in enumerate(wanted):
                self._samples[at] = list(self._present(row[place] for row in rows))
        return self._samples[index]

    def first_values(self, index: int) -> list[Cell]:
        """The same, but looking further down a column that starts empty."""
        if all(map(is_missing, self.sample(index))):
            later = (cell for cell in self.cells(index) if not is_missing(cell))
            self._samples[index] = list(islice(later, HEAD_ROWS))
            self._kinds.pop(index, None)
        return self.sample(index)

    def kind(self, index: int) -> Kind | None:
        """Numbers are dates if they run like Unix times, or could be dates and are named so."""
        if index not in self._kinds:
            cells = self.sample(index)
            kind = usual_kind(cells[:30]) or usual_kind(cells)
            if kind == "quantity" and len({scale_of(u)[0] for u, _ in units_in(cells[:30])}) > 1:
                kind = "text"
            if kind == "number" and (self.is_named_epoch(index) or self._runs_in_order(index, 5)):
                kind = "date"
            self._kinds[index] = kind
        return self._kinds[index]

    def is_named_epoch(self, index: int) -> bool:
        name = folded(re.sub("(?<=[a-z])(?=[A-Z])", " ", self.names[index]))
        if _NAMES_A_DATE.search(name.replace("update", "")):
            return epoch_unit(self.sample(index)) is not None
        return bool(_MAY_NAME_A_DATE.search(name)) and self._runs_in_order(index, 1)

    def _runs_in_order(self, index: int, least: int) -> bool:
        cells = self.sample(index)
        if epoch_unit(cells[:3]) not in PER_SECOND or epoch_unit(cells) is None:
            return False
        values = [
            found.value for cell in cells if (found := amount(cell, ".") or amount(cell, ","))
        ]
        return len(set(values)) >= least and sorted(values) in (values, values[::-1])

    def reader(
        self, index: int, kind: Kind | None, unit: str | None = None, like: Iterable[int] = ()
    ) -> Reader:
        """For amounts, the columns that it is `like` share in settling the unit."""
        name, cells = self.names[index], self.first_values(index)
        reader: Reader
        if kind == "date":
            epoch = epoch_unit(cells)
            reader = (
                EpochTimes(name, cells, self.source, epoch)
                if epoch and epoch != COMPACT
                else Dates(self.source, cells)
            )
        elif kind == "truth":
            reader = Truths()
        else:
            shared = [cell for at in like for cell in self.sample(at)] or cells
            reader = Amounts(name, shared, self.source, self.table.usual_mark, unit)
        reader.missing_words = self.missing_words
        return self.acquainted(reader, index)

    def acquainted(self, reader: Reader, index: int) -> Reader:
        reader.look_ahead = partial(self.cells, index)
        reader.settle(self.sample(index))
        return reader


def _day(text: str) -> str:
    """A date that was stored with the time of midnight."""
    return re.sub(r"[ T]0?0:00(:00(\.0+)?)?$", "", text)


def _joined(dates: Cells, clocks: Cells) -> Cells:
    parts = []
    for column, tidy in ((dates, _day), (clocks, str)):
        cells, codes = distinct(column)
        texts = [None if is_missing(cell) else tidy(text_of(cell)) for cell in cells]
        parts.append(pa.array(texts, pa.string()).take(codes))
    return pc.binary_join_element_wise(*parts, " ")
