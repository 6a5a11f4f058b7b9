"""A table of delimited text."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import suppress
from itertools import chain, islice
from typing import Any

import numpy as np

from codelength.errors import DataError
from codelength.numerics.parallel import as_they_come
from codelength.tables.cells import Row, is_value
from codelength.tables.decoding import Texts, ignore, lines_of
from codelength.tables.delimiter import SEP_LINE, find_delimiter
from codelength.tables.layout import (
    TOTAL,
    TOTAL_WORDS,
    data_rows,
    filled,
    find_footer,
    find_layout,
    starts_data,
)
from codelength.tables.spec import HEAD_ROWS, Source
from codelength.tables.splitting import Splitter
from codelength.tables.table import Block, RowError, Table, until_fault

# Enough for a footer, and for the rows above it that it is compared with.
FOOTER_LINES = 2 * HEAD_ROWS
Split = tuple[list[Any], dict[int, Row]]


class TextTable(Table):
    def __init__(self, texts: Texts, source: Source, asked: set[str], live: bool = False) -> None:
        self.texts, self.source, self.live = texts, source, live
        lines = islice(lines_of(texts(ignore)), source.skip_rows + HEAD_ROWS)
        top = _up_to_a_value(lines, source) if live else list(lines)
        self.splitter = Splitter(delimiter := find_delimiter(top, source))
        self.usual_mark = None if delimiter in ";\t" else "."
        rows = self.splitter.rows(self.splitter.standard("".join(top)))
        if top and SEP_LINE.fullmatch(top[0]):
            rows[0] = []
        # A lone line of numbers, as from `echo 3 5 8`, is a column.
        is_lone = len(top) == 1 and source.header is None and not (asked or live)
        if is_lone and len(cells := filled(rows[0])) > 2 and all(map(is_value, cells)):
            rows = [[cell] for cell in cells]
            self.texts = lambda _: iter(["".join(f'"{cell}"\n' for cell in cells)])
        try:
            layout = find_layout(rows[source.skip_rows :], source, asked)
        except DataError:
            list(self.splitter.records(iter(top)))  # a stray quote is the likelier cause
            raise
        self.names, self.notes = layout.names, layout.notes
        self.start = source.skip_rows + layout.start
        # Some programs end each row with a delimiter, and some leave out empty last cells.
        widths = Counter(len(row) for row in rows[self.start :] if row)
        self.width = max(widths, key=widths.__getitem__, default=len(self.names))

    def blocks(self, wanted: list[int], done: Callable[[float], None]) -> Iterator[Block]:
        number = self.start + 1

        def split(run: tuple[str, bool]) -> tuple[str, bool, Split | None]:
            return *run, None if run[1] else self._in_columns(run[0], wanted)

        runs = self._runs(done)
        for text, is_last, parts in map(split, runs) if self.live else as_they_come(split, runs, 8):
            if parts and (block := self._regular(parts, number, wanted)):
                number += len(parts[0][0]) + len(parts[1])
                yield block
                continue
            rows = self.splitter.rows(text)
            if is_last:
                rows = self._without_footer(rows)
            yield from until_fault(self._data(enumerate(rows, number)), wanted, True)
            number += len(rows)

    def _runs(self, done: Callable[[float], None]) -> Iterator[tuple[str, bool]]:
        """Runs of records under the names, and whether each is the last, which has any footer."""
        texts = self._below_names(self.splitter.records(self.texts(done)))
        if self.live:
            yield from ((text, False) for text in texts)
            return
        held, blank = "", self.splitter.delimiter + "\n "
        keep = FOOTER_LINES + 2 * (self.source.footer_rows or 0)
        long = re.compile(rf"(?:.*+\n){{{keep}}}[{self.splitter.edge}\s]*+\S")
        for text in texts:
            if held and long.match(text):
                yield held, False
                held = ""
            held += text
        body, *closing = held.rstrip(blank).rsplit("\n", keep)
        end = self.splitter.end_of_records(body + "\n") if len(closing) == keep else 0
        if end:
            yield held[:end], False
        yield held[end:], True

    def _below_names(self, texts: Iterator[str]) -> Iterator[str]:
        above = self.start
        for text in texts:
            end = self.splitter.end_of_records(text, above)
            above -= len(self.splitter.rows(text[:end]))
            if end < len(text):
                return chain([text[end:]], texts)
        return texts

    def _without_footer(self, rows: list[Row]) -> list[Row]:
        end, closing = find_footer(rows, self.source)
        self.notes += [note for note in closing if note not in self.notes]
        self.may_end_in_total = self.source.footer_rows is None and not closing
        return rows[:end]

    def _data(self, rows: Iterator[tuple[int, Row]]) -> Iterator[tuple[int, Row]]:
        return data_rows(rows, len(self.names), self.source)

    def _in_columns(self, text: str, wanted: list[int]) -> Split | None:
        """None if rows of the usual width need a look of their own."""
        if max(wanted) >= self.width or self._may_have_remarks(text):
            return None
        spare = list(range(len(self.names), self.width))
        columns, others = self.splitter.split(text, self.width, wanted + spare)
        if any(column.null_count < len(column) for column in columns[len(wanted) :]):
            return None
        columns = columns[: len(wanted)]
        if len(self.names) > 1 and columns[0].null_count and "\n\n" in "\n" + text:
            # Arrow gives a blank line as a row of empty cells.
            lines = text.split("\n")[:-1]
            if len(lines) != len(columns[0]) + len(others):
                return None
            kept = np.array([bool(line) for at, line in enumerate(lines) if at not in others])
            others |= {at: [] for at, line in enumerate(lines) if not line}
            columns = [column.filter(kept) for column in columns]
        return columns, others

    def _may_have_remarks(self, text: str) -> bool:
        """Whether a line starts as a comment or a total does."""
        if "#" in text and re.search(r'\n[ "]*#(?!N/A)', "\n" + text):
            return True
        # A search for one letter is thirty times quicker, and mostly fails among numbers.
        if not any(word[0] in text and word[1] in text and word in text for word in TOTAL_WORDS):
            return False
        edge = self.splitter.edge
        return bool(re.search(rf'\n[{edge}" ]*+({TOTAL})[" ]*[{edge}\n]', "\n" + text, re.I))

    def _regular(self, parts: Split, first: int, wanted: list[int]) -> Block | None:
        columns, others = parts
        numbers = np.arange(first, first + len(columns[0]) + len(others))
        if not others:
            return Block(numbers, columns)
        with suppress(RowError):
            rows = list(self._data((first + at, row) for at, row in others.items()))
            usual = Block(np.delete(numbers, list(others)), columns)
            block = Block.joined([usual, Block.of_rows(rows, wanted, True)])
            return block.take(np.argsort(block.rows, kind="stable"))
        return None


def _up_to_a_value(lines: Iterator[str], source: Source) -> list[str]:
    """A pipe's layout cannot wait for more."""
    top: list[str] = []
    for line in lines:
        top.append(line)
        splitter = Splitter(find_delimiter(top, source))
        rows = splitter.rows(splitter.standard("".join(top)))[source.skip_rows :]
        if len(rows) > bool(source.header) and starts_data(rows[-1]):
            break
    return top
