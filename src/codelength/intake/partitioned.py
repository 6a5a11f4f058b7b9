"""Dask collections, reduced as a tree so that only summaries travel."""

from collections.abc import Callable, Sequence
from typing import Any, TypeVar

from codelength.data.columns import Measured, UserColumn, as_column, as_numbers
from codelength.data.sample import COLUMNS, Sample
from codelength.data.summary.contents import of_sample
from codelength.errors import BadValue, DataError
from codelength.selection.candidates import Candidates
from codelength.summary import Summary

FAN_IN = 8
Part = TypeVar("Part")
Delayed = Any
"""A task of Dask, which has no types."""


def is_partitioned(x: UserColumn) -> bool:
    return hasattr(x, "__dask_graph__") and hasattr(x, "to_delayed")


def reduced(parts: Sequence[Delayed], merged: Callable[[list[Part]], Part]) -> Part:
    """Delayed parts merged into one, on the current Dask scheduler."""
    from dask import delayed

    while len(parts) > 1:
        starts = range(0, len(parts), FAN_IN)
        parts = [delayed(merged)(list(parts[at : at + FAN_IN])) for at in starts]
    total: Part = parts[0].compute()
    return total


def summarize_partitions(
    x: UserColumn, candidates: Candidates, options: dict[str, UserColumn]
) -> Summary:
    from dask import delayed

    given = {name: options[name] for name in COLUMNS if options.get(name) is not None}
    rest = {name: value for name, value in options.items() if name not in (*COLUMNS, "passing")}
    task = _Task(candidates, rest, None if hasattr(x, "numblocks") else Measured.of(x).name)
    if x.ndim == 1 and not hasattr(x, "numblocks") and not all(map(is_partitioned, given.values())):
        # Only an array knows the places of its rows, by which a column in memory is cut.
        x = x.to_dask_array(lengths=True)
    partitions = _array_blocks(x, given) if hasattr(x, "numblocks") else _frame_partitions(x, given)
    return reduced([delayed(task)(at, part) for at, part in enumerate(partitions)], Summary.merged)


class _Task:
    """Holds the options where Dask will not take them apart."""

    def __init__(
        self, candidates: Candidates, options: dict[str, UserColumn], name: str | None
    ) -> None:
        self.candidates, self.options, self.name = candidates, options, name

    def __call__(self, number: int, partition: UserColumn) -> Summary:
        columns = {name: partition[name] for name in partition}
        try:
            values = as_numbers(columns["x"], "x", times=True)
            if values.dtype.kind == "M":
                raise DataError(
                    "The gaps between events cross partitions. "
                    "Pass the gaps, or call .compute() first."
                )
            columns["x"] = Measured(values, self.name, None)
            sample = Sample(**columns, **self.options, allow_empty=True, passing=True)
        except BadValue as error:
            raise DataError(f"In partition {number}: {error}") from None
        return Summary(of_sample(sample, self.candidates))


def _array_blocks(x: UserColumn, given: dict[str, UserColumn]) -> list[dict[str, UserColumn]]:
    import dask.array

    if x.ndim != 1:
        raise DataError(f"x must be one-dimensional, but its shape is {x.shape}. Pass one column.")
    blocks = {"x": x.to_delayed()}
    for name, column in given.items():
        if not is_partitioned(column):
            column = dask.array.from_array(as_column(column, name, exact=name == "by"), chunks=-1)
        elif not hasattr(column, "numblocks"):
            column = column.to_dask_array(lengths=True if x.size == x.size else None)
        # Lengths that Dask does not know are NaN; such columns are checked block by block.
        known = x.size == x.size and column.size == column.size
        if (column.shape != x.shape) if known else (column.numblocks != x.numblocks):
            raise DataError(f"{name} must have the same length as x, and one entry for each value.")
        blocks[name] = (column.rechunk(x.chunks) if known else column).to_delayed()
    return [dict(zip(blocks, row, strict=True)) for row in zip(*blocks.values(), strict=True)]


def _frame_partitions(x: UserColumn, given: dict[str, UserColumn]) -> list[Delayed]:
    if x.ndim == 2:
        named = {name: column for name, column in given.items() if isinstance(column, str)}
        values = [column for column in x.columns if column not in named.values()]
        if len(values) != 1 or not set(named.values()) <= set(x.columns):
            raise DataError(
                f"The frame has the columns {list(x.columns)}. Pass the one with the values, or a "
                "frame that has just that one besides those that the other options name."
            )
        x, given = x[values[0]], given | {name: x[column] for name, column in named.items()}
    for name, column in given.items():
        if getattr(column, "npartitions", None) != x.npartitions:
            raise DataError(f"{name} must be a column of the same Dask data frame as x.")
    partitions: list[Delayed] = x.to_frame("x").assign(**given).to_delayed()
    return partitions
