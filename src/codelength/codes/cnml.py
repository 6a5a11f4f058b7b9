"""Conditional normalised maximum likelihood."""

from numbers import Integral

import numpy as np

from codelength.codes.bayes import Bayes
from codelength.codes.code import CENSORED, Code, Fitted
from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Family
from codelength.families.base.running import fitted
from codelength.numerics.arrays import Floats, Ints

CHOICES = ("first", "average", "minimum")
NO_STATISTIC = "it has no statistic of fixed size to condition on"


def no_order(batch: Batch) -> str | None:
    """Why the values cannot be taken one at a time, if they cannot."""
    points = batch.original()
    if points is None:
        return "it needs the values in their order, which a summary does not keep"
    if points.weights is not None and points.weights.max() > 1:
        return "it needs the values in their order, which weights do not give"
    return None


class Conditional(Code):
    """What `CNML` and `SNML` share: the choice of values to condition on."""

    def __init__(self, given: int | str | None = None) -> None:
        index = isinstance(given, Integral) and not isinstance(given, bool) and given >= 0
        if not (given is None or index or given in CHOICES):
            raise ValueError(
                f"given is the index of a value, 'first', 'average' or 'minimum', not {given!r}."
            )
        self.given = given

    def uncoded(self, family: Family) -> int:
        return 0 if self.given is None else family.dimension

    def obstacle(self, family: Family, batch: Batch) -> str | None:
        if not batch.complete:
            return CENSORED
        if not isinstance(family, ExponentialFamily):
            return NO_STATISTIC
        if self.given is None:
            return None
        if family.vector_valued:
            return "it conditions on real values only in a column of numbers"
        if family.dimension > 1 and self.given != "first":
            return "with two parameters it conditions on two values, so use given='first'"
        points = batch.original()
        if points is None:
            return "it conditions on a real value, which a summary does not keep"
        if batch.n.max() <= family.dimension:
            return "no value is left to code"
        if not isinstance(self.given, str) and self.given >= len(points.values):
            return f"there is no value at index {self.given}"
        return no_order(batch) if family.dimension > 1 else None

    def _chosen(self, family: Family, points: Points) -> tuple[Ints, Floats]:
        """The rows that are conditioned on, and NaN for the groups that lack them, else 0."""
        first = 0 if isinstance(self.given, str) or self.given is None else self.given
        rows = first + np.arange(family.dimension, dtype=np.int64)
        lacking = points.n <= family.dimension
        if points.weights is not None:
            lacking |= points.weights[rows[-1]] == 0
        return rows, np.where(lacking, np.nan, 0.0)

    def _over_choices(self, each: Floats, points: Points) -> Floats:
        """The average or the minimum of a figure for each choice of value."""
        if points.weights is not None:
            each = np.where(points.weights > 0, each, 0.0 if self.given == "average" else np.inf)
        result = points.average(each) if self.given == "average" else each.min(0)
        return np.where(points.n > 1, result, np.nan)


class CNML(Conditional):
    """The NML code of the values, conditioned on others.

    Args:
        given: By default, artificial values at the sample's own mean statistic. Otherwise real
            ones, which the length then leaves out: an index, `"first"` (a value for each
            parameter), or the `"average"` or `"minimum"` over the choice of one value.
    """

    name = "cnml"

    def obstacle(self, family: Family, batch: Batch) -> str | None:
        found = super().obstacle(family, batch)
        if found is None and isinstance(family, ExponentialFamily) and family.regret_reach < np.inf:
            return "its normaliser, an integral over all n values, has no exact reduction"
        return found

    def complexity(self, fit: Fitted) -> Floats:
        family, batch = fit.family, fit.batch
        assert isinstance(family, ExponentialFamily)
        if self.given is None:
            if not family.order_free:
                return family.regret(family.artificial(batch.statistics(family)), batch.n)
            return Bayes().complexity(fit)
        points = batch.original()
        assert points is not None
        if self.given in ("average", "minimum"):
            return self._over_choices(_after_each(family, points), points)
        rows, lacking = self._chosen(family, points)
        return _after(family, points.values[rows], batch.n) + lacking


def _after(family: ExponentialFamily, first: Floats, n: Floats) -> Floats:
    """The complexity of n values, of which `first`, of shape (k, groups), are conditioned on."""
    given = family.statistics(Points(first))
    batch, estimate = fitted(family, given)
    if not family.order_free:
        return estimate.log_likelihood + family.regret(given, np.maximum(n - given.n, 1.0))
    volumes = family.log_volume(batch, estimate, np.array([0 * n + len(first), n]))
    assert volumes is not None
    regret: Floats = estimate.log_likelihood + (volumes[0] - volumes[1])
    return regret


def _after_each(family: ExponentialFamily, points: Points) -> Floats:
    def fill(found: Floats, values: Floats, n: Floats, block: int) -> Floats:
        for at in range(0, len(values), block):
            found[at : at + block] = _after(family, values[None, at : at + block], n)
        return found

    each = np.empty(points.values.shape)
    for found, values, n in zip(each.T, points.values.T, points.n[:, None], strict=True):
        if family.order_free:
            fill(found, values, n, 1 << 15)
        else:
            distinct, places = np.unique(values, return_inverse=True)
            found[:] = fill(np.empty_like(distinct), distinct, n, 1 << 8)[places]
    return each
