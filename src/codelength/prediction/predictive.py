"""The prediction for one column, as a result."""

import math
from collections.abc import Iterable
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from codelength.data.events import SECONDS
from codelength.data.sample import Sample
from codelength.fitting import Fit
from codelength.formatting import (
    LEVELS,
    chance,
    counted,
    distinct_numbers,
    listing,
    number,
    percent,
)
from codelength.inference.flexible.constants import LEARNED
from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.parallel import quiet
from codelength.plots import Panels
from codelength.prediction import mixing
from codelength.prediction.distribution import Distribution
from codelength.prediction.failures import Failures
from codelength.prediction.fleet import Fleet, checked_horizon
from codelength.prediction.flexible import applies, flexible_weights
from codelength.prediction.forecast import Basis, depends_on_order
from codelength.results import doubts
from codelength.results.check import Check, check_leaders
from codelength.results.data_notes import DataNotes
from codelength.results.report import MAX_ROWS, Plain, Report, Result
from codelength.results.verdicts import skipped_sentences, unexplained_sentences, verdict
from codelength.selection.lengths import BatchLengths

PLUGIN_CAUTION = (
    "These limits plug in the best AIC fit, so they are exceeded more often than stated."
)


_FAR = 100


def all_levels(extra: Iterable[float]) -> list[float]:
    return sorted({*LEVELS, *map(float, extra)})


def for_size(out_of: str, size: float | list[float]) -> str:
    if isinstance(size, list):
        return f"for the given {out_of}"
    return (
        f"in {counted(size, 'trial')}"
        if out_of == "trials"
        else f"for an exposure of {number(size, 6)}"
    )


def may_be_counts(batches: list[BatchLengths]) -> bool:
    """Whether the values could be counts, whichever family has won."""
    return all(any(fit.family.support.discrete for fit in each.fits.values()) for each in batches)


def flexible_shares(coded: BatchLengths, method: str) -> Floats:
    with quiet():
        return flexible_weights(coded, method, LEARNED)


def doubts_about(coded: BatchLengths, method: str) -> dict[str, Bools]:
    """A misfit is no doubt where the flexible code takes over."""
    return doubts.of_fit(coded) | {
        doubts.MISFIT: doubts.misfits(coded) & (not applies(coded, method)),
        doubts.FEW_VALUES: (coded.batch.n < doubts.FEW)
        & ~doubts.shape_assumed(coded)
        & (not coded.pooling),
        doubts.PLUGGED_IN: np.full(len(coded.groups), method == "plugin"),
    }


def shown_limits(limits: list[float], oldest: float = math.inf) -> list[str]:
    """A life far past that of the `oldest` unit rests on no data, so its digits are not shown."""
    far = _FAR * oldest if oldest > 0 else math.inf
    return [
        "never" if each == math.inf else f"over {number(far, 3)}" if each > far else text
        for each, text in zip(limits, distinct_numbers(limits, 3), strict=True)
    ]


class Predictive(Distribution, Result):
    """The distribution of the next value, with the methods of `scipy.stats`."""

    def __init__(self, coded: BatchLengths, method: str, forecast: Basis | None = None) -> None:
        self.forecast = forecast
        """What a forecast used, if there were times."""
        with quiet():
            super().__init__(
                mixing.parts(coded, method), None, coded.data.unit, may_be_counts([coded])
            )
        self._coded, self.method = coded, method
        self.reading = DataNotes.of(coded, 0)
        self.n, self.out_of = self.reading.n, coded.data.out_of
        self.discrete = self._parts[0].law.support.discrete

    @property
    def probabilities(self) -> dict[str, float]:
        """The weight of each family among the families, heaviest first."""
        weights = mixing.mixing_weights(self._coded, self.method == "plugin")[:, 0]
        heaviest = np.argsort(-weights, kind="stable")[: np.count_nonzero(weights)]
        return {self._coded.families[at].name: float(weights[at]) for at in heaviest}

    @cached_property
    def flexible(self) -> float:
        """The weight of the flexible code, which follows the data. The families share the rest."""
        return float(flexible_shares(self._coded, self.method)[0])

    @property
    def data_range(self) -> tuple[float, float]:
        """Where the data ends. A limit outside this rests on a model of the tail."""
        least, greatest = doubts.data_ends(self._coded)[:, 0].tolist()
        return least, greatest

    @property
    def doubts(self) -> list[str]:
        """Any reasons not to take the limits at their word."""
        found = {text: bool(at[0]) for text, at in doubts_about(self._coded, self.method).items()}
        if not applies(self._coded, self.method):
            found[doubts.MISFIT] |= self.check().nothing_fits
        return [text for text, holds in found.items() if holds]

    @cached_property
    def _check(self) -> Check:
        return check_leaders(self._coded, 0, self.probabilities)

    @property
    def skipped(self) -> dict[str, str]:
        """Why each family that could not be fitted was left out."""
        return self._coded.skipped(0)

    def check(self) -> Check:
        """Whether the heaviest family fits at all and, if not, whether one of the next does."""
        return self._check

    def failures(
        self, horizon: ArrayLike, ages: ArrayLike | None = None, weights: ArrayLike | None = None
    ) -> Failures:
        """How many of the units still running in the data fail within `horizon`.

        Or give the `ages` of another fleet, and as `weights` how many units have each.
        """
        fleet = Fleet.of([self._coded], self.method, ages, weights)
        length = checked_horizon(horizon, self.unit)
        basis = [f"It is learned from {self.reading.subject}.", *self._basis("forecast")]
        return Failures(fleet, length, fleet.overall(length), basis, self.doubts)

    def plot(self, ax: "Panels | None" = None, *, label: str | None = None) -> Panels:
        """Draw the prediction with its limits, over the data. `label` names the values."""
        from codelength.plots.single import Subject, plot_prediction

        title = self._title()
        if self.out_of:
            from codelength.plots.funnel import plot_funnel

            return plot_funnel(self._coded, 0, self.over(1)._parts[0].law, ax, label, "Predicted")
        if isinstance(self.age, list):
            raise ValueError("A picture is of one age. Draw each on its own.")
        if isinstance(self.age, float):
            title = f"Remaining life at age {number(self.age, 6)}"
        subject = Subject.of(self._coded, 0, {"prediction": self._parts[0].law}, label)
        if self.forecast and not self.forecast.is_plain:
            title = f"Forecast {counted(self.forecast.ahead, 'step')} ahead (data moved to it)"
        lines = [title, *(f"In doubt: {text}" for text in self.doubts)]
        age = self.age if isinstance(self.age, float) else None
        return plot_prediction(subject, ax, lines, age, self.data_range[1])

    def to_table(self, levels: Iterable[float] = ()) -> Plain:
        levels = all_levels(levels)
        limits = self._for_each_age(levels)
        ages = {"age": np.tile(np.ravel(self.age or 0), len(levels)).tolist()} if self._ages else {}
        return {
            **ages,
            "level": np.repeat(levels, limits[0].size).tolist(),
            "limit": limits.ravel().tolist(),
            "past_the_data": self._past_the_data(limits).ravel().tolist(),
            "doubt": ["; ".join(self.doubts) or None] * limits.size,
        }

    def _for_each_age(self, levels: list[float]) -> Floats:
        return self._limits(np.reshape(levels, (-1,) + (1,) * len(self._ages)))

    def _past_the_data(self, limits: Floats) -> Bools:
        (least, greatest), ages = self.data_range, limits / self.size + (self.age or 0.0)
        return (ages < least) | (ages > greatest)

    def to_dict(self, levels: Iterable[float] = (), horizon: float | None = None) -> Plain:
        """With quantiles at any extra `levels`, and the chance of a value within `horizon`."""
        levels = all_levels(levels)
        figures: Plain = {
            "method": self.method,
            "quantiles": dict(
                zip(map(str, levels), self._for_each_age(levels).tolist(), strict=True)
            ),
            "probabilities": self.probabilities,
            "flexible": self.flexible,
            "data_range": list(self.data_range),
            "doubts": self.doubts,
            "skipped": self.skipped,
            "check": self.check().to_dict(),
        }
        if self.forecast:
            figures["forecast"] = self.forecast.to_dict()
        if self.out_of:
            figures[self.out_of] = self.size
        if self.age is not None:
            figures["age"] = self.age
        if horizon is not None:
            figures |= {"horizon": horizon, "chance_within_horizon": self.cdf(horizon).tolist()}
        return self.reading.to_dict() | figures

    def percent_within(self, horizon: float) -> str:
        return f"{number(100 * float(self.cdf(horizon)), 3)}%"

    def _length(self, horizon: float) -> str:
        return f"{number(horizon, 6)} {self.unit or ''}".strip()

    def _amount(self, value: float, shown: str) -> str:
        """With its unit and, for a small fraction of that, in a unit that reads better."""
        if self.unit is None or self.unit not in SECONDS:
            return f"{shown} {self.unit or ''}".strip()
        seconds = value * SECONDS[self.unit]
        better = max(
            (u for u in SECONDS if SECONDS[u] <= seconds), key=SECONDS.__getitem__, default=""
        )
        also = (
            f" ({number(seconds / SECONDS[better], 3)} {better})" if better and value < 0.5 else ""
        )
        return f"{shown} {self.unit}{also}"

    @property
    def _of_units(self) -> bool:
        notes, rows = self.reading, self._coded.data.rows
        return bool(notes.censored or notes.late_entries or (not self.n and rows.running))

    @property
    def oldest(self) -> float:
        return self.data_range[1] if self._of_units and self.n else math.inf

    def _title(self) -> str:
        if not self.n:
            return "A group that has not been seen"
        if self.out_of:
            return f"The next count {for_size(self.out_of, self.size)}, from {self.reading.subject}"
        if self._of_units:
            return f"The life of a new unit, from {self.reading.subject}"
        return f"What comes after {self.reading.subject}?"

    def _report_on_ages(self, levels: list[float], horizon: float | None) -> Report:
        ages, limits = np.ravel(self.age or 0), self._for_each_age(levels).reshape(len(levels), -1)
        rows = [
            [number(age, 6), *shown_limits(column.tolist(), self.oldest)]
            for age, column in zip(ages[:MAX_ROWS], limits.T, strict=False)
        ]
        sentences = [
            "Each column gives the further time within which this share of such units should fail.",
            *[f"These are the first {MAX_ROWS} of {len(ages):,} ages."] * (len(ages) > MAX_ROWS),
        ]
        title = f"Remaining life of units in service, from {self.reading.subject}"
        header = ["age", *map(percent, levels)]
        if horizon is not None:
            header.append(f"fail within {self._length(horizon)}")
            for row, share in zip(rows, np.ravel(self.cdf(horizon)), strict=False):
                row.append(f"{number(100 * share, 3)}%")
        return Report(title, header, "r" * len(header), rows, sentences + self._basis())

    def report(self, levels: Iterable[float] = (), horizon: float | None = None) -> Report:
        asked = list(levels)
        levels = all_levels(asked)
        if self._ages:
            return self._report_on_ages(levels, horizon)
        limits = self._limits(levels).tolist()
        shown = shown_limits(limits, self.oldest)
        amounts = dict(zip(levels, map(self._amount, limits, shown_limits(limits)), strict=True))
        below = "at or below" if self.discrete or self._parts[0].law.support.has_spike else "below"
        # Of lifetimes, it is the early failures that matter, and that the data has seen.
        told = asked or [0.05 if self._of_units else 0.99]
        title, who, claim = self._title(), "future values", f"should fall {below}"
        if isinstance(self.age, float):
            title = f"Remaining life at age {number(self.age, 6)}, from {self.reading.subject}"
            who, claim = "units in service at this age", "should fail within a further"
            if self.unit in SECONDS and not self.reading.censored:
                who, claim = "waits this long", "should end within a further"
        elif self._of_units:
            who, claim = "new units", "should fail by the age of"
        sentences = [
            f"{percent(level)} of {who} {claim} {amounts[level]}."
            if limits[levels.index(level)] < math.inf
            else f"No limit holds {percent(level)} of {who}: too many may never end."
            for level in told
        ]
        if horizon is not None:
            event = f"a value of at most {number(horizon, 6)}"
            if self.age is not None:
                event = f"failure within a further {self._length(horizon)}"
            elif self._of_units:
                event = f"a new unit failing within {self._length(horizon)}"
            sentences.append(f"The chance of {event} is {self.percent_within(horizon)}.")
        rows = [[percent(level), limit] for level, limit in zip(levels, shown, strict=True)]
        header = ["chance", "of failing by" if self._of_units else f"of a value {below}"]
        if self.age is not None:
            header[1] = "of failing within"
        if self._of_units and (past := np.add(limits, self.age or 0) > self.data_range[1]).any():
            header.append("")
            rows = [
                [*row, "past the data" * bool(is_past)]
                for row, is_past in zip(rows, past, strict=True)
            ]
        sentences += self._on_order() + self._basis()
        return Report(title, header, "rrl"[: len(header)], rows, sentences)

    def _on_order(self) -> list[str]:
        if self.forecast:
            return [self.forecast.sentence]
        data = self._coded.data
        plain = (
            type(data) is Sample and data.labels is None and not (data.lifetimes or data.event_log)
        )
        if plain and data.rows.events.weights is None and depends_on_order(data.rows.events.values):
            return [
                "The values depend on their order, which these limits ignore. "
                "For a forecast, give --time and not --ignore-order, or times= in Python."
            ]
        return []

    @property
    def follows_the_data(self) -> bool:
        return self.flexible > 0.99 and bool(doubts.misfits(self._coded)[0])

    def _basis(self, what: str = "limits") -> list[str]:
        weights = self.probabilities
        main = [f"{name} {chance(share)}" for name, share in weights.items() if share >= 0.01]
        least, greatest = distinct_numbers(self.data_range)
        moved = "Moved to the forecast, the" if self.forecast and self.forecast.terms else "The"
        basis = [
            f"{moved} data runs from {least} to {greatest}, and past that the tails are a model's."
        ]
        if what != "limits" or not self.n:
            basis = []
        elif self.out_of:
            basis = [f"For another {self.out_of}, give --over, or call over() in Python."] * (
                self.size == 1
            )
        elif self._of_units:
            basis = [
                f"The data ends at the age of {greatest}, and past that only a model can speak."
            ]
        best, flexible, s = next(iter(weights)), self.flexible, "s" * (what != "limits")
        if self.follows_the_data:
            basis.append(
                f"No usual family describes the data, so the {what} follow{s} the data itself."
            )
        elif flexible > 0:
            families = listing(main) if len(main) > 1 else f"the {best} family"
            basis.append(
                f"The {what} rest{s} {min(flexible, 0.99):.0%} on the data's own shape, and "
                f"otherwise on {families}."
            )
        elif len(main) == 1:
            basis.append(f"This rests on the {best} family.")
        else:
            basis += [verdict(weights), f"The {what} weigh{s} {listing(main)}."]
        basis += Fit(self._coded, best, 0).in_words() if flexible < 0.5 else []
        doubted = self.doubts
        if doubts.MISFIT in doubted:
            why = (
                self.check().sentences()
                if self.check().nothing_fits
                else unexplained_sentences(best, float(doubts.nats_left(self._coded)[0]))
            )
            basis += [*why, f"So the {what} may not hold at the stated level{'s' * (not s)}."]
        basis += [f"{doubts.UNCHECKED.capitalize()}."] * (doubts.UNCHECKED in doubted)
        basis += [PLUGIN_CAUTION] * (self.method == "plugin")
        if assumed := doubts.NO_SHAPE in doubted:
            basis.append(f"{doubts.NO_SHAPE.capitalize()}.")
        elif self._coded.pooling:
            basis += self._coded.pooling
        elif (events := self.reading.failures) < doubts.FEW:
            few = counted(events, "failure" if self.reading.censored else "value")
            basis.append(f"With only {few}, the outer limits are very wide.")
        rounded = any(not self._coded.fits[name].family.support.discrete for name in weights)
        reading = self.reading if rounded else self.reading._replace(step=None)
        skipped = skipped_sentences(self.skipped, self._coded.candidates.listed)
        return basis + reading.sentences() + skipped * (not assumed)
