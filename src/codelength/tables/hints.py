"""Notes on columns that may have been meant otherwise than they were read."""

import re

from codelength.tables.cells import Cell, Row, is_stray_mark, number, quoted, usual_kind
from codelength.tables.flags import flags_for
from codelength.tables.layout import column_of, plain_name

# From about the year 2000 to about 2050.
_CLOCKS = (
    ("spreadsheet dates", 36_500, 55_000),
    ("Unix times", 9e8, 2.6e9),
    ("Unix times", 9e11, 2.6e12),
)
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
    before = roles["column"] - 1
    if before >= 0 and before not in roles.values():
        mark = next(filter(is_stray_mark, column_of(head, before)), None)
        if mark is not None:
            notes.append(
                f"Column {quoted(names[before])} holds {quoted(mark)}, but was not used. "
                "Write each mark in the cell of its value, as in <5, or give --below."
            )
    for role, (pattern, meaning) in _USUAL_NAMES.items():
        if role in roles or _OPPOSITES.get(role) in roles:
            continue
        for index, name in enumerate(names):
            if index in roles.values() or not re.fullmatch(pattern, plain_name(name)):
                continue
            if _could_play(role, column_of(head, index)):
                notes.append(f"Column {quoted(name)} was not used. If it {meaning}, give --{role}.")
    return notes


def _could_play(role: str, cells: list[Cell]) -> bool:
    if flags := flags_for(role):
        return all(flags.parse(cell, flags.ways[-1]) is not None for cell in cells[:50])
    return usual_kind(cells) in (("number",) if role == "weights" else ("number", "duration"))
