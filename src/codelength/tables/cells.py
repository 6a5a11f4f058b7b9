"""What the text of one cell means. Each parser returns None for text that it cannot read."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from datetime import datetime
from typing import Literal, NamedTuple

from codelength.data.events import SECONDS, unit_of_time

# Typed numbers arrive as floats, so that no decimal mark can apply to them.
Cell = str | float
Row = list[Cell]
Kind = Literal["number", "date", "duration", "quantity", "truth", "text"]
# The side of a limit on which a value lies, and the sign of the infinity on that side.
BELOW, ABOVE = -1, 1

# As spreadsheets, R and pandas write an empty cell.
EMPTY = {"", "-", "--", "–", "—", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "<na>"}
EMPTY |= {"\\n", "(null)", "(blank)"}
_MISSING = EMPTY | {"n.a.", "#na", "---", ".", "..", "?", "-nan", "+nan", "nil", "undefined"}
_MISSING |= {"tbd", "unknown", "unk", "missing", "no data", "not available", "not applicable"}
_MISSING |= {"not recorded", "not reported", "unavailable"}
TRUTHS = {"true": 1.0, "yes": 1.0, "false": 0.0, "no": 0.0}
# The unit of a duration that is written in several, such as 1:30:00. Its value is in seconds.
COMPOUND = "compound"
CURRENCIES = "$€£¥₹"
_NUMBER = {
    mark: re.compile(
        rf"[-+]?(?:\d+(?:[{mark}]\d*)?|[{mark}]\d+)(?:[eE][-+]?\d+)?"
        rf"|[-+]?[1-9]\d{{0,2}}(?P<gap>[{other} '’\xa0\u202f\u2009])"
        rf"(?:(?:\d{{3}}(?P=gap))*|(?:\d\d,)+)\d{{3}}(?:[{mark}]\d*)?"
    )
    for mark, other in (".,", ",.")
}
_PRICE = re.compile(rf"(-?)([A-Z]{{0,2}}[{CURRENCIES}])\s?(.+)")
_QUANTITY = re.compile(
    rf"([-+.,]?\d(?:[^a-z]*\d)?(?:e[-+]?\d+)?)\s*([%‰°℃℉{CURRENCIES}]|[^\W\d_])(.*)"
)
_REST_OF_UNIT = re.compile(r" ?(?:[^\W\d_]|[/°²³·^%]){0,15}[23]?")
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
_CLOCK = re.compile(
    r"(?:(?P<days>\d{1,6})(?: ?d(?:ays?)?,? |\.(?=\d\d:\d\d:)))?"
    r"(\d{1,8}):([0-5]\d)(?::([0-5]\d))?(?P<fraction>[.,]\d+)?"
)
_ISO_DURATION = re.compile(r"P(?:[\d.,]+[WD])*(?:T(?:[\d.,]+[HMS])+)?")
_PART = re.compile(r"(\d{1,18}(?:[.,]\d+)?) ?([^\W\d_]+),? ?")
_MARKED = re.compile(r"(?:(?P<below><=?|=<|[≤≦＜])|>=?|=>|[≥≧＞])(?P<limit>.+)|(?P<least>.+)\+")
_OR_EQUAL = re.compile(r"[=≤≦≥≧]|\+$")
_INFINITY = re.compile(r"(?:(?P<minus>[-−])|\+?)(?:inf|infinity|∞)", re.IGNORECASE)


class Mark(NamedTuple):
    """What a cell such as <5 or 1000+ says: the value lies on this side of this limit."""

    side: int
    limit: str
    inclusive: bool
    """Whether the value may be the limit itself, which matters for counts."""


class Amount(NamedTuple):
    value: float
    unit: str | None


def text_of(cell: Cell) -> str:
    return cell.strip() if isinstance(cell, str) else repr(cell).removesuffix(".0")


def quoted(cell: Cell) -> str:
    """A cell as a message shows it: short, with control characters escaped."""
    text = text_of(cell)
    return repr(text if len(text) <= 60 else text[:57] + "...")


def folded(cell: Cell) -> str:
    """Text without its case, spare spaces or Unicode form."""
    return " ".join(unicodedata.normalize("NFKC", text_of(cell)).casefold().split())


def is_missing(cell: Cell) -> bool:
    return isinstance(cell, str) and cell.strip().lower() in _MISSING


def number(cell: Cell, mark: str) -> float | None:
    """A finite number with this decimal mark, and perhaps thousands separators."""
    if isinstance(cell, str):
        text = cell.strip().replace("−", "-").replace("．", ".")
        if not (match := _NUMBER[mark].fullmatch(text)):
            return None
        cell = float((text.replace(match["gap"], "") if match["gap"] else text).replace(",", "."))
    return cell if math.isfinite(cell) else None


def amount(cell: Cell, mark: str, clock: str = "h:mm") -> Amount | None:
    """A number, perhaps with a unit after it or a currency before it; or a duration."""
    if (value := number(cell, mark)) is not None:
        return Amount(value, None)
    text = text_of(cell).replace("−", "-")
    if match := _PRICE.fullmatch(text):
        value, unit = number(match[1] + match[3], mark), match[2]
    elif (match := _QUANTITY.fullmatch(text)) and _REST_OF_UNIT.fullmatch(match[3]):
        value, unit = number(match[1], mark), match[2] + match[3].strip()
        unit = unit_of_time(unit) or unicodedata.normalize("NFC", unit)
    else:
        value, unit = seconds_of(text, clock), COMPOUND
    return None if value is None else Amount(value, unit)


def seconds_of(text: str, clock: str) -> float | None:
    """Of 01:30:00, 2 days 1:30, PT1H30M or 1h30m. `clock` says what a bare 1:30 is."""
    if match := _CLOCK.fullmatch(text):
        days, first, second, third, fraction = (
            float(p.replace(",", ".")) for p in match.groups("0")
        )
        if match[4] is None and (clock_shown(text) or clock) == "m:ss":
            first, second, third = 0, first, second
        return 86400 * days + 3600 * first + 60 * second + third + fraction
    if _ISO_DURATION.fullmatch(text):
        text = text[1:].replace("T", "").lower()
    if not text[:1].isdigit() or len(text) > 60 or _PART.sub("", text):
        return None
    parts = [(size, unit_of_time("min" if u == "m" else u)) for size, u in _PART.findall(text)]
    lengths = [float(size.replace(",", ".")) * SECONDS[unit] for size, unit in parts if unit]
    return sum(lengths) if len(lengths) == len(parts) else None


def clock_shown(cell: Cell) -> str | None:
    """What this cell says of a 2:40 beside it. Those who write 1:02:03 leave out an hour of 0."""
    if not (match := _CLOCK.fullmatch(text_of(cell))):
        return None
    if match[4] is None:
        return "m:ss" if match["fraction"] else "h:mm" if match["days"] else None
    return "m:ss" if match[2][0] != "0" and not match["days"] else None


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
    if not (amount(limit, ".") or amount(limit, ",")):
        return None
    return Mark(BELOW if match["below"] else ABOVE, limit, bool(_OR_EQUAL.search(match[0])))


def is_stray_mark(cell: Cell) -> bool:
    """Whether a cell holds a mark without its number, as in a column of remarks."""
    return text_of(cell) in ("<", "<=", "≤", ">", ">=", "≥")


def unmarked(cell: Cell) -> Cell:
    return mark.limit if (mark := mark_of(cell)) else cell


def kind_of(cell: Cell) -> Kind | None:
    """What a cell could be under any convention, or None if it is missing."""
    if is_missing(cell):
        return None
    if found := amount(cell, ".") or amount(cell, ","):
        if found.unit is None or found.unit[-1] in "%" + CURRENCIES:
            return "number"
        return "duration" if found.unit == COMPOUND else "quantity"
    if moment(cell, "dmy") or moment(cell, "mdy") or moment(cell, "ymd"):
        return "date"
    if text_of(cell).lower() in TRUTHS:
        return "truth"
    return kind_of(mark.limit) if (mark := mark_of(cell)) else "text"


def is_value(cell: Cell) -> bool:
    return kind_of(cell) not in (None, "text")


def usual_kind(cells: Iterable[Cell]) -> Kind | None:
    """The kind of a column, which neither a few bad cells nor any number of open ends change."""
    counts = Counter(kind for cell in cells if (kind := kind_of(cell)) and not infinite_side(cell))
    return max(counts, key=lambda kind: (counts[kind], kind != "text"), default=None)
