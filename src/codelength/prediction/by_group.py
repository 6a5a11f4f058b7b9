"""A prediction for each group."""

from collections.abc import Hashable, Iterable, Mapping

import numpy as np
from numpy.typing import ArrayLike

from codelength.data.batch import Batch
from codelength.data.columns import UserColumn
from codelength.data.points import Points
from codelength.formatting import counted, listing, number, percent
from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.parallel import in_parallel, quiet
from codelength.plots import Panels
from codelength.pooling.lengths import PooledLengths
from codelength.prediction import mixing
from codelength.prediction.distribution import Distribution
from codelength.prediction.failures import FailuresByGroup
from codelength.prediction.fleet import Fleet, checked_horizon
from codelength.prediction.forecast import Basis
from codelength.prediction.predictive import (
    Predictive,
    all_levels,
    doubts_about,
    flexible_shares,
    for_size,
    may_be_counts,
    shown_limits,
)
from codelength.results import doubts
from codelength.results.by_group import ComparedGroups, Label, Unfitted
from codelength.results.report import Plain, Report
from codelength.selection.lengths import BatchLengths


class Predictives(Distribution, ComparedGroups[Predictive]):
    """A prediction for each group. Its arrays have NaN for the groups in `reasons`."""

    def __init__(
        self, batches: list[BatchLengths], method: str, forecasts: Mapping[Hashable, Basis]
    ) -> None:
        self.forecasts = forecasts
        """What each group's forecast used, if there were times."""
        ComparedGroups.__init__(self, batches)
        found = in_parallel(lambda coded: mixing.parts(coded, method), batches)
        Distribution.__init__(
            self,
            [part for parts in found for part in parts],
            len(self),
            self.data.unit,
            may_be_counts(batches),
        )
        self.method, self.out_of = method, self.data.out_of

    @property
    def flexible(self) -> Floats:
        """For each group, the weight of the flexible code."""
        weights = self.column(lambda coded: flexible_shares(coded, self.method))
        return np.where(self._has_fit, weights, np.nan)

    def _doubts(self, coded: BatchLengths) -> dict[str, Bools]:
        return doubts_about(coded, self.method)

    def _one(self, coded: BatchLengths, row: int) -> Predictive:
        group = coded.groups[row]
        with quiet():
            one = Predictive(coded.alone(row), self.method, self.forecasts.get(self.labels[group]))
        return self._alike(one, group)

    def _alike(self, one: Predictive, group: int) -> Predictive:
        if self.out_of:
            one = one.over(np.broadcast_to(self.size, len(self))[group])
        if self.age is None:
            return one
        return one.after(self._against_groups(np.asarray(self.age))[..., group])

    @property
    def unseen(self) -> Predictive | None:
        """With `pool`, the prediction for a group that has no rows."""
        if not isinstance(coded := self.batches[0], PooledLengths):
            return None
        with quiet():
            empty = Batch.of(Points(np.zeros((1, 1)), np.zeros((1, 1))))
            new = Predictive(PooledLengths(self.data, None, empty, coded.pool, True), self.method)
        return self._alike(new, 0)

    def __getitem__(self, label: Label) -> Predictive | Unfitted:
        if label not in self and (unseen := self.unseen) is not None:
            return unseen
        return super().__getitem__(label)

    def failures(
        self,
        horizon: ArrayLike,
        ages: ArrayLike | None = None,
        weights: ArrayLike | None = None,
        by: UserColumn = None,
    ) -> FailuresByGroup:
        """As for a `Predictive`, by group and in total.

        Any `ages` are given to every group, unless `by` has a label for each.
        """
        fleet = Fleet.of(self.batches, self.method, ages, weights, by)
        notes = self._doubt_sentences() + self._notes()
        return FailuresByGroup(
            fleet, checked_horizon(horizon, self.unit), self.reasons, self.doubts, notes
        )

    def plot(
        self,
        ax: "Panels | None" = None,
        *,
        label: str | None = None,
        groups: Iterable[Hashable] | None = None,
    ) -> Panels:
        """A panel for each of up to 12 groups (or the named `groups`), or else one chart of all."""
        title = "The next value" if self.age is None else "Remaining life"
        return self._plot(ax, label, groups, title, self._limits)

    def to_dict(self, levels: Iterable[float] = (), horizon: float | None = None) -> Plain:
        """A row for each group, with a column such as `q0.99` for each quantile."""
        figures = {f"q{level}": self._limits(level) for level in all_levels(levels)}
        if horizon is not None:
            figures["chance_within_horizon"] = np.asarray(self.cdf(horizon))
        figures["data_least"] = self.column(lambda coded: doubts.data_ends(coded)[0])
        figures["data_greatest"] = self.column(lambda coded: doubts.data_ends(coded)[1])
        table = self._columns(
            family=self.winners(), **figures, flexible=self.flexible, doubt=self._doubt_column
        )
        bases = [self.forecasts.get(label) for label in self.labels]
        for name in ("start", "model") if self.forecasts else ():
            table[f"forecast_{name}"] = [basis and getattr(basis, name) for basis in bases]
        return table

    def report(self, levels: Iterable[float] = (), horizon: float | None = None) -> Report:
        levels, winners = all_levels(levels), self.winners()
        if len(self._ages) > 1:
            return Report("Remaining life at several ages. Ask for one group to see its table.")
        within = [] if horizon is None else [f"within {number(horizon, 6)}"]

        def cells(at: int) -> list[str]:
            # Only the groups on show are worked out.
            one = self.at(at)
            assert isinstance(one, Predictive)
            chances = [] if horizon is None else [one.percent_within(horizon)]
            basis = "(the data)" if one.follows_the_data else winners[at]
            if (
                doubts.NO_SHAPE in self.doubts.get(self.labels[at], "")
                and len(one.probabilities) > 1
            ):
                basis = "(assumed)"
            end = number(one.data_range[1] * float(np.max(one.size)), 3)
            return [basis, end, *shown_limits(one._limits(levels).tolist(), one.oldest), *chances]

        header = ["best family", "data ends", *map(percent, levels), *within]
        of_units = bool(self.data.rows.running or self.data.rows.entries)
        subject, event, title = "future values", "a value", "What comes next in"
        if self.age is not None:
            subject, event, title = "remaining lives", "failure", "Remaining life in"
            if isinstance(self.age, float):
                title = f"Remaining life of a unit in service at age {number(self.age, 6)}, in"
        elif self.out_of:
            title = f"The next count {for_size(self.out_of, self.size)}, in"
        elif of_units:
            subject, event, title = "lives", "failure", "The life of a new unit in"
        sentences = [
            f"Each column gives the limit that this share of a group's {subject} should not pass.",
            "A limit past the end of a group's data rests on a model of the tail.",
        ]
        sentences += [f"The last column is the chance of {event} {text}." for text in within]
        if moving := [basis for basis in self.forecasts.values() if not basis.is_plain]:
            sentences.append(
                f"In {counted(len(moving), 'group')} these are forecasts "
                f"{counted(moving[0].ahead, 'step')} ahead, "
                "from the values since the last change, with any trend, cycle and correlation. "
                "Their data is moved to the forecast."
            )
        if (unseen := self.unseen) is not None:
            limits = listing(shown_limits(unseen._limits(levels).tolist()))
            sentences.append(f"For a group that has not been seen, they are {limits}.")
        sentences += self._doubt_sentences()
        return self._report(title, header, "l" + "r" * (len(header) - 1), cells, sentences)
