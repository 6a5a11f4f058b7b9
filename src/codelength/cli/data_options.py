"""The options of the commands that fit distributions."""

import functools
import inspect
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import typer

from codelength.cli import options
from codelength.cli.loading import Input
from codelength.data.events import unit_named
from codelength.families.base.catalogue import Families, split_names
from codelength.tables import Request, Source

Family = Annotated[
    list[str] | None,
    typer.Option(
        "--family",
        "--families",
        "-f",
        metavar="NAME",
        help="Families to use, separated by commas; or continuous, or counts.",
    ),
]
Output = Annotated[
    Path | None,
    typer.Option("--output", "-o", metavar="OUT", help="Write a .csv or .parquet table."),
]
Plot = Annotated[
    Path | None, typer.Option(metavar="OUT", help="Draw to a .png, .svg or .pdf file.")
]

Pool = Annotated[
    bool, typer.Option("--pool", help="With --by, let small groups borrow from the rest.")
]
Checks = Annotated[
    bool,
    typer.Option(
        "--check", help="With --by, add every group's check of fit to --json and --output."
    ),
]


def families_named(given: list[str] | None) -> Families:
    names = [name for text in given or () for name in split_names(text) if name.strip()]
    return names[0] if len(names) == 1 else names or None


def _gather(
    files: options.Files,
    *,
    source: Source,
    column: options.Column = None,
    censored: options.Censored = None,
    event: options.Event = None,
    below: options.Below = None,
    upper: options.Upper = None,
    entry: options.Entry = None,
    start: options.Start = None,
    end: options.End = None,
    as_of: options.AsOf = None,
    weights: options.Weights = None,
    exposure: options.Exposure = None,
    trials: options.Trials = None,
    by: options.By = None,
    unit: options.Unit = None,
    step: Annotated[
        float | None,
        typer.Option(
            help="The step that the values were rounded to; 0 takes them as exact. "
            "Inferred by default."
        ),
    ] = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Read the files on this Dask cluster.")
    ] = None,
    any_column: Annotated[
        bool, typer.Option("--any-column", help="Merge summaries whose columns differ in name.")
    ] = False,
) -> Input:
    request = Request(
        column=column,
        censored=censored,
        event=event,
        below=below,
        upper=upper,
        entry=entry,
        start=start,
        end=end,
        as_of=as_of,
        weights=weights,
        exposure=exposure,
        trials=trials,
        by=by,
        unit=unit and unit_named(unit),
    )
    return Input(files, request, source, step, scheduler, any_column)


def with_input(command: Callable[..., None], *, by: bool = True) -> Callable[..., None]:
    """Show a command's first parameter, an `Input`, to Typer as the files and their options."""
    files, *shared = inspect.signature(_gather).parameters.values()
    shared = [each for each in shared if by or each.name != "by"]
    _, *own = inspect.signature(command).parameters.values()

    @functools.wraps(command)
    def run(**given: Any) -> None:
        command(_gather(**{each.name: given.pop(each.name) for each in (files, *shared)}), **given)

    run.__signature__ = inspect.Signature([files, *own, *shared])  # type: ignore[attr-defined]
    return options.with_source(run)
