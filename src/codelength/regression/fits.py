"""Any family with any of the terms, fitted and given its length."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from codelength.errors import DataError
from codelength.formatting import listing
from codelength.inference.linked.model import Linked
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.parallel import quiet
from codelength.regression.blocks import Block, Blocks, InMemory, Point
from codelength.regression.design import Chosen, Design
from codelength.regression.optimum import Optimum, climb
from codelength.regression.posterior import Posterior


@dataclass
class Fitted:
    blocks: Blocks
    chosen: Chosen
    best: Optimum
    log_likelihood: float
    length: float
    """Without the cost of naming the terms."""

    @property
    def model(self) -> Linked:
        return self.best.point.model

    @cached_property
    def posterior(self) -> Posterior:
        with quiet():
            return Posterior.of(self.blocks, self.best)


class Fitter:
    """`some` is a block of a few thousand of the rows, from which each search starts."""

    def __init__(self, blocks: Blocks, some: Block, design: Design, failures: float) -> None:
        self.blocks, self.some, self.design, self.failures = blocks, some, design, failures
        (self.products,) = blocks.total(Block.products)
        self._fits: dict[tuple[Linked, Chosen], Fitted | None] = {}

    @cached_property
    def quick(self) -> "Fitter | None":
        """The same for only `some` of the rows, if they are many more."""
        failures = float(self.some.rows.failures.sum())
        if self.products[0, 0] < 2 * self.some.rows.size or failures < 10 * len(self.products):
            return None
        return Fitter(InMemory([self.some]), self.some, self.design, failures)

    def dependent(self, columns: Ints) -> Ints:
        """Those of the columns that follow from each other, if any do."""
        products = self.products[np.ix_(columns, columns)]
        norms = np.sqrt(np.maximum(np.diag(products), 1e-300))
        sizes, turns = np.linalg.eigh(products / norms / norms[:, None])
        return columns[np.abs(turns[:, 0]) > 1e-4] if sizes[0] < 1e-11 else columns[:0]

    def complexity(self, model: Linked, columns: Floats | int) -> Floats:
        """One artificial value for all the parameters; then what overfitting adds to a spread."""
        size, n = np.asarray(columns + model.free_spread), self.failures
        complexity: Floats = size / 2 * np.log1p(n)
        if model.of_counts or not model.free_spread:
            return complexity
        return np.where(
            n >= size, complexity + size * (size + 1) / np.maximum(n - size - 1, 0.5), np.inf
        )

    def _start(self, model: Linked, columns: Ints) -> Point:
        rows = self.some.rows if model.of_counts else self.some.cells
        levels, weights, owners = rows.rough(model)
        design, roots = self.some.design[columns][:, owners], np.sqrt(weights)
        coefficients = np.linalg.lstsq((design * roots).T, levels * roots)[0].astype(float)
        spread = np.sqrt(np.average((levels - coefficients @ design) ** 2, weights=weights))
        if len(rows.kinds) > 1 or rows.kinds[0].name != "events":
            spread = max(spread, levels.std() / 2, 0.3 * (model.link.scale == "log"))
        elif model.free_spread and not model.of_counts and spread < 1e-13 * np.abs(levels).max():
            needed = self.design.owners[columns[np.abs(coefficients) > 1e-9 * levels.std()]]
            if names := [self.design.terms[at].name for at in np.unique(needed) if at >= 0]:
                raise DataError(
                    f"From {listing(names)}, every value follows exactly. No spread is left to fit."
                )
        return Point(
            model, columns, coefficients[None], np.log([[0.5 if model.of_counts else spread]])
        )

    def fit(self, model: Linked, chosen: Chosen) -> Fitted | None:
        """None if the data cannot settle it."""
        if (model, chosen) not in self._fits:
            self._fits[model, chosen] = self._fit(model, chosen)
        return self._fits[model, chosen]

    def _fit(self, model: Linked, chosen: Chosen) -> Fitted | None:
        columns = self.design.columns_of(chosen)
        complexity = float(self.complexity(model, len(columns)))
        if complexity == np.inf or len(self.dependent(columns)):
            return None
        rough = self.quick and self.quick.fit(model, chosen)
        start = (
            rough.best.point
            if rough and not rough.best.is_separated
            else self._start(model, columns)
        )
        best = climb(self.blocks, start, model.free_spread)
        if not best.found[0] and model.free_spread:
            # A far value can put the first spread where the likelihood is nil.
            best = climb(self.blocks, start._replace(log_spread=start.log_spread + 4), True)
        rounding = 1e-13 * max(abs(best.point.coefficients[0, 0]), model.link.scale == "log")
        if not (best.found[0] and model.stride(best.point.log_spread)[0, 0] > rounding):
            return None
        height = best.height
        if model.of_counts:
            (height,) = self.blocks.total(partial(Block.log_likelihood, at=best.point))
        return Fitted(self.blocks, chosen, best, float(height[0]), complexity - float(height[0]))
