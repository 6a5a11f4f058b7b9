"""Dask collections, reduced as a tree so that only summaries travel."""

from collections.abc import Sequence
from typing import Any

from codelength.data.columns import UserColumn
from codelength.data.sample import COLUMNS, Sample
from codelength.data.summary.contents import of_sample
from codelength.errors import BadValue, DataError
from codelength.selection.candidates import Candidates
from codelength.summary import Summary

FAN_IN = 8
Delayed = Any
"""A task of Dask, which has no types."""


def is_partitioned(x: UserColumn) -> bool:
    return hasattr(x, "__dask_graph__") and hasattr(x, "to_delayed")


def reduced(parts: Sequence[Delayed]) -> Summary:
    """The sum of delayed summaries, on the current Dask scheduler."""
    from dask import delayed

    while len(parts) > 1:
        starts = range(0, len(parts), FAN_IN)
        parts = [delayed(Summary.merged)(list(parts[at : at + FAN_IN])) for at in starts]
    summary: Summary = parts[0].compute()
    return summary


def summarize_partitions(
    x: UserColumn, candidates: Candidates, options: dict[str, UserColumn]
) -> Summary:
    from dask import delayed

    given = {name: options[name] for name in COLUMNS if options.get(name) is not None}
    rest = {name: value for name, value in options.items() if name not in (*COLUMNS, "passing")}
    partitions = _array_blocks(x, given) if hasattr(x, "numblocks") else _frame_partitions(x, given)
    task = _Task(candidates, rest)
    return reduced([delayed(task)(at, part) for at, part in enumerate(partitions)])


class _Task:
    """Holds the options where Dask will not take them apart."""

    def __init__(self, candidates: Candidates, options: dict[str, UserColumn]) -> None:
        self.candidates, self.options = candidates, options

    def __call__(self, number: int, partition: UserColumn) -> Summary:
        columns = {name: partition[name] for name in partition}
        if columns["x"].dtype.kind == "M":
            raise DataError(
                "The gaps between events cross partitions. Pass the gaps, or call .compute() first."
            )
        try:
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
        column = dask.array.asarray(column)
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
