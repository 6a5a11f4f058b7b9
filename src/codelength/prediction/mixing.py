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
from codelength.numerics.arrays import Bools, Floats, Ints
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


def parts(coded: BatchLengths, method: str) -> list[Part]:
    """Counts, lifetimes and signed values each get a part, since their supports differ."""
    plugin = method == "plugin"
    weights = mixing_weights(coded, plugin)
    counts = np.array([family.support.discrete for family in coded.families]) @ weights > 0
    signed = coded.batch.extent.lowest < 0
    kinds = np.where(weights.any(0), 2 * counts + signed, -1)
    # Else most small positive samples get a negative lower limit from the normal.
    cut_at_zero = not (plugin or coded.candidates.listed)
    found = []
    for kind in sorted(set(kinds.tolist()) - {-1}):
        member = kinds == kind
        places, shares = np.cumsum(member) - 1, []
        for family, weight in zip(coded.families, weights * member, strict=True):
            if np.count_nonzero(weight):
                fit = coded.fits[family.name]
                fit = fit.take(np.flatnonzero(weight[fit.rows]))
                law = law_of(fit, method)
                rounds = kind > 1 and not law.support.discrete
                if (rounds or (cut_at_zero and kind == 0)) and law.support.low < 0:
                    law = Remaining(law, np.zeros(1))
                elif kind == 0 and coded.data.lifetimes and law.support.low < 0:
                    law = AtLeastZero(law)
                shares.append(
                    Share(Rounded(law) if rounds else law, places[fit.rows], weight[fit.rows])
                )
        law = shares[0].law if len(shares) == 1 else Blend(shares, int(places[-1]) + 1)
        found.append(Part(coded.groups[member], law))
    return found


def law_of(fit: BatchFit, method: str) -> Law:
    if method == "snml":
        assert isinstance(fit.family, ExponentialFamily)
        return fit.family.snml_predictive(fit.batch, fit.estimate)
    return fit.estimate.law if method == "plugin" else fit.predictive()
