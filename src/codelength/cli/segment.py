"""`codelength segment`."""

from typing import Annotated

import typer

from codelength import segmentation
from codelength.cli import options
from codelength.cli.data_options import Output, Plot
from codelength.cli.output import draw, json_line, note, progress_bar
from codelength.data.columns import Measured
from codelength.data.events import unit_named
from codelength.data.groups import Groups
from codelength.errors import BadValue, DataError
from codelength.segmentation.models import model_of
from codelength.tables import Request, Source, read_series, write_table
from codelength.tables.opening import protect


@options.with_source
def segment(
    file: options.File,
    *,
    source: Source,
    column: options.Column = None,
    time: options.Time = None,
    by: options.By = None,
    exposure: options.Exposure = None,
    trials: options.Trials = None,
    cumulative: Annotated[
        bool, typer.Option("--cumulative", help="The values are the running time at each event.")
    ] = False,
    min_change: options.MinChange = None,
    period: options.Period = None,
    family: Annotated[
        str | None,
        typer.Option(
            "--family",
            "-f",
            metavar="NAME",
            help="A family; normal, lognormal and ranks may add _trend, _ar1 and _shared_sd. "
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
    output: Output = None,
    plot: Plot = None,
) -> None:
    """Where did it change?"""
    if family is not None:
        # A misspelt name should not wait for a long file.
        model_of(family, bool(exposure), bool(trials))
    protect([file], output)
    unit = unit and unit_named(unit)
    request = Request(
        column=column, time=time, by=by, exposure=exposure, trials=trials, unit=unit, missing="keep"
    )
    data = read_series(file, request, source)
    for sentence in data.notes:
        note(sentence)
    groups = None
    if data.by_labels is not None and data.by_codes is not None:
        groups = Groups.sorting(data.by_labels, data.by_codes)
    try:
        with progress_bar("Searching") as progress:
            result = segmentation.segment(
                Measured(data.values, data.name, data.unit),
                family,
                times=data.times,
                penalty=penalty,
                min_size=min_size,
                min_change=min_change,
                period=period,
                exposure=data.exposure,
                trials=data.trials,
                cumulative=cumulative,
                by=groups,
                nan_policy="omit",
                step=step,
                unit=unit,
                progress=progress,
            )
    except BadValue as error:
        raise DataError(error.at(data.place(error.index))) from None
    if output:
        write_table(output, result.to_change_table())
    if plot:
        draw(lambda: result.plot(label=data.name), plot)
    print(json_line(result.to_dict()) if json else result)
