"""Notes on columns that may have been meant otherwise than they were read."""

import re
from collections.abc import Iterator

import numpy as np

from codelength.tables.cells import Cell, amount, folded, is_stray_mark, quoted, text_of, usual_kind
from codelength.tables.choice import listed, looks_numeric, unused
from codelength.tables.dates import Dates, EpochTimes, epoch_unit
from codelength.tables.flags import flags_for
from codelength.tables.readers import Reader
from codelength.tables.spec import Request
from codelength.tables.view import View

_USUAL_NAMES = {
    "censored": (r"(is.|right.)?(cens|susp).*", "marks units still running"),
    "event": (r"(is.)?(event|status|state|failed|failure|observed)", "marks failures"),
    "weights": (r"count|freq|frequency|weights?|qty|quantity", "counts the units on each row"),
    "below": (r"(is.)?(below.*|nd|bdl|non.?detect.*|left.cens.*)", "marks non-detects"),
    "upper": (r"(.*[ _.])?upper([ _.].*|bound|limit)?", "holds the upper end of each value"),
    "entry": (
        r"(.*[ _.])?(entry|entered)([ _.].*|age|time)?",
        "holds the age at which each unit came under observation",
    ),
}
_OPPOSITES = {"censored": "event", "event": "censored"}


def _on_values(view: View, index: int, reader: Reader) -> Iterator[str]:
    name = quoted(view.names[index])
    if isinstance(reader, EpochTimes):
        yield f"The numbers in column {name} were read as the times of events."
        return
    texts = list(map(str, view.sample(index)))
    is_ordered = len(set(texts)) > 4 and sorted(texts) in (texts, texts[::-1])
    if is_ordered and epoch_unit(view.sample(index)):
        yield (
            f"Column {name} may hold Unix times or spreadsheet dates, but was read as plain "
            "numbers. For the gaps between events, give --unit, as in --unit hours."
        )


def _on_service(view: View, roles: dict[str, int], reader: Reader) -> Iterator[str]:
    if "end" in roles or not isinstance(reader, Dates | EpochTimes):
        return
    if others := [at for at in unused(view, roles) if view.kind(at) == "date"]:
        yield (
            f"These are the gaps between the dates in {quoted(view.names[roles['column']])}. If "
            f"each row is a unit, with its other date in {listed(view.names, others)}, give "
            "--start, --end and --as-of for its age."
        )


def _on_guess(view: View, roles: dict[str, int], request: Request, reader: Reader) -> Iterator[str]:
    """Whatever else could have been meant is named."""
    name, others = quoted(view.names[roles["column"]]), unused(view, roles)
    others = [at for at in others if view.names[at] or view.kind(at)]
    if isinstance(reader, Dates | EpochTimes):
        if rest := listed(view.names, others):
            yield f"Took {name} as the times of events, and did not use {rest}."
        return
    if not request.time and ("time" in roles or "date" in map(view.kind, others)):
        yield (
            f"Read the values from column {name}. "
            "For the gaps between events, name the dates with --column."
        )
    doubtful = [
        at
        for at in others
        if view.kind(at) in (None, "truth") or (view.kind(at) == "text" and looks_numeric(view, at))
    ]
    if doubtful:
        yield f"Read the values from column {name}, and not {listed(view.names, doubtful)}."


def hints(view: View, roles: dict[str, int], reader: Reader, request: Request) -> list[str]:
    """`reader` is that of the values' column."""
    names, notes = view.names, list(_on_service(view, roles, reader))
    if not request.start:
        notes += _on_values(view, roles["column"], reader)
        notes += _on_guess(view, roles, request, reader) if request.column is None else ()
    for date, clock in (view.parts[at] for at in roles.values() if at in view.parts):
        notes.append(
            f"Joined the dates in {quoted(names[date])} and the times in {quoted(names[clock])}. "
            "If those are durations, give --durations h:mm or m:ss."
        )
    before = roles["column"] - 1
    is_beside = 0 <= before < len(view.table.names) and not view.table.by_column
    if is_beside and before not in roles.values():
        mark = next(filter(is_stray_mark, view.sample(before)), None)
        if mark is not None:
            notes.append(
                f"Column {quoted(names[before])} holds {quoted(mark)}, but was not used. "
                "Write each mark in the cell of its value, as in <5, or give --below."
            )
    for role, (pattern, meaning) in _USUAL_NAMES.items():
        if role in roles or _OPPOSITES.get(role) in roles:
            continue
        for index, name in enumerate(names):
            if index in roles.values() or not re.fullmatch(pattern, folded(name)):
                continue
            if _could_play(role, view.sample(index)):
                notes.append(f"Column {quoted(name)} was not used. If it {meaning}, give --{role}.")
    return notes


def _could_play(role: str, cells: list[Cell]) -> bool:
    if flags := flags_for(role):
        return all(flags.parse(cell, flags.ways[-1]) is not None for cell in cells[:50])
    return usual_kind(cells) in (
        ("number",) if role == "weights" else ("number", "duration", "quantity")
    )


def on_streams(view: View, roles: dict[str, int]) -> list[str]:
    """A note if an unused column of labels takes turns, and has a different level for each."""
    cells = view.sample(roles["column"])
    values = np.array([found.value if (found := amount(c, ".")) else np.nan for c in cells])
    known = np.flatnonzero(~np.isnan(values))
    if "by" in roles or len(known) < 20:
        return []
    ranks = np.searchsorted(np.sort(values[known]), values[known]).astype(float)
    ranks -= ranks.mean()
    for at in unused(view, roles):
        if view.kind(at) != "text" or len(labels := view.sample(at)) != len(cells):
            continue
        names, codes = np.unique([text_of(labels[row]) for row in known], return_inverse=True)
        explained = (np.bincount(codes, ranks) ** 2 / np.bincount(codes)).sum() / (
            ranks @ ranks + 1
        )
        by_chance = 3 * len(names) / len(known)
        if explained > 0.2 + by_chance and np.mean(codes[1:] != codes[:-1]) > 0.3:
            name = quoted(view.names[at])
            return [
                f"Column {name} seems to tell several streams apart, but they were pooled. "
                "Give --by, or --where."
            ]
    return []
