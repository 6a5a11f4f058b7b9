"""Normalised maximum likelihood."""

import numpy as np

from codelength.codes.code import CENSORED, Code, Fitted
from codelength.data.batch import Batch
from codelength.data.statistics import Statistics
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.exponential_family import ExponentialFamily, Ranges
from codelength.families.base.family import Family
from codelength.numerics.arrays import Bools, Floats
from codelength.numerics.parallel import quiet


class NML(Code):
    """The maximised likelihood, normalised over all samples of the same size.

    That sum is finite only on a finite alphabet. Elsewhere give a range for each parameter, as in
    `NML(rate=(0.01, 10))`: the sum is then over the samples whose estimate lies in the ranges.
    Where T(x) = x, a range for the `mean` will do.
    """

    name = "nml"

    def __init__(self, **ranges: tuple[float, float]) -> None:
        self.ranges: Ranges = {}
        for name, given in ranges.items():
            ends = self.ranges[name] = np.asarray(given, dtype=float)
            if ends.shape != (2,) or not np.isfinite(ends).all() or ends[0] >= ends[1]:
                raise ValueError(f"The range of {name} is two rising numbers, not {given!r}.")

    def __repr__(self) -> str:
        shown = ", ".join(f"{name}=({a:g}, {b:g})" for name, (a, b) in self.ranges.items())
        return f"nml({shown})" if shown else "nml"

    def _ranges_for(self, family: Family) -> Ranges | None:
        if self.ranges.keys() == set(family.parameters):
            return self.ranges
        mean = self.ranges.get("mean")
        if len(self.ranges) > 1 or mean is None or not isinstance(family, ExponentialFamily):
            return None
        if not (family.scalar and np.array_equal(family.sufficient(mean), mean)):
            return None
        return family.from_natural(family.from_mean(mean))

    def family_obstacle(self, family: Family) -> str | None:
        """What stands in the way whatever the data."""
        if isinstance(family, ExponentialFamily) and family.proper_prior and not self.ranges:
            return None
        if not (isinstance(family, ExponentialFamily) and family.takes_ranges):
            return "its normaliser has no exact form over any range of the parameters"
        ranges = self._ranges_for(family)
        if ranges is None:
            example = ", ".join(f"{name}=(a, b)" for name in family.parameters)
            return f"it needs a range for each parameter, as in NML({example}) or with --range"
        with quiet():
            eta = family.to_natural(**ranges)
            back = family.from_natural(eta)
            valid = all(np.allclose(back[name], ends, atol=0) for name, ends in ranges.items())
            valid &= bool((family.to_mean(eta) >= 0).all()) or not family.support.discrete
            if not (valid and self.regret(family, np.full(1, 2.0))[0] < np.inf):
                return "the range passes the values that its parameters can take"
        return None

    def obstacle(self, family: Family, batch: Batch) -> str | None:
        if not batch.complete:
            return CENSORED
        found = self.family_obstacle(family)
        if found is None and self.ranges and len(batch.n) == 1:
            assert isinstance(family, ExponentialFamily)
            with quiet():
                estimate = family.estimate(batch)
            if self._outside(family, estimate)[0]:
                fitted = ", ".join(f"{name} {v[0]:.6g}" for name, v in estimate.params.items())
                return f"the estimate ({fitted}) lies outside the range"
        return found

    def _outside(self, family: Family, estimate: Estimate) -> Bools:
        outside = np.zeros(len(estimate.log_likelihood), dtype=bool)
        for name, ends in (self._ranges_for(family) or {}).items():
            value = estimate.params[name]
            slack = 1e-14 * np.abs(value)
            outside |= (value + slack < ends.min()) | (value - slack > ends.max())
        return outside

    def regret(self, family: Family, n: Floats) -> Floats:
        """The parametric complexity at these sample sizes."""
        assert isinstance(family, ExponentialFamily)
        ranges = self._ranges_for(family) if self.ranges else None
        if ranges is None:
            return family.regret(Statistics(0 * n, 0 * n), n)
        return family.range_regret(n, ranges)

    def complexity(self, fit: Fitted) -> Floats:
        return np.where(
            self._outside(fit.family, fit.estimate), np.inf, self.regret(fit.family, fit.batch.n)
        )
