"""Ages from the dates on which units entered service and failed."""

from datetime import date
from itertools import chain

import numpy as np

from codelength.data.events import in_unit, unit_named
from codelength.errors import DataError
from codelength.formatting import counted
from codelength.numerics.arrays import Bools, Floats
from codelength.tables.cells import EMPTY, Cell, folded, is_missing, quoted
from codelength.tables.dates import Dates
from codelength.tables.readers import BadCell, Reader
from codelength.tables.spec import Array, Request
from codelength.tables.table import Cells, distinct
from codelength.tables.view import View


def not_known(column: Cells, ends: Array, missing_words: frozenset[str]) -> Bools:
    """An end that is written as unknown may have come, so it is not taken for a running unit."""
    rows, found = np.flatnonzero(np.isnat(ends)), np.zeros(len(ends), bool)
    cells, codes = distinct(column.take(rows))
    vague = [is_missing(cell) and folded(cell) not in EMPTY | missing_words for cell in cells]
    found[rows] = np.array(vague, bool)[codes]
    return found


def date_readers(view: View, start: int, end: int) -> tuple[Reader, Reader]:
    """Either column may settle whether the day or the month comes first in both."""
    readers = view.reader(start, "date"), view.reader(end, "date")

    def both() -> "chain[Cell]":
        return chain(view.cells(start), view.cells(end))

    for reader in readers:
        if isinstance(reader, Dates):
            reader.look_ahead = both
    return readers


class Service:
    """Nothing after `as_of` is known yet, so that an old forecast can be made again."""

    def __init__(self, view: View, request: Request, starts: Reader) -> None:
        self.unit, self.as_of = unit_named(request.unit), None
        self._not_started = self._ended_later = self.without_mode = 0
        if (text := request.as_of) is None:
            return
        text = date.today().isoformat() if text.strip().lower() == "today" else text
        dates = Dates(view.source, [text])
        if isinstance(starts, Dates):
            starts.decide()
            dates.ways = starts.ways
        try:
            self.as_of = np.array([dates.read(text)], dates.dtype)[0]
        except BadCell:
            self.as_of = np.datetime64("NaT")
        if np.isnat(self.as_of):
            raise DataError(f"Cannot read --as-of {quoted(text)}. Write it as in 2026-12-31.")
        # A date with no time takes in the failures of its whole day.
        self._known_until = self.as_of + np.timedelta64(
            0 if ":" in text else 86400 * 10**6 - 1, "us"
        )

    def started(self, starts: Array) -> Bools:
        later = np.zeros(len(starts), bool) if self.as_of is None else starts > self._known_until
        self._not_started += int(later.sum())
        return ~later

    def ages(self, starts: Array, ends: Array) -> tuple[Floats, Bools]:
        """With whether each unit is still running."""
        running: Bools = np.isnat(ends)
        if self.as_of is not None:
            later = ends > self._known_until
            self._ended_later += int(later.sum())
            running = running | later
            ends = np.where(running, np.maximum(self.as_of, starts), ends)
        return in_unit(ends - starts, self.unit), running

    def notes(self) -> list[str]:
        counts = {
            "Left out {} that started after --as-of.": self._not_started,
            "Took {} that ended after --as-of as still running.": self._ended_later,
            "Took {} with an end but no mode as failed in another mode.": self.without_mode,
        }
        notes = [form.format(counted(count, "row")) for form, count in counts.items() if count]
        if self.as_of is not None and self.as_of > np.datetime64(date.today()) + 1:
            notes.append(
                "--as-of is in the future, so the running units count as older than they are."
            )
        return notes
