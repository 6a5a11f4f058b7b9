"""Settle each model's shared parameter and outliers, and choose the shortest model."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Ints
from codelength.segmentation.encoding import AnyEncoding, encode
from codelength.segmentation.models import Model, by_ranks, candidates, model_named
from codelength.segmentation.problem import NONE, Problem, Settings
from codelength.segmentation.proof import Cut, next_price
from codelength.segmentation.search import Progress
from codelength.segmentation.seasons import Season, find_season
from codelength.series.values import Series

_MOST_ROUNDS = 8
# Shared parameters start from short blocks, which few changes can fall in.
_MOST_BLOCKS = 30_000
# The first penalty suits segments this short, so that many close changes are not overlooked.
_FIRST_SPACING = 50
# Where nothing rests on it, the first pass is the one that the proof makes best use of.
_PROOF_SPACING = 500
# Every model has its own chance of a false change, so one with changes must win by these nats.
_CHANGE_MARGIN = 1.5
# On a long series, the models are first compared on a few windows.
_WINDOWS, _WINDOW = 10, 2000
_LONG = 2 * _WINDOWS * _WINDOW
_SHORTLISTED = 2
# These are shortlisted regardless, since windows can miss a burst of noise or a slow trend.
_ALWAYS_SHORTLISTED = ("normal", "normal_trend_shared_sd")
# Runs of outliers come by chance once there are this many, and this many would be neighbours.
_MANY_SPIKES, _ADJACENT_SPIKES = 8, 0.3

# A solution's model, season, shared parameter, outliers, cuts by penalty, and own cut.
_Recipe = tuple[Model, Season | None, float | None, Ints, dict[float, Cut], Cut]


class Solution(NamedTuple):
    problem: Problem
    cut: Cut
    length: float

    @classmethod
    def of(cls, problem: Problem, cut: Cut) -> "Solution":
        return cls(problem, cut, problem.length(cut))


def _first_problem(encoding: AnyEncoding, settings: Settings, outliers: Ints) -> Problem:
    problem = Problem(encoding, settings, None, outliers)
    if not encoding.model.shared:
        return problem
    n = problem.search.n
    block = max(2 * encoding.model.coefficients + 1, min(n // _MOST_BLOCKS, 24))
    edges = np.append(np.arange(0, max(n - block, 0) + 1, block), n)
    return Problem(
        encoding, settings, problem.shared_for(edges, problem.search.survey(edges)[0]), outliers
    )


def _possible_saving(solution: Solution, shared: float | None, at_stake: float) -> float:
    """A generous guess at how much more rounds could save, given what the next one would alter."""
    problem = solution.problem
    moved = abs(math.log(shared / problem.shared)) if shared and problem.shared else 0.0
    if moved > 0.2:
        return math.inf
    changes = solution.cut.changes
    spurious = changes * math.log(problem.search.n / (changes + 1))
    return 5 + spurious + 2 * at_stake + problem.search.n * moved**2


def _rounds(
    problem: Problem, record: float | None, progress: Progress | None
) -> Iterator[Solution]:
    """Alternate between the changes and the rest, until nothing moves or `record` is too far.

    Without a record the model has no rivals.
    """
    settings, places = problem.settings, problem.search.n - 1
    fixed, spikes = settings.penalty, settings.penalty is None
    proof_follows = record is None and not problem.shared
    spacing = _PROOF_SPACING if proof_follows else _FIRST_SPACING
    price = float(next_price(places, places / spacing + 1)) if fixed is None else fixed
    edges = NONE
    for _ in range(_MOST_ROUNDS):
        cut = problem.search.at_penalty(price, progress, proof_follows=proof_follows and spikes)
        if record is not None:
            problem.search.release()
        yield (solution := Solution.of(problem, cut))
        if not (spikes or problem.shared):
            return
        stats, savings = problem.search.survey(cut.edges, spikes)
        outliers, at_stake = problem.outliers, 0.0
        if spikes:
            outliers, at_stake = problem.outliers_for(cut.edges, stats, savings)
        del savings
        shared = problem.shared_for(cut.edges, stats)
        if (
            record is not None
            and solution.length - _possible_saving(solution, shared, at_stake) > record
        ):
            return
        if fixed is None:
            price = float(next_price(places, cut.changes))
        same_outliers = np.array_equal(outliers, problem.outliers)
        if same_outliers and (proof_follows or not cut.changes or np.array_equal(edges, cut.edges)):
            if shared != problem.shared:
                problem = Problem(problem.encoding, settings, shared, outliers)
                cost = problem.search.price(problem.search.survey(cut.edges)[0]).sum()
                yield Solution.of(problem, Cut(cut.edges, float(cost)))
            return
        edges = cut.edges
        if not same_outliers:
            problem = _first_problem(problem.encoding, settings, outliers)
        elif shared != problem.shared:
            problem = Problem(problem.encoding, settings, shared, outliers)


def _unchanged(problem: Problem) -> Solution:
    """One segment, with the shared parameter that suits it."""
    cut, stats = problem.search.uncut()
    shared = problem.shared_for(cut.edges, stats)
    problem = Problem(problem.encoding, problem.settings, shared, problem.outliers)
    return Solution.of(problem, problem.search.uncut()[0])


def _settle(
    encoding: AnyEncoding,
    settings: Settings,
    outliers: Ints,
    progress: Progress | None,
    record: float | None = None,
) -> Solution:
    """A short solution, not yet proved the shortest. Only the code length can weigh an outlier."""
    best, previous = None, math.inf
    for solution in _rounds(_first_problem(encoding, settings, outliers), record, progress):
        if best is None or solution.length <= best.length:
            best = solution
        # With very many changes the last few never stop moving, and no longer matter.
        if abs(solution.length - previous) < 1e-3 * solution.cut.changes:
            break
        # Each round starts from the last, so with only outliers to settle, a worse one is the end.
        if solution.length > previous and not solution.problem.shared:
            break
        # A long series cannot afford to see out a model that is closing on the record so slowly.
        behind = 0.0 if record is None or len(encoding.series) <= _LONG else best.length - record
        if behind > 4 * abs(previous - solution.length):
            break
        previous = solution.length
    assert best is not None
    if best.problem.shared and best.cut.changes:
        # Many changes and a small spread can support each other, though none at all is shorter.
        best = min(best, _unchanged(best.problem), key=lambda each: each.length)
    return best


def _proved(solution: Solution, progress: Progress | None) -> Solution:
    problem, penalty = solution.problem, solution.problem.settings.penalty
    if penalty is None:
        return Solution.of(problem, problem.search.shortest(progress))
    return Solution.of(problem, problem.search.at_penalty(penalty, progress))


def _adjusted_length(solution: Solution) -> float:
    """A trend pays as a change's place does, or a modest step would pass for a steady drift."""
    encoding = solution.problem.encoding
    trend = encoding.model.trend
    moves = trend or solution.cut.changes > 0
    return solution.length + _CHANGE_MARGIN * moves + trend * math.log(len(encoding.series))


def _compared(
    encodings: Iterable[AnyEncoding], settings: Settings, progress: Progress | None
) -> Iterator[Solution]:
    """Each model starts from the outliers of the best so far."""
    record, outliers = math.inf, NONE
    for encoding in encodings:
        solution = _settle(encoding, settings, outliers, progress, record)
        if len(outliers) and (
            _adjusted_length(solution) < record or not encoding.model.is_gaussian
        ):
            # A long tail cannot be learnt from values that a short-tailed model has set aside.
            solution = min(
                solution, _settle(encoding, settings, NONE, progress, record), key=_adjusted_length
            )
        if _adjusted_length(solution) < record:
            record, outliers = _adjusted_length(solution), solution.problem.outliers
        yield solution
        del solution  # a loser's arrays should not outlast its turn


def _shortlist(series: Series, models: list[Model], settings: Settings) -> list[Model]:
    starts = np.linspace(0, len(series) - _WINDOW, _WINDOWS).astype(int)
    values = series.values[(starts[:, None] + np.arange(_WINDOW)).ravel()]
    windows = replace(series, values=values, rows=None, times=None)
    solutions = sorted(
        _compared((encode(windows, model) for model in models), settings, None),
        key=_adjusted_length,
    )
    shortest = [solution.problem.encoding.model for solution in solutions[:_SHORTLISTED]]
    always = [model_named(name) for name in _ALWAYS_SHORTLISTED]
    return shortest + [m for m in models if m in always and m not in shortest]


def _encodings(series: Series, settings: Settings) -> Iterator[AnyEncoding]:
    models = candidates(series)
    if len(series) > _LONG and len(models) > _SHORTLISTED:
        models = _shortlist(series, models, settings)
    seasons: dict[bool, Season | None] = {}
    for model in models:
        yield encode(series, model)
        if model.is_gaussian and not (model.shifted or series.is_event_log):
            logs = model.takes_logs
            if logs not in seasons:
                seasons[logs] = find_season(series.logs if logs else series.values, series.rows)
            if seasons[logs]:
                yield encode(series, model, seasons[logs])


def _best_model(series: Series, settings: Settings, progress: Progress | None) -> Solution:
    """The best is built again at the end, so that its columns take no room meanwhile."""

    def noted(solution: Solution) -> tuple[float, _Recipe]:
        problem, encoding = solution.problem, solution.problem.encoding
        recipe = (
            encoding.model,
            encoding.season,
            problem.shared,
            problem.outliers,
            problem.search.solved,
        )
        return _adjusted_length(solution), (*recipe, solution.cut)

    notes = map(noted, _compared(_encodings(series, settings), settings, progress))
    model, season, shared, outliers, solved, cut = min(notes, key=lambda note: note[0])[1]
    problem = Problem(encode(series, model, season), settings, shared, outliers)
    problem.search.solved = solved
    return Solution.of(problem, cut)


def _checked_by_ranks(solution: Solution, settings: Settings) -> Solution:
    """Where spikes are frequent, let the ranks overrule changes that they do not show.

    Noise with two modes fits no model, so chance runs of the rarer mode pass for segments. The
    normal scores of independent values are normal whatever the noise, and keep any real change.
    """
    encoding, outliers = solution.problem.encoding, solution.problem.outliers
    series, changes = encoding.series, solution.cut.changes
    frequent = len(outliers) >= max(_MANY_SPIKES, math.sqrt(_ADJACENT_SPIKES * len(series)))
    if encoding.season or not (frequent and (changes or encoding.model.trend)):
        return solution
    ranked = [solve(series, model, settings) for model in by_ranks()]
    if not any(each.cut.changes for each in ranked):
        plain = replace(encoding.model, trend=False, ar1=False)
        return _unchanged(_first_problem(encode(series, plain), settings, outliers))
    best = min(ranked, key=lambda each: (not each.cut.changes, each.length))
    return best if changes > best.cut.changes + 1 else solution


def solve(
    series: Series, model: Model | None, settings: Settings, progress: Progress | None = None
) -> Solution:
    """The exact segmentation under the named model, or under the one that codes it shortest."""
    if model is not None:
        return _proved(_settle(encode(series, model), settings, NONE, progress), progress)
    coded = Settings(min_size=settings.min_size)
    best = _best_model(series, coded, progress)
    if settings.penalty is not None:
        best = _settle(best.problem.encoding, settings, best.problem.outliers, progress)
        return _proved(best, progress)
    return _checked_by_ranks(_proved(best, progress), settings)
