"""`codelength summarize`."""

from pathlib import Path
from typing import Annotated

import typer

from codelength import summarizing
from codelength.atomic import replacing
from codelength.cli.data_options import Family, families_named, with_input
from codelength.cli.loading import Input
from codelength.cli.options import Json
from codelength.tables.opening import protect


@with_input
def summarize(
    data: Input,
    family: Family = None,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="OUT", help="Save to this .json file.")
    ] = None,
    json: Json = False,
) -> None:
    """Reduce tables and summaries to one summary, which rank, predict and codes take as data.

    Without --output, the summary's JSON is printed.
    """
    if output and output.suffix.lower() != ".json":
        raise ValueError(f"A summary is known by its name. End {output.name!r} in .json.")
    protect(data.files, output)
    summary = data.ask(summarizing.summarize, families_named(family))
    text = summary.to_json()
    if output:
        with replacing(output) as draft:
            draft.write_text(text + "\n", encoding="utf-8")
    print(summary if output and not json else text)
