"""Each group's level, given the population that it was drawn from."""

from typing import NamedTuple

import numpy as np

from codelength.inference.linked.model import Linked
from codelength.inference.linked.rows import OwnedRows
from codelength.numerics.arrays import Floats, Ints, totals_at
from codelength.numerics.quadrature import Rule
from codelength.numerics.search import peak
from codelength.numerics.special import softplus

_STEPS = np.arange(-8, 9)[:, None, None] * 0.3
OFFSETS, _LOG_WIDTHS = 2.2 * np.sinh(_STEPS), np.log(0.66 * np.cosh(_STEPS))
_LOGISTIC_SD = np.pi / np.sqrt(3)


class Populations(NamedTuple):
    """Levels are logistic, with this centre and sd. Each field is a column, for several at once."""

    centre: Floats
    log_sd: Floats
    log_spread: Floats
    """That of the values within every group."""

    def log_density(self, levels: Floats) -> Floats:
        log_scale = self.log_sd - np.log(_LOGISTIC_SD)
        scores = (levels - self.centre) * np.exp(-log_scale)
        log_density: Floats = scores - 2 * softplus(scores) - log_scale
        return log_density

    def take(self, rows: Ints | slice) -> "Populations":
        return Populations(*(field[rows] for field in self))


class GroupLevels:
    """Arrays have the shape (nodes, populations, groups)."""

    def __init__(self, model: Linked, rows: OwnedRows, start: Floats) -> None:
        self.model, self.rows, self.start = model, rows, start

    @classmethod
    def of(cls, model: Linked, rows: OwnedRows) -> "GroupLevels":
        levels, weights, owners = rows.rough(model)
        sums, sizes = (totals_at(owners, each, rows.size) for each in (levels * weights, weights))
        return cls(model, rows, np.where(sizes > 0, sums / sizes, sums.sum() / sizes.sum()))

    def take(self, groups: Ints) -> "GroupLevels":
        return GroupLevels(self.model, self.rows.take(groups), self.start[groups])

    def log_joint(self, levels: Floats, given: Populations) -> Floats:
        return self.rows.totals(self.model, levels, given.log_spread) + given.log_density(levels)

    def modes(self, given: Populations) -> tuple[Floats, Floats]:
        """With their widths."""
        stride, sd = self.model.stride(given.log_spread), np.exp(given.log_sd)
        own = self.rows.failures * (sd / stride) ** 2
        start, unit = (own * self.start + given.centre) / (own + 1), np.minimum(stride, 3 * sd)
        found = peak(lambda at: self.log_joint(start + unit * at, given), 0 * start, tolerance=0.05)
        # Far out in the population's tail, a group with no failure has next to no curvature.
        return start + unit * found.at, np.minimum(unit * found.width, 2 * sd)

    def rule(self, given: Populations, modes: tuple[Floats, Floats] | None = None) -> Rule:
        at, width = modes or self.modes(given)
        nodes = at + width * OFFSETS
        terms = np.fmax(self.log_joint(nodes, given) + _LOG_WIDTHS, -1e300)
        top = terms.max(0)
        weights = np.exp(terms - top)
        total = weights.sum(0)
        return Rule(nodes + 0 * weights, weights / total, top + np.log(total * width))
