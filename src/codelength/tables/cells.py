"""What the text of one cell means. Each parser returns None for text that it cannot read."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from datetime import datetime, timedelta
from typing import Literal, NamedTuple

# A workbook's numbers arrive as floats, so that no decimal mark can apply to them.
Cell = str | float
Row = list[Cell]
Kind = Literal["number", "date", "duration", "text"]
# The side of a limit on which a value lies, and the sign of the infinity on that side.
BELOW, ABOVE = -1, 1

_MISSING = {"", "na", "n/a", "n.a.", "#n/a", "<na>", "nan", "nat", "null", "none", "\\n"}
_MISSING |= {"-", "--", "–", "—", ".", "?"}
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
        rf"|[-+]?[1-9]\d{{0,2}}(?P<gap>[{other} '’\xa0\u202f\u2009])"
        rf"(?:(?:\d{{3}}(?P=gap))*|(?:\d\d,)+)\d{{3}}(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}
_CURRENCY = re.compile(r"^(-?)[$€£¥]\s?|\s?[€%]$")
_ISO = re.compile(r"\d{4}-\d\d-\d\d(?:[T ]\d\d:\d\d.*)?")
_DATE = re.compile(
    r"(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?"
    r"(\d{1,4}|[a-z]{3,9})(?:st|nd|rd|th)?([-/. ]) ?(\d\d?|[a-z]{3,9})(?:st|nd|rd|th|\.)?"
    r"(?:\2|, ) ?(\d{1,4})"
    r"(?:(?:,? +|t|:)(\d\d?)(:\d\d(?::\d\d(?:[.,]\d+)?)?) ?([ap]m)?"
    r" ?(z|utc|gmt)?([-+]\d\d(?::?\d\d)?)?)?"
)
_MONTHS = "january february march april may june july august september october november december"
_MONTH = {name[:n]: i for i, name in enumerate(_MONTHS.split(), 1) for n in (3, 4, 9)}
_DURATION = re.compile(
    r"(?:(\d{1,6}) days?,? )?(\d{1,8}):([0-5]\d)(?::([0-5]\d(?:[.,]\d+)?))?",
)
_MARKED = re.compile(r"(?:(?P<below><=?|=<|[≤≦＜])|>=?|=>|[≥≧＞])(?P<limit>.+)|(?P<least>.+)\+")
_OR_EQUAL = re.compile(r"[=≤≦≥≧]|\+$")
_INFINITY = re.compile(r"(?:(?P<minus>[-−])|\+?)(?:inf|infinity|∞)", re.IGNORECASE)


class Mark(NamedTuple):
    """What a cell such as <5 or 1000+ says: the value lies on this side of this limit."""

    side: int
    limit: str
    inclusive: bool
    """Whether the value may be the limit itself, which matters for counts."""


def text_of(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else repr(cell).removesuffix(".0")


def quoted(cell: Cell) -> str:
    """A cell as a message shows it: short, with control characters escaped."""
    text = text_of(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.strip().lower() in _MISSING


def number(cell: Cell, mark: str) -> float | None:
    """A finite number with this decimal mark, and perhaps thousands separators."""
    if isinstance(cell, str):
        text = cell.strip()
        match = _NUMBER[mark].fullmatch(text) or _NUMBER[mark].fullmatch(
            text := _CURRENCY.sub(r"\1", text.replace("−", "-"))
        )
        if not match:
            return None
        cell = float((text.replace(match["gap"], "") if match["gap"] else text).replace(",", "."))
    return cell if math.isfinite(cell) else None


def moment(cell: Cell, order: str) -> datetime | None:
    """A date, perhaps with a time and an offset. A month's name or a leading year beats `order`."""
    text = text_of(cell)
    try:
        if _ISO.fullmatch(text):
            return datetime.fromisoformat(text)
    except ValueError:
        pass
    match = _DATE.fullmatch(" ".join(text.lower().split()))
    if not match:
        return None
    first, gap, second, third, hour, minutes, half, utc, offset = match.groups()
    if first.isalpha():
        order = "mdy"
    elif len(first) == 4:
        order = "ymd"
    elif gap == " " and second.isdigit():
        return None
    elif order != "ymd" and (second.isalpha() or gap == "."):
        order = "dmy"
    year, month, day = ((first, second, third)[order.index(part)] for part in "ymd")
    if len(year) == 2:
        year = ("19" if year >= "69" else "20") + year
    try:
        hours = int(hour or 0)
        if half and hours <= 12:
            hours = hours % 12 + 12 * (half == "pm")
        return datetime.fromisoformat(
            f"{year}-{int(_MONTH.get(month, month)):02}-{int(day):02}T{hours:02}{minutes or ''}"
            + (offset or ("Z" if utc else ""))
        )
    except ValueError:
        return None


def duration(cell: Cell) -> timedelta | None:
    """Hours and minutes, perhaps with seconds and days: 1:30, 01:30:00, 2 days 01:30:00."""
    match = _DURATION.fullmatch(text_of(cell))
    if not match:
        return None
    days, hours, minutes, seconds = (float(part.replace(",", ".")) for part in match.groups("0"))
    return timedelta(days=days, hours=hours, minutes=minutes, seconds=seconds)


def infinite_side(cell: Cell) -> int | None:
    """BELOW for -inf and ABOVE for inf."""
    match = _INFINITY.fullmatch(text_of(cell))
    return None if not match else BELOW if match["minus"] else ABOVE


def mark_of(cell: Cell) -> Mark | None:
    """The mark on a number or a duration."""
    match = _MARKED.fullmatch(text_of(cell))
    if not match:
        return None
    limit = (match["limit"] or match["least"]).strip()
    if not _is_number(limit) and duration(limit) is None:
        return None
    return Mark(BELOW if match["below"] else ABOVE, limit, bool(_OR_EQUAL.search(match[0])))


def is_stray_mark(cell: Cell) -> bool:
    """Whether a cell holds a mark without its number, as in a column of remarks."""
    return text_of(cell) in ("<", "<=", "≤", ">", ">=", "≥")


def unmarked(cell: Cell) -> Cell:
    return mark.limit if (mark := mark_of(cell)) else cell


def _is_number(cell: Cell) -> bool:
    return number(cell, ".") is not None or number(cell, ",") is not None


def kind_of(cell: Cell) -> Kind | None:
    """What a cell could be under any convention, or None if it is missing."""
    if is_missing(cell):
        return None
    if _is_number(cell):
        return "number"
    if moment(cell, "dmy") or moment(cell, "mdy") or moment(cell, "ymd"):
        return "date"
    if duration(cell) is not None:
        return "duration"
    return kind_of(mark.limit) if (mark := mark_of(cell)) else "text"


def is_value(cell: Cell) -> bool:
    return kind_of(cell) not in (None, "text")


def usual_kind(cells: Iterable[Cell]) -> Kind | None:
    """The kind of a column, which neither a few bad cells nor any number of open ends change."""
    counts = Counter(kind for cell in cells if (kind := kind_of(cell)) and not infinite_side(cell))
    return max(counts, key=lambda kind: (counts[kind], kind != "text"), default=None)
