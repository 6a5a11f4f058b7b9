"""A mergeable stand-in for data."""

import json
from collections.abc import Iterable, Iterator

import numpy as np

from codelength.data.batch import Batch
from codelength.data.sample import Data
from codelength.data.summary import storage
from codelength.data.summary.contents import Contents, pooled
from codelength.data.summary.stored_batch import StoredBatch
from codelength.errors import DataError
from codelength.families.base.catalogue import Families, resolve_all
from codelength.formatting import counted, number, omission
from codelength.numerics.arrays import Floats, Ints
from codelength.results.report import MAX_ROWS, Plain, Report, Result
from codelength.selection.candidates import Candidates

_HEADINGS = {
    "n": "n",
    "censored": "still running",
    "below": "below a limit",
    "in_intervals": "in an interval",
    "late_entries": "entered late",
}


class Summary(Data, Result):
    """All that `rank`, `fit` and `predict` need of some data, in bounded size. `a + b` merges."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.labels, self.unit, self.step = contents.labels, contents.unit, contents.step
        self.omitted, self.unstarted = contents.omitted, contents.tally.unstarted
        self.rows, self.event_log = contents.rows, contents.event_log
        self.lifetimes, self.column = contents.lifetimes, contents.column
        self.out_of = contents.out_of
        assert isinstance(contents.purpose, Candidates)
        self.candidates = contents.purpose

    @property
    def n(self) -> int:
        """The number of values in all groups, counting weights and units still running."""
        tally = self.contents.tally
        return int((tally.events + tally.bounded + tally.running + tally.unstarted).sum())

    def __add__(self, other: "Summary") -> "Summary":
        return Summary.merged([self, other]) if isinstance(other, Summary) else NotImplemented

    def __radd__(self, other: int) -> "Summary":
        """So that `sum` works."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    @staticmethod
    def merged(summaries: Iterable["Summary"], *, any_column: bool = False) -> "Summary":
        """The sum of any number of summaries, taken as they come.

        With `any_column`, their columns may differ in name, and some may lack the others' unit.
        """
        waiting: list[Contents] = []
        for summary in summaries:
            waiting.append(summary.contents)
            # Merging when the newcomers match the total in size keeps the work linear.
            if len(waiting) >= 32 or sum(map(_points, waiting[1:])) > max(
                _points(waiting[0]), 1 << 20
            ):
                waiting = [pooled(waiting, any_column)]
        if not waiting:
            raise DataError("There are no summaries to merge.")
        return Summary(pooled(waiting, any_column) if len(waiting) > 1 else waiting[0])

    def to_dict(self) -> Plain:
        return {**storage.encode(self.contents), "n": self.n}

    def to_json(self) -> str:
        """Versioned JSON that every later release opens."""
        text = json.dumps(self.to_dict(), allow_nan=False)
        storage.check_size(len(text))
        return text

    @classmethod
    def from_json(cls, text: str | bytes, families: Families = None) -> "Summary":
        """Open a saved summary. If it was made for families of your own, pass them again."""
        own = {family.name: family for family in resolve_all(families)} if families else {}

        def candidates(names: list[str] | None, listed: bool) -> Candidates:
            if names is None:
                return Candidates.of(None)
            return Candidates(resolve_all([own.get(name, name) for name in names]), True, listed)

        return cls(storage.decode(text, candidates))

    def candidates_for(self, families: Families) -> Candidates:
        """The candidates: those that it was made for, or any that it can serve."""
        own = self.candidates
        candidates = own if families is None else Candidates.of(families)
        lacking = [family.name for family in candidates.families if family not in own.families]
        if lacking and self.contents.statistics:
            raise DataError(
                f"This summary holds statistics for {', '.join(self.contents.statistics)} only. "
                f"Summarize the data again with {lacking[0]} among the families."
            )
        return candidates

    def spread_ties(self) -> Floats:
        return self.contents.tally.spread

    def batch(self, groups: Ints, needs_values: bool) -> Batch:
        tally, events = self.contents.tally.take(groups), self.rows.events
        kept = events.starts[groups[0] + 1] > events.starts[groups[0]] or not tally.events.any()
        return StoredBatch(
            tally,
            events.points(groups) if kept else None,
            self.rows.incomplete(groups),
            {name: each.take(groups) for name, each in self.contents.statistics.items()},
        )

    def similar_groups(self) -> Iterator[Ints]:
        for groups in self.rows.similar_groups():
            exact = self.contents.tally.events[groups] > 0
            yield from (part for part in (groups[exact], groups[~exact]) if len(part))

    def _counts(self) -> dict[str, Floats]:
        """For each group, its rows in all and of each kind."""
        tally, rows = self.contents.tally, self.rows
        running = tally.running + tally.unstarted
        kinds = {"below": rows.below, "in_intervals": rows.between, "late_entries": rows.entries}
        return {
            "n": tally.events + tally.bounded + running,
            "censored": running,
            **{name: each.totals() if each else 0 * running for name, each in kinds.items()},
        }

    def to_table(self) -> Plain:
        """A row for each group: how many rows of each kind, and the range of the exact values."""
        tally = self.contents.tally
        ends = {"least": tally.least, "greatest": tally.greatest}
        return {
            **({} if self.labels is None else {"group": list(self.labels)}),
            **{name: list(map(round, column.tolist())) for name, column in self._counts().items()},
            **{
                name: np.where(tally.events > 0, end, np.array(None)).tolist()
                for name, end in ends.items()
            },
        }

    def report(self) -> Report:
        tally, candidates = self.contents.tally, self.candidates
        counts = {
            _HEADINGS[name]: column
            for name, column in self._counts().items()
            if name in ("n", "censored") or column.any()
        }
        ends = {"least": tally.least, "greatest": tally.greatest}
        if rates := self.rows.out_of:
            totals = (
                rates._replace(weights=each * rates.frequencies()).totals() for each in rates.values
            )
            counts, ends = (
                {"n": counts["n"], "total count": next(totals)},
                {str(self.out_of): next(totals)},
            )
        rows = [
            [
                str(label),
                *(f"{column[at]:,.0f}" for column in counts.values()),
                *(number(end[at]) if tally.events[at] or rates else "-" for end in ends.values()),
            ]
            for at, label in enumerate((self.labels or ["all"])[:MAX_ROWS])
        ]
        title = f"Summary of {counted(self.n, 'value')}"
        title += f" of {self.column!r}" * bool(self.column) + f" (in {self.unit})" * bool(self.unit)
        if self.labels is not None:
            title += f" in {counted(len(self.labels), 'group')}"
        names = ", ".join(family.name for family in candidates.families)
        sentences = [
            f"Families: {names if candidates.chosen else 'the defaults'}.",
            *omission(self.omitted),
        ]
        header = ["group", *counts, *ends]
        return Report(title, header, "l" + "r" * (len(header) - 1), rows, sentences)


def _points(contents: Contents) -> int:
    return len(contents.tally.events) + sum(each.values.size for each in contents.rows if each)
