"""Which column plays which part, and the reader for each."""

import re
from collections.abc import Iterable

from codelength.errors import DataError
from codelength.tables.cells import ABOVE, BELOW, Cell, Kind, folded, is_missing, quoted, text_of
from codelength.tables.dates import epoch_unit
from codelength.tables.flags import ModeFlags, flags_for
from codelength.tables.readers import Labels, Levels, Reader
from codelength.tables.service import date_readers
from codelength.tables.spec import Request
from codelength.tables.view import View

ROLES: tuple[str, ...] = (
    "column",
    "upper",
    "entry",
    "censored",
    "event",
    "below",
    "weights",
    "by",
    "time",
)
ROLES += ("exposure", "trials", "start", "end")
COVARIATE = "on "
"""A covariate's role is this, and then its name."""
# These are measured on one scale.
_MEASURES = ("column", "upper", "entry")
_AMOUNTS = ("number", "duration", "quantity")
_NUMBER_LIKE = re.compile(r"\W*([A-Z]{3} )?[\d.,:]*\d\D*")
_COUNTS_SOMETHING = re.compile(r"hour|hrs?\b|cycle|mile|km|index|step|second|minute|age\b")


class NoColumn(DataError):
    """A name that was asked for is not in the header."""


def listed(names: list[str], indices: Iterable[int]) -> str:
    shown = [quoted(names[index] or str(index + 1)) for index in indices]
    return ", ".join(shown[:60]) + (f" and {len(shown) - 60} more" if len(shown) > 60 else "")


def find_column(name: str, names: list[str], role: str) -> int:
    everything = range(len(names))
    found = [i for i in everything if names[i] == name] or [
        i for i in everything if folded(names[i]) == folded(name)
    ]
    found = found or [i for i in everything if str(i + 1) == name]
    if len(found) > 1:
        numbers = " or ".join(str(index + 1) for index in found[:10])
        raise DataError(f"Several columns are named {quoted(name)}. Give --{role} {numbers}.")
    if not found:
        choices = listed(names, everything)
        raise NoColumn(f"There is no column {quoted(name)} for --{role}. Choose from {choices}.")
    return found[0]


def failure_mode(names: list[str], request: Request) -> tuple[str, str] | None:
    """The column and the mode, if the event is written COLUMN=MODE and no column is so named."""
    text = request.event or ""
    if "=" not in text or folded(text) in map(folded, names):
        return None
    column, _, mode = text.rpartition("=")
    return column.strip(), mode


def _check_service(request: Request) -> None:
    if (request.start is None) != (request.end is None) or (request.as_of and not request.start):
        raise DataError("For ages from dates, give both --start and --end, and then --as-of.")
    for role in ("column", "upper", "below", "entry", "time") if request.start else ():
        if getattr(request, role) is not None:
            raise DataError(f"--start and --end give the ages, so leave out --{role}.")


def _is_index(name: str, cells: list[Cell]) -> bool:
    """Whether a first column only numbers the rows, as pandas and R write."""
    texts = [text_of(cell) for cell in cells]
    if folded(name) in ("index", "id", "row", "obs", "no", "no."):
        counted = [str(i) for i in range(len(texts) + 1)]
        return texts in (counted[1:], counted[:-1])
    is_distinct = len(set(texts)) == len(texts) and all(map(str.isdecimal, texts))
    return is_distinct and folded(name) in ("", "unnamed: 0", "rownames", "...1", "#")


def unused(view: View, roles: dict[str, int]) -> list[int]:
    """The columns that have no role. Those that are joined count as one."""
    taken = {*roles.values(), *(part for parts in view.parts.values() for part in parts)}
    return [at for at in range(len(view.names)) if at not in taken]


def looks_numeric(view: View, index: int) -> bool:
    """Whether a column of text may hold values in a form that was not understood."""
    texts = [text_of(cell) for cell in view.sample(index)[:30] if not is_missing(cell)]
    return 2 * sum(bool(_NUMBER_LIKE.fullmatch(text)) for text in texts) > len(texts)


def _only_candidate(view: View, roles: dict[str, int]) -> int:
    names = view.names
    free = [at for at in unused(view, roles) if at not in view.table.labelling]
    if len(free) > 1 and free[0] == 0 and _is_index(names[0], view.sample(0)):
        free.pop(0)
    kinds = {at: view.kind(at) for at in free}
    # A column that starts empty may hold numbers further down.
    unknown = [at for at in free if not kinds[at] and names[at]]
    # Lower ends often do, so another column of numbers is no better a guess.
    rivals = unknown if "upper" in roles else []
    candidates = (
        [at for at in free if kinds[at] in _AMOUNTS or at in rivals]
        or [
            at
            for at in free
            if kinds[at] in ("date", "truth") or at in unknown or looks_numeric(view, at)
        ]
        or [at for at in free if kinds[at]]
    )
    if len(candidates) == 1:
        return candidates[0]
    if not candidates:
        raise DataError("No column is left to hold the values. Name it with --column.")
    cure = " If the commas are decimal marks, give --decimal ," if names == ["1", "2"] else ""
    candidates = sorted({*candidates, *(i for i in free if kinds[i] == "date")})
    raise DataError(
        f"Say which column holds the values with --column: {listed(names, candidates)}.{cure}"
    )


def choose(view: View, request: Request) -> dict[str, int]:
    """The index of the column for each role in the request, the values first."""
    if request.censored is not None and request.event is not None:
        raise DataError("Give --censored or --event, not both: each is the other's opposite.")
    _check_service(request)
    given = {role: getattr(request, role) for role in ROLES}
    if mode := failure_mode(view.names, request):
        given["event"] = mode[0]
    roles = {role: find_column(n, view.names, role) for role, n in given.items() if n is not None}
    roles |= {COVARIATE + name: find_column(name, view.names, "on") for name in request.covariates}
    if "start" in roles:
        roles = {"column": roles.pop("start"), **roles}
    roles |= {role: view.whole(roles[role]) for role in ("column", "time", "end") if role in roles}
    if "column" not in roles:
        roles = {"column": _only_candidate(view, roles), **roles}
    return roles


def values_kind(view: View, roles: dict[str, int], request: Request) -> Kind | None:
    """Numbers are taken for the times of events only if their name or --unit says so."""
    columns = [roles[role] for role in _MEASURES if role in roles]
    cells = [view.first_values(at) for at in columns]
    kind = view.kind(columns[0])
    if len(columns) > 1:
        if dated := [
            at for at in columns if view.kind(at) == "date" and not epoch_unit(view.sample(at))
        ]:
            raise DataError(
                f"Column {listed(view.names, dated)} has dates. "
                "With --upper or --entry, give all as numbers or all as durations."
            )
        return "number"
    if epoch_unit(cells[0]):
        return "date" if request.unit or view.is_named_epoch(columns[0]) else "number"
    return kind


def _time_reader(view: View, index: int) -> Reader:
    """Times that are neither dates nor numbers are labels."""
    is_epoch = epoch_unit(view.first_values(index))
    if is_epoch and not _COUNTS_SOMETHING.search(folded(view.names[index])):
        return view.reader(index, "date")
    kind = view.kind(index)
    return view.reader(index, kind) if kind in ("number", "quantity", "date") else Reader()


def _covariate_reader(view: View, index: int) -> Reader:
    view.first_values(index)
    if (kind := view.kind(index)) == "date" and not epoch_unit(view.sample(index)):
        raise DataError(
            f"Column {quoted(view.names[index])} has dates. A covariate is a number or a label."
        )
    if kind in (*_AMOUNTS, "date"):
        return view.reader(index, "number")
    reader = Levels(view.source.exact_labels)
    reader.missing_words = view.missing_words
    return view.acquainted(reader, index)


def readers_for(
    view: View, roles: dict[str, int], request: Request, labels: Labels
) -> dict[str, Reader]:
    kind, measures = values_kind(view, roles, request), [roles[r] for r in _MEASURES if r in roles]
    readers: dict[str, Reader] = {}
    if "end" in roles:
        readers["column"], readers["end"] = date_readers(view, roles["column"], roles["end"])
    if mode := failure_mode(view.names, request):
        readers["event"] = ModeFlags(mode[1])
    for role, index in roles.items():
        if role in readers:
            continue
        if role in _MEASURES:
            readers[role] = view.reader(index, kind, request.unit, measures)
        elif role.startswith(COVARIATE):
            readers[role] = _covariate_reader(view, index)
        elif role == "time":
            readers[role] = _time_reader(view, index)
        elif role in ("weights", "exposure", "trials"):
            readers[role] = view.reader(index, "number")
        else:
            readers[role] = view.acquainted(flags_for(role) or labels, index)
    if "upper" in roles:
        readers["column"].open_side, readers["upper"].open_side = BELOW, ABOVE
    return readers
