"""Which character separates the cells."""

import re
from collections import Counter

from codelength.errors import DataError
from codelength.tables.cells import Row, is_missing, is_value, kind_of, text_of, unmarked
from codelength.tables.spec import Source
from codelength.tables.splitting import UNSPLIT, Splitter

SEP_LINE = re.compile(r'"?sep=(.)"?\s*', re.IGNORECASE)


def find_delimiter(lines: list[str], source: Source) -> str:
    if source.delimiter is not None:
        given = {"tab": "\t", "\\t": "\t", "space": " "}.get(source.delimiter, source.delimiter)
        if len(given) != 1 or given in '"\r\n':
            raise DataError(f"--delimiter takes one character, tab or space, not {given!r}.")
        return given
    if lines and (declared := SEP_LINE.fullmatch(lines[0])) and declared[1] != '"':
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
    return any(is_value(cell) for row in _rows(lines, mark) for cell in row)


def _share(lines: list[str], mark: str) -> int:
    """How many lines the mark splits, if it splits at least half of them."""
    widths = Counter(len(row) > 1 for row in _rows(lines, mark))
    return widths[True] if widths[True] >= widths[False] or mark in lines[-1] + lines[0] else 0


def _is_one_column(lines: list[str], source: Source) -> bool:
    """Whether the commas are those of lone values such as 1,5."""
    whole = [is_value(line.strip().strip('"')) or is_missing(line) for line in lines]
    if 2 * sum(whole) < len(lines):
        return False
    above, below = lines[: whole.index(True)], lines[whole.index(True) :]
    if above:
        return len(_rows(above[-1:], ",")[0]) == 1
    return source.decimal == "," or not all("," in line for line in below)


def _rows(lines: list[str], mark: str) -> list[Row]:
    text = "".join(lines)
    return Splitter(mark).rows(text) if mark in text else [[line] for line in lines]
