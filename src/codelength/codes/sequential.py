"""The codes that send one value at a time."""

from abc import abstractmethod

import numpy as np

from codelength.codes.cnml import CNML, Conditional, no_order
from codelength.codes.code import CENSORED, Code, Fitted, OneFit
from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.families.base.closed_forms import ClosedForms
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Family
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import quiet

# Without a statistic of fixed size, each step is a fit to all the values.
MOST_REFITTED_STEPS = 1_000


class Sequential(Code):
    @abstractmethod
    def _each(self, family: Family, batch: Batch, points: Points) -> Floats:
        """Each value's length, of shape (size, groups)."""

    def complexity(self, fit: Fitted) -> Floats:
        family, batch, estimate = fit.family, fit.batch, fit.estimate
        points = batch.original()
        assert points is not None
        excess_length: Floats = self._each(family, batch, points).sum(0) + estimate.log_likelihood
        return excess_length

    def lengths(self, fit: OneFit) -> Floats:
        """The length of each value of a `Fit`, in order. One that is conditioned on has 0."""
        fitted = self._opened(fit)
        family, batch = fitted.family, fitted.batch
        if why := no_order(batch):
            raise ValueError(f"There is no {self.name} length for each value: {why}.")
        points = batch.original()
        assert points is not None
        with quiet():
            lengths = self._each(family, batch, points)[: round(batch.n[0]), 0]
        return self.finite(family, lengths)


class Plugin(Sequential):
    """Predictive MDL: each value is coded with the ML estimate from those before it.

    It starts from the artificial values or, on a finite alphabet, from ½ for each count.
    """

    name = "plugin"

    def obstacle(self, family: Family, batch: Batch) -> str | None:
        if not batch.complete:
            return CENSORED
        if not isinstance(family, ClosedForms):
            return "it refits at every value, which needs an estimate in closed form"
        if not isinstance(family, ExponentialFamily) and batch.n.max() > MOST_REFITTED_STEPS:
            return f"it refits at every value, so it takes up to {MOST_REFITTED_STEPS:,} of them"
        return no_order(batch)

    def _each(self, family: Family, batch: Batch, points: Points) -> Floats:
        assert isinstance(family, ClosedForms)
        return family.value_lengths(batch, points, True)


class SNML(Conditional, Sequential):
    """Sequential NML: each value is coded by CNML, conditioned on those before it.

    Args:
        given: What it starts from, as for `CNML`. A real value moves to the front, and the others
            keep their order.
    """

    name = "snml"

    def obstacle(self, family: Family, batch: Batch) -> str | None:
        found = super().obstacle(family, batch)
        if found or not isinstance(family, ExponentialFamily):
            return found
        if family.order_free or (found := no_order(batch)):
            return found
        points, steps = batch.original(), batch.n.max()
        if points is not None and self.given in ("average", "minimum"):
            steps *= 1 + np.count_nonzero(np.diff(np.sort(points.values, 0), axis=0), axis=0).max()
        if steps > family.most_regrets:
            return (
                f"it needs {steps:,.0f} numerical normalisers, past the limit of "
                f"{family.most_regrets:,.0f}"
            )
        return None

    def complexity(self, fit: Fitted) -> Floats:
        family, batch, estimate = fit.family, fit.batch, fit.estimate
        assert isinstance(family, ExponentialFamily)
        if family.order_free:
            # The steps telescope.
            return CNML(self.given).complexity(fit)
        points = batch.original()
        if points is None or self.given not in ("average", "minimum"):
            return super().complexity(fit)
        each = np.zeros(points.values.shape)
        for group, n in enumerate(points.n.astype(int)):
            each[:n, group] = _after_each(family, points.values[:n, group])
        return self._over_choices(each, points) + estimate.log_likelihood

    def _each(self, family: Family, batch: Batch, points: Points) -> Floats:
        assert isinstance(family, ExponentialFamily)
        if self.given is None:
            return family.value_lengths(batch, points, False)
        if self.given in ("average", "minimum"):
            raise ValueError("For the length of each value, condition on one: give its index.")
        rows, lacking = self._chosen(family, points)
        weights = None if points.weights is None else np.delete(points.weights, rows, 0)
        rest = Points(np.delete(points.values, rows, 0), weights)
        lengths = family.lengths_after(points.values[rows], rest) + lacking
        return np.insert(lengths, np.full_like(rows, rows[0]), 0.0, 0)


def _after_each(family: ExponentialFamily, values: Floats) -> Floats:
    """The length with each value in turn at the front.

    Once a value's own place is passed, the steps are those of the plain order. Before it, they
    depend only on what the value is.
    """
    distinct, kinds = np.unique(values, return_inverse=True)
    early = family.lengths_after(distinct[None], Points(np.tile(values[:, None], len(distinct))))
    late = np.append(family.lengths_after(values[:1, None], Points(values[1:, None])), 0.0)
    before = (np.cumsum(early, 0) - early)[np.arange(len(values)), kinds]
    lengths: Floats = before + np.cumsum(late[::-1])[::-1]
    return lengths
