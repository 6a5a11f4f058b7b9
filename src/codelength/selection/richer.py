"""The families that join the usual ones in the groups where those leave nats unexplained."""

from collections.abc import Iterator

import numpy as np

from codelength.data.batch import Batch
from codelength.data.clusters import Clustering
from codelength.data.distinct import Distinct, are_real
from codelength.families.base.catalogue import defective, mixture, resolve, spike
from codelength.families.base.family import Family
from codelength.numerics.arrays import Ints
from codelength.numerics.interpolation import rows_at

SINGLE = (
    "log_logistic",
    "gumbel",
    "logistic",
    "generalized_pareto",
    "shifted_lognormal",
    "shifted_gamma",
    "shifted_weibull",
    "student_t",
    "gev",
)
BESIDE_A_SPIKE = ("lognormal", "gamma", "normal", "poisson", "negative_binomial")
DEFECTIVE = ("weibull", "lognormal")
# Early failures, wear, and fast wear-out, for data that cannot show a shape of its own.
ASSUMED_SHAPES = ("weibull(shape=0.5)", "weibull(shape=2)", "weibull(shape=4)")
MOST_POPULATIONS = 4
_NEAR = 5

Entrants = Iterator[tuple[Family, Ints]]
"""Each family, with the rows that it is tried on."""


def entrants(batch: Batch, exact: Distinct | None, rows: Ints, lifetimes: bool) -> Entrants:
    """`batch` is as the continuous families see it."""
    if exact:
        yield from _spikes(exact, rows)
    if batch.running:
        yield from ((defective(name), rows) for name in DEFECTIVE)
    yield from mixtures(2, batch, rows, lifetimes)
    yield mixture("poisson", 2), rows
    yield from ((resolve(name), rows) for name in SINGLE)


def _spikes(exact: Distinct, rows: Ints) -> Entrants:
    """At zeros, and at an end value that is twice as common as any near it, as a heap is not."""
    last, inwards = np.count_nonzero(exact.counts, 0) - 1, np.arange(1 + _NEAR)[:, None]
    for side, places in (("at", np.minimum(inwards, last)), ("cap", np.maximum(last - inwards, 0))):
        ends, counts = rows_at(exact.values, places[0]), rows_at(exact.counts, places)
        stands_out = (counts[0] > 2 * counts[1:].max(0)) | ((ends == 0) & (counts[0] > 1))
        stands_out &= are_real(counts[0]) & (last > 1)
        for value in np.unique(ends[stands_out]).tolist():
            for base in map(resolve, BESIDE_A_SPIKE):
                if value >= base.support.low:
                    yield spike(base, **{side: value}), rows[stands_out & (ends == value)]


def mixtures(size: int, batch: Batch, rows: Ints, lifetimes: bool) -> Entrants:
    """Of this many components, where a rough message is shorter for them than for one fewer."""
    lowest = batch.extent.lowest[rows]
    positive = rows[(lowest > 0) | ((lowest >= 0) & (batch.rest.cells is not None))]
    for names, own in ((["normal"], rows), (["lognormal", "weibull"][: 1 + lifetimes], positive)):
        # The rough message takes every row for a value, so it cannot speak for other rows.
        if len(own) and not (size == 2 and any(batch.rest.plain)):
            support = resolve(names[0]).support
            clustering = Clustering(batch.take(own).failures(support), support)
            own = own[clustering.into(size).length < clustering.into(size - 1).length]
        yield from ((mixture(name, size), own) for name in names if len(own))
