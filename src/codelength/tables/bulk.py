"""Large text files and Parquet, through DuckDB.

DuckDB converts only the cells that can mean one thing. It hands the others over as distinct
texts, so that every rule and message is that of the readers.
"""

import glob
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

import duckdb
import numpy as np

from codelength.errors import DataError
from codelength.tables.cells import Cell, Row
from codelength.tables.layout import HEAD_ROWS
from codelength.tables.readers import Dates, Flags, Numbers, Reader
from codelength.tables.spec import BLOCK_ROWS, MAX_COLUMNS, MAX_LINE
from codelength.tables.table import Cells, Table, Wanted

if TYPE_CHECKING:
    from codelength.tables.text import TextTable

Connection = duckdb.DuckDBPyConnection

_ISO = r"\d{4}-\d\d-\d\d([T ]([01]\d|2[0-3]):\d\d(:\d\d(\.\d{1,6})?)?%s)%s"
_NUMERIC = ("DOUBLE", "FLOAT", "DECIMAL", "INTEGER", "BIGINT", "SMALLINT", "TINYINT", "HUGEINT")


def literal(text: object) -> str:
    """Text as SQL. Binding parameters instead would import pandas."""
    return "'" + str(text).replace("'", "''") + "'"


def _file(path: Path) -> str:
    return literal(glob.escape(str(path.absolute())))


@contextmanager
def connection(failure: str) -> Iterator[Connection]:
    """A database that fetches no extensions, spills to a private folder and raises `failure`."""
    threads = min(os.cpu_count() or 1, 8)
    with tempfile.TemporaryDirectory(prefix="codelength-") as folder:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": folder,
            "memory_limit": f"{200 + 30 * threads}MB",
            "threads": threads,
            # These reserve half a gigabyte of address space and do not speed up local files.
            "async_threads": 0,
        }
        try:
            with duckdb.connect(config=settings) as database:
                database.execute("SET enable_progress_bar = false")
                yield database
        except (duckdb.Error, UnicodeError) as error:
            reason = str(error).partition("\n")[0]
            raise DataError(f"{failure} ({reason}).") from None


def _plain(column: str, reader: Reader) -> str | None:
    """SQL for the value of a text cell that needs no reader, and NULL for any other."""
    if isinstance(reader, Numbers):
        if reader.ways == ["."]:
            return f"TRY_CAST({column} AS DOUBLE)"
        digits = f"replace({column}, ',', '.')" if reader.ways == [","] else column
        return f"CASE WHEN NOT contains({column}, '.') THEN TRY_CAST({digits} AS DOUBLE) END"
    if isinstance(reader, Flags):
        return (
            f"CASE {column} WHEN '1' THEN {reader.yes} WHEN '0' THEN {1 - reader.yes} END::DOUBLE"
        )
    if isinstance(reader, Dates) and (reader.has_offsets or reader.zone is None):
        pattern = _ISO % ((r"(Z|[-+][01]\d(:[0-5]\d)?)", "") if reader.has_offsets else ("", "?"))
        kind = "TIMESTAMPTZ" if reader.has_offsets else "TIMESTAMP"
        value = f"epoch_us(TRY_CAST({column} AS {kind}))"
        return f"CASE WHEN regexp_full_match({column}, '{pattern}') THEN {value} END"
    return None


def _text_unless_plain(k: int, text: str) -> str:
    return f"CASE WHEN isfinite(p{k}) THEN NULL ELSE coalesce({text}, '') END AS t{k}"


def _selection(k: int, plain: str | None, text: str) -> str:
    """Column k's plain value `p{k}` and, where that will not do, its text `t{k}`."""
    if plain is None:
        return f"coalesce({text}, '') AS t{k}"
    return f"{plain} AS p{k}, {_text_unless_plain(k, text)}"


def _cells(database: Connection, block: str, k: int, start: int, dtype: str | None) -> Cells:
    plain = None
    if dtype:
        fetched = database.sql(f"SELECT p{k} FROM {block}").fetchnumpy()[f"p{k}"]
        plain = np.ma.getdata(fetched).view(dtype)
        if not np.ma.is_masked(fetched) and np.isfinite(plain).all():
            return Cells([], np.empty(0, np.int64), np.empty(0, np.int64), plain)
    database.execute(
        "CREATE OR REPLACE TABLE words AS SELECT word, row_number() OVER (ORDER BY first) - 1 code"
        f" FROM (SELECT t{k} word, min(n) AS first FROM {block} WHERE t{k} NOT NULL GROUP BY 1)"
    )
    words = database.execute("SELECT word FROM words ORDER BY code").fetchall()
    found = database.sql(f"SELECT n, code FROM {block} JOIN words ON t{k} = word").fetchnumpy()
    rows, codes = np.asarray(found["n"]) - start, np.asarray(found["code"])
    return Cells([word for (word,) in words], codes, rows, plain)


def _blocks(
    database: Connection, table: Table, count: int, dtypes: list[str | None]
) -> Iterator[list[Cells]]:
    for start in range(0, count, BLOCK_ROWS):
        stop = min(start + BLOCK_ROWS, count)
        block = f"(FROM numbered WHERE n >= {start} AND n < {stop})"
        table.share_read = stop / count
        yield [_cells(database, block, k, start, dtype) for k, dtype in enumerate(dtypes)]


def _count(database: Connection) -> int:
    return int(database.execute("SELECT count(*) FROM numbered").fetchall()[0][0])


def _load(database: Connection, table: "TextTable", wanted: Wanted, typed: set[int]) -> bool:
    """Load the wanted columns as `numbered`, those in `typed` as numbers, if DuckDB can."""
    everything = range(len(table.names))
    types = ", ".join(f"c{i}: '{'DOUBLE' if i in typed else 'VARCHAR'}'" for i in everything)
    # Markers of missing values apply to every column, and would blank a label such as NA.
    markers = "'', 'NA', 'N/A', 'NULL'" if all(index in typed for index, _ in wanted) else "''"
    scan = (
        f"read_csv({_file(table.path)}, columns = {{{types}}}, delim = {literal(table.delimiter)},"
        f" skip = {table.start}, header = false, auto_detect = false, quote = '\"', escape = '\"',"
        f" null_padding = true, max_line_size = {MAX_LINE}, compression = 'none',"
        f" buffer_size = 4_000_000, hive_partitioning = false, nullstr = [{markers}])"
    )
    stored, shown = [], []
    for k, (index, reader) in enumerate(wanted):
        if index in typed:
            stored.append(f"c{index} AS p{k}")
            shown.append(f", {_text_unless_plain(k, f'p{k}::VARCHAR')}")
        else:
            stored.append(_selection(k, _plain(f"c{index}", reader), f"c{index}"))
    try:
        database.execute(
            f"CREATE TABLE loaded AS SELECT {', '.join(stored)} FROM {scan};"
            f"CREATE VIEW numbered AS SELECT rowid AS n, * {''.join(shown)} FROM loaded"
        )
    except duckdb.Error:
        return False
    return True


def text_blocks(table: "TextTable", wanted: Wanted) -> Iterator[list[Cells]]:
    """The blocks of a text file, or none if it is too irregular for DuckDB."""
    # Parsing numbers in the scan takes half the time, but fails at the first odd cell.
    typed = {i for i, r in wanted if isinstance(r, Numbers) and r.may_assume_point()}
    typed -= {i for i, r in wanted if not isinstance(r, Numbers)}
    dtypes = [reader.dtype if _plain("c", reader) else None for _, reader in wanted]
    with connection("The file cannot be read") as database:
        if _load(database, table, wanted, typed) or (
            typed and _load(database, table, wanted, set())
        ):
            yield from _blocks(database, table, _count(database) - table.footer, dtypes)


class ParquetTable(Table):
    def __init__(self, path: Path) -> None:
        self.scan = f"read_parquet({_file(path)}, hive_partitioning = false)"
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
        return _plain(self._text(index), reader)

    def blocks(self, wanted: Wanted) -> Iterator[list[Cells]]:
        parts = [(self._plain(index, reader), self._text(index)) for index, reader in wanted]
        dtypes = [r.dtype if p else None for (p, _), (_, r) in zip(parts, wanted, strict=True)]
        selection = ", ".join(_selection(k, *part) for k, part in enumerate(parts))
        names = ", ".join(f"c{index}" for index in range(len(self.names)))
        with self._open() as database:
            database.execute(
                f"CREATE VIEW numbered AS SELECT file_row_number AS n, {selection}"
                f" FROM {self.scan} file({names})"
            )
            yield from _blocks(database, self, _count(database), dtypes)

    def column(self, index: int) -> Iterator[Cell]:
        with self._open() as database:
            database.execute(f"SELECT coalesce({self._text(index)}, '') FROM {self.scan}")
            while rows := database.fetchmany(10_000):
                yield from (text for (text,) in rows)

    def row_number(self, position: int) -> int:
        return position + 1
