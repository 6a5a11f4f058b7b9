"""Distributions as `scipy.stats` has them."""

from collections.abc import Callable
from types import ModuleType
from typing import Any

import numpy as np

from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats

Frozen = Any
"""A frozen distribution, for which SciPy has no public type."""


def scipy_stats() -> ModuleType:
    """`scipy.stats`, which takes a second to import and is rarely needed."""
    from scipy import stats

    return stats


def frozen(law: Law, title: str) -> Frozen:
    """For one group's law that SciPy does not have."""

    def formula(method: Callable[..., Floats], *more: bool) -> Callable[..., Floats]:
        def call(_: object, x: Floats) -> Floats:
            with np.errstate(all="ignore"):
                return method(np.asarray(x, dtype=float)[..., None], *more)[..., 0]

        return call

    low, high, discrete, _, has_spike = law.support
    # SciPy gives a continuous distribution's lower end no probability.
    low = np.nextafter(low, -np.inf) if has_spike and not discrete else low
    members = {
        "_pmf" if discrete else "_pdf": formula(lambda x: np.exp(law.logpdf(x))),
        "_cdf": formula(law.beyond, False),
        "_sf": formula(law.beyond, True),
        "_ppf": formula(law.inverse, False),
    }
    kind = scipy_stats().rv_discrete if discrete else scipy_stats().rv_continuous
    return type(title, (kind,), members)(a=low, b=high, name=title)()
