"""The check of many groups at once, for those that plainly pass it.

Cells lie at fixed shares of each group's own fit. So groups of one size have nearly the same null
distribution, and one simulation serves them all.
"""

import numpy as np

from codelength.inference.checking.bootstrap import RATE, p_values
from codelength.inference.checking.cuts import cut_shares
from codelength.inference.checking.life_table import LifeTable, hazards
from codelength.inference.checking.refit import CellModel
from codelength.inference.fit import BatchFit
from codelength.numerics.arrays import Bools, Ints

_FEWEST = 6


def plainly_fits(fit: BatchFit, places: Ints) -> Bools:
    """False says only that the group needs a check of its own."""
    batch, family, passed = fit.batch, fit.family, np.zeros(len(places), bool)
    plain = family.takes == "numbers" and not (family.support.discrete or family.moving_support)
    if not (
        plain and batch.complete and batch.has_values and family.dimension <= 2 and len(places) > 1
    ):
        return passed
    values, sizes = batch.events.take(places), np.where(batch.tied(), 0, batch.n)[places]
    shares = fit.estimate.law.beyond(batch.events.values, False)[:, places]
    for n in np.unique(sizes[sizes >= _FEWEST]).tolist():
        own, cuts = np.flatnonzero(sizes == n), cut_shares(n)[:, None]
        reached = values.take(own).total(np.where(shares[:, own] <= cuts[..., None], 1.0, 0.0))
        failed = np.diff(reached, axis=0, prepend=0.0)
        tables = LifeTable(n, n - reached + failed, failed, np.ones_like(failed), False)
        # A group of middling shape stands for all.
        first = next(iter(fit.estimate.params.values()))[places[own]]
        middle = places[own][first.argsort()[[len(own) // 2]]]
        params = {name: each[middle] for name, each in fit.estimate.params.items()}
        model, start = (
            CellModel(family, params, family.law(**params).inverse(cuts, False)),
            np.zeros((len(params), 1)),
        )
        distances = tables.distance(model.fit(tables, start, slice(None), turns=25)[1])
        found = p_values(
            distances, tables.take(slice(1)), hazards(1 - cuts), model, start, slice(None)
        )
        passed[own] = found > 2 * RATE
    return passed
