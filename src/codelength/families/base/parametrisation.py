"""Unbounded coordinates for a family, in which it is searched and integrated."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from typing import Protocol

import numpy as np

from codelength.data.points import Points
from codelength.distributions.law import Law
from codelength.families.base.parameters import Parameter
from codelength.numerics.arrays import Floats
from codelength.numerics.special import softplus

Params = dict[str, Floats]


class Parametrisation(ABC):
    """The origin is near the fit, and a move of 1 is about what one value can tell apart.

    With two coordinates the second is integrated first, so it should be the location or scale.
    """

    keeps_digits = True
    """Whether a tiny move changes the law, even for values far from 0 beside their spread."""

    @abstractmethod
    def member(self, *at: Floats) -> tuple[Params, Law]:
        """The parameters at these coordinates, and their law."""

    def params(self, *at: Floats) -> Params:
        return self.member(*at)[0]

    def law(self, *at: Floats) -> Law:
        return self.member(*at)[1]

    @abstractmethod
    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        """Over the coordinates: that of the codes or, up to a constant, the one that predicts."""

    def log_penalty(self, *at: Floats) -> Floats | float:
        """What the estimate maximises beside the likelihood, where that has no maximum."""
        return 0.0


class Parametrised(Protocol):
    """A family, as far as its usual coordinates need to know it."""

    @property
    def domains(self) -> Mapping[str, Parameter]: ...

    def law(self, **params: Floats) -> Law: ...

    def strides(self, **params: Floats) -> Params: ...

    def prior_at(self, params: Params, predictive: bool) -> Floats | float: ...


class Declared(Parametrisation):
    """Each parameter moves from `origin` along its declared domain, at its family's stride.

    A real parameter with no stride moves at whichever of a few units suits the `data`.
    """

    keeps_digits = False

    def __init__(self, family: Parametrised, origin: Params, data: Points | None) -> None:
        self.family, self.origin, self.domains = family, origin, family.domains
        self._strides = family.strides(**origin)
        self._order = sorted(self.domains, key=lambda n: (n in self._strides, self._real(n)))
        self._units = {
            name: self._unit(name, data)
            for name in self.domains
            if data and self._real(name) and name not in self._strides
        }

    def _real(self, name: str) -> bool:
        return self.domains[name].unbounded

    def _unit(self, name: str, data: Points) -> Floats:
        spread = data.centre_and_spread()[1]
        spread = np.where(spread > 0, spread, 1.0)
        units = np.array([spread, np.ones_like(spread), 1 / spread])
        moves = np.array([-0.5, 0.0, 0.5])[:, None, None, None] * units[:, None]
        law = self.family.law(**self.origin | {name: self.origin[name] + moves})
        left, middle, right = data.average(law.log_density(data.values))
        mismatch = np.abs(np.log(np.abs(2 * middle - left - right) * 4))
        unit: Floats = units[np.nan_to_num(mismatch, nan=np.inf).argmin(0), np.arange(len(spread))]
        return unit

    def _moved(self, at: tuple[Floats, ...]) -> tuple[Params, Params]:
        """The parameters, and the stride of each that has one."""
        params, strides = dict(self.origin), dict(self._units)
        for name, distance in zip(self._order, at, strict=True):
            if name in self._strides and name not in strides:
                # Halfway to the origin's, so that a narrow member can still reach the data.
                here = self.family.strides(**params)
                strides |= {each: (here[each] + first) / 2 for each, first in self._strides.items()}
            distance = distance * strides[name] if name in strides else distance
            params[name] = self.domains[name].moved(self.origin[name], distance)
        return params, strides

    def member(self, *at: Floats) -> tuple[Params, Law]:
        params = self._moved(at)[0]
        return params, self.family.law(**params)

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        params, strides = self._moved(at)
        total = self.family.prior_at(params, predictive) + np.zeros(())
        for name, domain in self.domains.items():
            total = total + domain.log_slope(params[name])
        return total + sum(map(np.log, strides.values()))


class SpreadAndShift(Parametrisation):
    """For a location and a scale, on some scale of x: the log of the one, and a shift of the other.

    `shifted` gives the parameters and the law at a shift and a spread. The law holds the shift
    apart from the data's centre, so that it neither rounds away nor overflows.
    """

    def __init__(
        self,
        shifted: Callable[[Floats, Floats], tuple[Params, Law]],
        spread: Floats,
        information: float,
    ) -> None:
        self.shifted, self.spread, self.information = shifted, spread, information

    def member(self, *at: Floats) -> tuple[Params, Law]:
        spread = self.spread * np.exp(at[0])
        return self.shifted((spread + self.spread) / 2 * at[1], spread)

    def log_prior(self, *at: Floats, predictive: bool) -> Floats:
        if predictive:
            return softplus(at[0])
        log_prior: Floats = softplus(-at[0]) + np.log(self.information / 4) / 2
        return log_prior
