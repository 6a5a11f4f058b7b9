"""Letting richer families compete, in the groups where the usual ones leave room."""

import numpy as np

from codelength.data.clusters import Clustering
from codelength.data.support import REAL
from codelength.families.base.catalogue import resolve
from codelength.numerics.arrays import Bools, anywhere
from codelength.selection import richer
from codelength.selection.lengths import BatchLengths

# A family that BIC puts this many nats behind is not worth a length.
_HOPELESS = 10.0
# About one true family's sample in a hundred comes this near to leaving room.
_NEARLY = 3.5
_CLEAR_LEAD = 4.0


def widen(coded: BatchLengths) -> None:
    """Mixtures take more components while one leads, or while there is still room."""
    if not anywhere(room := _room(coded)):
        return
    rows, unexplained, lifetimes = np.flatnonzero(room), coded.unexplained(), coded.data.lifetimes
    entrants = richer.entrants(coded.continuous, unexplained.exact(rows), rows, lifetimes)
    for size in range(2, richer.MOST_POPULATIONS + 1):
        before = coded.lengths.min(0)
        _challenge(coded, entrants)
        improved = coded.lengths.min(0) < before
        unexplained.measure(coded.best_laws(np.flatnonzero(improved)))
        has_parts = np.array([family.two_part for family in coded.families])[
            coded.lengths.argmin(0)
        ]
        rows = np.flatnonzero(room & (unexplained.leaves_room() | (improved & has_parts)))
        entrants = richer.mixtures(size + 1, coded.continuous, rows, lifetimes)


def widen_if_incomplete(coded: BatchLengths) -> None:
    """For prediction. From exact values, the flexible code follows what a richer family would."""
    if not coded.batch.complete:
        widen(coded)
    if coded.batch.running:
        _assume_shapes(coded)


def _assume_shapes(coded: BatchLengths) -> None:
    """Too few failures to fit a shape are no evidence that the rate is constant."""
    has_shape = [family.dimension > 1 for family in coded.families]
    rows = np.flatnonzero(coded.has_fit & np.isinf(coded.lengths[has_shape]).all(0))
    for family in map(resolve, richer.ASSUMED_SHAPES) if len(rows) else ():
        if coded.candidates.admits(family) and (fit := coded.fitted(family, rows)):
            coded.add(fit)


def _room(coded: BatchLengths) -> Bools:
    """The tree takes many values to show two modes, so a near miss gets a quick split in two."""
    unexplained, batch = coded.unexplained(), coded.batch
    if not anywhere(nearly := unexplained.leaves_room(_NEARLY)):
        return nearly
    room = unexplained.leaves_room()
    rows = np.flatnonzero(nearly & ~room)
    if len(rows) and batch.complete:
        split = Clustering(batch.take(rows).events, REAL).into(2, rounds=2)
        room[rows] = split.length + _CLEAR_LEAD < coded.lengths[:, rows].min(0)
    return room


def _challenge(coded: BatchLengths, entrants: richer.Entrants) -> None:
    """A fit costs far less than a length, so only those that come near the best get one."""
    fits, shortest = [], coded.lengths.min(0)
    for family, rows in entrants:
        # Where it is one of the usual families, it keeps its place.
        usual = coded.signed & (family in coded.usual)
        if coded.candidates.admits(family) and (
            fit := coded.fitted(family, np.union1d(rows, np.flatnonzero(usual)))
        ):
            likely = family.dimension / 2 * np.log(fit.batch.n + 1) - fit.estimate.log_likelihood
            fits.append((fit, likely, usual[fit.rows]))
            shortest[fit.rows] = np.minimum(shortest[fit.rows], likely + 2 * family.dimension)
    for fit, likely, kept in fits:
        if anywhere(hopeful := kept | (likely < shortest[fit.rows] + _HOPELESS)):
            coded.add(fit.take(np.flatnonzero(hopeful)))
