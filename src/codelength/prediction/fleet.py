"""How many of the units in service will fail in the next period."""

from collections.abc import Hashable, Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from codelength.data.columns import UserColumn, as_frequencies
from codelength.data.groups import Groups, as_groups
from codelength.data.observations import part_of
from codelength.data.points import Points
from codelength.data.ragged import Ragged
from codelength.distributions.fleet import FleetLaw, Scenarios
from codelength.errors import DataError
from codelength.numerics.arrays import Bools
from codelength.numerics.parallel import in_parallel, quiet
from codelength.pooling.lengths import Pool, PooledLengths
from codelength.prediction.distribution import checked_ages
from codelength.prediction.scenarios import few_ages, pooled_total, scenarios_of
from codelength.results import doubts
from codelength.selection.lengths import BatchLengths


def _among(labels: list[Hashable], given: Groups, kept: Bools) -> Groups:
    places, codes = {label: at for at, label in enumerate(labels)}, given.codes[kept]
    found = np.array([*(places.get(label, -1) for label in given.labels), -1])[codes]
    if (found < 0).any():
        label = [*given.labels, None][codes[found.argmin()]]
        raise DataError(f"by has the label {label!r}, which is no group of the data.")
    return Groups(labels, found)


def _pool_for(batches: list[BatchLengths], method: str) -> Pool | None:
    """Each group alone allows for half a failure more, and many of those would swamp the sum."""
    first, size = batches[0], sum(len(coded.groups) for coded in batches)
    if size > 1 and isinstance(first, PooledLengths):
        return first.pool
    if method == "universal" and size > 2 + np.sqrt(sum(coded.batch.n.sum() for coded in batches)):
        with suppress(DataError):
            return Pool(first.data, first.candidates)
    return None


class Fleet(NamedTuple):
    """The fits, and the units to forecast for: those still running, unless `ages` are given."""

    batches: list[BatchLengths]
    method: str
    ages: Ragged | None
    """Of each group, or of one that stands for all."""
    group: int | None = None
    """The one group that `overall` is of, and not their total."""
    pool: Pool | None = None
    """What the total comes from, if it is not the sum of the groups."""

    @classmethod
    def of(
        cls,
        batches: list[BatchLengths],
        method: str,
        ages: ArrayLike | None,
        weights: ArrayLike | None,
        by: UserColumn = None,
    ) -> "Fleet":
        data = batches[0].data
        if method == "snml":
            raise ValueError("A fleet's forecast needs the method universal or plugin.")
        if ages is None:
            if weights is not None or by is not None:
                raise ValueError("weights and by describe the units of ages, so give those too.")
            if not (data.rows.running or data.unstarted.any()):
                raise DataError(
                    "No unit in the data is still running. Say which are, or give their ages."
                )
            return cls(batches, method, None, None, _pool_for(batches, method))
        values = checked_ages(ages, data.unit).ravel()
        counts = None if weights is None else as_frequencies(np.ravel(weights), len(values))
        if not (len(values) and (counts is None or counts.sum() > 0)):
            raise DataError("Give the age of at least one unit, and no missing weight.")
        kept = np.full(len(values), True) if counts is None else counts > 0
        groups = None if by is None else _among(data.labels or [], as_groups(by, len(values)), kept)
        given = Ragged.of(values[kept], part_of(counts, kept), groups).sketched()
        return cls(batches, method, given, None, _pool_for(batches, method))

    def _ages_in(self, coded: BatchLengths) -> Points:
        if self.ages:
            return self.ages.points(coded.groups * (len(self.ages.sizes) > 1))
        new = coded.data.unstarted[coded.groups][None]
        running, unstarted = coded.batch.running, Points(0 * new, new)
        return running.joined(unstarted) if running else unstarted

    def counts(self, horizon: float) -> "list[Count | None]":
        """For each group, in order."""

        def work(coded: BatchLengths) -> dict[int, Count | None]:
            ages = self._ages_in(coded)
            found = scenarios_of(coded, self.method, ages, horizon)
            oldest = np.where(ages.frequencies() > 0, ages.values, -np.inf).max(0)
            past = oldest + horizon > doubts.data_ends(coded)[1]
            return {
                group: each and Count(FleetLaw(each, round(units)), is_past)
                for group, each, units, is_past in zip(
                    coded.groups.tolist(), found, ages.n.tolist(), past.tolist(), strict=True
                )
            }

        counts = {at: each for part in in_parallel(work, self.batches) for at, each in part.items()}
        return [counts[at] for at in sorted(counts)]

    def overall(self, horizon: float) -> "Count":
        counts = self.counts(horizon)
        own = None if self.group is None else counts[self.group]
        return own or self.total(counts, horizon)

    def _few_ages(self) -> Ragged:
        """Of every group."""
        parts = []
        for coded in self.batches:
            ages = few_ages(self._ages_in(coded))
            kept = ages.frequencies() > 0
            parts.append([ages.values[kept], ages.frequencies()[kept], (kept * coded.groups)[kept]])
        values, weights, codes = map(np.concatenate, zip(*parts, strict=True))
        return Ragged.of(values, weights, Groups(self.batches[0].data.labels or [], codes))

    def total(self, counts: "Sequence[Count | None]", horizon: float) -> "Count":
        fitted = [each for each in counts if each]
        past = any(each.past_the_data for each in fitted)
        with quiet():
            if self.pool:
                ages = self._few_ages()
                return Count(
                    FleetLaw(
                        pooled_total(self.pool, ages, horizon), round(ages.frequencies().sum())
                    ),
                    past,
                )
            if not fitted:
                raise DataError("No group could be fitted, so there is no total.")
            if len(fitted) == 1:
                return fitted[0]
            units = sum(each.law.units for each in fitted)
            scenarios = Scenarios.summed([each.law.scenarios for each in fitted]).binned(units or 1)
            return Count(FleetLaw(scenarios, units), past)


class Count(NamedTuple):
    law: FleetLaw
    past_the_data: bool


def checked_horizon(horizon: ArrayLike, unit: str | None) -> float:
    if (length := checked_ages(horizon, unit, "The horizon")).ndim:
        raise ValueError("The horizon is one length of time.")
    return float(length)
