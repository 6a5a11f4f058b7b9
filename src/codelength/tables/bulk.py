"""What the formats that DuckDB reads have in common.

DuckDB converts only the cells that can mean one thing. It hands the others over as distinct
texts, so that every rule and message is that of the readers.
"""

import glob
import tempfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import duckdb
import numpy as np

from codelength.errors import DataError
from codelength.numerics.parallel import threads
from codelength.tables.flags import Flags
from codelength.tables.readers import Dates, Numbers, Reader
from codelength.tables.spec import BLOCK_ROWS
from codelength.tables.table import Cells

Connection = duckdb.DuckDBPyConnection

_ISO = r"\d{4}-\d\d-\d\d([T ]([01]\d|2[0-3]):\d\d(:\d\d(\.\d{1,6})?)?%s)%s"


def literal(text: object) -> str:
    """Text as SQL. Binding parameters instead would import pandas."""
    return "'" + str(text).replace("'", "''") + "'"


def sql_path(path: Path) -> str:
    return literal(glob.escape(str(path.absolute())))


@contextmanager
def connection(failure: str) -> Iterator[Connection]:
    """A database that fetches no extensions, spills to a private folder and raises `failure`."""
    cores = threads(8)
    with tempfile.TemporaryDirectory(prefix="codelength-") as folder:
        settings: dict[str, str | bool | int | float | list[str]] = {
            "autoinstall_known_extensions": False,
            "autoload_known_extensions": False,
            "python_enable_replacements": False,
            "temp_directory": folder,
            "memory_limit": f"{200 + 30 * cores}MB",
            "threads": cores,
            # These reserve half a gigabyte of address space and do not speed up local files.
            "async_threads": 0,
        }
        try:
            with duckdb.connect(config=settings) as database:
                database.execute("SET enable_progress_bar = false")
                try:
                    yield database
                finally:
                    # Else closing waits for the other threads of a query that was stopped.
                    database.interrupt()
        except RuntimeError as error:
            # This is all that DuckDB leaves of a signal that comes during a query.
            if str(error) == "Query interrupted":
                raise KeyboardInterrupt from None
            raise
        except (duckdb.Error, UnicodeError) as error:
            reason = str(error).partition("\n")[0]
            raise DataError(f"{failure} ({reason}).") from None


def plain_value(column: str, reader: Reader) -> str | None:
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


def text_unless_plain(k: int, text: str) -> str:
    return f"CASE WHEN isfinite(p{k}) THEN NULL ELSE coalesce({text}, '') END AS t{k}"


def selection_of(k: int, plain: str | None, text: str) -> str:
    """Column k's plain value `p{k}` and, where that will not do, its text `t{k}`."""
    if plain is None:
        return f"coalesce({text}, '') AS t{k}"
    return f"{plain} AS p{k}, {text_unless_plain(k, text)}"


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


def numbered_blocks(
    database: Connection,
    progress: Callable[[float], None] | None,
    rows: range,
    dtypes: list[str | None],
    done: float = 0.0,
) -> Iterator[list[Cells]]:
    """These rows of the view `numbered`. `done` is the share of the work that came before."""
    for start in rows[::BLOCK_ROWS]:
        stop = min(start + BLOCK_ROWS, rows.stop)
        block = f"(FROM numbered WHERE n >= {start} AND n < {stop})"
        yield [_cells(database, block, k, start, dtype) for k, dtype in enumerate(dtypes)]
        if progress:
            progress(done + (1 - done) * stop / rows.stop)


def count_of(database: Connection, relation: str) -> int:
    return int(database.execute(f"SELECT count(*) FROM {relation}").fetchall()[0][0])
