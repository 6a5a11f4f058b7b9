"""Where a series changed, how sure that is, and what each segment is like."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from codelength.data.events import SECONDS
from codelength.formatting import counted, distinct_numbers, number, omission, percent
from codelength.numerics.arrays import Floats, Ints
from codelength.results.report import MAX_ROWS, Plain, Report, Result, columns_of
from codelength.series import constants
from codelength.series.times import Time, in_order, written

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from codelength.segmentation.settling import Solution

LEVEL = 0.95
CHANGE_COLUMNS = ("index", "before", "after", "percent_change", "evidence")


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
        period: The length in rows of the longest cycle that was allowed for, or None.
        periods: Those of all the cycles, shortest first.
        n: The number of values, outliers included.
    """

    def __init__(self, solution: "Solution") -> None:
        from codelength.segmentation.levels import Levels

        self._problem, self._edges = solution.problem, solution.cut.edges
        encoding = self._problem.encoding
        self._series = series = encoding.series
        # Only now, so that the copy takes the room that the search has freed.
        series.detach()
        self.levels = Levels(self._problem, self._edges)
        self._starts = self.levels.starts
        self._solution = solution
        self.changes: list[int] = series.row(self._starts[1:]).tolist()
        self.outliers: list[int] = series.row(self.levels.outliers).tolist()
        self.length, self.model = solution.length, encoding.model.name
        self.periods = [int(p) if p % 1 == 0 else p for p in (c.period for c in encoding.cycles)]
        self.period = max(self.periods, default=None)
        self.n, self.omitted = len(series) + series.held, series.omitted
        self.min_size = encoding.model.min_size(
            self._problem.settings.min_size, self._problem.search.coded
        )

    @cached_property
    def segments(self) -> list[Segment]:
        """Each segment's extent and parameters."""
        series = self._series
        # The last gap of an event log ends at one more event, and a held reading lasts to the next.
        lasts = series.row(self.levels.lasts + series.is_event_log)
        lasts = np.append(self.changes, series.end_row).astype(int) - 1 if series.held else lasts
        stops = [*self.changes, series.end_row]
        columns = zip(*(column.tolist() for column in self.levels.params.values()), strict=True)
        params = (dict(zip(self.levels.params, row, strict=True)) for row in columns)
        times = series.times_at(series.row(self._starts)), series.times_at(lasts)
        edges = np.append(self._starts, len(series))
        sizes = np.diff(edges - np.searchsorted(self.levels.outliers, edges)).tolist()
        return list(map(Segment, [0, *self.changes], stops, sizes, params, *times))

    @cached_property
    def evidence(self) -> list[float]:
        """For each change, the nats by which the total would grow without it."""
        search, solution = self._problem.search, self._solution
        found = search.evidence(self._edges, self.levels.stats, self._problem.settings.penalty)
        return [nats + solution.rebate for nats in found]

    @cached_property
    def intervals(self) -> list[tuple[int, int]]:
        """For each change, the first and last index of a 95% interval for its position."""
        low, high = self._problem.search.intervals(self._edges, LEVEL)
        # Outliers next to a place could be on either side of it.
        low, high = self._problem.index(low - 1) + 1, self._problem.index(high)
        return list(zip(*self._series.row(np.array([low, high])).tolist(), strict=True))

    @property
    def before(self) -> list[float]:
        """For each change, the level just before it: a mean or, for logs and ranks, a median."""
        return list(self.levels.before.tolist())

    @property
    def after(self) -> list[float]:
        return list(self.levels.after.tolist())

    @property
    def percent_change(self) -> list[float | None]:
        """None where the level before is 0."""
        pairs = zip(self.before, self.after, strict=True)
        return [100 * (new - old) / abs(old) if old else None for old, new in pairs]

    @property
    def pattern(self) -> str:
        """What the level does in the last segment: steady, rising, falling or wandering."""
        model, (first, last) = self.levels.model, self.levels.ends
        if model.trend or model.power_law:
            # The level of an event log is its gap, and the pattern is that of its rate.
            return "rising" if (last[-1] > first[-1]) != model.power_law else "falling"
        if not (model.ar1 and self.levels.fitted["ar1"][-1] > constants.WANDERING):
            return "steady"
        # Compound growth is an AR(1) term above 1.
        steps = np.sign(np.diff(self._series.values[self._starts[-1] :]))
        if abs(lean := steps.sum() / np.abs(steps).sum()) > constants.WANDERING:
            return "rising" if lean > 0 else "falling"
        return "wandering"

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
            "periods": list(self.periods),
            "pattern": self.pattern,
            "length": self.length,
            "changes": list(self.changes),
            "before": self.before,
            "after": self.after,
            "percent_change": self.percent_change,
            "evidence": list(self.evidence),
            "intervals": [list(interval) for interval in self.intervals],
            "outliers": list(self.outliers),
            "segments": [dict(zip(fields, each, strict=False)) for each in self.segments],
            "omitted": series.omitted,
            "held": series.held,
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

    def change_rows(self) -> list[Plain]:
        """Each change, with its place, its size and its evidence."""
        columns: Plain = {"index": self.changes}
        columns |= {} if self._series.times is None else {"time": self.change_times}
        columns |= {
            "before": self.before,
            "after": self.after,
            "percent_change": self.percent_change,
        }
        lower, upper = np.reshape(self.intervals, (-1, 2)).T.tolist()
        columns |= {"evidence": self.evidence, "index_lower": lower, "index_upper": upper}
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]

    def to_change_table(self) -> Plain:
        """A row for each change."""
        return columns_of(self.change_rows()) or {name: [] for name in CHANGE_COLUMNS}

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
        for name, column in (self._typical(len(shown)) | self.levels.params).items():
            columns[name] = distinct_numbers(column[:MAX_ROWS].tolist())
        if self.changes:
            columns["change"] = ["", *map(self.size_text, range(len(shown) - 1))]
            ends = zip(places[len(shown) :: 2], places[len(shown) + 1 :: 2], strict=True)
            columns["evidence"] = ["", *(f"{nats:.1f}" for nats in self.evidence[: len(shown) - 1])]
            spans = (low if low == high else f"{low} to {high}" for low, high in ends)
            columns[f"{percent(LEVEL)} interval"] = ["", *spans]
        align = "l" + "r" * (len(columns) - 2) + ("l" if self.changes else "r")
        rows = list(zip(*columns.values(), strict=True))
        return Report(self.headline(), list(columns), align, rows, self._sentences())

    def size_text(self, at: int) -> str:
        """Such as `119.8 to 95.38 (-20%)`."""
        old, new = self.levels.before[at], self.levels.after[at]
        share = (
            f" ({100 * (new - old) / abs(old):+,.{int(abs(new - old) < 0.1 * abs(old))}f}%)"
            if old
            else ""
        )
        return " to ".join(distinct_numbers([old, new])) + share

    def headline(self) -> str:
        noun = "gap" if self._series.is_event_log else "value"
        extent = f"in {counted(self.n, noun)} (model: {self.model})"
        if self.changes or self.pattern == "steady":
            return (
                f"{counted(len(self.changes), 'change') if self.changes else 'No change'} {extent}"
            )
        subject = "The rate of events" if self.levels.model.power_law else "The level"
        verb = {"rising": "rises steadily", "falling": "falls steadily", "wandering": "wanders"}
        return f"{subject} {verb[self.pattern]}, with no break {extent}"

    def _typical(self, count: int) -> dict[str, Floats]:
        """The first segments' levels in the data's units, where no parameter gives them."""
        model, params = self._problem.encoding.model, self.levels.params
        if model.takes_logs:
            return {
                "median": (
                    (self.levels.ends[0] * self.levels.ends[1]) ** 0.5
                    if model.trend
                    else self.levels.ends[0]
                )[:count]
            }
        if model.form.law == "gamma" and not model.power_law:
            mean = (params.get("shape", 1) / params["rate"])[:count]
            # A gamma's rate is not the rate of events.
            if self._series.is_event_log and "shape" in params:
                return {f"events per {(self._series.unit or 'units')[:-1]}": 1 / mean, "mean": mean}
            return {"mean": mean}
        return {}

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
        if self.outliers and series.is_event_log:
            mean = number(float(series.values.mean()))
            notes.append(f"The rates leave those gaps out. With them, the mean gap is {mean}.")
        if model.ranked and self.changes:
            notes.append(
                "The changes are those of the values' ranks, which suit noise of any shape."
            )
        if model.trend and not self.changes:
            first, last = distinct_numbers([end[0] for end in self.levels.ends])
            notes.append(f"It goes from {first} to {last}.")
        elif self.changes and self.pattern != "steady":
            notes.append(
                f"The level also moves between changes. Since the last it is {self.pattern}."
            )
        if model.power_law:
            notes.append("The rate and the mean time between events (mtbf) are those at the end.")
        if self.periods:
            notes.append(f"Allowed for {series.clock.describe_cycles(self.periods)}.")
        if series.held:
            notes.append(
                f"{counted(series.held, 'row')} only held the reading before, and counted with it."
            )
        if series.least_change and series.least_change.size:
            notes.append(f"Changes smaller than {series.least_change} were left out.")
        if series.unit:
            notes.append(f"{'Times' if series.unit in SECONDS else 'Values'} are in {series.unit}.")
        if model.family.support.open and model.family.support.low == 0 and series.zero_read_as:
            notes.append(f"Zeros were read as {number(series.zero_read_as)}.")
        if 0 < series.tied < self.n:
            notes.append("Events with the same time were spread evenly over its precision.")
        if series.was_sorted:
            notes.append("The rows were put in order of time, and indices count in that order.")
        return notes + omission(series.omitted)

    def plot(self, ax: "Axes | None" = None, *, label: str | None = None) -> "Axes":
        """Draw the series, each segment's level, the changes with intervals, and the outliers."""
        from codelength.plots.segments import draw_segments

        series, index = self._series, np.arange(len(self._series))
        rows = series.row(index)
        times = None if series.times is None else series.times[rows]
        if times is not None and not in_order(times):
            times = None
        levels = self.levels.at(np.searchsorted(self._starts, index, side="right") - 1, index, True)
        if series.is_event_log:
            label = f"{series.unit or 'time'} to the next event"
        return draw_segments(
            ax,
            rows if times is None else times,
            series.values,
            levels,
            changes=self._starts[1:],
            intervals=np.searchsorted(rows, np.reshape(self.intervals, (-1, 2))),
            outliers=self.levels.outliers,
            title=self.report().title,
            labels=("index" if times is None else "", label or "value"),
        )
