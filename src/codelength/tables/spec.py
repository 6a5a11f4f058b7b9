"""What to read, how to read it, and what comes back."""

from dataclasses import dataclass, field
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from codelength.data.groups import Groups

# A column of any dtype.
Array = NDArray[Any]

# The first rows, from which the layout and each column's kind are told.
HEAD_ROWS = 200
BLOCK_ROWS = 1 << 20
PIECE_ROWS = 8 * BLOCK_ROWS
MAX_LINE = 1_000_000
MAX_COLUMNS = 16_384
MAX_WORKBOOK_BYTES = 250_000_000
MAX_SHEET_CELLS = 10_000_000


@dataclass(frozen=True)
class Source:
    """How to read a file. What is left as None is worked out from the file."""

    sheet: str | None = None
    decimal: Literal[".", ","] | None = None
    date_order: Literal["dmy", "mdy", "ymd"] | None = None
    delimiter: str | None = None
    encoding: str = "utf-8"
    header: bool | None = None
    time_zone: str | None = None
    skip_rows: int = 0
    footer_rows: int | None = None
    durations: Literal["h:mm", "m:ss"] | None = None
    missing_words: tuple[str, ...] = ()
    where: tuple[str, ...] = ()
    exact_labels: bool = False
    growing: bool = False
    """Whether a last line with no line break is still being written, and so is left out."""


@dataclass(frozen=True)
class Request:
    """The columns to read, by name, and what to do with a row whose value is missing."""

    column: str | None = None
    censored: str | None = None
    event: str | None = None
    """A column of flags, or COLUMN=MODE."""
    weights: str | None = None
    by: str | None = None
    time: str | None = None
    upper: str | None = None
    below: str | None = None
    entry: str | None = None
    exposure: str | None = None
    trials: str | None = None
    covariates: tuple[str, ...] = ()
    start: str | None = None
    """With `end`, dates that give each unit's age, in place of a `column` of values."""
    end: str | None = None
    as_of: str | None = None
    """The date at which a unit with no end was still running."""
    unit: str | None = None
    """The unit to convert the values to, if they have one."""
    missing: Literal["skip", "keep"] = "skip"
    marks: bool = True
    """Whether a value may be only a limit, such as <5 or 1000+."""


@dataclass(frozen=True)
class Columns:
    """The requested columns of some rows, as arrays of one length.

    `values` are floats, or dates. In a stream, `by_labels` holds every label so far, so that a code
    means the same in all blocks, while `skipped` and `notes` belong to this block alone.

    `upper` and `entry` have the unit of `values`, and an open end is NaN. `censored` and
    `below` are None unless their column was requested or one of these rows has such a mark.
    """

    name: str
    values: Array
    rows: NDArray[np.int64]
    """The number that a spreadsheet gives to each row."""
    unit: str | None = None
    mode: str | None = None
    """The way of failing that counts, if the others are censored."""
    file: str | None = None
    """The file's name, if it is one of several."""
    censored: NDArray[np.bool_] | None = None
    below: NDArray[np.bool_] | None = None
    removed: NDArray[np.bool_] | None = None
    """Censored, and yet out of service: it failed in another way, or ended without failing."""
    upper: Array | None = None
    entry: Array | None = None
    weights: NDArray[np.float64] | None = None
    exposure: Array | None = None
    trials: Array | None = None
    by_codes: NDArray[np.int64] | None = None
    by_labels: list[str] | None = None
    times: Array | None = None
    covariates: dict[str, Array | Groups] = field(default_factory=dict)
    """Numbers or labels, by the names that were asked for."""
    skipped: int = 0
    """The rows with no value, each counted by its weight."""
    notes: tuple[str, ...] = ()

    def place(self, index: int) -> str:
        """Where `values[index]` stands, as a spreadsheet numbers it: "row 17"."""
        return f"row {self.rows[index]}" + (f" of {self.file}" if self.file else "")
