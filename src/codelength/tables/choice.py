"""Which column plays which part, and the reader for each."""

import re
from collections.abc import Iterable

from codelength.errors import DataError
from codelength.tables.cells import Cell, Kind, Row, number, quoted, text_of, usual_kind
from codelength.tables.layout import column_of, plain_name
from codelength.tables.readers import Dates, Durations, Flags, Numbers, Reader
from codelength.tables.spec import Request, Source

ROLES = ("column", "censored", "event", "weights", "by", "time")

# From about the year 2000 to about 2050.
_CLOCKS = (
    ("spreadsheet dates", 36_500, 55_000),
    ("Unix times", 9e8, 2.6e9),
    ("Unix times", 9e11, 2.6e12),
)
_HINTS = {
    "censored": (r"(is.|right.)?(cens|susp).*", "marks units still running"),
    "event": (r"(is.)?(event|status|state|failed|failure|observed)", "marks failures"),
    "weights": (r"count|freq|frequency|weights?|qty|quantity", "counts the units on each row"),
}


class NoColumn(DataError):
    """A name that was asked for is not in the header."""


def asked_names(request: Request) -> set[str]:
    """The names that the header must hold. A number may be a column's position instead."""
    names = (getattr(request, role) for role in ROLES)
    return {plain_name(name) for name in names if name and not name.isdigit()}


def _listed(names: list[str], indices: Iterable[int]) -> str:
    shown = [quoted(names[index] or str(index + 1)) for index in indices]
    return ", ".join(shown[:60]) + (f" and {len(shown) - 60} more" if len(shown) > 60 else "")


def _find(name: str, names: list[str], role: str) -> int:
    everything = range(len(names))
    found = [i for i in everything if names[i] == name] or [
        i for i in everything if plain_name(names[i]) == plain_name(name)
    ]
    found = found or [i for i in everything if str(i + 1) == name]
    if len(found) > 1:
        numbers = " or ".join(str(index + 1) for index in found[:10])
        raise DataError(f"Several columns are named {quoted(name)}. Give --{role} {numbers}.")
    if not found:
        choices = _listed(names, everything)
        raise NoColumn(f"There is no column {quoted(name)} for --{role}. Choose from {choices}.")
    return found[0]


def _is_index(name: str, cells: list[Cell]) -> bool:
    """Whether a first column only numbers the rows, as pandas and R write."""
    texts = [text_of(cell) for cell in cells]
    if plain_name(name) in ("index", "id", "row", "obs", "no", "no."):
        counted = [str(i) for i in range(len(texts) + 1)]
        return texts in (counted[1:], counted[:-1])
    is_distinct = len(set(texts)) == len(texts) and all(map(str.isdecimal, texts))
    return is_distinct and plain_name(name) in ("", "unnamed: 0", "rownames", "...1", "#")


def _only_candidate(names: list[str], head: list[Row], taken: set[int]) -> int:
    free = [i for i, name in enumerate(names) if i not in taken and "__index_level_" not in name]
    if len(free) > 1 and free[0] == 0 and _is_index(names[0], column_of(head, 0)):
        free.pop(0)
    kinds = {i: usual_kind(column_of(head[:30], i)) or usual_kind(column_of(head, i)) for i in free}
    # A column that starts empty may hold numbers further down.
    unknown = [i for i in free if not kinds[i] and names[i]]
    candidates = (
        [i for i in free if kinds[i] in ("number", "duration")]
        or sorted([i for i in free if kinds[i] == "date"] + unknown)
        or [i for i in free if kinds[i]]
    )
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise DataError("No column is left to hold the values. Name it with --column.")
    cure = " If the commas are decimal marks, give --decimal ," if names == ["1", "2"] else ""
    candidates = sorted({*candidates, *(i for i in free if kinds[i] == "date")})
    raise DataError(
        f"Say which column holds the values with --column: {_listed(names, candidates)}.{cure}"
    )


def choose(names: list[str], head: list[Row], request: Request) -> dict[str, int]:
    """The index of the column for each role in the request, the values first."""
    if request.censored is not None and request.event is not None:
        raise DataError("Give --censored or --event, not both: each is the other's opposite.")
    given = {role: getattr(request, role) for role in ROLES}
    roles = {role: _find(name, names, role) for role, name in given.items() if name is not None}
    if "column" not in roles:
        roles = {"column": _only_candidate(names, head, set(roles.values())), **roles}
    return roles


def _clock_behind(cells: list[Cell]) -> str | None:
    """The way of writing times that these numbers look like, if they do."""
    values = [value for cell in cells if (value := number(cell, ".")) is not None]
    if len(set(values)) < 5 or values not in (sorted(values), sorted(values, reverse=True)):
        return None
    least, greatest = min(values), max(values)
    return next((name for name, low, high in _CLOCKS if low < least < greatest < high), None)


def hints(names: list[str], head: list[Row], roles: dict[str, int], guessed: bool) -> list[str]:
    """Notes on unused columns that would change the answer. `guessed` is of the values' column."""
    notes = []
    if clock := _clock_behind(column_of(head, roles["column"])):
        notes.append(
            f"Column {quoted(names[roles['column']])} looks like {clock}, but was read as plain "
            "numbers. For the gaps between events, write them as dates."
        )
    others = (column_of(head[:30], at) for at in range(len(names)) if at != roles["column"])
    if guessed and "date" in map(usual_kind, others):
        notes.append(
            f"Read the values from column {quoted(names[roles['column']])}. "
            "For the gaps between events, name the dates with --column."
        )
    for role, (pattern, meaning) in _HINTS.items():
        if roles.keys() & ({role} if role == "weights" else {"censored", "event"}):
            continue
        for index, name in enumerate(names):
            if index in roles.values() or not re.fullmatch(pattern, plain_name(name)):
                continue
            cells = column_of(head[:50], index)
            is_flag = all(Flags(True).parse(cell, "status") is not None for cell in cells)
            if usual_kind(cells) == "number" if role == "weights" else is_flag:
                notes.append(f"Column {quoted(name)} was not used. If it {meaning}, give --{role}.")
    return notes


def reader_for(role: str, cells: list[Cell], source: Source, usual_mark: str | None) -> Reader:
    """The reader for a column that starts with these cells."""
    kind: Kind | None = "number" if role == "weights" else usual_kind(cells)
    reader: Reader
    if role in ("censored", "event"):
        reader = Flags(true_means_running=role == "censored")
    elif kind == "date":
        reader = Dates(source, cells)
    elif role == "time" and kind != "number":
        reader = Reader()
    else:
        reader = Durations() if kind == "duration" else Numbers(source, usual_mark)
    reader.settle(cells)
    return reader
