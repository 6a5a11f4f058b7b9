"""Drop the changes that are smaller than a user cares about."""

import numpy as np

from codelength.segmentation.levels import Levels
from codelength.segmentation.settling import Solution


def pruned(solution: Solution) -> Solution:
    """The smallest go first, so that small steps in one direction can add up to one that stays."""
    problem, edges = solution.problem, solution.cut.edges
    least = problem.encoding.series.least_change
    while least and len(edges) > 2:
        levels = Levels(problem, edges)
        shortfall = levels.sizes() / np.maximum(least.at(levels.before), 1e-300)
        beside = np.concatenate([[np.inf], shortfall, [np.inf]])
        dropped = (shortfall < 1) & (shortfall <= beside[:-2]) & (shortfall <= beside[2:])
        # Of equal neighbours, only every second one.
        dropped[1:] &= ~(dropped[:-1] & (np.arange(len(dropped) - 1) % 2 == 0))
        if not (least.size and dropped.any()):
            break
        edges = np.delete(edges, np.flatnonzero(dropped) + 1)
    return solution if edges is solution.cut.edges else Solution.at(problem, edges)
