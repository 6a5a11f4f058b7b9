"""One sheet of a workbook."""

import zipfile
from collections.abc import Iterator
from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from codelength.errors import DataError
from codelength.tables.cells import Cell, Row, quoted
from codelength.tables.layout import filled, plain_name
from codelength.tables.spec import MAX_SHEET_CELLS, MAX_WORKBOOK_BYTES, Source
from codelength.tables.table import RowTable

_CURE = "Save the sheet as CSV."


def _cell(value: object) -> Cell:
    if isinstance(value, int | float) and not isinstance(value, bool):
        return float(value)
    return str(value)


def _check_size(path: Path) -> None:
    size = path.stat().st_size
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            size = sum(member.file_size for member in archive.infolist())
    if size > MAX_WORKBOOK_BYTES:
        limit = f"{MAX_WORKBOOK_BYTES // 10**6} MB"
        raise DataError(f"The workbook unpacks to more than the limit of {limit}. {_CURE}")


def _sheet(book: CalamineWorkbook, name: str | None) -> tuple[CalamineSheet, list[str]]:
    names = book.sheet_names
    choices = ", ".join(map(quoted, names))
    if name is not None:
        for keys in (map(plain_name, names), map(str, range(1, len(names) + 1))):
            if (found := dict(zip(keys, names, strict=True)).get(plain_name(name))) is not None:
                return book.get_sheet_by_name(found), []
        raise DataError(f"There is no sheet {quoted(name)}. Choose from {choices}.")
    shown = (s.name for s in book.sheets_metadata if s.visible == SheetVisibleEnum.Visible)
    for sheet in map(book.get_sheet_by_name, shown):
        if sheet.height > 1:
            note = f"Read the sheet {quoted(sheet.name)}; --sheet chooses from {choices}."
            return sheet, [note] * (len(names) > 1)
    raise DataError(f"No visible sheet holds a table. Give --sheet, one of {choices}.")


class SheetTable(RowTable):
    usual_mark = None

    def __init__(self, path: Path, source: Source, asked: set[str]) -> None:
        try:
            _check_size(path)
            with path.open("rb") as file:
                sheet, notes = _sheet(CalamineWorkbook.from_filelike(file), source.sheet)
        except (CalamineError, zipfile.BadZipFile, NotImplementedError, UnicodeError) as error:
            raise DataError(f"The file cannot be read as a workbook ({error}). {_CURE}") from None
        if sheet.height * sheet.width > MAX_SHEET_CELLS:
            raise DataError(f"The sheet has more than {MAX_SHEET_CELLS:,} cells. {_CURE}")
        self._rows: list[Row] = [[]] * (sheet.start or (0, 0))[0]
        for values in sheet.to_python():
            row = [_cell(value) for value in values]
            self._rows.append(row if filled(row) else [])
        super().__init__(source, asked)
        self.notes[:0] = notes

    def rows(self) -> Iterator[Row]:
        return iter(self._rows)
