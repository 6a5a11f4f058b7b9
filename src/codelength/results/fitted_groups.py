"""What fits and rankings by group share: each group has one best fit."""

from abc import abstractmethod
from collections.abc import Hashable, Iterable
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike

from codelength.families.base.quantity import Quantity
from codelength.numerics.arrays import Floats, Ints
from codelength.plots import Chart, Panels
from codelength.results.by_group import ComparedGroups, One
from codelength.results.intervals import IntervalsByGroup, Quantiles, derived, estimates_by_group
from codelength.selection.lengths import BatchLengths

if TYPE_CHECKING:
    from codelength.plots.reliability import Overlay


class FittedGroups(ComparedGroups[One]):
    @abstractmethod
    def _overlay(
        self, coded: BatchLengths, row: int, prefix: str, label: str | None
    ) -> "Overlay": ...

    def _column_of(self, parts: list[tuple[Ints, Floats]]) -> Floats:
        """From groups and their figures, to an array with the group first and NaN for the rest."""
        column = np.full((len(self), *(parts[0][1].shape[:-1] if parts else ())), np.nan)
        for groups, figures in parts:
            column[groups] = np.moveaxis(figures, -1, 0)
        return column

    def intervals(
        self, quantiles: Quantiles = "B10", level: float = 0.95, *, at: ArrayLike = ()
    ) -> IntervalsByGroup:
        """Parameters, mean, quantiles and survival `at` ages, under each group's best family."""
        return IntervalsByGroup(self.batches, derived(quantiles, at, self.data.unit), level)

    def plot(
        self,
        ax: "Panels | None" = None,
        *,
        label: str | None = None,
        groups: Iterable[Hashable] | None = None,
        chart: Chart | None = None,
    ) -> Panels:
        """Draw a panel for each of up to 12 groups, or else every group's range on one chart.

        `groups` picks some by their labels, and `label` names the values. A `chart` overlays
        the groups: `"survival"`, `"hazard"` or `"weibull"`. Returns the axes.
        """
        if chart:
            return self.overlaid(ax, label, groups, chart, "The best fit in each group")

        def limits(levels: Floats) -> Floats:
            asked = map(Quantity.of, levels.ravel())
            return np.array([estimates_by_group(self.batches, len(self), each) for each in asked])

        return self._plot(ax, label, groups, "The fitted distribution", limits)

    def overlaid(
        self,
        ax: "Panels | None",
        label: str | None,
        groups: Iterable[Hashable] | None,
        chart: Chart,
        title: str,
    ) -> Panels:
        from codelength.plots import charts
        from codelength.plots.groups import picked
        from codelength.plots.reliability import MOST_OVERLAID, plot_overlaid

        labels = picked(self.labels, groups)
        fitted = [each for each in labels if each not in self.reasons]
        if not 0 < len(fitted) <= MOST_OVERLAID:
            raise ValueError(
                f"One chart holds 1 to {MOST_OVERLAID} fitted groups, not {len(fitted):,}. "
                "Pick some, with groups= or --where."
            )
        overlays = [
            self._overlay(
                *self._batch_and_row(self._positions[each]), f"{charts.short(each)}: ", label
            )
            for each in fitted
        ]
        left_out = f" ({len(labels) - len(fitted)} not fitted)" * (len(fitted) < len(labels))
        return plot_overlaid(overlays, chart, ax, title + left_out)
