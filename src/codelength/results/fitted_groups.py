"""What fits and rankings by group share: each group has one best fit."""

from collections.abc import Hashable, Iterable

import numpy as np

from codelength.families.base.quantity import Quantity
from codelength.numerics.arrays import Floats, Ints
from codelength.plots import Panels
from codelength.results.by_group import ComparedGroups, One
from codelength.results.intervals import IntervalsByGroup, Quantiles, estimates_by_group


class FittedGroups(ComparedGroups[One]):
    def _column_of(self, parts: list[tuple[Ints, Floats]]) -> Floats:
        """From groups and their figures, to an array with the group first and NaN for the rest."""
        column = np.full((len(self), *(parts[0][1].shape[:-1] if parts else ())), np.nan)
        for groups, figures in parts:
            column[groups] = np.moveaxis(figures, -1, 0)
        return column

    def intervals(self, quantiles: Quantiles = "B10", level: float = 0.95) -> IntervalsByGroup:
        """The parameters, the mean and these quantiles, under each group's best family."""
        return IntervalsByGroup(self.batches, quantiles, level)

    def plot(
        self,
        ax: "Panels | None" = None,
        *,
        label: str | None = None,
        groups: Iterable[Hashable] | None = None,
    ) -> Panels:
        """Draw a panel for each of up to 12 groups, or else every group's range on one chart.

        `groups` picks some by their labels, and `label` names the values. Returns the axes.
        """

        def limits(levels: Floats) -> Floats:
            asked = map(Quantity.of, levels.ravel())
            return np.array([estimates_by_group(self.batches, len(self), each) for each in asked])

        return self._plot(ax, label, groups, "The fitted distribution", limits)
