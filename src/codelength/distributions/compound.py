"""Distributions made from others: mixed, or conditioned on survival."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from codelength.data.points import CACHE_BLOCK
from codelength.data.support import COUNTS, NON_NEGATIVE, Support
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.deferred import special
from codelength.numerics.special import log_sum_exp


@dataclass
class Mixture(Law):
    """A posterior predictive: `components` has parameters of shape (nodes, groups)."""

    components: Law
    weights: Floats
    like: Law
    """A distribution close to this one, such as the fitted one."""
    expectation: Floats | float = np.inf
    """The exact mean. It mostly diverges, which no finite set of nodes can show."""

    @property
    def support(self) -> Support:
        return self.components.support

    def _in_blocks(self, formula: Callable[[Floats], Floats], x: Floats) -> Floats:
        shape = np.broadcast_shapes(x.shape, self.weights.shape[1:])
        rows = np.broadcast_to(x, shape).reshape(-1, 1, self.weights.shape[1])
        block = max(1, CACHE_BLOCK // self.weights.size)
        parts = [formula(rows[at : at + block]) for at in range(0, len(rows) or 1, block)]
        return np.concatenate(parts).reshape(shape)

    def log_density(self, x: Floats) -> Floats:
        logs = np.log(self.weights)
        return self._in_blocks(
            lambda x: log_sum_exp(np.fmax(self.components.log_density(x) + logs, -np.inf), 1), x
        )

    def tail(self, x: Floats, upper: bool) -> Floats:
        def mixed(x: Floats) -> Floats:
            # A node of no weight may lie where its formula overflows.
            tail: Floats = np.fmax(self.components.tail(x, upper) * self.weights, 0.0).sum(1)
            return tail

        return self._in_blocks(mixed, x)

    def mean(self) -> Floats:
        means, support = np.full(self.weights.shape[1], self.expectation), self.support
        bounded = support.high - support.low < np.inf and not np.isfinite(means).all()
        return mean_by_quantiles(self, means.shape) if bounded else means

    def bulk(self) -> tuple[Floats, Floats]:
        return self.like.bulk()

    def over(self, size: Floats) -> Law:
        like = self.like.over(size)
        mean = self.expectation * like.mean() / self.like.mean()
        return Mixture(self.components.over(size), self.weights, like, mean)

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        chosen = draw_rows(rng, self.weights, shape)
        groups = np.arange(self.weights.shape[1])

        def picked(value: Floats) -> Floats:
            return value[chosen, groups] if value.shape == self.weights.shape else value

        return self.components.indexed(picked).sample(rng, shape)


def settled_mean(components: Law, weights: Floats) -> Floats:
    """Only a sum that its lightest nodes barely move can be taken to converge."""
    terms = weights * components.mean()
    doubtful = np.where(weights < 1e-7, np.abs(terms), 0.0).sum(0)
    return np.where(doubtful < 1e-3 * np.abs(terms).sum(0) + 1e-12, terms.sum(0), np.inf)


def draw_rows(rng: np.random.Generator, weights: Floats, shape: tuple[int, ...]) -> Ints:
    """Draw rows of `weights`, independently for each of its columns."""
    count, groups = weights.shape
    offsets = np.arange(groups)
    edges = (np.cumsum(weights, 0) / weights.sum(0) + offsets).T.ravel()
    found = np.searchsorted(edges, rng.random(shape) + offsets, side="right")
    rows: Ints = np.minimum(found - offsets * count, count - 1)
    return rows


class Share(NamedTuple):
    """One family's part in a blend: its law and weight for the groups that it covers."""

    law: Law
    groups: Ints
    weight: Floats


@dataclass
class Blend(Law):
    """Several families mixed by their probabilities. They are all counts, or none is."""

    shares: Sequence[Share]
    size: int

    @property
    def support(self) -> Support:
        return Support.spanning([share.law.support for share in self.shares])

    def _terms(self, formula: Callable[[Share, Floats], Floats], x: Floats, fill: float) -> Floats:
        shape = np.broadcast_shapes(x.shape, (self.size,))
        terms = np.full((len(self.shares), *shape), fill)
        for term, share in zip(terms, self.shares, strict=True):
            if len(share.groups) == self.size:
                term[...] = formula(share, x)
            else:
                term[..., share.groups] = formula(
                    share, np.broadcast_to(x, shape)[..., share.groups]
                )
        return terms

    def log_density(self, x: Floats) -> Floats:
        terms = self._terms(lambda share, x: share.law.logpdf(x) + np.log(share.weight), x, -np.inf)
        return log_sum_exp(terms, 0)

    def tail(self, x: Floats, upper: bool) -> Floats:
        terms = self._terms(lambda share, x: share.law.beyond(x, upper) * share.weight, x, 0.0)
        tail: Floats = terms.sum(0)
        return tail

    def _weighted(self, feature: Callable[[Law], Floats]) -> Floats:
        def term(share: Share, _: Floats) -> Floats:
            return np.where(share.weight > 0, feature(share.law) * share.weight, 0.0)

        return self._terms(term, np.zeros(1), 0.0)

    def mean(self) -> Floats:
        mean: Floats = self._weighted(lambda law: law.mean()).sum(0)
        return mean

    def over(self, size: Floats) -> Law:
        sizes = np.broadcast_to(size, self.size)
        return Blend(
            [each._replace(law=each.law.over(sizes[each.groups])) for each in self.shares],
            self.size,
        )

    def guess(self, p: Floats, upper: bool) -> Floats | None:
        law, groups, _ = self.shares[-1]
        return law.guess(p, upper) if len(groups) == self.size else None

    def bulk(self) -> tuple[Floats, Floats]:
        centre, spread, heaviest = np.ones(self.size), np.ones(self.size), np.zeros(self.size)
        for law, groups, weight in self.shares:
            leads = weight > heaviest[groups]
            if leads.any():
                for target, source in zip(
                    (centre, spread, heaviest), (*law.bulk(), weight), strict=True
                ):
                    target[groups[leads]] = np.broadcast_to(source, leads.shape)[leads]
        return centre, spread

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        chosen = draw_rows(rng, self._weighted(lambda _: np.ones(1)), shape)
        draws = np.empty(shape)
        for index, (law, groups, _) in enumerate(self.shares):
            # Each family draws only as many rows as its busiest group needs.
            mine = (chosen[..., groups] == index).reshape(-1, len(groups))
            if not mine.any():
                continue
            fresh = law.sample(rng, (int(mine.sum(0).max()), len(groups)))
            rows, columns = np.nonzero(mine)
            turns = np.cumsum(mine, 0)[rows, columns] - 1
            draws.reshape(-1, self.size)[rows, groups[columns]] = fresh[turns, columns]
        return draws


class Remaining(Law):
    """X − age, given that X > age. At age 0 this cuts off a negative tail."""

    def __init__(self, law: Law, age: Floats) -> None:
        self.law, self.age = law, age
        self.survived = law.beyond(age, True)
        self._failed = law.beyond(age, False)

    @property
    def support(self) -> Support:
        discrete = self.law.support.discrete
        return Support(float(discrete), discrete=discrete)

    def log_density(self, x: Floats) -> Floats:
        return self.law.logpdf(self.age + x) - np.log(self.survived)

    def tail(self, x: Floats, upper: bool) -> Floats:
        if upper:
            return self.law.beyond(self.age + x, True) / self.survived
        # Differences are taken in the smaller tail, where they keep their digits.
        young = self._failed < 0.5
        mass = self.law.beyond(self.age + x, False) - self._failed
        if not young.all():
            mass = np.where(young, mass, self.survived - self.law.beyond(self.age + x, True))
        return np.maximum(mass, 0.0) / self.survived

    def bulk(self) -> tuple[Floats, Floats]:
        centre, spread = self.law.bulk()
        return np.maximum(centre - self.age, spread / 2), spread

    def mean(self) -> Floats:
        return mean_unless_infinite(self, self.law.mean() + np.zeros_like(self.survived))

    def quantile(self, p: Floats, upper: bool) -> Floats:
        # The search keeps the digits of a small chance, but cannot land on a spike.
        if not (upper or self.law.support.has_spike):
            return super().quantile(p, upper)
        ages = self.law.inverse(self.survived * (p if upper else 1 - p), True)
        return np.maximum(ages - self.age, self.support.low)


@dataclass
class AtLeastZero(Law):
    """A value, or 0 if it would be less: a unit that has failed from the start."""

    law: Law
    support = NON_NEGATIVE

    def log_density(self, x: Floats) -> Floats:
        return self.law.log_density(x)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return self.law.tail(x, upper)

    def quantile(self, p: Floats, upper: bool) -> Floats:
        return np.maximum(self.law.quantile(p, upper), 0.0)

    def mean(self) -> Floats:
        return mean_unless_infinite(self, self.law.mean())

    def bulk(self) -> tuple[Floats, Floats]:
        centre, spread = self.law.bulk()
        return np.maximum(centre, spread / 2), spread

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return np.maximum(self.law.sample(rng, shape), 0.0)


@dataclass
class Rounded(Law):
    """The whole number nearest to a value that is not negative."""

    law: Law
    support = COUNTS

    def log_density(self, x: Floats) -> Floats:
        below, above = (self.law.log_mass(x - 0.5, x + 0.5, side) for side in (False, True))
        return np.where(x < self.law.bulk()[0], below, above)

    def tail(self, x: Floats, upper: bool) -> Floats:
        return self.law.beyond(x + 0.5, upper)

    def mean(self) -> Floats:
        return self.law.mean()

    def bulk(self) -> tuple[Floats, Floats]:
        return self.law.bulk()

    def sample(self, rng: np.random.Generator, shape: tuple[int, ...]) -> Floats:
        return np.rint(self.law.sample(rng, shape))


def mean_by_quantiles(law: Law, shape: tuple[int, ...]) -> Floats:
    """The integral of the quantile function, which serves counts and any scale alike.

    It is infinite if the terms have not died away in the far upper tail, and NaN in the lower.
    """
    steps = np.arange(-100, 101).reshape((-1,) + (1,) * len(shape)) * 0.05
    logits = 2 * np.sinh(steps)
    shares = special.expit(-np.abs(logits)) + np.zeros(shape)
    values = np.concatenate([law.inverse(shares[:100], False), law.inverse(shares[100:], True)])
    terms = values * shares * (1 - shares) * np.cosh(steps) * 0.1
    light = np.abs(terms[[0, -1]]) < 1e-6 * np.abs(terms[40:-40]).sum(0) + 1e-300
    return np.where(light[0], np.where(light[1], terms.sum(0), np.inf), np.nan)


def mean_unless_infinite(law: Law, like: Floats) -> Floats:
    """`like` is the mean of a law with the same upper tail."""
    if not np.isfinite(like).any():
        return np.full(like.shape, np.inf)
    return np.where(np.isfinite(like), mean_by_quantiles(law, like.shape), np.inf)
