"""From the families' lengths to one predictive distribution for each group."""

from typing import NamedTuple

import numpy as np

from codelength.codes import CNML
from codelength.data.batch import Batch
from codelength.distributions.compound import AtLeastZero, Blend, Remaining, Rounded, Share
from codelength.distributions.law import Law
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Family
from codelength.inference.fit import BatchFit
from codelength.inference.flexible.constants import LEARNED, Constants
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.prediction import flexible
from codelength.selection.lengths import CLOSE, BatchLengths

# A family this improbable changes no figure, and its predictive is not worked out.
NEGLIGIBLE = 1e-14


class Part(NamedTuple):
    """The predictive of some groups, by their positions among all the groups."""

    groups: Ints
    law: Law


class ForSNML(CNML):
    """Weighs the families that predict by SNML. Unlike their SNML lengths, it ignores the order."""

    def obstacle(self, family: Family, batch: Batch) -> str | None:
        if not (
            isinstance(family, ExponentialFamily) and (family.order_free or family.predicts_by_snml)
        ):
            return "its SNML predictive has no closed form"
        if not batch.complete:
            return "SNML is defined only for exact values"
        return None


def _as_counts(coded: BatchLengths, shares: Floats, plugin: bool) -> tuple[Bools, Bools]:
    """Which families are of counts, and in which groups the prediction is.

    It is where one of them wins or, among whole numbers that were read as cells, comes close.
    """
    discrete = np.array([family.support.discrete for family in coded.families])
    best_count = shares[discrete].max(0, initial=0.0)
    close = CLOSE if coded.rounding and not plugin else 1.0
    return discrete, (best_count > 0) & (best_count >= close * shares.max(0))


def mixing_weights(coded: BatchLengths, plugin: bool) -> Floats:
    """Of shape (families, groups): the winner alone, or all the families that can be mixed."""
    shares = coded.probabilities()
    discrete, counts = _as_counts(coded, shares, plugin)
    if plugin:
        shares = np.ceil(shares) * (np.arange(len(shares))[:, None] == coded.lengths.argmin(0))
    # A continuous family that has coded the cells of whole numbers can predict them too.
    mixed = (discrete[:, None] == counts) | (counts & bool(coded.rounding))
    shares = np.where(mixed & (shares > NEGLIGIBLE), shares, 0.0)
    totals: Floats = np.maximum(shares.sum(0), NEGLIGIBLE)
    return shares / totals


def parts(
    coded: BatchLengths, method: str, constants: Constants = LEARNED, families_only: bool = False
) -> list[Part]:
    """Counts, lifetimes and signed values each get a part, since their supports differ."""
    weights = mixing_weights(coded, method == "plugin")
    counts = np.array([family.support.discrete for family in coded.families]) @ weights > 0
    signed = coded.batch.extent.lowest < 0
    kinds = np.where(weights.any(0), 2 * counts + signed, -1)
    free = flexible.flexible_weights(coded, method, constants) * (not families_only)
    if coded.batch.complete:
        weights = np.where(weights * (1 - free) > NEGLIGIBLE, weights * (1 - free), 0.0)
    found = []
    for kind in sorted(set(kinds.tolist()) - {-1}):
        rows = np.flatnonzero(kinds == kind)
        shares = _family_shares(coded, rows, weights[:, rows], method, kind)
        own = np.flatnonzero(free[rows])
        if len(own) and coded.batch.complete:
            law = flexible.of_complete(coded, rows[own], kind > 1, constants)
            shares.append(Share(law, own, free[rows[own]]))
        elif len(own):
            families, places = _blended(shares, len(rows)), np.arange(len(rows))
            law = flexible.of_incomplete(coded, rows, families)
            shares = [Share(families, places, 1 - free[rows]), Share(law, places, free[rows])]
        law = _blended(shares, len(rows))
        if flexible.applies(coded, method):
            law = flexible.as_recorded(coded, rows, law)
        found.append(Part(coded.groups[rows], law))
    return found


def _blended(shares: list[Share], size: int) -> Law:
    return shares[0].law if len(shares) == 1 else Blend(shares, size)


def _family_shares(
    coded: BatchLengths, rows: Ints, weights: Floats, method: str, kind: int
) -> list[Share]:
    # Else most small positive samples get a negative lower limit from the normal.
    cut_at_zero = not (method == "plugin" or coded.candidates.listed)
    shares = []
    for family, weight in zip(coded.families, weights, strict=True):
        if not np.count_nonzero(weight):
            continue
        fit, places = coded.fits[family.name], np.flatnonzero(weight)
        law = law_of(fit.take(fit.rows.searchsorted(rows[places])), method)
        rounds = kind > 1 and not law.support.discrete
        if (rounds or (cut_at_zero and kind == 0)) and law.support.low < 0:
            law = Remaining(law, np.zeros(1))
        elif kind == 0 and coded.data.lifetimes and law.support.low < 0:
            law = AtLeastZero(law)
        shares.append(Share(Rounded(law) if rounds else law, places, weight[places]))
    return shares


def law_of(fit: BatchFit, method: str) -> Law:
    if method == "snml":
        assert isinstance(fit.family, ExponentialFamily)
        return fit.family.snml_predictive(fit.batch, fit.estimate)
    return fit.estimate.law if method == "plugin" else fit.predictive()
