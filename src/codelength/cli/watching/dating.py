"""The part that a file's column of dates plays when the options leave it open."""

from dataclasses import replace

import numpy as np

from codelength.cli.output import note
from codelength.tables import Request, Source
from codelength.tables.cells import Cell, quoted, usual_kind
from codelength.tables.choice import asked_names, choose
from codelength.tables.layout import column_of
from codelength.tables.opening import expand, open_table
from codelength.tables.readers import BadCell, Dates


def with_dates(name: str, request: Request, source: Source) -> Request:
    """The request, amended for a log of events or a newest-first file, by the file's first rows."""
    files = expand([name])
    if len(files) != 1 or (request.column and request.time):
        return request
    table = open_table(files[0], source, asked_names(request))
    columns = [column_of(table.head, index) for index in range(len(table.names))]
    kinds = [usual_kind(cells) for cells in columns]
    dated = [index for index, kind in enumerate(kinds) if kind == "date"]
    if not dated:
        return request
    if request.time:
        if len(dated) == 1 and set(kinds) <= {"date", "text"}:
            as_events = replace(request, column=request.time, time=None)
            if choose(table.names, table.head, replace(request, column="1"))["time"] in dated:
                return as_events
        return request
    if kinds[choose(table.names, table.head, request)["column"]] == "date":
        return request
    steps = [_steps(columns[index], source) for index in dated]
    if any(not any(step < 0 for step in each) for each in steps):
        return request
    if len(dated) == 1 and max(steps[0]) <= 0:
        title = table.names[dated[0]]
        return replace(
            request, time=title if table.names.count(title) == 1 and title else str(dated[0] + 1)
        )
    note(
        f"The dates in column {quoted(table.names[dated[0]])} are not oldest first, but the rows "
        "are taken as they stand. Sort them or, unless they are for --train, give --time."
    )
    return request


def _steps(cells: list[Cell], source: Source) -> list[int]:
    """From each date to the next. Where day and month could be swapped, the steadier reading."""
    reader = Dates(source, cells)
    reader.settle(cells)
    readings = []
    for way in list(reader.ways):
        reader.ways = [way]
        try:
            moments = [moment for cell in cells if (moment := reader.read(cell)) is not None]
        except BadCell:
            continue
        readings.append(np.diff(moments).tolist())
    return min(readings, key=lambda steps: sum(map(abs, steps)), default=[])
