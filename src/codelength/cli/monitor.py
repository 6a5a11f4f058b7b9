"""`codelength monitor`."""

from pathlib import Path
from typing import Annotated, Literal

import typer

from codelength.cli import options
from codelength.cli.data_options import Plot
from codelength.cli.watching.plan import Plan
from codelength.data.events import unit_named
from codelength.tables import Request, Source


@options.with_source
def monitor(
    files: options.Files,
    *,
    source: Source,
    column: options.Column = None,
    time: options.Time = None,
    by: options.By = None,
    exposure: options.Exposure = None,
    trials: options.Trials = None,
    period: options.Period = None,
    direction: Annotated[
        Literal["both", "up", "down"] | None, typer.Option(help="Which way to look. Default both.")
    ] = None,
    min_change: options.MinChange = None,
    fail_on_alarm: Annotated[
        bool, typer.Option("--fail-on-alarm", help="Exit with status 1 after any alarm.")
    ] = False,
    family: Annotated[
        str | None,
        typer.Option(
            "--family",
            "-f",
            metavar="NAME",
            help="exponential, normal, lognormal, poisson, geometric, bernoulli, gamma(shape=2), "
            "negative_binomial(size=3) or normal(sd=1). "
            "By default none is assumed.",
        ),
    ] = None,
    false_alarm_every: Annotated[
        float | None,
        typer.Option(metavar="N", help="The least mean run to a false alarm. Default 10000."),
    ] = None,
    train: Annotated[
        str | None,
        typer.Option(metavar="FILE", help="Past values to start from."),
    ] = None,
    state: Annotated[
        Path | None,
        typer.Option(
            metavar="FILE",
            help="Resume from this file, and save to it. For several files, a folder.",
        ),
    ] = None,
    save_every: Annotated[
        float, typer.Option(min=0, metavar="SECONDS", help="How often to save the state.")
    ] = 1.0,
    unit: options.Unit = None,
    now: Annotated[
        str | None,
        typer.Option(metavar="TIME", help="Judge the silence from a log's last event until then."),
    ] = None,
    silence: Annotated[
        bool, typer.Option("--silence", help="Speak up when a pipe of events stays too quiet.")
    ] = False,
    every_reading: Annotated[
        bool, typer.Option("--all", help="Print every reading, not only the alarms.")
    ] = False,
    outliers: Annotated[
        bool, typer.Option("--outliers", help="With --json, print wild values as well as alarms.")
    ] = False,
    json: Annotated[bool, typer.Option("--json", help="Print one line of JSON for each.")] = False,
    plot: Plot = None,
) -> None:
    """Is this value unusual? Watch files or a pipe, and print alarms and wild values at once."""
    from codelength.cli.watching.files import watch

    request = Request(
        column,
        by=by,
        time=time,
        exposure=exposure,
        trials=trials,
        unit=unit and unit_named(unit),
        missing="keep",
    )
    given = {
        "false_alarm_every": false_alarm_every,
        "period": period,
        "direction": direction,
        "min_change": min_change,
    }
    settings = {name: value for name, value in given.items() if value is not None}
    # Any continuous family is what a monitor with none allows.
    family = None if family == "continuous" else family
    printing = every_reading, outliers, json, plot, fail_on_alarm
    watch(
        files,
        Plan(
            files[0],
            request,
            source,
            family,
            settings,
            train,
            state,
            save_every,
            now,
            silence,
            *printing,
        ),
    )
