import re

import numpy as np
import pytest
from oracles import CONTINUOUS
from scipy import optimize

import codelength as cl


def log_likelihood(family, params, x, censored):
    law = family.to_scipy(**params)
    return law.logpdf(x[~censored]).sum() + law.logsf(x[censored]).sum()


@pytest.mark.parametrize("n", [15, 6000])
@pytest.mark.parametrize("name", CONTINUOUS)
def test_the_fit_maximises_the_censored_likelihood(name, n):
    rng = np.random.default_rng(n)
    life, age = rng.gamma(5, 2, n), rng.uniform(3, 20, n)
    x, censored = np.minimum(life, age), age < life
    fit = cl.fit(x, name, censored=censored)

    def cost(factors):
        params = {k: v * f for (k, v), f in zip(fit.params.items(), factors, strict=True)}
        return -log_likelihood(fit.family, params, x, censored)

    ones = np.ones(len(fit.params))
    assert fit.n == n
    assert fit.log_likelihood == pytest.approx(-cost(ones), abs=1e-7)
    assert optimize.approx_fprime(ones, cost, 1e-7) == pytest.approx(0, abs=1e-4 * n)


def test_a_few_failures_among_many_survivors():
    ranking = cl.rank([1, 2, 3, 4, 5, 6], censored=[0] * 5 + [1], weights=[1] * 5 + [100])
    assert ranking["weibull"].params == pytest.approx({"shape": 1.2155, "scale": 71.83}, rel=1e-4)
    assert {"exponential", "gamma", "lognormal", "normal"} <= set(ranking.probabilities)


def test_one_failure_fits_only_the_exponential():
    ranking = cl.rank([800, 810, 1200, 1340, 1380], censored=[1, 1, 1, 1, 0])
    assert [1 / fit.params["rate"] for fit in ranking] == [pytest.approx(5530)]
    assert all("two distinct failure" in ranking.skipped[name] for name in CONTINUOUS[1:])


def test_a_unit_running_at_zero_is_counted_and_changes_nothing():
    x = [2.5, 4, 9, 7]
    plain, padded = cl.rank(x, censored=[0, 0, 0, 1]), cl.rank([*x, 0], censored=[0, 0, 0, 1, 1])
    assert padded.probabilities == plain.probabilities
    assert (padded.n, padded.to_dict()["censored"]) == (5, 2)


def test_failures_close_together_with_survivors_far_beyond():
    x, censored = np.array([100, 100.001, 1000, 1000, 2000]), np.arange(5) > 1
    ranking = cl.rank(x, censored=censored)
    assert len(ranking) >= 5
    for fit in ranking:
        expected = log_likelihood(fit.family, fit.params, x, censored)
        assert fit.log_likelihood == pytest.approx(expected, abs=1e-6)


def test_units_censored_before_any_failure():
    fit = cl.fit([9, 10, 1], "weibull", censored=[0, 0, 1])
    assert fit.params == pytest.approx({"shape": 22.7728, "scale": 9.7373}, rel=1e-5)


@pytest.mark.parametrize("shape", [0.5, 2, 10])
def test_no_family_is_lost_to_a_numerical_failure(shape):
    rng, size = np.random.default_rng(5), 60 * 8
    life, age = rng.weibull(shape, size), rng.uniform(0, 2, size)
    rankings = cl.rank(np.minimum(life, age), censored=age < life, by=np.arange(size) // 8)
    for ranking in rankings.values():
        for name in ranking.skipped.keys() & CONTINUOUS:
            assert re.search("two distinct|no failure|no finite fit", ranking.skipped[name])


def test_a_rule_that_only_just_fails_is_refined():
    rng = np.random.default_rng(5)
    lives, ends = 1000 * rng.weibull(1.5, 300_000), rng.uniform(0, 2500, 300_000)
    found = cl.fit(np.minimum(lives, ends), "gamma", censored=lives > ends)
    assert found.complexity() == pytest.approx(found.complexity("mml87"), abs=0.5)
