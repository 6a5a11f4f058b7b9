"""From a table's cells to checked columns."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from codelength.errors import DataError
from codelength.tables.cells import quoted
from codelength.tables.choice import choose, hints, reader_for
from codelength.tables.layout import column_of
from codelength.tables.readers import BadCell, Conventional, Flags, Labels, Reader
from codelength.tables.spec import Columns, Request, Source
from codelength.tables.table import Cells, Table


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
        self.readers: dict[str, Reader] = {}
        for role, index in self.roles.items():
            reader = reader_for(role, column_of(table.head, index), source, table.usual_mark)
            if isinstance(reader, Conventional):
                reader.look_ahead = partial(table.column, index)
            self.readers[role] = labels if role == "by" else reader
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
            self._refuse_total(block)

    def _fail(self, role: str, cells: Cells, row: int, problem: BadCell) -> DataError:
        codes = cells.codes[cells.rows == row]
        cell = cells.distinct[codes[0]] if len(codes) else float(np.asarray(cells.plain)[row])
        place = f"row {self.table.row_number(self.start + row)}"
        return problem.at(cell, self.table.names[self.roles[role]], place)

    def _read(self, role: str, cells: Cells, keep: NDArray[np.bool_] | None) -> NDArray[Any]:
        """The values of a block's cells. Those of rows that are not kept are never looked at."""
        reader, rows, codes = self.readers[role], cells.rows, cells.codes
        used: Iterable[int] = range(len(cells.distinct))
        if keep is not None:
            first = np.full(len(cells.distinct), len(keep))
            np.minimum.at(first, codes[keep[rows]], rows[keep[rows]])
            used = np.argsort(first)[: np.count_nonzero(first < len(keep))].tolist()
        meanings = [reader.blank] * len(cells.distinct)
        try:
            for code in used:
                meanings[code] = reader.read(cells.distinct[code])
        except BadCell as problem:
            at_fault = (codes == code) & (True if keep is None else keep[rows])
            raise self._fail(role, cells, int(rows[at_fault].min()), problem) from None
        values = np.empty(len(rows), reader.dtype) if cells.plain is None else cells.plain
        if len(rows):
            values[rows] = np.array(meanings, reader.dtype)[codes]
        return values

    def _columns(self, cells: dict[str, Cells]) -> Columns:
        def refuse(role: str, bad: NDArray[np.bool_], problem: str) -> None:
            if bad.any():
                raise self._fail(role, cells[role], int(bad.argmax()), BadCell(problem))

        values = self._read("column", cells["column"], None)
        missing = np.isnan(values)
        if self.request.missing == "error":
            refuse("column", missing, "is a missing value. Fill it in, or remove the row.")
        keep = ~missing if self.request.missing == "skip" and missing.any() else None
        read = {role: self._read(role, cells[role], keep) for role in list(cells)[1:]}
        for role in read.keys() & {"censored", "event"}:
            refuse(role, np.isnan(read[role]) & ~missing, Flags.unreadable)
            read["censored"] = read.pop(role) == 1
        if "weights" in read:
            bad = ~(read["weights"] >= 0) & ~missing
            refuse("weights", bad, "is not a weight. Give a frequency of 0 or more.")
        read |= {"column": values, "positions": np.arange(self.start, self.start + len(values))}
        self.start += len(values)
        if keep is not None:
            read = {role: array[keep] for role, array in read.items()}
        return Columns(
            name=self.table.names[self.roles["column"]],
            values=read["column"],
            positions=read["positions"],
            row_number=self.table.row_number,
            file=self.name,
            censored=read.get("censored"),
            weights=read.get("weights"),
            by_codes=read.get("by"),
            by_labels=list(self.labels.codes) if "by" in read else None,
            times=read.get("time"),
            skipped=len(values) - len(read["column"]),
        )

    def _refuse_total(self, block: Columns) -> None:
        """Stop at a last value that is the sum of the others and too large to be so by chance."""
        if block.values.dtype.kind != "f" or np.count_nonzero(block.values) < 4:
            return
        others, last = block.values[:-1], float(block.values[-1])
        if last.is_integer() and last < (20 if last > 2 * float(others.max()) else 100):
            return
        if math.isclose(sum(others.tolist()), last, rel_tol=1e-9) and last > others.max() * 1.001:
            raise DataError(
                f"{quoted(last)} at {block.place(len(others))} is the sum of the values above it. "
                "Give --footer-rows 1 if it is a total, or --footer-rows 0 if it is data."
            )
