"""Lines of delimited text into cells. Arrow does all the parsing."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from codelength.errors import DataError
from codelength.tables.cells import Row, quoted
from codelength.tables.spec import MAX_COLUMNS, MAX_LINE

# The delimiter of a file that has one column, and the stand-in for those that Arrow does not take.
UNSPLIT = "\x1f"
# Python must not backtrack. Arrow's RE2 never does, and takes this without the possessive marks.
_QUOTED = '"(?:[^"]++|"")*+"'
_WORD = re.compile(rf"{_QUOTED}|[^ \t]+")


class Splitter:
    """A record is a row's text: a line, or several if a quoted cell holds line breaks."""

    def __init__(self, delimiter: str) -> None:
        self.given = delimiter
        self.delimiter = delimiter if delimiter.isascii() and delimiter != " " else UNSPLIT
        self.edge = edge = f"\\x{ord(self.delimiter):02x}"
        cell = rf' *+(?:{_QUOTED} *+|[^"{edge}\n ][^{edge}\n]*+)?+'
        self.record = rf"(?:{cell}(?:{edge}{cell})*+\n)"
        self._unfinished = rf"(?:{cell}{edge})*+ *+{_QUOTED[:-1]}"

    def standard(self, text: str) -> str:
        """With a delimiter that Arrow takes."""
        if self.given == " ":
            return "\n".join(UNSPLIT.join(_WORD.findall(line)) for line in text.split("\n"))
        return text.replace(self.given, self.delimiter)

    def end_of_records(self, text: str, most: int | None = None) -> int:
        """Where the last whole record ends in these lines, or else the first `most`."""
        if most is None:
            pattern = re.sub(r"(?<=[*+?])\+", "", f"^{self.record}*$")
            if '"' not in text or pc.match_substring_regex(_array(text), pattern)[0].as_py():
                return len(text)
        found = re.match(f"{self.record}{{0,{'' if most is None else most}}}+", text)
        return found.end() if found else 0

    def records(self, texts: Iterator[str]) -> Iterator[str]:
        """The lines again, in runs that end with a record."""
        rest = ""
        for text in texts:
            text = rest + self.standard(text)
            end = self.end_of_records(text)
            if end:
                yield text[:end]
            rest = text[end:]
            if rest and (len(rest) > MAX_LINE or not re.fullmatch(self._unfinished, rest)):
                break
        if rest:
            line = rest.partition("\n")[0].replace(UNSPLIT, self.given)
            raise DataError(
                f"The line {quoted(line)} cannot be split into cells. "
                "Look for a stray quotation mark in it."
            )

    def split(self, text: str, width: int, wanted: list[int]) -> tuple[list[Any], dict[int, Row]]:
        """The wanted columns of the rows of this width; and the other rows, by their place."""
        if '"' in text and (' "' in text or '" ' in text):
            text = re.sub(rf"(?<![^{self.edge}\n]) *+({_QUOTED}) *+", r"\1", text)
        with suppress(pa.ArrowInvalid):
            return self._parse(text, width, wanted, None), {}
        by_width: dict[int, dict[int, str]] = defaultdict(dict)

        def set_aside(row: Any) -> str:
            by_width[row.actual_columns][row.number - 1] = row.text + "\n"
            return "skip"

        columns, others = self._parse(text, width, wanted, set_aside), dict[int, Row]()
        if max(by_width) > MAX_COLUMNS:
            raise DataError(
                f"The file has more than {MAX_COLUMNS:,} columns. Put one value on a row."
            )
        for size, records in by_width.items():
            parts = self._parse("".join(records.values()), size, list(range(size)), None)
            rows = zip(*(part.to_pylist() for part in parts), strict=True)
            others |= {at: _row(row) for at, row in zip(records, rows, strict=True)}
        return columns, others

    def rows(self, text: str) -> list[Row]:
        """Every row, whatever its width. A blank line has no cells."""
        if not text:
            return []
        (lone,), others = self.split(text, 1, [0])
        cells = iter(lone.to_pylist())
        count = len(lone) + len(others)
        return [others[at] if at in others else _row((next(cells),)) for at in range(count)]

    def _parse(self, text: str, width: int, wanted: list[int], handler: object) -> list[Any]:
        data, names = _array(text).buffers()[2], [str(at) for at in range(width)]
        chosen = [names[at] for at in dict.fromkeys(wanted)]
        table = csv.read_csv(
            pa.BufferReader(data),
            csv.ReadOptions(column_names=names, use_threads=False, block_size=data.size + 1),
            csv.ParseOptions(
                delimiter=self.delimiter, ignore_empty_lines=False, invalid_row_handler=handler
            ),
            csv.ConvertOptions(
                check_utf8=False,
                column_types=dict.fromkeys(chosen, pa.string()),
                include_columns=chosen,
                null_values=[""],
                strings_can_be_null=True,
                quoted_strings_can_be_null=False,
            ),
        )
        return [table[names[at]].combine_chunks() for at in wanted]


def _array(text: str) -> Any:
    return pa.array([text], pa.string())


def _row(cells: tuple[str | None, ...]) -> Row:
    if len(cells) == 1 and (cells[0] is None or cells[0].isspace()):
        return []
    return [cell or "" for cell in cells]
