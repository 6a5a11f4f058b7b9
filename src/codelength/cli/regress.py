"""`codelength regress`."""

from dataclasses import replace
from functools import partial
from itertools import product
from typing import Annotated, Any

import typer

from codelength import regression
from codelength.cli.data_options import Family, Output, Plot, families_named, with_input
from codelength.cli.loading import Input
from codelength.cli.options import Json
from codelength.cli.output import draw
from codelength.data.groups import Groups
from codelength.families.base.catalogue import Families, split_names
from codelength.regression.terms import Term
from codelength.tables import write_table
from codelength.tables.cells import folded, number
from codelength.tables.opening import protect


def _regressed(
    x: object,
    families: Families,
    covariates: dict[str, Any],
    seen: dict[str, Any],
    by: None,
    **options: Any,
) -> regression.Regression:
    seen.update(covariates)
    return regression.regress(x, covariates, families, **options)


def _value(text: str, name: str, column: object) -> object:
    """As the column has it: a number, or a label in its own spelling."""
    if isinstance(column, Groups):
        return (
            text
            if text in column.labels
            else {folded(each): each for each in column.labels}.get(folded(text), text)
        )
    if (value := number(text, ".")) is None:
        raise ValueError(f"--at {name} takes a number, not {text!r}.")
    return value


def _rows_at(settings: list[str], columns: dict[str, object]) -> dict[str, list[object]]:
    """Every combination of the values."""
    values: dict[str, list[object]] = {}
    for setting in settings:
        asked, _, text = setting.partition("=")
        name = next((name for name in columns if folded(name) == folded(asked)), None)
        if name is None or not text:
            raise ValueError(
                f"Write --at NAME=VALUE, with one of {', '.join(columns)}, and not {setting!r}."
            )
        values.setdefault(name, []).append(_value(text.strip(), name, columns[name]))
    return dict(zip(values, map(list, zip(*product(*values.values()), strict=True)), strict=True))


@partial(with_input, by=False)
def regress(
    data: Input,
    on: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Covariates to choose from, separated by commas."),
    ] = None,
    term: Annotated[
        list[str] | None,
        typer.Option(
            "--term", metavar="TERM", help="Fit just these, such as log(volts). Repeatable."
        ),
    ] = None,
    at: Annotated[
        list[str] | None, typer.Option(metavar="NAME=VALUE", help="Predict here. Repeatable.")
    ] = None,
    family: Family = None,
    level: Annotated[
        list[float] | None,
        typer.Option(help="With --at, add the limit at this level, such as 0.999."),
    ] = None,
    json: Json = False,
    output: Output = None,
    plot: Plot = None,
) -> None:
    """What does it depend on? --output has the coefficients or, with --at, the predictions."""
    if not (on or term):
        raise ValueError("Name the covariates with --on, or the terms with --term.")
    protect(data.files, output)
    terms = term and [each.strip() for text in term for each in split_names(text)]
    names = [Term.parse(each, None).covariate for each in terms or ()]
    names = names or [each.strip() for text in on or () for each in split_names(text)]
    data.request = replace(data.request, covariates=tuple(dict.fromkeys(names)))
    columns: dict[str, object] = {}
    result = data.ask_of_rows(_regressed, families_named(family), terms=terms, seen=columns)
    prediction, levels = None, level or []
    if at:
        kind = "exposure" if data.request.exposure else "trials"
        size = data.request.exposure or data.request.trials
        rows = _rows_at(at, columns | ({size: None} if size and size not in columns else {}))
        sizes: dict[str, Any] = {kind: rows[size]} if size and size in rows else {}
        prediction = result.predict(rows, **sizes)
    if plot:
        draw(lambda: result.plot(label=data.label), plot)
    if output:
        write_table(
            output, result.to_table() if prediction is None else prediction.to_table(levels)
        )
    if prediction is None:
        data.show(result.to_dict() if json else None, lambda: str(result))
        return
    figures = result.to_dict() | {"predictions": prediction.to_dict(levels)} if json else None
    data.show(figures, lambda: f"{result}\n\n{prediction.report(levels).text()}")
