"""A chance for each of some levels."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import Support
from codelength.distributions.compound import draw_rows
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats, Ints


@dataclass
class CategoricalLaw(Law):
    """`p`, of shape (categories, groups), holds the chances of the rising `levels`."""

    p: Floats
    levels: Floats

    @property
    def support(self) -> Support:
        return Support(self.levels[0], self.levels[-1], discrete=True)

    def _entry(self, table: Floats, rows: Ints) -> Floats:
        return table[rows, np.arange(table.shape[1])]

    def log_density(self, x: Floats) -> Floats:
        rows = np.minimum(self.levels.searchsorted(x), len(self.levels) - 1)
        log_chance: Floats = np.log(self._entry(self.p, rows) * (self.levels[rows] == x))
        return log_chance

    def tail(self, x: Floats, upper: bool) -> Floats:
        padded = np.pad(self.p, [(0, 1) if upper else (1, 0), (0, 0)])
        table = np.cumsum(padded[::-1], 0)[::-1] if upper else np.cumsum(padded, 0)
        return self._entry(table, self.levels.searchsorted(x, "right"))

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return self.levels[draw_rows(rng, self.p, shape)]

    def mean(self) -> Floats:
        return self.levels @ self.p

    def bulk(self) -> tuple[Floats, Floats]:
        return self.mean(), np.full(self.p.shape[1], np.ptp(self.levels) / 4)
