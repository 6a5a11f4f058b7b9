"""Which model: the one with the shortest code, counting the nats that name it."""

import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from codelength.numerics.arrays import Ints
from codelength.segmentation.cycling import Cycles
from codelength.segmentation.encoding import encode
from codelength.segmentation.models import Model, level_models, model_named, with_terms
from codelength.segmentation.problem import Problem, Settings
from codelength.segmentation.proof import Cut, choice_length
from codelength.segmentation.search import Progress
from codelength.segmentation.settling import Solution, proved, settle
from codelength.series import constants
from codelength.series.clock import Length
from codelength.series.values import Series

# A long series' model is chosen on a few windows of it, and on values spaced along it.
_WINDOWS, _WINDOW = 10, 2000


def naming_length(solution: Solution) -> float:
    """The nats that say which model it is, above those for a steady level."""
    problem, edges = solution.problem, solution.cut.edges
    model, n = problem.encoding.model, problem.search.n
    moves = solution.cut.changes > 0 or model.trend or model.cyclic
    if model.ar1 and not moves:
        moves = (
            problem.cost.estimate(problem.search.survey(edges)[0])["ar1"][0] > constants.WANDERING
        )
    terms = constants.TREND * math.log(n) * model.trend + constants.POWER_LAW * model.power_law
    return constants.MOVES * moves + terms


class _Tried(NamedTuple):
    """Enough to build a solution again, so that its columns take no room meanwhile."""

    total: float
    length: float
    rebate: float
    shared: float | None
    outliers: Ints
    solved: dict[float, Cut]
    cut: Cut


class Contest:
    """The models that have been tried on one series."""

    def __init__(
        self, series: Series, cycles: Cycles, settings: Settings, progress: Progress | None
    ) -> None:
        self.series, self.cycles, self.settings, self.progress = series, cycles, settings, progress
        self.tried: dict[Model, _Tried] = {}
        self.steady = math.inf
        """The least length under a family with no change."""

    def total(self, model: Model) -> float:
        return self.tried[model].total + (self._borrowed() if model.ranked else 0.0)

    def _borrowed(self) -> float:
        """Ranks leave the values themselves to the flexible code, or to a family if shorter."""
        return min(self.steady - self.series.unordered_length, 0.0)

    def enter(self, models: Iterable[Model]) -> None:
        n = len(self.series)
        for model in models:
            if model in self.tried or (self.tried and 2 * model.min_size(None, True) > n):
                continue
            record = min(map(self.total, self.tried), default=math.inf)
            record -= self._borrowed() if model.ranked else 0.0
            encoding = encode(self.series, model, self.cycles.under(model))
            found = settle(encoding, self.settings, self.progress, record)
            options = [found, found.unchanged()] if found.cut.changes else [found]
            if not (model.ranked or model.coefficients > 1 or model.cyclic or model.power_law):
                self.steady = min(self.steady, options[-1].length)
            totals = [s.length + naming_length(s) for s in options]
            problem, cut, length, rebate = options[-int(totals[-1] <= totals[0])]
            solved = problem.search.solved
            self.tried[model] = _Tried(
                min(totals), length, rebate, problem.shared, problem.outliers, solved, cut
            )

    def best(self, among: Callable[[Model], bool] = bool) -> Model | None:
        # Ranks with no change only repeat a family's length, so rounding error must not decide.
        return min(
            filter(among, self.tried), key=lambda m: self.total(m) + 0.1 * m.ranked, default=None
        )

    def solution(self, model: Model) -> Solution:
        tried, encoding = self.tried[model], encode(self.series, model, self.cycles.under(model))
        problem = Problem(encoding, self.settings, tried.shared, tried.outliers)
        problem.search.solved = tried.solved
        return Solution(problem, tried.cut, tried.length, tried.rebate)

    def descend(self) -> None:
        """From the level models, change one term or the scale while that shortens the code."""
        levels = [self.cycles.required(model) for model in level_models(self.series)]
        if self.cycles.named:
            levels = [model for model in levels if model.is_gaussian]
            levels = levels or [self.cycles.required(model_named("normal_shared_sd"))]
        self.enter(levels)
        if self.series.is_event_log:
            return
        scales, seen = [model for model in levels if model.is_gaussian], []
        # Ranks often lead for the shape of the noise alone, so the others go their own way first.
        for among in (lambda m: m.is_gaussian and not m.ranked, _is_gaussian):
            while (best := self.best(among)) and best not in seen:
                seen.append(best)
                self.enter(self._neighbours(best, scales))

    def _neighbours(self, model: Model, scales: list[Model]) -> Iterator[Model]:
        own = next(each for each in scales if _scale(each) == _scale(model))
        trend, ar1, shared_sd, cyclic = model.terms
        if self.cycles.periods and not self.cycles.named:
            yield _variant(own, trend, ar1, shared_sd, not cyclic)
        yield _variant(own, trend, not ar1, shared_sd, cyclic)
        yield _variant(own, not trend, ar1, shared_sd, cyclic)
        if trend != ar1:
            yield _variant(own, ar1, trend, shared_sd, cyclic)
        # The spread of a rate follows what it is out of.
        if self.series.out_of is None:
            yield _variant(own, trend, ar1, not shared_sd, cyclic)
        yield from (_variant(scale, *model.terms) for scale in scales)


def _is_gaussian(model: Model) -> bool:
    return model.is_gaussian


def _scale(model: Model) -> tuple[bool, bool]:
    return model.ranked, model.takes_logs


def _variant(model: Model, *terms: bool) -> Model:
    title = "ranks" if model.ranked else "lognormal" if model.takes_logs else "normal"
    base = model_named(title + "_shared_sd")
    return base if terms == base.terms else with_terms(base, *terms)


def _contest(
    series: Series, period: Length | None, settings: Settings, progress: Progress | None
) -> Contest:
    cycles = Cycles(series, period)
    contest = Contest(series, cycles, settings, progress)
    if len(series) <= 2 * _WINDOWS * _WINDOW or series.is_event_log:
        contest.descend()
        return contest
    starts = np.linspace(0, len(series) - _WINDOW, _WINDOWS).astype(int)
    spaced = np.linspace(0, len(series) - 1, _WINDOWS * _WINDOW // 4).astype(int)
    close, far = (
        Contest(series.take(index), cycles, settings, None)
        for index in ((starts[:, None] + np.arange(_WINDOW)).ravel(), spaced)
    )
    vars(close.series)["resolution"] = vars(far.series)["resolution"] = series.resolution
    close.descend()
    models = [close.best()]
    if near := close.best(_is_gaussian):
        # Windows can miss a slow trend, or a slow change of spread.
        trend, ar1, shared_sd, cyclic = near.terms
        models += [_variant(near, not trend, ar1, shared_sd, cyclic)]
        models += [_variant(near, trend, ar1, False, cyclic)] * (series.out_of is None)
    chosen = [model for model in models if model]
    close.enter(chosen)
    far.enter(chosen)
    contest.enter([min(chosen, key=lambda model: close.total(model) + far.total(model))])
    return contest


def _updates(series: Series) -> tuple[Series, float] | None:
    """The readings that are new, and the nats for the repeats, if those are more than chance."""
    n, is_new = len(series), np.append(True, series.values[1:] != series.values[:-1])
    repeats = n - int(np.count_nonzero(is_new))
    if series.is_event_log or series.out_of is not None or not 1 < repeats < n - 2:
        return None
    shares = np.unique(series.sample, return_counts=True)[1] / len(series.sample)
    chance, placing = float(shares @ shares), choice_length(n - 1, repeats)
    if placing >= -repeats * math.log(chance) - (n - 1 - repeats) * math.log1p(
        -min(chance, 1 - 1 / n)
    ):
        return None
    updates = series.take(np.flatnonzero(is_new))
    updates.held = repeats
    # The repeats would make noise look smooth, and lengths compare only at one resolution.
    vars(series)["resolution"] = updates.resolution
    # A repeat is given the density that a normal with no spread would give it.
    return updates, placing + repeats * math.log(
        series.coded_step * math.sqrt(math.pi * math.e / 6)
    ) + math.log(n)


def solve(
    series: Series,
    model: Model | None,
    period: Length | None,
    settings: Settings,
    progress: Progress | None = None,
) -> Solution:
    """The exact segmentation under the named model, or under the one that codes it shortest."""
    finely = settings.penalty is not None
    if model is not None:
        cycles = Cycles(series, period).under(replace(model, cyclic=True)) if period else ()
        return proved(settle(encode(series, model, cycles, finely), settings, progress), progress)
    coded, entries = Settings(min_size=settings.min_size), []
    for each, more in filter(None, [(series, 0.0), _updates(series)]):
        contest = _contest(each, period, coded, progress)
        best = contest.best()
        assert best is not None
        entries.append((contest.total(best) + more, more, contest, best))
    _, more, contest, model = min(entries, key=lambda entry: entry[0])
    found = contest.solution(model)
    if finely:
        encoding = encode(contest.series, model, contest.cycles.under(model), finely)
        return proved(settle(encoding, settings, progress, None, found.problem.outliers), progress)
    best_found = min(proved(found, progress), found, key=lambda s: s.length + naming_length(s))
    return best_found._replace(length=best_found.length + more)
