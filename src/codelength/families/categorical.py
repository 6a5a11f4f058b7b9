"""The categorical family: labels, each with its own chance."""

from collections.abc import Hashable, Iterable, Sequence
from numbers import Real

import numpy as np

from codelength.data.batch import Batch
from codelength.data.points import Points
from codelength.data.statistics import Statistics
from codelength.data.support import COUNTS, Support
from codelength.distributions.categorical import CategoricalLaw
from codelength.distributions.law import Law
from codelength.distributions.scipy_form import Frozen, scipy_stats
from codelength.errors import DataError
from codelength.families.base.closed_forms import Estimate
from codelength.families.base.exponential_family import ExponentialFamily
from codelength.families.base.family import Family
from codelength.families.base.parameters import Parameter
from codelength.numerics.alphabet import alphabet_regret
from codelength.numerics.arrays import Bools, Floats, Ints
from codelength.numerics.deferred import special
from codelength.numerics.special import count_divergence, gamma_volume, half_gamma_volume
from codelength.numerics.volumes import shifted_volume

MOST_CATEGORIES = 100_000


def _is_whole(label: object) -> bool:
    return isinstance(label, Real) and abs(float(label)) < 2**53 and float(label).is_integer()


class Categorical(ExponentialFamily):
    """Labels, with the chances `p` in the order of `labels`.

    `categories` is a number K, for the values 0 to K − 1, or the labels. By default they are those
    in the data. h = 1, T marks each category but the last, and η holds their log-odds to the last.
    """

    title = "categorical"
    p = Parameter(0.0, 1.0)
    takes = "labels"
    support = COUNTS
    proper_prior = vector_valued = predicts_by_snml = True
    smooth = False
    regret_reach = most_regrets = np.inf

    def __init__(self, categories: float | Iterable[Hashable] | None = None) -> None:
        given = () if categories is None else categories
        if isinstance(given, int | float | Real):
            if not (_is_whole(given) and float(given) >= 1):
                raise ValueError(f"The number of categories is a whole number, not {given!r}.")
            self.known = {"categories": float(given)}
            given = range(min(int(float(given)), MOST_CATEGORIES + 1))
        self.labels = given.tolist() if isinstance(given, np.ndarray) else list(given)
        if len(self.labels) > MOST_CATEGORIES:
            raise DataError(
                f"There are more than {MOST_CATEGORIES:,} categories, which is the limit. "
                "Check that the column is not an identifier."
            )
        if len(set(self.labels)) < len(self.labels):
            raise ValueError("A category is listed twice.")
        # Whole numbers stand for themselves, and other labels are coded by their positions.
        self.unordered = not all(map(_is_whole, self.labels))
        if not self.unordered:
            self.labels.sort()
        self._levels = np.array(range(len(self.labels)) if self.unordered else self.labels, float)
        if self.labels:
            self.support = Support(self._levels[0], self._levels[-1], discrete=True)

    @property
    def levels(self) -> Floats:
        """The number that stands for each label."""
        if not self.labels:
            raise DataError("Say how many categories there are, as in categorical(categories=5).")
        return self._levels

    @property
    def dimension(self) -> int:
        return max(len(self.labels) - 1, 0)

    @property
    def needs_spread(self) -> bool:
        return False

    def bound_to(self, names: list[Hashable]) -> Family:
        return self if self.labels else Categorical(names)

    def log_prior(self, p: Floats, *, predictive: bool) -> Floats:
        log_prior: Floats = -np.log(p).sum(0) / 2
        return log_prior

    def holds(self, x: Floats) -> Bools:
        return np.isin(x, self.levels)

    def log_base(self, x: Floats) -> Floats:
        return np.zeros_like(x)

    def sufficient(self, x: Floats) -> Floats:
        marks: Floats = (x[..., None] == self.levels[:-1]).astype(float)
        return marks

    def log_partition(self, eta: Floats) -> Floats:
        log_total: Floats = np.logaddexp.reduce(eta, -1, initial=0.0)
        return log_total

    def to_natural(self, **params: Floats) -> Floats:
        return np.log(params["p"][..., :-1] / params["p"][..., -1:])

    def from_natural(self, eta: Floats) -> dict[str, Floats]:
        return {"p": special.softmax(_with_last(eta, 0.0), -1)}

    def to_mean(self, eta: Floats) -> Floats:
        return self.from_natural(eta)["p"][..., :-1]

    def from_mean(self, mean: Floats) -> Floats:
        return self.to_natural(p=_chances(mean))

    def fisher(self, eta: Floats) -> Floats:
        mean = self.to_mean(eta)
        return mean[..., None] * (np.eye(self.dimension) - mean[..., None, :])

    def divergence(self, mean: Floats, other: Floats) -> Floats:
        divergence: Floats = count_divergence(_chances(mean), _chances(other)).sum(-1)
        return divergence

    def conjugate_volume(self, mean: Floats, size: Floats) -> Floats:
        volume: Floats = gamma_volume(size[..., None] * _chances(mean)).sum(-1) - gamma_volume(size)
        return volume

    def fitted_mean(self, estimate: Estimate) -> Floats:
        return estimate.params["p"][:-1].T

    def draw(self, eta: Floats, shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
        p = self.from_natural(eta)["p"].reshape(-1, len(self.levels)).T
        draws = self.law(p=p).sample(rng, (int(np.prod(shape)) // p.shape[1], p.shape[1]))
        return draws.reshape(shape)[()]

    def law(self, **params: Floats) -> Law:
        return CategoricalLaw(np.reshape(params["p"], (len(self.levels), -1)), self.levels)

    def to_scipy(self, **params: float) -> Frozen:
        return scipy_stats().rv_discrete(values=(self.levels.astype(int), params["p"]))()

    def _places(self, values: Floats) -> Ints:
        places: Ints = np.minimum(self.levels.searchsorted(values), len(self.levels) - 1)
        return places

    def statistics(self, points: Points) -> Statistics:
        """The centre holds each category's share; it is NaN if a value is in none."""
        places, groups = self._places(points.values), len(points.n)
        weights = points.frequencies()
        weights = np.where((self.levels[places] == points.values) | (weights == 0), weights, np.nan)
        cells = (places * groups + np.arange(groups)).ravel()
        counts = np.bincount(cells, weights.ravel(), len(self.levels) * groups)
        return Statistics(points.n, counts.reshape(-1, groups) / points.n)

    def merge(self, parts: Sequence[Statistics]) -> Statistics:
        n = np.sum([part.n for part in parts], 0)
        counts = sum(np.where(part.n > 0, part.n * part.centre, 0.0) for part in parts)
        return Statistics(n, counts / n)

    def estimate(self, batch: Batch) -> Estimate:
        n, p, _ = batch.statistics(self)
        return Estimate({"p": p}, n * special.xlogy(p, p).sum(0), self.law(p=p))

    def log_volume(self, batch: Batch, estimate: Estimate, size: Floats) -> Floats:
        ends = half_gamma_volume(size[:, None] * estimate.params["p"]).sum(1)
        volume: Floats = ends - shifted_volume(np.maximum(size, 1e-300), len(self.levels) / 2)
        return volume

    def predictive(self, batch: Batch, estimate: Estimate) -> Law:
        counts = batch.n * estimate.params["p"] + 0.5
        return self.law(p=counts / counts.sum(0))

    def regret(self, given: Statistics, count: Floats) -> Floats:
        return alphabet_regret(count, len(self.levels))

    def snml_predictive(self, batch: Batch, estimate: Estimate) -> Law:
        odds = _snml_odds(batch.n * estimate.params["p"])
        return self.law(p=odds / odds.sum(0))

    def value_lengths(self, batch: Batch, points: Points, plugin: bool) -> Floats:
        places = self._places(points.values)
        order = np.argsort(places.astype(np.min_scalar_type(len(self.levels))), 0, "stable")
        ordered, rank = np.take_along_axis(places, order, 0), np.arange(len(places))[:, None]
        starts = np.maximum.accumulate(rank * (np.diff(ordered, axis=0, prepend=-1) > 0))
        earlier = np.empty(places.shape)
        np.put_along_axis(earlier, order, rank - starts, 0)
        if plugin:
            odds, total = earlier + 0.5, rank + len(self.levels) / 2
        else:
            odds = _snml_odds(earlier)
            growth = _snml_odds(earlier + 1) - odds
            total = len(self.levels) + np.cumsum(growth, 0) - growth
        return np.log(total / odds) * points.frequencies()


def _snml_odds(count: Floats) -> Floats:
    """(count + 1)^(count + 1)/count^count."""
    return (count + 1) * np.exp(special.xlog1py(count, 1 / np.maximum(count, 1e-300)))


def _with_last(entries: Floats, last: Floats | float) -> Floats:
    return np.concatenate([entries, np.broadcast_to(last, (*entries.shape[:-1], 1))], -1)


def _chances(mean: Floats) -> Floats:
    return _with_last(mean, np.maximum(1 - mean.sum(-1, keepdims=True), 0.0))
