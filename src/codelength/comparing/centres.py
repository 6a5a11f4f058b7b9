"""Each group's median, or its mean if it is of counts, with the doubt in it."""

from typing import NamedTuple

import numpy as np

from codelength.inference.linked.model import Linked
from codelength.inference.linked.rows import OwnedRows
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.deferred import special
from codelength.numerics.importance import even_shares
from codelength.regression.blocks import Block, InMemory
from codelength.regression.coefficients import unbounded
from codelength.regression.design import Design
from codelength.regression.fits import Fitter
from codelength.regression.terms import Term

# The shared shape is learned from no more groups than this.
MOST_TOGETHER = 30


class Centres(NamedTuple):
    estimates: Floats
    draws: Floats
    """From their joint posterior, of shape (points, groups)."""


def centres_of(
    model: Linked, rows: OwnedRows, groups: Ints, wanted: Ints, stream: int = 0
) -> Centres | None:
    """Of one or two `wanted` places among these groups, which are regressed on their labels."""
    kinds, places = [], list[Ints]()
    for kind in rows.take(groups).kinds:
        first = sum(map(len, places))
        kinds.append(kind.where(slice(None), first + np.arange(len(kind.owners))))
        places.append(kind.owners)
    coding = np.eye(len(groups))
    coding[0], matrix_of = 1.0, np.concatenate(places)
    own = OwnedRows(kinds, len(matrix_of))
    terms = [Term("group", "", tuple(range(len(groups))))] * (len(groups) > 1)
    design = Design(
        terms, np.append(-1, 0 * groups[1:]), np.zeros(len(groups)), np.ones(len(groups))
    )
    block = Block(own, own, coding[:, matrix_of])
    fitter = Fitter(InMemory([block]), block, design, own.failures.sum())
    if not (fitter.failures and (fit := fitter.fit(model, (0,) * len(terms)))):
        return None
    along, posterior = coding[:, wanted], fit.posterior
    shares = even_shares(4)[2 * stream :]
    nodes = np.cumsum(posterior.weights[:-1]).searchsorted(shares[0])
    roots = np.linalg.cholesky(along.T @ posterior.covariances @ along)[nodes]
    moves = (roots @ special.ndtri(shares[1 : 1 + len(wanted)]).T[..., None])[..., 0]
    levels = (posterior.means.coefficients @ along)[nodes] + moves
    best, mode = (each.point.coefficients[0] @ along for each in (fit.best, posterior.mode))
    return Centres(
        model.centre(np.where(unbounded(fit, along), mode, best), fit.best.point.log_spread[0]),
        model.centre(levels, posterior.means.log_spread[nodes]),
    )
