"""The inverse gamma family: the gamma, on 1/x."""

from typing import Any

import numpy as np

from codelength.families.base.family import scipy_stats
from codelength.families.base.transformed import Power, PowerOfGamma, Transform, Transformed
from codelength.families.gamma import Gamma, KnownShapeGamma
from codelength.numerics.arrays import Floats


class InverseGamma(Transformed):
    """1/x is gamma, with this `shape` and a rate of `scale`. `InverseGamma(shape=3)` fixes it."""

    title = "inverse_gamma"
    parameters = ("shape", "scale")
    base = Gamma()

    def __new__(cls, shape: float | None = None) -> Any:
        return super().__new__(cls) if shape is None else KnownShapeInverseGamma(shape)

    def __init__(self, shape: float | None = None) -> None:
        super().__init__()

    def change(self, unit: Floats) -> Transform:
        return Power(unit, -1.0)

    def from_base(self, unit: Floats, **params: Floats) -> dict[str, Floats]:
        return {"shape": params["shape"], "scale": unit * params["rate"]}

    def to_base(self, **params: Floats) -> tuple[Floats, dict[str, Floats]]:
        return params["scale"], {"shape": params["shape"], "rate": np.ones(())}

    def to_natural(self, **params: Floats) -> Floats:
        return self.base.to_natural(shape=params["shape"], rate=params["scale"])

    def mean(self, **params: Floats) -> Floats:
        return params["scale"] / np.maximum(params["shape"] - 1, 0.0)

    def to_scipy(self, **params: float) -> Any:
        return scipy_stats().invgamma(params["shape"], scale=params["scale"])


class KnownShapeInverseGamma(PowerOfGamma):
    title = "inverse_gamma"
    power = -1.0

    def __init__(self, shape: float) -> None:
        self.base = base = KnownShapeGamma(shape)
        self.shape, self.known = base.shape, base.known
        super().__init__()

    def to_scipy(self, **params: float) -> Any:
        return InverseGamma().to_scipy(shape=self.shape, **params)
