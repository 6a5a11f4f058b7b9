"""Tables and saved summaries into the arguments of `rank`, `fit` and `predict`."""

import logging
import os
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain
from typing import TypeVar, cast

import numpy as np

from codelength.cli.output import json_line, note, progress_bar
from codelength.cli.summaries import (
    is_summary,
    open_summary,
    refuse_overlap,
    source_of,
    with_one_spelling,
    with_sources,
)
from codelength.data.columns import Measured, UserColumn
from codelength.data.groups import Groups
from codelength.data.sample import Sample
from codelength.data.summary.contents import of_sample
from codelength.errors import BadValue, DataError
from codelength.families.base.catalogue import Families, resolve_all
from codelength.formatting import printable
from codelength.intake.partitioned import reduced
from codelength.numerics.parallel import as_they_come
from codelength.results.report import Plain
from codelength.selection.candidates import Candidates
from codelength.summarizing import summarize
from codelength.summary import Summary
from codelength.tables import Columns, Request, Source, stream_columns
from codelength.tables.dating import dated_values
from codelength.tables.decoding import ignore
from codelength.tables.joining import joined_covariates, joined_field
from codelength.tables.opening import expand, has_rows, pieces, refuse_repeats
from codelength.tables.spec import Array
from codelength.tables.streaming import open_view
from codelength.tables.view import View

# Up to this many rows are fitted as they are. More are summarized as they stream past.
ROWS_IN_MEMORY = 2_000_000
_MOST_ROWS = 20_000_000
Answer = TypeVar("Answer")


@dataclass
class Input:
    """What the command line says about the data."""

    files: list[str]
    request: Request
    source: Source
    step: float | None
    scheduler: str | None
    any_column: bool = False
    name: str | None = None
    """The column's name, once it has been read."""
    mode: str | None = None
    view: View | None = None
    """The only table, if it is open already. A pipe cannot be opened twice."""
    seen: Callable[[Columns], None] | None = None
    """Is shown each block as it is read."""

    def ask(self, question: Callable[..., Answer], families: Families, **more: object) -> Answer:
        """Call `question` on the data. A bad value is reported by its row."""
        if families is not None:
            resolve_all(families)  # a misspelt name should not wait for a long file
        names = expand(self.files)
        refuse_repeats(names)
        tables = [name for name in names if self.view or not is_summary(name)]
        parts = [with_sources(open_summary(name)) for name in names if name not in tables]
        grouped = all(part.labels is not None for part in parts)
        if not tables and (
            self.request != Request(by=self.request.by if grouped else None) or self.source.where
        ):
            raise DataError("A summary has no rows or columns. Give those options to summarize.")
        own = Candidates.of(families)._replace(checked=question is not summarize)
        candidates = parts[0].candidates if parts else own
        if tables and self.scheduler:
            parts.append(self._sourced(self._on_cluster(tables, candidates), tables))
        elif tables:
            with progress_bar("Reading") as progress:
                blocks = self._blocks(tables, progress)
                held, complete = _first_rows(blocks, ROWS_IN_MEMORY)
                if not complete or parts:
                    part = self._summarize(chain(_emptying(held), blocks), candidates)
                    parts.append(self._sourced(part, tables))
            if not parts:
                answer = self._directly(question, families, held, more)
                if isinstance(answer, Summary):
                    return cast(Answer, self._sourced(answer, tables))
                return answer
        total = self._merged(parts)
        self.name = total.column
        return question(total, families, step=self.step, **more)

    def ask_of_rows(
        self, question: Callable[..., Answer], families: Families, **more: object
    ) -> Answer:
        """The same for a question that needs every row, and so takes no summary."""
        names = expand(self.files)
        refuse_repeats(names)
        if self.scheduler or any(map(is_summary, names)):
            raise DataError(
                "This needs the rows themselves. For a cluster, pass a Dask frame in Python."
            )
        with progress_bar("Reading") as progress:
            blocks, complete = _first_rows(self._blocks(names, progress), _MOST_ROWS)
        if not complete:
            raise DataError(f"There are over {_MOST_ROWS:,} rows. Pass a Dask frame in Python.")
        return self._directly(question, families, blocks, more)

    @property
    def label(self) -> str | None:
        return f"{self.name}, failures by {self.mode} only" if self.mode else self.name

    def show(self, figures: Plain | None, text: Callable[[], str]) -> None:
        """Print the figures as JSON, or else the text. Either names the mode of failure."""
        if figures is not None:
            print(json_line(figures | ({"mode": self.mode} if self.mode else {})))
            return
        print(text())
        if self.mode:
            print(
                printable(
                    f"Only failures by {self.mode} count. "
                    "A unit that failed otherwise is taken as running until then."
                )
            )

    def _sourced(self, summary: Summary, tables: list[str]) -> Summary:
        options = self.name, self.source.sheet
        files = [name for name in tables if has_rows(name)]
        return with_sources(
            summary, (source_of(name, options, self.source.where) for name in files)
        )

    def _merged(self, parts: Sequence[Summary]) -> Summary:
        refuse_overlap(parts)
        return Summary.merged(self._spelt_alike(parts), any_column=self.any_column)

    def _spelt_alike(self, parts: Sequence[Summary]) -> Sequence[Summary]:
        return parts if self.source.exact_labels else with_one_spelling(parts)

    def _tasks_merged(self, parts: Sequence[Summary | None]) -> Summary | None:
        present = [part for part in parts if part is not None]
        return (
            Summary.merged(self._spelt_alike(present), any_column=self.any_column)
            if present
            else None
        )

    def series(self) -> Columns | None:
        """The values with their times: those of --time, or of a lone file's own column in order."""
        request, names = self.request, expand(self.files)
        plain = Request(request.column, by=request.by, time=request.time, unit=request.unit)
        alone = len(names) == 1 and not (is_summary(names[0]) or self.scheduler)
        if not (alone and request == plain):
            if request.time:
                raise DataError(
                    "--time takes one table, with no censoring, weights or --scheduler."
                )
            return None
        self.view = open_view(names[0], request, self.source)
        data = dated_values(self.view, request)
        for sentence in data.notes if data else ():
            note(sentence)
        return data

    def forecast(
        self, data: Columns, question: Callable[..., Answer], families: Families, **more: object
    ) -> Answer:
        self.name = data.name
        return self._directly(
            question,
            families,
            [data],
            more | {"times": data.times},
        )

    def _blocks(
        self,
        tables: list[str],
        progress: Callable[[float], None],
        piece: range | None = None,
        may_be_empty: bool = False,
    ) -> Iterator[Columns]:
        said: set[str] = set()
        for block in stream_columns(
            tables, self.request, self.source, progress, piece, may_be_empty, self.view
        ):
            self.name, self.mode = block.name, block.mode
            for sentence in block.notes:
                if sentence not in said:
                    note(sentence)
            said.update(block.notes)
            if self.seen:
                self.seen(block)
            yield block

    def _arguments(self, blocks: list[Columns]) -> dict[str, object]:
        skipped, last = sum(block.skipped for block in blocks), blocks[-1]
        last = next((block for block in reversed(blocks) if len(block.values)), last)
        blocks = [block for block in blocks if len(block.values)] or [last]
        joined = partial(joined_field, blocks)
        labels, codes = blocks[-1].by_labels, joined("by_codes")
        columns = {
            name: joined(name)
            for name in ("censored", "below", "upper", "entry", "weights", "exposure", "trials")
        }
        return {
            "x": Measured(joined("values"), last.name, last.unit, skipped),
            # To give `censored` at all is to say that the values are lifetimes.
            **{name: column for name, column in columns.items() if column is not None},
            "by": None if labels is None else Groups.sorting(labels, np.asarray(codes)),
            **({"covariates": joined_covariates(blocks)} if self.request.covariates else {}),
            "nan_policy": "omit",
            "step": self.step,
            "unit": self.request.unit if len(last.values) else None,
        }

    def _directly(
        self,
        question: Callable[..., Answer],
        families: Families,
        blocks: list[Columns],
        more: dict[str, object],
    ) -> Answer:
        arguments = self._arguments(blocks)
        try:
            return question(arguments.pop("x"), families, **arguments, **more)
        except BadValue as error:
            index = error.index
            for block in blocks:
                if index < len(block.values):
                    raise DataError(error.at(block.place(index))) from None
                index -= len(block.values)
            raise

    def _summarize(self, blocks: Iterator[Columns], candidates: Candidates) -> Summary:
        def summary(x: Array, _: Families, **options: UserColumn) -> Summary:
            return Summary(
                of_sample(Sample(x, **options, allow_empty=True, passing=True), candidates)
            )

        first = next(blocks)
        if first.values.dtype.kind == "M":
            # Any later row could fall between two earlier events.
            return self._directly(summary, None, [first, *blocks], {})
        blocks = chain([first], blocks)
        parts = as_they_come(lambda block: self._directly(summary, None, [block], {}), blocks)
        return Summary.merged(parts, any_column=True)

    def _on_cluster(self, tables: list[str], candidates: Candidates) -> Summary:
        try:
            from dask import delayed
            from distributed import Client
        except ImportError:
            raise ValueError(
                '--scheduler needs Dask. In a clone, run: pip install ".[dask]"'
            ) from None
        if "-" in tables:
            raise ValueError("Workers cannot read standard input. Give file names.")
        jobs = [(os.path.abspath(name), piece) for name in tables for piece in pieces(name)]
        tasks = [delayed(_FileTask(self, *job, candidates, len(jobs) == 1))() for job in jobs]
        with Client(self.scheduler, timeout=10) as client:
            if not client.nthreads():
                note("The scheduler has no workers yet. Waiting for one.")
            try:
                total = reduced(tasks, replace(self)._tasks_merged)
            except KeyboardInterrupt:
                # Else the client logs its abandoned wait with a traceback.
                logging.disable()
                raise
        if total is None or not total.n:
            raise DataError("There are no values: no row has one, or none meets --where.")
        return total


class _FileTask:
    """The summary of one file, or of a piece of one, made on a worker."""

    def __init__(
        self, given: Input, path: str, piece: range | None, candidates: Candidates, alone: bool
    ) -> None:
        self.piece = piece
        self.given, self.path, self.candidates, self.alone = replace(given), path, candidates, alone

    def __call__(self) -> Summary | None:
        try:
            blocks = self.given._blocks([self.path], ignore, self.piece, may_be_empty=True)
            if (first := next(blocks, None)) is None:
                return None
            if first.values.dtype.kind == "M" and not self.alone:
                raise DataError("The gaps between events cross tasks. Leave out --scheduler.")
            return self.given._summarize(chain([first], blocks), self.candidates)
        except DataError as error:
            raise DataError(f"In {self.path!r}: {error}") from None


def _first_rows(blocks: Iterator[Columns], most: int) -> tuple[list[Columns], bool]:
    """As many blocks as may be held, and whether those are all."""
    held, rows = [], 0
    for block in blocks:
        held.append(block)
        rows += len(block.values)
        if rows > most:
            return held, False
    return held, True


def _emptying(held: list[Columns]) -> Iterator[Columns]:
    held.reverse()
    while held:
        yield held.pop()
