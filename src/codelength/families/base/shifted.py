"""Any family of positive values, moved up to a floor.

With a free floor the likelihood grows without bound as the floor nears the least value. So the
log of the gap between the two has a logistic prior, centred on the data's spread, and the estimate
is where the likelihood times that prior is greatest. The prior vanishes at no gap.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.support import REAL, Support
from codelength.distributions.compound import Mixture
from codelength.distributions.law import Law
from codelength.distributions.nodes import NodesAsGroups
from codelength.distributions.transformed import TransformedLaw
from codelength.distributions.transforms import Shift
from codelength.families.base.closed_forms import ClosedForms, Estimate
from codelength.families.base.family import Family, Known
from codelength.families.base.parameters import Real
from codelength.families.base.parametrisation import Declared, Parametrisation, Params
from codelength.numerics.arrays import Floats
from codelength.numerics.quadrature import GAUSSIAN_SIZE, Grid, Rule, heaviest, integrate, scaled_up
from codelength.numerics.search import Peak, peak
from codelength.numerics.special import softplus

_GRID = Grid(step=0.6, left=12, right=12, stretch=3.0, tolerance=1e-2, most_nodes=150)
_FIRST_TRIES = np.array([[-8.0], [-4.0], [-2.0], [0.0], [2.0], [4.0]])


class _Gaps:
    """The floor at a position t: spread·e^t below the least value."""

    def __init__(self, batch: Batch, data: Points) -> None:
        self.ceiling, self.spread = batch.least_upper(), data.centre_and_spread()[1]

    def at(self, t: Floats) -> Floats:
        # Past these, the floor would round to the least value, or the values to one another.
        least = np.maximum(1e-15 * np.abs(self.ceiling), 1e-100 * self.spread)
        return np.clip(self.spread * np.exp(t), least, 1e7 * self.spread)

    def log_prior(self, t: Floats) -> Floats:
        return -softplus(t) - softplus(-t)

    def above_floors(self, points: Points, t: Floats) -> Points:
        """The values' heights above each floor, with the positions laid out as more groups."""
        gaps = self.at(t).reshape(-1, len(self.ceiling))
        values = (np.maximum(points.values - self.ceiling, 0.0)[:, None] + gaps).reshape(
            len(points.values), -1
        )
        return Points(
            values, None if points.weights is None else np.tile(points.weights, len(gaps))
        )


class _OverFloors(Parametrisation):
    """The floor's position, then the base family's coordinates about its start at that floor."""

    keeps_digits = False

    def __init__(self, family: "Shifted", batch: Batch, data: Points) -> None:
        self.base, self.gaps = family.base, _Gaps(batch, data)
        median, spread = data.centre_and_spread()
        quantiles = data.quantile(0.07, 0.3, 0.7, 0.93)
        quantiles[-1] = np.maximum(quantiles[-1], np.maximum(median, self.gaps.ceiling) + spread)
        self.few = Points(quantiles)

    def _base_at(self, t: Floats) -> Declared:
        start = self.base.start(self.gaps.above_floors(self.few, t))
        origin = {
            name: np.broadcast_to(start[name], t.size).reshape(t.shape)
            for name in self.base.domains
        }
        return Declared(self.base, origin, None)

    def member(self, *at: Floats) -> tuple[Params, Law]:
        (params, law), gap = self._base_at(at[0]).member(*at[1:]), self.gaps.at(at[0])
        return params | {"floor": self.gaps.ceiling - gap}, _shifted(law, self.gaps.ceiling, gap)

    def log_penalty(self, *at: Floats) -> Floats:
        return self.gaps.log_prior(at[0])

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        base = self._base_at(at[0])
        total = self.gaps.log_prior(at[0]) + base.log_prior(*at[1:], predictive=predictive)
        if not predictive:
            return total
        # The prior that predicts is known up to a factor at each floor, which Jeffreys' sets.
        jeffreys, own = (self.base.prior_at(base.origin, each) for each in (False, True))
        return total + jeffreys - own


def _shifted(base: Law, origin: Floats, gap: Floats | float = 0.0) -> Law:
    return TransformedLaw(base, Shift(origin, gap), base.mean() + (origin - gap))


@dataclass(kw_only=True)
class _FloorEstimate(Estimate):
    gaps: _Gaps
    position: Peak


class Shifted(ClosedForms):
    """x − `floor` follows `base`. The closed forms are the base family's, summed over floors."""

    base: ClosedForms
    support = REAL
    needs_values = moving_support = True
    not_jeffreys = "its support moves with the floor, so it has no Fisher information"

    def __init_subclass__(cls) -> None:
        cls.domains = {**cls.base.domains, "floor": Real()}

    def fixing(self, **known: float) -> Family:
        if "floor" in known:
            return _KnownFloor(self, **known)
        base, part = self.base.fixing(**known), type(self)()
        if not isinstance(base, ClosedForms):
            return Known(self, **known)
        part.base, part.known, part.domains = base, known, {**base.domains, "floor": Real()}
        return part

    def law(self, **params: Floats) -> Law:
        floor = params.pop("floor")
        return _shifted(self.base.law(**params), floor)

    def log_prior(self, *args: Any, **params: Any) -> Floats | float:
        predictive = params.get("predictive", False)
        return self.base.prior_at({name: params[name] for name in self.base.domains}, predictive)

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        return _OverFloors(self, batch, data)

    def _at_floors(self, batch: Batch, gaps: _Gaps, t: Floats) -> tuple[Batch, Estimate]:
        heights = Batch.of(gaps.above_floors(batch.events, t))
        return heights, self.base.estimate(heights)

    def estimate(self, batch: Batch) -> Estimate:
        gaps = _Gaps(batch, batch.events)

        def penalised(t: Floats) -> Floats:
            log_likelihood = self._at_floors(batch, gaps, t)[1].log_likelihood.reshape(t.shape)
            return np.fmax(log_likelihood + gaps.log_prior(t), -np.inf)

        tries = _FIRST_TRIES + np.zeros_like(batch.n)
        found = peak(penalised, _FIRST_TRIES[penalised(tries).argmax(0), 0], tolerance=1e-4)
        base, gap = self._at_floors(batch, gaps, found.at)[1], gaps.at(found.at)
        params = base.params | {"floor": gaps.ceiling - gap}
        law = _shifted(base.law, gaps.ceiling, gap)
        return _FloorEstimate(params, base.log_likelihood, law, gaps=gaps, position=found)

    def _floor_rule(self, batch: Batch, estimate: Estimate, size: Floats) -> Rule:
        assert isinstance(estimate, _FloorEstimate)
        gaps, (centre, _, width) = estimate.gaps, estimate.position

        def log_integrand(t: Floats) -> Floats:
            heights, found = self._at_floors(batch, gaps, t)
            volume = self.base.log_volume(heights, found, np.tile(size, len(t))[None])
            assert volume is not None
            loss = found.log_likelihood.reshape(t.shape) - estimate.log_likelihood
            return size / batch.n * loss + volume.reshape(t.shape) + gaps.log_prior(t)

        # As the likelihood fades, the prior takes over the centre and the width.
        precision = size / batch.n / width**2
        centre, scale = centre * precision / (precision + 0.3), (precision + 0.6) ** -0.5
        return integrate(
            log_integrand, np.where(size < batch.n, centre, estimate.position.at), scale, _GRID
        )

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        def volumes(size: Floats) -> Floats:
            return np.array([self._floor_rule(batch, estimate, row).log_total for row in size])

        return scaled_up(volumes, size, self.dimension)

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        assert isinstance(estimate, _FloorEstimate)
        rule, gaps = (
            self._floor_rule(batch, estimate, np.minimum(batch.n, GAUSSIAN_SIZE)),
            estimate.gaps,
        )
        weights, t = heaviest(rule.weights, rule.nodes, loss=1e-7)
        base = self.base.predictive(*self._at_floors(batch, gaps, t))
        assert base is not None
        components = _shifted(NodesAsGroups(base, t.shape), gaps.ceiling, gaps.at(t))
        return _SampledByQuantiles(components, weights, estimate.law)


class _SampledByQuantiles(Mixture):
    sample = Law.sample


class _KnownFloor(Known):
    def __init__(self, whole: Shifted, **fixed: float) -> None:
        super().__init__(whole, **fixed)
        self.base, self.floor, self.moving_support = whole.base, fixed["floor"], False
        self.support = Support(self.floor, open=True)

    def law(self, **params: Floats) -> Law:
        law = super().law(**params)
        assert isinstance(law, TransformedLaw)
        law.change.support = self.support
        return law

    def start(self, data: Points, /) -> Mapping[str, Floats | float]:
        return self.base.start(data.with_values(data.values - self.floor))

    def strides(self, **params: Floats) -> Params:
        strides = self.base.strides(**{n: (params | self.fixed)[n] for n in self.base.domains})
        return {name: stride for name, stride in strides.items() if name in self.domains}
