"""Which distribution fits?"""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, SupportsIndex, Unpack, overload

import numpy as np
from numpy.typing import ArrayLike

from codelength import codes
from codelength.data.columns import UserColumn, Values
from codelength.data.sample import Options
from codelength.families.base.catalogue import Families
from codelength.fitting import Fit
from codelength.formatting import chance, number, parameters
from codelength.intake.opening import intake
from codelength.numerics.arrays import Floats, Ints
from codelength.plots import Chart, Panels
from codelength.pooling.lengths import pooled_lengths
from codelength.results.check import Check, check_leaders
from codelength.results.data_notes import DataNotes
from codelength.results.doubts import nats_left
from codelength.results.fitted_groups import FittedGroups
from codelength.results.intervals import Intervals, Quantiles, derived
from codelength.results.report import Plain, Report, Result, columns_of
from codelength.results.verdicts import skipped_sentences, unexplained_sentences, verdict
from codelength.selection.lengths import BatchLengths, close_to_best, code_lengths
from codelength.selection.widening import widen
from codelength.summary import Summary

if TYPE_CHECKING:
    from codelength.plots.reliability import Overlay

FITS_DRAWN = 3
# The printed table leaves out a richer family that is less probable than this.
_WORTH_A_ROW = 0.001
_HOW_TO_READ = (
    "The probabilities compare only these families. They come from the lengths: shorter is better."
)


class Ranking(Result):
    """Fits, shortest first, by position or by name."""

    def __init__(self, coded: BatchLengths, row: int) -> None:
        assert coded.code is not None
        self._coded, self._row, self.code = coded, row, coded.code
        self._standings = coded.standings(row)
        self._fits = [Fit(coded, name, row) for name in self._standings]

    @overload
    def __getitem__(self, key: SupportsIndex | str) -> Fit: ...

    @overload
    def __getitem__(self, key: slice) -> list[Fit]: ...

    def __getitem__(self, key: SupportsIndex | str | slice) -> Fit | list[Fit]:
        if not isinstance(key, str):
            return self._fits[key]
        for fit in self._fits:
            if fit.family.name == key:
                return fit
        why = f"was skipped: {self.skipped[key]}" if key in self.skipped else "was not ranked"
        raise KeyError(f"{key} {why}")

    def __contains__(self, name: object) -> bool:
        return any(name in (fit, fit.family, fit.family.name) for fit in self._fits)

    def __iter__(self) -> Iterator[Fit]:
        return iter(self._fits)

    def __len__(self) -> int:
        return len(self._fits)

    @property
    def reading(self) -> DataNotes:
        return self._fits[0].reading

    @property
    def n(self) -> int:
        return self.reading.n

    @property
    def probabilities(self) -> dict[str, float]:
        """Each family's share of exp(−length), best first."""
        return dict(self._standings)

    @property
    def skipped(self) -> dict[str, str]:
        """Why each of the other families was left out."""
        return self._coded.skipped(self._row)

    @property
    def unexplained(self) -> float | None:
        """The nats by which a code for any distribution beats the winner; 0 if it does not.

        It is None for labels, vectors, and a summary that holds only statistics.
        """
        return float(nats_left(self._coded)[self._row]) if self._coded.measurable else None

    @cached_property
    def _check(self) -> Check:
        return check_leaders(self._coded, self._row, self.probabilities)

    def check(self) -> Check:
        """Whether the best family fits at all and, if not, whether one of the next does."""
        return self._check

    def intervals(
        self, quantiles: Quantiles = "B10", level: float = 0.95, *, at: ArrayLike = ()
    ) -> Intervals:
        """Parameters, mean, quantiles and survival `at` ages, for the best family and rivals."""
        sources = [self[name].batch_fit for name in close_to_best(self._standings)]
        asked = derived(quantiles, at, self.reading.unit)
        return Intervals(sources, self.reading, asked, level, self._on_intervals)

    def _on_intervals(self) -> list[str]:
        if self.check().nothing_fits:
            return ["Each interval assumes a family that does not fit, so it may not hold."]
        if self[0].bound_on_mean():
            return [
                "These intervals have two sides, so each end is further out than a one-sided bound."
            ]
        rivals = "Each interval assumes its family. Where they disagree, go by the widest."
        return [rivals] * (len(close_to_best(self._standings)) > 1)

    def plot(
        self, ax: "Panels | None" = None, *, label: str | None = None, chart: Chart | None = None
    ) -> Panels:
        """Draw the data with the leading fits, and a probability plot. Returns the axes.

        Given one `ax`, only the first panel is drawn. `label` names the values. A `chart` is the
        best fit's: `"survival"`, `"hazard"` or `"weibull"`.
        """
        from codelength.plots.single import Subject, plot_fits

        if chart or self.reading.out_of:
            return self[0].plot(ax, label=label, chart=chart)
        leaders = list(self.probabilities.items())[:FITS_DRAWN]
        laws = {self[name].in_legend(chance(share)): self[name].law for name, share in leaders}
        subject = Subject.of(self._coded, self._row, laws, label)
        return plot_fits(
            subject.with_best(self[0].batch_fit, self[0].components),
            ax,
            f"The best fits to {self.reading.subject}",
        )

    def to_table(self) -> Plain:
        return columns_of(self._rows()) | {
            "unexplained": [self.unexplained] + [None] * (len(self) - 1)
        }

    def _rows(self) -> list[Plain]:
        return [
            {
                "family": fit.family.name,
                "length": fit.length(self.code),
                "probability": probability,
                "log_likelihood": fit.log_likelihood,
                "complexity": fit.complexity(self.code),
                "params": fit.params,
            }
            for fit, probability in zip(self, self.probabilities.values(), strict=True)
        ]

    def to_dict(self) -> Plain:
        return {
            **self.reading.to_dict(),
            "code": self.code.name,
            "ranking": self._rows(),
            "unexplained": self.unexplained,
            "skipped": self.skipped,
            "check": self.check().to_dict(),
        }

    def report(self) -> Report:
        if bounds := [sentence for fit in self for sentence in fit.bound_on_mean()]:
            notes = skipped_sentences(self.skipped, self._coded.candidates.listed)
            title = f"What do {self.reading.subject} show?"
            return Report(title, sentences=bounds + notes + self.reading.sentences())
        probabilities = self.probabilities
        rows = [
            [name, chance(share), f"{fit.length(self.code):.2f}", parameters(fit.params)]
            for fit, (name, share) in zip(self, probabilities.items(), strict=True)
            if share >= _WORTH_A_ROW or fit.family in self._coded.usual
        ]
        several = len(self._coded.usual) > 1
        sentences = [
            *[verdict(probabilities)] * (several and not self.check().nothing_fits),
            *self[0].in_words(),
            *self._coded.pooling,
            *self.check().sentences(),
            *[_HOW_TO_READ] * (len(rows) > 1),
            *unexplained_sentences(self[0].family.name, self.unexplained),
            *self.reading.sentences(),
            *skipped_sentences(self.skipped, self._coded.candidates.listed),
        ]
        if not several:
            rows = [[name, *rest] for name, _, *rest in rows]
        header = ["family", *["probability"] * several, "length", "parameters"]
        return Report(
            f"Which distribution fits {self.reading.subject}?",
            header,
            "l" + "r" * several + "rl",
            rows,
            sentences,
        )


class Rankings(FittedGroups[Ranking]):
    """A ranking for each group."""

    def _one(self, coded: BatchLengths, row: int) -> Ranking:
        return Ranking(coded, row)

    def _overlay(self, coded: BatchLengths, row: int, prefix: str, label: str | None) -> "Overlay":
        return self._one(coded, row)[0].overlay(prefix, label)

    @property
    def probabilities(self) -> dict[str, Floats]:
        """For each family that was fitted anywhere, its probability in each group."""
        columns: dict[str, Floats] = {}
        for coded in self.batches:
            for family, shares in zip(coded.families, coded.probabilities(), strict=True):
                if family.name in coded.fits:
                    columns.setdefault(family.name, np.zeros(len(self)))[coded.groups] = shares
        return columns

    def to_dict(self) -> Plain:
        """A row for each group: its best family, with that fit, and every family's probability."""
        parts: dict[str, list[tuple[Ints, Floats]]] = {
            "probability": [],
            "length": [],
            "log_likelihood": [],
        }
        for coded in self.batches:
            winners, shares = coded.lengths.argmin(0), coded.probabilities()
            for index, family in enumerate(coded.families):
                fit = coded.fits.get(family.name)
                if fit is None or not (won := winners[fit.rows] == index).any():
                    continue
                figures = {
                    "probability": shares[index, fit.rows],
                    "length": coded.lengths[index, fit.rows],
                    "log_likelihood": fit.estimate.log_likelihood,
                    **fit.estimate.params,
                }
                for name, values in figures.items():
                    groups = coded.groups[fit.rows[won]]
                    parts.setdefault(name, []).append((groups, values[..., won]))
        best = {name: self._column_of(found) for name, found in parts.items()}
        rivals = {f"probability_{name}": shares for name, shares in self.probabilities.items()}
        return self._columns(
            family=self.winners(),
            **best,
            **rivals,
            unexplained=self.unexplained,
            doubt=self._doubt_column,
        )

    def report(self) -> Report:
        def cells(at: int) -> list[str]:
            ranking = self.at(at)
            best, *rivals = close_to_best(ranking.probabilities)
            top = chance(ranking.probabilities[best])
            fit = ranking[0]
            if fit.bound_on_mean():
                shown = f"mean above {number(fit.interval('mean', 0.8)[0])} (90%, one-sided)"
                return [best, *["-", "-"] * several, shown]
            return [best, *[top, str(len(rivals))] * several, parameters(fit.params)]

        several = len(self.batches[0].usual) > 1
        header = ["best family", "probability", "close rivals"] if several else ["family"]
        notes = ["The data cannot tell a close rival from the best family."] * self.has_rivals
        return self._report(
            "Which distribution fits",
            [*header, "parameters"],
            "l" + "rr" * several + "l",
            cells,
            notes + self._doubt_sentences(),
        )


@overload
def rank(
    x: Summary,
    families: Families = None,
    *,
    code: str | codes.Code = ...,
    by: None = None,
    pool: bool = False,
    **options: Unpack[Options],
) -> Ranking | Rankings: ...


@overload
def rank(
    x: Values,
    families: Families = None,
    *,
    code: str | codes.Code = ...,
    by: None = None,
    **options: Unpack[Options],
) -> Ranking: ...


@overload
def rank(
    x: Values,
    families: Families = None,
    *,
    code: str | codes.Code = ...,
    by: Iterable[object],
    pool: bool = False,
    **options: Unpack[Options],
) -> Rankings: ...


def rank(
    x: UserColumn,
    families: Families = None,
    *,
    code: str | codes.Code = "bayes",
    censored: UserColumn = None,
    upper: UserColumn = None,
    below: UserColumn = None,
    entry: UserColumn = None,
    weights: UserColumn = None,
    exposure: UserColumn = None,
    trials: UserColumn = None,
    by: UserColumn = None,
    pool: bool = False,
    nan_policy: str = "raise",
    step: float | None = None,
    unit: str | None = None,
) -> Ranking | Rankings:
    """Rank families by the length of the data under each, shortest first.

    Args:
        x: Numbers, durations, the dates of events, a Dask collection or a `Summary`.
        families: One, a list, `"continuous"` or `"counts"`. By default, those that suit the data,
            with richer ones and mixtures where those leave room.
        code: The name of a code, or an object from `codelength.codes`.
        censored: True where a unit was still running at `x`.
        upper: The value lies between `x` and this. Equal ends are exact, and a missing or infinite
            end is open.
        below: True where the value is known only to be below `x`, as with a non-detect.
        entry: The age at which the unit came under observation.
        weights: How many times each row occurred.
        exposure: The hours, miles or the like behind each count. Rates are then for one unit of it.
        trials: How many tries each count is out of.
        by: A group label for each value.
        pool: With `by`, the groups share one family and shape, and borrow their levels.
        nan_policy: `"omit"` skips and counts rows with a missing value, in place of an error.
        step: What the values were rounded to; 0 takes them as exact. It is inferred by default.
        unit: The unit of time for dates and durations; days by default.

    Returns:
        A `Ranking` or, with `by`, a `Rankings` mapping from label to `Ranking`.
    """
    code = codes.resolve(code)
    data, candidates = intake(
        x,
        families,
        censored=censored,
        upper=upper,
        below=below,
        entry=entry,
        weights=weights,
        exposure=exposure,
        trials=trials,
        by=by,
        nan_policy=nan_policy,
        step=step,
        unit=unit,
    )
    if pool:
        return Rankings(pooled_lengths(data, candidates, code))
    batches = code_lengths(data, candidates, code, widen=None if code.needs_exact else widen)
    return Ranking(batches[0], 0) if data.labels is None else Rankings(batches)
