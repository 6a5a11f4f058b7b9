"""Anything array-like into a NumPy column, or a clear error."""

import datetime
from collections.abc import Iterable, Iterator, KeysView, Mapping, Set, ValuesView
from decimal import Decimal
from numbers import Real
from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from codelength.data.frames import array_of
from codelength.errors import BadValue, DataError
from codelength.numerics.arrays import Bools, Floats


class SupportsArray(Protocol):
    def __array__(self) -> NDArray[Any]: ...


UserColumn = Any
"""Whatever a user passes as a column."""
Values = Iterable[object] | SupportsArray
"""A column of values, as opposed to a summary."""
Column = NDArray[Any]
"""A user's column as an array, of whatever type it came in."""
FILL_IN = 'Fill it in, or pass nan_policy="omit" to leave such rows out.'


_TO_NUMBER = "Convert it to a number. For a limit such as <5 or >1000, set below= or censored= too."


class Measured(NamedTuple):
    """Values with the name of their column, and the unit that they are in."""

    values: UserColumn
    name: str | None
    unit: str | None
    omitted: int = 0
    """Rows that were skipped before these were passed on."""

    @classmethod
    def of(cls, x: UserColumn) -> "Measured":
        name = getattr(x, "name", None)
        return (
            x if isinstance(x, cls) else cls(x, name if name and type(name) is str else None, None)
        )


def as_column(data: Any, name: str, length: int | None = None, *, exact: bool = False) -> Column:
    """A one-dimensional array, sharing the caller's memory where it can.

    Labels must be `exact`, so a gap among whole numbers does not turn them into floats.
    """
    if isinstance(data, str | bytes | Mapping):
        raise DataError(
            f"{name} must be a column of values, not {type(data).__name__}: {data!r:.40}."
        )
    if isinstance(data, Iterator | Set | KeysView | ValuesView):
        data = list(data)
    try:
        column = np.atleast_1d(_array(data, exact))
    except ValueError:
        raise DataError(f"{name} must be one column, but it holds nested lists.") from None
    if column.ndim != 1:
        raise DataError(
            f"{name} must be one-dimensional, but its shape is {column.shape}. "
            "Pass one column; for several groups, stack them and label the rows with by=."
        )
    if length is not None and len(column) != length:
        raise DataError(f"{name} has {len(column):,} entries for {length:,} values. Give one each.")
    return column


def _array(data: Any, exact: bool) -> Column:
    if (column := array_of(data, exact)) is not None:
        return column
    if isinstance(data, np.ndarray) and hasattr(data, "mask") and np.any(data.mask):
        blank = np.array(None, data.dtype if data.dtype.kind in "fmM" else object)
        return np.where(data.mask, blank, np.asarray(data, blank.dtype))
    column = np.asarray(data)
    # NumPy turns every entry of a list into text, or into a float, if one of them is.
    return (
        np.asarray(data, dtype=object)
        if column.dtype.kind in ("USf" if exact else "US") and isinstance(data, list | tuple)
        else column
    )


def readable(times: Column) -> Column:
    """Nanoseconds would come out as integers."""
    if times.dtype.kind in "mM" and np.datetime_data(times.dtype)[0] == "ns":
        return times.astype(f"{times.dtype.kind}8[us]")
    return times


def is_missing(value: Any) -> bool:
    try:
        return value is None or bool(value != value)
    except TypeError:  # pandas.NA has no truth value
        return True


def as_numbers(data: Any, name: str, length: int | None = None, *, times: bool = False) -> Column:
    """Numbers with NaN for what is missing; with `times`, perhaps dates or durations with NaT."""
    column = as_column(data, name, length)
    kind = column.dtype.kind
    if kind in "iufb" or (times and kind in "mM"):
        return column
    if kind in "mMc":
        raise DataError(f"{name} must hold real numbers, not {column.dtype}.")
    entries = column.tolist()
    present = [(index, entry) for index, entry in enumerate(entries) if not is_missing(entry)]
    wanted, dtype = _kind_of(present[0][1] if present and times else 0.0)
    result = np.full(len(entries), None, dtype=dtype)
    for index, entry in present:
        if not isinstance(entry, wanted):
            what = "the text" if isinstance(entry, str | bytes) else "the value"
            cure = _TO_NUMBER if dtype == "f8" else "Give times of one kind only."
            raise BadValue(f"{name} has {what} {entry!r:.60}", index, cure)
        if isinstance(entry, datetime.datetime) and entry.tzinfo is not None:
            entry = entry.astimezone(datetime.UTC).replace(tzinfo=None)
        try:
            result[index] = entry
        except OverflowError:
            raise BadValue(f"{name} has a number past 1e308", index, "Rescale it.") from None
    return result


def _kind_of(entry: Any) -> tuple[tuple[type, ...], str]:
    for types, dtype in (
        ((datetime.date, np.datetime64), "datetime64[us]"),
        ((datetime.timedelta, np.timedelta64), "timedelta64[us]"),
    ):
        if isinstance(entry, types):
            return types, dtype
    return (Real, Decimal, np.bool_), "f8"


def refuse(bad: Bools, column: Column, what: str, cure: str) -> None:
    """Raise for the first bad entry. `what` has a {} for its value."""
    if bad.any():
        index, others = int(bad.argmax()), int(bad.sum()) - 1
        value = column[index]
        shown = (
            f"{value:.15g}" if isinstance(value, np.number) and value.dtype.kind != "m" else value
        )
        more = f"There {'are' if others > 1 else 'is'} {others:,} more like it. " * (others > 0)
        raise BadValue(str(shown).join(what.rsplit("{}", 1)), index, more + cure)


def as_flags(data: Any, name: str, length: int, meaning: str) -> Column:
    flags = as_numbers(data, name, length)
    if flags.dtype.kind != "b":
        bad = (flags != 0) & (flags != 1) & (flags == flags)
        refuse(bad, flags, name + " is {}", f"Use true or 1 for {meaning}, else false or 0.")
    return flags


def as_frequencies(data: Any, length: int) -> Floats:
    weights = as_numbers(data, "weights", length).astype(float, copy=False)
    bad = ((weights < 0) | (weights != np.floor(weights)) | (weights > 2.0**53)) & (
        weights == weights
    )
    cure = (
        "Weights are frequencies: whole numbers from 0 to 2^53, saying how often a value occurred."
    )
    refuse(bad, weights, "The weight is {}", cure)
    return weights


def check_same_order(x: Any, /, **columns: Any) -> None:
    """Columns pair by position, which is wrong for pandas rows that were sorted apart."""
    index: Any = getattr(x, "index", None)
    if not hasattr(index, "equals"):
        return
    for name, column in columns.items():
        other: Any = getattr(column, "index", None)
        if (
            hasattr(other, "equals")
            and not index.equals(other)
            and index.isin(other).all()
            and len(index) == len(other)
        ):
            raise DataError(
                f"{name} has the rows of the values in another order. Reindex one by the other."
            )
