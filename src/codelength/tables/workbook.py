"""One sheet of a workbook."""

import fnmatch
import re
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from typing import IO, Any

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from codelength.errors import DataError
from codelength.tables.cells import Cell, Row, is_value, quoted, text_of
from codelength.tables.layout import HEAD_ROWS, plain_name
from codelength.tables.spec import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, Source
from codelength.tables.table import RowTable

_CURE = "Save the sheet as CSV."


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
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
        for name in fnmatch.filter(archive.namelist(), "xl/worksheets/*.xml"):
            with archive.open(name) as part:
                if _is_too_wide(part):
                    raise DataError(
                        f"A sheet spans more than the limit of {MAX_SHEET_CELLS:,} cells. "
                        f"Delete any stray cell far from the table. {_CURE}"
                    )


def _sheet(book: CalamineWorkbook, name: str | None) -> tuple[CalamineSheet, list[str]]:
    load = partial(book.get_sheet_by_name, load_merged_cells=True)
    names = book.sheet_names
    choices = ", ".join(map(quoted, names))
    if name is not None:
        for keys in (map(plain_name, names), map(str, range(1, len(names) + 1))):
            if (found := dict(zip(keys, names, strict=True)).get(plain_name(name))) is not None:
                return load(found), []
        raise DataError(f"There is no sheet {quoted(name)}. Choose from {choices}.")
    shown = (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
    for sheet in map(load, shown):
        if any(is_value(_cell(v)) for row in sheet.to_python(nrows=HEAD_ROWS) for v in row):
            note = f"Read the sheet {quoted(sheet.name)}; --sheet chooses from {choices}."
            return sheet, [note] * (len(names) > 1)
    raise DataError(f"No visible sheet holds numbers or dates. Give --sheet, one of {choices}.")


def _cells(sheet: CalamineSheet) -> list[list[Cell]]:
    """Below the header, a cell that is merged downwards holds for each of its rows."""
    rows: list[Any] = sheet.to_python()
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


class SheetTable(RowTable):
    usual_mark = None

    def __init__(self, path: Path, source: Source, asked: set[str]) -> None:
        try:
            _check_size(path)
            with path.open("rb") as file:
                sheet, notes = _sheet(CalamineWorkbook.from_filelike(file), source.sheet)
        except (CalamineError, zipfile.BadZipFile, RuntimeError, UnicodeError) as error:
            raise DataError(f"The file cannot be read as a workbook ({error}). {_CURE}") from None
        self._rows: list[Row] = [[]] * (sheet.start or (0, 0))[0]
        for row in _cells(sheet):
            self._rows.append(row if any(map(text_of, row)) else [])
        super().__init__(source, asked)
        self.notes[:0] = notes

    def rows(self) -> Iterator[Row]:
        return iter(self._rows)
