"""Where a series changed, how sure that is, and what each segment is like."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from codelength.data.events import SECONDS
from codelength.formatting import counted, distinct_numbers, number, omission, percent
from codelength.numerics.arrays import Floats, Ints
from codelength.results.report import MAX_ROWS, Plain, Report, Result, columns_of
from codelength.series.costs.statistics import Products, SegmentStatistics
from codelength.series.times import Time, in_order, written

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from codelength.segmentation.choice import Solution

LEVEL = 0.95
# What describes a segment that was found by ranks.
_QUANTILES = {"q0.05": 0.05, "median": 0.5, "q0.95": 0.95}


class Segment(NamedTuple):
    """The values `x[start:stop]`. `n` leaves out missing values and outliers."""

    start: int
    stop: int
    n: int
    params: dict[str, float]
    start_time: Time = None
    end_time: Time = None


class Segmentation(Result):
    """The result of `segment`.

    Attributes:
        changes: The index of each new segment's first value.
        outliers: The index of each isolated value that belongs to no segment.
        length: The total code length in nats; with a penalty, the penalised negative
            log-likelihood.
        model: The model's name, which `segment` takes as its `family`.
        period: The length in rows of a cycle that was allowed for, or None.
        n: The number of values, outliers included.
    """

    def __init__(self, solution: "Solution") -> None:
        self._problem, self._edges = solution.problem, solution.cut.edges
        encoding = self._problem.encoding
        self._series = series = encoding.series
        # Only now, so that the copy takes the room that the search has freed.
        series.detach()
        self._starts = self._first_values()
        self.changes: list[int] = series.row(self._starts[1:]).tolist()
        self.outliers: list[int] = series.row(self._problem.outliers).tolist()
        self.length, self.model, self.n = solution.length, encoding.model.name, len(series)
        self.period = len(encoding.season.profile) if encoding.season else None
        self.min_size = encoding.model.min_size(
            self._problem.settings.min_size, self._problem.search.coded
        )

    def _first_values(self) -> Ints:
        """Outliers between two segments go with the one whose values they are nearer."""
        problem, values = self._problem, self._problem.encoding.values
        if not len(problem.outliers):
            return self._edges[:-1]
        starts, before = problem.index(self._edges[:-1]), problem.index(self._edges[1:-1] - 1)
        for at in np.flatnonzero(starts[1:] > before + 1):
            old, new = values[before[at]], values[starts[at + 1]]
            between = values[before[at] + 1 : starts[at + 1]]
            starts[at + 1] -= np.cumprod((abs(between - new) < abs(between - old))[::-1]).sum()
        starts[0] = 0
        return starts

    @cached_property
    def _stats(self) -> SegmentStatistics:
        return self._problem.search.survey(self._edges)[0]

    @cached_property
    def _params(self) -> dict[str, Floats]:
        if self._problem.encoding.model.ranked:
            parts = np.split(self._series.values, self._starts[1:])
            shares = np.array([np.quantile(part, list(_QUANTILES.values())) for part in parts])
            return dict(zip(_QUANTILES, shares.T, strict=True))
        return self._problem.encoding.params(self._problem.cost, self._stats)

    @cached_property
    def segments(self) -> list[Segment]:
        """Each segment's extent and parameters."""
        series = self._series
        # The last gap of an event log ends at one more event.
        lasts = series.row(np.append(self._starts[1:], self.n) - 1 + series.is_event_log)
        stops = [*self.changes, int(series.row(np.array(self.n - 1))) + 1]
        columns = zip(*(column.tolist() for column in self._params.values()), strict=True)
        params = (dict(zip(self._params, row, strict=True)) for row in columns)
        times = series.times_at(series.row(self._starts)), series.times_at(lasts)
        sizes = np.diff(self._edges).tolist()
        return list(map(Segment, [0, *self.changes], stops, sizes, params, *times))

    @cached_property
    def evidence(self) -> list[float]:
        """For each change, the nats by which the total would grow without it."""
        return self._problem.search.evidence(
            self._edges, self._stats, self._problem.settings.penalty
        )

    @cached_property
    def intervals(self) -> list[tuple[int, int]]:
        """For each change, the first and last index of a 95% interval for its position."""
        low, high = self._problem.search.intervals(self._edges, LEVEL)
        # Outliers next to a place could be on either side of it.
        low, high = self._problem.index(low - 1) + 1, self._problem.index(high)
        return list(zip(*self._series.row(np.array([low, high])).tolist(), strict=True))

    def _times(self, rows: Sequence[int] | Ints) -> list[Time] | None:
        if self._series.times is None:
            return None
        return self._series.times_at(np.array(rows, dtype=np.int64))

    @property
    def change_times(self) -> list[Time] | None:
        """When each new segment began, or None if the data has no times."""
        return self._times(self.changes)

    @property
    def outlier_times(self) -> list[Time] | None:
        return self._times(self.outliers)

    def to_dict(self) -> Plain:
        series, dated = self._series, self._series.times is not None
        fields = Segment._fields if dated else Segment._fields[:-2]
        found = {
            "n": self.n,
            "model": self.model,
            "period": self.period,
            "length": self.length,
            "changes": list(self.changes),
            "evidence": list(self.evidence),
            "intervals": [list(interval) for interval in self.intervals],
            "outliers": list(self.outliers),
            "segments": [dict(zip(fields, each, strict=False)) for each in self.segments],
            "omitted": series.omitted,
        }
        if dated:
            ends = self._times(np.ravel(self.intervals)) or []
            found |= {
                "change_times": self.change_times,
                "interval_times": [ends[at : at + 2] for at in range(0, len(ends), 2)],
                "outlier_times": self.outlier_times,
                "sorted_by_time": series.was_sorted,
            }
        return found | ({"unit": series.unit} if series.unit else {})

    def segment_rows(self) -> list[Plain]:
        """Each segment, with the evidence and the interval for the change that began it."""
        fields = Segment._fields if self._series.times is not None else Segment._fields[:-2]
        rows: list[Plain] = [dict(zip(fields, each, strict=False)) for each in self.segments]
        rows[0] |= dict.fromkeys(("evidence", "start_lower", "start_upper"))
        for row, nats, (low, high) in zip(rows[1:], self.evidence, self.intervals, strict=True):
            row |= {"evidence": nats, "start_lower": low, "start_upper": high}
        return rows

    def to_table(self) -> Plain:
        """A row for each segment."""
        return columns_of(self.segment_rows())

    def time_index(self) -> list[Time] | None:
        return self._times([segment.start for segment in self.segments])

    def places(self, rows: Sequence[int] | Ints) -> list[str]:
        """Indices as a person reads them: as times, if the data has those."""
        times = self._times(rows)
        return written(list(rows) if times is None else times)

    def report(self) -> Report:
        shown = self.segments[:MAX_ROWS]
        first = int(self._series.row(np.array(0)))
        bounds = [end for interval in self.intervals[: len(shown) - 1] for end in interval]
        places = self.places([first, *self.changes[: len(shown) - 1], *bounds])
        columns = {"from": places[: len(shown)], "n": [f"{each.n:,}" for each in shown]}
        for name, column in (self._typical(len(shown)) | self._params).items():
            columns[name] = distinct_numbers(column[:MAX_ROWS].tolist())
        if self.changes:
            ends = zip(places[len(shown) :: 2], places[len(shown) + 1 :: 2], strict=True)
            columns["evidence"] = ["", *(f"{nats:.1f}" for nats in self.evidence[: len(shown) - 1])]
            spans = (low if low == high else f"{low} to {high}" for low, high in ends)
            columns[f"{percent(LEVEL)} interval"] = ["", *spans]
        noun = "gap" if self._series.is_event_log else "value"
        changes = counted(len(self.changes), "change") if self.changes else "No change"
        extent = f"in {counted(self.n, noun)} (model: {self.model})"
        drifts = "slope" in self._params and not self.changes
        title = (
            f"The level drifts steadily, with no break {extent}"
            if drifts
            else f"{changes} {extent}"
        )
        align = "l" + "r" * (len(columns) - 2) + ("l" if self.changes else "r")
        rows = list(zip(*columns.values(), strict=True))
        return Report(title, list(columns), align, rows, self._sentences())

    def _typical(self, count: int) -> dict[str, Floats]:
        """The first segments' levels in the data's units, where no parameter gives them."""
        model, params = self._problem.encoding.model, self._params
        if model.takes_logs:
            return {"median": self._from_logs(params["meanlog"])[:count]}
        if model.form.law == "gamma":
            mean = (params.get("shape", 1) / params["rate"])[:count]
            # A gamma's rate is not the rate of events.
            if self._series.is_event_log and "shape" in params:
                return {f"events per {str(self._series.unit)[:-1]}": 1 / mean, "mean": mean}
            return {"mean": mean}
        return {}

    def _from_logs(self, logs: Floats) -> Floats:
        if "ceiling" in self._params:
            ceiling: float = self._params["ceiling"][0]
            return ceiling - np.exp(logs)
        return np.exp(logs) + (self._params["floor"][0] if "floor" in self._params else 0)

    def _sentences(self) -> list[str]:
        series, model, notes = self._series, self._problem.encoding.model, []
        if len(self.segments) > MAX_ROWS:
            notes.append(f"These are the first {MAX_ROWS} segments. --json or to_dict() has all.")
        if self.changes:
            notes.append("Evidence is in nats: how much longer the code is without that change.")
        if self.n < 2 * self.min_size:
            notes.append(f"That is too few to show a change, which needs {2 * self.min_size}.")
        if self.outliers:
            listed = ", ".join(self.places(self.outliers[:8])) + ", ..." * (len(self.outliers) > 8)
            notes.append(f"Set aside {counted(len(self.outliers), 'outlier')}, at {listed}.")
        if model.ranked:
            notes.append(
                "The changes are those of the values' ranks, which suit noise of any shape."
            )
        if self.period:
            notes.append(f"A cycle of {self.period:,} rows was allowed for.")
        if series.unit:
            notes.append(f"{'Times' if series.unit in SECONDS else 'Values'} are in {series.unit}.")
        if model.family.support.open and model.family.support.low == 0 and series.zero_read_as:
            notes.append(f"Zeros were read as {number(series.zero_read_as)}.")
        if 0 < series.tied < self.n:
            notes.append("Events with the same time were spread evenly over its precision.")
        if series.was_sorted:
            notes.append("The rows were put in order of time, and indices count in that order.")
        return notes + omission(series.omitted)

    def _levels(self, segment: Ints, rows: Ints) -> Floats:
        """The fitted mean (a lognormal's median) of these segments at these rows."""
        params = {name: column[segment] for name, column in self._params.items()}
        encoding, law = self._problem.encoding, self._problem.encoding.model.form.law
        if "median" in params:
            return params["median"]
        if "rate" in params:
            return params["rate"] if law == "poisson" else params.get("shape", 1) / params["rate"]
        if "p" in params:
            return params["p"] if law == "bernoulli" else 1 / params["p"] - 1
        level = params["meanlog" if encoding.model.takes_logs else "mean"]
        if "slope" in params and isinstance(self._stats, Products):
            level = level + params["slope"] * (rows - self._stats.t[segment])
        if encoding.season:
            level = level + encoding.season.at(rows)
        return self._from_logs(level) if encoding.model.takes_logs else level

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the series, each segment's level, the changes with intervals, and the outliers."""
        from codelength.plots.segments import draw_segments

        series, index = self._series, np.arange(self.n)
        rows = series.row(index)
        times = None if series.times is None else series.times[rows]
        if times is not None and not in_order(times):
            times = None
        levels = self._levels(np.searchsorted(self._starts, index, side="right") - 1, rows)
        if series.is_event_log:
            label = f"{series.unit} to the next event"
        return draw_segments(
            ax,
            rows if times is None else times,
            series.values,
            levels,
            changes=self._starts[1:],
            intervals=np.searchsorted(rows, np.reshape(self.intervals, (-1, 2))),
            outliers=self._problem.outliers,
            title=self.report().title,
            labels=("index" if times is None else "", label or "value"),
        )
