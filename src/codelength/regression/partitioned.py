"""A regression on a Dask frame. The rows stay on the workers, and only sums travel."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any

from codelength.data.columns import UserColumn
from codelength.errors import BadValue, DataError
from codelength.intake.partitioned import Delayed, is_partitioned, reduced
from codelength.regression.blocks import Block, Sums, added_up, each_changed, total_of
from codelength.regression.piece import Given, Piece
from codelength.regression.terms import Term


class _Work:
    """Holds a function where Dask will not take its arguments apart."""

    def __init__(self, work: Callable[..., Any]) -> None:
        self.work = work

    def __call__(self, *arguments: object) -> Any:
        return self.work(*arguments)


def each(work: Callable[..., Any], parts: Sequence[Delayed], keep: bool = False) -> list[Delayed]:
    import dask

    tasks = [dask.delayed(_Work(work), pure=False)(part) for part in parts]
    return list(dask.persist(*tasks, optimize_graph=False)) if keep else tasks


def _piece(
    names: tuple[list[str], list[str]],
    terms: Sequence[Term],
    options: Mapping[str, UserColumn],
    frame: Any,
) -> Piece:
    columns, covariates = (
        {name: frame[f"{at} {name}"] for name in kind} for at, kind in enumerate(names)
    )
    try:
        return Piece(Given(columns, covariates), terms, options)
    except BadValue as error:
        raise DataError(error.at(f"the row labelled {frame.index[error.index]}")) from None


def pieces_of(
    given: Given, terms: Sequence[Term], options: Mapping[str, UserColumn]
) -> list[Delayed]:
    x = given.columns["x"]
    columns = {
        f"{at} {name}": column for at, kind in enumerate(given) for name, column in kind.items()
    }
    for name, column in columns.items():
        if not (
            is_partitioned(column)
            and hasattr(column, "to_frame")
            and column.npartitions == x.npartitions
        ):
            raise DataError(f"{name[2:]} must be a column of the same Dask data frame as the rest.")
    frames = x.to_frame("0 x").assign(**columns).to_delayed()
    return each(
        partial(_piece, (list(given.columns), list(given.covariates)), terms, options), frames, True
    )


class OnWorkers:
    def __init__(self, parts: list[Delayed]) -> None:
        self._parts = parts

    def total(self, sums: Callable[[Block], Sums]) -> Sums:
        return reduced(each(partial(total_of, sums=sums), self._parts), added_up)

    def mapped(self, change: Callable[[Block], Block]) -> "OnWorkers":
        return OnWorkers(each(partial(each_changed, change=change), self._parts, keep=True))
