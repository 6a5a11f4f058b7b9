"""The conditions of --where. Their text is only ever compared with cells."""

import operator
import re
from dataclasses import replace
from typing import Any

import numpy as np

from codelength.errors import DataError
from codelength.numerics.arrays import Bools
from codelength.tables.amounts import Amounts
from codelength.tables.cells import Cell, folded, kind_of, quoted
from codelength.tables.choice import find_column
from codelength.tables.dates import Dates
from codelength.tables.readers import BadCell
from codelength.tables.spec import Source
from codelength.tables.table import Block, Cells, Table, as_stored, distinct
from codelength.tables.view import View

_CONDITION = re.compile(r"(.+?)(!=|<=|>=|==?|<|>)(.*)", re.DOTALL)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


def conditions_of(source: Source) -> list[tuple[str, str, str]]:
    """The column, sign and value of each."""
    conditions = []
    for text in source.where:
        if not (match := _CONDITION.fullmatch(text)):
            raise DataError(
                f"Cannot read --where {quoted(text)}. Write COLUMN=VALUE, or use "
                "!=, <, <=, > or >=, in quotes for the shell."
            )
        conditions.append((match[1].strip(), match[2].replace("==", "="), match[3].strip()))
    return conditions


def view_of(table: Table, source: Source) -> View:
    """Several values for one column with = are alternatives. All other conditions must hold."""
    view, wanted = View(table, source), dict[tuple[int, str], list[str]]()
    for name, sign, value in conditions_of(source):
        wanted.setdefault((find_column(name, view.names, "where"), sign), []).append(value)
    # Equalities come first, so that a comparison need not understand the rows that they drop.
    for (index, sign), values in sorted(wanted.items(), key=lambda item: item[0][1] in _ORDERS):
        is_dated = {view.kind(index), *map(kind_of, values)} == {"date"}
        condition = Comparison if sign in _ORDERS or is_dated else Equality
        view = view.filtered(condition(view, index, sign, values))
    return view


class Equality:
    def __init__(self, view: View, index: int, sign: str, values: list[str]) -> None:
        self.view, self.index, self.sign = view, index, sign
        self.keys = set(map(self._key, values))

    def _key(self, cell: Cell) -> str:
        if self.view.source.exact_labels and isinstance(cell, str):
            return cell
        # pandas writes 200.0 in a column that has a gap.
        return re.sub(r"^(-?\d+)\.0$", r"\1", folded(cell))

    def kept(self, block: Block, column: Cells) -> Block:
        cells, codes = distinct(column)
        equal = np.array([self._key(cell) in self.keys for cell in cells], bool)[codes]
        return block.take(np.flatnonzero(equal == (self.sign == "=")))


class Comparison:
    """Of amounts or dates. A date with no time stands for its whole day."""

    def __init__(self, view: View, index: int, sign: str, values: list[str]) -> None:
        are_dates = set(map(kind_of, values)) == {"date"}
        self.index = view.whole(index) if are_dates and ":" in "".join(values) else index
        self.name, self.sign = view.names[self.index], sign
        view.first_values(self.index)
        self.reader = view.reader(self.index, "date" if are_dates else "number")
        self.spans = [self._span(value, view, are_dates) for value in values]

    def _span(self, value: str, view: View, is_date: bool) -> tuple[Any, Any]:
        """The least and the greatest that equal it."""
        source, unit = view.source, self.reader.unit
        try:
            if is_date:
                dates = Dates(source, [value])
                dates.ways = self.reader.ways if isinstance(self.reader, Dates) else dates.ways
                first = np.array([dates.read(value)], dates.dtype)[0]
                return first, first + np.timedelta64(0 if ":" in value else 86400 * 10**6 - 1, "us")
            amounts = Amounts(self.name, [value], replace(source, missing_words=()), ".", unit)
            amounts.look_ahead = lambda: [value]
            limit = amounts.read(value)
            is_bare = amounts.unit is None and view.kind(self.index) != "duration"
            if limit == limit and (is_bare or amounts.unit == unit):
                return limit, limit
            why = f"is not in the unit of the column ({unit or 'none'})."
        except BadCell as problem:
            why = str(problem) if kind_of(value) != "text" else "is not a number or a date."
        raise DataError(f"Cannot compare {quoted(self.name)} in --where: {quoted(value)} {why}")

    def kept(self, block: Block, column: Cells) -> Block:
        try:
            values = as_stored(self.reader.read_all(column)[0], column)
        except BadCell as problem:
            raise problem.at(block, column, self.name) from None
        met: Bools
        if order := _ORDERS.get(self.sign):
            end = self.sign in ("<=", ">")
            met = np.all([order(values, span[end]) for span in self.spans], 0)
        else:
            met = np.any([(low <= values) & (values <= high) for low, high in self.spans], 0)
        return block.take(np.flatnonzero(met != (self.sign == "!=")))
