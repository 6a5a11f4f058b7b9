"""Write columns as CSV or Parquet."""

import csv
import os
import tempfile
from collections.abc import Mapping, Sequence
from pathlib import Path

import numpy as np

from codelength.atomic import replacing
from codelength.errors import DataError
from codelength.tables.cells import number
from codelength.tables.spec import Array

Column = Sequence[object] | Array

_SQL_TYPES = {"b": "BOOLEAN", "i": "BIGINT", "u": "UBIGINT", "f": "DOUBLE", "M": "TIMESTAMP"}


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


def _sql_type(values: list[object]) -> str:
    present = [value for value in values if value is not None]
    if any(isinstance(value, str) for value in present):
        return "VARCHAR"
    return _SQL_TYPES.get(np.array(present).dtype.kind, "VARCHAR")


def _write_parquet(path: Path, columns: Mapping[str, Column]) -> None:
    # By way of text, because handing arrays to DuckDB imports pandas.
    from codelength.tables.bulk import connection, literal

    plain = [_plain(column) for column in columns.values()]
    types = ", ".join(
        f"{literal(n)}: '{_sql_type(v)}'" for n, v in zip(columns, plain, strict=True)
    )
    null = os.urandom(8).hex()
    with tempfile.TemporaryDirectory() as folder, connection("Cannot write the table") as database:
        text = Path(folder, "table.csv")
        with text.open("w", encoding="utf-8", newline="") as file:
            cells = ([null if value is None else value for value in column] for column in plain)
            csv.writer(file, quoting=csv.QUOTE_ALL).writerows(zip(*cells, strict=True))
        database.execute(
            f"COPY (FROM read_csv({literal(text)}, columns = {{{types}}}, header = false,"
            f" auto_detect = false, quote = '\"', escape = '\"', nullstr = '{null}'))"
            f" TO {literal(path)} (FORMAT parquet, USE_TMP_FILE false)"
        )
