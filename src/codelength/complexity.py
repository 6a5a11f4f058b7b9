"""Parametric complexity: what NML charges for not knowing the parameters."""

from typing import overload

import numpy as np
from numpy.typing import ArrayLike

from codelength.codes import NML
from codelength.families.base.catalogue import FamilyLike, resolve
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet


@overload
def parametric_complexity(family: FamilyLike, n: float, **ranges: tuple[float, float]) -> float: ...
@overload
def parametric_complexity(
    family: FamilyLike, n: ArrayLike, **ranges: tuple[float, float]
) -> Floats | float: ...
def parametric_complexity(
    family: FamilyLike, n: ArrayLike, **ranges: tuple[float, float]
) -> Floats | float:
    """log Σ L̂(y) over all samples y of `n` values, in nats. `n` may be an array.

    It is finite as it stands for the Bernoulli, binomial and categorical families. The others need
    a range for each parameter, as for `codes.NML`.
    """
    family, code, sizes = resolve(family), NML(**ranges), np.asarray(n, dtype=float)
    if not ((sizes >= 1) & (sizes == np.floor(sizes)) & (sizes < np.inf)).all():
        raise ValueError(f"n is a whole number of values, from 1, not {n!r}.")
    if obstacle := code.family_obstacle(family):
        raise ValueError(f"There is no parametric complexity for {family.name}: {obstacle}.")
    if ranges and (sizes < family.dimension).any():
        raise ValueError(f"The {family.name} family needs n of {family.dimension} or more.")
    with quiet():
        regret = code.regret(family, sizes.ravel()).reshape(sizes.shape)
    if not np.isfinite(regret).all():
        raise ValueError("No sample of that size has its estimate in these ranges. Widen them.")
    return regret[()]
