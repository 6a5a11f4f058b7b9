"""Files in, columns out."""

from codelength.tables.dating import read_series
from codelength.tables.following import follow_columns
from codelength.tables.spec import Columns, Request, Source
from codelength.tables.streaming import read_columns, stream_columns
from codelength.tables.writing import write_table

__all__ = [
    "Columns",
    "Request",
    "Source",
    "follow_columns",
    "read_columns",
    "read_series",
    "stream_columns",
    "write_table",
]
