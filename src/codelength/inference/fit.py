"""One family fitted to a batch: by its closed forms where it has them, and else by the engine."""

import copy

import numpy as np

from codelength.data.batch import Batch
from codelength.distributions.law import Law
from codelength.families.base.closed_forms import ClosedForms
from codelength.families.base.family import Family
from codelength.families.base.parametrisation import Params
from codelength.families.base.quantity import Quantity
from codelength.inference.engine import Engine
from codelength.numerics import scores
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.parallel import quiet


class BatchFit:
    """`rows` are the places of its groups in the batch that the families were compared on.

    The mean and the quantiles of `lifetimes` stop at 0, whatever the family.
    """

    def __init__(
        self,
        family: Family,
        rows: Ints,
        batch: Batch,
        lifetimes: bool = False,
        predicting: bool = False,
    ) -> None:
        self._predicting = predicting
        self.family, self.rows, self.batch, self.lifetimes = family, rows, batch, lifetimes
        self.closed = family if isinstance(family, ClosedForms) and family.serves(batch) else None
        self._engine: Engine | None = None
        self._grid: Params | None = None
        self.estimate = self.closed.estimate(batch) if self.closed else self.engine.estimate()

    @property
    def engine(self) -> Engine:
        if self._engine is None:
            self._engine = Engine(self.family, self.batch, self._predicting)
        return self._engine

    def take(self, places: Ints) -> "BatchFit":
        if len(places) == len(self.rows):
            return self
        part = copy.copy(self)
        part.rows, part.batch, part._grid = self.rows[places], self.batch.take(places), None
        part._engine = self._engine and self._engine.take(places, part.batch)
        part.estimate = self.closed.estimate(part.batch) if self.closed else part.engine.estimate()
        return part

    def law_at(self, places: Ints) -> Law:
        """The fitted law of some of the groups."""
        size, law = len(self.rows), self.estimate.law
        if len(places) == size:
            return law
        return law.indexed(lambda each: each[..., places] if each.shape[-1:] == (size,) else each)

    def log_volume(self, size: Floats) -> Floats:
        """log ∫ (L/L̂)^(size/n)·√det F₁ dθ, for sizes of shape (any, groups)."""
        volume = self.closed.log_volume(self.batch, self.estimate, size) if self.closed else None
        return np.array([self.engine.log_volume(row) for row in size]) if volume is None else volume

    def statement(self) -> Floats:
        return self.engine.statement()

    def predictive(self) -> Law:
        law = self.closed.predictive(self.batch, self.estimate) if self.closed else None
        return law or self.engine.predictive()

    def value(self, quantity: Quantity, places: Ints | slice = slice(None)) -> Floats:
        params = {name: value[..., places] for name, value in self.estimate.params.items()}
        with quiet():
            return self._floored(quantity, quantity.at(self.family, params), places)

    @property
    def has_limits(self) -> bool:
        return self.family.takes == "numbers"

    def limits(self, quantity: Quantity, level: float) -> Floats:
        """The lower and upper limits, of shape (2, groups), with equal chances beyond each."""
        if not self.has_limits:
            raise ValueError(f"There are no intervals for the {self.family.name} family.")
        tail, closed = (1 - level) / 2, self.closed
        with quiet():
            ends = closed.limits(self.batch, self.estimate, quantity, tail) if closed else None
            return self._floored(
                quantity, self._posterior_limits(quantity, tail) if ends is None else ends
            )

    def _floored(
        self, quantity: Quantity, values: Floats, places: Ints | slice = slice(None)
    ) -> Floats:
        if not (self.lifetimes and (quantity.share or quantity.name == "mean")):
            return values
        return np.where(self.batch.extent.lowest[places] >= 0, np.maximum(values, 0.0), values)

    def _posterior_limits(self, quantity: Quantity, tail: float) -> Floats:
        family = self.family
        if family.dimension == 1:
            return np.sort(quantity.at(family, self.engine.parameter_limits(tail)), 0)
        if family.dimension > 2:
            weights, params = self.engine.weighted_params()
            return scores.weighted_limits(quantity.at(family, params), weights, tail)
        if self._grid is None:
            grid = self.closed.posterior_grid(self.batch, self.estimate) if self.closed else None
            self._grid = grid or self.engine.posterior_grid()
        if not (quantity.share and family.support.discrete):
            return np.array(scores.limits(quantity.at(family, self._grid), tail))
        # The search for a count is slow at the grid's far corners, which weigh nothing.
        params = self.estimate.params
        near = {name: np.fmin(v, 1e12 * (1 + params[name])) for name, v in self._grid.items()}
        return scores.stepped_limits(quantity.at(family, near), tail)
