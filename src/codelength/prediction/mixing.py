"""From a contest to one predictive distribution for each group."""

from typing import NamedTuple

import numpy as np

from codelength.codes import CNML
from codelength.data.batch import Batch
from codelength.distributions.compound import Blend, Remaining, Share
from codelength.distributions.law import Law
from codelength.families.base.family import Family
from codelength.numerics.arrays import Floats, Ints
from codelength.selection.lengths import BatchLengths, Entry

# A family this improbable changes no figure, and its predictive is not worked out.
NEGLIGIBLE = 1e-14


class Part(NamedTuple):
    """The predictive of some groups, by their positions among all the groups."""

    groups: Ints
    law: Law


class ForSNML(CNML):
    """Weighs the families that predict by SNML. Unlike their SNML lengths, it ignores the order."""

    def obstacle(self, family: Family, batch: Batch) -> str | None:
        if not (family.order_free or family.predicts_by_snml):
            return "its SNML predictive has no closed form"
        if batch.running is not None:
            return "SNML is not defined while units are still running"
        return None


def mixing_weights(coded: BatchLengths, plugin: bool) -> Floats:
    """Of shape (families, groups): the winner alone, or all the families of its kind."""
    shares, winners = coded.probabilities(), coded.lengths.argmin(0)
    if plugin:
        shares = np.ceil(shares) * (np.arange(len(shares))[:, None] == winners)
    discrete = np.array([family.support.discrete for family in coded.families])
    shares = np.where((discrete[:, None] == discrete[winners]) & (shares > NEGLIGIBLE), shares, 0.0)
    return shares / np.maximum(shares.sum(0), NEGLIGIBLE)


def parts(coded: BatchLengths, method: str) -> list[Part]:
    """Counts, lifetimes and signed values each get a part, since their supports differ."""
    plugin = method == "plugin"
    weights = mixing_weights(coded, plugin)
    discrete = np.array([family.support.discrete for family in coded.families]) @ weights > 0
    signed = coded.batch.extent.lowest < 0
    kinds = np.where(weights.any(0), 2 * discrete + signed, -1)
    found = []
    for kind in sorted(set(kinds.tolist()) - {-1}):
        member = kinds == kind
        places, shares = np.cumsum(member) - 1, []
        # Else most small positive samples get a negative lower limit from the normal.
        cut_at_zero = kind == 0 and not (plugin or coded.candidates.listed)
        for family, weight in zip(coded.families, weights * member, strict=True):
            if np.count_nonzero(weight):
                entry = coded.entries[family.name]
                entry = entry.take(np.flatnonzero(weight[entry.rows]))
                law = law_of(entry, method)
                if cut_at_zero and law.support.low < 0:
                    law = Remaining(law, np.zeros(1))
                shares.append(Share(law, places[entry.rows], weight[entry.rows]))
        law = shares[0].law if len(shares) == 1 else Blend(shares, int(places[-1]) + 1)
        found.append(Part(coded.groups[member], law))
    return found


def law_of(entry: Entry, method: str) -> Law:
    family, _, batch, estimate = entry
    if method == "universal":
        return family.model(batch).predictive(batch, estimate)
    return estimate.law if method == "plugin" else family.snml_predictive(batch, estimate)
