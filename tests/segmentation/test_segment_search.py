"""The search against one that tries everything."""

from unittest import mock

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import codelength as cl
from codelength.segmentation.encoding import encode
from codelength.segmentation.models import model_named
from codelength.segmentation.problem import Problem, Settings
from codelength.segmentation.proof import choice_length
from codelength.segmentation.search import unpadded
from codelength.series.values import Series

DRAWS = {
    "exponential": "exponential",
    "gamma": "exponential",
    "lognormal": "exponential",
    "poisson": "poisson",
    "negative_binomial": "poisson",
    "bernoulli": "poisson",
    **dict.fromkeys(["normal", "normal(sd=1)", "normal_shared_sd", "normal_trend"], "normal"),
    **dict.fromkeys(["normal_ar1", "normal_trend_ar1", "normal_trend_ar1_shared_sd"], "normal"),
}


def search_of(name, n, seed, ties, penalty, min_size):
    rng = np.random.default_rng(seed)
    x = getattr(rng, DRAWS[name])(np.repeat(rng.uniform(0.2, 5, n), rng.integers(1, n + 1))[:n])
    x = x > 1 if name == "bernoulli" else np.round(x) if ties else x
    model = model_named(name)
    shared = None if not model.shared else 0.02 if model.shared == "sd" else 2.0
    encoding = encode(Series(x.astype(float)), model, finely=True)
    return Problem(encoding, Settings(penalty, min_size), shared).search


def every_cost(search):
    """The cost of each segment [start, stop), in NumPy."""
    n, head = search.n, search.head
    singles = search.cost.single(*map(unpadded, search.columns))
    table, stats = np.full((n + 1, n + 1), np.inf), singles._make(np.zeros((len(singles), n)))
    for count in range(1, n - head + 1):
        starts = np.arange(n - head - count + 1)
        stats = stats._make(field[starts] for field in stats)
        stats = stats.merged(singles._make(field[starts + head + count - 1] for field in singles))
        if count + head >= search.min_size:
            table[starts, starts + head + count] = search.price(stats)
    return table


def cost_of(table, cut):
    return table[cut.edges[:-1], cut.edges[1:]].sum()


SERIES = {"seed": st.integers(0, 10**6), "ties": st.booleans()}
SIZES = st.none() | st.integers(1, 7) | st.just(25)


@pytest.mark.parametrize("name", DRAWS)
@settings(max_examples=12)
@given(n=st.integers(5, 420), penalty=st.floats(0, 12), min_size=SIZES, **SERIES)
def test_penalised_optimum(name, n, seed, ties, penalty, min_size):
    search = search_of(name, n, seed, ties, penalty, min_size)
    table, best = every_cost(search), np.full(n + 1, -penalty)
    for stop in range(1, n + 1):
        best[stop] = (best[:stop] + table[:stop, stop]).min() + penalty
    cut = search.at_penalty(penalty)
    # Where a segment is short enough to be fitted exactly, only rounding error is left to code.
    slack = 1e-6 if search.min_size > search.parameters else 1e-3 * n
    assert cost_of(table, cut) + penalty * cut.changes == pytest.approx(best[n], abs=slack)
    assert cut.cost == pytest.approx(cost_of(table, cut), abs=slack)


@pytest.mark.parametrize("name", DRAWS)
@settings(max_examples=15)
@given(n=st.integers(5, 150), min_size=SIZES, **SERIES)
def test_shortest_over_every_number_of_changes(name, n, seed, ties, min_size):
    search = search_of(name, n, seed, ties, None, min_size)
    table = every_cost(search)
    best, totals = table[0], []
    for changes in range(n // search.min_size):
        totals.append(best[n] + choice_length(n - 1, changes))
        best = (best[:, None] + table).min(0)
    cut = search.shortest()
    found = cost_of(table, cut) + choice_length(n - 1, cut.changes)
    assert found == pytest.approx(min(totals), abs=1e-6)


@pytest.mark.parametrize("name", ["exponential", "poisson", "bernoulli", "normal(sd=1)", "normal"])
@settings(max_examples=10)
@given(n=st.integers(5, 150), min_size=SIZES, **SERIES)
def test_the_shortcuts_of_long_series_keep_the_answer(name, n, seed, ties, min_size):
    plain, quick = (search_of(name, n, seed, ties, None, min_size) for _ in range(2))
    expected = plain.total(plain.shortest())
    with mock.patch("codelength.segmentation.search._THREADS_FROM", 0):
        quick.at_penalty(6.0, proof_follows=True)
        assert quick.total(quick.shortest()) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize("name", ["exponential", "normal"])
@pytest.mark.parametrize("spacing", [40, 700, 5000])
def test_penalised_optimum_in_a_deep_tree(name, spacing):
    n, rng = 5000, np.random.default_rng(spacing)
    x = getattr(rng, name)(np.repeat(rng.uniform(1, 1.8, n), spacing)[:n])
    search = Problem(encode(Series(x), model_named(name)), Settings(6.0), None).search
    singles, best = search.cost.single(x := unpadded(search.columns[0]), x, x), [-6.0]
    stats = singles._make(np.zeros((len(singles), 0)))
    for at in range(n):
        stats = stats._make(np.append(field, 0.0) for field in stats)
        stats = stats.merged(singles._make(field[at] for field in singles))
        totals = np.where(stats.n >= search.min_size, best + search.price(stats), np.inf)
        best = np.append(best, totals.min() + 6.0)
    cut = search.at_penalty(6.0)
    assert cut.cost + 6.0 * cut.changes == pytest.approx(best[n], abs=1e-6)


@pytest.mark.parametrize("name", ["exponential", "normal_ar1"])
def test_evidence_and_intervals_follow_from_the_costs(name):
    search = search_of(name, 200, 4, False, None, None)
    table, edges = every_cost(search), np.array([0, 70, 150, 200])
    evidence = search.evidence(edges, search.survey(edges)[0], None)
    for at, (start, change, stop) in enumerate([edges[:3], edges[1:]]):
        saved = table[start, stop] - table[start, change] - table[change, stop]
        assert evidence[at] == pytest.approx(saved - choice_length(199, 2) + choice_length(199, 1))
        totals = table[start] + table[:, stop]
        mass = np.cumsum(np.exp(totals.min() - totals))
        low, high = np.searchsorted(mass / mass[-1], [0.025, 0.975])
        assert list(search.intervals(edges, 0.95)[:, at]) == [min(low, change), max(high, change)]


def test_a_minimum_size_does_not_mislead_the_pruning():
    result = cl.segment([0, 1, 0, 0, 1], cl.families.Normal(sd=1), penalty=0, min_size=2)
    assert result.changes in ([2], [3])
    assert result.length == pytest.approx(7 / 12 + 2.5 * np.log(2 * np.pi))
    assert cl.segment([0, 1, 0, 0, 1], "normal(sd=1)", penalty=0.05, min_size=2).changes == []


def test_huge_steps_leave_small_ones_visible_in_a_long_series():
    means = np.repeat([0, 1e8, 1e8 + 1, 0, 1], 40_000)
    changes = cl.segment(np.random.default_rng(0).normal(means), "normal").changes
    assert changes == pytest.approx([40_000, 80_000, 120_000, 160_000], abs=15)
