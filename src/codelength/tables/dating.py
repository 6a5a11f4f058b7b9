"""The part that a column of dates plays in a series, when the options leave it open."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from codelength.data.events import DEFAULT_UNIT
from codelength.errors import DataError
from codelength.tables.cells import Cell, moment, number, quoted
from codelength.tables.choice import choose, find_column, looks_numeric, unused, values_kind
from codelength.tables.hints import on_streams
from codelength.tables.opening import Name, only_file
from codelength.tables.spec import Columns, Request, Source
from codelength.tables.streaming import open_view, read_view
from codelength.tables.view import View


def read_series(path: Name, request: Request, source: Source) -> Columns:
    """As `read_columns`, for values whose order matters.

    A time with no values beside it is an event log. Unless the rows run oldest first, a date column
    that mostly runs newest first is taken as the time, and dates in any other order get a note.
    """
    request = replace(request, marks=False)
    view = open_view(only_file(path), request, source)
    if request.time and not (request.column or view.is_empty()):
        request = as_events(view, request)
    dated = [] if request.time else _dated(view, request)
    if not view.is_empty():
        view.table.notes += on_streams(view, choose(view, request))
    return _in_order(view, request, dated) if dated else read_view(view, request)


def dated_values(view: View, request: Request) -> Columns | None:
    """The values and their times, if those were named or plainly give the order of exact values."""
    if request.time:
        return read_view(view, replace(request, marks=False))
    if not view.is_empty() and values_kind(view, choose(view, request), request) == "date":
        return read_view(view, request)
    if not (dated := _dated(view, request)):
        return None
    data = _in_order(view, request, dated, every_time=True)
    if data.times is None:
        view.table.notes += [note for note in data.notes if "--time" in note]
    return (
        None if data.times is None or data.censored is not None or data.below is not None else data
    )


def _dated(view: View, request: Request) -> list[int]:
    """The columns that could say when each value was."""
    if view.is_empty() or values_kind(view, roles := choose(view, request), request) == "date":
        return []
    return [at for at in unused(view, roles) if view.kind(at) == "date"]


def as_events(view: View, request: Request) -> Request:
    """With the time as the values, if there is nothing else that could be."""
    find_column(str(request.time), view.names, "time")
    roles = choose(view, replace(request, column=request.time))
    others = (view.kind(at) == "text" and not looks_numeric(view, at) for at in unused(view, roles))
    if view.kind(roles["time"]) == "date" and all(others):
        return replace(request, column=request.time, time=None, unit=request.unit or DEFAULT_UNIT)
    return request


def _in_order(view: View, request: Request, dated: list[int], every_time: bool = False) -> Columns:
    """With `every_time`, the first of several columns in order is kept as the time."""
    doubt: tuple[str, ...] = ()
    backwards = None
    for index in dated:
        name = quoted(view.names[index] or str(index + 1))
        try:
            data = read_view(view, request, time=index)
        except DataError:
            # A column that was not asked for need not be readable, unless the order rests on it.
            if starts_newest_first(view.sample(index)):
                raise
            continue
        if data.times is None or data.times.dtype.kind != "M":
            continue
        steps = _steps(data)
        if not (steps < 0).any() and (len(dated) == 1 or steps.any()):
            whole = (every_time or len(dated) == 1) and not (
                np.isnat(data.times) & ~np.isnan(data.values)
            ).any()
            return data if whole else replace(data, times=None)
        if backwards is None and np.count_nonzero(steps < 0) > 3 * np.count_nonzero(steps > 0):
            taken = f"Column {name} runs newest first, so it was taken as --time."
            backwards = replace(data, notes=(*data.notes, taken))
        if (steps < 0).any():
            doubt = doubt or (
                f"Column {name} is not in order. If it says when each value was, give --time.",
            )
    if backwards:
        return backwards
    data = read_view(view, request)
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


def starts_newest_first(cells: list[Cell]) -> bool:
    """Whether the readable ones fall, as numbers or with the day or the month first."""
    readings: list[list[Any]] = [[x for cell in cells if (x := number(cell, ".")) is not None]]
    for order in ("dmy", "mdy"):
        readings.append([t.replace(tzinfo=None) for cell in cells if (t := moment(cell, order))])
    return any(len(set(times)) > 1 and times == sorted(times, reverse=True) for times in readings)
