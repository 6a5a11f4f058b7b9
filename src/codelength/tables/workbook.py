"""One sheet of a workbook."""

import datetime
import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, nullcontext, suppress
from itertools import chain
from pathlib import Path
from typing import IO, Any
from xml.etree import ElementTree

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from codelength.errors import DataError
from codelength.tables.cells import Cell, Row, folded, is_value, quoted, text_of
from codelength.tables.layout import data_rows, find_footer, find_layout
from codelength.tables.spec import HEAD_ROWS, MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, Source
from codelength.tables.table import Block, Table

_CURE = "Save the sheet as CSV."
# From each date on, the day from which a sheet counts. Excel takes 1900 for a leap year.
_EPOCHS = (
    (datetime.datetime(1904, 1, 1), datetime.datetime(1904, 1, 1)),
    (datetime.datetime(1900, 3, 1), datetime.datetime(1899, 12, 30)),
    (datetime.datetime.min, datetime.datetime(1899, 12, 31)),
)
_DAMAGE = (CalamineError, zipfile.BadZipFile, ElementTree.ParseError, RuntimeError, UnicodeError)


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    if isinstance(value, datetime.timedelta):
        return (
            f"PT{value.total_seconds():.6f}S" if value.days >= 0 else f"{value.total_seconds()} s"
        )
    return str(value)


def _area(references: Iterable[tuple[bytes, bytes]]) -> int:
    """The cells in the rectangle from A1 that holds references such as (b"AB", b"12")."""
    columns, height = {b"A"}, 0
    for letters, digits in references:
        columns.add(letters)
        height = max(height, int(digits))
    return height * max(sum((c - 64) * 26**i for i, c in enumerate(x[::-1])) for x in columns)


def _is_too_wide(part: IO[bytes]) -> bool:
    """Calamine allocates a sheet's whole rectangle, so one stray cell could exhaust memory."""
    start = part.read(4096)
    declared = re.findall(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', start)
    if declared and _area(declared) <= MAX_SHEET_CELLS:
        return False
    # Formatting alone can stretch the declared size, so look at the cells that hold something.
    chunks = chain([start], iter(lambda: part.read(1 << 22), b""))
    used = re.compile(rb'c r="([A-Z]{1,3})(\d{1,9})"[^>/]{0,99}>')
    return _area(found for chunk in chunks for found in used.findall(chunk)) > MAX_SHEET_CELLS


def _check_size(path: Path) -> None:
    limit = f"{MAX_WORKBOOK_BYTES // 10**6} MB"
    too_large = DataError(f"The workbook unpacks to more than the limit of {limit}. {_CURE}")
    if path.stat().st_size > MAX_WORKBOOK_BYTES:
        raise too_large
    if not zipfile.is_zipfile(path):
        return
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_WORKBOOK_BYTES:
            raise too_large


@contextmanager
def _sheet_xml(path: Path, sheet: str) -> Iterator[IO[bytes]]:
    """Empty for a format other than xlsx."""
    with zipfile.ZipFile(path) if zipfile.is_zipfile(path) else nullcontext() as archive:
        if archive is None or "xl/workbook.xml" not in archive.namelist():
            yield io.BytesIO()
            return
        book = ElementTree.fromstring(archive.read("xl/workbook.xml"))
        links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
        entry = next(each for each in book.iterfind(".//{*}sheet") if each.get("name") == sheet)
        key = next(value for name, value in entry.items() if name.endswith("}id"))
        target = next(link.attrib["Target"] for link in links if link.get("Id") == key)
        with archive.open(posixpath.join("/xl", target).lstrip("/")) as part:
            yield part


def _sheet(path: Path, book: CalamineWorkbook, name: str | None) -> tuple[CalamineSheet, list[str]]:
    def load(name: str) -> CalamineSheet:
        with _sheet_xml(path, name) as part:
            if _is_too_wide(part):
                raise DataError(
                    f"The sheet {quoted(name)} spans more than the limit of {MAX_SHEET_CELLS:,} "
                    f"cells. Delete any stray cell far from the table. {_CURE}"
                )
        with suppress(CalamineError):  # only some formats record merges
            return book.get_sheet_by_name(name, load_merged_cells=True)
        return book.get_sheet_by_name(name, load_merged_cells=False)

    names = book.sheet_names
    choices = ", ".join(map(quoted, names))
    if name is not None:
        for keys in (map(folded, names), map(str, range(1, len(names) + 1))):
            if (found := dict(zip(keys, names, strict=True)).get(folded(name))) is not None:
                return load(found), []
        raise DataError(f"There is no sheet {quoted(name)}. Choose from {choices}.")
    shown = (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
    for sheet in map(load, shown):
        if any(is_value(_cell(v)) for row in _values(path, sheet, HEAD_ROWS) for v in row):
            note = f"Read the sheet {quoted(sheet.name)}; --sheet chooses from {choices}."
            return sheet, [note] * (len(names) > 1)
    raise DataError(f"No visible sheet holds numbers or dates. Give --sheet, one of {choices}.")


def _values(path: Path, sheet: CalamineSheet, most: int | None = None) -> list[Any]:
    try:
        return sheet.to_python(nrows=most)
    except OverflowError:
        number = 1
        with suppress(OverflowError):
            for _ in sheet.iter_rows():
                number += 1
        with _sheet_xml(path, sheet.name) as part:
            cells = re.findall(
                rf'r="([A-Z]+{number})"[^>]*>(?:<f.*?)?<v>-?([\d.E+]+)<'.encode(), part.read()
            )
        name, _ = max(cells, key=lambda cell: float(cell[1]), default=(b"in row %d" % number, 0))
        raise DataError(
            f"The cell {name.decode()} of the sheet {quoted(sheet.name)} is formatted as a "
            "duration, but is too large for one. Correct it, or format it as a number."
        ) from None


def _restore_durations(rows: list[Any]) -> None:
    """Under a format such as h:mm, a day or more arrives as a date just after the sheet's epoch."""
    for at in range(len(rows[0]) if rows else 0):
        dated = [row for row in rows if isinstance(row[at], datetime.date)]
        if dated and all(row[at].year in (1899, 1900, 1904) for row in dated):
            for row in dated:
                when = datetime.datetime.fromisoformat(row[at].isoformat())
                row[at] = when - next(epoch for first, epoch in _EPOCHS if when >= first)


def _cells(path: Path, sheet: CalamineSheet) -> list[list[Cell]]:
    """Below the header, a cell that is merged downwards holds for each of its rows."""
    rows = _values(path, sheet)
    _restore_durations(rows)
    for row in rows:
        if not {float, str}.issuperset(map(type, row)):
            row[:] = map(_cell, row)
    top, left = sheet.start or (0, 0)
    first_data = next((at for at, row in enumerate(rows) if any(map(is_value, row))), 0)
    with suppress(CalamineError):  # only some formats record merges
        for (start, column), (end, last_column) in sheet.merged_cell_ranges:
            if (
                column == last_column
                and start - top >= first_data
                and 0 <= column - left < sheet.width
            ):
                for row in rows[start - top + 1 : end - top + 1]:
                    row[column - left] = rows[start - top][column - left]
    return rows


class SheetTable(Table):
    usual_mark = None

    def __init__(self, path: Path, source: Source, asked: set[str]) -> None:
        try:
            _check_size(path)
            with path.open("rb") as file:
                sheet, notes = _sheet(path, CalamineWorkbook.from_filelike(file), source.sheet)
        except (*_DAMAGE, KeyError, StopIteration) as error:
            raise DataError(f"The file cannot be read as a workbook ({error}). {_CURE}") from None
        rows: list[Row] = [[]] * (sheet.start or (0, 0))[0]
        rows += [row if any(map(text_of, row)) else [] for row in _cells(path, sheet)]
        layout = find_layout(rows[source.skip_rows :][:HEAD_ROWS], source, asked)
        start = source.skip_rows + layout.start
        end, closing = find_footer(rows[start:], source)
        self.names, self.notes = layout.names, notes + layout.notes + closing
        self.may_end_in_total = source.footer_rows is None and not closing
        self.rows = list(
            data_rows(enumerate(rows[start:][:end], start + 1), len(self.names), source)
        )

    def blocks(self, wanted: list[int], done: Callable[[float], None]) -> Iterator[Block]:
        yield Block.of_rows(self.rows, wanted, False)
