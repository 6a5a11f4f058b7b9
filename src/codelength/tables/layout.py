"""Where the data lies among a file's rows: its names, and what stands above and below it."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from codelength.errors import DataError, NoValues
from codelength.tables.cells import (
    Cell,
    Kind,
    Row,
    folded,
    infinite_side,
    is_missing,
    is_stray_mark,
    is_value,
    kind_of,
    mark_of,
    quoted,
    text_of,
    usual_kind,
)
from codelength.tables.spec import HEAD_ROWS, MAX_COLUMNS, Source
from codelength.tables.table import RowError

_MAX_FACTS = 15

_UNIT = re.compile(
    r"[(\[].*[)\]]|units?|[%°$€].?|[mµunk]?[smgwvaln]|h|d|cm|kwh|mwh|mw|[km]?pa|bar|psi|rpm|\w+/\w+"
    r"|(sec|second|min|minute|hr|hour|day|week|month|year|yr|cycle|mile|count|pc)s?|eur|usd",
    re.IGNORECASE,
)
TOTAL = r"((\S+ |sub-?)?totals?|total (\(.*\)|of .*|for .*)|summe|gesamt) ?:?"
_TOTAL_CELL = re.compile(TOTAL, re.IGNORECASE)
# Every such cell holds one of these, which are much quicker to look for.
TOTAL_WORDS = ("otal", "OTAL", "umme", "UMME", "esamt", "ESAMT")
_TOTAL_WORD = re.compile("|".join(TOTAL_WORDS))
_SUMMARY = rf"{TOTAL}|(total .*|sum|average|avg|mean|median|count|min|max|std|stdev|sd) ?:?"
_SHEET_ERROR = re.compile(r"#[A-Z/0]+[!?]?|#+")


@dataclass(frozen=True)
class Layout:
    names: list[str]
    start: int
    notes: list[str]


def filled(row: Row) -> list[Cell]:
    return [cell for cell in row if text_of(cell)]


def column_of(rows: list[Row], index: int) -> list[Cell]:
    return [row[index] for row in rows if index < len(row)]


def is_comment(row: Row) -> bool:
    first = text_of(row[0]) if row else ""
    return first[:1] == "#" and not _SHEET_ERROR.fullmatch(first) and not any(map(is_value, row))


def _is_prose(row: Row) -> bool:
    words = filled(row)
    return len(words) == 1 and bool(re.search(r": |^[#*`]|\S+ \S+ \w", text_of(words[0])))


def _is_units(row: Row, typed: dict[int, Kind]) -> bool:
    words = [text_of(row[i]) for i in typed if i < len(row) and kind_of(row[i])]
    if not words or any(map(is_value, row)) or any(map(infinite_side, words)):
        return False
    return len(words) > 1 or bool(_UNIT.fullmatch(words[0]))


def _gives_limit(row: Row) -> bool:
    """Whether the text in a row, such as -inf or <, only qualifies a value in it."""
    has_sign = any(infinite_side(cell) or is_stray_mark(cell) for cell in row)
    return has_sign and any(map(is_value, row))


def starts_data(row: Row) -> bool:
    """Whether a row holds a value. A column may well be named "No"."""
    return any(is_value(cell) and text_of(cell) != "No" for cell in row)


def _kind_in(cell: Cell, column: Kind) -> Kind | None:
    """A cell such as "No" or "5 min" is a value only above its like."""
    kind = kind_of(cell)
    alike = kind == column or (kind, column) == ("quantity", "duration")
    return "text" if kind in ("quantity", "truth") and not alike else kind


def _header(rows: list[Row], typed: dict[int, Kind], wanted: set[str]) -> int | None:
    """The index of the row of names: the fullest row of text that no data comes before."""
    best, best_score = None, (False, False, 0)
    facts = 0  # The width of lines such as "Exported, 2020-01-01" so far.
    for index, row in enumerate(rows):
        words = filled(row)
        if not words:
            continue
        named = bool(wanted & set(map(folded, words)))
        kinds = {_kind_in(row[i], typed[i]) for i in typed if i < len(row)} - {None}
        after_gap = index > 0 and not filled(rows[index - 1])
        if named and not is_value(words[0]) and best is None and len(words) > 2:
            return index
        if any(mark_of(word) and folded(word) in wanted for word in words):
            return index  # A name such as 65+.
        if kinds - {"text"} or (not named and _gives_limit(row)):
            if len(words) > 2 or is_value(words[0]) or index > _MAX_FACTS:
                break
            facts = len(words)
        elif (kinds or not typed) and (named or after_gap or len(words) > facts):
            score = (named, not _is_prose(row) and not is_comment(row), len(words))
            if score > best_score or (
                score == best_score and after_gap and row not in rows[:index]
            ):
                best, best_score = index, score
    return best


def find_layout(rows: list[Row], source: Source, wanted: set[str]) -> Layout:
    """The layout of a table from its first rows, given the plain names that were asked for."""
    solid = [row for row in rows if filled(row)]
    if not solid:
        raise NoValues("The file is empty.")
    width = max(map(len, solid))
    if width > MAX_COLUMNS:
        raise DataError(f"The file has more than {MAX_COLUMNS:,} columns. Put one value on a row.")
    lower = solid[len(solid) // 2 :][-20:]
    kinds = {i: usual_kind(column_of(lower, i)) for i in range(width)}
    typed: dict[int, Kind] = {i: kind for i, kind in kinds.items() if kind and kind != "text"}
    top = rows.index(solid[0])
    # pandas names an unnamed column 0, and its index nothing.
    from_pandas = solid[0][:2] == ["", "0"] and column_of(solid[1:3], 0) == ["0", "1"]
    if source.header is False:
        header = None
    else:
        header = top if source.header or from_pandas else _header(rows, typed, wanted)
    if header is None:
        doubtful = source.header is None and "text" in map(kind_of, solid[0])
        note = "The first row was read as data. If it holds the column names, give --header."
        top = next(at for at, row in enumerate(rows) if row) if width == 1 else top
        return Layout([str(i + 1) for i in range(width)], top, [note] * doubtful)

    notes = []
    if header > top:
        notes.append(
            f"Skipped the text above the column names, from {quoted(filled(solid[0])[0])}."
        )
    start = header + 1
    if start < len(rows) and _is_units(rows[start], typed):
        units = ", ".join(map(quoted, filled(rows[start])[:3]))
        notes.append(f"Skipped the row under the column names as units: {units}.")
        start += 1
    if start < len(rows) and re.fullmatch("[-=]{3,}", "".join(map(text_of, rows[start]))):
        start += 1
    names = [" ".join(text_of(cell).split()) for cell in rows[header]]
    names[0] = names[0].removeprefix("# ")
    body = [row for row in rows[start:] if filled(row)]
    if body and all(len(row) == len(names) + 1 for row in body) and _counts_rows(body):
        names.insert(0, "")  # R writes no name above its row names.
    return Layout(names, start, notes)


def _counts_rows(rows: list[Row]) -> bool:
    return all(text_of(row[0]) == str(i) and text_of(row[-1]) for i, row in enumerate(rows, 1))


def data_rows(
    rows: Iterable[tuple[int, Row]], width: int, source: Source
) -> Iterator[tuple[int, Row]]:
    """The numbered rows that count, at one width. A blank line is a lone column's empty cell."""
    for number, row in rows:
        first = next(filter(None, row), "")
        if isinstance(first, str):
            if (not row and width > 1) or ("#" in first and is_comment(row)):
                continue
            is_total = _TOTAL_WORD.search(first) and _TOTAL_CELL.fullmatch(first.strip())
            if is_total and source.footer_rows is None:
                raise RowError(
                    f"Row {number} ({quoted(first)}) looks like a total among the data. "
                    "Remove such rows, or give --footer-rows 0 if they are data."
                )
        if len(row) > width and (extra := filled(row[width:])):
            raise RowError(
                f"Row {number} has more cells than there are column names, from {quoted(extra[0])}."
                " Put quotes round cells that contain the delimiter, or give --delimiter."
            )
        yield number, row if len(row) >= width else row + [""] * (width - len(row))


def _is_closing(row: Row, above: list[Row]) -> bool:
    """Whether a last row is a total or a footnote."""
    words = filled(row)
    first = text_of(words[0]) if words else ""
    if re.fullmatch(_SUMMARY, first, re.IGNORECASE):
        # A label that recurs is a group's name.
        return not any(words[0] in other for other in above)
    # "about 12 hours" is a bad value, not a footnote.
    if len(words) > 1 or is_missing(first) or re.match(r"([a-zA-Z]+ )?[-+<>~$.]?\d", first):
        return False
    return not is_value(first) and (_is_prose(row) or (bool(above) and not filled(above[-1])))


def find_footer(rows: list[Row], source: Source) -> tuple[int, list[str]]:
    """Where the data ends before any totals, footnotes and blanks, with notes that say so."""
    # A lone column's empty cell is written as two quotes, and is data.
    solid = (
        at
        for at in reversed(range(len(rows)))
        if rows[at] == [""] or (filled(rows[at]) and not is_comment(rows[at]))
    )
    last = list(islice(solid, HEAD_ROWS + (source.footer_rows or 0)))
    closing: list[str] = []
    count = source.footer_rows
    if count is None:
        for index in last:
            if not _is_closing(rows[index], rows[max(index - HEAD_ROWS, 0) : index]):
                break
            closing.insert(0, text_of(filled(rows[index])[0]))
        if len(closing) == 1 and closing[0].lower() in ("min", "max"):
            closing = []  # Alone, these are more often names.
        count = len(closing)
    if count > len(last):
        raise DataError(f"--footer-rows can be at most {len(last)} for this file.")
    notes = [f"Skipped the closing row {quoted(c)} (--footer-rows 0 keeps it)." for c in closing]
    return last[count] + 1 if count < len(last) else 0, notes
