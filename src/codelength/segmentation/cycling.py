"""The cycles that the models of one series may take out."""

import math
from functools import cached_property

import numpy as np

from codelength.errors import DataError
from codelength.segmentation.encoding import on_scale
from codelength.segmentation.models import Model, with_terms
from codelength.segmentation.search import Search, padded
from codelength.series import constants
from codelength.series.clock import Length
from codelength.series.costs import NormalCost
from codelength.series.cycles import Cycle, calendar_periods, find_cycles, fit_cycles
from codelength.series.values import Series


class Cycles:
    """The periods are found once, and the swings on each scale that a model works on."""

    def __init__(self, series: Series, named: Length | None) -> None:
        self.series, self.named = series, named
        self._fitted: dict[tuple[bool, bool], list[Cycle]] = {}

    @cached_property
    def periods(self) -> list[float]:
        series, clock = self.series, self.series.clock
        if self.named is None:
            found = find_cycles(series.values, clock, series.resolution)
            usual = calendar_periods(clock)
            return [
                each.period
                for each in found
                if each.period in usual or _in_steps(each, constants.PLATEAU) is each
            ]
        period, span = clock.steps(self.named), clock.places[-1] - clock.places[0] + 1
        if not 2 <= period <= min(span, 16 * len(series)) / 2 or len(series) < 5:
            raise DataError(
                f"A period of {period:.4g} steps must span at least 2, and be seen twice in the "
                f"{span:.0f} steps of the series."
            )
        return [period]

    def required(self, model: Model) -> Model:
        return (
            with_terms(model, *model.terms[:3], True) if self.named and model.is_gaussian else model
        )

    def under(self, model: Model) -> list[Cycle]:
        if not model.cyclic:
            return []
        if (scale := (model.ranked, model.takes_logs)) not in self._fitted:
            price = 0.0 if self.named else math.log(len(self.series))
            values = on_scale(self.series, model)
            resolution = self.series.resolution / (np.exp(values.mean()) if model.takes_logs else 1)
            cycles = fit_cycles(values, self.series.clock, self.periods, resolution, price)
            self._fitted[scale] = [_in_steps(cycle, 1) for cycle in cycles]
        return self._fitted[scale]


def _in_steps(cycle: Cycle, fewest: int) -> Cycle:
    """As plateaus of at least `fewest` values, if those describe it more briefly than waves do."""
    bins = len(cycle.medians)
    if bins < 2 * constants.PLATEAU:
        return cycle
    turn = int(np.abs(cycle.medians - np.roll(cycle.medians, 1)).argmax())
    medians = np.roll(cycle.medians, -turn)
    price = math.log(bins) + math.log1p(np.ptp(medians) / math.sqrt(cycle.doubt))
    columns = (padded(medians),) * 3
    cut = Search(
        NormalCost(cycle.doubt), columns, coded=False, min_size=fewest, parameters=1
    ).at_penalty(price)
    length = price * (cut.changes + 1)
    as_waves = bins * np.var(cycle.medians - cycle.profile) / (2 * cycle.doubt) + cycle.length
    if not cut.changes or cut.cost + length >= as_waves:
        return cycle
    sizes = np.diff(cut.edges)
    levels = np.repeat(np.add.reduceat(medians, cut.edges[:-1]) / sizes, sizes)
    return cycle._replace(
        profile=np.roll(levels - levels.mean(), turn), length=length, terms=len(sizes)
    )
