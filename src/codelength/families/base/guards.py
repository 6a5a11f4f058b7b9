"""Make a family's formulas take any array-like, and refuse arguments outside the family."""

import functools
from collections.abc import Callable
from typing import Protocol, TypeVar, cast

import numpy as np
from numpy.typing import ArrayLike

from codelength.families.base.conjugate import NaturalForm
from codelength.numerics.arrays import Floats

Result = TypeVar("Result")


class _Guarded(NaturalForm, Protocol):
    """An exponential family, as far as its guards need to know it."""

    @property
    def parameters(self) -> tuple[str, ...]: ...

    def checked(self, eta: Floats) -> Floats: ...

    def from_natural(self, eta: Floats) -> dict[str, Floats]: ...


def on_arrays(formula: Callable[..., Result]) -> Callable[..., Result]:
    """Let a formula take lists and numbers, and reach the edge of its domain without warnings."""

    @functools.wraps(formula)
    def call(self: _Guarded, *arrays: ArrayLike, **named: ArrayLike) -> Result:
        arrays = tuple(np.asarray(each, dtype=float) for each in arrays)
        named = {name: np.asarray(each, dtype=float) for name, each in named.items()}
        # Integrals and other formulas probe past the edges on purpose, with warnings already off.
        from_user = np.geterr()["invalid"] != "ignore"
        with np.errstate(all="ignore"):
            if from_user and (guard := _GUARDS.get(formula.__name__)):
                return cast(Result, guard(self, formula, *arrays, **named))
            return formula(self, *arrays, **named)

    return call


def _at_natural(family: _Guarded, formula: Callable[..., Result], eta: Floats) -> Result:
    # An infinite η stands for a fit at the edge, such as a Poisson of rate 0.
    return formula(family, eta if np.isinf(eta).any() else family.checked(eta))


def _at_parameters(family: _Guarded, formula: Callable[..., Floats], **params: Floats) -> Floats:
    if params.keys() != set(family.parameters):
        raise ValueError(f"The parameters of {family.name} are {', '.join(family.parameters)}.")
    eta = formula(family, **params)
    # A negative sd gives a valid η, but does not come back.
    returned = family.from_natural(eta)
    flipped = any(np.any((returned[name] > 0) & (params[name] < -1e-6)) for name in params)
    if flipped or not (np.isinf(eta).any() or np.all(family.in_domain(eta))):
        raise ValueError(f"No member of {family.name} has the parameters {_plain(params)}.")
    return eta


def _at_mean(family: _Guarded, formula: Callable[..., Floats], mean: Floats) -> Floats:
    if not family.scalar and mean.shape[-1:] != (family.dimension,):
        raise ValueError(f"For {family.name}, a mean has a last axis of length {family.dimension}.")
    eta = formula(family, mean)
    if not (np.isinf(eta).any() or np.isinf(mean).any() or np.all(family.in_domain(eta))):
        raise ValueError(f"No member of {family.name} has E[T] = {mean}.")
    return eta


def _plain(params: dict[str, Floats]) -> str:
    return ", ".join(f"{name}={value}" for name, value in params.items())


_GUARDS: dict[str, Callable[..., object]] = {
    **dict.fromkeys(("to_mean", "from_natural", "fisher"), _at_natural),
    "to_natural": _at_parameters,
    "from_mean": _at_mean,
}
