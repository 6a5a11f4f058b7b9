"""Arguments and options that the commands share."""

import functools
import inspect
from collections.abc import Callable
from typing import Annotated, Any, Literal

import typer

from codelength.tables import Source

_FORMATS = (
    "CSV, TSV or JSON Lines (gzipped or not), Parquet or a folder of it, xlsx, xls or ods; "
    "- is standard input."
)

File = Annotated[str, typer.Argument(metavar="FILE", help=f"A table: {_FORMATS}")]
Files = Annotated[
    list[str], typer.Argument(metavar="FILE...", help=f"Tables, or patterns of names: {_FORMATS}")
]
Json = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]
Unit = Annotated[
    str | None,
    typer.Option(metavar="NAME", help="For dates, durations and other times: days, hours, ms..."),
]


def _column(*flags: str, help: str) -> object:
    return typer.Option(*flags, metavar="NAME", help=help, rich_help_panel="Columns")


Column = Annotated[
    str | None, _column("--column", "-c", help="The values. Needed if several could be meant.")
]
Censored = Annotated[str | None, _column("--censored", help="1 or yes if still running.")]
Event = Annotated[
    str | None,
    _column(
        "--event",
        help="1 or yes if failed, 0 if still running. Or NAME=MODE, for one way of failing.",
    ),
]
Below = Annotated[
    str | None, _column("--below", help="1, yes, < or ND if known only to be below the value.")
]
Upper = Annotated[
    str | None,
    _column(
        "--upper", help="Upper ends: each value lies between --column and this. Empty is open."
    ),
]
Entry = Annotated[
    str | None, _column("--entry", help="The age at which each unit came under observation.")
]
Start = Annotated[
    str | None, _column("--start", help="The date on which each unit entered service.")
]
End = Annotated[str | None, _column("--end", help="The date on which it failed; empty if running.")]
AsOf = Annotated[
    str | None,
    typer.Option(metavar="DATE", help="With --start and --end: the date of the records, or today."),
]
Weights = Annotated[str | None, _column("--weights", help="How many units each row stands for.")]
Exposure = Annotated[
    str | None, _column("--exposure", help="The hours, miles or the like behind each count.")
]
Trials = Annotated[str | None, _column("--trials", help="How many tries each count is out of.")]
MinChange = Annotated[
    str | None, typer.Option(metavar="SIZE", help="The smallest change that matters: 2.5 or 5%.")
]
Period = Annotated[
    str | None,
    typer.Option(metavar="LENGTH", help="A cycle to allow for: 1d, 1w, or a number of rows."),
]
By = Annotated[str | None, _column("--by", help="Labels: answer for each group apart.")]
Time = Annotated[str | None, _column("--time", help="When each value was recorded.")]


_REPEATED = list[str] | None


def _setting(name: str, kind: object, help: str, *flags: str, **more: Any) -> inspect.Parameter:
    option = typer.Option(*flags, help=help, rich_help_panel="Reading the file", **more)
    return inspect.Parameter(
        name,
        inspect.Parameter.KEYWORD_ONLY,
        default=None if kind == _REPEATED else getattr(Source, name),
        annotation=Annotated[kind, option],
    )


_SETTINGS = (
    _setting(
        "where",
        _REPEATED,
        "Keep the rows with COLUMN=VALUE; or !=, <, <=, >, >=. Repeatable.",
        metavar="TEST",
    ),
    _setting(
        "missing_words",
        _REPEATED,
        "A cell that stands for no value. Repeatable.",
        "--missing",
        metavar="WORD",
    ),
    _setting(
        "exact_labels", bool, "Keep apart labels that differ in case or spaces.", "--exact-labels"
    ),
    _setting("sheet", str | None, "A workbook's sheet, by name or number.", metavar="NAME"),
    _setting("decimal", Literal[".", ","] | None, "The decimal mark."),
    _setting("date_order", Literal["dmy", "mdy", "ymd"] | None, "How to read 03/04/2020."),
    _setting("durations", Literal["h:mm", "m:ss"] | None, "How to read 2:40."),
    _setting("delimiter", str | None, "A character, tab or space.", metavar="CHAR"),
    _setting("encoding", str, "Such as cp1252 or utf-16.", metavar="NAME"),
    _setting("header", bool | None, "Whether the first row holds names.", "--header/--no-header"),
    _setting("time_zone", str | None, "For times without one: Europe/Paris.", metavar="ZONE"),
    _setting("skip_rows", int, "Rows to leave out at the top.", min=0, metavar="N"),
    _setting("footer_rows", int | None, "Rows to leave out at the end.", min=0, metavar="N"),
)


def with_source(command: Callable[..., None]) -> Callable[..., None]:
    """Show a command's `source: Source` parameter to Typer as one option per field."""

    @functools.wraps(command)
    def run(**given: Any) -> None:
        settings = {setting.name: given.pop(setting.name) for setting in _SETTINGS}
        settings |= {name: tuple(settings[name] or ()) for name in ("where", "missing_words")}
        command(**given, source=Source(**settings))

    own = inspect.signature(command, eval_str=True).parameters.values()
    parameters = [*(parameter for parameter in own if parameter.name != "source"), *_SETTINGS]
    run.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
    run.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
    return run
