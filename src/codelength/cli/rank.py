"""`codelength rank`."""

from typing import Annotated, Any

import typer

from codelength import ranking
from codelength.cli.data_options import Family, Output, Plot, families_named, with_input
from codelength.cli.loading import Input
from codelength.cli.options import Json
from codelength.cli.output import draw, json_line
from codelength.tables import write_table


@with_input
def rank(
    data: Input,
    family: Family = None,
    code: Annotated[
        str, typer.Option(metavar="NAME", help="The code that gives the lengths.")
    ] = "bayes",
    json: Json = False,
    output: Output = None,
    plot: Plot = None,
) -> None:
    """Which distribution fits?"""
    data.protect(output)
    result = data.ask(ranking.rank, families_named(family), code=code)
    if plot:
        draw(lambda: result.plot(label=data.name), plot)
    if output:
        write_table(
            output, _table(result) if isinstance(result, ranking.Ranking) else result.to_dict()
        )
    print(json_line(result.to_dict()) if json else result)


def _table(result: ranking.Ranking) -> dict[str, list[Any]]:
    """A row for each family, and a column for each figure or parameter."""
    rows = [{**row, **row["params"]} for row in result.to_dict()["ranking"]]
    names = dict.fromkeys(name for row in rows for name in row if name != "params")
    return {name: [row.get(name) for row in rows] for name in names}
