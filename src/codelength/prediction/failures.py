"""The forecast for a fleet, as a result."""

import numpy as np

from codelength.families.base.quantity import checked_level
from codelength.formatting import counted, number, percent
from codelength.numerics.arrays import Floats
from codelength.plots import Panels
from codelength.prediction.distribution import Distribution
from codelength.prediction.fleet import Count, Fleet
from codelength.prediction.mixing import Part
from codelength.results.by_group import ByGroup, Label, Unfitted
from codelength.results.report import MAX_ROWS, Plain, Report, Result, columns_of

_TIMES_ALONG = 12
_POOLED_TOTAL = (
    "The groups have few failures each, so the total comes from all of them together, "
    "as with --pool. It is not the sum of the rows."
)
_ONCE = "Each unit fails at most once: replacements are not counted."


def _range_cells(figures: Plain) -> list[str]:
    limits = f"{figures['lower']:,} to {figures['upper']:,}"
    return [f"{figures['units']:,}", number(figures["expected"], 3), limits]


def _header(level: float) -> list[str]:
    return ["in service", "expected failures", f"{percent(level)} range"]


class Failures(Distribution, Result):
    """The number of `units` that fail within `horizon`, with the methods of `scipy.stats`."""

    def __init__(
        self, fleet: Fleet, horizon: float, count: Count, basis: list[str], doubts: list[str]
    ) -> None:
        super().__init__([Part(np.zeros(1, np.int64), count.law)], None, None, True)
        self._fleet, self._basis, self.past_the_data = fleet, basis, count.past_the_data
        self.horizon, self.units, self.doubts = horizon, round(count.law.units), doubts
        self._unit = fleet.batches[0].data.unit

    def to_dict(self, level: float = 0.9) -> Plain:
        """With the limits of the central range at this level."""
        lower, upper = map(int, self.interval(checked_level(level)))
        return {
            "units": self.units,
            "horizon": self.horizon,
            "unit": self._unit,
            "expected": float(self.mean()),
            "median": int(self.median()),
            "level": level,
            "lower": lower,
            "upper": upper,
            "past_the_data": self.past_the_data,
            "doubt": "; ".join(self.doubts) or None,
        }

    def to_table(self, level: float = 0.9) -> Plain:
        return columns_of([self.to_dict(level)])

    def _title(self) -> str:
        period = f"{number(self.horizon, 6)} {self._unit or ''}".strip()
        return f"How many units in service fail in the next {period}?"

    def _sentences(self) -> list[str]:
        allowing = "chance alone, as if the fit were the truth"
        if self._fleet.method != "plugin":
            allowing = "chance, and for the doubt in the fit"
        past = "Some units will pass the greatest age in the data, where only a model can speak."
        return [
            f"The range allows for {allowing}.",
            _ONCE,
            *[past] * self.past_the_data,
            *self._basis,
        ]

    def report(self, level: float = 0.9) -> Report:
        rows = [_range_cells(self.to_dict(level))]
        return Report(self._title(), _header(level), "rrr", rows, self._sentences())

    def plot(self, ax: "Panels | None" = None, *, level: float = 0.9) -> Panels:
        """Draw how the failures add up over the period, with their range."""
        from codelength.plots.reliability import plot_failures

        times, fleet = np.linspace(0, self.horizon, _TIMES_ALONG + 1), self._fleet
        along = [Failures(fleet, t, fleet.overall(t), [], []) for t in times[1:-1]]
        figures: Floats = np.array(
            [(0, 0, 0), *((f.mean(), *f.interval(level)) for f in (*along, self))]
        ).T
        title = f"Failures among {counted(self.units, 'unit')} in service"
        return plot_failures(ax, times, figures, level, title, self._unit)


class FailuresByGroup(Distribution, ByGroup[Failures]):
    """Each group's count, and their `total`, whose `doubts` say if it leaves any out."""

    def __init__(
        self,
        fleet: Fleet,
        horizon: float,
        reasons: dict[Label, str],
        doubts: dict[Label, str],
        notes: list[str],
    ) -> None:
        ByGroup.__init__(self, fleet.batches[0].data.labels or [])
        self._fleet, self._counts = fleet, fleet.counts(horizon)
        parts = [Part(np.array([at]), each.law) for at, each in enumerate(self._counts) if each]
        Distribution.__init__(self, parts, len(self), None, True)
        self.horizon, self.reasons, self.doubts = horizon, reasons, doubts
        left_out = [f"it leaves out {counted(len(reasons), 'group')} with no fit"] * bool(
            reasons and not fleet.pool
        )
        if fleet.pool and not fleet.batches[0].pooling:
            notes = [_POOLED_TOTAL, *notes]
        self.total = Failures(fleet, horizon, fleet.total(self._counts, horizon), notes, left_out)

    def at(self, index: int) -> Failures | Unfitted:
        label, count = self.labels[index], self._counts[index]
        if count is None:
            return Unfitted(self.reasons[label])
        doubt = [self.doubts[label]] if label in self.doubts else []
        fleet = self._fleet._replace(group=index)
        return Failures(fleet, self.horizon, count, [f"In doubt: {text}." for text in doubt], doubt)

    def _rows(self, level: float, size: int) -> list[Plain]:
        return [
            {
                "group": label,
                **(one.to_dict(level) if isinstance(one, Failures) else {}),
                "reason": self.reasons.get(label),
            }
            for label, one in zip(self.labels[:size], map(self.at, range(size)), strict=False)
        ]

    def to_table(self, level: float = 0.9) -> Plain:
        """A row for each group. The total is not among them."""
        return columns_of(self._rows(level, len(self)))

    def to_dict(self, level: float = 0.9) -> Plain:
        return {"groups": self.to_table(level), "total": self.total.to_dict(level)}

    def report(self, level: float = 0.9) -> Report:
        total = self.total.report(level)
        rows = [
            [str(row["group"]), *(["-"] * 3 if row["reason"] else _range_cells(row))]
            for row in self._rows(level, MAX_ROWS)
        ]
        name = "total of the rest" if self.total.doubts else "total"
        return Report(
            total.title,
            ["group", *total.header],
            "lrrr",
            [*rows, [name, *total.rows[0]]],
            total.sentences,
        )

    def plot(self, ax: "Panels | None" = None, *, level: float = 0.9) -> Panels:
        """Draw how the total adds up over the period, with its range."""
        return self.total.plot(ax, level=level)
