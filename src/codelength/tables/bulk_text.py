"""Large text files, through DuckDB."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import duckdb

from codelength.tables.bulk import (
    Connection,
    connection,
    count_of,
    literal,
    numbered_blocks,
    plain_value,
    selection_of,
    sql_path,
    text_unless_plain,
)
from codelength.tables.readers import Numbers
from codelength.tables.spec import MAX_LINE
from codelength.tables.table import Cells, Wanted

# About this share of the time goes to DuckDB's scan, before the first block.
_SCAN_SHARE = 0.7


class TextFile(NamedTuple):
    """Where the data is: after `start` lines, and before the last `footer` rows."""

    path: Path
    delimiter: str
    width: int
    start: int
    footer: int


@contextmanager
def _watched(database: Connection, progress: Callable[[float], None] | None) -> Iterator[None]:
    """Report the progress of the queries in the block."""
    if progress is None:
        yield
        return
    ended = threading.Event()

    def watch() -> None:
        while not ended.wait(0.2):
            progress(max(database.query_progress(), 0.0) / 100 * _SCAN_SHARE)

    database.execute("SET enable_progress_bar_print = false; SET enable_progress_bar = true")
    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield
    finally:
        ended.set()
        watcher.join()


def _load(database: Connection, file: TextFile, wanted: Wanted, typed: set[int]) -> bool:
    """Load the wanted columns as `numbered`, those in `typed` as numbers, if DuckDB can."""
    everything = range(file.width)
    types = ", ".join(f"c{i}: '{'DOUBLE' if i in typed else 'VARCHAR'}'" for i in everything)
    # Markers of missing values apply to every column, and would blank a label such as NA.
    markers = "'', 'NA', 'N/A', 'NULL'" if all(index in typed for index, _ in wanted) else "''"
    scan = (
        f"read_csv({sql_path(file.path)}, columns = {{{types}}},"
        f" delim = {literal(file.delimiter)}, skip = {file.start},"
        f" header = false, auto_detect = false, quote = '\"', escape = '\"',"
        f" null_padding = true, max_line_size = {MAX_LINE}, compression = 'none',"
        f" buffer_size = 4_000_000, hive_partitioning = false, nullstr = [{markers}])"
    )
    stored, shown = [], []
    for k, (index, reader) in enumerate(wanted):
        if index in typed:
            stored.append(f"c{index} AS p{k}")
            shown.append(f", {text_unless_plain(k, f'p{k}::VARCHAR')}")
        else:
            stored.append(selection_of(k, plain_value(f"c{index}", reader), f"c{index}"))
    try:
        database.execute(
            f"CREATE TABLE loaded AS SELECT {', '.join(stored)} FROM {scan};"
            f"CREATE VIEW numbered AS SELECT rowid AS n, * {''.join(shown)} FROM loaded"
        )
    except duckdb.Error:
        return False
    return True


def text_blocks(
    file: TextFile, wanted: Wanted, progress: Callable[[float], None] | None
) -> Iterator[tuple[int, list[Cells]]]:
    """Each block, with the count of rows in the file; none if it is too irregular for DuckDB."""
    # Parsing numbers in the scan takes half the time, but fails at the first odd cell.
    typed = {i for i, r in wanted if isinstance(r, Numbers) and r.may_assume_point()}
    typed -= {i for i, r in wanted if not isinstance(r, Numbers)}
    dtypes = [reader.dtype if plain_value("c", reader) else None for _, reader in wanted]
    with connection("The file cannot be read") as database:
        with _watched(database, progress):
            loaded = _load(database, file, wanted, typed) or (
                typed and _load(database, file, wanted, set())
            )
        if loaded:
            count = count_of(database, "loaded")
            rows = range(count - file.footer)
            for block in numbered_blocks(database, progress, rows, dtypes, _SCAN_SHARE):
                yield count, block
