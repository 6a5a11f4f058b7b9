"""`codelength codes`."""

from functools import partial
from typing import Annotated

import typer

from codelength.cli.data_options import Plot, families_named, with_input
from codelength.cli.loading import Input
from codelength.cli.options import Json
from codelength.cli.output import draw, json_line
from codelength.comparison import compare_codes


@partial(with_input, by=False)
def codes(
    data: Input,
    family: Annotated[
        str | None,
        typer.Option("--family", "-f", metavar="NAME", help="By default, the one that fits best."),
    ] = None,
    ranges: Annotated[
        list[str] | None,
        typer.Option("--range", metavar="NAME=LOW:HIGH", help="A parameter's range, for nml."),
    ] = None,
    json: Json = False,
    plot: Plot = None,
) -> None:
    """Every code's length for one family, as fit plus complexity."""
    limits = dict(map(_range, ranges or ()))
    result = data.ask(compare_codes, families_named([family] if family else None), ranges=limits)
    if plot:
        draw(result.plot, plot)
    print(json_line(result.to_dict()) if json else result)


def _range(text: str) -> tuple[str, tuple[float, float]]:
    name, _, ends = text.partition("=")
    try:
        low, high = map(float, ends.split(":"))
    except ValueError:
        raise ValueError(f"Write a range as in --range mean=1:1000, not {text!r}.") from None
    return name.strip(), (low, high)
