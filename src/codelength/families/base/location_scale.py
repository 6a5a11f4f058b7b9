"""Families in which a location and a scale move and stretch one standard distribution."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from codelength.data.points import Points
from codelength.data.support import POSITIVE, REAL
from codelength.families.base.family import Family
from codelength.families.base.link import Link
from codelength.families.base.parameters import Positive, Real
from codelength.families.base.parametrisation import Params
from codelength.numerics.arrays import Floats


class LocationScale(Family):
    """Supplies the start and the prior for `location` and `scale`. Limits are then exact."""

    support = REAL
    location, scale = Real(), Positive()
    link: Link | None = Link("identity", "location", "scale")
    information = 1.0
    """det F₁ at a scale of 1. Only `mml87` depends on it."""

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        if "information" in vars(cls):
            cls.not_jeffreys = None

    def start(self, data: Points) -> Mapping[str, Floats | float]:
        location, scale = data.centre_and_spread()
        return {"location": location, "scale": scale}

    def linked(self, level: Floats, spread: Floats) -> Params:
        return {"location": level, "scale": spread}

    def strides(self, **params: Floats) -> Params:
        return {"location": params["scale"]}

    def log_prior(self, *args: Any, **params: Any) -> Floats:
        log_scale: Floats = np.log(params["scale"])
        if params.get("predictive"):
            return -log_scale
        log_jeffreys: Floats = np.log(self.information) / 2 - 2 * log_scale
        return log_jeffreys


class LogLocationScale(LocationScale):
    """The same for log x, whose location is log(`scale`) and whose scale is 1/`shape`."""

    support = POSITIVE
    domains = {"shape": Positive(), "scale": Positive()}  # noqa: RUF012
    link = Link("log", "scale", "shape", -1.0)

    def linked(self, level: Floats, spread: Floats) -> Params:
        return {"shape": 1 / spread, "scale": np.exp(level)}

    def start(self, data: Points) -> Mapping[str, Floats | float]:
        location, scale = data.with_values(data.logs).centre_and_spread()
        return {"shape": 1 / scale, "scale": data.mean * np.exp(location)}

    def strides(self, **params: Floats) -> Params:
        return {"scale": 1 / params["shape"]}

    def log_prior(self, *args: Any, **params: Any) -> Floats:
        predictive = params.get("predictive", False)
        constant = -np.log(params["shape"]) if predictive else np.log(self.information) / 2
        log_prior: Floats = constant - np.log(params["scale"])
        return log_prior
