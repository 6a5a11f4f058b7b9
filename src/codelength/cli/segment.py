"""`codelength segment`."""

import os
from contextlib import suppress
from dataclasses import replace
from typing import Annotated

import numpy as np
import typer

from codelength import segmentation
from codelength.cli import options
from codelength.cli.data_options import Plot
from codelength.cli.output import draw, json_line, note, progress_bar
from codelength.errors import BadValue, DataError
from codelength.sample.groups import Groups
from codelength.segmentation.models import model_named
from codelength.tables import Columns, Request, Source, read_columns
from codelength.tables.cells import quoted, usual_kind
from codelength.tables.choice import asked_names, choose
from codelength.tables.layout import column_of
from codelength.tables.opening import open_table


def _read(file: str, request: Request, source: Source) -> Columns:
    """The columns, minding dates that the request leaves out. A pipe cannot be read twice."""
    if not os.path.isfile(file):
        return read_columns(file, request, source)
    table = open_table(file, source, asked_names(request))
    names, head = table.names, table.head
    dated = [i for i in range(len(names)) if usual_kind(column_of(head[:30], i)) == "date"]
    if request.time and not request.column and len(names) == 1 + bool(request.by) and dated:
        return read_columns(file, replace(request, column=request.time, time=None), source)
    data = read_columns(file, request, source)
    if request.time or data.values.dtype.kind == "M":
        return data
    for index in sorted(set(dated) - set(choose(names, head, request).values())):
        # A column that was not asked for need not be readable.
        with suppress(DataError):
            timed = read_columns(file, replace(request, time=names[index]), source)
            assert timed.times is not None
            order = (
                slice(None) if data.by_codes is None else np.argsort(data.by_codes, kind="stable")
            )
            steps = np.diff(timed.times[order])
            if data.by_codes is not None:
                steps = steps[np.diff(data.by_codes[order]) == 0]
            back, name = steps < np.timedelta64(0), quoted(names[index])
            if back.any() and len(dated) == 1 and (steps <= np.timedelta64(0)).all():
                note(f"Column {name} runs newest first, so it was taken as --time.")
                return timed
            if back.any():
                note(f"Column {name} is not in order. If it says when each value was, give --time.")
    return data


@options.with_source
def segment(
    file: options.File,
    *,
    source: Source,
    column: options.Column = None,
    time: options.Time = None,
    by: options.By = None,
    family: Annotated[
        str | None,
        typer.Option(
            "--family",
            "-f",
            metavar="NAME",
            help="A family; normal and lognormal may add _trend, _ar1 and _shared_sd. "
            "By default the code length chooses.",
        ),
    ] = None,
    penalty: Annotated[
        float | None, typer.Option(metavar="NATS", help="Use a fixed penalty for each change.")
    ] = None,
    min_size: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="The fewest values in a segment.")
    ] = None,
    unit: options.Unit = None,
    step: Annotated[
        float | None, typer.Option(help="The precision of the records. Inferred by default.")
    ] = None,
    json: options.Json = False,
    plot: Plot = None,
) -> None:
    """Where did it change?"""
    if family is not None:
        model_named(family)  # a misspelt name should not wait for a long file
    data = _read(file, Request(column=column, time=time, by=by, missing="keep"), source)
    if column is None:
        note(f"Read the values from column {quoted(data.name)}.")
    for sentence in data.notes:
        note(sentence)
    groups = None
    if data.by_labels is not None and data.by_codes is not None:
        groups = Groups.sorting(data.by_labels, data.by_codes)
    try:
        with progress_bar("Searching") as progress:
            result = segmentation.segment(
                data.values,
                family,
                times=data.times,
                penalty=penalty,
                min_size=min_size,
                by=groups,
                nan_policy="omit",
                step=step,
                unit=unit,
                progress=progress,
            )
    except BadValue as error:
        raise DataError(error.at(data.place(error.index))) from None
    if plot:
        draw(lambda: result.plot(label=data.name), plot)
    print(json_line(result.to_dict()) if json else result)
