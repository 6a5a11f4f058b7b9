"""`codelength rank`."""

from typing import Annotated

import typer

from codelength import ranking
from codelength.cli.data_options import (
    Checks,
    Family,
    Output,
    Plot,
    Pool,
    families_named,
    with_input,
)
from codelength.cli.loading import Input
from codelength.cli.options import Json
from codelength.cli.output import draw
from codelength.plots import Chart
from codelength.tables import write_table
from codelength.tables.opening import protect


@with_input
def rank(
    data: Input,
    family: Family = None,
    code: Annotated[
        str, typer.Option(metavar="NAME", help="The code that gives the lengths.")
    ] = "bayes",
    intervals: Annotated[
        bool, typer.Option("--intervals", help="Add intervals for the parameters, mean and B10.")
    ] = False,
    quantile: Annotated[
        list[str] | None, typer.Option(metavar="Q", help="Intervals for this quantile: B5 or 0.05.")
    ] = None,
    at: Annotated[
        list[float] | None,
        typer.Option(metavar="AGE", help="Intervals for the share of new units that outlast this."),
    ] = None,
    level: Annotated[
        float, typer.Option(help="Of the two-sided intervals. For one side at 90%, give 0.8.")
    ] = 0.95,
    pool: Pool = False,
    check: Checks = False,
    json: Json = False,
    output: Output = None,
    plot: Plot = None,
    chart: Annotated[
        Chart | None, typer.Option(help="What --plot draws. Groups then share one chart.")
    ] = None,
) -> None:
    """Which distribution fits?"""
    if chart and not plot:
        raise ValueError("--chart says what --plot draws. Give --plot a file name too.")
    protect(data.files, output)
    result = data.ask(ranking.rank, families_named(family), code=code, pool=pool)
    grouped = not isinstance(result, ranking.Ranking)
    limits = None
    if intervals or quantile or at:
        usual = [] if data.request.exposure or data.request.trials else ["B10"]
        limits = result.intervals(list(map(_quantile, quantile or usual)), level, at=at or ())
    if plot:
        draw(lambda: result.plot(label=data.label, chart=chart), plot)
    figures = result.to_dict() if json or output else {}
    if figures and limits is not None and grouped:
        table = limits.to_dict()
        figures = table | {name: column for name, column in figures.items() if name not in table}
    elif figures and limits is not None:
        figures["intervals"] = limits.to_dict()
    if figures and check and isinstance(result, ranking.Rankings):
        figures["check"] = result.checks()
    if output:
        write_table(
            output, figures if grouped else (limits if at and limits else result).to_table()
        )
    data.show(
        figures if json else None, lambda: str(result) + f"\n\n{limits}" * (limits is not None)
    )


def _quantile(text: str) -> str | float:
    try:
        return float(text)
    except ValueError:
        return text
