"""A table with one JSON object on each line."""

import json
from collections.abc import Callable, Iterator
from typing import Any

from codelength.tables.cells import Cell, Row, folded
from codelength.tables.decoding import Texts, ignore
from codelength.tables.spec import MAX_COLUMNS
from codelength.tables.table import Block, RowError, Table, until_fault

# Lines need not have the same fields. Those that are not asked for are known from so many.
_NAMING_LINES = 1000


class JsonLinesTable(Table):
    def __init__(self, texts: Texts, asked: set[str], live: bool = False) -> None:
        self.texts, self.live, self.notes = texts, live, []
        names: dict[str, None] = {}
        lacking, count = set(asked), 0
        records = (record for run in self._runs(ignore) for record in run)
        for count, (number, fields) in enumerate(records, 1):
            if not fields.keys() <= names.keys():
                names |= dict.fromkeys(fields)
                lacking -= set(map(folded, fields))
            if len(names) > MAX_COLUMNS:
                raise RowError(f"By line {number} there are more than {MAX_COLUMNS:,} fields.")
            if not lacking and (live or count >= _NAMING_LINES):
                break
        self.names = list(names)
        if count == 1 and not live and sum(name.endswith((".0", ".1")) for name in names) > 1:
            raise RowError(
                "This is one JSON object of whole columns. "
                "From pandas, save it with to_json(orient='records', lines=True)."
            )

    def _runs(
        self, done: Callable[[float], None]
    ) -> Iterator[Iterator[tuple[int, dict[str, Any]]]]:
        first = 1
        for text in self.texts(done):
            lines = enumerate(text.split("\n"), first)
            yield ((number, _fields(line, number)) for number, line in lines if line.strip())
            first += text.count("\n")

    def blocks(self, wanted: list[int], done: Callable[[float], None]) -> Iterator[Block]:
        names = [self.names[at] for at in wanted]

        def row(fields: dict[str, Any]) -> Row:
            return [_cell(fields.get(name)) for name in names]

        for run in self._runs(done):
            rows = ((number, row(fields)) for number, fields in run)
            yield from until_fault(rows, list(range(len(names))), False)


def _fields(line: str, number: int) -> dict[str, Any]:
    try:
        record = json.loads(line)
        if isinstance(record, dict):
            return _flattened(record, "")
    except (ValueError, RecursionError):
        pass
    cure = "Give JSON Lines, with an object on each line: jq -c '.[]' makes that of an array."
    if number > 2:
        cure = "If it was cut short, as the end of a live log may be, leave it out."
    raise RowError(f"Line {number} is not one whole JSON object. {cure}")


def _flattened(record: dict[str, Any], prefix: str) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for name, value in record.items():
        if isinstance(value, dict):
            fields |= _flattened(value, f"{prefix}{name}.")
        else:
            fields[prefix + name] = value
    return fields


def _cell(value: object) -> Cell:
    if value is None or value != value:
        return ""
    if isinstance(value, str | float):
        return value
    return str(value) if type(value) is int else json.dumps(value)
