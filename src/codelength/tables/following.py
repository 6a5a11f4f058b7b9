"""Read values from a pipe as they arrive."""

from collections.abc import Iterator
from itertools import chain, islice
from typing import IO, NamedTuple

import numpy as np

from codelength.errors import DataError
from codelength.tables.cells import Row, is_value
from codelength.tables.choice import asked_names, choose, readers_for
from codelength.tables.layout import HEAD_ROWS, find_layout
from codelength.tables.readers import BadCell, Meaning, Reader
from codelength.tables.spec import Request, Source
from codelength.tables.table import is_data, padded
from codelength.tables.text import decoded, find_delimiter, lines_of, split, usual_mark


class Observation(NamedTuple):
    """A float, datetime64 or timedelta64, with its time as typed and its row's number."""

    value: float | np.generic
    time: str | None
    row: int


def _opening(lines: Iterator[str], source: Source) -> tuple[list[str], str, list[Row]]:
    """The lines up to the first that holds a value, their delimiter and their cells."""
    top: list[str] = []
    delimiter, rows = ",", []
    for line in islice(lines, source.skip_rows + HEAD_ROWS):
        top.append(line)
        delimiter = find_delimiter(top, source)
        rows = list(split(top[source.skip_rows :], delimiter, strict=False))
        if len(rows) > bool(source.header) and any(map(is_value, rows[-1])):
            break
    return top, delimiter, rows


def follow_column(stream: IO[bytes], request: Request, source: Source) -> Iterator[Observation]:
    """Each value of delimited text such as `sys.stdin.buffer`, as soon as its line is complete.

    Nothing is read ahead, so a cell that the earlier ones leave ambiguous is an error.
    """
    lines = lines_of(decoded(stream, source))
    top, delimiter, rows = _opening(lines, source)
    if not "".join(top).strip():
        return
    layout = find_layout(rows, source, asked_names(request))
    head, width = rows[layout.start :], len(layout.names)
    if not head:
        return
    roles = choose(layout.names, head, request)
    index, time = roles["column"], roles.get("time")
    readers = readers_for(layout.names, head, {"column": index}, source, usual_mark(delimiter))
    reader, as_typed = readers["column"], Reader()

    def read(reader: Reader, row: Row, index: int, number: int) -> Meaning:
        try:
            return reader.read(row[index])
        except BadCell as problem:
            raise problem.at(row[index], layout.names[index], f"row {number}") from None

    start = source.skip_rows + layout.start
    for number, row in enumerate(
        islice(split(chain(top, lines), delimiter), start, None), start + 1
    ):
        if not is_data(row, width):
            continue
        row = padded(row, width, number)
        meaning = read(reader, row, index, number)
        value = meaning if isinstance(meaning, float) else np.array([meaning], reader.dtype)[0]
        if value == value or request.missing == "keep":
            when = None if time is None else str(read(as_typed, row, time, number))
            yield Observation(value, when, number)
        elif request.missing == "error":
            raise DataError(f"The value at row {number} is missing. Fill it in, or remove the row.")
