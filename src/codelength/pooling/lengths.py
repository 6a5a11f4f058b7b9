"""The families' lengths for groups that share one family, and borrow their levels."""

import numpy as np

from codelength.codes import Code, resolve
from codelength.data.batch import Batch
from codelength.data.sample import Data
from codelength.errors import DataError
from codelength.families.base.family import Family
from codelength.formatting import number
from codelength.inference.fit import BatchFit
from codelength.inference.linked.rows import OwnedRows
from codelength.numerics.arrays import Ints
from codelength.numerics.parallel import in_parallel, quiet
from codelength.pooling.fit import PooledFit
from codelength.pooling.levels import GroupLevels
from codelength.pooling.population import Population
from codelength.selection.candidates import Candidates
from codelength.selection.lengths import BatchLengths
from codelength.selection.linked import LinkedField, refuse_if_none

# A longer group is sketched with about so many points.
MOST_POINTS = 128
# A family this many nats behind has no share in any figure.
FAR_BEHIND = 15.0


class Pool:
    """Each family's population, shortest first."""

    def __init__(self, data: Data, candidates: Candidates) -> None:
        if data.labels is None or len(data.labels) < 2:
            raise DataError(
                "This needs at least two groups. Give by= or --by a label for each row."
            )
        with quiet():
            self.field = field = LinkedField.of(data, candidates)
            rows = OwnedRows.of(data.rows.shortened(MOST_POINTS))
        models, self.skipped = field.models, dict(field.skipped)
        if data.out_of and not candidates.listed and rows.failures.max() < 2:
            why = "one row for each group cannot show how a rate varies within it"
            self.skipped |= {model.family.name: why for model in models if model.free_spread}
            models = [model for model in models if not model.free_spread]
        found = in_parallel(
            lambda model: Population(model, field.rows_for(model, rows), field.whole), models
        )
        sound = sorted((each for each in found if each.sound), key=lambda each: each.length)
        self.skipped |= {
            each.model.family.name: "the values do not vary within their groups"
            for each in found
            if not each.sound
        }
        refuse_if_none([each.model for each in sound], self.skipped)
        self.best, self.populations = sound[0], {each.model.family.name: each for each in sound}
        self.candidates = candidates._replace(families=[each.model.family for each in sound])

    def sentences(self) -> list[str]:
        best = self.best
        sd, scale = float(np.exp(best.best.log_sd[0, 0])), best.model.link.scale
        amount = number(sd, 2) if scale == "identity" else f"a factor of {number(np.exp(sd), 3)}"
        amount += " in the odds" * (scale == "logit")
        return [
            "The groups share one family and one shape, and borrow their levels from each other.",
            f"A group's level is typically off the middle one by {amount}.",
        ]


class PooledLengths(BatchLengths):
    """With no `groups`, it is for one that has no rows."""

    def __init__(
        self, data: Data, groups: Ints | None, batch: Batch, pool: Pool, predicting: bool
    ) -> None:
        self.pool, self.pooling, self._own = pool, pool.sentences(), groups
        groups = np.zeros(1, np.int64) if groups is None else groups
        super().__init__(data, groups, batch, None, pool.candidates, resolve("bayes"), predicting)

    def fitted(self, family: Family, rows: Ints) -> BatchFit | None:
        self._reasons[family.name], populations = [], self.pool.populations
        population, best = populations.get(family.name), self.pool.best
        if population is None or (self.predicting and population.length > best.length + FAR_BEHIND):
            return None
        if self._own is None:
            levels = GroupLevels(population.model, OwnedRows([], 1), np.zeros(1))
        else:
            levels = population.levels.take(self._own)
        return PooledFit(population, levels, self._rows, self.batch, self.data.lifetimes)

    def skipped(self, row: int) -> dict[str, str]:
        return self.pool.skipped

    def alone(self, row: int) -> BatchLengths:
        rows = np.array([row])
        return PooledLengths(
            self.data, self.groups[rows], self.batch.take(rows), self.pool, self.predicting
        )


def pooled_lengths(
    data: Data, candidates: Candidates, code: Code | None = None, predicting: bool = False
) -> list[BatchLengths]:
    if code is not None and code != resolve("bayes"):
        raise ValueError("Pooled groups have only the default code, and the universal prediction.")
    pool = Pool(data, candidates)
    return in_parallel(
        lambda groups: PooledLengths(data, groups, data.batch(groups, True), pool, predicting),
        list(data.similar_groups()),
    )
