"""From a table's cells to checked columns."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from codelength.errors import DataError
from codelength.numerics.arrays import Bools
from codelength.tables.cells import ABOVE, BELOW, Mark, quoted
from codelength.tables.choice import choose, readers_for
from codelength.tables.flags import Flags
from codelength.tables.hints import hints
from codelength.tables.readers import BadCell, Conventional, Labels, MarkedCell, Meaning, Reader
from codelength.tables.spec import Array, Columns, Request, Source
from codelength.tables.table import Cells, Table
from codelength.tables.totals import refuse_total

Block = dict[str, Cells]
# For each row, BELOW or ABOVE if its value has a mark, and otherwise 0.
Sides = NDArray[np.int8]
Scalar = TypeVar("Scalar", bound=np.generic)


class Conversion:
    """Turns the blocks of one table into checked columns."""

    def __init__(
        self,
        table: Table,
        name: str | None,
        request: Request,
        source: Source,
        labels: Labels,
        time: int | None = None,
    ) -> None:
        self.table, self.name, self.request, self.labels = table, name, request, labels
        self.roles = choose(table.names, table.head, request) if table.head else {}
        if time is not None:
            self.roles["time"] = time
        self.readers: dict[str, Reader] = {"by": labels}
        self.readers |= readers_for(table.names, table.head, self.roles, source, table.usual_mark)
        for role, index in self.roles.items():
            if isinstance(reader := self.readers[role], Conventional):
                reader.look_ahead = partial(table.column, index)
        self.start = table.piece.start if table.piece else 0

    def blocks(self) -> Iterator[Columns]:
        if not self.roles:
            return
        guessed = self.request.column is None and self.request.time is None
        notes = (*self.table.notes, *hints(self.table.names, self.table.head, self.roles, guessed))
        wanted = [(index, self.readers[role]) for role, index in self.roles.items()]
        for count, cells in enumerate(self.table.blocks(wanted)):
            block = self._columns(dict(zip(self.roles, cells, strict=True)))
            yield block if count else replace(block, notes=notes)
        if self.table.may_end_in_total and count == 0:
            refuse_total(block)

    def _fail(self, role: str, cells: Cells, row: int, problem: BadCell) -> DataError:
        codes = cells.codes[cells.rows == row]
        cell = cells.distinct[codes[0]] if len(codes) else float(np.asarray(cells.plain)[row])
        place = f"row {self.table.row_number(self.start + row)}"
        return problem.at(cell, self.table.names[self.roles[role]], place)

    def _refuse(self, role: str, block: Block, bad: Bools, problem: str) -> None:
        if bad.any():
            raise self._fail(role, block[role], int(bad.argmax()), BadCell(problem))

    def _read(self, role: str, cells: Cells, keep: Bools | None) -> tuple[Array, Sides | None]:
        """A block's values, and their marks if any. Rows that are not kept are never looked at."""
        reader, rows, codes = self.readers[role], cells.rows, cells.codes
        used: Iterable[int] = range(len(cells.distinct))
        if keep is not None:
            first = np.full(len(cells.distinct), len(keep))
            np.minimum.at(first, codes[keep[rows]], rows[keep[rows]])
            used = np.argsort(first)[: np.count_nonzero(first < len(keep))].tolist()
        meanings = [reader.blank] * len(cells.distinct)
        marks = np.zeros(len(cells.distinct), np.int8)
        try:
            for code in used:
                try:
                    meanings[code] = reader.read(cells.distinct[code])
                except MarkedCell as marked:
                    if role != "column" or not self.request.marks:
                        raise
                    marks[code], meanings[code] = (
                        marked.mark.side,
                        _strict_limit(reader, marked.mark),
                    )
        except BadCell as problem:
            at_fault = (codes == code) & (True if keep is None else keep[rows])
            raise self._fail(role, cells, int(rows[at_fault].min()), problem) from None
        values = np.empty(len(rows), reader.dtype) if cells.plain is None else cells.plain
        if len(rows):
            values[rows] = np.array(meanings, reader.dtype)[codes]
        if not marks.any():
            return values, None
        sides = np.zeros(len(values), np.int8)
        sides[rows] = marks[codes]
        return values, sides

    def _beyond(
        self, side: int, block: Block, read: dict[str, Array], sides: Sides | None, missing: Bools
    ) -> Bools | None:
        """The rows that a mark or a flag puts on this side of their value, if either is there."""
        marked = None if sides is None or side not in sides else sides == side
        for role, flags in read.items():
            if not (isinstance(reader := self.readers[role], Flags) and reader.side == side):
                continue
            # A mark speaks for itself, so the flag beside it may be left out.
            needed = ~missing if sides is None else ~missing & (sides == 0)
            self._refuse(role, block, np.isnan(flags) & needed, reader.unreadable)
            flagged: Bools = flags == 1
            if marked is not None:
                name = quoted(self.table.names[self.roles[role]])
                problem = f"contradicts its flag in column {name}. Correct one of them."
                self._refuse("column", block, marked & (flags == 0), problem)
                flagged |= marked
            return flagged
        return marked

    def _columns(self, block: Block) -> Columns:
        values, sides = self._read("column", block["column"], None)
        read = {"column": values}
        missing = np.isnan(values)
        if "upper" in block:
            read["upper"], _ = self._read("upper", block["upper"], None)
            missing &= np.isnan(read["upper"])
        if self.request.missing == "error":
            problem = "is a missing value. Fill it in, or remove the row."
            self._refuse("column", block, missing, problem)
        keep = ~missing if self.request.missing == "skip" and missing.any() else None
        read |= {role: self._read(role, block[role], keep)[0] for role in block if role not in read}
        censored = self._beyond(ABOVE, block, read, sides, missing)
        below = self._beyond(BELOW, block, read, sides, missing)
        if "entry" in read:
            problem = "is not an age at entry. Give 0 for a unit that was observed from new."
            self._refuse("entry", block, np.isnan(read["entry"]) & ~missing, problem)
        weights = np.asarray(read["weights"], np.float64) if "weights" in read else None
        if weights is not None:
            problem = "is not a weight. Give a frequency of 0 or more."
            self._refuse("weights", block, ~(weights >= 0) & ~missing, problem)
        positions = np.arange(self.start, self.start + len(values))
        self.start += len(values)

        def kept(column: NDArray[Scalar] | None) -> NDArray[Scalar] | None:
            return column if column is None or keep is None else column[keep]

        return Columns(
            name=self.table.names[self.roles["column"]],
            values=values if keep is None else values[keep],
            positions=positions if keep is None else positions[keep],
            row_number=self.table.row_number,
            file=self.name,
            censored=kept(censored),
            below=kept(below),
            upper=kept(read.get("upper")),
            entry=kept(read.get("entry")),
            weights=kept(weights),
            by_codes=kept(np.asarray(read["by"], np.int64)) if "by" in read else None,
            by_labels=list(self.labels.codes) if "by" in read else None,
            times=kept(read.get("time")),
            skipped=0 if keep is None else int(missing.sum()),
        )


def _strict_limit(reader: Reader, mark: Mark) -> Meaning:
    """At least 3 is above the float before 3. A unit that is running at 0 stays there."""
    limit = reader.read(mark.limit)
    if mark.inclusive and isinstance(limit, float) and (limit or mark.side == BELOW):
        return math.nextafter(limit, -mark.side * math.inf)
    return limit
