"""Rows that each have a law of their own, as one sample that can be checked."""

import numpy as np

from codelength.data.empirical import Empirical, Frequencies, Spans
from codelength.distributions.law import Law
from codelength.numerics.arrays import Floats, Ints
from codelength.numerics.deferred import special

MOST_ROWS = 5000


def some_rows(weights: Floats) -> Ints:
    """Each row as often as its weight says or, if that is too many, an even selection of them."""
    ends = np.cumsum(weights)
    count = min(round(ends[-1]), MOST_ROWS)
    rows: Ints = ends.searchsorted((np.arange(count) + 0.5) * ends[-1] / count)
    return rows


def normal_scores(law: Law, lower: Floats, upper: Floats) -> Floats:
    """Standard normal if the law is right. Each is drawn, with a fixed seed, within its range."""
    shares = np.random.default_rng(0).random(len(lower))
    below, above = (
        shares * law.beyond(lower, side) + (1 - shares) * law.beyond(upper, side)
        for side in (False, True)
    )
    return np.clip(np.where(below < 0.5, special.ndtri(below), -special.ndtri(above)), -30, 30)


def as_sample(scores: Floats) -> Empirical:
    none = np.empty(0)
    nothing = Frequencies(none, none)
    return Empirical(
        Frequencies.of(scores, None), nothing, Spans(none, none, none), nothing, False, False, 0.0
    )
