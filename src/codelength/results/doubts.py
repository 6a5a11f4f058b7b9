"""What a reader of a limit should know about it, for every group at once."""

import numpy as np

from codelength.data.columns import Column
from codelength.numerics.arrays import Bools, Floats
from codelength.selection.lengths import BatchLengths
from codelength.selection.unexplained import DOUBTFUL

MISFIT = "the family does not fit, so its limits may not hold"
UNCHECKED = "the fit was not checked, since the summary holds only statistics"
NO_SHAPE = "too few units have failed to show a shape, so the figures rest on an assumed one"
FEW_VALUES = "there are too few values for the outer limits to mean much"
PLUGGED_IN = "plug-in limits are exceeded more often than stated"
FEW = 4


def misfits(coded: BatchLengths) -> Bools:
    """Where the flexible code is clearly shorter than the best family's."""
    return coded.unexplained().nats > DOUBTFUL


def shape_assumed(coded: BatchLengths) -> Bools:
    """Where that is not the user's own choice, or no failure could speak against it."""
    few = coded.batch.n < (1 if coded.candidates.listed else 2)
    return few & (coded.batch.extent.running > 0) & (not coded.pooling)


def of_fit(coded: BatchLengths) -> dict[str, Bools]:
    return {
        MISFIT: misfits(coded),
        UNCHECKED: np.full(
            len(coded.groups),
            coded.batch.has_exact and not coded.batch.has_values and coded.single_numbers,
        ),
        NO_SHAPE: shape_assumed(coded),
    }


def nats_left(coded: BatchLengths) -> Floats:
    """NaN where there is no fit, or no values to measure it on."""
    return np.where(coded.has_fit & coded.measurable, coded.unexplained().nats, np.nan)


def joined(doubts: dict[str, Bools]) -> Column:
    """For each group, those that apply to it as one text, or None."""
    codes = sum(where << bit for bit, where in enumerate(doubts.values()))
    texts = [
        "; ".join(text for bit, text in enumerate(doubts) if code >> bit & 1) or None
        for code in range(1 << len(doubts))
    ]
    column: Column = np.array(texts, dtype=object)[codes]
    return column


def data_ends(coded: BatchLengths) -> Floats:
    """The least and the greatest value or age that any row reaches, of shape (2, groups)."""
    batch = coded.batch
    lowest, greatest = batch.extent.lowest, batch.greatest_lower()
    for rows in (batch.rest.below, batch.rest.between):
        if rows:
            greatest = np.maximum(greatest, rows.values.reshape(-1, len(lowest)).max(0))
    return np.where(batch.n + batch.extent.running > 0, [lowest, greatest], np.nan)
