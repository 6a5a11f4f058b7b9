"""Parquet files, through DuckDB."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from codelength.errors import DataError
from codelength.tables.bulk import (
    Connection,
    connection,
    count_of,
    numbered_blocks,
    plain_value,
    selection_of,
    sql_path,
)
from codelength.tables.cells import Cell, Row
from codelength.tables.layout import HEAD_ROWS
from codelength.tables.readers import Dates, Numbers, Reader
from codelength.tables.spec import MAX_COLUMNS
from codelength.tables.table import Cells, Table, Wanted

_NUMERIC = ("DOUBLE", "FLOAT", "DECIMAL", "INTEGER", "BIGINT", "SMALLINT", "TINYINT", "HUGEINT")


class ParquetTable(Table):
    def __init__(self, path: Path) -> None:
        self.scan = f"read_parquet({sql_path(path)}, hive_partitioning = false)"
        self.notes = []
        with self._open() as database:
            schema = database.execute(f"DESCRIBE FROM {self.scan}").fetchall()
            if len(schema) > MAX_COLUMNS:
                raise DataError(f"The file has more than {MAX_COLUMNS:,} columns.")
            self.names, self.types = [row[0] for row in schema], [row[1] for row in schema]
            texts = ", ".join(f"coalesce({self._text(i)}, '')" for i in range(len(schema)))
            rows = database.execute(f"SELECT {texts} FROM {self.scan} LIMIT {HEAD_ROWS}").fetchall()
        self.head: list[Row] = [list(row) for row in rows]

    @contextmanager
    def _open(self) -> Iterator[Connection]:
        with connection("The file cannot be read as Parquet") as database:
            database.execute("SET TimeZone = 'UTC'")
            yield database

    def _text(self, index: int) -> str:
        return f"#{index + 1}::VARCHAR"

    def _plain(self, index: int, reader: Reader) -> str | None:
        kind, column = self.types[index], f"#{index + 1}"
        if isinstance(reader, Numbers) and kind.removeprefix("U").startswith(_NUMERIC):
            return f"TRY_CAST({column} AS DOUBLE)"
        if isinstance(reader, Dates) and kind.startswith(("DATE", "TIMESTAMP")) and not reader.zone:
            return f"epoch_us({column})"
        return plain_value(self._text(index), reader)

    def blocks(self, wanted: Wanted) -> Iterator[list[Cells]]:
        parts = [(self._plain(index, reader), self._text(index)) for index, reader in wanted]
        dtypes = [r.dtype if p else None for (p, _), (_, r) in zip(parts, wanted, strict=True)]
        selection = ", ".join(selection_of(k, *part) for k, part in enumerate(parts))
        names = ", ".join(f"c{index}" for index in range(len(self.names)))
        with self._open() as database:
            database.execute(
                f"CREATE VIEW numbered AS SELECT file_row_number AS n, {selection}"
                f" FROM {self.scan} file({names})"
            )
            rows = self.piece or range(count_of(database, self.scan))
            yield from numbered_blocks(database, self.progress, rows, dtypes)

    def count(self) -> int:
        with self._open() as database:
            return count_of(database, self.scan)

    def column(self, index: int) -> Iterator[Cell]:
        with self._open() as database:
            database.execute(f"SELECT coalesce({self._text(index)}, '') FROM {self.scan}")
            while rows := database.fetchmany(10_000):
                yield from (text for (text,) in rows)

    def row_number(self, position: int) -> int:
        return position + 1
