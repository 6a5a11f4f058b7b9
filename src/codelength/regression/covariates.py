"""The user's covariates as columns of numbers or of labels, and the range of each."""

from collections.abc import Hashable, Mapping
from typing import Any, NamedTuple

import numpy as np

from codelength.data.columns import Column, UserColumn, as_column, as_numbers, is_missing
from codelength.data.groups import Groups, as_groups
from codelength.errors import DataError
from codelength.numerics.arrays import Bools, Floats

MOST_COVARIATES, MOST_LEVELS = 50, 100

Covariate = Floats | Groups


def named_columns(covariates: Any) -> dict[str, UserColumn]:
    """From a frame, a mapping, one column, or an array whose columns become x1, x2 and so on."""
    if isinstance(covariates, Mapping):
        return {str(name): column for name, column in covariates.items()}
    names = getattr(covariates, "column_names", None) or getattr(covariates, "columns", None)
    if names is not None:
        if len(set(names)) < len(names):
            raise DataError("Two covariates have the same name. Rename one.")
        return {str(name): covariates[name] for name in names}
    if isinstance(covariates, str):
        raise DataError(f"covariates takes columns, such as frame[[{covariates!r}]], not a name.")
    if np.ndim(covariates) == 2:
        return {f"x{at}": column for at, column in enumerate(np.asarray(covariates).T, 1)}
    return {str(getattr(covariates, "name", None) or "x1"): covariates}


def as_covariate(column: UserColumn, name: str, length: int) -> Covariate:
    if isinstance(column, Groups):
        return column
    if str(getattr(column, "dtype", "")).lower().startswith(("categor", "enum")):
        return as_groups(column, length)
    values = as_column(column, name, length)
    if values.dtype.kind in "mM":
        raise DataError(
            f"The covariate {name!r} holds times. Convert it to a number, such as days."
        )
    first = next((each for each in values if not is_missing(each)), 0.0)
    if isinstance(first, str | bytes | bool | np.bool_):
        return as_groups(values, length)
    return as_numbers(values, name).astype(float, copy=False)


def missing_in(column: Covariate) -> Bools:
    return column.codes < 0 if isinstance(column, Groups) else np.isnan(column)


def as_labels(column: Covariate) -> Groups:
    """Numbers that are whole are named without a decimal point."""
    if isinstance(column, Groups):
        return column
    distinct, codes = np.unique(column, return_inverse=True)
    return Groups.sorting([int(v) if v.is_integer() else v for v in distinct.tolist()], codes)


def rows_of(column: Covariate, rows: Column | slice) -> Covariate:
    return column._replace(codes=column.codes[rows]) if isinstance(column, Groups) else column[rows]


class Range(NamedTuple):
    """What a covariate's rows hold: numbers between two ends, or `levels`. It merges."""

    least: float
    greatest: float
    levels: tuple[Hashable, ...] | None
    """No more than are needed to see that there are too many."""

    @classmethod
    def of(cls, column: Covariate, as_factor: bool) -> "Range":
        if isinstance(column, Groups) or as_factor:
            labels, codes = as_labels(column)
            return cls(
                np.inf, -np.inf, tuple(Groups.sorting(labels, codes).labels[: MOST_LEVELS + 1])
            )
        return cls(float(column.min(initial=np.inf)), float(column.max(initial=-np.inf)), None)

    def joined(self, other: "Range") -> "Range":
        levels = None
        if self.levels is not None or other.levels is not None:
            both = Groups.of_labels([*(self.levels or ()), *(other.levels or ())])
            levels = tuple(both.labels[: MOST_LEVELS + 1])
        return Range(min(self.least, other.least), max(self.greatest, other.greatest), levels)

    @property
    def is_constant(self) -> bool:
        return not self.least < self.greatest if self.levels is None else len(self.levels) < 2
