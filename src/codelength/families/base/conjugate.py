"""The conjugate prior of an exponential family."""

from typing import Protocol

import numpy as np
from numpy.typing import ArrayLike

from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.domain import Domain
from codelength.numerics.quadrature import ALONE, Grid, integrate, scaled_up

_GRID = Grid(step=0.3, left=24, right=24, tolerance=1e-5, most_nodes=700)


Bounds = tuple[float | tuple[float, ...], float | tuple[float, ...]]


class NaturalForm(Protocol):
    """An exponential family, as far as its prior needs to know it."""

    domain: Bounds

    @property
    def name(self) -> str: ...

    @property
    def dimension(self) -> int: ...

    @property
    def scalar(self) -> bool: ...

    def in_domain(self, eta: Floats) -> Bools | np.bool_: ...

    def log_partition(self, eta: Floats) -> Floats: ...

    def fisher(self, eta: Floats) -> Floats: ...

    def from_mean(self, mean: Floats) -> Floats: ...

    def statistics_of(self, x: ArrayLike) -> Floats: ...

    def log_conjugate(self, eta: Floats, total: Floats, size: Floats) -> Floats: ...


class ConjugatePrior:
    """The density over η in proportion to exp(η·total − size·A(η)).

    It is the likelihood of `size` values whose statistics T sum to `total`.
    """

    def __init__(self, family: NaturalForm, total: ArrayLike, size: ArrayLike) -> None:
        self.family = family
        self.total, self.size = np.asarray(total, dtype=float), np.asarray(size, dtype=float)
        if not family.scalar and self.total.shape[-1:] != (family.dimension,):
            raise ValueError(f"For {family.name}, total has {family.dimension} entries.")
        with np.errstate(all="ignore"):
            inside = family.from_mean(self._per_value(np.where(self.size == 0, 1.0, self.size)))
            proper = np.all(family.in_domain(inside)) and np.all(self.size >= 0)
            if not (proper and np.isfinite(self.log_density(inside)).all()):
                raise ValueError(
                    f"With total {total!s} and size {size!s}, the prior for {family.name} does not "
                    "integrate. Give a positive size, and a total/size that T can have as its mean."
                )

    def _per_value(self, size: Floats) -> Floats:
        mean: Floats = self.total / (size if self.family.scalar else size[..., None])
        return mean

    def update(self, x: ArrayLike) -> "ConjugatePrior":
        """The posterior after the values along the first axis of `x`."""
        statistics = self.family.statistics_of(x)
        total, size = self.total + statistics.sum(0), self.size + len(statistics)
        return ConjugatePrior(self.family, total, size)

    def log_density(self, eta: ArrayLike) -> Floats:
        """Normalised, with respect to dη."""
        eta = np.asarray(eta, dtype=float)
        with np.errstate(all="ignore"):
            inner = self.family.log_conjugate(eta, self.total, self.size)
        return np.where(self.family.in_domain(eta), inner, -np.inf)[()]

    @property
    def mode(self) -> Floats:
        """The most probable η, at which E[T] is total/size."""
        with np.errstate(divide="ignore"):
            return self.family.from_mean(self._per_value(self.size))

    def __repr__(self) -> str:
        return f"ConjugatePrior({self.family}, total={self.total.tolist()}, size={self.size})"


def integrated_volume(family: NaturalForm, mean: Floats, size: Floats) -> Floats:
    """`conjugate_volume` by quadrature, for one or two parameters."""
    return scaled_up(lambda size: _volume(family, mean, size), size, family.dimension)


def _volume(family: NaturalForm, mean: Floats, size: Floats) -> Floats:
    eta = family.from_mean(mean)
    shape = np.broadcast_shapes(np.shape(family.log_partition(eta)), np.shape(size))
    size = np.broadcast_to(size, shape).ravel()
    k = family.dimension
    eta, mean = (np.broadcast_to(a, shape + (k,) * (k > 1)).reshape(-1, k) for a in (eta, mean))
    bounds = (np.broadcast_to(end, k).tolist() for end in family.domain)
    axes = [Domain(*ends) for ends in zip(*bounds, strict=True)]
    origin = [axis.position(eta[:, at]) for at, axis in enumerate(axes)]
    slopes = np.exp([axis.log_slope(u) for axis, u in zip(axes, origin, strict=True)]).T

    def natural(entries: Floats) -> Floats:
        return entries if k > 1 else entries[..., 0]

    def log_integrand(*positions: Floats) -> Floats:
        pairs = list(zip(axes, np.broadcast_arrays(*positions), strict=True))
        other = np.stack([axis.value(u) for axis, u in pairs], -1)
        rise = family.log_partition(natural(other)) - family.log_partition(natural(eta))
        divergence = rise - ((other - eta) * mean).sum(-1)
        log_height: Floats = sum(axis.log_slope(u) for axis, u in pairs) - size * divergence
        return log_height

    bend = family.fisher(natural(eta)).reshape(-1, k, k) * slopes[:, None] * slopes[..., None]
    bend = bend * size[:, None, None] + np.eye(k)
    last = bend[:, -1, -1]

    def marginal(outer: Floats) -> Floats:
        ridge = origin[1] - bend[:, 0, 1] / last * (outer - origin[0])
        inner = integrate(lambda u: log_integrand(outer, u), ridge, last**-0.5, _GRID, whole=ALONE)
        return inner.log_total

    scale = np.sqrt(np.linalg.inv(bend)[:, 0, 0])
    total = integrate(marginal if k > 1 else log_integrand, origin[0], scale, _GRID).log_total
    return total.reshape(shape)
