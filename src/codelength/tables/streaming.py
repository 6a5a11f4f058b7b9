"""Read the requested columns of files, whole or in blocks."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from functools import partial

from codelength.errors import DataError, NoValues
from codelength.formatting import counted
from codelength.tables.cells import folded, quoted, text_of
from codelength.tables.choice import ROLES, choose, failure_mode
from codelength.tables.conversion import Conversion
from codelength.tables.dates import with_repeated_hours, zone_of
from codelength.tables.decoding import ignore
from codelength.tables.hints import hints
from codelength.tables.joining import joined
from codelength.tables.opening import Name, expand, only_file, open_table
from codelength.tables.readers import Labels
from codelength.tables.spec import BLOCK_ROWS, Columns, Request, Source
from codelength.tables.table import Block, RowError
from codelength.tables.totals import TotalGuard
from codelength.tables.view import View
from codelength.tables.where import conditions_of, view_of

_ANY_REQUEST, _ANY_SOURCE = Request(), Source()
_NO_VALUES = "There are no values: the column has no rows, or only empty and NA cells."


def asked_names(request: Request, source: Source) -> set[str]:
    """The names that the header must hold. A number may be a column's position instead."""
    names = [getattr(request, role) for role in ROLES] + [c[0] for c in conditions_of(source)]
    names += request.covariates
    return {folded(name) for name in names if name and not (name.isdigit() or "=" in name)}


def open_view(name: str, request: Request, source: Source) -> View:
    return view_of(open_table(name, source, asked_names(request, source)), source)


def read_columns(
    path: Name, request: Request = _ANY_REQUEST, source: Source = _ANY_SOURCE
) -> Columns:
    """The requested columns of one file, or of standard input for "-"."""
    return read_view(open_view(only_file(path), request, source), request)


def read_view(view: View, request: Request, time: int | None = None) -> Columns:
    """`time` is the index of a column to read as the time, besides those requested."""
    blocks = list(_converted(view, request, Labels(view.source.exact_labels), time=time))
    if not any(len(block.values) for block in blocks):
        raise _no_values(view)
    return joined(blocks)


def stream_columns(
    paths: Name | Iterable[Name],
    request: Request = _ANY_REQUEST,
    source: Source = _ANY_SOURCE,
    progress: Callable[[float], None] = ignore,
    piece: range | None = None,
    may_be_empty: bool = False,
    opened: View | None = None,
) -> Iterator[Columns]:
    """The requested columns of files and patterns, in blocks of up to about a million rows.

    `progress` is told the share done, from 0 to 1. A block may be empty, but not all of them.
    """
    names = expand(paths if isinstance(paths, Iterable) and not isinstance(paths, str) else [paths])
    labels, count, first, any_failed = Labels(source.exact_labels), 0, None, False
    for at, name in enumerate(names):
        try:
            view = opened or open_view(name, request, source)
            done = partial(lambda at, share: progress((at + share) / len(names)), at)
            for block in _converted(view, request, labels, done, piece):
                if not request.start:
                    request = replace(request, column=request.column or block.name)
                any_failed |= block.censored is None or not block.censored.all()
                if len(block.values):
                    first = first or (name, _measure(block))
                    request = replace(request, unit=request.unit or block.unit)
                    if name != first[0] and _measure(block) != first[1]:
                        raise DataError(
                            f"The values are {_measure(block)}, and before it {first[1]}."
                        )
                count += len(block.values)
                yield replace(block, file=name if len(names) > 1 else None)
        except DataError as error:
            if len(names) == 1:
                raise
            raise DataError(f"In {name!r}: {error}") from None
    if not (count or may_be_empty):
        raise _no_values(view)
    if not (any_failed or may_be_empty) and (mode := failure_mode(view.names, request)):
        cells = dict.fromkeys(
            filter(None, map(text_of, view.first_values(choose(view, request)["event"])))
        )
        raise DataError(
            f"No unit failed by {quoted(mode[1])}. Column {quoted(mode[0])} has "
            f"{', '.join(map(quoted, list(cells)[:8])) or 'no mode'}."
        )
    progress(1.0)


def _measure(block: Columns) -> str:
    if block.values.dtype.kind == "M":
        return "dates"
    return f"in {block.unit}" if block.unit else "plain numbers"


def _no_values(view: View) -> DataError:
    if not view.filters or view.rows_kept or not view.rows_read:
        return NoValues(_NO_VALUES)
    index = view.filters[0].index
    cells = dict.fromkeys(map(text_of, View(view.table, view.source).sample(index)))
    return DataError(
        f"None of the {counted(view.rows_read, 'row')} meets --where. Column "
        f"{quoted(view.names[index])} starts with {', '.join(map(quoted, list(cells)[:8]))}."
    )


def _converted(
    view: View,
    request: Request,
    labels: Labels,
    done: Callable[[float], None] = ignore,
    piece: range | None = None,
    time: int | None = None,
) -> Iterator[Columns]:
    if view.is_empty():
        return
    roles = choose(view, request) | ({} if time is None else {"time": time})
    conversion, guard = Conversion(view, roles, request, labels), TotalGuard()
    notes = hints(view, roles, conversion.readers["column"], request)
    dated: list[Columns] = []
    # Each group costs something in each block.
    size = BLOCK_ROWS * (2 if "by" in roles else 1)
    for block, is_last in _gathered(view.blocks(list(roles.values()), done, piece), size):
        columns = conversion.columns(block)
        if is_last:
            kept = f"--where kept {view.rows_kept:,} of {counted(view.rows_read, 'row')}."
            notes = view.table.notes + notes + labels.notes + [kept] * bool(view.filters)
            notes += conversion.service.notes() if conversion.service else []
            columns = replace(columns, notes=tuple(notes))
        guard.see(columns, is_last and view.table.may_end_in_total and not conversion.service)
        if view.source.time_zone and (columns.values.dtype.kind == "M" or "time" in roles):
            dated.append(columns)
        else:
            yield columns
    if dated:
        yield _with_repeated_hours(joined(dated), view.source)


def _gathered(blocks: Iterator[Block], size: int) -> Iterator[tuple[Block, bool]]:
    """Into large blocks, and whether each is the last."""
    held: list[Block] = []
    try:
        for block in blocks:
            if held and (sum(len(each.rows) for each in held) >= size or block.differs(held[0])):
                yield Block.joined(held), False
                held = []
            held.append(block)
    except RowError:
        # An earlier fault is named first, wherever the blocks happen to end.
        yield from ((each, False) for each in held)
        raise
    if held:
        yield Block.joined(held), True


def _with_repeated_hours(columns: Columns, source: Source) -> Columns:
    field = "values" if columns.values.dtype.kind == "M" else "times"
    times, zone = getattr(columns, field), zone_of(source)
    if zone is None or times.dtype.kind != "M":
        return columns
    times = with_repeated_hours(times, columns.by_codes, zone)
    return replace(columns, values=times) if field == "values" else replace(columns, times=times)
