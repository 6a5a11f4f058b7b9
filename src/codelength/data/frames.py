"""Columns of pandas, Polars, Arrow and other data frames, by way of Narwhals."""

import datetime
import sys
from typing import TYPE_CHECKING, Any
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from narwhals import Series


def _series_of(data: Any) -> "Series[Any] | None":
    """None for what NumPy already holds exactly."""
    library = type(data).__module__.partition(".")[0]
    if library in ("builtins", "numpy") or isinstance(getattr(data, "dtype", None), np.dtype):
        return None
    import narwhals

    if library == "pyarrow" and isinstance(data, sys.modules[library].Array):
        data = sys.modules[library].chunked_array([data])
    elif library == "pandas" and getattr(data, "ndim", None) == 1:
        data = sys.modules[library].Series(data)
    series = narwhals.from_native(data, allow_series=True, pass_through=True)
    return series if isinstance(series, narwhals.Series) else None


def array_of(data: Any, exact: bool) -> NDArray[Any] | None:
    """Zoned times are in UTC. Whole numbers with gaps become floats, unless `exact`."""
    if (series := _series_of(data)) is None:
        return None
    import narwhals

    kind = series.dtype
    if getattr(kind, "time_zone", None):
        series = series.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
    is_whole = kind.is_integer() or kind == narwhals.Boolean
    if (is_whole and not exact and series.null_count()) or kind.is_float():
        return series.cast(narwhals.Float64).to_numpy()
    if (is_whole and not series.null_count()) or kind in (narwhals.Datetime, narwhals.Duration):
        array = series.to_numpy()
        if array.dtype != object:
            return array
    if kind.is_nested():
        return np.array(series.to_list())
    return np.fromiter(series.to_list(), object, len(series))


def zone_of(times: Any) -> datetime.tzinfo | None:
    if zone := getattr(getattr(times, "dtype", None), "tz", None):
        return zone if isinstance(zone, datetime.tzinfo) else None
    if isinstance(times, list | tuple):
        return getattr(times[0], "tzinfo", None) if times else None
    series = _series_of(times)
    name = None if series is None else getattr(series.dtype, "time_zone", None)
    if name and name[0] in "+-":
        return datetime.datetime.strptime(name, "%z").tzinfo
    return ZoneInfo(name) if name else None
