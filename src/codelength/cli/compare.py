"""`codelength compare`."""

from typing import Annotated, Any

import typer

from codelength import comparing
from codelength.cli.data_options import Family, Output, Plot, families_named, with_input
from codelength.cli.loading import Input
from codelength.cli.options import Json
from codelength.cli.output import draw
from codelength.families.base.catalogue import Families
from codelength.plots import Chart
from codelength.tables import write_table
from codelength.tables.opening import protect


def _compared(x: object, families: Families, **options: Any) -> comparing.Comparison:
    return comparing.compare(x, families=families, **options)


@with_input
def compare(
    data: Input,
    family: Family = None,
    json: Json = False,
    output: Output = None,
    plot: Plot = None,
    chart: Annotated[Chart, typer.Option(help="What --plot draws.")] = "survival",
) -> None:
    """Do the groups of --by differ, and which can be treated alike?"""
    protect(data.files, output)
    result = data.ask(_compared, families_named(family))
    if plot:
        draw(lambda: result.plot(label=data.label, chart=chart), plot)
    if output:
        write_table(output, result.to_table())
    data.show(result.to_dict() if json else None, lambda: str(result))
