"""Any family, with a spike at its least value or at a cap."""

import math
from collections.abc import Mapping

import numpy as np

from codelength.data.batch import Batch
from codelength.data.distinct import usual_gap
from codelength.data.points import Points
from codelength.distributions.law import Law
from codelength.distributions.parts import SpikedLaw
from codelength.families.base.composite import SHARE, Component, Composite, WithShare, about
from codelength.families.base.family import Family
from codelength.families.base.parametrisation import Parametrisation, Params
from codelength.formatting import number, rough_percent
from codelength.numerics.arrays import Floats


class _Coordinates(WithShare):
    def __init__(self, family: "Spike", batch: Batch) -> None:
        self.family, cells = family, batch.rest.cells
        points = batch.failures(family.support).distinct()
        others = np.abs(points.values - family.at) > (cells.step * 0.4 if cells else 0.0)
        weights = points.frequencies() * others
        # The spike's own value may lie outside the base family's support.
        inner = np.where(others, points.values, points.values[0 if family.is_cap else -1])
        share = 1 - (weights.sum(0) + 0.5) / (points.n + batch.extent.running + 1)
        super().__init__(about(family.base, Points(inner, weights)), share)
        self.width = np.ones(1) if family.support.discrete else usual_gap(points)

    def member(self, *at: Floats) -> tuple[Params, Law]:
        (params, law), share, family = self.part.member(*at[1:]), self.share(at[0]), self.family
        return params | {"share": share}, SpikedLaw(
            law, share, family.at, family.is_cap, self.width
        )


class Spike(Composite):
    """A `share` of the values are exactly `at`. The rest follow `base`, cut to one side of that.

    Among exact values, the spike's density is its share over the median gap between values.
    """

    def __init__(self, base: Family, at: float, is_cap: bool) -> None:
        super().__init__(base)
        if not math.isfinite(at):
            raise ValueError(f"A spike lies at a finite value, not {at!r}.")
        self.base, self.at, self.is_cap = base, at + 0.0, is_cap
        self.unbounded_reason = f"no value equals {at:.15g}, or the others have no finite fit"
        self.title = f"spike({base.name}, {'cap' if is_cap else 'at'}={self.at!r})".replace(
            ".0)", ")"
        )
        self.support, self.domains = (
            base.support.with_spike(at, is_cap),
            {**base.domains, "share": SHARE},
        )
        self.predictive_has_mean = at == base.support.low == 0 and base.may_have_mean
        self.moving_support, self.has_corners = base.moving_support, base.has_corners

    def law(self, **params: Floats) -> Law:
        share = params.pop("share")
        return SpikedLaw(self.base.law(**params), share, self.at, self.is_cap, np.ones(1))

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        return _Coordinates(self, batch)

    def components(self, params: Mapping[str, float]) -> list[Component]:
        own = {name: params[name] for name in self.base.domains}
        return [Component(self.base, 1 - params["share"], own)]

    def in_words(self, params: Mapping[str, float]) -> str:
        share, law = params["share"], self.law(**{n: np.array([v]) for n, v in params.items()})
        middle = law.inverse(np.full(1, (1 - share) / 2), not self.is_cap)[0]
        where = "at a cap of" if self.is_cap else "exactly"
        return (
            f"{rough_percent(share)} of the values are {where} {self.at:.15g}, and the rest lie "
            f"around {number(middle, 3)}."
        )
