"""Distributions that are given by a table of values and the log-odds of falling below them."""

from dataclasses import dataclass

import numpy as np

from codelength.data.support import NON_NEGATIVE, REAL, Support
from codelength.distributions.compound import mean_unless_infinite
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats, anywhere
from codelength.numerics.deferred import special
from codelength.numerics.interpolation import interpolate, rows_at, segments
from codelength.numerics.special import softplus


class Tabulated(Law):
    """Straight between the knots, which have the shape (size, groups), and past the outermost."""

    def __init__(self, values: Floats, logits: Floats) -> None:
        self.values, self.logits = values, logits
        self._slopes = np.fmin((logits[1:] - logits[:-1]) / (values[1:] - values[:-1]), 1e300)
        self._support = REAL if values[0].min() < 0 else NON_NEGATIVE

    @property
    def support(self) -> Support:
        return self._support

    def _logit_and_slope(self, x: Floats) -> tuple[Floats, Floats]:
        at = segments(self.values, x)
        slope = rows_at(self._slopes, at)
        return rows_at(self.logits, at) + slope * (x - rows_at(self.values, at)), slope

    def log_density(self, x: Floats) -> Floats:
        logit, slope = self._logit_and_slope(x)
        return np.log(slope) - softplus(logit) - softplus(-logit)

    def tail(self, x: Floats, upper: bool) -> Floats:
        logit = self._logit_and_slope(x)[0]
        tail: Floats = special.expit(-logit if upper else logit)
        return tail

    def quantile(self, p: Floats, upper: bool) -> Floats:
        logit = special.logit(p) * (-1 if upper else 1)
        at = segments(self.logits, logit)
        distance = (logit - rows_at(self.logits, at)) / rows_at(self._slopes, at)
        return np.maximum(rows_at(self.values, at) + distance, self.support.low)

    guess = quantile

    def mean(self) -> Floats:
        """Infinite where the outermost knots still add to it, as in a tail that has no mean."""
        below, above = special.expit(self.logits), special.expit(-self.logits)
        middles = np.log((below[1:] + below[:-1]) / (above[1:] + above[:-1]))
        terms = np.diff(below, axis=0) * interpolate(middles, self.logits, self.values)
        heavy = np.abs(terms[[0, -1]]) > 0.01 * np.abs(terms).sum(0)
        return np.where(heavy[1], np.inf, np.where(heavy[0], -np.inf, terms.sum(0)))

    def bulk(self) -> tuple[Floats, Floats]:
        low, median, high = interpolate(np.array([[-3.0], [0.0], [3.0]]), self.logits, self.values)
        if self.support.low < 0:
            return median, (high - low) / 3.3
        # The search for a quantile of positive values is on their log.
        return median, median * np.log(high / np.maximum(low, 1e-9 * high)) / 3.3


@dataclass
class Spliced(Law):
    """`table` from its first knot to its last, and the tails of `model`, scaled to meet it."""

    table: Tabulated
    model: Law

    def __post_init__(self) -> None:
        self._first, self._last = self.table.values[[0, -1]]
        outside = special.expit(self.table.logits[[0, -1]] * np.array([[1], [-1]]))
        own = [self.model.beyond(self._first, False), self.model.beyond(self._last, True)]
        self._scales = outside / np.maximum(own, 1e-300)

    @property
    def support(self) -> Support:
        return self.model.support._replace(discrete=False)

    def log_density(self, x: Floats) -> Floats:
        scale = np.where(x < self._first, *self._scales)
        inside = (x >= self._first) & (x < self._last)
        return np.where(inside, self.table.log_density(x), self.model.logpdf(x) + np.log(scale))

    def tail(self, x: Floats, upper: bool) -> Floats:
        tail = self.table.tail(x, upper)
        for side, where in ((False, x < self._first), (True, x >= self._last)):
            if anywhere(where):
                own = self.model.beyond(x, side) * self._scales[int(side)]
                tail = np.where(where, own if side == upper else 1 - own, tail)
        return tail

    def mean(self) -> Floats:
        return mean_unless_infinite(self, self.model.mean())

    def bulk(self) -> tuple[Floats, Floats]:
        return self.model.bulk()
