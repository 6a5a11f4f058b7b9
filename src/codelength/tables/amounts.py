"""The reader of numbers, with or without a unit, and of durations."""

import math
import re
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cache, cached_property
from itertools import chain

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from codelength.data.events import DEFAULT_UNIT, SECONDS
from codelength.numerics.arrays import Floats
from codelength.tables.cells import (
    COMPOUND,
    CURRENCIES,
    Amount,
    Cell,
    amount,
    clock_shown,
    number,
    quoted,
    text_of,
    unmarked,
)
from codelength.tables.readers import BadCell, Conventional, Meaning
from codelength.tables.spec import Source
from codelength.tables.table import PER_SECOND, Cells, as_stored

_BYTES = re.compile(r"(?:([kKMGTP])(i?))?(?:B|[bB]ytes?)(/s)?")
_CLOCKS_IN_NAMES = {
    "m:ss": r"(?<!h:)\bm+(in)?\W?s+(ec)?\b(?<!\bms)",
    "h:mm": r"\bh+(rs?)?\W?m+(in)?\b(?!\W?s)",
}


@cache
def scale_of(unit: str | None) -> tuple[str | None, float]:
    """What a unit measures, and its size among those that measure the same."""
    if unit == COMPOUND or unit in SECONDS:
        return "time", round(SECONDS.get(str(unit), 1) * 1e9)
    if unit and (match := _BYTES.fullmatch(unit)):
        power = " KMGTP".index((match[1] or " ").upper())
        return f"bytes{match[3] or ''}", (1024 if match[2] else 1000) ** power
    return unit and (unit.removesuffix("s") if len(unit) > 3 else unit), 1


def units_in(cells: Iterable[Cell]) -> list[tuple[str | None, Cell]]:
    """The unit of each amount, with its cell. Beside other times, m is minutes."""
    amounts = ((amount(text, ".") or amount(text, ","), text) for text in map(unmarked, cells))
    # Zero is the same in any unit, and often written with none.
    units = [(found.unit, cell) for found, cell in amounts if found and any(found)]
    if any(scale_of(unit)[0] == "time" for unit, _ in units):
        return [("minutes" if unit == "m" else unit, cell) for unit, cell in units]
    return units


def _is_currency(unit: str | None) -> bool:
    """Spreadsheets show it on only some rows of a column."""
    return unit is not None and unit[-1] in CURRENCIES


class Amounts(Conventional):
    """Floats in one unit: that asked for, or else the commonest among the `first` cells."""

    dtype, blank = "float64", math.nan
    ambiguous = (
        "could have decimals or thousands, and the column does not settle which. "
        "Give the decimal mark: --decimal . or --decimal ,"
    )

    def __init__(
        self, name: str, first: list[Cell], source: Source, usual: str | None, unit: str | None
    ) -> None:
        super().__init__([source.decimal] if source.decimal else [".", ","], usual)
        self.name, self.given_clock, self.asked = name, source.durations, unit
        self.sentinels = [
            x for word in source.missing_words if (x := number(word, ".")) is not None
        ]
        self.example: Cell | None = None
        """A cell in the column's unit, once there is one."""
        units = units_in(first)
        units = [each for each in units if _is_currency(each[0])] or units
        for usual_unit, _ in Counter(unit for unit, _ in units).most_common(1):
            self._adopt(usual_unit, next(cell for unit, cell in units if unit == usual_unit))

    def _adopt(self, unit: str | None, cell: Cell) -> None:
        unit = "minutes" if unit == "m" and self.asked in SECONDS else unit
        if self.asked and scale_of(self.asked)[0] == scale_of(unit)[0]:
            unit = self.asked
        self.unit, self.example = DEFAULT_UNIT if unit == COMPOUND else unit, cell

    def parse(self, cell: Cell, way: str) -> Amount | None:
        return amount(cell, way)

    def settle(self, cells: Iterable[Cell]) -> None:
        super().settle(map(unmarked, cells))

    def is_usual(self, cells: list[Cell]) -> bool:
        """Not if the bare whole numbers are nearer to 1234 than to 1.234, by ratio."""
        texts = [text_of(unmarked(cell)) for cell in cells]
        sizes = {text: abs(found.value) for text in texts if (found := amount(text, "."))}
        pointed = [text for text in sizes if "." in text]
        whole = max((text for text in sizes if "." not in text), key=sizes.__getitem__, default="")
        if any("," in text for text in sizes):
            return False
        if (
            whole
            and pointed
            and sizes[whole] > math.sqrt(1000) * min(map(sizes.__getitem__, pointed))
        ):
            self.ambiguous = f"stands beside {quoted(whole)}, so it {Amounts.ambiguous}"
            return False
        return True

    @cached_property
    def clock(self) -> str | None:
        """What 2:40 is, by the option, the column's name or its other cells."""
        name = self.name.lower().replace("_", " ")
        named = [way for way, form in _CLOCKS_IN_NAMES.items() if re.search(form, name)]
        shown = (clock_shown(unmarked(cell)) for cell in self.look_ahead())
        return next(filter(None, chain([self.given_clock], named, shown)), None)

    def read(self, cell: Cell) -> Meaning:
        found = super().read(cell)
        if not isinstance(found, Amount):
            return found
        value, unit = found
        if value in self.sentinels and unit != COMPOUND:
            return self.blank
        if unit is None and value == 0:
            return value
        if unit == COMPOUND and (other := amount(cell, ".", "m:ss")) and other != found:
            if self.clock is None:
                raise BadCell(
                    "could be hours and minutes, or minutes and seconds. "
                    "Give --durations h:mm or --durations m:ss."
                )
            value = other.value if self.clock == "m:ss" else value
        if self.example is None or (self.unit is None and _is_currency(unit)):
            self._adopt(unit, cell)
        if unit == self.unit or (unit is None and _is_currency(self.unit)):
            return value
        measure, size = scale_of(self.unit)
        own_measure, own_size = scale_of("minutes" if unit == "m" and measure == "time" else unit)
        if own_measure != measure:
            raise BadCell(
                f"is not in the unit of {quoted(self.example or '')}, and cannot be converted "
                "to it. Write them alike, or export the plain numbers."
            )
        if not math.isfinite(value := value * own_size / size):
            raise BadCell("is too large.")
        return value

    def plain(self, column: Cells) -> Floats | None:
        kind = column.type
        if pa.types.is_duration(kind) and self.unit in SECONDS:
            ticks: Floats = column.cast(pa.int64()).to_numpy(False)
            return ticks / (scale_of(self.unit)[1] * PER_SECOND[kind.unit] / 1e9)
        if self.unit is not None and not _is_currency(self.unit):
            return None
        if pa.types.is_string(kind):
            column = self._bare_numbers(column)
        elif not (pa.types.is_floating(kind) or pa.types.is_integer(kind)):
            return None
        values: Floats = column.cast(pa.float64(), safe=False).to_numpy(False)
        unusable = np.isinf(values)
        for sentinel in self.sentinels:
            unusable |= as_stored(values, column) == sentinel
        if unusable.any():
            values = np.where(unusable, np.nan, values)
        if self.example is None and (bare := np.abs(values) > 0).any():
            self.example = float(values[bare.argmax()])
        return values

    def _bare_numbers(self, column: Cells) -> Cells:
        if len(self.ways) > 1 and self.usual and pc.any(pc.match_substring(column, ".")).as_py():
            self.decide()
        if self.ways == ["."]:
            with suppress(pa.ArrowInvalid):
                return column.cast(pa.float64())
        fraction = f"([{self.ways[0]}][0-9]+)?" if len(self.ways) == 1 else ""
        column = pc.ascii_trim_whitespace(column)
        is_bare = pc.match_substring_regex(column, f"^-?[0-9]+{fraction}([eE][-+]?[0-9]+)?$")
        return pc.replace_substring(pc.if_else(is_bare, column, None), ",", ".")

    def why_unreadable(self, cell: Cell) -> str:
        text = text_of(cell)
        cure = f"Correct the cell, or give --missing {quoted(cell)} if it stands for no value."
        if re.search(r"\d:\d\d", text):
            cure = "Correct the cell, or empty it. Write a time zone as an offset, such as -05:00."
        # To leave such a cell out would bias the fit.
        elif re.search(r"<|^n\W?d\W?$|bdl|lo[dq]|detect", text, re.IGNORECASE):
            cure = "For a non-detect, give its limit, as in <0.5."
        elif re.search(r"[>+*]|inf|run|susp|cens", text, re.IGNORECASE):
            cure = "For a unit still running, give its age, as in >1000."
        if self.unit in SECONDS:
            return f"is not a duration such as 01:30:00 or 90 min. {cure}"
        return f"is not a finite number with the decimal mark '{self.ways[0]}'. {cure}"
