"""How many nats the flexible code saves on a fitted distribution."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from codelength.data.distinct import Distinct, cumulative_knots, heaviest_stand_in
from codelength.data.incomplete import Cells, Incomplete
from codelength.data.points import Points
from codelength.distributions.law import Law
from codelength.inference.flexible import tree, urn
from codelength.inference.flexible.follow_up import FollowUp
from codelength.numerics.arrays import Bools, Floats, Ints, anywhere, totals_at
from codelength.numerics.interpolation import interpolate
from codelength.numerics.sketch import count_error


class Saving(NamedTuple):
    """For each group. Either is negative where the distribution's own code is shorter."""

    shape: Floats
    """By the tree."""
    ties: Floats
    """By the urn."""


def _by_tree(n: Floats, counted: Callable[[Floats, Ints | slice], Floats]) -> Floats:
    depths, saved = tree.depth_for(n), np.empty(len(n))
    found = set(depths.tolist())
    for depth in found:
        groups = np.flatnonzero(depths == depth) if len(found) > 1 else slice(None)
        saved[groups] = tree.nats_saved(counted(tree.edges_at(depth), groups), depth)
    return saved


def of_untied(shares: Points) -> Floats:
    """The tree's saving on the cumulative shares of values that need no cells or sorting."""

    def counted(edges: Floats, groups: Ints | slice) -> Floats:
        leaves = edges[1:-1, 0].searchsorted(shares.values[:, groups]) + 1
        size = leaves.shape[1]
        places, weights = leaves * size + np.arange(size), shares.frequencies()[:, groups]
        counts = totals_at(places.ravel(), weights.ravel(), len(edges) * size)
        return counts.reshape(-1, size).cumsum(0)

    return _by_tree(shares.n, counted)


def _of_shares(lower: Floats, upper: Floats, counts: Floats, sketched: Bools) -> Floats:
    """Of rows in order, each spread evenly between two cumulative shares."""
    (knots, through), n = cumulative_knots(lower, upper, counts, sketched), counts.sum(0)
    heaviest = heaviest_stand_in(counts) if anywhere(sketched) else 0 * n

    def counted(edges: Floats, groups: Ints | slice) -> Floats:
        found, size = interpolate(edges, knots[:, groups], through[:, groups]), n[groups]
        if anywhere(sketched[groups]):
            # The law has the benefit of any doubt in a sketch's counts.
            slack = count_error(size, found / size, heaviest[groups]) * sketched[groups]
            found = np.clip(edges * size, found - slack, found + slack)
        found[0], found[-1] = 0.0, size
        return np.maximum.accumulate(found)

    return _by_tree(np.rint(n), counted)


def of_complete(data: Distinct, law: Law, gaps: bool) -> Saving:
    """With `gaps`, the values are those between rounded times."""
    width = np.maximum(data.width, 1.0) if law.support.discrete else data.width
    if anywhere(width > 0):
        ends, chances = Cells(Points(data.values, data.counts), width, gaps).ends()
        lower, upper = np.tensordot(law.beyond(ends, False), chances, (1, 0))
    else:
        lower = upper = law.beyond(data.values, False)
    shape = _of_shares(lower, upper, data.counts, data.sketched)
    if not anywhere(data.width > 0):
        return Saving(shape, np.full_like(shape, -np.inf))
    return Saving(shape, urn.copying(data, upper - lower)[0])


def of_incomplete(exact: Distinct | None, rest: Incomplete, law: Law) -> Floats:
    """The saving on the hazard, where some rows are censored or entered late."""
    follow_up = FollowUp(exact, rest, law)
    failures = follow_up.on_test()
    lower, upper = failures.values
    by_tree = _of_shares(lower, upper, failures.frequencies(), follow_up.sketched)
    if follow_up.has_intervals:
        by_tree = np.where(
            follow_up.sketched, by_tree, np.fmax(by_tree, follow_up.saved_by_steps())
        )
    by_ends = _by_ends(np.array([1 - lower[0], upper[-1]]), failures.n)
    return np.maximum(by_tree, np.where(follow_up.sketched | (by_ends == 0), -np.inf, by_ends))


def _by_ends(reached: Floats, n: Floats) -> Floats:
    """The saving from stating that failures begin late or stop early, which takes few to show."""
    others = np.maximum(n - 1, 1.0)
    saved: Floats = np.maximum(
        -others * np.log(np.maximum(reached, 0.5 / n)) - np.log(2 * others), 0.0
    ).sum(0)
    return saved
