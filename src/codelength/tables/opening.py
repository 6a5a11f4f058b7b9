"""From a name on the command line to a table."""

import glob
import gzip
import hashlib
import io
import os
import re
import sys
import tempfile
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import cast

from codelength.data.groups import natural_key
from codelength.errors import DataError
from codelength.tables.decoding import Texts, ignore, texts_of
from codelength.tables.json_lines import JsonLinesTable
from codelength.tables.spec import Source
from codelength.tables.table import Table
from codelength.tables.text import TextTable

Name = str | os.PathLike[str]
_TABLE_NAME = re.compile(r"\.([ct]sv|jsonl|ndjson|parquet|xls[xm]?|ods)(\.gz)?$", re.IGNORECASE)


def expand(patterns: Iterable[Name]) -> list[str]:
    """The files and folders that the names and patterns stand for. A real name is no pattern."""
    names: list[str] = []
    for pattern in map(str, patterns):
        exact = pattern == "-" or os.path.exists(pattern)
        found = [pattern] if exact else sorted(glob.glob(pattern, recursive=True))
        if not found:
            raise DataError(f"There is no file {pattern!r}.")
        names += found
    return names


def refuse_repeats(names: list[str]) -> None:
    """The same rows must not count twice, under one name or two."""
    files = [str(path) for name in names for path in _files_of(Path(name))]
    _refuse_equal(files, os.path.realpath)
    alike: dict[bytes, list[str]] = {}
    for name in filter(has_rows, names if len(names) > 1 else ()):
        alike.setdefault(hashlib.sha256(_opening_bytes(name)).digest(), []).append(name)
    for some in alike.values():
        if len(some) > 1:
            _refuse_equal(some, _digest)


def has_rows(name: str) -> bool:
    """Whether this is a file with a number under its header. Files without may well be alike."""
    return os.path.isfile(name) and bool(
        re.search(rb"(?m)^[{\d]|[\n\r][^\d\n\r]*+\d|\0", _opening_bytes(name))
    )


def _opening_bytes(name: str) -> bytes:
    with _reading(name), _unpacked(name) as file:
        return file.read(1 << 16)


def _refuse_equal(names: list[str], key: Callable[[str], str]) -> None:
    seen: dict[str, int] = {}
    for at, name in enumerate(names):
        if (first := seen.setdefault(key(name), at)) != at:
            same = "is given twice" if names[first] == name else f"is the same as {names[first]!r}"
            raise DataError(f"{name!r} {same}, so its rows would count twice. Leave one out.")


def _digest(name: str) -> str:
    with _reading(name), _unpacked(name) as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unpacked(name: Name) -> io.BufferedIOBase:
    return gzip.open(name) if _start(Path(name))[:2] == b"\x1f\x8b" else open(name, "rb")


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise DataError(f"Cannot read {name!r}: {reason}.") from None


def _files_of(path: Path) -> list[Path]:
    """A folder's files, but for those that its writers hide, such as _SUCCESS."""
    if not path.is_dir():
        return [path]
    files = (
        each.relative_to(path)
        for each in sorted(path.rglob("*"), key=lambda p: natural_key(str(p)))
        if each.is_file()
    )
    return [path / each for each in files if not any(part[0] in "._" for part in each.parts)]


def protect(inputs: Iterable[Name], output: Path | None) -> None:
    """Refuse to write over an input. A summary would be counted again by the next run."""
    if output is not None and output.exists():
        for name in expand(inputs):
            if name != "-" and output.samefile(name):
                raise DataError(f"{output} is also an input. Give the output another name.")


def separate_tables(patterns: list[str]) -> tuple[dict[str, str], list[str]]:
    """Each table by its path from where the patterns start; and a folder's files of other kinds."""
    starts = (os.path.abspath(each) for each in map(_fixed_folder, patterns))
    root, tables, others = os.path.commonpath(list(starts)), dict[str, str](), list[str]()
    for name in expand(patterns):
        for file in [Path(name)] if is_one_table(name) else _files_of(Path(name)):
            if file == Path(name) or _TABLE_NAME.search(file.name):
                tables[os.path.relpath(file, root)] = str(file)
            else:
                others.append(str(file))
    return tables, others


def _fixed_folder(pattern: str) -> str:
    if os.path.exists(pattern):
        return os.path.dirname(os.path.abspath(pattern)) if is_one_table(pattern) else pattern
    return os.path.dirname(re.split(r"[*?\[]", pattern)[0])


def is_one_table(name: str) -> bool:
    """A folder of Parquet files is."""
    return not os.path.isdir(name) or any(map(_is_parquet, _files_of(Path(name))[:1]))


def only_file(pattern: Name) -> str:
    names = expand([pattern])
    if len(names) > 1:
        raise DataError(f"{str(pattern)!r} matches {len(names)} files. Name one.")
    return names[0]


def _start(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(4)


def _table(path: Path, source: Source, asked: set[str]) -> Table:
    if path.is_dir() or _is_parquet(path):
        from codelength.tables.parquet import ParquetTable

        files = _files_of(path)
        if not files or not _is_parquet(files[0]):
            raise DataError(
                f"{str(path)!r} is a folder, but not one of Parquet files. "
                f"Name its tables with a pattern, such as {str(path / '*.csv')!r}."
            )
        return ParquetTable(files)
    if _start(path) in (b"PK\3\4", b"\xd0\xcf\x11\xe0"):
        from codelength.tables.workbook import SheetTable

        return SheetTable(path, source, asked)
    return text_table(texts_of(path, source.encoding, source.growing), source, asked)


def text_table(texts: Texts, source: Source, asked: set[str], live: bool = False) -> Table:
    first = next(filter(str.strip, texts(ignore)), "")
    if re.match(r'\s*(\[\s*)?\{\s*["}]', first):
        return JsonLinesTable(texts, asked, live)
    return TextTable(texts, source, asked, live)


def _is_parquet(path: Path) -> bool:
    with path.open("rb") as file:
        if file.read(4) != b"PAR1":
            return False
        file.seek(-4, os.SEEK_END)
        return file.read() == b"PAR1" or path.suffix == ".parquet"


def pieces(name: str) -> list[range | None]:
    """The parts of a table that can be read apart, or None for the whole. Only Parquet splits."""
    if not (os.path.isdir(name) or (os.path.isfile(name) and _is_parquet(Path(name)))):
        return [None]
    found = open_table(name, Source(), set()).pieces()
    return [*found] if len(found) > 1 else [None]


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


def standard_input() -> io.BufferedReader:
    if sys.stdin is None:
        raise DataError("Standard input is closed. Name a file, or pipe one in.")
    return cast(io.BufferedReader, sys.stdin.buffer)


def open_table(name: str, source: Source, asked: set[str]) -> Table:
    """Pipes and gzip go through a temporary copy, as a table is read more than once."""
    path, copies = Path(name), list[Path]()
    try:
        with _reading(name):
            if name == "-":
                path = _copy(standard_input(), copies)
            elif not (path.is_file() or path.is_dir()):
                with path.open("rb") as pipe:
                    path = _copy(pipe, copies)
            if path.is_file() and _start(path)[:2] == b"\x1f\x8b":
                with _unpacked(path) as packed:
                    path = _copy(packed, copies)
            table = _table(path, source, asked)
    except BaseException:
        _remove(copies)
        raise
    weakref.finalize(table, _remove, copies)
    return table
