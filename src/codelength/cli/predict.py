"""`codelength predict`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Annotated

import typer

from codelength.cli import options
from codelength.cli.data_options import (
    Checks,
    Family,
    Output,
    Plot,
    Pool,
    families_named,
    with_input,
)
from codelength.cli.fleet import InService, show
from codelength.cli.loading import Input
from codelength.cli.options import Json
from codelength.cli.output import draw, json_line
from codelength.prediction import predicting
from codelength.prediction.by_group import Predictives
from codelength.prediction.predicting import AnyPredictive
from codelength.prediction.predictive import Predictive
from codelength.tables import write_table
from codelength.tables.opening import protect


@with_input
def predict(
    data: Input,
    family: Family = None,
    time: options.Time = None,
    ahead: Annotated[
        int, typer.Option(min=1, metavar="N", help="Forecast this many steps on.")
    ] = 1,
    ignore_order: Annotated[
        bool,
        typer.Option("--ignore-order", help="Use all the rows alike, even if the file has dates."),
    ] = False,
    level: Annotated[
        list[float] | None,
        typer.Option(
            help="Add the limit at this level, such as 0.999. With --fleet, that of the range."
        ),
    ] = None,
    age: Annotated[
        list[float] | None, typer.Option(help="Predict the remaining life at this age. Repeatable.")
    ] = None,
    horizon: Annotated[
        float | None, typer.Option(help="Add the chance of failure within this much more time.")
    ] = None,
    over: Annotated[
        float | None,
        typer.Option(
            metavar="SIZE", help="Predict the count for so much exposure, or so many trials."
        ),
    ] = None,
    fleet: Annotated[
        bool,
        typer.Option(
            "--fleet", help="Count the failures within --horizon of the units now running."
        ),
    ] = False,
    method: Annotated[
        str, typer.Option(metavar="NAME", help="universal; or plugin or snml, for comparison.")
    ] = "universal",
    pool: Pool = False,
    check: Checks = False,
    json: Json = False,
    output: Output = None,
    plot: Plot = None,
) -> None:
    """What comes next, with limits that hold at their stated level."""
    levels = level or []
    for share in levels:
        if not 0 < share < 1:
            raise ValueError(f"--level lies between 0 and 1, such as 0.99, not {share:g}.")
    if horizon is not None and not horizon >= 0:
        raise ValueError(f"--horizon is a length of time of 0 or more, not {horizon:g}.")
    if fleet and (horizon is None or age is not None or time or len(levels) > 1):
        raise ValueError("--fleet needs --horizon, and takes no --age, --time or second --level.")
    protect(data.files, output)
    # An age makes these lifetimes, even if they were recorded as whole numbers.
    families = families_named(family) or (None if age is None else "continuous")
    question: Callable[..., AnyPredictive] = predicting.predict
    if ignore_order and (time or ahead > 1):
        raise ValueError("--ignore-order takes no --time or --ahead.")
    data.request = replace(data.request, time=time)
    in_service = InService(data) if fleet else None
    # A unit's remaining life is no next value.
    if series := (not ignore_order and (time or not (fleet or age is not None)) and data.series()):
        result = data.forecast(series, question, families, method=method, pool=pool, ahead=ahead)
    elif ahead > 1:
        raise ValueError("--ahead needs the time of each value. Give --time.")
    else:
        result = data.ask(question, families, method=method, pool=pool, ignore_order=ignore_order)
    if not isinstance(result, Predictive | Predictives):
        if levels or plot or age is not None or horizon is not None:
            raise ValueError("Labels have no order, so no --level, --age, --horizon or --plot.")
        if output:
            write_table(output, result.to_table())
        print(json_line(result.to_dict()) if json else result)
        return
    if in_service and horizon is not None:
        show(data, in_service.failures(result, horizon), (levels or [0.9])[0], json, output, plot)
        return
    if age is not None:
        if len(age) > 1 and isinstance(result, Predictives):
            raise ValueError("With --by, give one --age.")
        result = result.after(age if len(age) > 1 else age[0])
    if over is not None:
        result = result.over(over)
    if plot:
        draw(lambda: result.plot(label=data.label), plot)
    figures = result.to_dict(levels, horizon) if json or output else {}
    if check and figures and isinstance(result, Predictives):
        figures["check"] = result.checks()
    if output:
        write_table(output, result.to_table(levels) if isinstance(result, Predictive) else figures)
    data.show(figures if json else None, lambda: result.report(levels, horizon).text())
