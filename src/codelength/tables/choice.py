"""Which column plays which part, and the reader for each."""

from collections.abc import Iterable

from codelength.errors import DataError
from codelength.tables.cells import ABOVE, BELOW, Cell, Kind, Row, quoted, text_of, usual_kind
from codelength.tables.flags import flags_for
from codelength.tables.layout import column_of, plain_name
from codelength.tables.readers import Dates, Durations, Numbers, Reader
from codelength.tables.spec import Request, Source

ROLES = ("column", "upper", "entry", "censored", "event", "below", "weights", "by", "time")
# These are measured on one scale.
_MEASURES = ("column", "upper", "entry")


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


def _only_candidate(names: list[str], head: list[Row], roles: dict[str, int]) -> int:
    taken = set(roles.values())
    free = [i for i, name in enumerate(names) if i not in taken and "__index_level_" not in name]
    if len(free) > 1 and free[0] == 0 and _is_index(names[0], column_of(head, 0)):
        free.pop(0)
    kinds = {i: usual_kind(column_of(head[:30], i)) or usual_kind(column_of(head, i)) for i in free}
    # A column that starts empty may hold numbers further down.
    unknown = [i for i in free if not kinds[i] and names[i]]
    # Lower ends often do, so another column of numbers is no better a guess.
    rivals = unknown if "upper" in roles else []
    candidates = (
        [i for i in free if kinds[i] in ("number", "duration") or i in rivals]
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
        roles = {"column": _only_candidate(names, head, roles), **roles}
    return roles


def _measured_kind(names: list[str], head: list[Row], roles: dict[str, int]) -> Kind | None:
    """The kind of the values. Any of the columns that share it may start empty."""
    columns = [roles[role] for role in _MEASURES if role in roles]
    kinds = {at: usual_kind(column_of(head, at)) for at in columns}
    known = {at: kind for at, kind in kinds.items() if kind and kind != "text"}
    if len(columns) > 1 and set(known.values()) not in (set(), {"number"}, {"duration"}):
        found = " and ".join(f"{quoted(names[at])} has {kind}s" for at, kind in known.items())
        raise DataError(
            f"Column {found}. With --upper or --entry, give all as numbers or all as durations."
        )
    return next(iter(known.values()), None)


def _reader(kind: Kind | None, cells: list[Cell], source: Source, usual_mark: str | None) -> Reader:
    if kind == "date":
        return Dates(source, cells)
    return Durations() if kind == "duration" else Numbers(source, usual_mark)


def readers_for(
    names: list[str], head: list[Row], roles: dict[str, int], source: Source, usual_mark: str | None
) -> dict[str, Reader]:
    """The reader for each role but that of the groups, whose labels outlast a file."""
    measured = _measured_kind(names, head, roles)
    readers: dict[str, Reader] = {}
    for role, index in roles.items():
        if role == "by":
            continue
        cells = column_of(head, index)
        if role == "time":
            kind = usual_kind(cells)
            typed = kind in ("number", "date")
            readers[role] = _reader(kind, cells, source, usual_mark) if typed else Reader()
        else:
            kind = measured if role in _MEASURES else "number"
            readers[role] = flags_for(role) or _reader(kind, cells, source, usual_mark)
        readers[role].settle(cells)
    if "upper" in roles:
        readers["column"].open_side, readers["upper"].open_side = BELOW, ABOVE
    return readers
