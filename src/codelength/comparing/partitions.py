"""How probable each way of sorting the groups into clusters is, under one family."""

from functools import cache
from typing import NamedTuple

import numpy as np

from codelength.comparing.grid import Grid
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.deferred import special
from codelength.numerics.special import log_sum_exp
from codelength.pooling.levels import Populations

MOST_EXACT = 8
# With less, groups of a few equal values are called different over 5% of the time.
SAME, _ONE_MORE = 0.85, 0.1
_FIRST_CLUSTERS, _ROUNDS = 40, 4


class Hypotheses(NamedTuple):
    """The log of prior times likelihood of each. The first is that all groups are alike."""

    log_joint: Floats
    clusters: list[Ints | None]
    """Each group's cluster; None for levels that vary with no clusters."""
    own_shapes: list[bool]


def _log_prior(sizes: Ints) -> float:
    """Each further cluster is less likely. Given their number, each list of sizes is as likely."""
    count, groups = len(sizes), int(sizes.sum())
    if count == 1:
        return float(np.log(SAME))
    ways = (
        special.gammaln(groups + 1) - special.gammaln(sizes + 1).sum() - special.gammaln(count + 1)
    )
    lists = special.gammaln(groups) - special.gammaln(count) - special.gammaln(groups - count + 1)
    first = (1 - SAME) * (1 - _ONE_MORE) / (1 - _ONE_MORE ** (groups - 1))
    return float(np.log(first) + (count - 2) * np.log(_ONE_MORE) - ways - lists)


@cache
def _every_partition(groups: int) -> tuple[Ints, Ints, Floats]:
    """Each group's cluster; each cluster's members as bits; and the log priors."""
    found: list[tuple[int, ...]] = [(0,)]
    for _ in range(groups - 1):
        found = [(*each, cluster) for each in found for cluster in range(max(each) + 2)]
    clusters = np.array(found)
    members = ((clusters[:, None] == np.arange(groups)[:, None]) << np.arange(groups)).sum(2)
    return clusters, members, np.array([_log_prior(np.bincount(each)) for each in clusters])


def every_partition(grid: Grid) -> Hypotheses:
    size, (spreads, log_weights) = grid.rows.size, grid.spreads()
    clusters, members, log_priors = _every_partition(size)
    subsets = (np.arange(1 << size)[:, None] >> np.arange(size)) & 1
    at_spread = np.array(
        [log_sum_exp(subsets @ grid.table(each) + grid.log_prior, 1) for each in spreads]
    )
    at_spread[:, 0] = 0.0
    shared = log_sum_exp(at_spread[:, members].sum(2) + log_weights[:, None], 0) + log_priors
    if not grid.model.free_spread:
        return Hypotheses(shared, list(clusters), [False] * len(clusters))
    alone = np.append(0.0, log_sum_exp(at_spread[:, 1:] + log_weights[:, None], 0))
    own = alone[members].sum(1) + log_priors
    log_joint = np.concatenate([shared[:1], shared[1:] - np.log(2), own[1:] - np.log(2)])
    return Hypotheses(
        log_joint, [*clusters, *clusters[1:]], [False] * len(shared) + [True] * len(own[1:])
    )


def _summed(table: Floats, clusters: Ints) -> Floats:
    sums: Floats = (clusters == np.arange(clusters.max() + 1)[:, None]) @ table
    return sums


def _reassigned(table: Floats, clusters: Ints) -> Ints:
    """Each group moves to the cluster that describes it best, allowing for the cluster's size."""
    for _ in range(_ROUNDS):
        moved = (
            table[:, _summed(table, clusters).argmax(1)] + np.log(np.bincount(clusters))
        ).argmax(1)
        clusters = np.unique(moved, return_inverse=True)[1]
    return clusters


def _varying(grid: Grid, table: Floats) -> float:
    """The log-likelihood of levels from a logistic population, whose centre and sd are unknown."""
    best, errors, top = grid.population.best, grid.population.errors, table.max(1, keepdims=True)
    scores = np.linspace(-3.5, 3.5, 11)
    centres = best.centre[0] + errors.centre[0] * scores
    log_sds = best.log_sd[0] + np.minimum(errors.log_sd[0], 1.0) * scores
    given = Populations(centres[:, None, None], log_sds[:, None], best.log_spread)
    weights = special.softmax(given.log_density(grid.levels) + grid.log_widths, -1)
    heights = np.log(weights @ np.exp(table - top).T).sum(-1) + top.sum()
    priors = np.interp(centres, grid.levels, grid.log_prior - grid.log_widths)[:, None]
    priors = (
        priors
        + grid.population.log_sd_prior(log_sds)
        + np.log(np.diff(centres)[0] * np.diff(log_sds)[0])
    )
    return float(log_sum_exp((heights + priors).ravel(), 0))


def searched_partitions(grid: Grid) -> Hypotheses:
    """Groups are sorted by level and cut into runs. Neighbouring runs then merge, best first."""
    population, size = grid.population, grid.rows.size
    log_spread = population.best.log_spread[0]
    table, over_spread = grid.table(log_spread[0]), 0.0
    if grid.model.free_spread:
        width = np.sqrt(2 * np.pi) * population.errors.log_spread[0, 0]
        over_spread = float(grid.log_spread_prior(log_spread)[0] + np.log(width))

    def alone(sums: Floats) -> Floats:
        return log_sum_exp(sums + grid.log_prior, 1)

    runs = grid.modes.argsort().argsort() * min(size, _FIRST_CLUSTERS) // size
    sums, found = _summed(table, runs), list[Ints]()
    while len(sums) > 1:
        found.append(_reassigned(table, runs))
        each = alone(sums)
        at = int((alone(sums[1:] + sums[:-1]) - each[1:] - each[:-1]).argmax())
        sums[at] += sums[at + 1]
        sums, runs = np.delete(sums, at + 1, 0), runs - (runs > at)
    found = [runs, *{each.tobytes(): each for each in found if each.any()}.values()]
    searched = [
        alone(_summed(table, each)).sum() + _log_prior(np.bincount(each)) + over_spread
        for each in found
    ]
    others = np.array([_varying(grid, table) + over_spread, grid.log_apart]) + np.log(1 - SAME)
    log_joint = np.append(searched, others)
    log_joint[1:] -= np.log(3)
    return Hypotheses(
        log_joint, [*found, None, np.arange(size)], [False] * (len(found) + 1) + [True]
    )
