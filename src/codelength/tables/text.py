"""Delimited text: finding the delimiter and splitting lines."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import IO, cast

from codelength.errors import DataError
from codelength.tables.cells import Row, is_missing, is_value, kind_of, text_of, unmarked
from codelength.tables.layout import HEAD_ROWS, TOTAL, TOTAL_WORDS, filled, is_total
from codelength.tables.spec import MAX_LINE, Source
from codelength.tables.table import Cells, RowTable, Wanted, is_data

# Below this size, reading in Python takes less time than starting DuckDB.
BULK_BYTES = 400_000
# The delimiter of a file that has one column.
UNSPLIT = "\x1f"

_TAIL_BYTES = 32_768
_SEP_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def lines_of(stream: IO[str]) -> Iterator[str]:
    cure = "Save it as UTF-8, or give its encoding, as in --encoding cp1252 or --encoding utf-16."
    try:
        while line := stream.readline(MAX_LINE + 1):
            if len(line) > MAX_LINE:
                raise DataError(f"A line is longer than the limit of {MAX_LINE:,} characters.")
            if "\0" in line:
                raise DataError(f"The file holds a NUL character, so it is not plain text. {cure}")
            yield line.lstrip("\ufeff").rstrip(" \r\n") + "\n"
    except UnicodeError:
        raise DataError(f"The file is not text in the expected encoding. {cure}") from None


def decoded(stream: IO[bytes], source: Source) -> IO[str]:
    try:
        return io.TextIOWrapper(stream, source.encoding)
    except LookupError:
        raise DataError(f"There is no encoding {source.encoding!r}. Try cp1252.") from None


def split(lines: Iterable[str], delimiter: str, strict: bool = True) -> Iterator[Row]:
    if delimiter == " ":
        lines = (line.replace("\t", " ") for line in lines)
    lines = ("\n" if line[:4].lower() == "sep=" else line for line in lines)
    reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=True, strict=strict)
    try:
        yield from cast(Iterator[Row], reader)
    except csv.Error as error:
        raise DataError(
            f"Line {reader.line_num} cannot be split into cells ({error}). "
            "Look for a stray quotation mark on or before it."
        ) from None


def find_delimiter(lines: list[str], source: Source) -> str:
    if source.delimiter is not None:
        given = {"tab": "\t", "\\t": "\t", "space": " "}.get(source.delimiter, source.delimiter)
        if len(given) != 1 or given in '"\r\n':
            raise DataError(f"--delimiter takes one character, tab or space, not {given!r}.")
        return given
    if lines and (declared := _SEP_LINE.fullmatch(lines[0])) and declared[1] != '"':
        return declared[1]
    lines = [line for line in lines[source.skip_rows :] if line.strip() and line[0] != "#"]
    shares = {mark: _share(lines, mark) for mark in "\t;|,"}
    if shares[","] and _has_values(lines, ","):
        # A mark that frees no value, where commas do, is only part of some text.
        shares = {mark: share * _has_values(lines, mark) for mark, share in shares.items()}
    best = max(shares, key=lambda mark: shares[mark])
    # Commas also occur inside cells, so any other mark that splits most lines comes first.
    best = next((mark for mark in "\t;|" if shares[mark] >= 0.75 * shares[best] > 0), best)
    if shares[best]:
        return UNSPLIT if best == "," and _is_one_column(lines, source) else best
    lower = lines[len(lines) // 2 :]
    spaced = [line for line in lower if kind_of(line) == "text" and is_value(line.split()[-1])]
    # "100 200" is two cells, not thousands, if every line has as many parts as the first.
    parts = {len(text_of(unmarked(line)).split(" ")) for line in lines}
    is_even = len(parts) == 1 and parts != {1} and kind_of(lines[-1]) == "number"
    return " " if is_even or 2 * len(spaced) > len(lower) else UNSPLIT


def _has_values(lines: list[str], mark: str) -> bool:
    return any(is_value(cell) for row in split(lines, mark, strict=False) for cell in row)


def _share(lines: list[str], mark: str) -> int:
    """How many lines the mark splits, if it splits at least half of them."""
    widths = Counter(len(row) > 1 for row in split(lines, mark, strict=False))
    return widths[True] if widths[True] >= widths[False] or mark in lines[-1] + lines[0] else 0


def _is_one_column(lines: list[str], source: Source) -> bool:
    """Whether the commas are those of lone values such as 1,5."""
    whole = [is_value(line.strip().strip('"')) or is_missing(line) for line in lines]
    if 2 * sum(whole) < len(lines):
        return False
    above, below = lines[: whole.index(True)], lines[whole.index(True) :]
    if above:
        return len(next(split(above[-1:], ",", strict=False))) == 1
    return source.decimal == "," or not all("," in line for line in below)


def usual_mark(delimiter: str) -> str | None:
    return None if delimiter in ";\t" else "."


class TextTable(RowTable):
    bulk_rows: int | None = None
    """How many rows DuckDB read, once it has."""

    def __init__(self, path: Path, source: Source, asked: set[str]) -> None:
        self.path, self.source, self.size = path, source, path.stat().st_size
        with path.open("rb") as file, decoded(file, source) as text:
            top = list(islice(lines_of(text), source.skip_rows + HEAD_ROWS))
        self.delimiter = find_delimiter(top, source)
        self.usual_mark = usual_mark(self.delimiter)
        self.in_bulk = (
            self.size > BULK_BYTES
            and source.encoding.lower() in ("utf-8", "utf8")
            and self.delimiter != " "
            and len(top) > 1
        )
        # A lone line of numbers, as from `echo 3 5 8`, is a column.
        self.lone: Row = []
        if len(top) == 1 and source.header is None and not asked:
            row = filled(next(split(top, self.delimiter)))
            self.lone = row if len(row) > 2 and all(map(is_value, row)) else []
        super().__init__(source, asked)
        # DuckDB skips lines, not rows, so a name with a line break in it would put it out of step.
        self.in_bulk &= not any(line.count('"') % 2 for line in top[: self.start])

    def rows(self) -> Iterator[Row]:
        if self.lone:
            yield from ([cell] for cell in self.lone)
            return
        with self.path.open("rb") as file, decoded(file, self.source) as text:
            yield from split(lines_of(text), self.delimiter)

    def _is_regular(self, text: str) -> bool:
        """Whether DuckDB sees the same rows: no comments, lines of spaces or spaced quotes."""
        return not re.search(rf'^"?#|^ +\r?$|{re.escape(self.delimiter)} +"', text, re.MULTILINE)

    def tail(self) -> list[Row]:
        if self.in_bulk:
            with self.path.open("rb") as file:
                file.seek(max(0, self.size - _TAIL_BYTES))
                end = file.read().decode(errors="replace").partition("\n")[2]
            self.in_bulk = bool(end.strip(self.delimiter + "\r\n")) and self._is_regular(end)
        if not self.in_bulk:
            return super().tail()
        rows = split(io.StringIO(end, None), self.delimiter, strict=False)
        return [row for row in rows if is_data(row, len(self.names))]

    def row_number(self, position: int) -> int:
        return self.start + position + 1 if self._row_a_line() else super().row_number(position)

    def _row_a_line(self) -> bool:
        """Whether DuckDB found a row on every line, so that no pass need number them."""
        return self.bulk_rows is not None and self._line_count == self.start + self.bulk_rows

    @cached_property
    def _line_count(self) -> int:
        count, end = 0, b""
        with self.path.open("rb") as file:
            while chunk := file.read(1 << 18):
                count, end = count + chunk.count(b"\n"), chunk[-1:]
        return count + (end != b"\n")

    def _may_have_subtotals(self) -> bool:
        """DuckDB skips the column that would show them, so the bytes are searched."""
        edge = re.escape(self.delimiter)
        row = re.compile(rf'^[{edge}" ]*({TOTAL})[" ]*({edge}|\r?$)'.encode(), re.I | re.M)
        words, found = [word.encode() for word in TOTAL_WORDS], 0
        with self.path.open("rb") as file:
            for _ in range(self.start):
                file.readline(MAX_LINE)
            while chunk := file.read(1 << 18) + file.readline(MAX_LINE):
                # A search for one letter is thirty times quicker, and mostly fails among numbers.
                if any(word[0] in chunk and word[1] in chunk and word in chunk for word in words):
                    found += len(row.findall(chunk))
        return found > 0 and found > sum(map(is_total, self.tail()[::-1][: self.footer]))

    def blocks(self, wanted: Wanted) -> Iterator[list[Cells]]:
        block = None
        if self.in_bulk and not (self.minds_totals and self._may_have_subtotals()):
            from codelength.tables.bulk_text import TextFile, text_blocks

            file = TextFile(self.path, self.delimiter, len(self.names), self.start, self.footer)
            for count, block in text_blocks(file, wanted, self.progress):
                self.bulk_rows = count
                yield block
        if block is None:
            yield from super().blocks(wanted)
