"""Read a column from a pipe whose rows are still arriving."""

import io
from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from codelength.errors import DataError
from codelength.tables.cells import Cell
from codelength.tables.choice import choose, unused, values_kind
from codelength.tables.conversion import Conversion
from codelength.tables.dating import as_events, starts_newest_first
from codelength.tables.decoding import ignore, whole_lines
from codelength.tables.hints import hints
from codelength.tables.opening import text_table
from codelength.tables.readers import Labels, Reader
from codelength.tables.spec import Columns, Request, Source
from codelength.tables.streaming import asked_names
from codelength.tables.table import Block, RowError, cells_of
from codelength.tables.where import view_of

_MOST_BEFORE_A_VALUE = 100_000_000
_ROWS_TO_SHOW_ORDER = 12


class _Replay:
    """The start of a stream can be read again, until the columns are known."""

    def __init__(self, texts: Iterator[str]) -> None:
        self.texts, self.size = texts, 0
        self.start: list[str] = []
        self.keeps = True

    def __call__(self, done: Callable[[float], None]) -> Iterator[str]:
        yield from self.start
        for text in self.texts:
            if self.keeps:
                self.start.append(text)
                self.size += len(text)
                if self.size > _MOST_BEFORE_A_VALUE:
                    raise DataError("The first 100 MB have no row to read. Check --where.")
            yield text


def follow_columns(
    stream: io.BufferedIOBase, request: Request, source: Source
) -> Iterator[Columns]:
    """The rows of text or JSON Lines, as soon as their lines are complete.

    Nothing is read ahead, so a cell that the earlier ones leave ambiguous is an error.
    """
    texts, request = _Replay(whole_lines(stream, source.encoding)), replace(request, marks=False)
    if not any(map(str.strip, texts(ignore))):
        return
    view = view_of(text_table(texts, source, asked_names(request, source), live=True), source)
    if not view.sample(0):
        return
    if request.time and not request.column:
        request = as_events(view, request)
    roles = choose(view, request)
    dated = [at for at in unused(view, roles) if view.kind(at) == "date"]
    if len(dated) == 1 and values_kind(view, roles, request) != "date":
        roles.setdefault("time", dated[0])
    conversion = Conversion(view, roles, request, Labels(source.exact_labels))
    notes = view.table.notes + hints(view, roles, conversion.readers["column"], request)
    texts.keeps = False
    clock = [roles["time"]] if "time" in roles else dated[:1]
    first: list[Cell] = []
    for block in view.blocks([*roles.values(), *clock]):
        if clock and len(first) < _ROWS_TO_SHOW_ORDER:
            first += cells_of(block.columns[-1][: _ROWS_TO_SHOW_ORDER - len(first)])
            if len(set(first)) > _ROWS_TO_SHOW_ORDER // 2 and starts_newest_first(first):
                raise DataError(
                    "The rows run newest first, and a pipe cannot be sorted. Give a file."
                )
        for columns in _until_fault(conversion, block):
            yield replace(columns, notes=tuple(notes))
            notes = []


def _until_fault(conversion: Conversion, block: Block) -> Iterator[Columns]:
    try:
        yield conversion.columns(block)
    except RowError as error:
        if (
            error.column == conversion.names.get("time")
            and type(conversion.readers["time"]) is not Reader
        ):
            # Times that cannot be read without looking ahead still serve as labels.
            conversion.readers["time"] = Reader()
            yield from _until_fault(conversion, block)
            return
        if len(before := np.flatnonzero(block.rows < error.row)):
            yield from _until_fault(conversion, block.take(before))
        raise
