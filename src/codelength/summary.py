"""A mergeable stand-in for data."""

import json
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from codelength.data.batch import Batch
from codelength.data.ragged import similar_groups
from codelength.data.sample import Data
from codelength.data.summary import storage
from codelength.data.summary.contents import Contents, pooled
from codelength.data.summary.stored_batch import StoredBatch
from codelength.errors import DataError
from codelength.families.catalogue import Families
from codelength.formatting import counted, number, omission
from codelength.numerics.arrays import Ints
from codelength.results.report import MAX_ROWS, Report, Result
from codelength.selection.candidates import Candidates


class Summary(Data, Result):
    """All that `rank`, `fit` and `predict` need of some data, in bounded size. `a + b` merges."""

    def __init__(self, contents: Contents) -> None:
        self.contents = contents
        self.labels, self.unit, self.step = contents.labels, contents.unit, contents.step
        self.omitted, self.unstarted = contents.omitted, contents.tally.unstarted
        self.spread = contents.tally.spread

    @property
    def n(self) -> int:
        """The number of values in all groups, counting weights and units still running."""
        tally = self.contents.tally
        return int((tally.events + tally.running + tally.unstarted).sum())

    def __add__(self, other: "Summary") -> "Summary":
        return Summary.merged([self, other]) if isinstance(other, Summary) else NotImplemented

    def __radd__(self, other: int) -> "Summary":
        """So that `sum` works."""
        return self if isinstance(other, int) and other == 0 else NotImplemented

    @staticmethod
    def merged(summaries: Iterable["Summary"]) -> "Summary":
        """The sum of any number of summaries, taken as they come."""
        waiting: list[Contents] = []
        for summary in summaries:
            waiting.append(summary.contents)
            # Merging when the newcomers match the total in size keeps the work linear.
            if len(waiting) >= 32 or sum(map(_points, waiting[1:])) > max(
                _points(waiting[0]), 1 << 20
            ):
                waiting = [pooled(waiting)]
        if not waiting:
            raise DataError("There are no summaries to merge.")
        return Summary(pooled(waiting) if len(waiting) > 1 else waiting[0])

    def to_dict(self) -> dict[str, Any]:
        return {**storage.encode(self.contents), "n": self.n}

    def to_json(self) -> str:
        """Versioned JSON that every later release opens."""
        text = json.dumps(self.to_dict(), allow_nan=False)
        storage.check_size(len(text))
        return text

    @classmethod
    def from_json(cls, text: str | bytes, families: Families = None) -> "Summary":
        """Open a saved summary. If it was made for families of your own, pass them again."""
        return cls(storage.decode(text, families))

    def candidates_for(self, families: Families) -> Candidates:
        """The candidates: those that it was made for, or any that it can serve."""
        own = self.contents.candidates
        candidates = own if families is None else Candidates.of(families)
        lacking = [family.name for family in candidates.families if family not in own.families]
        if lacking and self.contents.events is None:
            raise DataError(
                f"This summary holds statistics for {', '.join(self.contents.statistics)} only. "
                f"Summarize the data again with {lacking[0]} among the families."
            )
        return candidates

    def similar_groups(self) -> Iterator[Ints]:
        none = np.zeros(len(self.unstarted), dtype=np.int64)
        rows = self.contents.events, self.contents.running
        return similar_groups(*(none if each is None else each.sizes for each in rows))

    def batch(self, groups: Ints, needs_values: bool) -> Batch:
        contents = self.contents
        tally = contents.tally.take(groups)
        return StoredBatch(
            tally,
            contents.events and contents.events.points(groups),
            contents.running.points(groups) if contents.running and tally.running.any() else None,
            {name: statistics.take(groups) for name, statistics in contents.statistics.items()},
            np.zeros(len(groups)),
        )

    def report(self) -> Report:
        tally, candidates = self.contents.tally, self.contents.candidates
        running = tally.running + tally.unstarted
        rows = [
            [
                str(label),
                f"{tally.events[at] + running[at]:,.0f}",
                f"{running[at]:,.0f}",
                *(
                    number(end[at]) if tally.events[at] else "-"
                    for end in (tally.least, tally.greatest)
                ),
            ]
            for at, label in enumerate((self.labels or ["all"])[:MAX_ROWS])
        ]
        title = f"Summary of {counted(self.n, 'value')}"
        if self.labels is not None:
            title += f" in {counted(len(self.labels), 'group')}"
        names = ", ".join(family.name for family in candidates.families)
        sentences = [
            f"Families: {names if candidates.chosen else 'the defaults'}.",
            *omission(self.omitted),
        ]
        return Report(
            title, ["group", "n", "still running", "least", "greatest"], "lrrrr", rows, sentences
        )


def _points(contents: Contents) -> int:
    rows = contents.events, contents.running
    return len(contents.tally.events) + sum(len(each.values) for each in rows if each)
