"""The flexible code's part in a prediction with no family named."""

import numpy as np

from codelength.distributions.compound import Blend, Rounded, Share
from codelength.distributions.law import Law
from codelength.distributions.recorded import AsRecorded
from codelength.distributions.tabulated import Spliced, Tabulated
from codelength.inference.flexible import predictive, weighing
from codelength.inference.flexible.constants import Constants
from codelength.inference.flexible.follow_up import FollowUp
from codelength.numerics.arrays import Floats, Ints, anywhere
from codelength.selection.lengths import BatchLengths

# Fewer values than this have no two gaps to compare.
_FEWEST = 3
# A weight below this moves no limit that the data could check.
_SLIGHT = 0.01


def applies(coded: BatchLengths, method: str) -> bool:
    return method == "universal" and not coded.candidates.listed and coded.measurable


def evenness(coded: BatchLengths, constants: Constants) -> Floats:
    if coded.pooling or not coded.batch.complete:
        return np.full(len(coded.groups), -np.inf)
    return weighing.evenness(coded.unexplained().distinct, coded.lengths.min(0), constants)


def flexible_weights(coded: BatchLengths, method: str, constants: Constants) -> Floats:
    """Its probability in each group."""
    batch = coded.batch
    if not applies(coded, method):
        return np.zeros(len(batch.n))
    unexplained, extent, n = coded.unexplained(), batch.extent, batch.n
    recorded = np.full(len(n), batch.complete and not coded.pooling)
    if coded.data.event_log:
        recorded &= unexplained.distinct.step == 0
    weights = weighing.weight(
        unexplained.saving, evenness(coded, constants), n, recorded, constants
    )
    usable = n >= _FEWEST
    if batch.complete:
        # Two outcomes have no shape that a family could miss.
        if anywhere(binary := (extent.least >= 0) & (extent.greatest <= 1)):
            usable &= ~(binary & batch.whole())
        # One repeated value has no tails, so the families keep the share that would lie in them.
        weights = np.where(
            extent.greatest > extent.least, weights, np.minimum(weights, (n - 1) / (n + 1))
        )
    return np.where(usable & (weights > _SLIGHT), weights, 0.0)


def of_complete(coded: BatchLengths, rows: Ints, counts: bool, constants: Constants) -> Law:
    law = predictive.flexible_law(
        coded.unexplained().distinct.take(rows), evenness(coded, constants)[rows], constants
    )
    return Rounded(as_recorded(coded, rows, law)) if counts else law


def of_incomplete(coded: BatchLengths, rows: Ints, families: Law) -> Law:
    """The product limit where units were watched, and the `families` before and after."""
    best = [
        Share(law, rows.searchsorted(won), np.ones(len(won))) for won, law in coded.best_laws(rows)
    ]
    exact, rest = coded.unexplained().exact(rows), coded.batch.rest.take(rows)
    ages, survival = FollowUp(exact, rest, Blend(best, len(rows))).survival_knots()
    survival = np.clip(survival, 1e-300, 1 - 1e-16)
    law = Spliced(Tabulated(ages, np.log((1 - survival) / survival)), families)
    return Rounded(law) if families.support.discrete else law


def as_recorded(coded: BatchLengths, rows: Ints, law: Law) -> Law:
    """Tied values come again as they were recorded. Ages and waits keep their precision."""
    data = coded.unexplained().exact(rows)
    if law.support.discrete or not data or not anywhere(data.width > 0):
        return law
    if coded.data.lifetimes or coded.data.event_log:
        # These cells only put a limit that is in a spike exactly on it.
        width = np.where(data.step > 0, 1e-6, 1.0) * data.width
        return AsRecorded(law, data.values, 0 * width, width)
    least = coded.batch.extent.least[rows]
    on_step = least + data.step * np.rint((data.values - least) / data.step)
    seen = np.where(data.real | (data.step == 0), data.values, on_step)
    return AsRecorded(law, seen, data.step, data.width)
