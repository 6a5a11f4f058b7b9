"""A table of any format: names, and blocks of cells."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from codelength.errors import DataError
from codelength.numerics.arrays import Ints
from codelength.tables.cells import Cell, Row
from codelength.tables.spec import Array

Cells = Any
"""Part of a column: an Arrow array, or a NumPy array of `Cell` where types vary by row."""
PER_SECOND = {"s": 1, "ms": 10**3, "us": 10**6, "ns": 10**9}

# Arrow's own handler would swallow the signals that tell a monitor to save and stop.
pa.enable_signal_handlers(False)


class RowError(DataError):
    """A fault in one row. The rows before it can still be used."""

    def __init__(self, message: str, row: int = 0, column: str = "") -> None:
        super().__init__(message)
        self.row, self.column = row, column


class Block(NamedTuple):
    """`rows` are numbered as in a spreadsheet."""

    rows: Ints
    columns: list[Cells]

    @classmethod
    def of_rows(cls, rows: Sequence[tuple[int, Row]], wanted: list[int], text: bool) -> "Block":
        cells = ([row[at] for _, row in rows] for at in wanted)
        columns = [
            pa.array(each, pa.string()) if text else np.array(each, object) for each in cells
        ]
        return cls(np.array([number for number, _ in rows], np.int64), columns)

    @classmethod
    def joined(cls, blocks: Sequence["Block"]) -> "Block":
        if len(blocks) == 1:
            return blocks[0]
        columns = [
            pa.concat_arrays(parts) if isinstance(parts[0], pa.Array) else np.concatenate(parts)
            for parts in zip(*(block.columns for block in blocks), strict=True)
        ]
        return cls(np.concatenate([block.rows for block in blocks]), columns)

    def differs(self, other: "Block") -> bool:
        """Whether they cannot be joined, as the files of a folder may differ in their types."""
        types = ([getattr(column, "type", None) for column in b.columns] for b in (self, other))
        return next(types) != next(types)

    def take(self, places: Ints) -> "Block":
        return Block(self.rows[places], [column.take(places) for column in self.columns])


class Table(ABC):
    names: list[str]
    notes: list[str]
    labelling: frozenset[int] = frozenset()
    """Columns that are known to label the rows, and so are not guessed to be the values."""
    usual_mark: str | None = "."
    """The decimal mark to assume for 1.234, where the format leaves little doubt."""
    may_end_in_total = False
    """Whether a last row may be a total with no label. It is known once all has been read."""
    by_column = False
    """Whether one column costs less to read than all."""
    live = False
    """Whether its rows are still arriving, so that they can be read only once."""

    @abstractmethod
    def blocks(self, wanted: list[int], done: Callable[[float], None]) -> Iterator[Block]:
        """The wanted columns. `done` is told the share that has been read."""

    def pieces(self) -> list[range]:
        """The parts that can be read apart, if the format allows it."""
        return []

    def piece(self, piece: range) -> "Table":
        raise NotImplementedError


def until_fault(rows: Iterable[tuple[int, Row]], wanted: list[int], text: bool) -> Iterator[Block]:
    """A block of the rows. If one of them is at fault, that is raised after those before it."""
    good: list[tuple[int, Row]] = []
    try:
        good.extend(rows)
    except RowError:
        yield Block.of_rows(good, wanted, text)
        raise
    yield Block.of_rows(good, wanted, text)


def cells_of(column: Cells) -> list[Cell]:
    """Typed cells are written out in a way that has only one reading."""
    kind = getattr(column, "type", None)
    if kind is None:
        cells: list[Cell] = column.tolist()
        return cells
    if pa.types.is_floating(kind):
        column = column.cast(pa.string()).cast(pa.float64()) if kind == pa.float32() else column
        return ["" if x is None or x != x else x for x in column.to_pylist()]
    if pa.types.is_duration(kind):
        seconds = column.cast(pa.int64()).to_numpy(False) / PER_SECOND[kind.unit]
        return ["" if x != x else f"{x:.9f} s" if x < 0 else f"PT{x:.9f}S" for x in seconds]
    zone = ""
    if pa.types.is_timestamp(kind) and kind.tz:
        column, zone = column.cast(pa.timestamp(kind.unit)), "Z"
    return ["" if x is None else x + zone for x in column.cast(pa.string()).to_pylist()]


def as_stored(values: Array, column: Cells) -> Array:
    """In the column's own precision, so that 0.3 equals a stored 0.3."""
    return values.astype(np.float32) if getattr(column, "type", None) == pa.float32() else values


def distinct(column: Cells) -> tuple[list[Cell], Ints]:
    """The different cells in order of first appearance, and which of them each row has."""
    if isinstance(column, pa.Array):
        coded = pc.dictionary_encode(column, "encode")
        return cells_of(coded.dictionary), coded.indices.to_numpy()
    seen: dict[Cell, int] = {}
    codes = np.array([seen.setdefault(cell, len(seen)) for cell in column], np.int64)
    return list(seen), codes
