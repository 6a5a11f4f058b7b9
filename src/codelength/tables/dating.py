"""The part that a column of dates plays in a series, when the options leave it open."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from codelength.errors import DataError
from codelength.tables.cells import Cell, moment, quoted, usual_kind
from codelength.tables.choice import asked_names, choose
from codelength.tables.layout import column_of
from codelength.tables.opening import Name, only_file, open_table
from codelength.tables.spec import Columns, Request, Source
from codelength.tables.streaming import read_table
from codelength.tables.table import Table


def read_series(path: Name, request: Request, source: Source) -> Columns:
    """As `read_columns`, for values whose order matters.

    A time with no values beside it is an event log. A lone date column that runs oldest or
    newest first is taken as the time, and dates in any other order get a note.
    """
    request = replace(request, marks=False)
    table = open_table(only_file(path), source, asked_names(request))
    kinds = [usual_kind(column_of(table.head[:30], at)) for at in range(len(table.names))]
    if "date" not in kinds or (request.time and request.column):
        return read_table(table, request, source)
    if request.time:
        as_events = replace(request, column=request.time, time=None)
        roles = choose(table.names, table.head, replace(request, column=request.time))
        others = {kind for at, kind in enumerate(kinds) if at not in roles.values()}
        alone = kinds[roles["time"]] == "date" and others <= {"text"}
        return read_table(table, as_events if alone else request, source)
    roles = choose(table.names, table.head, request)
    unused = [at for at, kind in enumerate(kinds) if kind == "date" and at not in roles.values()]
    if kinds[roles["column"]] == "date" or not unused:
        return read_table(table, request, source)
    return _in_order(table, request, source, unused)


def _in_order(table: Table, request: Request, source: Source, dated: list[int]) -> Columns:
    doubt: tuple[str, ...] = ()
    for index in dated:
        name = quoted(table.names[index] or str(index + 1))
        try:
            data = read_table(table, request, source, time=index)
        except DataError:
            # A column that was not asked for need not be readable, unless the order rests on it.
            if len(dated) == 1 and _starts_newest_first(column_of(table.head, index)):
                raise
            continue
        steps = _steps(data)
        if not (steps < 0).any():
            whole = len(dated) == 1 and data.times is not None and not np.isnat(data.times).any()
            return data if whole else replace(data, times=None)
        if len(dated) == 1 and not (steps > 0).any():
            taken = f"Column {name} runs newest first, so it was taken as --time."
            return replace(data, notes=(*data.notes, taken))
        doubt = doubt or (
            f"Column {name} is not in order. If it says when each value was, give --time.",
        )
    data = read_table(table, request, source)
    return replace(data, notes=data.notes + doubt)


def _steps(data: Columns) -> NDArray[np.int64]:
    """From each row's time to that of the next in its group."""
    assert data.times is not None
    known = ~np.isnat(data.times)
    times = data.times[known].astype(np.int64)
    codes = np.zeros(len(times), np.int8) if data.by_codes is None else data.by_codes[known]
    order = np.argsort(codes, kind="stable")
    steps: NDArray[np.int64] = np.diff(times[order])[np.diff(codes[order]) == 0]
    return steps


def _starts_newest_first(cells: list[Cell]) -> bool:
    """Whether the readable ones fall, with the day or with the month first."""
    for order in ("dmy", "mdy"):
        times = [when.replace(tzinfo=None) for cell in cells if (when := moment(cell, order))]
        if len(set(times)) > 1 and times == sorted(times, reverse=True):
            return True
    return False
