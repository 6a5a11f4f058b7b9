"""The methods of `scipy.stats`, over the predictives of one group or many."""

import copy
from collections.abc import Callable
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from codelength.data.events import in_own_unit
from codelength.data.out_of import OutOf, checked_sizes
from codelength.distributions.compound import Remaining, Rounded
from codelength.distributions.law import Law, Seed
from codelength.errors import DataError
from codelength.numerics.arrays import Floats
from codelength.numerics.parallel import in_parallel, quiet
from codelength.prediction.mixing import Part

Figures = Floats | np.float64
"""An array, or a number where one number was given."""


def checked_ages(given: ArrayLike, unit: str | None, name: str = "An age") -> Floats:
    ages = in_own_unit(given, unit).copy()
    if len(wrong := ages[~((ages >= 0) & (ages < np.inf))]):
        raise ValueError(f"{name} is a finite number of 0 or more, not {wrong[0]:g}.")
    return ages


class Distribution:
    """With groups, an argument broadcasts against an array that has one entry for each group."""

    def __init__(
        self, parts: list[Part], groups: int | None, unit: str | None, of_counts: bool
    ) -> None:
        self._of_counts = of_counts
        self._parts, self._groups, self.unit = parts, groups, unit
        self.out_of: OutOf | None = None
        self.size: float | list[float] = 1.0
        """The exposure or the trials that a count is for, if the data had them."""
        self._ages: tuple[int, ...] = ()
        self.age: float | list[float] | None = None
        """The age that `after` has conditioned on, if any."""

    def _against_groups(self, x: Floats) -> Floats:
        if self._ages:
            x = x + np.zeros(self._ages)
        if self._groups is None:
            return x[..., None]
        if x.ndim and x.shape[-1] not in (1, self._groups):
            raise ValueError(
                f"Give one value, or one for each of the {self._groups} groups, not {x.shape[-1]}. "
                "For several values in every group, pass a column such as [[0.5], [0.99]]."
            )
        return np.broadcast_to(x, (*x.shape[:-1], self._groups))

    def _each(self, formula: Callable[[Law, Floats], Floats], argument: ArrayLike) -> Figures:
        x = self._against_groups(in_own_unit(argument, self.unit))
        result = np.full(x.shape, np.nan)

        def fill(part: Part) -> None:
            where = part.groups if self._groups is not None else slice(None)
            result[..., where] = formula(part.law, x[..., where])

        if x.size:
            in_parallel(fill, self._parts)
        return result if self._groups is not None else result[..., 0][()]

    def _levels(self, q: ArrayLike) -> Floats:
        levels = in_own_unit(q, self.unit)
        outside = ~((levels >= 0) & (levels <= 1))
        if outside.any():
            raise ValueError(
                f"A probability lies between 0 and 1, such as 0.99, not {levels[outside][0]:g}."
            )
        return levels

    def logpdf(self, x: ArrayLike) -> Figures:
        """The log of the density; for counts, of the probability."""
        return self._each(Law.logpdf, x)

    def pdf(self, x: ArrayLike) -> Figures:
        """The density; for counts, the probability."""
        return np.exp(self.logpdf(x))

    def logpmf(self, k: ArrayLike) -> Figures:
        """The log of the probability of a count, or of a value that rounds to it."""
        if not (self._of_counts or all(part.law.support.discrete for part in self._parts)):
            raise ValueError("This prediction is continuous, so it has a pdf and no pmf.")
        return self._each(
            lambda law, k: (law if law.support.discrete else Rounded(law)).logpdf(k), k
        )

    def pmf(self, k: ArrayLike) -> Figures:
        """The probability of a count."""
        return np.exp(self.logpmf(k))

    def cdf(self, x: ArrayLike) -> Figures:
        """The chance of a value of at most `x`."""
        return self._each(lambda law, x: law.beyond(x, False), x)

    def sf(self, x: ArrayLike) -> Figures:
        """The chance of a value above `x`."""
        return self._each(lambda law, x: law.beyond(x, True), x)

    def ppf(self, q: ArrayLike) -> Figures:
        """The limit that the next value stays at or below with chance `q`."""
        return self._each(lambda law, q: law.inverse(q, False), self._levels(q))

    def _limits(self, levels: ArrayLike) -> Floats:
        """`ppf`, where it is known to give an array."""
        return np.asarray(self.ppf(levels))

    def isf(self, q: ArrayLike) -> Figures:
        """The limit that the next value exceeds with chance `q`."""
        return self._each(lambda law, q: law.inverse(q, True), self._levels(q))

    def interval(self, confidence: ArrayLike = 0.95) -> tuple[Figures, Figures]:
        """The central range that holds the next value with this chance."""
        tail = (1 - self._levels(confidence)) / 2
        return self.ppf(tail), self.isf(tail)

    def median(self) -> Figures:
        return self.ppf(0.5)

    def mean(self) -> Figures:
        """Often infinite, because a few values cannot rule out a very long tail."""
        return self._each(lambda law, _: law.mean(), 0.0)

    def rvs(self, size: int | tuple[int, ...] | None = None, random_state: Seed = None) -> Figures:
        """Independent draws of the next value. With groups, they are on an extra last axis."""
        rng = np.random.default_rng(random_state)
        shape = () if size is None else tuple(np.atleast_1d(size).tolist())
        shape += self._against_groups(np.zeros(())).shape[:-1]
        draws = np.full((*shape, self._groups or 1), np.nan)
        with quiet():
            for groups, law in self._parts:
                where = groups if self._groups is not None else slice(None)
                draws[..., where] = law.sample(rng, (*shape, len(groups)))
        return draws if self._groups is not None else draws[..., 0][()]

    def over(self, size: ArrayLike) -> Self:
        """The count for this much exposure, or this many trials, in place of one."""
        if self.out_of is None:
            raise ValueError("Only counts that came with exposure or trials can be given another.")
        sizes = checked_sizes(np.ravel(size), self.out_of)
        if not (sizes > 0).all() or len(sizes) not in (1, self._groups):
            raise ValueError(f"Give one {self.out_of} above 0, or one for each group.")
        each, other = np.broadcast_to(sizes, self._groups or 1), copy.copy(self)
        ratios = each / (self.size if self.out_of == "exposure" else 1.0)
        other.size = np.reshape(sizes, np.shape(size)).tolist()
        other._parts = [
            Part(groups, law.over(ratios[groups] if self._groups else ratios))
            for groups, law in self._parts
        ]
        return other

    def after(self, age: ArrayLike) -> Self:
        """The remaining life of a unit that has survived to `age`.

        `after(age).cdf(horizon)` is its chance of failing within the horizon. With an array of
        ages, every argument broadcasts against them.
        """
        ages = checked_ages(age, self.unit)
        each, aged = self._against_groups(ages), copy.copy(self)
        total = ages + (0 if self.age is None else self.age)
        aged.age, aged._ages, aged._parts = total.tolist(), total.shape, []
        for groups, law in self._parts:
            at = each[..., groups] if self._groups is not None else each
            if law.support.discrete and (at != np.floor(at)).any():
                raise ValueError(
                    "This prediction is of counts. For ages, use families='continuous'."
                )
            with quiet():
                remaining = Remaining(law, at)
            if self._groups is None and len(lost := at[~(remaining.survived > 1e-290)]):
                raise DataError(
                    f"The data gives no unit any chance of reaching the age {lost[0]:g}."
                )
            aged._parts.append(Part(groups, remaining))
        return aged
