"""A Parquet file, or a folder of them that may be partitioned as Hive does."""

import copy
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import groupby
from pathlib import Path
from typing import Any
from urllib.parse import unquote

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from codelength.errors import DataError
from codelength.tables.cells import quoted
from codelength.tables.spec import MAX_COLUMNS, PIECE_ROWS
from codelength.tables.table import Block, Cells, Table

_BATCH_ROWS = 1 << 17
# The names that lead to a column, through any structs.
Route = tuple[str, ...]


class ParquetTable(Table):
    by_column = True
    rows_above = 0

    def __init__(self, files: list[Path]) -> None:
        self.files, self.notes = files, []
        routes: dict[Route, None] = {}
        self.row_groups: list[tuple[Path, int, int]] = []
        """The file, number and size of each."""
        for path in files:
            with self._opened(path) as file:
                routes |= dict.fromkeys(_routes(file.schema_arrow))
                sizes = [file.metadata.row_group(at).num_rows for at in range(file.num_row_groups)]
            self.row_groups += [(path, at, size) for at, size in enumerate(sizes)]
        stored = len(routes)
        self.routes = list(routes | {(key,): None for path in files for key in _partition(path)})
        if len(self.routes) > MAX_COLUMNS:
            raise DataError(f"The file has more than {MAX_COLUMNS:,} columns.")
        self.names = [".".join(route) for route in self.routes]
        self.labelling = frozenset(
            at for at, name in enumerate(self.names) if at >= stored or "__index_level_" in name
        )

    @contextmanager
    def _opened(self, path: Path) -> Iterator[Any]:
        try:
            with pa.OSFile(str(path)) as source:
                yield pq.ParquetFile(source, buffer_size=1 << 20, pre_buffer=False)
        except (pa.ArrowException, OSError, UnicodeError) as error:
            reason = str(error).partition("\n")[0]
            which = "The file" if len(self.files) == 1 else quoted(path.name)
            raise DataError(f"{which} cannot be read as Parquet ({reason}).") from None

    def pieces(self) -> list[range]:
        """Runs of row groups that are worth a task each."""
        ends = np.cumsum([0] + [size for _, _, size in self.row_groups])
        starts = np.unique(ends[:-1] // PIECE_ROWS, return_index=True)[1].tolist()
        return list(map(range, starts, [*starts[1:], len(self.row_groups)]))

    def piece(self, piece: range) -> Table:
        part = copy.copy(self)
        part.rows_above = sum(size for _, _, size in self.row_groups[: piece.start])
        part.row_groups = self.row_groups[piece.start : piece.stop]
        return part

    def blocks(self, wanted: list[int], done: Callable[[float], None]) -> Iterator[Block]:
        routes, read = [self.routes[at] for at in wanted], self.rows_above
        total = read + sum(size for _, _, size in self.row_groups)
        for path, groups in groupby(self.row_groups, lambda group: group[0]):
            with self._opened(path) as file:
                stored, partition = set(_routes(file.schema_arrow)), _partition(path)
                tops = list({route[0] for route in routes if route in stored})
                for batch in file.iter_batches(_BATCH_ROWS, [g[1] for g in groups], tops):
                    size = batch.num_rows
                    columns = [
                        _simplified(_field(batch, route))
                        if route in stored
                        else pa.repeat(pa.scalar(partition.get(route[0]), pa.string()), size)
                        for route in routes
                    ]
                    yield Block(np.arange(read + 1, read + size + 1), columns)
                    read += size
                    done(read / total)


def _routes(fields: Any, above: Route = ()) -> Iterator[Route]:
    for field in fields:
        if pa.types.is_struct(field.type):
            yield from _routes(field.type, (*above, field.name))
        else:
            yield (*above, field.name)


def _field(batch: Any, route: Route) -> Cells:
    column = batch.column(route[0])
    return pc.struct_field(column, list(route[1:])) if route[1:] else column


def _partition(path: Path) -> dict[str, str | None]:
    pairs = (map(unquote, part.split("=", 1)) for part in path.parent.parts if "=" in part)
    return {key: None if value == "__HIVE_DEFAULT_PARTITION__" else value for key, value in pairs}


def _simplified(column: Cells) -> Cells:
    """As numbers, times, truths or text."""
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    kind = column.type
    if pa.types.is_decimal(kind):
        # Arrow's direct cast can miss the nearest float.
        return column.cast(pa.string()).cast(pa.float64())
    if pa.types.is_floating(kind):
        return column if kind == pa.float32() else column.cast(pa.float64())
    if pa.types.is_integer(kind) or pa.types.is_temporal(kind) or pa.types.is_boolean(kind):
        return column
    try:
        return column.cast(pa.string())
    except pa.ArrowException:
        return pa.array([None if x is None else str(x) for x in column.to_pylist()], pa.string())
