"""The inverse gamma family: the gamma, on 1/x."""

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.distributions.transformed import TransformedLaw
from codelength.distributions.transforms import Power, Transform
from codelength.families.base.family import Family, Known
from codelength.families.base.parameters import Positive
from codelength.families.base.parametrisation import Parametrisation, Params
from codelength.families.base.power_of_gamma import PowerOfGamma
from codelength.families.base.transformed import Transformed
from codelength.families.gamma import Gamma, KnownShapeGamma, ShapeAndMean
from codelength.numerics.arrays import Floats


class InverseGamma(Transformed):
    """1/x is gamma, with this `shape` and a rate of `scale`. `InverseGamma(shape=3)` fixes it."""

    title = "inverse_gamma"
    shape, scale = Positive(), Positive()
    base = Gamma()

    def fixing(self, **known: float) -> Family:
        return KnownShapeInverseGamma(**known) if "shape" in known else super().fixing(**known)

    def log_prior(self, shape: Floats, scale: Floats, *, predictive: bool) -> Floats | float:
        return self.base.log_prior(shape, scale, predictive=predictive)

    def parametrisation(self, batch: Batch, data: Points) -> Parametrisation:
        n, centre, gaps = self.pooled(batch)
        return _OfReciprocals(ShapeAndMean(Statistics(n, np.ones_like(n), gaps[:1])), centre)

    def change(self, unit: Floats) -> Transform:
        return Power(unit, -1.0)

    def from_base(self, unit: Floats, **params: Floats) -> dict[str, Floats]:
        return {"shape": params["shape"], "scale": unit * params["rate"]}

    def to_base(self, **params: Floats) -> tuple[Floats, dict[str, Floats]]:
        return params["scale"], {"shape": params["shape"], "rate": np.ones(())}

    def to_natural(self, **params: Floats) -> Floats:
        return self.base.to_natural(shape=params["shape"], rate=params["scale"])

    def expectation(self, shape: Floats, scale: Floats) -> Floats:
        return scale / np.maximum(shape - 1, 0.0)

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().invgamma(params["shape"], scale=params["scale"])


class _OfReciprocals(Parametrisation):
    """The gamma's own, for unit/x."""

    def __init__(self, gamma: Parametrisation, unit: Floats) -> None:
        self.gamma, self.unit = gamma, unit

    def member(self, *at: Floats) -> tuple[Params, Law]:
        family, (base, law) = InverseGamma(), self.gamma.member(*at)
        params = family.from_base(self.unit, **base)
        return params, TransformedLaw(law, Power(self.unit, -1.0), family.expectation(**params))

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        return self.gamma.log_prior(*at, predictive=predictive)


class KnownShapeInverseGamma(PowerOfGamma, Known):
    power = -1.0

    def __init__(self, shape: float) -> None:
        self.base, self.shape = KnownShapeGamma(shape), shape
        super().__init__(InverseGamma(), shape=shape)
