"""The search under one model: its changes, in turn with its shared parameter and its outliers."""

import math
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Ints
from codelength.segmentation.encoding import AnyEncoding
from codelength.segmentation.problem import NONE, Problem, Settings
from codelength.segmentation.proof import Cut, next_price
from codelength.segmentation.search import Progress
from codelength.series.ranks import lone_shift

# These say where the alternation starts and when it gives up, and are no part of any code.
_MOST_ROUNDS = 8
# Shared parameters start from short blocks, which few changes can fall in.
_MOST_BLOCKS = 30_000
# The first penalty suits segments this short, so that many close changes are not overlooked.
_FIRST_SPACING = 100
# Where nothing rests on it, the first pass is the one that the proof makes best use of.
_PROOF_SPACING = 500


class Solution(NamedTuple):
    problem: Problem
    cut: Cut
    length: float
    rebate: float = 0.0
    """The nats saved by leaving the place of a lone change open."""

    @classmethod
    def of(cls, problem: Problem, cut: Cut) -> "Solution":
        return cls(problem, cut, problem.length(cut))

    @classmethod
    def at(cls, problem: Problem, edges: Ints) -> "Solution":
        """With these segments, and the shared parameter that suits them."""
        stats = problem.search.survey(edges)[0]
        problem = problem.sharing(problem.shared_for(edges, stats))
        return cls.of(problem, Cut(edges, float(problem.search.price(stats).sum())))

    def unchanged(self) -> "Solution":
        return Solution.at(self.problem, self.cut.edges[[0, -1]]) if self.cut.changes else self


def _first_problem(encoding: AnyEncoding, settings: Settings, outliers: Ints) -> Problem:
    problem = Problem(encoding, settings, None, outliers)
    if not encoding.model.shared:
        return problem
    n = problem.search.n
    block = max(2 * encoding.model.coefficients + 1, min(n // _MOST_BLOCKS, 24))
    edges = np.append(np.arange(0, max(n - block, 0) + 1, block), n)
    return problem.sharing(problem.shared_for(edges, problem.search.survey(edges)[0]))


def settle(
    encoding: AnyEncoding,
    settings: Settings,
    progress: Progress | None,
    record: float | None = None,
    outliers: Ints = NONE,
) -> Solution:
    """A short solution, not yet proved the shortest. It gives up if far behind the `record`."""
    problem, model = _first_problem(encoding, settings, outliers), encoding.model
    fixed, places = settings.penalty, problem.search.n - 1
    # Only the code length can weigh an outlier, and ranks have none.
    spikes = fixed is None and not (model.ranked or model.power_law)
    proof_follows = record is None and not problem.shared
    spacing = _PROOF_SPACING if proof_follows else _FIRST_SPACING
    price = float(next_price(places, places / spacing)) if fixed is None else fixed
    best, previous, edges = None, math.inf, NONE
    for _ in range(_MOST_ROUNDS):
        cut = problem.search.at_penalty(price, progress, proof_follows=proof_follows and spikes)
        if record is not None:
            problem.search.release()
        solution = Solution.of(problem, cut)
        if not (spikes or problem.shared or record is not None):
            return solution
        stats, savings = problem.search.survey(cut.edges, spikes)
        outliers = problem.outliers_for(cut.edges, stats, savings) if spikes else outliers
        del savings
        shared = problem.shared_for(cut.edges, stats)
        # Only the penalty is then left to settle, and the proof does that.
        is_steady = (
            record == math.inf
            and places > _MOST_BLOCKS
            and math.isclose(shared or 1, problem.shared or 1, rel_tol=0.01)
        )
        if shared != problem.shared:
            problem = problem.sharing(shared)
            solution = Solution.of(
                problem, Cut(cut.edges, float(problem.search.price(stats).sum()))
            )
        best = solution if best is None or solution.length <= best.length else best
        gain, previous = previous - solution.length, solution.length
        if len(outliers) == len(problem.outliers) and (outliers == problem.outliers).all():
            if proof_follows or is_steady or not cut.changes or np.array_equal(edges, cut.edges):
                break
        else:
            problem = _first_problem(encoding, settings, outliers)
        # With very many changes the last few never stop moving, and no longer matter.
        if abs(gain) < 1e-3 * cut.changes or (gain < 0 and not problem.shared):
            break
        if record is not None and best.length - record > 4 * abs(gain):
            break
        edges = cut.edges
        price = float(next_price(places, cut.changes)) if fixed is None else fixed
    assert best is not None
    if best.cut.changes and best.problem.shared and record is None:
        # Many changes and a small spread can support each other, though none at all is shorter.
        best = min(best, best.unchanged(), key=lambda each: each.length)
    return _or_lone_shift(best)


def _or_lone_shift(solution: Solution) -> Solution:
    """The level of the ranks has a second code, for one change at a place that is left open."""
    problem = solution.problem
    model, search = problem.encoding.model, problem.search
    if not (model.ranked and model.shared_sd and model.coefficients == 1 and search.coded):
        return solution
    if search.n < 2 * search.min_size:
        return solution
    place, saved = lone_shift(problem.values, search.min_size)
    length = solution.unchanged().length - saved
    if length >= solution.length:
        return solution
    stated = Solution.at(problem, np.array([0, place, search.n]))
    return stated._replace(length=length, rebate=stated.length - length)


def proved(solution: Solution, progress: Progress | None) -> Solution:
    """The exact optimum, given the shared parameter and the outliers."""
    problem, penalty = solution.problem, solution.problem.settings.penalty
    if penalty is not None:
        return Solution.of(problem, problem.search.at_penalty(penalty, progress))
    exact = Solution.of(problem, problem.search.shortest(progress))
    return exact if exact.length <= solution.length + 1e-6 else solution
