"""One family fitted to a batch: by its closed forms where it has them, and else by the engine."""

import copy
from dataclasses import replace

import numpy as np

from codelength.codes import Code
from codelength.data.batch import Batch
from codelength.distributions.law import Law
from codelength.families.base.closed_forms import ClosedForms, Estimate
from codelength.families.base.cutoff import Cutoff
from codelength.families.base.family import Family
from codelength.families.base.parametrisation import Params
from codelength.families.base.quantity import Quantity
from codelength.inference.engine import Engine, cutoff_for
from codelength.numerics import scores
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.deferred import special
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
        self._grids: dict[bytes, Params] = {}
        self.estimate = self._estimated()

    def _estimated(self) -> Estimate:
        if not self.closed:
            return self.engine.estimate()
        estimate = self.closed.estimate(self.batch)
        estimate.cutoff = cutoff_for(self.family, self.batch, estimate.law)
        return estimate

    @property
    def engine(self) -> Engine:
        if self._engine is None:
            self._engine = Engine(self.family, self.batch, self._predicting)
        return self._engine

    def take(self, places: Ints) -> "BatchFit":
        if len(places) == len(self.rows):
            return self
        part = copy.copy(self)
        part.rows, part.batch, part._grids = self.rows[places], self.batch.take(places), {}
        part._engine = self._engine and self._engine.take(places, part.batch)
        part.estimate = part._estimated()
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

    def complexity(self, code: Code) -> Floats:
        return code.complexity(self)

    def statement(self) -> Floats:
        return self.engine.statement()

    def predictive(self) -> Law:
        law = self.closed.predictive(self.batch, self.estimate) if self.closed else None
        return law or self.engine.predictive()

    def value(self, quantity: Quantity, places: Ints | slice = slice(None)) -> Floats:
        params = {name: value[..., places] for name, value in self.estimate.params.items()}
        with quiet():
            return self._finished(quantity, quantity.at(self.family, params), places)

    @property
    def has_limits(self) -> bool:
        return self.family.takes == "numbers"

    def limits(self, quantity: Quantity, level: float) -> Floats:
        """The lower and upper limits, of shape (2, groups), with equal chances beyond each."""
        if not self.has_limits:
            raise ValueError(f"There are no intervals for the {self.family.name} family.")
        tail, cutoff = (1 - level) / 2, self.estimate.cutoff
        with quiet():
            found = [
                self._limits(quantity, tail, end) for end in (cutoff.ends() if cutoff else [None])
            ]
            ends = self._finished(quantity, np.concatenate(found))
        return np.array([ends.min(0), ends.max(0)])

    def _finished(
        self, quantity: Quantity, values: Floats, places: Ints | slice = slice(None)
    ) -> Floats:
        if quantity.is_survival:
            return np.exp(-values)
        if not (self.lifetimes and (quantity.share or quantity.name == "mean")):
            return values
        return np.where(self.batch.extent.lowest[places] >= 0, np.maximum(values, 0.0), values)

    def _limits(self, quantity: Quantity, tail: float, cutoff: Cutoff | None) -> Floats:
        """In either order."""
        family, estimate = self.family, replace(self.estimate, cutoff=cutoff)
        if self.closed and (quantity.age is None or family.dimension == 1):
            ends = self.closed.limits(self.batch, estimate, quantity, tail)
            if ends is not None:
                return ends
        if family.dimension == 1:
            both = special.ndtri([[tail], [1 - tail]])
            return quantity.at(family, self.engine.at_scores(both, cutoff))
        if family.dimension > 2:
            weights, params = self.engine.weighted_params(cutoff)
            return scores.weighted_limits(quantity.at(family, params), weights, tail)
        grid = self._grid(cutoff)
        if not (quantity.share and family.support.discrete):
            return np.array(scores.limits(quantity.at(family, grid), tail))
        # The search for a count is slow at the grid's far corners, which weigh nothing.
        near = {name: np.fmin(v, 1e12 * (1 + estimate.params[name])) for name, v in grid.items()}
        return scores.stepped_limits(quantity.at(family, near), tail)

    def _grid(self, cutoff: Cutoff | None) -> Params:
        key = cutoff.added.tobytes() if cutoff else b""
        if key not in self._grids:
            estimate = replace(self.estimate, cutoff=cutoff)
            grid = self.closed.posterior_grid(self.batch, estimate) if self.closed else None
            self._grids[key] = grid or self.engine.posterior_grid(cutoff)
        return self._grids[key]

    def posterior(self) -> tuple[Floats | None, Params]:
        """Parameters with their weights or, with none, on an axis of normal scores for each."""
        cutoff = self.estimate.cutoff
        if self.family.dimension > 2:
            return self.engine.weighted_params(cutoff)
        if self.family.dimension == 2:
            return None, self._grid(cutoff)
        return None, self.engine.at_scores(scores.OUTER, cutoff)
