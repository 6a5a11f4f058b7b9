"""Maximum likelihood on life tables, for any family, from its distribution function alone."""

import numpy as np

from codelength.families.base.family import Family
from codelength.inference.checking.life_table import LifeTable, hazards
from codelength.numerics.arrays import Floats

# A finite difference should move the distribution function by about this much.
_NUDGE = 1e-5


class CellModel:
    """A family's hazards in the cells. Points have shape (parameters, tables), and start at 0."""

    def __init__(self, family: Family, params: dict[str, Floats], cuts: Floats) -> None:
        self.family, self.params, self.cuts = family, params, cuts
        self._signed = [family.domains[name].unbounded for name in params]
        self._units = np.full((len(params), 1), 1e-9)
        origin = np.zeros_like(self._units)
        at_origin = self._survival(origin)
        for _ in range(3):
            moved = np.abs(self._survival(np.eye(len(params))) - at_origin).max(0)
            self._units *= np.clip(_NUDGE / np.nan_to_num(moved, nan=1.0), 1e-5, 1e5)[:, None]
        self._units = np.where(np.c_[self._signed], self._units, np.minimum(self._units, 1e-2))

    def _survival(self, point: Floats, rounding: slice = slice(0, 1)) -> Floats:
        params = {
            name: self.family.domains[name].moved(value, move * (1 + np.abs(value) * signed))
            for (name, value), signed, move in zip(
                self.params.items(), self._signed, point * self._units, strict=True
            )
        }
        return self.family.law(**params).beyond(self.cuts[:, rounding], True)

    def fit(
        self, table: LifeTable, start: Floats, rounding: slice, turns: int
    ) -> tuple[Floats, Floats]:
        """The best point for each table, and its hazards, by damped Fisher scoring."""

        def hazard_at(point: Floats) -> Floats:
            return hazards(self._survival(point, rounding))

        point, hazard = start, hazard_at(start)
        height, stride = table.log_likelihood(hazard), np.ones(table.failed.shape[1])
        axes = np.eye(len(start))
        for _ in range(turns):
            slopes = np.nan_to_num([hazard_at(point + axis[:, None]) - hazard for axis in axes])
            weighted = slopes / (hazard * (1 - hazard))
            score = (weighted * (table.failed - table.at_risk * hazard)).sum(1).T
            information = (weighted[:, None] * slopes * table.at_risk).sum(2).T
            information = information * (1 + 1e-10 * axes) + 1e-30 * axes
            move = np.linalg.solve(information, score[..., None])[..., 0]
            gain = (move * score).sum(1) * stride
            if np.count_nonzero(gain > 0.01) <= len(gain) // 20:
                break
            # The distribution function moves by at most about a half in one turn.
            length = np.sqrt(np.abs(gain / stride) / table.failed.sum(0))
            trial = point + move.T * stride / np.maximum(length, 1.0)
            found = hazard_at(trial)
            reached = table.log_likelihood(found)
            better = reached > height
            point, hazard = np.where(better, trial, point), np.where(better, found, hazard)
            height = np.where(better, reached, height)
            stride = np.where(better, np.minimum(2 * stride, 1.0), stride / 3)
        return point, hazard
