"""Write columns as CSV or Parquet."""

import csv
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np
import pyarrow as pa

from codelength.atomic import replacing
from codelength.errors import DataError
from codelength.tables.cells import number
from codelength.tables.spec import Array

Column = Sequence[object] | Array


def write_table(path: str | os.PathLike[str], columns: Mapping[str, Column]) -> None:
    """Write .csv, .tsv or .parquet, whole or not at all. None and NaN become empty cells."""
    suffix = Path(path).suffix.lower()
    if suffix not in (".csv", ".tsv", ".parquet"):
        raise DataError(f"Cannot write {path}: end its name with .csv, .tsv or .parquet.")
    with replacing(path) as draft:
        if suffix == ".parquet":
            _write_parquet(draft, columns)
            return
        with draft.open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file, delimiter="\t" if suffix == ".tsv" else ",")
            writer.writerow(map(_inert, columns))
            cells = (map(_inert, _plain(column)) for column in columns.values())
            writer.writerows(zip(*cells, strict=True))


def _plain(column: Column) -> list[object]:
    if isinstance(column, np.ndarray) and column.dtype.kind != "M":
        column = column.tolist()
    return [value if value == value else None for value in column]


def _inert(value: object) -> object:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    if isinstance(value, str) and value.lstrip().startswith(("=", "+", "-", "@")):
        return "'" + value if number(value, ".") is None else value
    return value


def _write_parquet(path: Path, columns: Mapping[str, Column]) -> None:
    from pyarrow import parquet

    arrays = {}
    for name, column in columns.items():
        is_typed = isinstance(column, np.ndarray) and column.dtype != object
        array = pa.array(column if is_typed else _plain(column), from_pandas=True)
        arrays[name] = array.cast(pa.float64()) if pa.types.is_null(array.type) else array
    parquet.write_table(pa.table(arrays), path)
