"""A parametric bootstrap of the distance between the data and the fit."""

from typing import NamedTuple

import numpy as np

from codelength.data.empirical import Empirical
from codelength.data.incomplete import Cells
from codelength.data.product_limit import product_limit
from codelength.data.ragged import column_points
from codelength.families.base.family import Family
from codelength.families.base.parametrisation import Params
from codelength.formatting import distinct_numbers
from codelength.inference.checking.cuts import cuts_for
from codelength.inference.checking.life_table import LifeTable
from codelength.inference.checking.refit import CellModel
from codelength.numerics.arrays import Floats

RATE = 0.05
REPLICATES = 199


class Outcome(NamedTuple):
    """The fields are those of a `Check`."""

    verdict: str
    p_value: float
    at: float
    observed: float
    expected: float
    heaped: bool


def bootstrap(family: Family, params: Params, data: Empirical, tick: float) -> Outcome | str:
    """Or else why there is none. `tick` is the step of an event log's clock, if that matters."""
    law, free, gaps = family.law(**params), len(params), None
    if tick:
        gaps = Cells(column_points(*data.events), np.full(1, tick), True)
    cuts = cuts_for(law, data)
    if gaps:
        cuts = cuts._replace(true=cuts.true[:, :1])
    if len(cuts.recorded) <= free or data.failures <= free + 1:
        return "there are too few different values"
    tables, model = LifeTable.of(data, cuts, law, gaps), CellModel(family, params, cuts.true)
    counted, unseen = tables, law.beyond(np.full(1, data.first_entry), True)
    if data.sketched:
        tables = tables.within_sketch_error(
            np.minimum(law.beyond(cuts.true, True) / unseen, 1.0), data
        )
    points, hazards = model.fit(tables, np.zeros((free, 1)), slice(None), turns=25)
    distances = tables.distance(hazards)
    best = int(distances.argmin())
    rounding = slice(best, best + 1)
    table = tables.take(rounding)
    hazard = np.broadcast_to(hazards, tables.failed.shape)[:, rounding]
    if not np.isfinite(hazard).all():
        return "its distribution function overflows here"
    start = np.broadcast_to(points, (free, len(distances)))[:, rounding]
    p_value = float(p_values(distances[[best]], table, hazard, model, start, rounding)[0])

    # The misfit that is stated is that of the fit on show, not of the refit to the cells.
    seen, fitted = counted.survival()[:, best], law.beyond(cuts.true[:, rounding], True)[:, 0]
    fitted = np.minimum(fitted / unseen, 1.0)
    if data.spans.total:
        times, survival = product_limit(data)
        seen = np.append(1.0, survival)[times.searchsorted(cuts.recorded, "right")] + 0 * seen
    misfits = np.nan_to_num(np.abs(seen - fitted))
    worst = int((misfits * np.sqrt(table.watched[:, 0])).argmax())
    places = np.floor(cuts.recorded) if family.support.discrete else cuts.recorded
    return Outcome(
        _verdict(p_value, misfits, fitted),
        p_value,
        float(distinct_numbers(places.tolist())[worst]),
        float(1 - np.nan_to_num(seen[worst], nan=fitted[worst])),
        float(1 - fitted[worst]),
        cuts.heaped,
    )


def p_values(
    distances: Floats,
    table: LifeTable,
    hazard: Floats,
    model: CellModel,
    start: Floats,
    rounding: slice,
) -> Floats:
    """How often tables like this one, drawn from the hazards and refitted, are as far off."""
    copies = table.simulate(hazard, REPLICATES, np.random.default_rng(0))
    # Samples with too few failures would not have been checked either.
    copies = copies.take(copies.failed.sum(0) >= min(len(start) + 2, table.failed.sum()))
    null = copies.distance(model.fit(copies, start, rounding, turns=6)[1])
    shares: Floats = (1 + (null >= distances[:, None] * (1 - 1e-6)).sum(1)) / (1 + len(null))
    return shares


def _verdict(p_value: float, misfits: Floats, fitted: Floats) -> str:
    if p_value >= RATE:
        return "fits"
    # Limits rest on the tails, so there a trifle is a quarter of the tail, down to 1 in 2,000.
    allowed = np.clip(np.minimum(fitted, 1 - fitted) / 4, 0.0005, 0.01)
    return "close" if (misfits <= allowed).all() else "fails"
