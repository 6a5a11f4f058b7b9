"""Read the requested columns of files, whole or in blocks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from codelength.errors import DataError
from codelength.tables.choice import asked_names
from codelength.tables.conversion import Conversion
from codelength.tables.joining import joined
from codelength.tables.opening import Name, expand, only_file, open_table
from codelength.tables.readers import Labels
from codelength.tables.spec import Columns, Request, Source
from codelength.tables.table import Table

_ANY_REQUEST, _ANY_SOURCE = Request(), Source()


def read_columns(
    path: Name, request: Request = _ANY_REQUEST, source: Source = _ANY_SOURCE
) -> Columns:
    """The requested columns of one file, or of standard input for "-"."""
    return read_table(open_table(only_file(path), source, asked_names(request)), request, source)


def read_table(table: Table, request: Request, source: Source, time: int | None = None) -> Columns:
    """`time` is the index of a column to read as the time, besides those requested."""
    blocks = list(Conversion(table, None, request, source, Labels(), time).blocks())
    _require_values(sum(len(block.values) for block in blocks))
    return joined(blocks)


def stream_columns(
    paths: Name | Iterable[Name],
    request: Request = _ANY_REQUEST,
    source: Source = _ANY_SOURCE,
    progress: Callable[[float], None] | None = None,
    piece: range | None = None,
) -> Iterator[Columns]:
    """The requested columns of files and patterns, in blocks of up to about a million rows.

    `progress` is told the share done, from 0 to 1. A block may be empty, but not all of them,
    unless they are of one of a file's `pieces`.
    """
    names = expand(paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths])
    labels, count, dtypes = Labels(), 0, set()
    for done, name in enumerate(names):
        try:
            table = open_table(name, source, asked_names(request))
            table.piece = piece
            if progress:
                table.progress = partial(
                    lambda done, share: progress((done + share) / len(names)), done
                )
            file = Conversion(table, name if len(names) > 1 else None, request, source, labels)
            for block in file.blocks():
                request = replace(request, column=request.column or block.name)
                count += len(block.values)
                dtypes.add(block.values.dtype)
                if len(dtypes) > 1:
                    raise DataError("The values are of another kind than in the files before.")
                yield block
        except DataError as error:
            if len(names) == 1:
                raise
            raise DataError(f"In {name!r}: {error}") from None
    if piece is None:
        _require_values(count)
    if progress:
        progress(1.0)


def _require_values(count: int) -> None:
    if not count:
        raise DataError("There are no values: the column has no rows, or only empty and NA cells.")
