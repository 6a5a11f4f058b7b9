"""From a name on the command line to a table."""

import glob
import gzip
import io
import os
import sys
import tempfile
import weakref
import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import cast

from codelength.errors import DataError
from codelength.tables.spec import PIECE_ROWS, Source
from codelength.tables.table import Table
from codelength.tables.text import TextTable

Name = str | os.PathLike[str]


def expand(patterns: Iterable[Name]) -> list[str]:
    """The files that the names and patterns stand for. A real name is never a pattern."""
    names: dict[str, str] = {}
    for pattern in map(str, patterns):
        exact = pattern == "-" or os.path.exists(pattern)
        found = [pattern] if exact else sorted(glob.glob(pattern, recursive=True))
        if not found:
            raise DataError(f"There is no file {pattern!r}.")
        # A file that is named twice, or matches two patterns, must not count twice.
        for name in found:
            names.setdefault(os.path.realpath(name), name)
    return list(names.values())


def only_file(pattern: Name) -> str:
    names = expand([pattern])
    if len(names) > 1:
        raise DataError(f"{str(pattern)!r} matches {len(names)} files. Name one.")
    return names[0]


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _table(path: Path, source: Source, asked: set[str]) -> Table:
    start = _start(path)
    if start in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        from codelength.tables.workbook import SheetTable

        return SheetTable(path, source, asked)
    if _is_parquet(path):
        from codelength.tables.parquet import ParquetTable

        return ParquetTable(path)
    return TextTable(path, source, asked)


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            return False
        file.seek(-4, os.SEEK_END)
        return file.read() == b"PAR1" or path.suffix == ".parquet"


def pieces(name: str) -> list[range | None]:
    """Runs of a file's rows that can be read apart, or None for the whole. Only Parquet splits."""
    if not (os.path.isfile(name) and _is_parquet(Path(name))):
        return [None]
    from codelength.tables.parquet import ParquetTable

    rows = ParquetTable(Path(name)).count()
    starts = range(0, rows, PIECE_ROWS)
    return [range(at, min(at + PIECE_ROWS, rows)) for at in starts] if len(starts) > 1 else [None]


def _copy(stream: io.BufferedIOBase, copies: list[Path]) -> Path:
    with tempfile.NamedTemporaryFile(prefix="codelength-", delete=False) as copy:
        copies.append(Path(copy.name))
        # `read` would wait for a full block, and a signal that came meanwhile would wait with it.
        while chunk := stream.read1(1 << 20):
            copy.write(chunk)
    return copies[-1]


def _remove(copies: list[Path]) -> None:
    for copy in copies:
        copy.unlink(missing_ok=True)


def open_table(name: str, source: Source, asked: set[str]) -> Table:
    """Pipes and gzip go through a temporary copy, as a table is read more than once."""
    path, copies = Path(name), list[Path]()
    try:
        if name == "-":
            path = _copy(cast(io.BufferedIOBase, sys.stdin.buffer), copies)
        elif not path.is_file():
            with path.open("rb") as pipe:
                path = _copy(pipe, copies)
        if _start(path)[:2] == b"\x1f\x8b":
            with gzip.open(path) as packed:
                path = _copy(packed, copies)
        table = _table(path, source, asked)
    except BaseException as error:
        _remove(copies)
        if isinstance(error, OSError | EOFError | zlib.error):
            reason = getattr(error, "strerror", None) or error
            raise DataError(f"Cannot read {name!r}: {reason}.") from None
        raise
    weakref.finalize(table, _remove, copies)
    return table
